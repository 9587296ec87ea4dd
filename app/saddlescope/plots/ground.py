"""The ground, which is the surface under a picture's layers: contours, or a curve."""

from typing import Any

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.plots.style import CONTOUR_OPACITY, FONT, Figure, Theme, banded, packed
from saddlescope.plots.ticks import round_ticks, tick_texts
from saddlescope.scene import Scene
from saddlescope.surfaces.grids import Grid
from saddlescope.surfaces.levels import COUNT, Levels
from saddlescope.text import Message

_TICKS = 7


def shading(levels: Levels, theme: Theme) -> Figure:
    """The colours of the level indices, and their bar."""
    varies = bool(levels.losses[0] < levels.losses[-1])
    ticks = round_ticks(levels.indices, levels.losses, _TICKS) if varies else np.empty(0)
    bar = {
        "tickvals": levels.index(ticks).tolist(),
        "ticktext": tick_texts(ticks),
        "ticks": "outside",
        "ticklen": 3,
        "thickness": 11,
        "outlinewidth": 0,
        "xpad": 6,
        "title": {"text": str(Message("page.loss"))},
    }
    return {"colorscale": banded(theme.bands()), "colorbar": bar, "showscale": varies}


def _axis(name: str, edges: Any, theme: Theme) -> Figure:
    look = {
        "showgrid": False,
        "zeroline": False,
        "ticks": "outside",
        "ticklen": 3,
        "tickcolor": theme.colors["muted"],
        "exponentformat": "power",
    }
    return look | {"title": {"text": name, "standoff": 4}, "range": list(edges), "nticks": 10}


def plain_layout(theme: Theme) -> Figure:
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
    trace = shading(levels, theme) | {
        "type": "contour",
        "x": packed(grid.x),
        "y": packed(grid.y),
        "z": packed(levels.index(grid.loss), "f4"),
        "autocontour": False,
        "contours": {"start": 1, "end": COUNT - 1, "size": 1},
        "zmin": 0,
        "zmax": COUNT,
        "line": {"color": theme.translucent("contour", CONTOUR_OPACITY), "width": 0.8},
        "connectgaps": False,
        "hoverinfo": "skip",
    }
    axes = {"xaxis": _axis(scene.axes[0], scene.view[:2], theme), "yaxis": _axis(scene.axes[1], scene.view[2:], theme)}
    return {"data": [trace], "layout": plain_layout(theme) | axes}


def curve(scene: Scene, grid: Grid, theme: Theme) -> Figure:
    low, high = loss_range(grid.loss)
    loss = grid.loss[0].copy()
    across_a_pole = ((loss[:-1] > high) & (loss[1:] < low)) | ((loss[:-1] < low) & (loss[1:] > high))
    loss[1:][across_a_pole] = np.nan
    trace: Figure = {"type": "scatter", "mode": "lines", "x": packed(grid.x), "y": packed(loss)}
    trace |= {"line": {"color": theme.colors["muted"], "width": 2}, "showlegend": False, "hoverinfo": "skip"}
    height = _axis(str(Message("page.loss")), (low, high), theme) | {
        "fixedrange": True,
        "showgrid": True,
        "gridcolor": theme.colors["grid"],
    }
    return {
        "data": [trace],
        "layout": plain_layout(theme) | {"xaxis": _axis(scene.axes[0], scene.view, theme), "yaxis": height},
    }


def step_axes(last_step: int, values: Floats, theme: Theme) -> Figure:
    """In place of a ground, for a chart of some values against the step."""
    across = _axis(str(Message("page.step")), (0, max(1, last_step)), theme)
    up = _axis("", loss_range(values), theme) | {"showgrid": True, "gridcolor": theme.colors["grid"]}
    return {"data": [], "layout": plain_layout(theme) | {"xaxis": across, "yaxis": up, "meta": {"equal_scales": False}}}
