"""Layers that cover the view: descent arrows, curvature, and basins."""

from collections.abc import Sequence

import numpy as np

from saddlescope.analysis.basins import FAILED, UNSETTLED, Basins, Target
from saddlescope.arrays import Floats, Integers, rounded
from saddlescope.pictures.frame import Frame, isolines
from saddlescope.pictures.layers import Image, Label, Layer, Lines, Tint
from saddlescope.surfaces.grids import Grid
from saddlescope.surfaces.levels import COUNT, Levels
from saddlescope.text import Message

BASIN_COLORS = 8
_SHADES = 12
"""Of each basin's colour, from the quickest arrival to the slowest."""
_PALEST = 0.38
_LONGEST_ARROW = 0.036
_CURVATURE_STRENGTH = 0.5
_HELD_OUT_LEVELS = range(1, COUNT, 3)


def descent_arrows(points: Floats, gradients: Floats, frame: Frame) -> Lines:
    """Each points downhill, and is longer where the slope is steeper than elsewhere. The arrays have a row for each."""
    slopes = np.hypot(*gradients.T)
    sloping = np.isfinite(slopes) & (slopes > 0)
    ranks = np.argsort(np.argsort(slopes[sloping])) / max(1, sloping.sum())
    half = frame.scaled(-gradients[sloping] / slopes[sloping, None], _LONGEST_ARROW / 2 * (0.4 + 0.6 * ranks))
    x, y = frame.arrows(points[sloping] - half, points[sloping] + half, head=0.012)
    return Lines(name="arrows", x=x, y=y, width=0.9, color="muted", opacity=0.7)


def held_out_layers(grid: Grid, levels: Levels) -> list[Layer]:
    """Some contours of the held-out loss, or with one parameter its curve."""
    if not np.isfinite(grid.loss).any():
        return []
    heights = levels.index(grid.loss)
    x, y = (grid.x, grid.loss[0]) if grid.y is None else isolines(grid.x, grid.y, heights, _HELD_OUT_LEVELS)
    legend = Message("page.held_out_loss")
    return [Lines(name="held out", x=x, y=y, width=1.3, dash="dash", color="held_out", legend=legend)]


def _box(frame: Frame) -> tuple[float, float, float, float]:
    x0, x1, y0, y1 = frame.edges
    return (x0, x1, y0, y1) if frame.planar else (x0, x1, *frame.full_height())


def curvature_image(lowest: Floats, highest: Floats, frame: Frame) -> Image:
    """From the least and the greatest eigenvalue on a grid, which are NaN where the loss is not defined."""
    rounding = 1e-13 * np.maximum(-lowest, highest)
    down, up = lowest < -rounding, highest > rounding
    palette = [Tint(name, _CURVATURE_STRENGTH) for name in ("page", "saddle_shaped", "convex", "concave")]
    cells = np.select([down & up, up, down], [1, 2, 3], default=0)
    caption = Message("page.picture_curvature")
    return Image(name="curvature", box=_box(frame), cells=cells, palette=palette, caption=caption)


def _place_key(target: Target) -> tuple[float, ...]:
    """The same for a target of a coarse map and of a fine one."""
    return tuple(0.0 if abs(value) < 1e-9 else rounded(value, 4) for value in (target.x, target.y or 0.0))


def target_colors(basins: Basins, earlier: Sequence[Basins]) -> Integers:
    """A number below BASIN_COLORS for each target. One that an `earlier` map has keeps its colour from there."""
    order: dict[tuple[float, ...], int] = {}
    for targets in (each.targets for each in (*earlier, basins)):
        for target in sorted(targets, key=lambda target: -target.share):
            order.setdefault(_place_key(targets[target.group]), len(order))
    numbers = [order[_place_key(basins.targets[target.group])] for target in basins.targets]
    return np.array([number % BASIN_COLORS for number in numbers], int)


def basin_layers(basins: Basins, colors: Integers, frame: Frame, *, pane: int, title: str, color: str) -> list[Layer]:
    """The map, paler where a run takes longer, and the run's name in its corner."""
    strengths = np.linspace(1, _PALEST, _SHADES).round(3).tolist()
    palette = [Tint(f"basin{number}", strength) for number in range(BASIN_COLORS) for strength in strengths]
    shades = np.rint((_SHADES - 1) * basins.arrival / max(1, basins.arrival.max())).astype(int)
    arrived = basins.cells >= 0
    cells = np.select([basins.cells == FAILED, basins.cells == UNSETTLED], [len(palette), len(palette) + 1])
    cells[arrived] = _SHADES * colors[basins.cells[arrived]] + shades[arrived]
    palette += [Tint("failed"), Tint("unsettled")]
    caption = Message("page.picture_basins")
    x, y = np.array(frame.edges[::2]) + 0.005 * frame.unit
    return [
        Image(name="basins", box=_box(frame), cells=cells, palette=palette, caption=caption, panes=(pane,)),
        Label(name="basins title", x=x, y=y, text=title, side="top right", color=color, panes=(pane,)),
    ]
