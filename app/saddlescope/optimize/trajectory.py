"""The steps of a run as plain data, and what makes them."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from enum import IntEnum
from typing import ClassVar, NamedTuple

import numpy as np

from saddlescope.arrays import Floats, Integers

FARTHEST = 1e100
"""A run with a coordinate beyond this has diverged."""
WHOLE_DATA_ROWS = 12_000_000
"""How many rows may be read to report the loss along a run that didn't work it out itself."""


class Status(IntEnum):
    """Why a run ended at its last point."""

    OUT_OF_STEPS = 0
    DIVERGED = 1
    UNDEFINED = 2
    STOPPED = 3
    """By its rule."""


@dataclass(frozen=True)
class Evaluations:
    """How many times a run worked each of these out. What is only measured for the report is not counted."""

    loss: int
    gradient: int
    hessian: int

    @property
    def total(self) -> int:
        return self.loss + self.gradient + self.hessian

    def times(self, steps: int) -> "Evaluations":
        return Evaluations(steps * self.loss, steps * self.gradient, steps * self.hessian)


class Trajectory(NamedTuple):
    points: Floats
    """A row for each parameter. Column 0 is the start."""
    loss: Floats
    grad_norm: Floats
    loss_steps: Integers | None = None
    """The steps that `loss` and `grad_norm` belong to, where that is not all of them."""
    status: Status = Status.OUT_OF_STEPS
    evaluations: Evaluations | None = None
    """None where they are not known."""
    spent: Floats | None = None
    """The evaluations of all kinds that led to each point, where steps differ in them."""
    test_loss: Floats | None = None
    """Of the rows that are held out, at the steps of `loss`."""
    point_steps: Integers | None = None
    """The steps that `points` belong to, where all of them would take too much memory."""

    @property
    def last_step(self) -> int:
        return int(self.points.shape[1] - 1 if self.point_steps is None else self.point_steps[-1])

    @property
    def reading_steps(self) -> Integers:
        return np.arange(len(self.loss)) if self.loss_steps is None else self.loss_steps

    @property
    def kept_steps(self) -> Integers:
        return np.arange(self.points.shape[1]) if self.point_steps is None else self.point_steps

    def kept_before(self, step: int) -> tuple[int, Floats]:
        """The last step up to this one that has its point, and that point."""
        index = int(np.searchsorted(self.kept_steps, step, "right")) - 1
        return int(self.kept_steps[index]), np.array(self.points[:, index])


class Stability(NamedTuple):
    """Near a minimum, the run converges while `rate` times the largest eigenvalue stays below `product`."""

    rate: float
    product: float


class Runner(ABC):
    """Makes the trajectory of one run. One that can also run again helps its verdict, by the other methods."""

    extra_work: ClassVar[float] = 3e8
    """What a verdict may spend on running again."""

    @property
    @abstractmethod
    def work(self) -> float:
        """The operations that `run` takes."""

    @abstractmethod
    def run(self, loss_points: int | None = None) -> Trajectory:
        """Where the loss has to be taken apart from the steps, it is taken at no more than `loss_points` of them."""

    @property
    def rate(self) -> float | None:
        """Its learning rate."""
        return None

    @property
    def idle_state(self) -> str | None:
        """The name of state that can only stay 0."""
        return None

    @property
    def stability(self) -> Stability | None:
        return None

    def lengthened(self, steps: int) -> "Runner | None":
        """The same run with more steps, if its first ones would stay the same."""
        return None

    def descent(self, rate: float, steps: int) -> "Runner | None":
        """Plain gradient descent from the same start."""
        return None


def measured_steps(last_step: int, rows: int, loss_points: int | None) -> Integers | None:
    """Evenly spaced steps, both ends included, at which to take a loss that reads `rows` rows. None for all."""
    most = loss_points or max(2, WHOLE_DATA_ROWS // rows)
    if last_step < most:
        return None
    gaps = next((gaps for gaps in range(most - 1, most // 2, -1) if last_step % gaps == 0), most - 1)
    return np.round(np.linspace(0, last_step, gaps + 1)).astype(int)
