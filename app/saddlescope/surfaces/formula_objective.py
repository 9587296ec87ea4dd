"""A formula or a model of data in more parameters than a picture has axes."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np

from saddlescope.arrays import Floats, Integers
from saddlescope.surfaces.formula_surface import FormulaSurface
from saddlescope.surfaces.objective import Trainable

_CALL = 200_000
"""Calling a kernel takes as long as this many operations."""


@dataclass(frozen=True)
class FormulaObjective(Trainable):
    """It has a surface's values. Rings, intervals and the other tools of two axes don't apply to it."""

    surface: FormulaSurface

    @property
    def cache_key(self) -> Hashable:
        return self.surface.cache_key

    @property
    def dimension(self) -> int:
        return self.surface.dimension

    @property
    def row_count(self) -> int:
        return len(self.surface.rows) if self.surface.rows else 1

    @property
    def cost(self) -> int:
        return self.surface.cost

    def cost_of(self, rows: int) -> int:
        return self.surface.landscape.cost * rows + _CALL

    def on_rows(self, chosen: Integers) -> "FormulaObjective":
        assert self.surface.rows
        return FormulaObjective(replace(self.surface, rows=self.surface.rows.taken(chosen)))

    def is_outside(self, point: Floats) -> bool:
        outside = self.surface.landscape.outside
        return not outside.fixed and bool(self.surface.natively([outside], point[None])[0, 0])

    def loss(self, point: Floats) -> float:
        return self.loss_and_gradient(point)[0]

    def gradient(self, point: Floats) -> Floats:
        return self.loss_and_gradient(point)[1]

    def loss_and_gradient(self, point: Floats) -> tuple[float, Floats]:
        landscape = self.surface.landscape
        values = self.surface.natively((landscape.checked_loss, *landscape.gradient), point[None])[:, 0]
        return float(values[0]), values[1:]

    def hessian(self, point: Floats) -> Floats:
        upper = np.zeros((self.dimension, self.dimension))
        upper[np.triu_indices(self.dimension)] = self.surface.natively(self.surface.landscape.hessian, point[None])[
            :, 0
        ]
        return upper + np.triu(upper, 1).T

    def hessian_times(self, point: Floats, vector: Floats) -> Floats:
        return np.asarray(self.hessian(point) @ vector)
