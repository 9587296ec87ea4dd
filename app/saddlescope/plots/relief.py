"""The ground in 3D: a solid, lit surface with its contour lines."""

from dataclasses import replace

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.pictures.frame import isolines
from saddlescope.plots.ground import loss_range, plain_layout, shading
from saddlescope.plots.style import Figure, Theme, packed
from saddlescope.plots.ticks import round_ticks, tick_texts
from saddlescope.scene import Scene
from saddlescope.surfaces.grids import Grid
from saddlescope.surfaces.levels import COUNT, Levels
from saddlescope.text import Message

LIT = {
    "lighting": {"ambient": 0.76, "diffuse": 0.24, "specular": 0.02, "roughness": 0.7, "fresnel": 0.05},
    "lightposition": {"x": -1, "y": 1, "z": 0},
}
_USUAL_CAMERA = {"eye": (-1.08, -1.64, 1.02), "center": (0.0, 0.0, -0.36)}
_PROPORTIONS = {"x": 1.5, "y": 1.35, "z": 0.52}
_LIFT = 0.004
"""Of the height's axis: a line that lay exactly in the surface would be half buried in it."""
_HIGHEST = 1e307
"""Plotly throws if the span of the heights overflows."""
_LINE_POINTS = 12_000
"""WebGL without a GPU can't turn more, so a rougher surface has only some of its contours."""


def _height_axis(scene: Scene, grid: Grid, levels: Levels) -> tuple[Figure, float]:
    """The axis, and the floor: heights are the loss less the floor, which a log axis needs."""
    lowest, first, highest = levels.loss(np.array([0, 1.5, COUNT])).tolist()
    floor = 2 * lowest - first
    if scene.show.plot != "3d_log" or not 0 < first - lowest < highest - floor < np.inf:
        return {"type": "linear", "range": list(loss_range(grid.loss))}, 0.0
    low, high = np.log10([first - lowest, highest - floor])
    places = np.linspace(low, high, 100)
    ticks = round_ticks(places, 10**places + floor, 4)
    axis = {"type": "log", "range": [float(low) - 0.18, float(high)], "tickvals": (ticks - floor).tolist()}
    return axis | {"ticktext": tick_texts(ticks)}, floor


def lifted(heights: Floats, axis: Figure) -> Floats:
    """Just clear of the surface, by about a pixel."""
    lift = _LIFT * (axis["range"][1] - axis["range"][0])
    return np.asarray(heights * 10**lift if axis["type"] == "log" else heights + lift)


def _contours(grid: Grid, levels: Levels) -> Floats:
    """Their x, y and loss."""
    assert grid.y is not None
    losses = levels.loss(np.arange(1.0, COUNT)).tolist()
    lines = [isolines(grid.x, grid.y, grid.loss, [loss]) for loss in losses]
    every = 1 + sum(line.shape[1] for line in lines) // _LINE_POINTS
    placed = [np.vstack([line, np.full(line.shape[1], loss)]) for line, loss in zip(lines, losses, strict=True)]
    return np.hstack(placed[::every])


def relief(scene: Scene, grid: Grid, levels: Levels, theme: Theme) -> Figure:
    grid = replace(grid, loss=np.where(abs(grid.loss) < _HIGHEST, grid.loss, np.nan))
    assert grid.y is not None
    height, floor = _height_axis(scene, grid, levels)
    surface = shading(levels, theme) | LIT
    surface |= {
        "type": "surface",
        "visible": bool(np.isfinite(grid.loss).any()),  # Plotly throws on one without any height
        "x": packed(grid.x),
        "y": packed(grid.y),
        "z": packed(grid.loss - floor),
        "surfacecolor": packed(levels.index(grid.loss), "f4"),
        "cmin": 0,
        "cmax": COUNT,
        "showscale": False,
        "hoverinfo": "skip",
        "contours": {name: {"highlight": False} for name in "xyz"},
    }
    x, y, loss = _contours(grid, levels)
    lines = {"type": "scatter3d", "mode": "lines", "hoverinfo": "skip", "showlegend": False}
    lines |= {"line": {"color": theme.colors["relief_contour"], "width": 1.3}}
    place = {"x": packed(x), "y": packed(y), "z": packed(lifted(loss - floor, height))}
    look: Figure = {"showbackground": False, "gridcolor": theme.colors["grid"], "zeroline": False, "showspikes": False}
    look |= {"tickangle": 0}
    space: Figure = {
        f"{key}axis": look | {"title": {"text": name}, "range": list(scene.view[2 * i : 2 * i + 2]), "nticks": 6}
        for i, (key, name) in enumerate(zip("xy", scene.axes, strict=True))
    }
    space["zaxis"] = look | height | {"title": {"text": str(Message("page.loss"))}, "nticks": 5}
    camera = _USUAL_CAMERA | ({"eye": scene.show.camera} if scene.show.camera else {})
    space["camera"] = {part: dict(zip("xyz", point, strict=True)) for part, point in camera.items()}
    space["aspectratio"] = _PROPORTIONS
    return {
        "data": [surface, lines | place],
        "layout": plain_layout(theme) | {"scene": space, "meta": {"floor": floor}},
    }
