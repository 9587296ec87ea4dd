"""The view that shows a formula's answer: its critical points, the nearest few periods, or else its domain."""

import numpy as np

from saddlescope import limits
from saddlescope.arrays import Floats
from saddlescope.cache import cached
from saddlescope.critical.bounds import Bounds
from saddlescope.critical.lowest import find_lowest
from saddlescope.critical.plane import Survey, seeds, survey
from saddlescope.critical.results import CriticalPoint, places_of
from saddlescope.surfaces.formula_surface import FormulaSurface
from saddlescope.surfaces.framing import PLAIN_REACH, evened, middle, plain_view, view_around, view_holding
from saddlescope.surfaces.surface import Point, View, lattice, within

_FEW, _PERIODS, _PERIODS_IN_A_ROW = 24, 13, 5
"""Of more than a few points that were found by trial, the view holds this many."""
_MARGIN = 1.5
"""The view's side, over the span of what it holds."""
_SMALL = 1.0
"""Whatever fits in a plain view gets one, unless half its own side would be below this."""
_GRID = 48


def _chosen(plane: Survey, dimension: int) -> list[CriticalPoint]:
    """All of them, or those around the lowest. If none is lowest, or the loss falls ever further, around the origin."""
    if plane.proved or len(plane.points) <= _FEW:
        return plane.points
    places, losses = places_of(plane.points, dimension), np.array([point.loss for point in plane.points])
    distances, lowest = np.linalg.norm(places, axis=1), np.argmin(losses)
    alone = (losses <= losses[lowest] + 1e-9 * np.ptp(losses)).sum() == 1 and distances[lowest] <= np.median(distances)
    gaps = np.linalg.norm(places - alone * places[lowest], axis=1)
    in_a_row = np.linalg.matrix_rank(places - places[0], 1e-6 * np.ptp(places)) < 2
    reach = np.sort(gaps)[(_PERIODS_IN_A_ROW if in_a_row else _PERIODS) - 1]
    return [point for point, gap in zip(plane.points, gaps, strict=True) if gap <= reach * (1 + 1e-6)]


def _own_reach(surface: FormulaSurface, point: CriticalPoint, most: float) -> float:
    """How far around a point its shape goes on, before the slope fades or the domain ends."""
    if point.test != "hessian":
        return most
    axes = np.array(point.eigenvectors)
    ways = np.vstack([axes, -axes])
    radii = most * np.geomspace(1e-9, 1, 90)
    slopes = np.outer(radii, np.tile(np.abs(point.eigenvalues), 2))
    around = surface.jet(point.place + radii[:, None, None] * ways)
    goes_on = np.isfinite(around.loss) & (np.linalg.norm(around.gradient, axis=1) > 0.1 * slopes.ravel())
    ended = (~goes_on.reshape(slopes.shape)).mean(axis=1) >= 0.5
    return min(most, 1.5 * float(radii[np.argmax(ended)])) if ended.any() else most


def _far_kink(surface: FormulaSurface) -> Floats:
    """Newton's method finds no kink, but it may be the lowest point of a wider view."""
    for reach in PLAIN_REACH * np.array([1, 100, 10_000]):
        view = (-reach, reach) * surface.dimension
        lowest = find_lowest(surface, view)
        if lowest and lowest.bound is not None and within(view, np.array(lowest.place), -0.01):
            return np.array([lowest.place])
    return np.empty((0, surface.dimension))


def _fills_plain_view(surface: FormulaSurface) -> bool:
    """Whether enough of a plain view is inside the domain."""
    return bool(np.isfinite(surface.losses(lattice(plain_view(surface.dimension, None), _GRID)[1])).mean() > 0.1)


def _domain(surface: FormulaSurface) -> View | None:
    """Around the nearest part of the domain, if a plain view shows little of it."""
    if surface.landscape.outside.fixed or _fills_plain_view(surface):
        return None
    places = seeds(Bounds(surface), 1_500)
    places = places[np.isfinite(surface.losses(places))]
    if not len(places):
        return None
    centre = places[np.argmin(np.linalg.norm(places, axis=1))]
    reach = np.full(len(centre), max(PLAIN_REACH, abs(centre).max() / 2))
    for _ in range(4):
        grid = lattice(view_around(centre, reach), _GRID)[1]
        inside = np.vstack([centre, grid[np.isfinite(surface.losses(grid))]])
        centre, reach = middle(inside), np.ptp(inside, axis=0) * 0.6 + 2 * reach / _GRID
        if len(inside) > 0.1 * len(grid):
            break
    return view_around(centre, evened(reach))


def _around(surface: FormulaSurface, points: list[CriticalPoint], places: Floats) -> View:
    centre, spans = middle(places), np.ptp(places, axis=0)
    if spans.max() > 1e-6 * abs(centre).max():
        reach = evened(_MARGIN / 2 * np.where(spans > 1e-3 * spans.max(), spans, spans.max()))
        reach = np.maximum(reach, min(1.0, spans.max()) * _MARGIN)
    else:
        most = max(PLAIN_REACH, abs(centre).max() / 2)
        reach = np.full(len(centre), _own_reach(surface, points[0], most) if points else most)
    if (abs(places) <= 0.9 * PLAIN_REACH).all() and reach.max() >= _SMALL and _fills_plain_view(surface):
        return plain_view(len(centre), None)
    return view_around(centre, np.maximum(reach, 1e-8 * abs(centre) + 1e-90))


@cached(lambda _: 0)
def first_view(surface: FormulaSurface, start: Point) -> View:
    """It holds `start` too, unless that is empty."""
    limits.check_work(surface.point_work * _GRID**2)
    plane = survey(surface)
    points = _chosen(plane, surface.dimension)
    places = np.vstack([places_of(points, surface.dimension), plane.on_curves])
    with np.errstate(all="ignore"):
        if not len(places) and surface.landscape.may_kink:
            places = _far_kink(surface)
        view = _around(surface, points, places) if len(places) else _domain(surface)
    if view is None or view == plain_view(surface.dimension, None):
        return plain_view(surface.dimension, start)
    return view_holding(view, start)
