"""A run that was made elsewhere. Its points are given, and the surface supplies the rest."""

from collections.abc import Hashable
from dataclasses import dataclass

import numpy as np

from saddlescope.arrays import Floats, Integers
from saddlescope.optimize.rule_runner import readings, status, with_test_loss
from saddlescope.optimize.trajectory import FARTHEST, Runner, Status, Trajectory, measured_steps
from saddlescope.surfaces.formula_surface import FormulaSurface


@dataclass(frozen=True, kw_only=True, eq=False)
class RecordedRunner(Runner):
    surface: FormulaSurface
    points: Floats
    """A row for each axis."""
    loss: Floats | None
    """The run's own, which is reported in place of the surface's. NaN where it was not recorded."""
    sha256: str
    held_out: FormulaSurface | None = None

    @property
    def cache_key(self) -> Hashable:
        return self.surface.cache_key, self.held_out and self.held_out.cache_key, self.sha256

    @property
    def work(self) -> float:
        return 2 * self.surface.point_work * len(self._measured(None))

    def _measured(self, loss_points: int | None) -> Integers:
        """The steps whose loss is reported: those that bring one, and both ends."""
        last = self.points.shape[1] - 1
        steps = np.arange(last + 1)
        if self.loss is not None:
            steps = np.union1d(np.flatnonzero(~np.isnan(self.loss)), [0, last])
        affordable = measured_steps(len(steps) - 1, len(self.surface.rows), loss_points) if self.surface.rows else None
        return steps if affordable is None else steps[affordable]

    def run(self, loss_points: int | None = None) -> Trajectory:
        steps, landscape = self._measured(loss_points), self.surface.landscape
        loss, grad_norm, statuses = self.surface.natively(
            (*readings(landscape), status(landscape)), self.points[:, steps].T
        )
        if self.loss is not None:
            loss = self.loss[steps]
        every_step = len(steps) == self.points.shape[1]
        # It may have stepped outside the domain and come back, as a line search does.
        ending = Status.DIVERGED if abs(self.points).max() > FARTHEST else Status(int(statuses[-1]))
        made = Trajectory(self.points, loss, grad_norm, None if every_step else steps, ending)
        return with_test_loss(made, self.held_out)
