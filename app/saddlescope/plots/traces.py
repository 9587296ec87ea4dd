"""Each layer as one Plotly trace, in a plane or in 3D."""

from typing import Any

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.pictures.layers import Beside, Image, Label, Layer, Lines, Marks, Regions, Symbol, Trail
from saddlescope.plots.draping import draped, heights_at, mesh_of_boxes, mesh_of_cells
from saddlescope.plots.style import Figure, Theme, banded, inert
from saddlescope.surfaces.grids import Grid
from saddlescope.surfaces.surface import View, sides

_SYMBOLS: dict[Symbol, str] = {
    "minimum": "circle",
    "saddle": "x",
    "maximum": "triangle-up-open",
    "unknown": "diamond-open",
    "lowest": "square-open",
    "start": "circle",
    "selection": "circle-open",
}
_GLYPHS: dict[Symbol, str] = {
    "minimum": "●",
    "saddle": "✕",
    "maximum": "△",
    "unknown": "◇",
    "lowest": "□",
    "start": "◎",
    "selection": "○",
}
"""In 3D Plotly has no triangle, so marks are text."""
_POSITIONS: dict[Beside, str] = {
    "top": "top center",
    "bottom": "bottom center",
    "left": "middle left",
    "right": "middle right",
    "centre": "middle center",
}
"""Plotly calls the corners as we do."""
_FARTHEST_VIEWS = 1e4
"""SVG and WebGL can't draw a line to 1e100."""
_RESOLVED_VIEWS = 1e11
"""Between two points that are both farther than this, doubles can't tell where the line crosses the picture."""
_THICKER_IN_3D = 2.4


def _near(values: Floats, edges: View) -> list[float]:
    with np.errstate(all="ignore"):
        return list(np.where(abs(values - edges[0]) <= _FARTHEST_VIEWS * sides(edges), values, np.nan).tolist())


def _within_reach(x: Floats, y: Floats, edges: View) -> Floats:
    """A line's x and y. A point that is too far gives way to a gap, and its segments end where they go out of reach."""
    points, corner, size = np.column_stack([x, y]), np.array(edges[::2]), sides(edges)
    with np.errstate(all="ignore"):
        distances = (abs(points - corner) / size).max(axis=1)
        far = distances > _FARTHEST_VIEWS
        if not far.any():
            return points.T
        backwards = (distances[:-1] > distances[1:])[:, None]  # the nearer end has the digits that count
        near = np.where(backwards, points[1:], points[:-1])
        way = np.where(backwards, -1, 1) * np.diff(points, axis=0)
        crossings = np.sort([(corner + side * _FARTHEST_VIEWS * size - near) / way for side in (-1, 1)], axis=0)
        first, last = np.maximum(0, crossings[0].max(axis=1)), np.minimum(1, crossings[1].min(axis=1))
        ends = near + np.array([first, last])[..., None] * way
        reached = (first < last) & (np.minimum(distances[:-1], distances[1:]) < _RESOLVED_VIEWS)
    entry, leaving = np.where(backwards, ends[::-1], ends)
    points[far] = np.nan
    stops = np.stack([points[:-1], entry, leaving], axis=1)
    kept = np.column_stack([np.ones_like(reached), reached & far[:-1], reached & far[1:]])
    return np.vstack([stops[kept], points[-1:]]).T


def _colorscale(image: Image, theme: Theme) -> list[list[Any]]:
    """One band for each entry of the palette, over the values from -0.5 to its length less 0.5."""
    return banded([theme.tinted(tint.color, tint.strength) for tint in image.palette])


def _common(layer: Layer) -> Figure:
    name = {"name": inert(str(layer.legend or layer.name)), "showlegend": layer.legend is not None}
    return name | {"opacity": layer.opacity, "meta": {"layer": layer.name}}


def _with_losses(trail: Trail) -> tuple[Floats, Floats]:
    """The points whose loss is known, with a row for each axis, and those losses."""
    samples = trail.samples
    return samples.points[:, np.searchsorted(samples.point_steps, samples.reading_steps)], samples.loss


def _trail_look(trail: Trail, color: str, scale: float) -> Figure:
    return {
        "mode": "lines+markers",
        "line": {"color": color, "width": 2.2 * scale, "dash": trail.dash},
        "marker": {"color": color, "size": 4.5 / scale},
    }


