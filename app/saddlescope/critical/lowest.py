"""The lowest loss in a view, edges and kinks included, by branch and bound."""

from collections.abc import Sequence

import numpy as np

from saddlescope.arrays import Floats, Mask
from saddlescope.cache import cached
from saddlescope.critical import boxes as bx
from saddlescope.critical.bounds import Bounds
from saddlescope.critical.results import Lowest, coordinates
from saddlescope.fitting.convex import lowest_point
from saddlescope.formula.intervals import ULP
from saddlescope.surfaces.formula_surface import FormulaSurface, tape_of
from saddlescope.surfaces.surface import View, sides

WORK = 6_000_000
"""Interval operations. Over data it is ten times that, as each costs less."""
GAP = 1e-9
"""The bound is brought this close to the lowest loss, as a share of its size."""
_PASS = 1_024
"""Boxes in one pass. Fewer would take nearly as long."""
_GRADES = 0.03 / 5.0 ** np.arange(8)
_FEWER_DIGITS = np.arange(3)[:, None, None]
_FIRST_LOOK = 256
_MOST_PENDING = 20_000
"""So many open boxes lie along a curve that is level, where more cuts gain little."""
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


def _tiles(boxes: Floats, pieces: int, view: View) -> Floats:
    """Unlike `boxes.split`, it leaves no gap in any units, and doesn't cut a side that is far the shorter."""
    shares = bx.widths(boxes) / sides(view)
    cut = shares > shares.max(axis=1, keepdims=True) / (2 * pieces)
    edges = boxes[..., :1] + bx.widths(boxes)[..., None] * (np.arange(pieces + 1) / pieces)
    edges = np.minimum(edges, boxes[..., 1:])
    edges[..., -1] = boxes[..., 1]
    edges[..., 1] = np.where(cut, edges[..., 1], boxes[..., 1])
    axes = np.arange(boxes.shape[1])
    corners = np.indices((pieces,) * len(axes)).reshape(len(axes), -1).T
    tiles = np.stack([edges[:, axes, corners], edges[:, axes, corners + 1]], axis=-1)
    return np.asarray(tiles[(cut[:, None] | (corners == 0)).all(axis=2)])


def _graded(view: View, place: Floats) -> Floats:
    """Tiles of the view that shrink towards a place, which saves the passes that would close in on it."""
    cuts = []
    for low, high, centre in zip(view[::2], view[1::2], place, strict=True):
        offsets = (high - low) * _GRADES
        edges = np.unique(
            np.concatenate([np.linspace(low, high, 15), centre - offsets, centre + offsets]).clip(low, high)
        )
        cuts.append(np.column_stack([edges[:-1], edges[1:]]))
    corners = np.indices([len(each) for each in cuts]).reshape(len(cuts), -1)
    return np.stack([each[which] for each, which in zip(cuts, corners, strict=True)], axis=1)


def _roundest(boxes: Floats) -> Floats:
    """The place with the fewest digits in each. A minimum on a kink is often at such a place, and nowhere near it."""
    place = bx.centres(boxes)
    per_unit = 10 ** (-np.floor(np.log10(bx.widths(boxes))) - _FEWER_DIGITS)
    nears = np.rint(place * per_unit) / per_unit
    for near, inside in zip(nears, (nears >= boxes[..., 0]) & (nears <= boxes[..., 1]), strict=True):
        place = np.where(inside, near, place)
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


def _surest(bounds: Bounds, places: Floats, losses: Floats) -> tuple[Floats, float]:
    """By the most that each loss can be, so that rounding noise doesn't win. The first wins a tie."""
    shape = bounds.landscape
    lo, hi = bounds.over([shape.loss], bx.around(places, 0.0))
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


def _improved(
    bounds: Bounds, view: View, best: tuple[Floats, float], boxes: Floats, heights: Floats, floor: float = np.nan
) -> tuple[Floats, float]:
    """Try the boxes' roundest places and centres, and Newton's method from the lowest centre if that is promising.

    A loss at the `floor` of the whole view needs no check for rounding noise.
    """
    surface, (place, loss) = bounds.surface, best
    centres = bx.centres(boxes)
    polished = [_polished(surface, centres[np.argmin(heights)], view)] if heights.min() < loss else []
    places = np.vstack([_roundest(boxes), place, *polished, centres])
    losses = surface.losses(places)
    lowest = int(np.argmin(np.where(losses >= floor, losses, np.inf)))
    if 0 <= losses[lowest] - floor <= 1e-12 * (heights.max() - floor) < np.inf:
        return places[lowest], float(losses[lowest])
    return _surest(bounds, places, losses) if (losses + 8 * ULP * abs(losses) < loss).any() else best


