"""Inside a run: one step, and every variable at every step."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from saddlescope import limits
from saddlescope.analysis.steps import Step, explain, variables
from saddlescope.analysis.thinning import thinned
from saddlescope.api.operations import StepNumber, Thin, operation
from saddlescope.arrays import FloatRows, Integers
from saddlescope.errors import InputError, blame
from saddlescope.formula.parser import unknown
from saddlescope.scene import Scene
from saddlescope.scene.parts import RunIndex, ShortText

_REPLAYS = 20
"""A step is made again for each of its drawings, but seldom with its loops at their caps."""


@dataclass(frozen=True)
class Trace:
    steps: Integers
    variables: dict[str, FloatRows]
    """A row for each axis. `@move` is the change of theta, and `@step_size` that divided by g."""


@operation("step")
def step(scene: Scene, *, run: RunIndex = 0, step: StepNumber = 1) -> Step:
    """One update: the rule's lines with its numbers, and its move as a weighted sum of past gradients."""
    runner = scene.rule_runner(run)
    if step > scene.steps:
        raise InputError("no_such_step", field="step", step=step)
    replays = _REPLAYS if runner.recurrence.rule.drawings else 0
    limits.check_work(runner.work * (3 * step + replays) / scene.steps)
    with blame(f"runs.{run}"):
        return explain(runner, step)


@operation("trace")
def trace(
    scene: Scene,
    *,
    run: RunIndex = 0,
    first: StepNumber = 1,
    count: StepNumber = limits.STEPS,
    names: Annotated[tuple[ShortText, ...], Field(max_length=4, description="Default: all.")] = (),
    thin: Thin = None,
) -> Trace:
    """The rule's variables after each of `count` steps."""
    runner = scene.rule_runner(run)
    known, end = variables(runner.recurrence), min(first - 1 + count, scene.steps)
    for name in names:
        if name not in known:
            with blame("names"):
                raise unknown("unknown_parameter", name, known)
    chosen = {name: known[name] for name in names} or known
    roots = [node for nodes in chosen.values() for node in nodes]
    if (end - first) * len(roots) > 4 * limits.REPLY_STEPS:
        raise InputError("reply_too_long", field="count", limit=4 * limits.REPLY_STEPS // len(roots))
    limits.check_work(2 * runner.work * end / (scene.steps + 1))
    with blame(f"runs.{run}"):
        values, stopped = runner.record(roots, min(first - 1, end), end)
    if stopped:
        values = values[:, :-1]  # no step is made from where a run stopped
    kept = thinned(list(values), thin or limits.STEPS)
    return Trace(first + kept, dict(zip(chosen, np.split(values[:, kept], len(chosen)), strict=True)))
