"""What basins, sweeps and tuning share: their cost, and which runs are still flying off at the end."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from saddlescope import limits
from saddlescope.analysis.motion import lengths
from saddlescope.arrays import Floats, Integers, Mask
from saddlescope.native.kernel import LARGE
from saddlescope.optimize.rule_runner import ONE_LANE, RuleRunner
from saddlescope.optimize.swarm import Ends, Watch, run_swarm

SMALLEST_SIDE = 6
_LOOK_AHEAD_WORK = 4e9


def cell_work(runner: RuleRunner) -> float:
    from_one_lane = ONE_LANE if runner.recurrence.length > LARGE else 1
    return (runner.steps + 1) * runner.step_cost * from_one_lane


def fitted_side(cell: float, side: int, dimension: int, *, work: float | None, shrinks: bool = False) -> int:
    """The side that the budget allows. It shrinks on data, or where the caller gave `work`; else it is refused."""
    if shrinks or work:
        allowed = min(work or math.inf, limits.budget.work)
        side = min(side, max(SMALLEST_SIDE, int((allowed / cell) ** (1 / dimension))))
    limits.check_work(cell * side**dimension)
    return side


def _growing(runner: RuleRunner, starts: Floats, swept: Mapping[str, Floats], ends: Floats, chosen: Integers) -> Mask:
    def ends_after(steps: int) -> Ends:
        others = {name: values[chosen] for name, values in swept.items()}
        return run_swarm(replace(runner, steps=steps), starts[:, chosen], others, Watch((1.0, 1.0), period=1 << 20))

    gap = min(runner.steps // 2, 2 * max(1, runner.steps // 8))  # even, since a diverging run may flip sides each step
    first, second = (ends_after(runner.steps - gaps * gap).points for gaps in (2, 1))
    last_move = lengths(ends[:, chosen] - second)
    faster = last_move > lengths(second - first)
    chosen = chosen[faster]
    if len(chosen):
        affordable = _LOOK_AHEAD_WORK / (cell_work(runner) * len(chosen))
        factor = max(3, int(min(affordable, 10 + 4_000 / (runner.steps + 1))))
        later = ends_after(runner.steps * factor)
        steady_travel = last_move[faster] * runner.steps * factor / gap
        flown = lengths(later.points - ends[:, chosen])
        faster[faster] = later.failed | (flown > np.maximum(4 * steady_travel, 3 * lengths(ends[:, chosen])))
    return faster


def escaping(runner: RuleRunner, starts: Floats, swept: Mapping[str, Floats], ends: Ends, suspects: Mask) -> Mask:
    """Which suspects are speeding up at their end and, when run longer, fly off."""
    chosen = np.flatnonzero(suspects & ~ends.failed)
    result = np.zeros(len(suspects), bool)
    if not len(chosen) or runner.paced or runner.steps < 2:
        return result
    sample = np.append(chosen[:: 1 + len(chosen) // 63], chosen[np.argmax(lengths(ends.points[:, chosen]))])
    with np.errstate(all="ignore"):
        if len(chosen) < 128 or _growing(runner, starts, swept, ends.points, sample).any():
            result[chosen] = _growing(runner, starts, swept, ends.points, chosen)
    return result
