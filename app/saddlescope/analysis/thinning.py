"""Fewer steps of a long run, with its spikes kept."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from saddlescope.arrays import FiniteFloats, Floats, Integers
from saddlescope.optimize.trajectory import Trajectory

_NEARBY = 200


def thinned(series: list[Floats], most: int) -> Integers:
    """At most `most` steps: the first ones, and every later stretch's extremes in each series."""
    count = len(series[0])
    if count <= most:
        return np.arange(count)
    head = most // 4
    width = -(-(count - head) // max(1, (most - head - 2) // (2 * len(series)) - 1))
    body = head + (count - head) // width * width
    kept = [np.arange(head), np.array([count - 1])]
    for values in series:
        for first, stretches in ((head, values[head:body].reshape(-1, width)), (body, values[None, body:])):
            if stretches.size:
                offsets = first + width * np.arange(len(stretches))
                kept += [offsets + stretches.argmin(axis=1), offsets + stretches.argmax(axis=1)]
    return np.unique(np.concatenate(kept))


@dataclass(frozen=True, kw_only=True)
class Samples:
    """The steps of a trajectory that a reply or a picture holds. Entry 0 is the start."""

    x: FiniteFloats
    y: FiniteFloats | None
    steps: Integers | None
    """In a thinned path, the steps that x and y belong to."""
    loss: Floats
    grad_norm: Floats
    loss_steps: Integers | None
    """The steps that `loss` and `grad_norm` belong to, where that is not all of them. Each has its x and y."""
    test_loss: Floats | None
    """Of the rows that are held out, at the steps of `loss`."""
    trained: dict[str, FiniteFloats] | None
    """The values of the constants that it moves, at the steps of x."""

    @property
    def points(self) -> Floats:
        """A row for each axis."""
        return np.array([self.x] if self.y is None else [self.x, self.y])

    @property
    def parameters(self) -> Floats:
        """And then one for each constant that is trained."""
        return np.vstack([self.points, *(self.trained or {}).values()])

    @property
    def point_steps(self) -> Integers:
        return np.arange(len(self.x)) if self.steps is None else self.steps

    @property
    def reading_steps(self) -> Integers:
        return np.arange(len(self.loss)) if self.loss_steps is None else self.loss_steps

    def until(self, step: int) -> "Samples":
        points = slice(int(np.searchsorted(self.point_steps, step, "right")))
        readings = slice(int(np.searchsorted(self.reading_steps, step, "right")))
        return Samples(
            x=self.x[points],
            y=None if self.y is None else self.y[points],
            steps=None if self.steps is None else self.steps[points],
            loss=self.loss[readings],
            grad_norm=self.grad_norm[readings],
            loss_steps=None if self.loss_steps is None else self.loss_steps[readings],
            test_loss=None if self.test_loss is None else self.test_loss[readings],
            trained=self.trained and {name: values[points] for name, values in self.trained.items()},
        )


def sampled(
    trajectory: Trajectory, train: Sequence[str] = (), most: int | None = None, around: int | None = None
) -> Samples:
    """All steps, or at most `most` of them and every step near `around`. The last parameters are `train`."""
    points, loss, grad_norm, loss_steps, *_ = trajectory
    steps, test_loss, axes = None, trajectory.test_loss, len(points) - len(train)
    if most and points.shape[1] > most:
        nearby = np.arange(0) if around is None else np.arange(max(0, around - _NEARBY), around + _NEARBY)
        nearby = nearby[nearby < points.shape[1]]
        if loss_steps is None:
            steps = loss_steps = readings = np.union1d(thinned([*points[:axes], loss, grad_norm], most), nearby)
        else:
            readings = thinned([loss, grad_norm], most // 2)
            loss_steps = loss_steps[readings]
            steps = np.union1d(np.union1d(thinned(list(points[:axes]), most // 2), nearby), loss_steps)
        points, loss, grad_norm = points[:, steps], loss[readings], grad_norm[readings]
        test_loss = None if test_loss is None else test_loss[readings]
    return Samples(
        x=points[0],
        y=points[1] if axes > 1 else None,
        steps=steps,
        loss=loss,
        grad_norm=grad_norm,
        loss_steps=loss_steps,
        test_loss=test_loss,
        trained=dict(zip(train, points[axes:], strict=True)) or None,
    )
