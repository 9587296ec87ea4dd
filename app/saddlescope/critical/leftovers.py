"""Points in the boxes that subdividing left open: proved one by one, or classed by evidence."""

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.critical import boxes as bx
from saddlescope.critical.area import Area
from saddlescope.critical.curves import trace
from saddlescope.critical.isolated import isolated_point, point_at
from saddlescope.critical.local import find_roots
from saddlescope.critical.proof import Proved, certify
from saddlescope.critical.results import CriticalPoint, Curve
from saddlescope.fitting.convex import lowest_point
from saddlescope.surfaces.surface import within

WORK = 3e8
"""Native instructions for each stage."""
_MOST_RINGS = 200
_NARROW = 1e-6
"""In units of the view: a cluster this small is one place."""


def _spread(items: Floats, most: float) -> Floats:
    return items.take(np.linspace(0, len(items) - 1, min(len(items), max(1, int(most))), dtype=int), axis=0)


def _seeds(area: Area, boxes: Floats, most: float) -> Floats:
    return area.place(bx.centres(_spread(boxes, most)))


def regular_points(area: Area, boxes: Floats) -> list[Proved]:
    """Beside a curve, or where the budget didn't reach, Newton's method can still find points to prove."""
    surface, side = area.surface, float(area.scale.min())
    count = min(2_000, WORK / (6 * surface.cost))
    while 4 * len(boxes) < count:
        boxes = bx.split(boxes, 2)
    roots = find_roots(surface, _seeds(area, boxes, count), side, 25)
    found = roots.at.point[roots.regular & (roots.at.step < 1e-9 * side) & within(area.view, roots.at.point)]
    found = found[np.unique(np.round(found / area.scale, 7), axis=0, return_index=True)[1]]
    return certify(area.bounds, _spread(found, WORK / 300 / surface.cost), area.scale)[1]


def kink_at(area: Area, place: Floats) -> CriticalPoint | None:
    point = point_at(area.bounds, place, area.scale)
    return point if point and point.test == "kink" else None


def fitted_kinks(area: Area, cells: Floats, known: Floats) -> list[CriticalPoint]:
    """Each row of data has its own crease, too many to tell apart. Descend in each group of open cells instead."""
    points = []
    for cluster in bx.clusters(cells)[: int(min(12, 1 + WORK / 1_000 / area.surface.cost))]:
        places = _seeds(area, cluster, WORK / 100 / area.surface.cost)
        lowest = places[np.argmin(np.nan_to_num(area.surface.jet(places).loss, nan=np.inf))]
        place = lowest_point(area.surface, lowest, 3 * area.scale / bx.CELLS)
        new = not (abs(known - place) < 1e-6 * area.scale).all(axis=1).any()
        if new and within(area.view, place) and (point := kink_at(area, place)):
            points.append(point)
            known = np.vstack([known, place])
    return points


def _roots_from(area: Area, starts: Floats) -> Floats:
    ends = area.surface.newton(starts, 150).point
    return ends.compress(area.bounds.may_vanish(ends, 1e-13 * area.scale), axis=0)


def _same_point(area: Area, a: Floats, b: Floats) -> bool:
    """In rounding noise every place seems to be a root. Two real ones leave a place between them no rest."""
    between, gap = 0.63 * a + 0.37 * b, np.linalg.norm((a - b) / area.scale)
    moved = np.linalg.norm((_roots_from(area, between[None]) - between) / area.scale, axis=1)
    still = area.bounds.may_vanish(between[None], 1e-13 * area.scale)[0]
    return bool(gap < 1e-9 or still or (moved < 0.1 * gap).any())


def _places_in(area: Area, cluster: Floats) -> list[Floats]:
    """A long cluster may hold several points, or one that is off its centre. Newton's method tells where."""
    hull = bx.hull(cluster)
    size, whole = float(bx.widths(hull).max()), area.place(hull.T).T
    if size < _NARROW:
        return [whole]
    ends = _roots_from(area, _seeds(area, cluster, min(96, WORK / 150 / area.surface.cost)))
    ends = ends[within(tuple(whole.ravel()), ends, 0.1)]
    margin = min(3e-4, 0.05 * size) * area.scale
    places = [bx.hull(group) + np.outer(margin, [1, -1]) for group in bx.clusters(bx.around(ends, margin))]
    if len(places) > 12 or (len(places) > 1 and _same_point(area, *map(bx.centres, places[:2]))):
        return [bx.hull(np.array(places))]
    if not places and area.surface.landscape.may_kink:
        return [whole]  # Newton's method finds no kink
    return places


def _lowest_first(area: Area, clusters: list[Floats]) -> list[Floats]:
    places = area.place(np.reshape([bx.centres(bx.hull(each)) for each in clusters], (-1, area.surface.dimension)))
    return [clusters[i] for i in np.argsort(area.surface.jet(places).loss, kind="stable")]


def isolated_points(
    area: Area, boxes: Floats, known: Floats, *, beside_curves: bool
) -> tuple[list[CriticalPoint], list[Curve]]:
    """Class what each cluster of boxes holds: points, or a tiny closed curve."""
    points: list[CriticalPoint] = []
    loops: list[Curve] = []
    read: list[tuple[Floats, Floats]] = []
    rings_left = min(_MOST_RINGS, 1 + WORK / 5_000 / area.surface.cost)
    for cluster in _lowest_first(area, bx.clusters(boxes)[:1_000]):
        if rings_left <= 0:
            break
        rings_left -= 1
        finest = cluster[bx.widths(cluster)[:, 0] == bx.widths(cluster).min()]
        may_be_a_loop = 60 < len(finest) < 3_000 and bx.widths(bx.hull(cluster)).max() >= _NARROW
        if area.surface.dimension == 2 and may_be_a_loop:
            loops += (found := trace(area, finest, only_closed=True))
            if found:
                continue
        places = _places_in(area, cluster)
        for i, box in enumerate(places):
            centre = bx.centres(box)
            close = known[(abs(known - centre) <= 3e-3 * area.scale).all(axis=1)]
            ringed = any((abs(centre - other) <= radii).all() for other, radii in read)
            if ringed or any(_same_point(area, centre, other) for other in close):
                continue
            others = np.vstack([known, *map(bx.centres, places[i + 1 :])])
            point, radii = isolated_point(area.bounds, box, area.scale, others)
            rings_left -= 1 if point else 4  # where there is nothing, ever wider rings are read
            scrap_of_curve = beside_curves or not within(area.view, box.T, -1e-3).all()
            if point and not (point.kind == "unknown" and scrap_of_curve):
                read.append((centre, radii))
                if within(area.view, np.array(point.place), 1e-6):
                    points.append(point)
                    known = np.vstack([known, point.place])
    return points, loops
