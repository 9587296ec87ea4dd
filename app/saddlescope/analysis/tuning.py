"""A fair race: every run gets the same number of trials to find its best settings, and is ranked by evaluations."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from saddlescope.analysis.sweeps import Trials, goal_for, try_settings
from saddlescope.analysis.verdicts import judge
from saddlescope.arrays import Finite, Floats, rounded
from saddlescope.optimize.hyperparameters import hyperparameters_of, with_role
from saddlescope.optimize.rule_runner import RuleRunner
from saddlescope.optimize.trajectory import Evaluations

MOMENTA = np.array([0.0, 0.3, 0.5, 0.7, 0.8, 0.9, 0.95, 0.99])
DECADES = (-3, 2.5)
"""The learning rates that are tried, around the suggested one."""
MARGIN = 1.15
"""Settings are judged by their worst neighbour with a learning rate up to this factor away."""
_FEWEST_RATES = 16
"""With too few trials for this many rates at each momentum, only the rate is tuned."""


@dataclass(frozen=True, kw_only=True)
class Entry:
    run: int
    params: dict[str, Finite]
    loss: float
    steps: int | None = None
    """To reach the goal and stay there."""
    evaluations: int | None = None
    """Until then: the sum of the next three."""
    losses: int | None = None
    gradients: int | None = None
    hessians: int | None = None
    working_rates: tuple[Finite, Finite] | None = None
    """The unbroken range of learning rates around the chosen one that also reach the goal."""
    robust: bool = False
    """Whether its neighbours reach the goal too."""
    diverged: bool = False
    """Even with its best settings."""


@dataclass(frozen=True)
class Race:
    goal: float
    trials: int
    """For each run."""
    steps: int
    leaderboard: list[Entry]


class Entrant(NamedTuple):
    runner: RuleRunner
    usual_rate: float


class _Grid(NamedTuple):
    """The settings to try: a row of learning rates for each value of the momentum, where the rule has one."""

    rates: Floats
    settings: dict[str, Floats]
    """For each tuned name, its value in each trial, row by row."""


def _grid(entrant: Entrant, trials: int) -> _Grid:
    hyperparameters = hyperparameters_of(entrant.runner.rule)
    rate, momentum = with_role(hyperparameters, "rate"), with_role(hyperparameters, "momentum")
    if rate is None:
        return _Grid(np.array([math.nan]), {})  # it takes part as it is
    rows = len(MOMENTA) if momentum and trials >= _FEWEST_RATES * len(MOMENTA) else 1
    rates = np.array([rounded(value, 3) for value in entrant.usual_rate * np.logspace(*DECADES, trials // rows)])
    settings = {rate: np.tile(rates, rows)}
    if momentum and rows > 1:
        settings[momentum] = np.repeat(MOMENTA, len(rates))
    return _Grid(rates, settings)


def _best(index: int, runner: RuleRunner, grid: _Grid, trials: Trials) -> Entry:
    count = len(grid.rates)
    reach = max(1, round(math.log10(MARGIN) * count / (DECADES[1] - DECADES[0])))

    def worst_nearby(values: Floats) -> Floats:
        padded = np.pad(values.reshape(-1, count), ((0, 0), (reach, reach)), mode="edge")
        return np.asarray(sliding_window_view(padded, 2 * reach + 1, axis=1).max(axis=-1).ravel())

    steps, loss = trials.steps, np.where(trials.diverged | trials.ran_off, np.inf, trials.loss)

    def settings(trial: int) -> dict[str, float]:
        return dict(runner.params) | {name: float(values[trial]) for name, values in grid.settings.items()}

    def spent(trial: int) -> Evaluations:
        return replace(runner, params=settings(trial)).spent_until(int(steps[trial]))

    cost = steps.copy()
    for trial in np.flatnonzero(steps < np.inf).tolist() if runner.recurrence.counting else ():
        cost[trial] = spent(trial).total
    best = int(np.lexsort((loss, worst_nearby(loss), cost, worst_nearby(cost)))[0])
    params = settings(best)
    tuned = replace(runner, params=params)
    if judge(tuned.run(loss_points=2), runner.surface, tuned).name == "diverged":  # as its card will say
        return Entry(run=index, params=params, loss=math.inf, diverged=True)
    if math.isinf(steps[best]):
        return Entry(run=index, params=params, loss=float(loss[best]))
    row, column = divmod(best, count)
    broken = np.flatnonzero(np.isinf(steps.reshape(-1, count)[row]))
    low, high = broken[broken < column].max(initial=-1) + 1, broken[broken > column].min(initial=count) - 1
    evaluations = spent(best)
    return Entry(
        run=index,
        params=params,
        loss=float(loss[best]),
        steps=int(steps[best]),
        evaluations=evaluations.total,
        losses=evaluations.loss,
        gradients=evaluations.gradient,
        hessians=evaluations.hessian,
        working_rates=(float(grid.rates[low]), float(grid.rates[high])) if grid.settings else None,
        robust=bool(worst_nearby(steps)[best] < np.inf),
    )


def race(entrants: Mapping[int, Entrant], trials: int) -> Race:
    """`entrants` are keyed by their runs' indices. All race for one goal, which a first round of trials sets."""
    runners = {index: entrant.runner for index, entrant in entrants.items()}
    grids = {index: _grid(entrant, trials) for index, entrant in entrants.items()}
    first_round = [try_settings(runner, grids[index].settings, goal=None) for index, runner in runners.items()]
    goal = goal_for(list(runners.values()), first_round)
    entries = [
        _best(index, runner, grids[index], try_settings(runner, grids[index].settings, goal))
        for index, runner in runners.items()
    ]
    entries.sort(key=lambda entry: (not entry.robust, entry.steps is None, entry.evaluations, entry.steps, entry.loss))
    return Race(goal=goal, trials=trials, steps=max(runner.steps for runner in runners.values()), leaderboard=entries)
