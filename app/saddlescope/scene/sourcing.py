"""The first half of resolving a spec: choosing and checking its source."""

import re
from dataclasses import replace

import numpy as np

from saddlescope import limits
from saddlescope.errors import InputError, blame
from saddlescope.formula.parser import unknown
from saddlescope.formula.reader import likely_meaning, missing_value, read_formula
from saddlescope.formula.tokens import GREEK
from saddlescope.scene import models
from saddlescope.scene.axes import check_axes, default_axes
from saddlescope.scene.data import Data, Network
from saddlescope.scene.parts import Fixed
from saddlescope.scene.source import Source
from saddlescope.scene.spec import Spec
from saddlescope.surfaces import gallery
from saddlescope.surfaces.datasets import DATA_SETS
from saddlescope.surfaces.losses import MODELS

_NEW_CONSTANT = 1.0
_OF_DATA = ("loss", "model", "network", "holdout")
_PLANE_AXES = ("u", "v")


def _with_data(source: Source, said: Data) -> Source:
    """With its rows, its loss, and its model or network."""
    with blame("data"):
        data = said.resolved()
    usual, count, features = DATA_SETS.get(data.set or ""), len(data.raw), len(data.raw.features)
    if source.holdout and not 0 < round(source.holdout * count) < count:
        raise InputError("holdout_rows", field="holdout", rows=count)
    if source.network and source.model is not None:
        raise InputError("model_or_network", field="network")
    source = replace(source, data=data, loss=source.loss or (usual.loss if usual else "mse"))
    if data.standardize and not source.raw_rows.training.varies.any():
        raise InputError("constant_column", field="data.standardize")
    if source.network or source.model is not None:
        return source
    if usual and usual.hidden is not None:
        return replace(source, network=Network(hidden=usual.hidden))
    if features >= limits.PARAMETERS:
        return replace(source, network=Network())
    linear = " + ".join([*(f"w{i}*x{i}" for i in range(1, features + 1)), "b"])
    return replace(source, model=usual.model if usual else MODELS["line"] if features == 1 else linear)


def _with_target_scaling(source: Source, forgiving: bool) -> Source:
    """A model's equation and a class's number would both lose their meaning."""
    assert source.data
    if not source.data.standardize_y or (source.network and source.loss != "cross_entropy"):
        return source
    if not forgiving:
        raise InputError("target_scaling", field="data.standardize_y")
    return replace(source, data=source.data.replaced(standardize_y=False))


def _checked_network(source: Source) -> Source:
    assert source.data
    for name in ("constants", "train"):
        if getattr(source, name):
            raise InputError("not_for_a_network", field=name, name=name)
    if source.axes not in ((), _PLANE_AXES):
        raise InputError("not_for_a_network", field="axes", name="axes")
    targets = source.data.raw.y
    if (
        source.loss == "cross_entropy"
        and (odd := (targets % 1 != 0) | (targets < 0) | (targets >= limits.CLASSES)).any()
    ):
        row = int(np.argmax(odd))
        raise InputError("not_a_class", field="loss", row=row + 1, value=float(targets[row]), last=limits.CLASSES - 1)
    if (count := sum(source.layout.sizes[1:-1])) > limits.UNITS:
        raise InputError("too_many_units", field="network.hidden", count=count, limit=limits.UNITS)
    if (count := source.layout.weight_count) > limits.WEIGHTS:
        raise InputError("too_many_weights", field="network.hidden", count=count, limit=limits.WEIGHTS)
    return replace(source, axes=_PLANE_AXES, constants=Fixed())


def _checked_grid(source: Source) -> Source:
    assert source.grid
    with blame("grid"):
        source.grid.check()
    for name in ("constants", "train"):
        if getattr(source, name):
            raise InputError("not_for_a_grid", field=name, name=name)
    axes = source.axes or _PLANE_AXES
    if len(axes) != 2:
        raise InputError("wrong_dimension", field="axes", given=len(axes), wanted=2)
    check_axes(axes, ())
    return replace(source, axes=axes, constants=Fixed())


def _checked_model(source: Source, *, stored: bool) -> Source:
    """What is `stored` in a link or a file is never questioned."""
    assert source.data and source.loss and source.model is not None
    targets, features = source.data.raw.y, len(source.data.raw.features)
    if source.loss == "cross_entropy" and not 0 <= targets.min() <= targets.max() <= 1:
        row = int(np.argmax((targets < 0) | (targets > 1)))
        raise InputError("not_a_probability", field="loss", row=row + 1, value=float(targets[row]))
    source = replace(source, model=models.as_it_was_read(source.model, source.loss)) if stored else source
    with blame("model"):
        models.refuse_error_term(source.readable, (*source.columns, *source.constants), source.axes)
        if features > 1:
            models.refuse_unknown_features(source.readable, source.columns, min(features, limits.MODEL_FEATURES))
    return source


