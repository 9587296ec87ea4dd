"""The minimum of a convex loss. Subdividing would read every row for every box; this reads them 150 times."""

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.surfaces.formula_surface import FormulaSurface
from saddlescope.work import checkpoint


def _cut(corners: Floats, heights: Floats) -> Floats:
    """The part of a polygon where a linear function, given at its corners, is not positive."""
    kept = []
    for i, (corner, height) in enumerate(zip(corners, heights, strict=True)):
        if (heights[i - 1] > 0) != (height > 0):
            kept.append(corner + (corners[i - 1] - corner) * (height / (height - heights[i - 1])))
        if height <= 0:
            kept.append(corner)
    return np.array(kept)


def _centroid(corners: Floats) -> Floats:
    """Of the area: a cut through it takes away at least four ninths."""
    middle: Floats = corners.mean(axis=0)
    if corners.shape[1] == 1:
        return middle
    spokes = corners - middle
    following = np.roll(spokes, -1, axis=0)
    areas = abs(spokes[:, 0] * following[:, 1] - spokes[:, 1] * following[:, 0])
    return middle + areas @ (spokes + following) / (3 * areas.sum()) if areas.sum() > 0 else middle


def lowest_point(surface: FormulaSurface, centre: Floats, reach: Floats, cuts: int = 400) -> Floats:
    """By cutting planes: the minimum is never uphill of a point. Kinks and narrow valleys don't slow that."""
    square = [[-1.0], [1.0]] if len(centre) == 1 else [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]]
    corners = centre + np.array(square) * reach
    for _ in range(cuts):
        checkpoint()
        with np.errstate(all="ignore"):
            centre = _centroid(corners)
            heights = (corners - centre) @ surface.jet(centre).gradient[0]
        if not heights.min() < 0 < heights.max() < np.inf or (np.ptp(corners, axis=0) < 1e-17 * reach).all():
            break
        corners = _cut(corners, heights)
    return centre
