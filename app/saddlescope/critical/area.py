"""A surface in a view, as the stages of a search see it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.critical.bounds import Bounds
from saddlescope.surfaces.formula_surface import FormulaSurface
from saddlescope.surfaces.surface import View, sides


@dataclass(frozen=True)
class Area:
    """Its unit square is a little more than the view, so that edges are inside and cuts miss the round numbers."""

    surface: FormulaSurface
    view: View

    @cached_property
    def bounds(self) -> Bounds:
        return Bounds(self.surface)

    @cached_property
    def origin(self) -> Floats:
        return np.asarray(self.view[::2] - sides(self.view) * [0.00131, 0.00173][: self.surface.dimension])

    @cached_property
    def scale(self) -> Floats:
        return sides(self.view) * 1.0037

    def place(self, unit: Floats) -> Floats:
        return np.asarray(self.origin + unit * self.scale)

    def unit(self, place: Floats) -> Floats:
        return np.asarray((place - self.origin) / self.scale)
