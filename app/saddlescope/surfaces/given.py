"""A loss that was sampled elsewhere."""

import hashlib
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from saddlescope.arrays import Floats


@dataclass(frozen=True, eq=False)
class GivenSurface:
    """Between its points it is interpolated along straight lines, and beyond them it has no value."""

    x: Floats
    y: Floats
    heights: Floats
    """A row for each y."""

    dimension, point_work = 2, 2_000.0

    @cached_property
    def cache_key(self) -> Hashable:
        return hashlib.sha256(b"".join(each.tobytes() for each in (self.x, self.y, self.heights))).digest(), len(self.x)

    def losses(self, points: Floats) -> Floats:
        cells, shares = [], []
        for ticks, values in zip((self.x, self.y), points.T, strict=True):
            index = np.interp(values, ticks, np.arange(len(ticks)), left=np.nan, right=np.nan)
            cells.append(np.nan_to_num(index).astype(int).clip(max=len(ticks) - 2))
            shares.append(index - cells[-1])
        total = np.zeros(len(points))
        for across, up in np.ndindex(2, 2):
            weight = (shares[0] if across else 1 - shares[0]) * (shares[1] if up else 1 - shares[1])
            total += weight * np.where(weight == 0, 0.0, self.heights[cells[1] + up, cells[0] + across])
        return total

    def loss(self, point: Floats) -> float:
        return float(self.losses(point[None])[0])
