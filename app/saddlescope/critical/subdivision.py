"""Cutting boxes until each is settled by proof, is too small, or the budget is spent. The low ground comes first."""

from typing import NamedTuple

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.critical import boxes as bx
from saddlescope.critical.area import Area
from saddlescope.critical.proof import Proved, examine, polish
from saddlescope.surfaces.formula_surface import tape_of

WORK = 70_000_000
"""Interval operations: about a second."""
MOST_POINTS = 5_000
SMALLEST = 2.0**-42
CROWD = 300
"""This many open boxes in one cell mean rounding noise or a curve: more cuts won't settle them."""
_BATCH = 4_096
_MOST_PENDING = 100_000
"""Beyond this, ordering the boxes would cost more than examining them."""


class Outcome(NamedTuple):
    """What became of some boxes. Those that are proved to hold nothing are gone."""

    proved: list[Proved]
    flat: Floats
    level: Floats
    stuck: Floats
    """Open, and can't be cut further."""
    unreached: Floats


def _pieces(parents: Floats, box_cost: int, smallest: float) -> int:
    """With few boxes a pass costs the same whatever their number, so cut finer."""
    pieces, width = 2, bx.widths(parents).min()
    most = min(1024, 250_000 / box_cost)
    while len(parents) * (2 * pieces) ** parents.shape[1] <= most and width / pieces > smallest:
        pieces *= 2
    return pieces


def subdivide(area: Area, boxes: Floats, smallest: float, share: float, most_points: int = MOST_POINTS) -> Outcome:
    """Goes on until `area.bounds` has spent that share of the work, or has proved about `most_points`."""
    surface, shape, d = area.surface, area.bounds.landscape, area.surface.dimension
    box_cost = 2 * len(tape_of(*shape.gradient, *shape.hessian)) * (len(surface.rows) if surface.rows else 1)
    smallest = max(smallest, float((256 * np.spacing(abs(area.origin) + area.scale) / area.scale).max()))
    proved: list[Proved] = []
    flat, level, stuck = [bx.none(d)], [bx.none(d)], [bx.none(d)]
    heights = np.zeros(len(boxes))
    while 0 < len(boxes) < _MOST_PENDING and len(proved) < most_points:
        room = min(_BATCH, int(share * WORK - area.bounds.spent) // box_cost) // 2**d
        if room < 1:
            break
        order = np.argsort(heights, kind="stable")
        parents, boxes, heights = boxes[order[:room]], boxes[order[room:]], heights[order[room:]]
        parts = bx.split(parents, _pieces(parents, box_cost, smallest))
        low, high = area.place(parts[..., 0]), area.place(parts[..., 1])
        parts = parts[((high >= area.view[::2]) & (low <= area.view[1::2])).all(axis=1)]
        centres, radii = area.place(bx.centres(parts)), bx.widths(parts) / 2 * area.scale
        found = examine(area.bounds, centres, radii)
        polished, roots = polish(surface, found, centres, radii)
        proved += roots
        flat.append(parts[found.flat])
        level.append(parts[found.level])
        left = ~(found.empty | found.flat | found.level | polished)
        parts = parts[left]
        _, cell, crowd = np.unique(bx.cell_numbers(bx.centres(parts)), return_inverse=True, return_counts=True)
        done = (bx.widths(parts)[:, 0] <= np.where(found.faint[left], 1 / bx.CELLS, smallest)) | (crowd[cell] > CROWD)
        stuck.append(parts[done])
        boxes, heights = np.concatenate([boxes, parts[~done]]), np.concatenate([heights, found.loss[left][~done]])
    return Outcome(proved, np.concatenate(flat), np.concatenate(level), np.concatenate(stuck), boxes)
