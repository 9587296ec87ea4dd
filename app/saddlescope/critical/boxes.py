"""Sets of boxes, as arrays of shape (n, d, 2): the low and the high edge on each axis.

The search keeps them in units of the view, where halving is exact and shared edges are equal.
"""

import numpy as np

from saddlescope.arrays import Floats, Integers

CELLS = 256
"""The view's side, in the cells at which curves are traced."""
_WAYS = np.array([-1.0, 1.0])


def none(dimension: int) -> Floats:
    return np.empty((0, dimension, 2))


def around(centres: Floats, radii: Floats | float) -> Floats:
    return np.asarray(centres[..., None] + np.multiply.outer(radii, _WAYS))


def centres(boxes: Floats) -> Floats:
    return boxes[..., 0] / 2 + boxes[..., 1] / 2


def widths(boxes: Floats) -> Floats:
    return boxes[..., 1] - boxes[..., 0]


def hull(boxes: Floats) -> Floats:
    return np.stack([boxes[..., 0].min(axis=0), boxes[..., 1].max(axis=0)], axis=-1)


def split(boxes: Floats, pieces: int) -> Floats:
    dimension = boxes.shape[1]
    corners = np.indices((pieces,) * dimension).reshape(dimension, -1).T
    size = widths(boxes)[:, None] / pieces
    low = boxes[:, None, :, 0] + corners * size
    return np.stack([low, low + size], axis=-1).reshape(-1, dimension, 2)


def cell_numbers(points: Floats) -> Integers:
    """With a margin, so that the neighbours of a cell are at fixed offsets."""
    cells = np.floor(points * CELLS).astype(np.int64) + CELLS
    return cells[:, 0] + (3 * CELLS * cells[:, 1] if points.shape[1] > 1 else 0)


def _joined(boxes: Floats, axis: int) -> Floats:
    other = boxes[:, 1 - axis] if boxes.shape[1] > 1 else np.zeros((len(boxes), 2))
    order = np.lexsort((boxes[:, axis, 0], other[:, 1], other[:, 0]))
    boxes, other = boxes[order], other[order]
    continues = (other[1:] == other[:-1]).all(axis=1) & (boxes[1:, axis, 0] == boxes[:-1, axis, 1])
    firsts = np.flatnonzero(np.append(True, ~continues))
    joined = boxes[firsts]
    joined[:, axis, 1] = np.maximum.reduceat(boxes[:, axis, 1], firsts)
    return joined


def merged(boxes: Floats) -> Floats:
    """The same region in fewer boxes."""
    count = 0
    while len(boxes) != count:
        count = len(boxes)
        for axis in range(boxes.shape[1]):
            boxes = _joined(boxes, axis)
    return boxes


def coarsened(boxes: Floats) -> Floats:
    """A region that holds the given one, with at most one box in each cell."""
    if not len(boxes):
        return boxes
    cells = cell_numbers(centres(boxes))
    order = np.argsort(cells)
    firsts = np.unique(cells[order], return_index=True)[1]
    low, high = boxes[order, :, 0], boxes[order, :, 1]
    return merged(np.stack([np.minimum.reduceat(low, firsts), np.maximum.reduceat(high, firsts)], axis=-1))


def clusters(boxes: Floats) -> list[Floats]:
    """Groups of boxes that a clear gap separates, the largest first."""
    pending, found = [boxes] if len(boxes) else [], []
    while pending:
        group = pending.pop()
        for axis in range(group.shape[1]):
            group = group[np.argsort(group[:, axis, 0])]
            gaps = group[1:, axis, 0] - np.maximum.accumulate(group[:-1, axis, 1])
            if len(cuts := np.flatnonzero(gaps > 0)):
                pending += np.split(group, cuts + 1)
                break
        else:
            found.append(group)
    return sorted(found, key=lambda group: -widths(hull(group)).max())
