"""Where a scene's loss comes from: a formula, or a model of data. This is the first half of resolving a spec."""

import re
from dataclasses import dataclass, replace

import numpy as np

from saddlescope.errors import InputError, blame
from saddlescope.formula.parser import unknown
from saddlescope.formula.reader import Formula, likely_meaning, missing_value, read_formula
from saddlescope.formula.tokens import GREEK
from saddlescope.scene import models
from saddlescope.scene.axes import check_axes, default_axes
from saddlescope.scene.parts import Data, Fixed
from saddlescope.scene.rates import suitable_rates
from saddlescope.scene.spec import Spec
from saddlescope.surfaces import gallery
from saddlescope.surfaces.datasets import DATA_SETS
from saddlescope.surfaces.formula_surface import FormulaSurface
from saddlescope.surfaces.landscape import landscape_of
from saddlescope.surfaces.losses import INPUT_NAMES, MODELS, LossName, model_of
from saddlescope.surfaces.surface import Point, View

_NEW_CONSTANT = 1.0


@dataclass(frozen=True, kw_only=True)
class Source:
    f: str | None
    data: Data | None
    model: str | None
    loss: LossName | None
    axes: tuple[str, ...]
    constants: dict[str, float]

    @property
    def entry(self) -> gallery.Entry | None:
        return gallery.find(self.f) if self.f else None

    @property
    def text(self) -> str:
        """The formula, or the model."""
        return entry.formula if (entry := self.entry) else self.f or self.model or ""

    @property
    def field(self) -> str:
        """The field of a scene that holds the text."""
        return "model" if self.data else "f"

    @property
    def readable(self) -> str:
        """The text as the reader of formulas takes it."""
        if not self.data:
            return self.text
        has_sigma = "sigma" in (*self.axes, *self.constants)
        return models.right_side(self.text, of_logits=self.loss == "cross_entropy", has_sigma=has_sigma)

    @property
    def columns(self) -> tuple[str, ...]:
        """The names that stand for the input."""
        if not self.data:
            return ()
        column = self.data.names[0] if self.data.names else None
        own = models.own_input(self.text, column, (*self.axes, *self.constants))
        return (*INPUT_NAMES, own) if own else INPUT_NAMES

    @property
    def formula(self) -> Formula:
        return read_formula(self.readable, self.axes + self.columns, tuple(self.constants))

    @property
    def surface(self) -> FormulaSurface:
        graph, constants = self.formula.graph, tuple(self.constants.items())
        if not (self.data and self.loss):
            return FormulaSurface(landscape_of(graph, self.axes), constants)
        model = model_of(graph, self.loss, self.axes, self.columns)
        return FormulaSurface(landscape_of(model.total_loss, self.axes), constants, self.data.table, model)

    def rates(self, view: View, start: Point) -> tuple[float, ...]:
        """Learning rates that suit the surface, for gallery.RACERS."""
        return entry.rates if (entry := self.entry) else suitable_rates(self.surface, view, start)


def _with_model(source: Source, said: Data, *, stored: bool) -> Source:
    """What is `stored` in a link or a file is never questioned."""
    with blame("data"):
        data = said.resolved()
    usual = DATA_SETS.get(data.set or "")
    loss = source.loss or (usual.loss if usual else "mse")
    model = source.model
    if model is None:
        model = usual.model if usual else MODELS["line"]
    targets = data.raw.y
    if loss == "cross_entropy" and not 0 <= targets.min() <= targets.max() <= 1:
        row = int(np.argmax((targets < 0) | (targets > 1)))
        raise InputError("not_a_probability", field="loss", row=row + 1, value=float(targets[row]))
    source = replace(source, data=data, model=models.as_it_was_read(model, loss) if stored else model, loss=loss)
    with blame("model"):
        models.refuse_error_term(source.readable, (*source.columns, *source.constants), source.axes)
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


def resolve_source(spec: Spec, forgiving: bool) -> Source:
    """With its model, loss, axes and constants all chosen and checked."""
    if (spec.f is None) == (spec.data is None):
        raise InputError("formula_or_data", field="f")
    source = Source(
        f=spec.f, data=spec.data, model=spec.model, loss=spec.loss, axes=spec.axes, constants=spec.constants
    )
    if spec.data:
        source = _with_model(source, spec.data, stored="v" in spec.model_fields_set)
    elif spec.model is not None or spec.loss:
        raise InputError("needs_data", field="loss" if spec.loss else "model")
    elif entry := source.entry:
        source = replace(source, f=entry.name)
    if not source.axes:
        recorded = [len(run.recorded.start) for run in spec.runs or () if run.recorded]
        dimension = len(spec.start) or len(spec.view) // 2 or None
        source = replace(source, axes=_likely_axes(source, dimension, on_a_line=1 in recorded))
    with blame(source.field):
        taken = {*source.columns, *source.constants}
    check_axes(source.axes, taken)
    return replace(source, constants=_constants(source, forgiving))
