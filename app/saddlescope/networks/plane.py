"""A network's loss on a plane through its weights.

The first layer's sums are linear in the plane's coordinates, so its product with the data is taken three times in all.
"""

import hashlib
import math
from collections.abc import Hashable
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.networks.layout import UNIT_WORK
from saddlescope.networks.network import NetworkLoss, even_slices
from saddlescope.networks.units import Units
from saddlescope.surfaces.objective import Objective
from saddlescope.work import checkpoint, in_parallel

_VALUES, _BLOCK_ROWS = 400_000, 256
"""The units of a block of rows at several points: enough for long calls, and few enough for the cache."""
_TASKS = 4


@dataclass(frozen=True, eq=False)
class Plane:
    """The weights at (x, y) are origin + x*u + y*v."""

    origin: Floats
    directions: Floats
    """u and v, as rows."""

    @cached_property
    def cache_key(self) -> Hashable:
        return hashlib.sha256(self.origin.tobytes() + self.directions.tobytes()).digest()

    @cached_property
    def _projection(self) -> Floats:
        return np.asarray(np.linalg.pinv(self.directions @ self.directions.T, 1e-12, True) @ self.directions)

    def weights_at(self, place: Floats) -> Floats:
        return np.asarray(self.origin + place @ self.directions)

    def places_of(self, weights: Floats) -> Floats:
        """The nearest to each row of `weights`."""
        return np.asarray(weights @ self._projection.T - self._origin_s_place)

    @cached_property
    def _origin_s_place(self) -> Floats:
        return np.asarray(self.origin @ self._projection.T)


@dataclass(frozen=True, eq=False)
class PlaneSurface(Objective):
    """Its derivatives are along the plane only."""

    network: NetworkLoss
    plane: Plane

    @property
    def cache_key(self) -> Hashable:
        return self.network.cache_key, self.plane.cache_key

    @property
    def dimension(self) -> int:
        return 2

    @property
    def cost(self) -> int:
        return self.network.cost

    @property
    def point_work(self) -> float:
        layout = self.network.layout
        later = layout.weight_count - layout.first_layer_count
        return self.network.row_count * (later + UNIT_WORK * layout.unit_count)

    def loss(self, point: Floats) -> float:
        return self.network.loss(self.plane.weights_at(point))

    def gradient(self, point: Floats) -> Floats:
        return np.asarray(self.plane.directions @ self.network.gradient(self.plane.weights_at(point)))

    def hessian_times(self, point: Floats, vector: Floats) -> Floats:
        directions = self.plane.directions
        return np.asarray(directions @ self.network.hessian_times(self.plane.weights_at(point), vector @ directions))

    def losses(self, points: Floats) -> Floats:
        network = self.network
        blocks = even_slices(0, network.row_count, -(-network.row_count // _BLOCK_ROWS))
        parts = even_slices(0, len(blocks), min(_TASKS, len(blocks)))
        chunks = even_slices(0, len(points), max(1, min(len(points), _TASKS if len(parts) < _TASKS else 1)))
        shares, totals = np.column_stack([np.ones(len(points)), points]), np.zeros((len(parts), len(points)))

        def add_up(task: tuple[int, slice]) -> None:
            part, chunk = task
            self._add_losses(blocks[parts[part]], shares[chunk], totals[part, chunk])

        with np.errstate(all="ignore"):
            in_parallel(add_up, product(range(len(parts)), chunks) if len(points) else ())
            return np.asarray(totals.sum(axis=0) / network.divisor)

    @cached_property
    def _joined(self) -> Floats:
        """The origin, u and v."""
        return np.vstack([self.plane.origin, self.plane.directions]).take(self.network.layout.joining, axis=1)

    def _add_losses(self, blocks: list[slice], shares: Floats, totals: Floats) -> None:
        """`shares` has a row for each point: 1, x and y."""
        network, layout = self.network, self.network.layout
        rows = max(block.stop - block.start for block in blocks)
        most = max(1, _VALUES // (layout.unit_count * rows + layout.weight_count))
        group = math.ceil(len(shares) / math.ceil(len(shares) / most))
        units, weights = Units(layout, group * rows, backward=False), np.empty((group, layout.weight_count))
        first_layer, skipped = layout.matrices(self._joined)[0].swapaxes(0, 1), layout.first_layer_count
        first_layer = first_layer.reshape(-1, layout.sizes[0] + 1)
        values, inputs = (
            [each.reshape(len(each), group, rows).swapaxes(0, 1) for each in arrays]
            for arrays in (units.values, units.inputs)
        )
        later = list(zip(units.activate, layout.matrices(weights)[1:], inputs, values[1:], strict=True))
        padded = np.vstack([shares, np.zeros((-len(shares) % group, 3))])
        first_sums, sums = np.zeros((len(first_layer), rows)), np.empty(len(padded))
        for block in blocks:
            count = block.stop - block.start
            np.matmul(first_layer, network.inputs[block].T, first_sums[:, :count])
            units.targets.reshape(group, rows)[:, :count] = network.targets[block]
            for first in range(0, len(padded), group):
                checkpoint()
                some = padded[first : first + group]
                np.matmul(some, first_sums.reshape(-1, 3, rows), values[0].swapaxes(0, 1))
                np.matmul(some, self._joined[:, skipped:], weights[:, skipped:])
                for activate, matrix, below, own in later:
                    activate()
                    np.matmul(matrix, below, own)
                units.score()
                np.add.reduce(units.losses.reshape(group, rows)[:, :count], axis=1, out=sums[first : first + group])
            totals += sums[: len(totals)]
