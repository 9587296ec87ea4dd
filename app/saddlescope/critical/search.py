"""The search of a view, from proofs to evidence. What it can't prove stays listed as undecided."""

import time

import numpy as np

from saddlescope.arrays import Floats, Mask
from saddlescope.cache import cached
from saddlescope.critical import boxes as bx
from saddlescope.critical.bounds import UNDERFLOW
from saddlescope.critical.convex import lowest_point
from saddlescope.critical.curves import trace
from saddlescope.critical.isolated import isolated_point
from saddlescope.critical.results import CriticalPoint, CriticalSet, Curve
from saddlescope.critical.subdivision import SMALLEST, Subdivision
from saddlescope.formula.graph import ZERO
from saddlescope.surfaces.jets import jet, newton
from saddlescope.surfaces.surface import Surface, View, lattice, within

_EVIDENCE_WORK = 3e8
"""Native instructions for each stage that rests on evidence."""


def _report(search: Subdivision, curves: list[Curve], flat: Floats, undecided: Floats) -> CriticalSet:
    def listed(boxes: Floats) -> Floats:
        edges = search.place(boxes.transpose(2, 0, 1)).clip(search.view[::2], search.view[1::2])
        return np.ascontiguousarray(edges.transpose(1, 2, 0).reshape(-1, len(search.view)))

    points = sorted(search.points, key=lambda point: (point.loss, point.place))
    return CriticalSet(points, curves, listed(bx.merged(flat)), listed(bx.coarsened(undecided)), not len(undecided))


def _spread(items: Floats, most: float) -> Floats:
    return items.take(np.linspace(0, len(items) - 1, min(len(items), max(1, int(most))), dtype=int), axis=0)


def _near(search: Subdivision, boxes: Floats, unit_points: Floats, cells: int) -> Mask:
    steps = np.arange(-cells, cells + 1)
    offsets = steps if search.surface.dimension == 1 else (steps[:, None] + 3 * bx.CELLS * steps).ravel()
    return np.isin(bx.cell_numbers(bx.centres(boxes)), np.unique(bx.cell_numbers(unit_points))[:, None] + offsets)


def _on_curves(search: Subdivision, curves: list[Curve]) -> Floats:
    points = np.concatenate([np.empty((0, search.surface.dimension)), *(np.stack([c.x, c.y], axis=-1) for c in curves)])
    return np.asarray((points - search.origin) / search.scale)


def _seems_constant(search: Subdivision) -> bool:
    """As sin(x)^2 + cos(x)^2 is: the terms of its gradient cancel everywhere."""
    if search.surface.rows or search.bounds.switches:
        return False
    points = search.place(lattice((0.013, 0.991) * search.surface.dimension, 12)[1])
    at, noise = jet(search.surface, points), search.bounds.rounding(points)
    return bool(
        ((abs(at.gradient) <= noise) & np.isfinite(at.loss)[:, None]).all() and (noise.max(axis=1) > UNDERFLOW).all()
    )


def _kink_at(search: Subdivision, place: Floats) -> CriticalPoint | None:
    box = bx.around(place, 1e-11 * search.scale)
    point = isolated_point(search.bounds, box, search.scale, np.empty((0, len(place))))[0]
    return point if point and point.test == "kink" else None


def _only_minimum(search: Subdivision) -> CriticalSet | None:
    """A strict minimum of a convex loss is its only critical point."""
    nothing = bx.none(search.surface.dimension)
    lowest = lowest_point(search.surface, search.place(np.array(0.5)), 300 * search.scale)
    if search.certify(lowest[None])[0]:
        return _report(search, [], nothing, nothing)
    if not (search.bounds.switches and (point := _kink_at(search, lowest))):
        return None
    search.points += [point] if within(search.view, lowest, 1e-10) else []
    return _report(search, [], nothing, bx.around((lowest - search.origin) / search.scale, 1e-11)[None])


def _by_newton(search: Subdivision, boxes: Floats) -> None:
    """Where the budget didn't reach, points can still be found and proved one by one."""
    count = min(2_000, _EVIDENCE_WORK * 4 / (25 * search.surface.cost))
    while len(boxes) < count:
        boxes = bx.split(boxes, 2)
    ends = newton(search.surface, search.place(bx.centres(_spread(boxes, count))), 25, 1e-12 * search.scale.min())
    found = ends.point[(ends.step < 1e-9 * search.scale.min()) & within(search.view, ends.point)]
    found = found[np.unique(np.round(found / search.scale, 7), axis=0, return_index=True)[1]]
    search.certify(_spread(found, _EVIDENCE_WORK / 100 / search.surface.cost))


