"""The search of a view, from proofs to evidence. What it can't prove stays listed as undecided."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from saddlescope.arrays import Floats, Mask, rounded
from saddlescope.cache import cached
from saddlescope.critical import boxes as bx
from saddlescope.critical import leftovers
from saddlescope.critical.area import Area
from saddlescope.critical.bounds import UNDERFLOW
from saddlescope.critical.curves import trace
from saddlescope.critical.fitted import fitted_point, is_passed_by_descent
from saddlescope.critical.isolated import SPECK, point_at
from saddlescope.critical.lowest import find_lowest
from saddlescope.critical.plane import SEARCH_REACH, Survey, survey, with_exact
from saddlescope.critical.proof import certify, distinct
from saddlescope.critical.results import CriticalPoint, CriticalSet, Curve, Lowest, places_of
from saddlescope.critical.subdivision import MOST_POINTS, SMALLEST, subdivide
from saddlescope.fitting.best import best_fit
from saddlescope.formula.graph import ZERO
from saddlescope.surfaces.formula_surface import FormulaSurface
from saddlescope.surfaces.surface import View, lattice, within

_MOST_EXACT = 30
"""Exact places are looked for among this many of the lowest points."""


class Found(NamedTuple):
    """Boxes are in the area's units. Points may lie beyond the view."""

    points: list[CriticalPoint]
    curves: list[Curve]
    flat: Floats
    undecided: Floats
    everywhere: bool = False


def _near(area: Area, boxes: Floats, unit_points: Floats, cells: int) -> Mask:
    steps = np.arange(-cells, cells + 1)
    offsets = steps if area.surface.dimension == 1 else (steps[:, None] + 3 * bx.CELLS * steps).ravel()
    return np.isin(bx.cell_numbers(bx.centres(boxes)), np.unique(bx.cell_numbers(unit_points))[:, None] + offsets)


def _on_curves(area: Area, curves: list[Curve]) -> Floats:
    nothing = np.empty((0, area.surface.dimension))
    return area.unit(np.concatenate([nothing, *(np.stack([curve.x, curve.y], axis=-1) for curve in curves)]))


def _seems_constant(area: Area) -> bool:
    """As sin(x)^2 + cos(x)^2 is: the terms of its gradient cancel everywhere."""
    if area.surface.rows or area.bounds.switches:
        return False
    points = area.place(lattice((0.013, 0.991) * area.surface.dimension, 12)[1])
    at, noise = area.surface.jet(points), area.bounds.rounding(points)
    return bool(
        ((abs(at.gradient) <= noise) & np.isfinite(at.loss)[:, None]).all() and (noise.max(axis=1) > UNDERFLOW).all()
    )


def _of_convex_fit(area: Area) -> Found | None:
    """A strict minimum of a convex loss is its only critical point, and classes that can be parted leave it none."""
    fit, nothing = best_fit(area.surface), bx.none(area.surface.dimension)
    if fit and fit.outcome == "separable":
        return Found([], [], nothing, nothing, everywhere=True)
    if (point := fitted_point(area.bounds)) is None:
        return None
    if point.test == "hessian":
        return Found([point], [], nothing, nothing, everywhere=True)
    return Found([point], [], nothing, bx.around(area.unit(np.array(point.place)), SPECK)[None])


def _with_best_fit(area: Area, found: Found) -> Found:
    """It takes the place of the search's own point there, since its eigenvalues have more digits."""
    if not area.surface.rows:
        return found
    guessed = [point for point in found.points if point.kind == "minimum" and point.test != "hessian"]
    false = [point for point in guessed if is_passed_by_descent(area.surface, point)]
    found = found._replace(points=[point for point in found.points if point not in false])
    if (point := fitted_point(area.bounds)) is None:
        return found
    places = places_of(found.points, area.surface.dimension)
    same = (abs(places - point.place) <= 1e-7 * np.abs(point.place) + 1e-9 * area.scale).all(axis=1)
    proved = any(found.points[i].test == "hessian" for i in np.flatnonzero(same))
    point = replace(point, test="hessian") if proved else point
    return found._replace(points=[point, *(found.points[i] for i in np.flatnonzero(~same))])


