"""Points in the boxes that subdividing left open: proved one by one, or classed by evidence."""

import time

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.critical import boxes as bx
from saddlescope.critical.convex import lowest_point
from saddlescope.critical.curves import trace
from saddlescope.critical.isolated import isolated_point
from saddlescope.critical.local import find_roots
from saddlescope.critical.results import CriticalPoint, Curve
from saddlescope.critical.subdivision import Subdivision
from saddlescope.surfaces.surface import within

WORK = 3e8
"""Native instructions for each stage."""
_NARROW = 1e-6
"""In units of the view: a cluster this small is one place."""


def _spread(items: Floats, most: float) -> Floats:
    return items.take(np.linspace(0, len(items) - 1, min(len(items), max(1, int(most))), dtype=int), axis=0)


def _seeds(search: Subdivision, boxes: Floats, most: float) -> Floats:
    return search.place(bx.centres(_spread(boxes, most)))


def _known(search: Subdivision) -> Floats:
    return np.array([point.place for point in search.points]).reshape(-1, search.surface.dimension)


def add_regular(search: Subdivision, boxes: Floats) -> None:
    """Beside a curve, or where the budget didn't reach, Newton's method can still find points to prove."""
    surface, side = search.surface, float(search.scale.min())
    count = min(2_000, WORK / (6 * surface.cost))
    while 4 * len(boxes) < count:
        boxes = bx.split(boxes, 2)
    roots = find_roots(surface, _seeds(search, boxes, count), side, 25)
    found = roots.at.point[roots.regular & (roots.at.step < 1e-9 * side) & within(search.view, roots.at.point)]
    found = found[np.unique(np.round(found / search.scale, 7), axis=0, return_index=True)[1]]
    search.certify(_spread(found, WORK / 100 / surface.cost))


def kink_at(search: Subdivision, place: Floats) -> CriticalPoint | None:
    box = bx.around(place, 1e-11 * search.scale)
    point = isolated_point(search.bounds, box, search.scale, np.empty((0, len(place))))[0]
    return point if point and point.test == "kink" else None


def add_fitted_kinks(search: Subdivision, cells: Floats) -> None:
    """Each row of data has its own crease, too many to tell apart. Descend in each group of open cells instead."""
    for cluster in bx.clusters(cells)[:12]:
        if time.monotonic() > search.deadline:
            return
        places = _seeds(search, cluster, WORK / 10 / search.surface.cost)
        lowest = places[np.argmin(np.nan_to_num(search.surface.jet(places).loss, nan=np.inf))]
        place = lowest_point(search.surface, lowest, 3 * search.scale / bx.CELLS)
        new = not (abs(_known(search) - place) < 1e-6 * search.scale).all(axis=1).any()
        if new and within(search.view, place) and (point := kink_at(search, place)):
            search.points.append(point)


def _roots_from(search: Subdivision, starts: Floats) -> Floats:
    ends = search.surface.newton(starts, 150).point
    return ends.compress(search.bounds.may_vanish(ends, 1e-13 * search.scale), axis=0)


def _same_point(search: Subdivision, a: Floats, b: Floats) -> bool:
    """In rounding noise every place seems to be a root. Two real ones leave a place between them no rest."""
    between, gap = 0.63 * a + 0.37 * b, np.linalg.norm((a - b) / search.scale)
    moved = np.linalg.norm((_roots_from(search, between[None]) - between) / search.scale, axis=1)
    still = search.bounds.may_vanish(between[None], 1e-13 * search.scale)[0]
    return bool(gap < 1e-9 or still or (moved < 0.1 * gap).any())


def _places_in(search: Subdivision, cluster: Floats) -> list[Floats]:
    """A long cluster may hold several points, or one that is off its centre. Newton's method tells where."""
    hull = bx.hull(cluster)
    size, whole = float(bx.widths(hull).max()), search.place(hull.T).T
    if size < _NARROW:
        return [whole]
    ends = _roots_from(search, _seeds(search, cluster, min(96, WORK / 150 / search.surface.cost)))
    ends = ends[within(tuple(whole.ravel()), ends, 0.1)]
    margin = min(3e-4, 0.05 * size) * search.scale
    places = [bx.hull(group) + np.outer(margin, [1, -1]) for group in bx.clusters(bx.around(ends, margin))]
    if len(places) > 12 or (len(places) > 1 and _same_point(search, *map(bx.centres, places[:2]))):
        return [bx.hull(np.array(places))]
    if not places and search.surface.landscape.may_kink:
        return [whole]  # Newton's method finds no kink
    return places


def add_isolated(search: Subdivision, boxes: Floats, beside_curves: bool) -> list[Curve]:
    """Class what each cluster of boxes holds. One that is a tiny closed curve is returned instead."""
    loops: list[Curve] = []
    read: list[tuple[Floats, Floats]] = []
    for cluster in bx.clusters(boxes):
        if time.monotonic() > search.deadline + 0.4:
            break
        finest = cluster[bx.widths(cluster)[:, 0] == bx.widths(cluster).min()]
        if search.surface.dimension == 2 and 60 < len(finest) < 3_000:
            loops += (found := trace(search, finest, only_closed=True))
            if found:
                continue
        places = _places_in(search, cluster)
        for i, box in enumerate(places):
            centre, known = bx.centres(box), _known(search)
            close = known[(abs(known - centre) <= 3e-3 * search.scale).all(axis=1)]
            ringed = any((abs(centre - other) <= radii).all() for other, radii in read)
            if ringed or any(_same_point(search, centre, other) for other in close):
                continue
            others = np.vstack([known, *map(bx.centres, places[i + 1 :])])
            point, radii = isolated_point(search.bounds, box, search.scale, others)
            scrap_of_curve = beside_curves or not within(search.view, box.T, -1e-3).all()
            if point and not (point.kind == "unknown" and scrap_of_curve):
                read.append((centre, radii))
                search.points += [point] if within(search.view, np.array(point.place), 1e-6) else []
    return loops