def _likely_axes(source: Source, dimension: int | None, *, on_a_line: bool) -> tuple[str, ...]:
    """A recorded run that is `on_a_line` makes a formula of x alone a curve."""
    with blame(source.field):
        taken = (*source.columns, *source.constants)
        parameters = models.parameters(source.readable, taken) if source.data else []
        draft = read_formula(source.readable, (*source.columns, *parameters), tuple(source.constants))
        if source.data and "y" not in draft.names:
            models.refuse_incomplete(parameters, has_input=not draft.names.keys().isdisjoint(source.columns))
        has_a_word = any(len(name) > 3 and name not in GREEK and name.isalpha() for name in draft.names)
        if source.f and has_a_word and re.fullmatch(r"[\w\s'-]{3,}", source.f):
            raise unknown("unknown_surface", source.f.strip(), gallery.GALLERY, 0)
    if on_a_line and len(draft.names.keys() - source.constants.keys()) == 1:
        dimension = dimension or 1
    return default_axes(draft, taken, dimension, of_data=bool(source.data))


def _constants(source: Source, forgiving: bool) -> Fixed:
    """A value for each name that is neither an axis nor a column, in the order of their first use."""
    variables = source.axes + source.columns
    with blame(source.field):
        formula = source.formula
        if source.data and "y" in formula.names:
            raise InputError("model_uses_y", position=formula.names["y"])
        names = sorted(formula.names.keys() - variables, key=formula.names.__getitem__)
        for name in names:
            if name not in source.constants and (not forgiving or likely_meaning(name, variables)):
                raise missing_value(formula, name, variables)
    for name in source.constants:
        if name not in names and not forgiving:
            raise InputError("unused_constant", field=f"constants.{name[:40]}", name=name[:40])
    return Fixed({name: source.constants.get(name, _NEW_CONSTANT) for name in names})


def _unvalued(source: Source) -> list[str]:
    """The names that are to be trained and have no value. In a model, that is any further name."""
    taken = (*source.axes, *source.columns, *source.constants)
    with blame(source.field):
        names = models.parameters(source.readable, taken) if source.data else []
        used = read_formula(source.readable, source.axes + source.columns, (*source.constants, *names)).names
    further = [name for name in names if name != "y" and not likely_meaning(name, source.columns)]
    return [name for name in dict.fromkeys([*source.train, *further]) if name in used and name not in taken]


def _trained(source: Source, names: list[str], forgiving: bool) -> tuple[str, ...]:
    for name in names:
        if name not in source.constants and not forgiving:
            raise InputError("not_a_constant", field="train", name=name[:40])
    train = tuple(name for name in dict.fromkeys(names) if name in source.constants)
    if (count := len(source.axes) + len(train)) > limits.PARAMETERS:
        raise InputError("too_many_parameters", field="train", count=count, limit=limits.PARAMETERS)
    return train


def resolve_source(spec: Spec, forgiving: bool) -> tuple[Source, list[str]]:
    """With its model, loss, axes and constants all chosen and checked; and the trained ones that had no value."""
    if [spec.f, spec.data, spec.grid].count(None) != 2:
        raise InputError("formula_or_data", field="f")
    source = Source.of(spec)
    if spec.data:
        source = _with_target_scaling(_with_data(source, spec.data), forgiving)
        if source.network:
            return _checked_network(source), []
        source = _checked_model(source, stored="v" in spec.model_fields_set)
    elif name := next((name for name in _OF_DATA if getattr(spec, name) not in (None, 0)), None):
        raise InputError("needs_data", field=name)
    elif spec.grid:
        return _checked_grid(source), []
    elif entry := source.entry:
        source = replace(source, f=entry.name)
    if not source.axes:
        recorded = [len(run.recorded.start) for run in spec.runs or () if run.recorded]
        dimension = len(spec.start) or len(spec.view) // 2 or None
        held = replace(source, constants=dict.fromkeys(source.train, _NEW_CONSTANT) | source.constants)
        source = replace(source, axes=_likely_axes(held, dimension, on_a_line=1 in recorded))
    with blame(source.field):
        taken = {*source.columns, *source.constants}
    check_axes(source.axes, taken)
    unvalued = _unvalued(source) if source.data or source.train else []
    source = replace(source, constants=source.constants | dict.fromkeys(unvalued, _NEW_CONSTANT))
    source = replace(source, constants=_constants(source, forgiving))
    return replace(source, train=_trained(source, [*source.train, *unvalued], forgiving)), unvalued
