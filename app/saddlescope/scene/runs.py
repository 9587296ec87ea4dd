"""Checking one run against its scene, and filling in its parameters."""

from collections.abc import Callable, Sequence

from saddlescope.errors import InputError, blame
from saddlescope.formula.graph import named
from saddlescope.formula.parser import unknown
from saddlescope.optimize.array_interpreter import check_scales
from saddlescope.optimize.hyperparameters import Hyperparameter, hyperparameters_of, suggested_rate
from saddlescope.optimize.inputs import Method
from saddlescope.optimize.optimizers import OPTIMIZERS
from saddlescope.optimize.recurrence import recurrence_of
from saddlescope.optimize.rules import read_rule, read_schedule
from saddlescope.optimize.slips import slip
from saddlescope.scene.parts import Fixed, Run
from saddlescope.scene.source import Source
from saddlescope.surfaces.landscape import Landscape
from saddlescope.text import Message

_RULE_OPTIONS = ("params", "start", "schedule", "clip", "noise", "batch")
_ANY_PLANE = Landscape(named("x") * named("y"), ("x", "y"))
"""A rule's shapes fit together in many parameters if they do in two."""


def check_value(hyperparameter: Hyperparameter, value: float) -> None:
    """Refuse what a built-in optimizer is not defined for. A typed rule may be given any value."""
    name = hyperparameter.name
    if hyperparameter.average and not 0 <= value < 1:
        raise InputError("not_an_average", field=f"params.{name}", name=name, value=value)
    if (ends := hyperparameter.between) and not ends[0] < value < ends[1]:
        raise InputError("not_between", field=f"params.{name}", name=name, value=value, low=ends[0], high=ends[1])
    if hyperparameter.role == "guard" and value < 0:
        raise InputError("negative", field=f"params.{name}", name=name, value=value)


def _optimizer_name(said: str) -> str:
    name = said.strip().lower().replace("-", "_").replace(" ", "_")
    name = "gd" if name == "sgd" else name
    if name not in OPTIMIZERS:
        with blame("optimizer"):
            raise unknown("unknown_optimizer", name, OPTIMIZERS)
    return name


def _check_names(run: Run, forgiving: bool) -> None:
    """The given parameters must be the rule's, and a typed rule has no defaults. A likely slip never gets one."""
    rule = read_rule(run.text)
    needed = [name for name in rule.parameters if name not in rule.optional and run.rule is not None]
    missing = [name for name in needed if name not in run.params]
    for name in missing:
        if error := slip(name, rule):
            with blame("rule"):
                raise error
    if forgiving:
        return
    for given in run.params:
        if given not in rule.parameters and not (given == "steps" and rule.reads_steps):  # format 1 gave it a value
            with blame(f"params.{given[:40]}"):
                if given in rule.assigned:
                    raise InputError("assigned_name", name=given[:40])
                raise unknown("unknown_parameter", given, rule.parameters)
    if missing:
        first = min(missing, key=rule.parameters.__getitem__)
        raise InputError("missing_parameter", field="rule", position=rule.parameters[first], name=first[:40])


def _params(run: Run, rates: Callable[[], Sequence[float]], suggest_rates: bool) -> Fixed:
    params = {}
    for each in hyperparameters_of(run.text):
        value = run.params.get(each.name)
        if value is None and each.role == "rate" and (suggest_rates or each.default is None):
            value = suggested_rate(run.text, rates())
        value = each.default if value is None else value
        assert value is not None  # only a known optimizer's rate has no default
        if run.optimizer:
            check_value(each, value)
        params[each.name] = value
    return Fixed(params)


def _check_recorded(run: Run, dimension: int) -> None:
    assert run.recorded
    if len(run.recorded.start) != dimension:
        raise InputError("recorded_dimension", field="recorded", given=len(run.recorded.start), wanted=dimension)
    for name in _RULE_OPTIONS:
        if getattr(run, name):
            raise InputError("recorded_option", field=name, name=name)


def resolve_run(
    run: Run, source: Source, rates: Callable[[], Sequence[float]], *, forgiving: bool, suggest_rates: bool
) -> Run:
    """The run with every parameter. `rates` gives those that suit the surface, and is called only if one is needed."""
    if [run.optimizer, run.rule, run.recorded].count(None) != 2:
        raise InputError("optimizer_or_rule")
    if run.recorded and (source.network or source.train):
        raise InputError("needs_two_parameters", field="recorded")
    if source.grid and not run.recorded:
        raise InputError("grid_needs_recordings")
    if run.start and source.network:
        raise InputError("not_for_a_network", field="start", name="start")
    if run.recorded:
        _check_recorded(run, len(source.axes))
        return run.replaced(params=Fixed())
    if run.start and len(run.start) != len(source.axes):
        raise InputError("wrong_dimension", field="start", given=len(run.start), wanted=len(source.axes))
    if run.batch and not source.data:
        raise InputError("needs_data", field="batch")
    if run.optimizer is not None:
        run = run.replaced(optimizer=_optimizer_name(run.optimizer))
    with blame("rule"):
        read_rule(run.text)
    _check_names(run, forgiving)
    params = _params(run, rates, suggest_rates)
    if run.schedule is not None:
        with blame("schedule"):
            read_schedule(run.schedule)
            if "lr" not in params:
                raise InputError("needs_lr")
    if run.rule is not None:
        with blame("rule"):  # its vectors and matrices must fit together
            landscape = _ANY_PLANE if source.network or source.train else source.surface.landscape
            recurrence_of(landscape, Method.of(run.rule, run.schedule, run.clip, run.noise))
    if source.network or source.train:
        with blame("rule" if run.rule is not None else "optimizer"):
            dimension = source.layout.weight_count if source.network else len(source.parameters)
            name = Message(f"optimizer.{run.optimizer or 'rule'}.title")
            check_scales(read_rule(run.text), dimension, run.label or name, typed=run.rule is not None)
    return run.replaced(params=params)
