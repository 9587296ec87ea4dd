"""What runs minimise and verdicts examine: a loss and its derivatives, in any number of parameters."""

from abc import ABC, abstractmethod
from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from saddlescope.arrays import Floats, Integers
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

    def loss_and_gradient(self, point: Floats) -> tuple[float, Floats]:
        return self.loss(point), self.gradient(point)

    def hessian(self, point: Floats) -> Floats:
        return np.array([self.hessian_times(point, unit) for unit in np.eye(self.dimension)])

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
            (loss, gradient), hessian = self.loss_and_gradient(point), self.hessian(point)
            if np.isfinite(loss) and np.isfinite(hessian).all():
                values, columns = np.linalg.eigh(hessian)
            else:
                values, columns = np.full(self.dimension, np.nan), np.full(hessian.shape, np.nan)
            slopes = gradient @ columns
            idle = (abs(values) <= ROUNDING * abs(values).max()) & (abs(slopes) <= ROUNDING * abs(slopes).max())
            move = columns @ np.where(idle, 0.0, slopes / values)
            parts = point, loss, gradient, hessian, values, columns.T, np.linalg.norm(move)
        return Jet(*(np.array([part], float) for part in parts)), move


class Trainable(Objective):
    """What a run on arrays needs of an objective besides."""

    @property
    @abstractmethod
    def cache_key(self) -> Hashable: ...

    @property
    @abstractmethod
    def row_count(self) -> int:
        """Of the data, or else 1."""

    @abstractmethod
    def cost_of(self, rows: int) -> int:
        """Of one call for the loss and its gradient on so many rows."""

    @abstractmethod
    def on_rows(self, chosen: Integers) -> "Trainable": ...

    def is_outside(self, point: Floats) -> bool:
        """Of the domain."""
        return False