def _add_fitted_kinks(search: Subdivision, cells: Floats) -> None:
    """Each row of data has its own crease, too many to tell apart. Descend in each group of open cells instead."""
    surface = search.surface
    for cluster in bx.clusters(cells)[:12]:
        if time.monotonic() > search.deadline:
            return
        places = search.place(bx.centres(_spread(cluster, _EVIDENCE_WORK / 10 / surface.cost)))
        lowest = places[np.argmin(np.nan_to_num(jet(surface, places).loss, nan=np.inf))]
        if point := _kink_at(search, lowest_point(surface, lowest, 3 * search.scale / bx.CELLS)):
            known = any(np.allclose(point.place, other.place, 0, 1e-6 * search.scale.min()) for other in search.points)
            search.points += [] if known or not within(search.view, np.array(point.place)) else [point]


def _add_isolated(search: Subdivision, boxes: Floats) -> list[Curve]:
    """Class each cluster of boxes as a point. One that is a tiny closed curve is returned instead."""
    loops: list[Curve] = []
    read: list[tuple[Floats, Floats]] = []
    for cluster in bx.clusters(boxes):
        box = search.place(bx.hull(cluster).T).T
        if time.monotonic() > search.deadline + 0.4:
            break
        if any((abs(bx.centres(box) - centre) <= radii).all() for centre, radii in read):
            continue
        finest = cluster[bx.widths(cluster)[:, 0] == bx.widths(cluster).min()]
        if (
            search.surface.dimension == 2
            and 60 < len(finest) < 3_000
            and (found := trace(search, finest, only_closed=True))
        ):
            loops += found
            continue
        others = np.array([point.place for point in search.points]).reshape(-1, search.surface.dimension)
        point, radii = isolated_point(search.bounds, box, search.scale, others)
        inner = within(search.view, box.T, -1e-3).all()
        if point and (point.kind != "unknown" or inner):  # at the rim, that is a scrap of a curve
            read.append((bx.centres(box), radii))
            search.points += [point] if within(search.view, np.array(point.place), 1e-6) else []
    return loops


def _set_bytes(found: CriticalSet) -> int:
    curves = sum(500 + 2 * curve.x.nbytes for curve in found.curves)
    return 1_500 * len(found.points) + found.flat.nbytes + found.undecided.nbytes + curves


@cached(_set_bytes)
def find_critical(surface: Surface, view: View, convex: bool = False) -> CriticalSet:
    search, d = Subdivision(surface, view), surface.dimension
    whole, nothing = np.array([[[0.0, 1.0]] * d]), bx.none(d)
    shape = search.bounds.landscape
    if all(part is ZERO for part in shape.gradient) and shape.outside is ZERO and not search.bounds.switches:
        return _report(search, [], whole, nothing)
    if convex and (result := _only_minimum(search)):
        return result
    if _seems_constant(search):
        return _report(search, [], whole, whole)
    cells, unreached = search.refine(whole, 1 / bx.CELLS, 0.6)
    most = min(20_000, _EVIDENCE_WORK / (60 * surface.cost))
    curves = trace(search, cells[: int(most)]) if d == 2 and min(len(cells), most) >= 4 else []
    flat = np.concatenate([search.flat, search.level])
    rims = bx.centres(bx.split(flat[bx.widths(flat)[:, 0] <= 2 / bx.CELLS], 2))
    explained = np.concatenate([_on_curves(search, curves), rims])
    resting = _near(search, cells, explained, 2)
    stuck, unfinished = search.refine(np.concatenate([cells[~resting], unreached]), SMALLEST, 1.0)
    if len(unfinished):
        _by_newton(search, unfinished)
    curves += _add_isolated(search, stuck[~_near(search, stuck, explained, 4)])
    if surface.rows and search.bounds.switches:
        _add_fitted_kinks(search, cells[~resting])
    undecided = np.concatenate([cells[resting], stuck, unfinished, search.level])
    return _report(search, curves, np.concatenate([search.flat, search.level]), undecided)
