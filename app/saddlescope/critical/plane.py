"""The critical points of the whole plane: all of them by algebra, or those that a search over many scales finds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from itertools import product

import numpy as np

from saddlescope.algebra.ratios import slopes_of
from saddlescope.algebra.surds import NotExactError, Surd, exact_values
from saddlescope.algebra.zeros import Zero, zeros_of
from saddlescope.arrays import Floats
from saddlescope.cache import cached
from saddlescope.critical import boxes as bx
from saddlescope.critical.bounds import Bounds
from saddlescope.critical.isolated import isolated_point, ring_around
from saddlescope.critical.proof import certify, distinct
from saddlescope.critical.results import CriticalPoint, Exact, kind_by_signs, places_of, point_from
from saddlescope.formula.graph import walk
from saddlescope.surfaces.formula_surface import FormulaSurface

REACH = 1e6
"""How far from the origin the search looks."""
_NEAREST, _FARTHEST = 1e-3, 1e90
_WORK = 3e7
"""Native instructions."""
_NEWTON_STEPS = 60
_MOST_SEEDS, _MOST_POINTS, _MOST_DEGENERATE = 1_500, 200, 3
_GOLDEN_ANGLE = 2.399963


@dataclass(frozen=True)
class Survey:
    points: list[CriticalPoint]
    on_curves: Floats
    """A few places on curves of critical points."""
    whole: bool
    """Proved: apart from curves, there is no other critical point."""


def _exact(bounds: Bounds, place: Sequence[Surd | None]) -> Exact | None:
    shape = bounds.landscape
    names = {axis: value for axis, value in zip(shape.axes, place, strict=False) if value is not None}
    formulas = [text for value in names.values() if (text := value.formula())]
    if len(formulas) < len(shape.axes):
        return None
    loss = exact_values([shape.loss], names)
    return Exact(formulas[0], formulas[1] if len(formulas) > 1 else None, loss[0].formula() if loss else None)


def with_exact(bounds: Bounds, point: CriticalPoint) -> CriticalPoint:
    """If it lies at small fractions, where the gradient is exactly zero."""
    guess = [Fraction(value).limit_denominator(1_000) for value in point.place]
    if point.exact or not bounds.stands_alone or not np.allclose(np.array(guess, float), point.place, 1e-11, 1e-14):
        return point
    place = [Surd.of(value) for value in guess]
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


def _by_algebra(bounds: Bounds) -> Survey | None:
    surface, shape = bounds.surface, bounds.landscape
    if not bounds.stands_alone or shape.may_kink:
        return None
    try:
        zeros = zeros_of(slopes_of(shape.gradient, shape.axes))
    except NotExactError:
        return None
    places = np.reshape([zero.place for zero in zeros.isolated] + zeros.on_curves, (-1, 2))[:, : surface.dimension]
    if not (abs(places) < _FARTHEST).all():
        return None
    inside = surface.sample([shape.outside], places)[0] == 0
    points = [_classed(bounds, zero, places) for zero, kept in zip(zeros.isolated, inside, strict=False) if kept]
    return Survey(points, places[len(zeros.isolated) :], whole=True)


def seeds(bounds: Bounds, count: int) -> Floats:
    """A spiral through all scales, and the places that the formula's own numbers suggest."""
    d = bounds.surface.dimension
    turns = np.arange(count) * _GOLDEN_ANGLE
    radii = np.concatenate([np.geomspace(_NEAREST, REACH, count // 2), np.geomspace(0.3, 30, count - count // 2)])
    ways = np.column_stack([np.cos(turns), np.sin(turns)]) if d == 2 else np.sign(np.cos(turns))[:, None]
    own = [abs(node.value) for node in walk([bounds.landscape.loss]) if node.op == "number"]
    sizes = [size for size in dict.fromkeys([0.0, *own]) if size < REACH][: min(10, int(count**0.5 / 4))]
    suggested = np.reshape(list(product(sorted({*sizes, *(-size for size in sizes)}), repeat=d)), (-1, d))
    return np.vstack([suggested, suggested * (1 + 1e-3) + 0.01, ways * radii[:, None]])


def _degenerate(bounds: Bounds, ends: Floats, known: Floats) -> tuple[list[CriticalPoint], Floats]:
    """The points among a few places where the Hessian is singular, nearest first, and those places."""
    points, tried = [], np.empty((0, ends.shape[1]))
    ends = ends[np.argsort(np.linalg.norm(ends, axis=1))]
    while len(ends) and len(tried) < _MOST_DEGENERATE:
        scale = np.full(ends.shape[1], max(1.0, abs(ends[0]).max()))
        point = isolated_point(bounds, bx.around(ends[0], 1e-7 * scale), scale, known)[0]
        points += [point] if point and point.kind != "unknown" else []
        tried = np.vstack([tried, ends[0]])
        ends = ends[(abs(ends - ends[0]) > 0.05 * scale).any(axis=1)]
    return points, tried


def _by_search(bounds: Bounds) -> Survey:
    surface = bounds.surface
    count = int(min(_MOST_SEEDS, _WORK / (_NEWTON_STEPS * surface.cost)))
    if count < 8:
        return Survey([], np.empty((0, surface.dimension)), whole=False)
    at = surface.newton(seeds(bounds, count), _NEWTON_STEPS)
    sizes = abs(at.point).max(axis=1)
    ends = at.point[(at.step <= 1e-7 * np.maximum(sizes, 1e-2)) & (sizes <= REACH)]
    ends = ends[np.unique((ends + 1e-3).astype(np.float32), axis=0, return_index=True)[1]]
    ends = ends[np.argsort(np.linalg.norm(ends, axis=1))[: min(_MOST_POINTS, count // 4)]]
    scales = np.maximum(abs(ends), _NEAREST)
    certain, proved = certify(bounds, ends, scales)
    points = [root.point for root in distinct(proved)]
    doubtful = ends[~certain]
    doubtful = doubtful[bounds.in_range(doubtful) & bounds.may_vanish(doubtful, 1e-6 * scales[~certain])]
    degenerate, tried = _degenerate(bounds, doubtful, places_of(points, surface.dimension))
    return Survey(points + degenerate, tried[: 0 if degenerate else 1], whole=False)


@cached(lambda found: 1_500 * len(found.points))
def survey(surface: FormulaSurface) -> Survey:
    bounds = Bounds(surface)
    with np.errstate(all="ignore"):
        return _by_algebra(bounds) or _by_search(bounds)
