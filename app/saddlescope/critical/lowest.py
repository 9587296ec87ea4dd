"""The lowest loss in a view, edges and kinks included, by branch and bound."""

from collections.abc import Sequence

import numpy as np

from saddlescope.arrays import Floats, Mask
from saddlescope.cache import cached
from saddlescope.critical import boxes as bx
from saddlescope.critical.bounds import Bounds
from saddlescope.critical.convex import lowest_point
from saddlescope.critical.results import Lowest, coordinates
from saddlescope.formula.intervals import ULP
from saddlescope.surfaces.formula_surface import FormulaSurface, tape_of
from saddlescope.surfaces.surface import View, sides

WORK = 6_000_000
"""Interval operations. Over data it is ten times that, as each costs less."""
GAP = 1e-9
"""The bound is brought this close to the lowest loss, as a share of its size."""
_PASS = 1_024
"""Boxes in one pass. Fewer would take nearly as long."""
_TRIED = 24
"""Boxes of a pass in which a candidate is tried."""
_POLE_WIDTH = 1e-3
"""A box below this share of the view that still has no bound is taken to lie on a pole."""


def _floors(bounds: Bounds, boxes: Floats, view: View) -> tuple[Floats, Floats, Floats]:
    """The boxes that may hold the lowest point, with a bound for each and the loss at its centre.

    A box that slopes one way throughout is dropped, or shrinks to its side if that is the view's edge.
    """
    shape, count = bounds.landscape, len(boxes)
    centres = bx.centres(boxes)
    lo, hi = bounds.over(
        [shape.loss, shape.outside, *shape.gradient, *bounds.jumps], np.concatenate([boxes, bx.around(centres, 0.0)])
    )
    slopes, jumps = slice(2, 2 + boxes.shape[1]), slice(2 + boxes.shape[1], None)
    unbroken = (hi[:count, 1] == 0) & (lo[:count, jumps] == hi[:count, jumps]).all(axis=1)
    least, most = lo[:count, slopes], hi[:count, slopes]
    radii = np.maximum(centres - boxes[..., 0], boxes[..., 1] - centres)
    fall = (np.maximum(-least, most) * radii).sum(axis=1)
    from_centre = lo[count:, 0] - fall - 8 * ULP * (fall + abs(lo[count:, 0]))
    floors = np.fmax(lo[:count, 0], np.where(unbroken, from_centre, -np.inf))
    rising, falling = (least > 0) & unbroken[:, None], (most < 0) & unbroken[:, None]
    inner = (rising & (boxes[..., 0] > view[::2])) | (falling & (boxes[..., 1] < view[1::2]))
    low, high = np.where(falling, boxes[..., 1], boxes[..., 0]), np.where(rising, boxes[..., 0], boxes[..., 1])
    kept = ~inner.any(axis=1) & (lo[:count, 1] == 0)
    return np.stack([low, high], axis=-1)[kept], floors[kept], np.where(hi[count:, 1] == 0, hi[count:, 0], np.inf)[kept]


def _tiles(boxes: Floats, pieces: int) -> Floats:
    """Unlike `boxes.split`, it leaves no gap in any units, and doesn't cut a side of no width."""
    edges = boxes[..., :1] + bx.widths(boxes)[..., None] * np.linspace(0, 1, pieces + 1)
    edges = np.minimum(edges, boxes[..., 1:])
    edges[..., -1] = boxes[..., 1]
    axes = np.arange(boxes.shape[1])
    corners = np.indices((pieces,) * len(axes)).reshape(len(axes), -1).T
    tiles = np.stack([edges[:, axes, corners], edges[:, axes, corners + 1]], axis=-1)
    return np.asarray(tiles[((bx.widths(boxes)[:, None] > 0) | (corners == 0)).all(axis=2)])


def _roundest(boxes: Floats) -> Floats:
    """The place with the fewest digits in each. A minimum on a kink is often at such a place, and nowhere near it."""
    place = bx.centres(boxes)
    digits = -np.floor(np.log10(bx.widths(boxes)))
    for fewer in (0, 1, 2):
        near = np.round(bx.centres(boxes) * 10 ** (digits - fewer)) / 10 ** (digits - fewer)
        place = np.where((near >= boxes[..., 0]) & (near <= boxes[..., 1]), near, place)
    return place


def _polished(surface: FormulaSurface, place: Floats, view: View) -> Floats:
    """By Newton's method, along the edge if the place is on one."""
    free = (place > view[::2]) & (place < view[1::2])
    if free.all():
        return np.asarray(surface.newton(place, 30).point[0].clip(view[::2], view[1::2]))
    for _ in range(5 * free.any()):
        here = surface.jet(place)
        place = np.where(free, place - here.gradient[0] / np.diagonal(here.hessian[0]), place)
    return np.asarray(place.clip(view[::2], view[1::2]))


