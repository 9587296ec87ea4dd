"""What can be measured about the end of a run. Each measure is taken only if a verdict asks for it."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from saddlescope.analysis.motion import Motion, length, lengths
from saddlescope.arrays import Floats
from saddlescope.critical.local import find_roots, kind_of, kinked_minimum, lower_minimum, on_a_jump
from saddlescope.critical.results import Kind
from saddlescope.optimize.trajectory import FARTHEST, Runner, Stability, Status, Trajectory
from saddlescope.surfaces.objective import Objective

SETTLED = 1e-3
"""A run has settled when it stays this near a critical point, as a share of the way that it came."""
FINDING_ERROR = 1e-6
"""A length below this share of the run's extent is only the error of finding a point."""
ROUNDING = 1e-12
"""Places closer than this share of their distance from the origin can't be told apart."""
_RING = 0.01
"""The radius on which a degenerate point is classed, as a share of the run's scale."""
_FLIGHT = 100
"""A span counts as no more than this many times the distances of its two ends from the origin."""
_SAFE_PRODUCT = 0.3
"""A rate times the largest curvature at which gradient descent is well inside its limit of 2."""


class Target(NamedTuple):
    """The critical point that a run is at, or heads for."""

    place: Floats
    kind: Kind
    curvature: float | None = None
    """The largest eigenvalue, at a minimum that has one."""
    ways_down: Floats | None = None
    """The eigenvectors of the clearly negative eigenvalues, one a row."""


def _target(objective: Objective, point: Floats, scale: float) -> Target | None:
    """The critical point to which Newton's method leads from `point`."""
    roots = find_roots(objective, point[None], scale)
    kind = kind_of(objective, roots, 0, _RING * scale) if roots.converged[0] else None
    if kind is None:
        return None
    values = roots.at.eigenvalues[0]
    curved = kind == "minimum" and roots.steady[0, -1] and values[-1] > 0
    ways_down = roots.at.eigenvectors[0][roots.steady[0] & (values < 0)]
    lower = lower_minimum(objective, roots, 0)
    return Target(roots.at.point[0] if lower is None else lower, kind, float(values[-1]) if curved else None, ways_down)


@dataclass(frozen=True)
class Ending:
    trajectory: Trajectory
    objective: Objective
    runner: Runner | None

    @cached_property
    def motion(self) -> Motion:
        return Motion(self.trajectory.points)

    @property
    def end(self) -> Floats:
        return self.trajectory.points[:, -1]

    @property
    def slope(self) -> float:
        return float(self.trajectory.grad_norm[-1])

    @property
    def slope_left(self) -> float:
        """The last slope over the steepest."""
        return self.slope / (float(self.trajectory.grad_norm.max()) or 1.0)

    @property
    def stability(self) -> Stability | None:
        return self.runner.stability if self.runner else None

    @cached_property
    def scale(self) -> float:
        """The length by which nearness is judged: the run's span, unless it has hardly moved or flew far and back."""
        distance = length(self.end)
        span = min(self.motion.span, _FLIGHT * (length(self.start) + distance) or math.inf)
        return span if span > FINDING_ERROR * distance else max(distance, 1.0) / 100

    @property
    def stopped(self) -> bool:
        return self.trajectory.status == Status.STOPPED

    @cached_property
    def lively(self) -> bool:
        return not self.stopped and self.motion.tail_span > SETTLED * self.motion.span

    @property
    def start(self) -> Floats:
        return self.trajectory.points[:, 0]

    @cached_property
    def swinging(self) -> bool:
        return self.lively and self.motion.oscillates()

    @cached_property
    def growth(self) -> float:
        """The factor by which its steps or swings grow, if they grow geometrically. Else 0."""
        return self.motion.growth() or self.motion.swell() if self.lively else 0.0

    @cached_property
    def target(self) -> Target | None:
        tail = self.end[:, None] if self.stopped else self.motion.tail
        smooth = _target(self.objective, tail.mean(axis=1) if self.swinging else self.end, self.scale)
        if smooth or (self.lively and not self.swinging):
            return smooth
        centre, radius = tail.min(axis=1) / 2 + tail.max(axis=1) / 2, 2 * length(np.ptp(tail, axis=1))
        kink = kinked_minimum(self.objective, centre, radius + FINDING_ERROR * self.scale)
        return None if kink is None else Target(kink, "minimum")

    @cached_property
    def distances(self) -> Floats:
        """From the target, at each step."""
        assert self.target
        return self.motion.distances(self.target.place)

    @property
    def slipping_off(self) -> bool:
        """Whether its offset from the target grows along a way down, however small that offset still is."""
        assert self.target
        if self.target.ways_down is None or not len(self.target.ways_down):
            return False
        offsets = self.motion.tail[:, [0, -1]] - self.target.place[:, None]
        earlier, now = lengths(self.target.ways_down @ offsets)
        noise = ROUNDING * length(abs(self.target.ways_down) @ (abs(self.target.place) + abs(offsets[:, 1])))
        return bool(now > earlier and now > noise)

    @property
    def at_a_jump(self) -> bool:
        return on_a_jump(self.objective, self.end, self.scale)

    @cached_property
    def downhill_minimum(self) -> Target | None:
        """The one that the run would have reached with a safe learning rate."""
        first_step = length(self.trajectory.points[:, min(1, self.trajectory.last_step)] - self.start)
        scale = min(first_step, 1e3 * length(self.start)) or 1.0  # the first step may already be huge
        nearest = _target(self.objective, self.start, scale)
        steepest = float(abs(self.objective.jet(self.start).eigenvalues).max())
        safe = self.runner and 0 < steepest < math.inf and self.runner.descent(_SAFE_PRODUCT / steepest, steps=1_000)
        if not safe or safe.work > safe.extra_work / 10:
            return nearest
        return _target(self.objective, safe.run().points[:, -1], scale) or nearest

    @cached_property
    def longer(self) -> Trajectory | None:
        """The same run with far more steps. None if it can't be lengthened, or that would cost too much."""
        runner = self.runner.lengthened(10 * self.trajectory.last_step + 2_000) if self.runner else None
        return runner.run(loss_points=2) if runner and runner.work <= runner.extra_work else None

    @property
    def update_failed(self) -> bool:
        """Whether it stopped at a good point, because the next one is not a number."""
        stopped = self.trajectory.status == Status.DIVERGED
        return (
            stopped and abs(self.trajectory.points).max() <= FARTHEST and math.isfinite(self.objective.loss(self.end))
        )
