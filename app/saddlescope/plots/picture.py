"""The whole scene as real traces: for slides, notebooks and the offline page, where there is no canvas."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from saddlescope.analysis.thinning import thinned
from saddlescope.arrays import Floats
from saddlescope.critical.results import CriticalSet
from saddlescope.optimize.runs import Track
from saddlescope.plots.style import Figure, Theme, inert, run_colors, run_titles
from saddlescope.scene import Scene
from saddlescope.surfaces.surface import sides
from saddlescope.text import Message

FRAMES = 50
_SYMBOLS = {"minimum": "circle", "saddle": "x", "maximum": "triangle-up-open", "unknown": "diamond-open"}
_SYMBOLS_3D = _SYMBOLS | {"saddle": "cross", "maximum": "square-open"}


class Painter:
    """Puts points into a figure's space, whichever of the three it is."""

    def __init__(self, scene: Scene, figure: Figure) -> None:
        self.scene = scene
        self.floor: float | None = figure["layout"].get("meta", {}).get("floor")

    def trace(self, name: str, points: Floats, **look: Any) -> Figure:
        """`points` has a row for each axis."""
        surface, view = self.scene.surface, self.scene.view
        values = list(points)
        if len(values) == 1 or self.floor is not None:
            values.append(surface.sample([surface.landscape.checked_loss], points.T)[0] - (self.floor or 0.0))
        far = (abs(points.T - view[::2]) > 1e4 * sides(view)).any(axis=1)  # SVG can't draw a line to 1e100
        place = {key: np.where(far, np.nan, row).tolist() for key, row in zip("xyz", values, strict=False)}
        return {"type": "scatter" if self.floor is None else "scatter3d", "name": name, **place, **look}


def _critical(painter: Painter, found: CriticalSet, theme: Theme) -> list[Figure]:
    traces = []
    flat = painter.floor is None
    for kind, symbol in (_SYMBOLS if flat else _SYMBOLS_3D).items():
        if places := [point.place for point in found.points if point.kind == kind]:
            marker = {
                "symbol": symbol,
                "color": theme.mark,
                "size": (10 if len(places) < 40 else 5) / (1 if flat else 3),
            }
            traces.append(
                painter.trace(str(Message(f"kind.{kind}")), np.array(places).T, mode="markers", marker=marker)
            )
    for i, curve in enumerate(found.curves):
        line = {"color": theme.mark, "width": 2, "dash": "solid" if curve.kind == "minimum" else "dot"}
        first = all(other.kind != curve.kind for other in found.curves[:i])
        traces.append(
            painter.trace(
                str(Message(f"curve.{curve.kind}")),
                np.array([curve.x, curve.y]),
                mode="lines",
                line=line,
                showlegend=first,
            )
        )
    return traces


def _run_traces(
    painter: Painter, tracks: Iterable[tuple[int, Track]], theme: Theme, until: Sequence[int]
) -> list[list[Figure]]:
    """For each step in `until`, one trace for each run."""
    titles, colors = run_titles(painter.scene), run_colors(painter.scene)
    frames: list[list[Figure]] = [[] for _ in until]
    for index, track in tracks:
        points = track.points[:, : max(until) + 1]
        kept = thinned(list(points), 4_000 if len(until) == 1 else 600)
        steps = np.arange(points.shape[1]) if kept is None else kept
        color, flat = theme.runs[colors[index]], painter.floor is None
        look = {
            "line": {"color": color, "width": 2.2 if flat else 5},
            "marker": {"color": color, "size": 4.5 if flat else 2},
        }
        whole = painter.trace(inert(titles[index]), points[:, steps], mode="lines+markers", **look)
        for frame, last in zip(frames, until, strict=True):
            count = int(np.searchsorted(steps, last, "right"))
            frame.append(whole | {key: whole[key][:count] for key in "xyz" if key in whole})
    return frames


def _controls(steps: Sequence[int]) -> Figure:
    def go(frames: list[str | None] | None, milliseconds: int) -> list[Any]:
        return [
            frames,
            {"mode": "immediate", "frame": {"duration": milliseconds, "redraw": True}, "transition": {"duration": 0}},
        ]

    buttons = [
        {"label": "▶", "method": "animate", "args": go(None, 80)},
        {"label": "❚❚", "method": "animate", "args": go([None], 0)},
    ]
    stops = [{"label": str(step), "method": "animate", "args": go([str(step)], 0)} for step in steps]
    slider = {
        "steps": stops,
        "active": len(stops) - 1,
        "x": 0.12,
        "len": 0.88,
        "y": -0.06,
        "currentvalue": {"prefix": f"{Message('page.step')} "},
    }
    return {
        "updatemenus": [
            {
                "type": "buttons",
                "direction": "left",
                "buttons": buttons,
                "x": 0,
                "xanchor": "left",
                "y": -0.12,
                "showactive": False,
            }
        ],
        "sliders": [slider],
    }


def picture(
    scene: Scene,
    figure: Figure,
    tracks: Iterable[tuple[int, Track]],
    found: CriticalSet | None,
    theme: Theme,
    animate: bool,
) -> Figure:
    """`figure` is the ground. `tracks` are the visible runs, each with its index."""
    painter = Painter(scene, figure)
    last = scene.steps if animate or scene.show.step is None else scene.show.step
    until = sorted({round(last * (i / FRAMES) ** 1.5) for i in range(FRAMES + 1)}) if animate else [last]
    frames = _run_traces(painter, tracks, theme, until)
    ring = {"size": 12 if painter.floor is None else 5, "color": theme.page, "line": {"color": theme.mark, "width": 2}}
    start = painter.trace(str(Message("page.start")), np.array([scene.start]).T, mode="markers", marker=ring)
    data = [*figure["data"], *frames[-1], *(_critical(painter, found, theme) if found else []), start]
    title = f"L = {scene.text}" if scene.f else f"ŷ = {scene.text}, {Message(f'loss.{scene.loss}')}"
    title += "".join(f", {name} = {value:g}" for name, value in scene.constants.items())
    layout = figure["layout"] | {
        "title": {
            "text": inert(title if len(title) < 90 else title[:88] + "…"),
            "x": 0.05,
            "font": {"color": theme.mark, "size": 18},
        },
        "paper_bgcolor": theme.page,
        "plot_bgcolor": theme.page,
        "template": {},
        "margin": {"l": 60, "r": 20, "t": 56, "b": 50},
        "showlegend": True,
        "legend": {"x": 1.01, "y": 1, "font": {"color": theme.mark, "size": 14}},
    }
    if "colorbar" in data[0]:
        data[0] = data[0] | {"colorbar": data[0]["colorbar"] | {"y": 0, "yanchor": "bottom", "len": 0.4, "x": 1.01}}
    if painter.floor is None and len(scene.axes) == 2 and 0.4 < np.divide(*sides(scene.view)) < 3:
        layout["xaxis"] = layout["xaxis"] | {"constrain": "domain"}
        layout["yaxis"] = layout["yaxis"] | {"constrain": "domain", "scaleanchor": "x"}
    if not animate:
        return {"data": data, "layout": layout}
    moving = list(range(1, len(frames[0]) + 1))
    films = [{"name": str(step), "data": frame, "traces": moving} for step, frame in zip(until, frames, strict=True)]
    return {"data": data, "layout": layout | _controls(until), "frames": films}