def _best(bounds: Bounds, places: Floats) -> tuple[Floats, float]:
    """By the most that each loss can be, so that rounding noise doesn't win. The first wins a tie."""
    shape = bounds.landscape
    lo, hi = bounds.over([shape.loss], bx.around(places, 0.0))
    losses = bounds.surface.losses(places)
    ceilings = np.where(np.isfinite(losses) & np.isfinite(hi[:, 0]), hi[:, 0], np.inf)
    best = int(np.argmin(ceilings))
    sure = np.isfinite(ceilings[best])
    tied = (ceilings <= ceilings[best] + (hi - lo)[best]) & (losses <= losses[best] + 4 * np.spacing(abs(losses[best])))
    best = int(np.argmax(tied)) if tied.any() else best
    return places[best], float(losses[best]) if sure else np.inf


def _most_promising(count: int, *measures: Floats) -> Mask:
    """The lowest by each measure. By bounds alone, a pole would take the whole budget."""
    chosen = np.zeros(len(measures[0]), bool)
    for measure in measures:
        chosen[np.argsort(measure, kind="stable")[: max(1, count // len(measures))]] = True
    return chosen


def _by_branching(bounds: Bounds, view: View) -> tuple[Floats, float, float]:
    surface, d = bounds.surface, bounds.surface.dimension
    rows = len(surface.rows) if surface.rows else 1
    work = WORK * (10 if surface.rows else 1)
    box_cost = 2 * rows * len(tape_of(bounds.landscape.loss, *bounds.landscape.gradient))
    at_once = int(np.clip(work / 8 / box_cost, 2**d, _PASS))
    boxes, floors, heights = np.reshape(view, (1, d, 2)).astype(float), np.array([-np.inf]), np.array([np.inf])
    place, loss, bound, size = bx.centres(boxes)[0], np.inf, np.inf, None
    finest = np.maximum(8 * np.spacing(np.abs(view).max()), 1e-14 * sides(view))
    while len(boxes) and bounds.spent + at_once * box_cost < 1.2 * work:
        chosen = _most_promising(at_once // 2**d, floors, heights) | (len(boxes) * 2**d <= at_once)
        pieces = max(2, min(int((at_once / chosen.sum()) ** (1 / d)), 64))
        new, new_floors, new_heights = _floors(bounds, _tiles(boxes[chosen], pieces), view)
        if len(new):
            tried = new[_most_promising(min(_TRIED, at_once // 4), new_floors, new_heights)]
            centre = _polished(surface, bx.centres(new[np.argmin(new_heights)]), view)
            places = np.vstack([_roundest(tried), place, centre, bx.centres(tried)])
            if (np.nan_to_num(surface.losses(places), nan=np.inf) < loss).any():
                place, loss = _best(bounds, places)
        if size is None and np.isfinite(new_heights).any():
            size = 1e-3 * (float(np.median(new_heights[np.isfinite(new_heights)])) - loss)
        boxes = np.concatenate([boxes[~chosen], new])
        floors = np.concatenate([floors[~chosen], new_floors])
        heights = np.concatenate([heights[~chosen], new_heights])
        done = floors >= loss - GAP * max(abs(loss), min(size or 0.0, 1.0))
        done |= np.isneginf(floors) & (bx.widths(boxes) < _POLE_WIDTH * sides(view)).all(axis=1) & (heights > loss)
        bound = min(bound, floors[done].min(initial=np.inf))
        if (specks := ~done & (bx.widths(boxes) <= finest).all(axis=1)).any():  # such as corners, just shrunk to
            bound = min(bound, _floors(bounds, boxes[specks], view)[1].min(initial=np.inf))
        boxes, floors, heights = (each[~done & ~specks] for each in (boxes, floors, heights))
    return place, loss, min(bound, floors.min(initial=np.inf))


def _of_convex(bounds: Bounds, view: View, minimum: Sequence[float] | None) -> tuple[Floats, float, float]:
    """A convex loss is nowhere below a tangent plane."""
    surface, box = bounds.surface, np.reshape(view, (-1, 2))
    found = lowest_point(surface, bx.centres(box), sides(view) / 2, cuts=120) if minimum is None else np.array(minimum)
    edges = np.where(abs(found[:, None] - box) < 1e-9 * sides(view)[:, None], box, np.nan)
    place = np.where(np.isnan(edges).all(axis=1), found, np.fmax(*edges.T))
    lo, hi = (
        part[0]
        for part in bounds.over([bounds.landscape.loss, *bounds.landscape.gradient], bx.around(place, 0.0)[None])
    )
    falls = (np.stack([lo[1:], hi[1:]])[..., None] * (box - place[:, None])).min(axis=(0, 2))
    whole = bounds.over([bounds.landscape.loss], box[None].astype(float)).lo[0, 0]
    return place, surface.loss(place), max(lo[0] + falls.sum() - 8 * ULP * (abs(lo[0]) - falls.sum()), whole)


@cached(lambda _: 0)
def find_lowest(surface: FormulaSurface, view: View, minimum: tuple[float, ...] | None = None) -> Lowest | None:
    """None if no place with a loss was found. `minimum` is that of a convex loss, if it is known to be in the view."""
    bounds = Bounds(surface)
    with np.errstate(all="ignore"):
        place, loss, bound = _of_convex(bounds, view, minimum) if surface.convex else _by_branching(bounds, view)
    if not np.isfinite(loss):
        return None
    return Lowest(*coordinates(place), loss=loss + 0.0, bound=float(min(bound, loss)) + 0.0 if bound > -1e300 else None)