def _first_look(bounds: Bounds, view: View, count: int, floor: float) -> tuple[Floats, float, float]:
    """The best of about `count` places by values alone, its loss, and the size that a loss near 0 is judged by."""
    whole = np.reshape(view, (1, -1, 2)).astype(float)
    tiles = bx.split(whole, int(count ** (1 / bounds.surface.dimension)))
    heights = bounds.surface.losses(bx.centres(tiles))
    heights[~np.isfinite(heights)] = np.inf
    tried = _most_promising(min(_TRIED, count // 4), heights)
    place, loss = _improved(bounds, view, (bx.centres(whole)[0], np.inf), tiles[tried], heights[tried], floor)
    finite = np.sort(heights[heights < np.inf])
    return place, loss, min(1.0, 1e-3 * (finite[len(finite) // 2] - loss)) if len(finite) and loss < np.inf else 0.0


def _by_branching(bounds: Bounds, view: View) -> tuple[Floats, float, float]:
    """The lowest place, its loss, and the bound."""
    surface, shape, d = bounds.surface, bounds.landscape, bounds.surface.dimension
    work, rows = (10 * WORK, len(surface.rows)) if surface.rows else (WORK, 1)
    box_cost = 2 * rows * len(tape_of(shape.loss, *shape.gradient))
    at_once = int(np.clip(work / 8 / box_cost, 2**d, _PASS))
    boxes, heights, bound = np.reshape(view, (1, d, 2)).astype(float), np.array([np.inf]), np.inf
    place = _roundest(boxes)[0]
    lo, hi = bounds.over([shape.loss, shape.outside], np.concatenate([boxes, bx.around(place[None], 0.0)]))
    floors = lo[:1, 0]  # for a sum of squares, this is already the proof
    if not hi[1, 1] and lo[1, 0] <= floors[0] and hi[1, 0] - floors[0] <= GAP * min(1.0, 1e-3 * (hi - lo)[0, 0]):
        return place, surface.loss(place), floors[0]
    place, loss, size = _first_look(bounds, view, min(at_once, _FIRST_LOOK), floors[0])
    finest = np.maximum(8 * np.spacing(np.abs(view).max()), 1e-14 * sides(view))
    while True:
        done = floors >= loss - GAP * max(abs(loss), size)
        if done.all():
            return place, loss, min(bound, floors.min(initial=np.inf))
        done |= np.isneginf(floors) & (bx.widths(boxes) < _POLE_WIDTH * sides(view)).all(axis=1) & (heights > loss)
        bound = min(bound, floors[done].min(initial=np.inf))
        if (specks := ~done & (bx.widths(boxes) <= finest).all(axis=1)).any():  # such as corners, just shrunk to
            bound = min(bound, _floors(bounds, boxes[specks], view)[1].min(initial=np.inf))
        boxes, floors, heights = (each[~done & ~specks] for each in (boxes, floors, heights))
        if not 0 < len(boxes) < _MOST_PENDING or bounds.spent > work:
            return place, loss, min(bound, floors.min(initial=np.inf))
        chosen = _most_promising(at_once // 2**d, floors, heights) | (len(boxes) * 2**d <= at_once)
        pieces = max(2, min(int((at_once / chosen.sum()) ** (1 / d)), 64))
        first = at_once == _PASS and (bx.widths(boxes[0]) == sides(view)).all()
        tiles = _graded(view, place) if first else _tiles(boxes[chosen], pieces, view)
        new, new_floors, new_heights = _floors(bounds, tiles, view)
        if len(new) and (shape.may_kink or new_heights.min() < loss):
            tried = _most_promising(min(_TRIED, at_once // 4), new_floors, new_heights)
            place, loss = _improved(bounds, view, (place, loss), new[tried], new_heights[tried])
        boxes = np.concatenate([boxes[~chosen], new])
        floors = np.concatenate([floors[~chosen], new_floors])
        heights = np.concatenate([heights[~chosen], new_heights])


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
