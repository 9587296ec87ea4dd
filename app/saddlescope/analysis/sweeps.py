"""One run from one start, under every value of one or two hyperparameters."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from saddlescope.analysis.maps import escaping
from saddlescope.arrays import FloatRows, Floats, IntegerRows, Mask
from saddlescope.optimize.job import Job
from saddlescope.optimize.swarm import Watch, run_swarm
from saddlescope.surfaces.surface import lattice

STAY = 0.1
"""A run must hold the goal for this share of its steps, or a chaotic one could pass by chance."""
GOAL = 1e-3
"""The goal is to stay within this share of the way from the best loss found to the start's."""


@dataclass(frozen=True)
class Range:
    name: str
    low: float
    high: float
    log: bool = False


@dataclass(frozen=True)
class Trials:
    loss: Floats
    """At the end. NaN where the run diverged."""
    steps: Floats
    """To reach the goal and stay there. Infinite where it never does."""
    diverged: Mask


@dataclass(frozen=True)
class Sweep:
    over: list[Range]
    x: Floats
    y: Floats | None
    loss: FloatRows
    steps: FloatRows
    diverged: IntegerRows
    goal: float
    shrunk: bool


def loss_at(job: Job, points: Floats) -> Floats:
    return np.asarray(job.surface.sample([job.surface.landscape.checked_loss], points)[0])


def try_settings(job: Job, settings: Mapping[str, Floats], goal: float | None) -> Trials:
    """Without a goal, only the final losses mean anything."""
    count = len(next(iter(settings.values())))
    starts = np.broadcast_to(np.array(job.start)[:, None], (len(job.start), count))
    period = 1 << 20 if goal is None else job.updates_per_epoch
    ends = run_swarm(job, starts, settings, Watch(goal=goal or 0.0, period=period))
    loss = loss_at(job, ends.points.T)
    far = abs(ends.points).max(axis=0) > 3 * abs(starts).max()
    diverged = ends.failed | escaping(job, starts, settings, ends, far | (loss > loss_at(job, starts.T[:1])))
    arrived = ~diverged & (ends.since <= (1 - STAY) * job.steps)
    return Trials(
        np.where(diverged, np.nan, loss),
        np.where(arrived, np.minimum(ends.since + period, job.steps), np.inf),
        diverged,
    )


def goal_for(jobs: Sequence[Job], trials: Sequence[Trials]) -> float:
    first = min(float(loss_at(job, np.array([job.start]))[0]) for job in jobs)
    best = min(float(np.fmin.reduce(trial.loss, initial=first)) for trial in trials)
    return best + GOAL * (first - best)


def map_settings(job: Job, over: list[Range], side: int, shrunk: bool) -> Sweep:
    def spread(count: int) -> tuple[list[Floats], dict[str, Floats]]:
        ticks = [(np.geomspace if r.log else np.linspace)(r.low, r.high, count) for r in over]
        short = [np.array([float(f"{value:.4g}") for value in values]) for values in ticks]  # to read in a box
        ticks = [a if len(set(a)) == count else b for a, b in zip(short, ticks, strict=True)]
        indices = lattice((0, count - 1) * len(over), count)[1].round().astype(int).T
        return ticks, {r.name: values[i] for r, values, i in zip(over, ticks, indices, strict=True)}

    goal = goal_for([job], [try_settings(job, spread(min(side, 32))[1], None)])
    ticks, settings = spread(side)
    trials = try_settings(job, settings, goal)
    loss, steps = trials.loss.reshape(-1, side), trials.steps.reshape(-1, side)
    diverged = trials.diverged.view(np.int8).reshape(-1, side)
    return Sweep(over, ticks[0], ticks[1] if len(over) > 1 else None, loss, steps, diverged, goal, shrunk)
