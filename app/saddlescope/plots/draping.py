"""Laying flat shapes on the 3D surface."""

import numpy as np

from saddlescope.arrays import Floats, Integers
from saddlescope.pictures.layers import Image
from saddlescope.plots.relief import LIT
from saddlescope.plots.style import Figure, packed
from saddlescope.surfaces.grids import Grid

_MESH_SIDE = 96
"""An image is drawn with at most this many cells a side: WebGL without a GPU can't turn more."""
_LINE_POINTS, _MOST_PIECES = 2_000, 8
"""A line with few points has each segment cut up, so that it follows the surface."""


def heights_at(x: Floats, y: Floats, grid: Grid) -> Floats:
    """Between the grid's losses, as the drawn surface is. NaN outside it."""
    assert grid.y is not None
    column, row = (
        np.interp(at, ticks, np.arange(len(ticks)), np.nan, np.nan) for at, ticks in ((x, grid.x), (y, grid.y))
    )
    inside = np.isfinite(column + row)
    i, j = (np.minimum(np.where(inside, index, 0).astype(int), len(grid.x) - 2) for index in (column, row))
    across, up = column - i, row - j
    with np.errstate(all="ignore"):
        below, above = ((1 - across) * grid.loss[k, i] + across * grid.loss[k, i + 1] for k in (j, j + 1))
        return np.asarray((1 - up) * below + up * above)


def draped(x: Floats, y: Floats, grid: Grid) -> tuple[Floats, Floats, Floats]:
    pieces = min(_MOST_PIECES, _LINE_POINTS // max(1, len(x)))
    if pieces > 1 and len(x) > 1:
        shares = np.arange(1, pieces) / pieces
        x, y = (
            np.append(np.column_stack([each[:-1], each[:-1, None] + np.diff(each)[:, None] * shares]), each[-1])
            for each in (x, y)
        )
    return x, y, heights_at(x, y, grid)


def _mesh(x: Floats, y: Floats, quads: Integers, grid: Grid, colors: Integers | None = None) -> Figure:
    """`quads` has a row of four corners for each. Those with a corner that has no loss are left out."""
    z = heights_at(x, y, grid)
    whole = np.isfinite(z[quads]).all(axis=1)
    triangles = np.concatenate([quads[whole][:, [0, 1, 2]], quads[whole][:, [0, 2, 3]]])
    mesh: Figure = {"type": "mesh3d", "x": packed(x), "y": packed(y), "hoverinfo": "skip"}
    mesh |= {"z": np.where(np.isfinite(z), z, z[np.isfinite(z)].max(initial=0.0)).tolist()}
    mesh |= {key: packed(corners, "i4") for key, corners in zip("ijk", triangles.T, strict=True)}
    mesh |= LIT
    if colors is not None:
        mesh |= {"intensity": packed(np.tile(colors[whole], 2), "f4"), "intensitymode": "cell", "showscale": False}
    return mesh


def mesh_of_boxes(boxes: Floats, grid: Grid) -> Figure:
    assert grid.y is not None
    x = boxes[:, [0, 1, 1, 0]].ravel().clip(grid.x[0], grid.x[-1])
    y = boxes[:, [2, 2, 3, 3]].ravel().clip(grid.y[0], grid.y[-1])
    return _mesh(x, y, np.arange(len(x)).reshape(-1, 4), grid)


def mesh_of_cells(image: Image, grid: Grid) -> Figure:
    x0, x1, y0, y1 = image.box
    side = min(_MESH_SIDE, len(image.cells))
    x, y = np.meshgrid(np.linspace(x0, x1, side + 1), np.linspace(y0, y1, side + 1))
    corners = np.arange(x.size).reshape(x.shape)
    quads = np.stack([corners[:-1, :-1], corners[:-1, 1:], corners[1:, 1:], corners[1:, :-1]], axis=-1)
    nearest = np.rint((np.arange(side) + 0.5) / side * (len(image.cells) - 1)).astype(int)
    return _mesh(x.ravel(), y.ravel(), quads.reshape(-1, 4), grid, image.cells[np.ix_(nearest, nearest)].ravel())
