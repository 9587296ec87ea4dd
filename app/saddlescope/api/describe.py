"""A scene in words and typeset mathematics, for someone who is still editing it."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from saddlescope.analysis.steps import variables
from saddlescope.api.operations import operation
from saddlescope.arrays import Floats
from saddlescope.errors import blame
from saddlescope.formula.typeset import name_markup, typeset
from saddlescope.link import to_link
from saddlescope.optimize.job import Job, schedule_factors
from saddlescope.optimize.optimizers import OPTIMIZERS
from saddlescope.optimize.rules import read_rule, read_schedule
from saddlescope.plots.style import run_colors, run_titles
from saddlescope.scene import Scene
from saddlescope.surfaces.losses import LOSSES, PREDICTION, row_formula


@dataclass(frozen=True)
class RunText:
    title: str
    color: int
    rule: str
    lines: list[str]
    variables: list[str]
    updates_per_epoch: int
    schedule: str | None
    factors: Floats | None
    """The schedule at evenly spaced steps."""


@dataclass(frozen=True)
class Description:
    scene: dict[str, Any]
    """With every default, but without the columns that were sent."""
    text: str
    formula: str
    loss: str | None
    names: dict[str, str]
    """MathML for every axis, constant, parameter and variable."""
    rates: dict[str, float]
    runs: list[RunText]
    sha256: str | None


@dataclass(frozen=True)
class Link:
    link: str


def _run_text(job: Job, title: str, color: int) -> RunText:
    lines = [typeset(line.typed, line.name) for line in read_rule(job.rule).lines]
    last = max(1, job.steps)
    factors = schedule_factors(job.schedule, np.linspace(1, last, 100).round(), last) if job.schedule else None
    schedule = typeset(read_schedule(job.schedule).typed) if job.schedule else None
    return RunText(
        title, color, job.rule, lines, list(variables(job.recurrence)), job.updates_per_epoch, schedule, factors
    )


def _loss_markup(scene: Scene) -> str | None:
    if not scene.loss:
        return None
    mean = "<mfrac><mn>1</mn><mi>n</mi></mfrac>" * LOSSES[scene.loss].mean
    row = row_formula(scene.loss).typed
    opening, closing = ('<mo stretchy="false">(</mo>', "<math><mo>)</mo></math>") if row.op == "add" else ("", "")
    head = f'<math displaystyle="true"><mi>L</mi><mo>=</mo>{mean}<mo largeop="false">∑</mo>{opening}</math>'
    return head + typeset(row) + closing


@operation("describe", forgiving=True)
def describe(scene: Scene) -> Description:
    """The completed scene and its mathematics as MathML. New names get values, and unused ones are dropped."""
    runs = []
    for i, parts in enumerate(zip(scene.jobs(), run_titles(scene), run_colors(scene), strict=True)):
        with blame(f"runs.{i}"):
            runs.append(_run_text(*parts))
    names = {*scene.axes, *scene.constants, *(name for run in scene.runs for name in run.params)}
    names |= {name for run in runs for name in run.variables if not name.startswith("@")}
    rates = scene.rates()
    return Description(
        scene.model_dump(exclude={"data": {"x", "y"}}),
        scene.text,
        typeset(scene.formula.typed, PREDICTION if scene.data else "L"),
        _loss_markup(scene),
        {name: name_markup(name) for name in names},
        {name: optimizer.suggested_rate(rates) for name, optimizer in OPTIMIZERS.items()},
        runs,
        scene.data.raw.sha256 if scene.data else None,
    )


@operation("complete")
def complete(scene: Scene) -> Scene:
    """A scene file, checked, with every default filled in."""
    return scene


@operation("link")
def link(scene: Scene) -> Link:
    """A relative link that holds the whole scene."""
    return Link(to_link(scene))
