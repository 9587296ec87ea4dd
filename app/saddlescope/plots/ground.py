"""The ground, which is the surface under a picture's layers: contours, a curve, or a relief in 3D."""

import re
from typing import Any

import numpy as np
from contourpy import contour_generator

from saddlescope.arrays import Floats, rounded
from saddlescope.plots.style import FONT, Figure, Theme, packed
from saddlescope.scene import Scene
from saddlescope.surfaces.grids import Grid
from saddlescope.surfaces.levels import COUNT, Levels
from saddlescope.text import Message

RELIEF_OPACITY = 0.72
"""What lies behind a hill shows through it."""
_USUAL_EYE = (-0.85, -1.6, 1.3)


def _labels(values: Floats) -> list[str]:
    """With just enough digits to tell them apart."""
    digits = next((n for n in range(2, 16) if len({f"{value:.{n}g}" for value in values}) == len(values)), 2)
    texts = (f"{rounded(value, digits):.{max(digits, 5)}g}" for value in values)
    return [re.sub(r"e\+?(-?)0*", r"e\1", text).replace("-", "−") for text in texts]


def _shading(levels: Levels, theme: Theme) -> Figure:
    ticks = np.arange(1.0, COUNT, 4)
    bar = {
        "tickvals": ticks.tolist(),
        "ticktext": _labels(levels.loss(ticks)),
        "thickness": 7,
        "len": 0.55,
        "outlinewidth": 0,
    }
    return {
        "colorscale": [[i / (len(theme.landscape) - 1), color] for i, color in enumerate(theme.landscape)],
        "colorbar": bar | {"xpad": 8, "title": {"text": str(Message("page.loss"))}},
        "showscale": bool(levels.losses[0] < levels.losses[-1]),
    }


def _axis(name: str, edges: Any, theme: Theme) -> Figure:
    look = {
        "showgrid": False,
        "zeroline": False,
        "ticks": "outside",
        "ticklen": 3,
        "tickcolor": theme.line,
        "exponentformat": "power",
    }
    return look | {"title": {"text": name, "standoff": 4}, "range": list(edges), "nticks": 10}


def _layout(theme: Theme) -> Figure:
    clear = "rgba(0,0,0,0)"
    return {
        "font": {"family": FONT, "color": theme.colors["muted"], "size": 12},
        "paper_bgcolor": clear,
        "plot_bgcolor": clear,
    }


def loss_range(loss: Floats) -> tuple[float, float]:
    """The losses that an axis shows: all of them, unless a pole would flatten the rest."""
    known = loss[np.isfinite(loss)]
    low, near_low, near_high, high = np.quantile(known / 4, [0, 0.03, 0.97, 1]) if len(known) else np.zeros(4)
    reach = 2 * (near_high - near_low) or np.inf
    low, high = max(low, near_low - reach), min(high, near_high + reach)
    margin = 0.06 * (high - low) or 0.25 * max(1.0, abs(low))
    return 4 * float(low - margin), 4 * float(high + margin)


def contour(scene: Scene, grid: Grid, levels: Levels, theme: Theme) -> Figure:
    assert grid.y is not None
    trace = _shading(levels, theme) | {
        "type": "contour",
        "x": packed(grid.x),
        "y": packed(grid.y),
        "z": packed(levels.index(grid.loss), "f4"),
        "autocontour": False,
        "contours": {"start": 1, "end": COUNT - 1, "size": 1},
        "zmin": 0,
        "zmax": COUNT,
        "line": {"color": theme.line, "width": 0.7},
        "connectgaps": False,
        "hoverinfo": "skip",
    }
    axes = {"xaxis": _axis(scene.axes[0], scene.view[:2], theme), "yaxis": _axis(scene.axes[1], scene.view[2:], theme)}
    return {"data": [trace], "layout": _layout(theme) | axes}


def with_gaps_covered(figure: Figure, grid: Grid, levels: Levels, theme: Theme) -> Figure:
    """The same `contour`, but drawn ten times sooner: Plotly spends a second on filling gaps that it then hides."""
    index = levels.index(grid.loss)
    gaps = np.isnan(index)
    if not gaps.any():
        return figure
    # One more cell of ground all around, so that the drop to 0 lies under the cover.
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(index, 1, "edge"), (3, 3))
    filled = np.where(gaps, np.nan_to_num(np.fmax.reduce(windows, axis=(2, 3))), index)
    outlines: Any = contour_generator(grid.x, grid.y, 1.0 * gaps, fill_type="ChunkCombinedOffset").filled(0.5, 2)
    (points,), (offsets,) = outlines
    x, y = np.insert(points, offsets[1:-1].astype(int), np.nan, axis=0).T
    cover = {"type": "scatter", "mode": "none", "x": packed(x), "y": packed(y), "hoverinfo": "skip"}
    cover |= {"fill": "toself", "fillcolor": theme.colors["page"]}
    return figure | {"data": [figure["data"][0] | {"z": packed(filled, "f4")}, cover]}