def _loose_ends(area: Area, curves: list[Curve]) -> int:
    ends = [[(curve.x[i], curve.y[i]) for i in (0, -1)] for curve in curves]
    return sum(int(within(area.view, np.array(pair), -5 / bx.CELLS).sum()) for pair in ends if pair[0] != pair[1])


def _curves_in(area: Area, cells: Floats) -> list[Curve]:
    """Where a curve breaks off, as at a sharp turn, look again more finely."""
    most = int(min(20_000, leftovers.WORK / (60 * area.surface.cost)))
    if area.surface.dimension == 1 or min(len(cells), most) < 4:
        return []
    tries = [trace(area, cells[:most])]
    for finer in (4, 16):
        if not _loose_ends(area, tries[-1]) or len(cells) > most / 8:
            break
        outcome = subdivide(area, cells, 1 / (finer * bx.CELLS), 0.6)
        cells = outcome.stuck
        if len(outcome.unreached) or not 4 <= len(cells) <= most or not (curves := trace(area, cells)):
            break
        tries.append(curves)
    return min(tries, key=lambda curves: _loose_ends(area, curves))


def _by_boxes(area: Area, whole: Floats) -> Found:
    """Proofs down to cells, then curves, then proofs in the cells that no curve explains, then evidence in the rest."""
    surface = area.surface
    coarse = subdivide(area, whole, 1 / bx.CELLS, 0.6, int(0.6 * MOST_POINTS))
    cells = coarse.stuck
    curves = _curves_in(area, cells)
    flat = np.concatenate([coarse.flat, coarse.level])
    rims = bx.centres(bx.split(flat[bx.widths(flat)[:, 0] <= 2 / bx.CELLS], 2))
    explained = np.concatenate([_on_curves(area, curves), rims])
    resting = _near(area, cells, explained, 2)
    pending = np.concatenate([cells[~resting], coarse.unreached])
    fine = subdivide(area, pending, SMALLEST, 1.0, MOST_POINTS - len(coarse.proved))
    proved = coarse.proved + fine.proved
    if len(fine.unreached) or resting.any():
        proved += leftovers.regular_points(area, np.concatenate([fine.unreached, cells[resting]]))
    points = [root.point for root in distinct(proved)]
    if not surface.convex:
        unexplained = fine.stuck[~_near(area, fine.stuck, explained, 4)]
        known = places_of(points, surface.dimension)
        isolated, loops = leftovers.isolated_points(area, unexplained, known, beside_curves=bool(curves))
        points, curves = points + isolated, curves + loops
        if surface.rows and area.bounds.switches:
            points += leftovers.fitted_kinks(area, cells[~resting], places_of(points, surface.dimension))
    undecided = np.concatenate([cells[resting], fine.stuck, fine.unreached, coarse.level, fine.level])
    return Found(points, curves, np.concatenate([flat, fine.flat, fine.level]), undecided)


def _searched(area: Area) -> Found:
    surface, shape = area.surface, area.bounds.landscape
    whole, nothing = np.array([[[0.0, 1.0]] * surface.dimension]), bx.none(surface.dimension)
    if all(part is ZERO for part in shape.gradient) and shape.outside is ZERO and not area.bounds.switches:
        return Found([], [], whole, nothing)
    if surface.convex:
        return _of_convex_fit(area) or _by_boxes(area, whole)
    plane = survey(surface)
    if plane.proved and not len(plane.on_curves):
        unproved = places_of([point for point in plane.points if point.test != "hessian"], surface.dimension)
        classed_by_evidence = bx.around(area.unit(unproved[within(area.view, unproved)]), SPECK)
        return Found(plane.points, [], nothing, classed_by_evidence, everywhere=True)
    if _seems_constant(area):
        return Found([], [], whole, whole)
    return _with_best_fit(area, _with_survey(area, _by_boxes(area, whole), plane))


