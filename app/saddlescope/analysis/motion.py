"""The shape of a path's end. Every measure is a ratio of lengths, so scaling the loss changes none."""

from dataclasses import dataclass
from functools import cached_property, reduce

import numpy as np

from saddlescope.arrays import Floats


def lengths(vectors: Floats) -> Floats:
    """The Euclidean lengths of vectors that are columns, without overflow."""
    return np.asarray(reduce(np.hypot, vectors[1:], abs(vectors[0])))


def length(vector: Floats) -> float:
    return float(lengths(vector))


@dataclass(frozen=True)
class Motion:
    points: Floats
    """A row for each parameter."""

    @cached_property
    def span(self) -> float:
        return length(np.ptp(self.points, axis=1))

    @cached_property
    def tail(self) -> Floats:
        """The last quarter."""
        return self.points[:, -max(7, self.points.shape[1] // 4) :]

    @cached_property
    def tail_span(self) -> float:
        return length(np.ptp(self.tail, axis=1))

    @cached_property
    def last_move(self) -> float:
        return length(self.points[:, -1] - self.points[:, -2]) if self.points.shape[1] > 1 else 0.0

    def distances(self, point: Floats) -> Floats:
        return lengths(self.points - point[:, None])

    def growth(self) -> float:
        """The factor by which the steps grow, if they grow geometrically. Else 0."""
        steps = lengths(np.diff(self.points))
        last = len(steps) - 1
        gap = max(1, last // 4)
        if last < 2:
            return 0.0
        peaks = [steps[max(0, end - gap + 1) : end + 1].max() for end in (last - 2 * gap, last - gap, last)]
        if not min(peaks) > 0:
            return 0.0
        earlier, later = np.diff(np.log(peaks))
        return float(np.exp(later / gap)) if later > 1e-3 and earlier > 0 and later > 0.85 * earlier else 0.0

    def swell(self) -> float:
        """The factor by which its swings grow in a step, if each quarter's are clearly the widest yet. Else 0."""
        quarter = self.points.shape[1] // 4
        if quarter < 4:
            return 0.0
        spans = [length(np.ptp(part, axis=1)) for part in np.split(self.points[:, -3 * quarter :], 3, axis=1)]
        grows = spans[2] > 1.1 * spans[1] > 1.1**2 * spans[0] > 0
        return float((spans[2] / spans[0]) ** (0.5 / quarter)) if grows else 0.0

    def travel_left(self) -> float:
        """How far it would still go if its steps went on shrinking as they have in its last quarter."""
        steps = lengths(np.diff(self.tail))
        if not len(steps) or not steps[-2:].any():
            return 0.0 if len(steps) else np.inf
        half = max(1, len(steps) // 2)
        earlier, later = steps[:half].sum(), steps[-half:].sum()
        return float(later**2 / (earlier - later)) if later < 0.5 * earlier else np.inf

    def oscillates(self) -> bool:
        """Whether it keeps turning back, with swings that hardly shrink."""
        moves = np.diff(self.tail)
        steps = lengths(moves)
        if len(steps) < 2 or steps.sum() <= 1.9 * self.tail_span:
            return False
        if len(steps) < 6 and steps.max() > 1.5 * steps.min():
            return False  # too few to call them swings
        half, third = len(steps) // 2, max(1, len(steps) // 3)
        if steps[-half:].mean() < 0.7 * steps[:half].mean() and steps[-half:].max() < 0.8 * steps[:half].max():
            return False
        moves = moves / steps.max()
        zigzags = (moves[:, 1:] * moves[:, :-1]).sum() < -0.5 * (moves[:, 1:] ** 2).sum()
        drift = length(self.tail[:, -third:].mean(axis=1) - self.tail[:, :third].mean(axis=1))
        return bool(zigzags or drift < 0.5 * self.tail_span)
