"""The critical points of the whole plane: all of them by algebra, or those that a search over many scales finds."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from saddlescope.algebra.ratios import holds_rounded_numbers, slopes_of
from saddlescope.algebra.surds import NotExactError, Surd, exact_values
from saddlescope.algebra.zeros import Zero, Zeros, zeros_of
from saddlescope.arrays import Floats
from saddlescope.cache import cached
from saddlescope.critical import boxes as bx
from saddlescope.critical.bounds import Bounds
from saddlescope.critical.isolated import isolated_point, on_a_curve, ring_around
from saddlescope.critical.proof import certify, distinct
from saddlescope.critical.results import CriticalPoint, Exact, kind_by_signs, places_of, point_from
from saddlescope.formula.graph import walk
from saddlescope.surfaces.formula_surface import FormulaSurface
from saddlescope.surfaces.landscape import Landscape

SEARCH_REACH = 1e6
"""How far from the origin the search looks."""
_NEAREST, _FARTHEST = 1e-3, 1e90
_WORK = 3e7
"""Native instructions."""
_NEWTON_STEPS = 60
_MOST_SEEDS, _MOST_POINTS, _MOST_DEGENERATE = 1_500, 200, 3
_NUDGE = 1e-13
_GOLDEN_ANGLE = 2.399963


@dataclass(frozen=True)
class Survey:
    points: list[CriticalPoint]
    on_curves: Floats
    """A few places on curves of critical points."""
    proved: bool
    """That apart from curves, there is no other critical point."""


def _exact(bounds: Bounds, place: Sequence[Surd | None]) -> Exact | None:
    shape = bounds.landscape
    names = {axis: value for axis, value in zip(shape.axes, place, strict=False) if value is not None}
    formulas = [text for value in names.values() if (text := value.formula())]
    if len(formulas) < len(shape.axes):
        return None
    loss = exact_values([shape.loss], names)
    return Exact(formulas[0], formulas[1] if len(formulas) > 1 else None, loss[0].formula() if loss else None)


def with_exact(bounds: Bounds, point: CriticalPoint, places: Floats) -> CriticalPoint:
    """If it alone of all `places` lies at small fractions or their roots, where the gradient is exactly zero."""
    errors = 1e-12 * np.abs(point.place) + 1e-14
    if point.exact or not bounds.stands_alone or (abs(places - point.place) <= 2 * errors).all(axis=1).sum() > 1:
        return point
    try:
        place = list(map(Surd.near, point.place, errors))
    except NotExactError:
        return point
    gradient = exact_values(bounds.landscape.gradient, dict(zip(bounds.landscape.axes, place, strict=True)))
    vanishes = gradient is not None and not any(part.terms for part in gradient)
    return replace(point, exact=_exact(bounds, place)) if vanishes else point


def _classed(bounds: Bounds, zero: Zero, others: Floats) -> CriticalPoint:
    d = bounds.surface.dimension
    place = np.array(zero.place[:d])
    here = bounds.surface.jet(place)
    if zero.signs:
        point = point_from(here, 0, kind_by_signs(np.array(zero.signs[:d])), "hessian")
    else:
        size, gaps = max(1.0, abs(place).max()), np.linalg.norm(others - place, axis=1)
        clear = min(size, 0.5 * gaps[gaps > 0].min(initial=np.inf))
        ring = ring_around(bounds, place, np.ones(d), min(1e-4 * size, clear / 100), clear)[0]
        point = point_from(here, 0, ring.kind if ring.kind and ring.decides else "unknown", "nearby")
    return replace(point, exact=_exact(bounds, zero.exact))


def _zeros(shape: Landscape) -> Zeros:
    """Where the answer hangs on the last digits of a number such as √3, algebra on the rounded one is no answer."""

    def outline(zeros: Zeros) -> tuple[list[tuple[int, ...]], bool]:
        return sorted(zero.signs or () for zero in zeros.isolated), bool(zeros.on_curves)

    def nudged(nudge: float) -> Zeros:
        return zeros_of(slopes_of(shape.loss, shape.gradient, shape.axes, nudge))

    zeros = nudged(0.0)
    if holds_rounded_numbers(shape.gradient):
        for other in map(nudged, (_NUDGE, -_NUDGE)):
            sizes = (max((max(map(abs, zero.place)) for zero in each.isolated), default=0) for each in (zeros, other))
            if outline(other) != outline(zeros) or not math.isclose(*sizes, rel_tol=1e-3, abs_tol=1e-6):
                raise NotExactError
    return zeros


def _by_algebra(bounds: Bounds) -> Survey | None:
    surface, shape = bounds.surface, bounds.landscape
    if not bounds.stands_alone or shape.may_kink:
        return None
    try:
        zeros = _zeros(shape)
    except NotExactError:
        return None
    places = np.reshape([zero.place for zero in zeros.isolated] + zeros.on_curves, (-1, 2))[:, : surface.dimension]
    if not (abs(places) < _FARTHEST).all():
        return None
    inside = surface.sample([shape.outside], places)[0] == 0
    points = [_classed(bounds, zero, places) for zero, kept in zip(zeros.isolated, inside, strict=False) if kept]
    return Survey(points, places[len(zeros.isolated) :], proved=True)


def _suggested(bounds: Bounds, most: int) -> Floats:
    """The places whose coordinates are 0, or one of the formula's first numbers, with either sign."""
    own = [abs(node.value) for node in walk([bounds.landscape.loss]) if node.op == "number"]
    sizes = [size for size in dict.fromkeys([0.0, *own]) if size < SEARCH_REACH][: max(1, most)]
    return np.array(list(product(sorted({*sizes, *(-size for size in sizes)}), repeat=bounds.surface.dimension)))


