"""A scene in words and typeset mathematics, for someone who is still editing it."""

from dataclasses import dataclass, field, replace
from itertools import groupby

import numpy as np

from saddlescope.analysis.progress import settings_of
from saddlescope.analysis.steps import variables
from saddlescope.api.operations import operation
from saddlescope.arrays import FiniteFloats
from saddlescope.errors import blame
from saddlescope.formula.reader import read_formula
from saddlescope.formula.typeset import name_markup, typeset
from saddlescope.optimize.feeds import schedule_factors
from saddlescope.optimize.hyperparameters import Hyperparameter, on_surface
from saddlescope.optimize.listing import listing
from saddlescope.optimize.recognition import recognise
from saddlescope.optimize.rule_runner import RuleRunner
from saddlescope.optimize.rules import read_rule, read_schedule
from saddlescope.optimize.settings import RuleSettings
from saddlescope.plots.style import run_colors, run_titles
from saddlescope.scene import Recorded, Scene, Spec, resolve
from saddlescope.surfaces.losses import CROSS_ENTROPY_OF_PROBABILITY, LOSSES, PREDICTION, row_formula
from saddlescope.text import Message

_SOFTMAX = (
    '<mo largeop="false">∑</mo><mi>log</mi><mspace width="0.17em"/><mi>softmax</mi><mo stretchy="false">(</mo>'
    '<mi>z</mi><msub><mo stretchy="false">)</mo><mi>y</mi></msub>'
)


@dataclass(frozen=True, kw_only=True)
class RunText:
    """A recorded run has only a title and a colour."""

    title: str
    color: int
    rule: str | None = None
    optimizer: str | None = None
    """The built-in one that the rule is."""
    warning: Message | None = None
    lines: list[str] = field(default_factory=list)
    functions: list[str] = field(default_factory=list)
    """The lines of those that the rule defines or calls."""
    variables: list[str] = field(default_factory=list)
    hyperparameters: tuple[Hyperparameter, ...] = ()
    updates_per_epoch: int = 1
    schedule: str | None = None
    factors: FiniteFloats | None = None
    """The schedule at evenly spaced steps."""


@dataclass(frozen=True, kw_only=True)
class Description:
    scene: Scene
    """Without the columns that were sent: a recorded run has only its digest."""
    text: str
    formula: str
    parameters: int
    features: int
    rows: int
    loss: str | None
    names: dict[str, str]
    """MathML for every axis, constant, parameter and variable."""
    runs: list[RunText]
    sha256: str | None
    """The digest of the data's rows."""


def _with_rule(text: RunText, runner: RuleSettings, rates: tuple[float, ...]) -> RunText:
    known, schedule, last = recognise(runner.rule), runner.schedule, max(1, runner.steps)
    rule = read_rule(runner.rule)
    return replace(
        text,
        rule=runner.rule,
        optimizer=known.optimizer.name if known else None,
        warning=Message("page.stays_zero", name=name[:40]) if (name := runner.idle_state) else None,
        lines=listing(rule.body),
        functions=listing(tuple(rule.functions.values())),
        variables=list(variables(runner.recurrence)) if isinstance(runner, RuleRunner) else [],
        hyperparameters=on_surface(runner.rule, rates),
        updates_per_epoch=runner.updates_per_epoch,
        schedule=typeset(read_schedule(schedule).typed) if schedule else None,
        factors=schedule_factors(schedule, np.linspace(1, last, 100).round(), last) if schedule else None,
    )


def _without_columns(scene: Scene) -> Scene:
    runs = [run.replaced(recorded=Recorded(sha256=run.recorded.digest)) if run.recorded else run for run in scene.runs]
    return scene.replaced(runs=tuple(runs), data=scene.data and scene.data.replaced(x=None, y=None))


def _network_markup(scene: Scene) -> str:
    """Three or more layers alike are written once, with their number."""
    parts = []
    for size, alike in groupby(scene.source.layout.sizes[1:-1]):
        count, units = len(list(alike)), f"<mn>{size}</mn>"
        parts += [units] * count if count < 3 else [f"<mn>{count}</mn><mo>×</mo>{units}"]
    first, *_, last = (f"<mn>{size}</mn>" for size in scene.source.layout.sizes)
    return f"<math>{'<mo>→</mo>'.join([first, *parts, last])}</math>"


def _formula_markup(scene: Scene) -> str:
    if scene.network:
        return _network_markup(scene)
    return "" if scene.grid else typeset(scene.source.formula.typed, PREDICTION if scene.data else "L")


def _loss_markup(scene: Scene) -> str | None:
    if not scene.loss:
        return None
    mean = "<mfrac><mn>1</mn><mi>n</mi></mfrac>" if LOSSES[scene.loss].mean else ""
    model, row = None if scene.network else scene.source.surface.model, row_formula(scene.loss).typed
    if scene.network and scene.loss == "cross_entropy":
        return f'<math displaystyle="true"><mi>L</mi><mo>=</mo><mo>−</mo>{mean}{_SOFTMAX}</math>'
    if model and model.typed_as_probability:
        row = read_formula(CROSS_ENTROPY_OF_PROBABILITY, ("y", PREDICTION)).typed
    opening, closing = (
        ('<mo stretchy="false">(</mo>', "<math><mo>)</mo></math>") if row.op in ("add", "sub") else ("", "")
    )
    head = f'<math displaystyle="true"><mi>L</mi><mo>=</mo>{mean}<mo largeop="false">∑</mo>{opening}</math>'
    return head + typeset(row) + closing


@operation("describe")
def describe(spec: Spec) -> Description:
    """The scene and its mathematics as MathML. New names get values, unused ones are dropped, and rates suggested."""
    scene = resolve(spec, forgiving=True, suggest_rates=True)
    runs = []
    for i, (runner, title, color) in enumerate(zip(scene.runners(), run_titles(scene), run_colors(scene), strict=True)):
        text = RunText(title=title, color=color)
        with blame(f"runs.{i}"):
            settings = settings_of(runner)
            runs.append(_with_rule(text, settings, scene.rates()) if settings else text)
    names = {*scene.axes, *scene.constants, *(name for run in scene.runs for name in run.params)}
    names |= {name for run in runs for name in run.variables if not name.startswith("@")}
    return Description(
        scene=_without_columns(scene),
        text=scene.source.text,
        formula=_formula_markup(scene),
        parameters=scene.source.layout.weight_count if scene.network else len(scene.source.parameters),
        features=len(scene.data.raw.features) if scene.data else 0,
        rows=len(scene.data.raw) if scene.data else 0,
        loss=_loss_markup(scene),
        names={name: name_markup(name) for name in sorted(names)},
        runs=runs,
        sha256=scene.data.raw.sha256 if scene.data else None,
    )


@operation("complete")
def complete(scene: Scene) -> Scene:
    """A scene file, checked, with every default filled in."""
    return scene
