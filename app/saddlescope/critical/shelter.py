"""A start from which runs go down to a minimum and stay in the view."""

import numpy as np

from saddlescope.arrays import Floats, Mask
from saddlescope.cache import cached
from saddlescope.critical.plane import survey
from saddlescope.critical.results import places_of
from saddlescope.formula.linear import norm
from saddlescope.surfaces.formula_surface import FormulaSurface
from saddlescope.surfaces.framing import first_start, tidy
from saddlescope.surfaces.surface import Point, View, lattice, sides, within

_GRID = 41
_FILL = 0.7
"""How far up from a minimum to the pass the start may lie. Momentum would carry a run over it from the very top."""
_STEEP = 15
"""A start on a slope of this many times that beside the minimum would force rates too small to get there."""
_FAINT = 0.03
"""On a plateau, the slope is below this share of the usual one in the valley."""


def _lowest_around(heights: Floats) -> Floats:
    """The lowest of each cell and its neighbours."""
    for axis in range(heights.ndim):
        before = heights.swapaxes(0, axis)
        after = before.copy()
        np.minimum(after[1:], before[:-1], out=after[1:])
        np.minimum(after[:-1], before[1:], out=after[:-1])
        heights = after.swapaxes(0, axis)
    return heights


def _passes(heights: Floats, goals: Mask) -> Floats:
    """For each cell, the least height to which a walk to one of the goals must climb."""
    passes = np.where(goals, heights, np.inf)
    for _ in range(4 * _GRID):
        passes, before = np.maximum(heights, _lowest_around(passes)), passes
        if np.array_equal(passes, before):
            break
    return passes


@cached(lambda _: 0)
def sheltered_start(surface: FormulaSurface, view: View) -> Point:
    """The usual start if it will do. Else the place that is farthest from a minimum and still in its valley."""
    usual, d = first_start(surface, view), surface.dimension
    minima = places_of([point for point in survey(surface).points if point.kind == "minimum"], d)
    minima = minima[within(view, minima)]
    if not len(minima):
        return usual
    places = lattice(view, _GRID)[1]
    loss, slope = surface.sample([surface.landscape.checked_loss, norm(surface.landscape.gradient)], places)
    heights = np.where(np.isfinite(loss), loss, np.inf).reshape((_GRID,) * d)
    distances = np.linalg.norm((places[:, None] - minima) / sides(view), axis=2)
    gaps = distances.min(axis=1)
    # Runs leak out where the ground is lowest beside the view's edge or the domain's, or beside a pole.
    finite = np.isfinite(heights)
    rim = ~within(view, places, -0.5 / _GRID).reshape(heights.shape) | (_lowest_around(1.0 * finite) == 0)
    leaks = finite & rim & (heights <= _lowest_around(heights)) & (gaps > 2 / _GRID).reshape(heights.shape)
    spill, descent = (_passes(heights, goals).ravel() for goals in (leaks, (gaps < 1 / _GRID).reshape(heights.shape)))
    with np.errstate(all="ignore"):
        floor = surface.losses(minima)[distances.argmin(axis=1)]
        sheltered = (descent <= loss) & (loss - floor <= _FILL * (spill - floor)) & (loss > floor) & np.isfinite(slope)
    if not sheltered.any():
        return usual
    sheltered &= slope >= _FAINT * np.quantile(slope[sheltered], 0.75)
    if sheltered[np.argmin(np.linalg.norm((places - usual) / sides(view), axis=1))] and np.isfinite(
        surface.loss(np.array(usual))
    ):
        return usual
    beside = sheltered & (gaps <= max(0.15, gaps[sheltered].min()))
    sheltered &= slope <= _STEEP * np.median(slope[beside])
    shares = (places - minima[0]) / sides(view)
    askew = abs(shares).min(axis=1) + 0.01 * (shares[:, -1] - shares[:, 0])  # a path along an axis shows little
    worth = np.where(sheltered & within(view, places, -0.12), gaps + askew, np.where(sheltered, -1.0, -np.inf))
    return tuple(map(tidy, places[np.argmax(worth)], sides(view) / 5))