def seeds(bounds: Bounds, count: int) -> Floats:
    """A spiral through all scales, and the places that the formula's own numbers suggest."""
    turns, half = np.arange(count) * _GOLDEN_ANGLE, count // 2
    radii = np.concatenate([np.geomspace(_NEAREST, SEARCH_REACH, half), np.geomspace(0.3, 30, count - half)])
    ways = np.column_stack([np.cos(turns), np.sin(turns)])
    ways = ways if bounds.surface.dimension == 2 else np.sign(ways[:, :1])
    suggested = _suggested(bounds, min(10, int(count**0.5 / 4)))
    return np.vstack([suggested, suggested * (1 + 1e-3) + 0.01, ways * radii[:, None]])


def _cusps(bounds: Bounds) -> Floats:
    """Newton's method finds no kink. These are the suggested places that are above or below all just around them."""
    places, d = _suggested(bounds, 10), bounds.surface.dimension
    if bounds.surface.rows or not bounds.landscape.may_kink:
        return places[:0]
    offsets = np.array([offset for offset in product((-1e-6, 0, 1e-6), repeat=d) if any(offset)])
    around = places[:, None] + offsets * np.maximum(1, abs(places))[:, None]
    rises = (
        bounds.surface.losses(around.reshape(-1, d)).reshape(len(places), -1) - bounds.surface.losses(places)[:, None]
    )
    return np.asarray(places[(rises > 0).all(axis=1) | (rises < 0).all(axis=1)])


def _degenerate(bounds: Bounds, ends: Floats, known: Floats) -> tuple[list[CriticalPoint], Floats]:
    """Among a few places without a regular Hessian, nearest first: the points, and the first place on a curve."""
    points, on_curves = [], ends[:0]
    ends = ends[np.argsort(np.linalg.norm(ends, axis=1), kind="stable")]
    for _ in range(_MOST_DEGENERATE):
        if not len(ends) or len(on_curves):
            break
        place, scale = ends[0], np.full(ends.shape[1], max(1.0, abs(ends[0]).max()))
        ends = ends[(abs(ends - place) > 0.05 * scale).any(axis=1)]
        if (abs(known - place) < 1e-6 * scale).all(axis=1).any():
            continue
        if len(place) == 2 and on_a_curve(bounds, place, 0.01 * scale):
            on_curves = place[None]
        elif (
            point := isolated_point(bounds, bx.around(place, 1e-7 * scale), scale, known)[0]
        ) and point.kind != "unknown":
            points.append(point)
    return points, on_curves


def _by_search(bounds: Bounds) -> Survey:
    surface = bounds.surface
    count = int(min(_MOST_SEEDS, _WORK / (_NEWTON_STEPS * surface.cost)))
    if count < 8:
        return Survey([], np.empty((0, surface.dimension)), proved=False)
    at = surface.newton(seeds(bounds, count), _NEWTON_STEPS)
    sizes = abs(at.point).max(axis=1)
    ends = at.point[(at.step <= 1e-7 * np.maximum(sizes, 1e-2)) & (sizes <= SEARCH_REACH)]
    ends = ends[np.unique((ends + 1e-3).astype(np.float32), axis=0, return_index=True)[1]]
    ends = ends[np.argsort(np.linalg.norm(ends, axis=1))[: min(_MOST_POINTS, count // 4)]]
    scales = np.maximum(abs(ends), _NEAREST)
    certain, proved = certify(bounds, ends, scales)
    points = [root.point for root in distinct(proved)]
    doubtful = ends[~certain]
    doubtful = doubtful[bounds.in_range(doubtful) & bounds.may_vanish(doubtful, 1e-9 * scales[~certain])]
    degenerate, on_curves = _degenerate(
        bounds, np.vstack([_cusps(bounds), doubtful]), places_of(points, surface.dimension)
    )
    return Survey(points + degenerate, on_curves, proved=False)


@cached(lambda found: 1_500 * len(found.points))
def survey(surface: FormulaSurface) -> Survey:
    bounds = Bounds(surface)
    with np.errstate(all="ignore"):
        return _by_algebra(bounds) or _by_search(bounds)
