"""The loss over a view, and the levels at which to draw it."""

from dataclasses import dataclass

import numpy as np

from saddlescope import limits
from saddlescope.arrays import FloatRows, Floats
from saddlescope.cache import cached
from saddlescope.surfaces.jets import newton
from saddlescope.surfaces.levels import Levels, choose_levels
from saddlescope.surfaces.surface import Surface, View, lattice, sides, within

MOST_SADDLES = 12


@dataclass(frozen=True)
class Grid:
    x: Floats
    y: Floats | None
    loss: FloatRows
    """loss[j][i] is at x[i], y[j]. With one parameter there is one row."""


def point_work(surface: Surface) -> float:
    """numpy spends about as long on an operator as native lanes spend on 25 instructions."""
    return surface.cost / 2 if surface.rows else 25.0 * surface.cost


def loss_grid(surface: Surface, view: View, size: int) -> Grid:
    limits.check_work(point_work(surface) * size**surface.dimension)
    ticks, points = lattice(view, size)
    loss = surface.sample([surface.landscape.checked_loss], points)[0].reshape(-1, size)
    return Grid(ticks[0], ticks[1] if len(ticks) > 1 else None, loss)


def _saddle_losses(surface: Surface, view: View) -> Floats:
    """A quick look that only serves the picture, which never waits for the search."""
    if surface.dimension == 1 or surface.cost > 20_000:
        return np.empty(0)
    side = float(sides(view).min())
    ends = newton(surface, lattice(view, 14)[1], 12, 1e-9 * side)
    found = (
        (ends.step < 1e-6 * side)
        & (ends.eigenvalues[:, 0] < 0)
        & (ends.eigenvalues[:, 1] > 0)
        & within(view, ends.point)
    )
    distinct = np.unique(np.round(ends.point[found] / side, 4), axis=0, return_index=True)[1]
    return ends.loss[found][distinct] if len(distinct) <= MOST_SADDLES else np.empty(0)


@cached(lambda shaded: shaded[0].loss.nbytes + 20_000)
def shaded_grid(surface: Surface, view: View, size: int) -> tuple[Grid, Levels]:
    grid = loss_grid(surface, view, size)
    return grid, choose_levels(
        grid.loss if grid.y is not None else np.tile(grid.loss, (2, 1)), _saddle_losses(surface, view)
    )
