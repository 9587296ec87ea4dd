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
_BESIDE = 0.15
"""The slope that is usual in a valley is taken within this share of the view from its minimum."""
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


def _minima(surface: FormulaSurface, view: View) -> Floats:
    """The lone ones in the view; or else places on its curves of minima."""
    plane = survey(surface)
    lone = places_of([point for point in plane.points if point.kind == "minimum"], surface.dimension)
    on_curves = plane.on_curves[surface.jet(plane.on_curves).eigenvalues.sum(axis=1) > 0]
    return next((places for each in (lone, on_curves) if len(places := each[within(view, each)])), lone[:0])


def _leaks(heights: Floats, edge: Mask, flat: Mask) -> Mask:
    """Where runs would be lost: low or flat ground at the view's edge, at the domain's, or beside a pole."""
    finite = np.isfinite(heights)
    rim = edge.reshape(heights.shape) | (_lowest_around(1.0 * finite) == 0)
    return np.asarray(finite & rim & ((heights <= _lowest_around(heights)) | flat.reshape(heights.shape)))


def _drains(surface: FormulaSurface, places: Floats, gradients: Floats, cell: Floats) -> Mask:
    """Where the way down leaves the domain within a cell or two."""
    with np.errstate(all="ignore"):
        downhill = places - 2 * gradients / np.linalg.norm(gradients / cell, axis=1, keepdims=True)
    return np.asarray(np.isfinite(downhill).all(axis=1) & np.isnan(surface.losses(downhill)))


@cached(lambda _: 0)
def sheltered_start(surface: FormulaSurface, view: View) -> Point:
    """The usual start if it will do. Else the place that is farthest from a minimum and still in its valley."""
    usual, minima = first_start(surface, view), _minima(surface, view)
    if not len(minima):
        return usual
    places = lattice(view, _GRID)[1]
    shape = surface.landscape
    loss, slope, *gradient = surface.sample([shape.checked_loss, norm(shape.gradient), *shape.gradient], places)
    heights = np.where(np.isfinite(loss), loss, np.inf).reshape((_GRID,) * surface.dimension)
    distances = np.linalg.norm((places[:, None] - minima) / sides(view), axis=2)
    gaps, floor = distances.min(axis=1), surface.losses(minima)[distances.argmin(axis=1)]
    beside = (gaps <= _BESIDE) & np.isfinite(loss) & np.isfinite(slope)
    if not beside.any():
        return usual
    usual_slope = np.median(slope[beside])
    leaks = _leaks(heights, ~within(view, places, -0.5 / _GRID), slope < _FAINT * usual_slope)
    leaks |= _drains(surface, places, np.transpose(gradient), sides(view) / _GRID).reshape(heights.shape)
    leaks &= np.isfinite(heights) & (loss < floor if len(survey(surface).on_curves) else gaps > 2 / _GRID).reshape(
        heights.shape
    )
    spill, descent = (_passes(heights, goals).ravel() for goals in (leaks, (gaps < 1 / _GRID).reshape(heights.shape)))
    with np.errstate(all="ignore"):
        sheltered = (descent <= loss) & (loss - floor <= _FILL * (spill - floor)) & (slope > _FAINT * usual_slope)
    nearest_cell = np.argmin(np.linalg.norm((places - usual) / sides(view), axis=1))
    if sheltered[nearest_cell] and np.isfinite(surface.loss(np.array(usual))):
        return usual
    sheltered &= slope <= _STEEP * usual_slope
    if not sheltered.any():
        return usual
    shares = (places - minima[0]) / sides(view)
    askew = abs(shares).min(axis=1) + 0.01 * (shares[:, -1] - shares[:, 0])  # a path along an axis shows little
    worth = np.where(sheltered & within(view, places, -0.12), gaps + askew, np.where(sheltered, -1.0, -np.inf))
    return tuple(map(tidy, places[np.argmax(worth)], sides(view) / 5))
