"""What basins, sweeps and tuning share: their cost, and which runs are still flying off at the end."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from saddlescope import limits
from saddlescope.analysis.motion import lengths
from saddlescope.arrays import Floats, Mask
from saddlescope.native.kernel import LARGE
from saddlescope.optimize.job import Job
from saddlescope.optimize.runs import ONE_LANE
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


def escaping(job: Job, starts: Floats, swept: Mapping[str, Floats], ends: Ends, suspects: Mask) -> Mask:
    """Which suspects grow geometrically: run longer, they get farther than any power of the time would."""
    chosen = np.flatnonzero(suspects & ~ends.failed)
    result = np.zeros(len(suspects), bool)
    if not len(chosen) or job.schedule:
        return result
    affordable = _LOOK_AHEAD_WORK / (cell_work(job) * len(chosen))
    factor = max(3, int(min(affordable, 10 + 2_000 / (job.steps + 1))))
    others = {name: values[chosen] for name, values in swept.items()}
    later = run_swarm(
        replace(job, steps=job.steps * factor), starts[:, chosen], others, Watch((1.0, 1.0), period=1 << 20)
    )
    reach = np.maximum(*(lengths(points[:, chosen]) for points in (starts, ends.points)))
    result[chosen] = later.failed | (lengths(later.points) > 3 * factor**2 * reach)
    return result
