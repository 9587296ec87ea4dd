"""One run from one start, under every value of one or two hyperparameters."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from saddlescope.analysis.maps import escaping
from saddlescope.analysis.verdicts import judge
from saddlescope.arrays import Finite, FiniteFloats, FloatRows, Floats, IntegerRows, Mask, rounded
from saddlescope.critical.plane import survey
from saddlescope.optimize.rule_runner import RuleRunner
from saddlescope.optimize.swarm import Watch, run_swarm
from saddlescope.surfaces.surface import lattice

STAY = 0.1
"""A run must hold the goal for this share of its steps, or a chaotic one could pass by chance."""
GOAL = 1e-3
"""The goal is to stay within this share of the way from the best loss found to the start's."""
_SAME_GOAL = GOAL / 20


@dataclass(frozen=True)
class Range:
    name: str
    low: Finite
    high: Finite
    log: bool = False


@dataclass(frozen=True)
class Trials:
    loss: Floats
    """At the end. NaN where the run diverged."""
    steps: Floats
    """To reach the goal and stay there. Infinite where it never does."""
    diverged: Mask
    ran_off: Mask
    """Down a slope without end, past every minimum. Its loss sets no goal."""


@dataclass(frozen=True)
class Sweep:
    over: list[Range]
    x: FiniteFloats
    y: FiniteFloats | None
    loss: FloatRows
    steps: FloatRows
    diverged: IntegerRows
    goal: float
    shrunk: bool


def _ran_off(runner: RuleRunner, ends: Floats, loss: Floats) -> Mask:
    """Which trials end clearly below every minimum that is known, and where the list may have gaps, far from them."""
    plane = None if runner.surface.rows else survey(runner.surface)
    minima = [point for point in plane.points if point.kind == "minimum"] if plane else []
    floor, first = min((point.loss for point in minima), default=math.inf), first_loss(runner)
    if not plane or len(plane.on_curves) or not floor < first:
        return np.zeros(len(loss), bool)
    extent = np.abs([runner.start, *(point.place for point in minima)]).max()
    return np.asarray((loss < floor - GOAL * (first - floor)) & (plane.proved | (abs(ends).max(axis=0) > 3 * extent)))


def _try_as_it_is(runner: RuleRunner, goal: float) -> Trials:
    """One path, where a map would run a whole block of lanes."""
    path = runner.run()
    diverged = np.array([judge(path, runner.surface, runner).name in ("diverged", "undefined")])
    steps = np.arange(len(path.loss)) if path.loss_steps is None else path.loss_steps
    since = steps[~(path.loss <= goal)].max(initial=0)
    ran_off = _ran_off(runner, path.points[:, -1:], path.loss[-1:])
    arrived = ~diverged & ~ran_off & (path.loss[-1] <= goal) & (since <= (1 - STAY) * runner.steps)
    arrival = steps[steps > since].min(initial=runner.steps)
    return Trials(np.where(diverged, np.nan, path.loss[-1]), np.where(arrived, arrival, np.inf), diverged, ran_off)


def try_settings(runner: RuleRunner, settings: Mapping[str, Floats], goal: float | None) -> Trials:
    """Without a goal, only the final losses mean anything."""
    if not settings:
        return _try_as_it_is(runner, goal or 0.0)
    count = max(map(len, settings.values()))
    starts = np.broadcast_to(np.array(runner.start)[:, None], (len(runner.start), count))
    period = 1 << 20 if goal is None else runner.updates_per_epoch
    ends = run_swarm(runner, starts, settings, Watch(goal=goal or 0.0, period=period))
    loss = runner.surface.losses(ends.points.T)
    far = abs(ends.points).max(axis=0) > 3 * abs(starts).max()
    diverged = ends.failed | escaping(runner, starts, settings, ends, far | (loss > first_loss(runner)))
    ran_off = _ran_off(runner, ends.points, loss)
    arrived = ~diverged & ~ran_off & (ends.since <= (1 - STAY) * runner.steps)
    return Trials(
        np.where(diverged, np.nan, loss),
        np.where(arrived, np.minimum(ends.since + period, runner.steps), np.inf),
        diverged,
        ran_off,
    )


def first_loss(runner: RuleRunner) -> float:
    return runner.surface.loss(np.array(runner.start))


def goal_for(runners: Sequence[RuleRunner], trials: Sequence[Trials]) -> float:
    first = min(map(first_loss, runners))
    best = min(float(np.fmin.reduce(trial.loss[~trial.ran_off], initial=first)) for trial in trials)
    return best + GOAL * (first - best)


def map_settings(runner: RuleRunner, over: list[Range], side: int, *, shrunk: bool) -> Sweep:
    def spread(count: int) -> tuple[list[Floats], dict[str, Floats]]:
        ticks = [(np.geomspace if r.log else np.linspace)(r.low, r.high, count) for r in over]
        short = [np.array([rounded(value, 4) for value in values]) for values in ticks]  # to read in a box
        ticks = [a if len(set(a)) == count else b for a, b in zip(short, ticks, strict=True)]
        indices = lattice((0, count - 1) * len(over), count)[1].round().astype(int).T
        return ticks, {r.name: values[i] for r, values, i in zip(over, ticks, indices, strict=True)}

    goal = goal_for([runner], [try_settings(runner, spread(min(side, 32))[1], None)])
    ticks, settings = spread(side)
    trials = try_settings(runner, settings, goal)
    if not math.isclose(own := goal_for([runner], [trials]), goal, abs_tol=_SAME_GOAL * abs(first_loss(runner) - goal)):
        goal, trials = own, try_settings(runner, settings, own)  # the coarse round missed the best cells
    loss, steps = trials.loss.reshape(-1, side), trials.steps.reshape(-1, side)
    diverged = trials.diverged.view(np.int8).reshape(-1, side)
    return Sweep(
        over=over,
        x=ticks[0],
        y=ticks[1] if len(over) > 1 else None,
        loss=loss,
        steps=steps,
        diverged=diverged,
        goal=goal,
        shrunk=shrunk,
    )