def _heatmap(image: Image, theme: Theme) -> Figure:
    x0, x1, y0, y1 = image.box
    rows, columns = image.cells.shape
    y = np.linspace(y0, y1, rows) if rows > 1 else np.array([y0, y1])  # for one row, its two edges
    scale = {"colorscale": _colorscale(image, theme), "zmin": -0.5, "zmax": len(image.palette) - 0.5}
    place = {"x": np.linspace(x0, x1, columns), "y": y, "z": image.cells}
    return {"type": "heatmap", "showscale": False, "hoverinfo": "skip"} | place | scale


def flat_trace(layer: Layer, edges: View, theme: Theme) -> Figure:
    """`edges` are the picture's x0, x1, y0, y1."""
    color = theme.colors[layer.color]
    look: Figure
    match layer:
        case Image():
            return _common(layer) | _heatmap(layer, theme)
        case Trail() if layer.samples.y is None:
            (x,), y = _with_losses(layer)
            look = _trail_look(layer, color, 1.0)
        case Trail():
            x, y = layer.samples.points
            look = _trail_look(layer, color, 1.0)
        case Marks():
            x, y = layer.x, layer.y
            marker: Figure = {"symbol": _SYMBOLS[layer.symbol], "color": color, "size": layer.size}
            if layer.symbol == "start":
                marker |= {"color": theme.colors["page"], "line": {"color": color, "width": 2}}
            if layer.symbol == "minimum":
                marker |= {"line": {"color": theme.colors[layer.edge], "width": layer.size / 8}}
            look = {"mode": "markers", "marker": marker, "cliponaxis": False}
        case Lines():
            x, y = layer.x, layer.y
            look = {
                "mode": "lines",
                "line": {"color": color, "width": layer.width, "dash": layer.dash},
                "hoverinfo": "skip",
            }
        case Regions():
            outlines = np.column_stack([layer.boxes, np.full(len(layer.boxes), np.nan)])
            x, y = outlines[:, [0, 1, 1, 0, 0, 4]].ravel(), outlines[:, [2, 2, 3, 3, 2, 4]].ravel()
            look = {"mode": "none", "fill": "toself", "fillcolor": color, "hoverinfo": "skip"}
        case Label():
            x, y = np.array([layer.x]), np.array([layer.y])
            look = _text(layer, color)
            look["textfont"] |= {"weight": "bold", "shadow": ", ".join([f"0 0 3px {theme.colors['page']}"] * 3)}
    if isinstance(layer, Trail | Lines):
        across, up = _within_reach(x, y, edges).tolist()
    else:
        across, up = _near(x, edges[:2]), _near(y, edges[2:])
    return _common(layer) | {"type": "scatter", "x": across, "y": up} | look


def _text(label: Label, color: str) -> Figure:
    font = {"color": color, "size": 14}
    return {
        "mode": "text",
        "text": [inert(label.text)],
        "textposition": _POSITIONS.get(label.side, label.side),
        "textfont": font,
        "hoverinfo": "skip",
    }


def solid_trace(layer: Layer, grid: Grid, edges: View, theme: Theme) -> Figure:
    """In 3D, where z is the loss. What has no loss of its own lies on the `grid`."""
    color, common = theme.colors[layer.color], _common(layer)
    look: Figure
    match layer:
        case Image():
            scale = {"colorscale": _colorscale(layer, theme), "cmin": -0.5, "cmax": len(layer.palette) - 0.5}
            return common | mesh_of_cells(layer, grid) | scale
        case Regions():
            return common | mesh_of_boxes(layer.boxes, grid) | {"color": color}
        case Trail():
            (x, y), z = _with_losses(layer)
            look = _trail_look(layer, color, _THICKER_IN_3D)
        case Marks():
            x, y, z = layer.x, layer.y, layer.loss
            font = {"color": color, "size": 1.7 * layer.size}
            look = {
                "mode": "text",
                "text": [_GLYPHS[layer.symbol]] * len(x),
                "textposition": "top center",  # in an export, the relief would else bury half of it
                "textfont": font,
            }
            if layer.legend:  # a legend would show "Aa" for the glyph
                key = f'<span style="color:{color}">{_GLYPHS[layer.symbol]}</span> {common["name"]}'
                common["meta"]["key"], common["showlegend"] = key, False
        case Lines():
            x, y, z = draped(layer.x, layer.y, grid)
            look = {
                "mode": "lines",
                "line": {"color": color, "width": _THICKER_IN_3D * layer.width, "dash": layer.dash},
            }
        case Label():
            x, y = np.array([layer.x]), np.array([layer.y])
            z, look = heights_at(x, y, grid), _text(layer, color)
    place = {"x": _near(x, edges[:2]), "y": _near(y, edges[2:]), "z": z.tolist()}
    return common | {"type": "scatter3d"} | place | look
