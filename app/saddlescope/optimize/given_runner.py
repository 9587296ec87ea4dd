"""A recorded run on a surface that was sampled elsewhere, which has no derivatives."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.optimize.trajectory import Runner, Trajectory
from saddlescope.surfaces.given import GivenSurface


@dataclass(frozen=True, kw_only=True, eq=False)
class GivenRunner(Runner):
    surface: GivenSurface
    points: Floats
    loss: Floats | None
    """The run's own. Without it, the surface's is reported."""
    sha256: str

    @property
    def cache_key(self) -> Hashable:
        return self.surface.cache_key, self.sha256

    @property
    def work(self) -> float:
        return self.surface.point_work * len(self.points.T)

    def run(self, loss_points: int | None = None) -> Trajectory:
        loss = self.surface.losses(self.points.T) if self.loss is None else self.loss
        return Trajectory(self.points, loss, np.full(len(loss), np.nan))
