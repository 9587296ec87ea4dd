"""What basins, sweeps and tuning share: their cost, and which runs are still flying off at the end."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from saddlescope import limits
from saddlescope.analysis.motion import lengths
from saddlescope.arrays import Floats, Integers, Mask
from saddlescope.native.kernel import LARGE
from saddlescope.optimize.job import ONE_LANE, Job
from saddlescope.optimize.swarm import Ends, Watch, run_swarm

SMALLEST_SIDE = 6
_LOOK_AHEAD_WORK = 4e9


def cell_work(job: Job) -> float:
    from_one_lane = ONE_LANE if job.recurrence.cost > LARGE else 1
    return (job.steps + 1) * job.step_cost * from_one_lane


def fitted_side(cell: float, side: int, dimension: int, work: float | None, shrinks: bool = False) -> int:
    """The side that the budget allows. It shrinks on data, or where the caller gave `work`; else it is refused."""
    if shrinks or work:
        allowed = min(work or math.inf, limits.budget.work)
        side = min(side, max(SMALLEST_SIDE, int((allowed / cell) ** (1 / dimension))))
    limits.check_work(cell * side**dimension)
    return side


def _growing(job: Job, starts: Floats, swept: Mapping[str, Floats], ends: Floats, chosen: Integers) -> Mask:
    def ends_after(steps: int) -> Ends:
        others = {name: values[chosen] for name, values in swept.items()}
        return run_swarm(replace(job, steps=steps), starts[:, chosen], others, Watch((1.0, 1.0), period=1 << 20))

    gap = min(job.steps // 2, 2 * max(1, job.steps // 8))  # even, since a diverging run may flip sides each step
    first, second = (ends_after(job.steps - gaps * gap).points for gaps in (2, 1))
    last_move = lengths(ends[:, chosen] - second)
    faster = last_move > lengths(second - first)
    chosen = chosen[faster]
    if len(chosen):
        affordable = _LOOK_AHEAD_WORK / (cell_work(job) * len(chosen))
        factor = max(3, int(min(affordable, 10 + 4_000 / (job.steps + 1))))
        later = ends_after(job.steps * factor)
        steady_travel = last_move[faster] * job.steps * factor / gap
        flown = lengths(later.points - ends[:, chosen])
        faster[faster] = later.failed | (flown > np.maximum(4 * steady_travel, 3 * lengths(ends[:, chosen])))
    return faster


def escaping(job: Job, starts: Floats, swept: Mapping[str, Floats], ends: Ends, suspects: Mask) -> Mask:
    """Which suspects are speeding up at their end and, when run longer, fly off."""
    chosen = np.flatnonzero(suspects & ~ends.failed)
    result = np.zeros(len(suspects), bool)
    if not len(chosen) or job.schedule or job.steps < 2:
        return result
    sample = np.append(chosen[:: 1 + len(chosen) // 63], chosen[np.argmax(lengths(ends.points[:, chosen]))])
    with np.errstate(all="ignore"):
        if len(chosen) < 128 or _growing(job, starts, swept, ends.points, sample).any():
            result[chosen] = _growing(job, starts, swept, ends.points, chosen)
    return result
