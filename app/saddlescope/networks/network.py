"""A network on its rows, as an objective."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from typing import TypeVar

import numpy as np

from saddlescope.arrays import Floats, Integers
from saddlescope.cache import cached
from saddlescope.networks.layout import Layout
from saddlescope.networks.passes import Pass, own_pass
from saddlescope.surfaces.losses import LOSSES
from saddlescope.surfaces.objective import Trainable
from saddlescope.surfaces.rows import Rows
from saddlescope.work import checkpoint, mapped_in_parallel

T = TypeVar("T")
Blocks = Iterator[tuple[Pass, Floats, Floats]]

_BLOCK_VALUES, _FEWEST_ROWS = 49_152, 128
"""A block's values stay in a core's cache."""
_PARTS = {4e8: 8, 1e8: 4, 1e7: 2, 0: 1}
"""By the least work that is worth so many. Handing one to another thread takes 0.2 ms."""
_CALLS = 400_000
"""For each layer, a pass's calls take as long as this many operations."""


def even_slices(first: int, end: int, count: int) -> list[slice]:
    """They have at most two lengths."""
    return [slice(*edges) for edges in pairwise(first + (end - first) * i // count for i in range(count + 1))]


@lru_cache(maxsize=64)
def _parts(layout: Layout, rows: int) -> list[list[slice]]:
    """Each thread's blocks. The cores play no part in this, so their number can't change how sums round."""
    work = rows * layout.row_work
    count = next(count for least, count in _PARTS.items() if work >= least and (rows >= 32 * count or count == 1))
    longest = max(_FEWEST_ROWS, _BLOCK_VALUES // layout.unit_count)
    blocks = -(-rows // (count * longest))
    slices = even_slices(0, rows, count * blocks)
    return [slices[i : i + blocks] for i in range(0, len(slices), blocks)]


def with_ones(features: Floats) -> Floats:
    """A row for each row of data, from a row for each feature."""
    inputs = np.ones((features.shape[1], len(features) + 1))
    inputs[:, :-1] = features.T
    return inputs


@dataclass(frozen=True, eq=False)
class NetworkLoss(Trainable):
    layout: Layout
    inputs: Floats = field(repr=False)
    """Each row ends in a 1."""
    targets: Floats = field(repr=False)
    rows_key: Hashable

    @property
    def cache_key(self) -> Hashable:
        return self.layout, self.rows_key

    @property
    def dimension(self) -> int:
        return self.layout.weight_count

    @property
    def row_count(self) -> int:
        return len(self.targets)

    @property
    def cost(self) -> int:
        return self.cost_of(self.row_count)

    def cost_of(self, rows: int) -> int:
        return rows * self.layout.row_work + _CALLS * len(self.layout.sizes)

    @property
    def divisor(self) -> int:
        """Of the sum of the rows' losses."""
        return self.row_count if LOSSES[self.layout.loss].mean else 1

    def on_rows(self, chosen: Integers) -> "NetworkLoss":
        key = self.rows_key, chosen.tobytes()
        return NetworkLoss(self.layout, self.inputs.take(chosen, axis=0), self.targets.take(chosen), key)

    def _blocks(self, point: Floats, part: list[slice]) -> Blocks:
        loaded = []
        for rows in part:
            own = own_pass(self.layout, rows.stop - rows.start)
            if own not in loaded:
                point.take(self.layout.joining, out=own.weights, mode="wrap")  # the usual mode copies twice
                loaded.append(own)
            checkpoint()
            yield own, self.inputs[rows], self.targets[rows]

    def _over_parts(self, point: Floats, task: Callable[[Blocks], T]) -> list[T]:
        parts = _parts(self.layout, self.row_count)
        if len(parts) == 1:
            return [task(self._blocks(point, parts[0]))]
        return mapped_in_parallel(lambda part: task(self._blocks(point, part)), parts)

    def loss(self, point: Floats) -> float:
        totals = self._over_parts(point, lambda blocks: sum(own.total(*block) for own, *block in blocks))
        return sum(totals) / self.divisor

    def loss_and_gradient(self, point: Floats) -> tuple[float, Floats]:
        def summed(blocks: Blocks) -> tuple[float, Floats]:
            own, inputs, targets = next(blocks)
            total, slopes = own.total(inputs, targets), own.backward(inputs).copy()
            for own, inputs, targets in blocks:
                total += own.total(inputs, targets)
                slopes += own.backward(inputs)
            return total, slopes

        (total, slopes), *others = self._over_parts(point, summed)
        for more, more_slopes in others:
            total += more
            slopes += more_slopes
        slopes *= 1 / self.divisor
        return total / self.divisor, slopes.take(self.layout.parting)

    def gradient(self, point: Floats) -> Floats:
        return self.loss_and_gradient(point)[1]

    def hessian_times(self, point: Floats, vector: Floats) -> Floats:
        return np.asarray(self._products(point, vector[None])[0])

    def hessian(self, point: Floats) -> Floats:
        products = self._products(point, np.eye(self.dimension))
        return (products + products.T) / 2

    def _products(self, point: Floats, vectors: Floats) -> Floats:
        joined = vectors.take(self.layout.joining, axis=1)

        def summed(blocks: Blocks) -> Floats:
            products = np.zeros(joined.shape)
            for own, inputs, targets in blocks:
                own.add_products(inputs, targets, joined, products)
            return products

        with np.errstate(all="ignore"):
            return np.asarray(np.sum(self._over_parts(point, summed), axis=0)[:, self.layout.parting] / self.divisor)

    def outputs(self, point: Floats) -> Floats:
        """A row for each output, and a column for each row of data."""
        parts = self._over_parts(point, lambda blocks: [own.outputs(inputs).copy() for own, inputs, _ in blocks])
        return np.hstack([block for part in parts for block in part])

    def at(self, features: Floats) -> "NetworkLoss":
        """For the outputs at other inputs, given as a row for each feature."""
        return NetworkLoss(self.layout, with_ones(features), np.zeros(features.shape[1]), object())


@cached(lambda network: 2 * network.inputs.nbytes + 16 * network.dimension)
def network_loss(layout: Layout, rows: Rows) -> NetworkLoss:
    return NetworkLoss(layout, with_ones(rows.features), rows.y, rows.sha256)