def curve(scene: Scene, grid: Grid, theme: Theme) -> Figure:
    low, high = loss_range(grid.loss)
    loss = grid.loss[0].copy()
    across_a_pole = ((loss[:-1] > high) & (loss[1:] < low)) | ((loss[:-1] < low) & (loss[1:] > high))
    loss[1:][across_a_pole] = np.nan
    trace: Figure = {"type": "scatter", "mode": "lines", "x": packed(grid.x), "y": packed(loss), "hoverinfo": "skip"}
    trace |= {"line": {"color": theme.colors["muted"], "width": 2}, "showlegend": False}
    height = _axis(str(Message("page.loss")), (low, high), theme) | {
        "fixedrange": True,
        "showgrid": True,
        "gridcolor": theme.landscape[2],
    }
    return {
        "data": [trace],
        "layout": _layout(theme) | {"xaxis": _axis(scene.axes[0], scene.view, theme), "yaxis": height},
    }


def relief(scene: Scene, grid: Grid, levels: Levels, theme: Theme) -> Figure:
    """Heights are the loss less `layout.meta.floor`, which a log axis needs."""
    assert grid.y is not None
    low, high = loss_range(grid.loss)
    height: Figure = {"range": [low, high]}
    floor = 0.0
    if scene.show.plot == "3d_log" and levels.losses[0] < levels.losses[-1]:
        lowest, first, highest = levels.loss(np.array([0, 1.5, COUNT]))
        floor = float(2 * lowest - first)
        ticks = np.geomspace(first - lowest, highest - floor, 6)
        height = {
            "type": "log",
            "range": np.log10([ticks[0] / 1.5, ticks[-1]]).tolist(),
            "tickvals": ticks.tolist(),
            "ticktext": _labels(ticks + floor),
        }
    trace = _shading(levels, theme) | {
        "type": "surface",
        "x": packed(grid.x),
        "y": packed(grid.y),
        "z": packed(grid.loss - floor),
        "showscale": False,
        "surfacecolor": packed(levels.index(grid.loss), "f4"),
        "hoverinfo": "skip",
        "opacity": RELIEF_OPACITY,
        "colorscale": [[0, theme.colors["basin0"]], [1, theme.colors["basin4"]]],
        "lighting": {"ambient": 0.75, "diffuse": 0.45, "specular": 0.02},
        "contours": {
            name: {"show": name != "z", "color": theme.line, "width": 1, "highlight": False} for name in "xyz"
        },
    }
    look = {"showbackground": False, "gridcolor": theme.line, "zeroline": False, "showspikes": False}
    axes = {
        f"{key}axis": look | {"title": {"text": name}, "range": list(scene.view[2 * i : 2 * i + 2])}
        for i, (key, name) in enumerate(zip("xy", scene.axes, strict=True))
    }
    eye = dict(zip("xyz", scene.show.camera or _USUAL_EYE, strict=True))
    space = axes | {
        "zaxis": look | height | {"title": {"text": str(Message("page.loss"))}},
        "aspectratio": {"x": 1.2, "y": 1.2, "z": 0.65},
    }
    return {
        "data": [trace],
        "layout": _layout(theme)
        | {
            "scene": space | {"camera": {"eye": eye, "center": {"z": -0.25}}},
            "meta": {"floor": floor},
        },
    }


def ground(scene: Scene, grid: Grid, levels: Levels, theme: Theme) -> Figure:
    if grid.y is None:
        return curve(scene, grid, theme)
    return (contour if scene.show.plot == "flat" else relief)(scene, grid, levels, theme)


def step_axes(last_step: int, values: Floats, theme: Theme) -> Figure:
    """In place of a ground, for a chart of some values against the step."""
    across = _axis(str(Message("page.step")), (0, max(1, last_step)), theme)
    up = _axis("", loss_range(values), theme) | {"showgrid": True, "gridcolor": theme.landscape[2]}
    return {"data": [], "layout": _layout(theme) | {"xaxis": across, "yaxis": up, "meta": {"equal_scales": False}}}
