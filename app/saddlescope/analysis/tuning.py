"""A fair race: every run gets the same number of trials to find its best settings."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from saddlescope.analysis.sweeps import Trials, goal_for, try_settings
from saddlescope.arrays import Floats
from saddlescope.errors import InputError
from saddlescope.formula.graph import walk
from saddlescope.optimize.job import Job
from saddlescope.optimize.rules import read_rule

BETAS = np.array([0.0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99])
DECADES = (-3, 2.5)
"""The learning rates that are tried, around the suggested one."""
MARGIN = 1.15
"""Settings are judged by their worst neighbour with a learning rate up to this factor away."""


@dataclass(frozen=True)
class Entry:
    run: int
    params: dict[str, float]
    steps: int | None
    """To reach the goal and stay there."""
    gradients: int | None
    hessians: int | None
    loss: float
    working_rates: tuple[float, float] | None
    """The unbroken range of learning rates around the chosen one that also reach the goal."""
    robust: bool


@dataclass(frozen=True)
class Race:
    goal: float
    trials: int
    """For each run."""
    steps: int
    leaderboard: list[Entry]


def _settings(job: Job, rate: float, trials: int) -> dict[str, Floats]:
    """A row of learning rates for each value of the momentum, where the rule has one."""
    if "lr" not in job.params:
        raise InputError("needs_lr", field="runs")
    second = next((name for name in ("beta", "beta1") if name in job.params and trials >= 128), None)
    rows = len(BETAS) if second else 1
    rates = [float(f"{value:.3g}") for value in rate * np.logspace(*DECADES, trials // rows)]
    return {"lr": np.tile(rates, (rows, 1))} | ({second: np.repeat(BETAS[:, None], len(rates), 1)} if second else {})


def _calls(job: Job, function: str) -> int:
    return sum(node.op == function for node in walk([line.graph for line in read_rule(job.rule).lines]))


def _best(index: int, job: Job, settings: dict[str, Floats], trials: Trials) -> Entry:
    rates = settings["lr"]
    reach = max(1, round(math.log10(MARGIN) * rates.shape[1] / (DECADES[1] - DECADES[0])))

    def worst_nearby(values: Floats) -> Floats:
        padded = np.pad(values, ((0, 0), (reach, reach)), mode="edge")
        return np.asarray(sliding_window_view(padded, 2 * reach + 1, axis=1).max(axis=-1).ravel())

    steps, loss = trials.steps.reshape(rates.shape), np.where(trials.diverged, np.inf, trials.loss).reshape(rates.shape)
    best = int(np.lexsort((loss.ravel(), worst_nearby(loss), steps.ravel(), worst_nearby(steps)))[0])
    row, column = divmod(best, rates.shape[1])
    params = dict(job.params) | {name: float(values[row, column]) for name, values in settings.items()}
    if math.isinf(steps[row, column]):
        return Entry(index, params, None, None, None, float(loss[row, column]), None, False)
    broken = np.flatnonzero(np.isinf(steps[row]))
    low, high = broken[broken < column].max(initial=-1) + 1, broken[broken > column].min(initial=rates.shape[1]) - 1
    count, working = int(steps[row, column]), (float(rates[row, low]), float(rates[row, high]))
    gradients, hessians = count * (1 + _calls(job, "grad")), count * _calls(job, "hessian")
    return Entry(
        index,
        params,
        count,
        gradients,
        hessians,
        float(loss[row, column]),
        working,
        bool(worst_nearby(steps)[best] < np.inf),
    )


def race(jobs: Sequence[Job], rates: Sequence[float], trials: int) -> Race:
    grids = [_settings(job, rate, trials) for job, rate in zip(jobs, rates, strict=True)]
    flat = [{name: values.ravel() for name, values in grid.items()} for grid in grids]
    goal = goal_for(jobs, [try_settings(job, settings, None) for job, settings in zip(jobs, flat, strict=True)])
    entries = [_best(i, job, grids[i], try_settings(job, flat[i], goal)) for i, job in enumerate(jobs)]
    entries.sort(key=lambda entry: (entry.steps or math.inf, entry.loss))
    return Race(goal, trials, jobs[0].steps, entries)
