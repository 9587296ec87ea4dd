"""The loss over a view, and the levels at which to draw it."""

from dataclasses import dataclass

import numpy as np

from saddlescope import limits
from saddlescope.arrays import FiniteFloats, FloatRows, Floats
from saddlescope.cache import cached
from saddlescope.surfaces.formula_surface import FormulaSurface
from saddlescope.surfaces.levels import Levels, choose_levels
from saddlescope.surfaces.sampler import SIDE, sampled_picture
from saddlescope.surfaces.surface import Surface, View, lattice, sides, within

MOST_SADDLES = 12
_SADDLE_COST = 20_000
"""On a costlier objective, looking for saddles would hold up the picture."""


@dataclass(frozen=True)
class Grid:
    x: FiniteFloats
    y: FiniteFloats | None
    loss: FloatRows
    """loss[j][i] is at x[i], y[j]. With one parameter there is one row."""
    test_loss: FloatRows | None = None
    """Of the rows that are held out."""


def loss_grid(surface: Surface, view: View, size: int) -> Grid:
    limits.check_work(surface.point_work * size**surface.dimension)
    ticks, points = lattice(view, size)
    return Grid(ticks[0], ticks[1] if len(ticks) > 1 else None, surface.losses(points).reshape(-1, size))


def _saddle_losses(surface: Surface, view: View) -> Floats:
    """A quick look that only serves the picture, which never waits for the search."""
    if not isinstance(surface, FormulaSurface) or surface.cost > _SADDLE_COST:
        return np.empty(0)
    side = float(sides(view).min())
    ends = surface.newton(lattice(view, 14)[1], steps=12, close=1e-9 * side)
    found = (
        (ends.step < 1e-6 * side)
        & (ends.eigenvalues[:, 0] < 0)
        & (ends.eigenvalues[:, 1] > 0)
        & within(view, ends.point)
    )
    distinct = np.unique(np.round(ends.point[found] / side, 4), axis=0, return_index=True)[1]
    return ends.loss[found][distinct] if len(distinct) <= MOST_SADDLES else np.empty(0)


@cached(lambda shaded: shaded[0].loss.nbytes + 20_000)
def shaded_grid(surface: Surface, view: View, size: int, extent: View | None = None) -> tuple[Grid, Levels]:
    """The grid covers the `extent`, which holds the view. The levels suit the view."""
    grid = loss_grid(surface, extent or view, size)
    return grid, _levels(surface, view, grid)


@cached(lambda shaded: shaded[0].loss.nbytes + 20_000)
def sampled_grid(surface: Surface, view: View, most: int, extent: View) -> tuple[Grid, Levels, bool]:
    """Like `shaded_grid`, from at most so many losses. It also says whether more would have been no use."""
    picture = sampled_picture(surface, extent, most)
    x, y = lattice(extent, SIDE)[0]
    grid = Grid(x, y, picture.loss)
    return grid, _levels(surface, view, grid), picture.final


def _levels(surface: Surface, view: View, grid: Grid) -> Levels:
    if grid.y is None:
        return choose_levels(np.tile(grid.loss, (2, 1)), np.empty(0))
    in_view = within(view, np.stack(np.meshgrid(grid.x, grid.y), axis=-1))
    return choose_levels(grid.loss, _saddle_losses(surface, view), in_view)
