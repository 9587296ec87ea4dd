"""What runs minimise and verdicts examine: a loss and its derivatives, in any number of parameters."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.surfaces.surface import Point
from saddlescope.work import checkpoint

ROUNDING = 1e-14
"""A share of a sum's terms that rounding alone can leave."""

Points = Floats | Sequence[Point]


class Jet(NamedTuple):
    """The loss and its first two derivatives. The first axis of each array runs over the points."""

    point: Floats
    loss: Floats
    gradient: Floats
    hessian: Floats
    eigenvalues: Floats
    """Ascending."""
    eigenvectors: Floats
    """One a row."""
    step: Floats
    """The length of the Newton step from there."""


class Objective(ABC):
    """A subclass gives the dimension, the loss, the gradient and the Hessian times a vector. The rest follows."""

    @property
    @abstractmethod
    def dimension(self) -> int:
        """The number of parameters."""

    @abstractmethod
    def loss(self, point: Floats) -> float:
        """NaN outside the domain."""

    @abstractmethod
    def gradient(self, point: Floats) -> Floats: ...

    @abstractmethod
    def hessian_times(self, point: Floats, vector: Floats) -> Floats: ...

    @property
    def cost(self) -> int:
        """The operations that the loss and its gradient take at one point. Costly objectives are examined less."""
        return self.dimension

    def jet(self, points: Points) -> Jet:
        return self.newton(points, steps=0)

    def newton(self, points: Points, steps: int, close: float = 0.0) -> Jet:
        """Where up to `steps` Newton steps lead from each point. It stops where a step would be `close` or less."""
        ends = []
        for point in np.asarray(points, float).reshape(-1, self.dimension):
            here, move = self._newton_step(point)
            for _ in range(steps):
                if not here.step[0] > close:
                    break
                here, move = self._newton_step(here.point[0] - move)
            ends.append(here)
        return Jet(*map(np.concatenate, zip(*ends, strict=True)))

    def _newton_step(self, point: Floats) -> tuple[Jet, Floats]:
        """The jet at one point, and the move that Newton's method subtracts from it."""
        checkpoint()
        with np.errstate(all="ignore"):
            loss, gradient = self.loss(point), self.gradient(point)
            hessian = np.array([self.hessian_times(point, unit) for unit in np.eye(self.dimension)])
            if np.isfinite(loss) and np.isfinite(hessian).all():
                values, columns = np.linalg.eigh(hessian)
            else:
                values, columns = np.full(self.dimension, np.nan), np.full(hessian.shape, np.nan)
            slopes = gradient @ columns
            idle = (abs(values) <= ROUNDING * abs(values).max()) & (abs(slopes) <= ROUNDING * abs(slopes).max())
            move = columns @ np.where(idle, 0.0, slopes / values)
            parts = point, loss, gradient, hessian, values, columns.T, np.linalg.norm(move)
        return Jet(*(np.array([part], float) for part in parts)), move
