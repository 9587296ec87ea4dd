"""A whole picture as a Plotly figure: for slides, notebooks and the offline page, where there is no canvas."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from saddlescope.pictures.layers import Image, Layer
from saddlescope.plots.style import Figure, Theme, inert
from saddlescope.text import Message

_LONGEST_TITLE = 90
_PANE_DOMAINS = ([0, 0.47], [0.53, 1])

Key = tuple[str, int]
"""A layer's name, and a pane."""


def _controls(steps: Sequence[int], active: int) -> Figure:
    def go(frames: list[str | None] | None, milliseconds: int) -> list[Any]:
        timing = {"frame": {"duration": milliseconds, "redraw": True}, "transition": {"duration": 0}}
        return [frames, {"mode": "immediate"} | timing]

    buttons = [
        {"label": "▶", "method": "animate", "args": go(None, 80)},
        {"label": "❚❚", "method": "animate", "args": go([None], 0)},
    ]
    menu = {"type": "buttons", "direction": "left", "buttons": buttons, "showactive": False}
    stops = [{"label": str(step), "method": "animate", "args": go([str(step)], 0)} for step in steps]
    slider = {"steps": stops, "active": steps.index(active), "currentvalue": {"prefix": f"{Message('page.step')} "}}
    return {
        "updatemenus": [menu | {"x": 0, "xanchor": "left", "y": -0.12}],
        "sliders": [slider | {"x": 0.12, "len": 0.88, "y": -0.06}],
    }


def _on_pane(trace: Figure, pane: int) -> Figure:
    return trace | {"xaxis": "x2", "yaxis": "y2"} if pane else trace


def _ground_traces(ground: Figure, panes: int, covered: bool) -> list[Figure]:
    """Under an image, a contour plot keeps only its lines, and a 3D surface only its place as the first trace."""
    traces = []
    for trace in ground["data"]:
        if "colorbar" in trace:
            trace = trace | {"colorbar": trace["colorbar"] | {"y": 0, "yanchor": "bottom", "len": 0.4, "x": 1.01}}
        if covered and trace["type"] == "contour":
            trace = trace | {"contours": trace["contours"] | {"coloring": "none"}, "showscale": False}
        if covered and trace["type"] == "surface":
            trace = trace | {"visible": False}
        traces += [_on_pane(trace | {"showlegend": False}, pane) for pane in range(panes)]
    return traces


def _layout(ground: Figure, panes: int, title: str, notes: Sequence[Message], theme: Theme) -> Figure:
    shortened = title if len(title) < _LONGEST_TITLE else title[: _LONGEST_TITLE - 2] + "…"
    caption = " · ".join(map(str, notes))
    page, ink = theme.colors["page"], theme.colors["mark"]
    heading = {"text": inert(shortened), "x": 0.05, "font": {"color": ink, "size": 18}}
    layout: Figure = ground["layout"] | {
        "title": heading | ({"subtitle": {"text": caption}} if caption else {}),
        "paper_bgcolor": page,
        "plot_bgcolor": page,
        "template": {},
        "margin": {"l": 60, "r": 20, "t": 76 if caption else 56, "b": 50},
        "showlegend": True,
        "legend": {"x": 1.01, "y": 1, "font": {"color": ink, "size": 14}},
    }
    if "scene" in layout:
        return layout
    across, up = layout["xaxis"], layout["yaxis"]
    for pane, suffix in enumerate(["", "2"][:panes]):
        layout[f"xaxis{suffix}"] = across | {
            "anchor": f"y{suffix}",
            "domain": _PANE_DOMAINS[pane] if panes > 1 else [0, 1],
        }
        layout[f"yaxis{suffix}"] = up | {"anchor": f"x{suffix}"}
        if layout["meta"]["equal_scales"]:
            layout[f"xaxis{suffix}"] |= {"constrain": "domain"}
            layout[f"yaxis{suffix}"] |= {"constrain": "domain", "scaleanchor": f"x{suffix}"}
    return layout


def figure_of(
    ground: Figure,
    layers: Sequence[Layer],
    *,
    trace_of: Callable[[Layer], Figure],
    title: str,
    notes: Sequence[Message] = (),
    theme: Theme,
    frames: Mapping[int, Sequence[Layer]],
    step: int,
) -> Figure:
    """The `ground` with `layers` on it, as it stands at `step`.

    `frames` holds, for each step of an animation, the layers that change with the step. It is empty for a still.
    """
    images = [layer for layer in layers if isinstance(layer, Image)]
    panes = 2 if any(image.panes == (1,) for image in images) else 1

    def traces(of: Sequence[Layer]) -> dict[Key, Figure]:
        made = {}
        for layer in of:
            for repeat, pane in enumerate(pane for pane in layer.panes if pane < panes):
                made[layer.name, pane] = _on_pane(trace_of(layer), pane) | ({"showlegend": False} if repeat else {})
        return made

    shown, films = traces(layers), {at: traces(changing) for at, changing in frames.items()}
    # Every frame must fill the same traces, also those of a layer that it doesn't have.
    blanks: dict[Key, Figure] = {
        key: trace | {axis: [] for axis in "xyz" if axis in trace} | {"meta": {}}
        for film in films.values()
        for key, trace in film.items()
    }
    shown |= {key: blank for key, blank in blanks.items() if key not in shown}
    under = _ground_traces(ground, panes, covered=bool(images))
    layout = _layout(ground, panes, title, [*(image.caption for image in images[:1]), *notes], theme)
    if keys := [trace["meta"]["key"] for trace in shown.values() if "key" in trace["meta"]]:
        layout["legend"] |= {"title": {"text": "<br>".join(keys), "font": layout["legend"]["font"]}}
    figure = {"data": [*under, *shown.values()], "layout": layout}
    if not frames:
        return figure
    indices = [len(under) + list(shown).index(key) for key in blanks]
    figure["layout"] = layout | _controls(list(frames), step)
    figure["frames"] = [
        {"name": str(at), "data": list((blanks | film).values()), "traces": indices} for at, film in films.items()
    ]
    return figure
