"""The rows of a data scene, laid out as kernels read them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.native.emitter import WIDTH
from saddlescope.native.kernel import padded


@dataclass(frozen=True)
class Rows:
    sha256: str
    """Of the x column and then the y column, as little-endian doubles."""
    padded: Floats = field(compare=False, repr=False)

    @staticmethod
    def of(x: Sequence[float] | Floats, y: Sequence[float] | Floats) -> "Rows":
        columns = np.array([x, y], "<f8")
        return Rows(hashlib.sha256(columns.data).hexdigest(), padded(list(columns)))

    @property
    def cache_key(self) -> str:
        return self.sha256

    def __len__(self) -> int:
        return int(self.padded.shape[1]) - WIDTH

    @property
    def x(self) -> Floats:
        return self.padded[0, : len(self)]

    @property
    def y(self) -> Floats:
        return self.padded[1, : len(self)]