def _with_survey(area: Area, found: Found, plane: Survey) -> Found:
    """Algebra's list replaces the search's. Otherwise the survey adds what lies outside, or was proved and missed."""
    if plane.proved:
        return found._replace(points=plane.points)
    places, known = (area.unit(places_of(points, area.surface.dimension)) for points in (plane.points, found.points))
    beyond = ~within(area.view, area.place(places), 1e-6)
    added = [
        point
        for point, place, is_beyond in zip(plane.points, places, beyond, strict=True)
        if (is_beyond or point.test == "hessian") and not (abs(known - place) < 1e-6).all(axis=1).any()
    ]
    return found._replace(points=found.points + added)


def _with_lowest(area: Area, found: Found, place: tuple[float, ...]) -> Found:
    """Where the budget didn't cover the view, the lowest point may be a minimum that the search has missed."""
    here = np.array(place)
    known = np.vstack([places_of(found.points, len(place)), area.place(_on_curves(area, found.curves))])
    near = (abs(known - here) < area.scale / bx.CELLS).all(axis=1).any()
    if near or not len(found.undecided) or len(found.flat) or not within(area.view, here, -1e-9):
        return found
    proved = certify(area.bounds, here[None], area.scale)[1]
    point = proved[0].point if proved else point_at(area.bounds, here, area.scale, known)
    return found._replace(points=[*found.points, point]) if point and point.kind == "minimum" else found


def _lowest_first(area: Area, points: list[CriticalPoint]) -> list[CriticalPoint]:
    """Those whose losses differ only by rounding go by place."""
    bends = np.nan_to_num([max(map(abs, point.eigenvalues)) for point in points[:100]] or [0.0])
    noise = 1e-15 * float(np.median(bends)) * float(area.scale.min()) ** 2

    def rank(point: CriticalPoint) -> tuple[float, ...]:
        return 0.0 if abs(point.loss) < noise else rounded(point.loss, 13), *point.place

    return sorted(points, key=rank)


def _as_listed(area: Area, lowest: Lowest | None, points: list[CriticalPoint]) -> Lowest | None:
    """The first of the points has the better digits, if it is the same."""
    if lowest and points and (abs(np.subtract(points[0].place, lowest.place)) < 1e-6 * area.scale).all():
        first = points[0]
        if first.test == "hessian" and within(area.view, np.array(first.place)):
            return Lowest(first.x, first.y, first.loss, None if lowest.bound is None else min(lowest.bound, first.loss))
    return lowest


def _listed(area: Area, boxes: Floats) -> Floats:
    edges = area.place(boxes.transpose(2, 0, 1)).clip(area.view[::2], area.view[1::2])
    return np.ascontiguousarray(edges.transpose(1, 2, 0).reshape(-1, len(area.view)))


def _set_bytes(found: CriticalSet) -> int:
    curves = sum(500 + 2 * curve.x.nbytes for curve in found.curves)
    return 1_500 * (len(found.points) + len(found.outside)) + found.flat.nbytes + found.undecided.nbytes + curves


@cached(_set_bytes)
def find_critical(surface: FormulaSurface, view: View) -> CriticalSet:
    area, d = Area(surface, view), surface.dimension
    found = _searched(area)
    minima = [point.place for point in found.points if surface.convex and within(view, np.array(point.place))]
    lowest = find_lowest(surface, view, *minima[:1])
    if lowest and not surface.convex:
        found = _with_lowest(area, found, lowest.place)
    points = _lowest_first(area, found.points)
    places = places_of(points, d)
    points[:_MOST_EXACT] = [with_exact(area.bounds, point, places) for point in points[:_MOST_EXACT]]
    slack = np.array([1e-12 if point.test == "hessian" else 1e-6 for point in points]).reshape(-1, 1)
    inside = within(view, places, slack)
    listed = [points[i] for i in np.flatnonzero(inside)]
    by_distance = np.argsort(np.linalg.norm(area.unit(places) - 0.5, axis=1), kind="stable")
    return CriticalSet(
        points=listed,
        curves=found.curves,
        flat=_listed(area, bx.merged(found.flat)),
        undecided=_listed(area, bx.coarsened(found.undecided)),
        complete=not len(found.undecided),
        outside=[points[i] for i in by_distance if not inside[i]],
        everywhere=found.everywhere,
        reach=None if found.everywhere or surface.rows else SEARCH_REACH,
        lowest=_as_listed(area, lowest, listed),
    )
