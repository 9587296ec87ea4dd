"""A scene's whole picture: the parts that its `show` calls for, put together as a figure."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from saddlescope.api.exercise import Curtain
from saddlescope.api.networks import through
from saddlescope.api.operations import checked, operation
from saddlescope.api.shown.charts import charts_of
from saddlescope.api.shown.ground import (
    FINEST,
    Extent,
    frame_of,
    ground_figure,
    ground_grid,
    is_solid,
    refined_grid,
    widened,
)
from saddlescope.api.shown.maps import mapped_runs, shown_basins, shown_fields
from saddlescope.api.shown.points import shown_points, shown_probe
from saddlescope.api.shown.runs import charted_names, progresses, shown_batch, shown_paths, shown_series, shown_step
from saddlescope.optimize.trajectory import FARTHEST
from saddlescope.pictures.exits import exit_layers
from saddlescope.pictures.layers import Image, Layer, Lines, Trail, with_one_image
from saddlescope.plots.charts import charts_figure
from saddlescope.plots.figures import figure_of
from saddlescope.plots.ground import step_axes
from saddlescope.plots.relief import lifted
from saddlescope.plots.style import THEMES, Figure, ThemeName, run_titles
from saddlescope.plots.traces import flat_trace, solid_trace
from saddlescope.scene import Scene
from saddlescope.text import Message

if TYPE_CHECKING:
    import plotly.graph_objects

_FRAMES = 50
_UPDATES_WORK = 1e10
"""An animation that shows each frame's update has as many frames as fit in this."""
_STILL_STEPS, _FRAME_STEPS = 4_000, 800
"""How many steps of a run a still picture holds, and each frame of an animation."""


def _playhead(scene: Scene) -> int:
    last = Curtain.of(scene).last_step
    return last if scene.show.step is None else min(scene.show.step, last)


def _frame_steps(scene: Scene) -> list[int]:
    """Closer together at first, where runs move fastest."""
    last, frames, show = Curtain.of(scene).last_step, _FRAMES, scene.show
    if show.tab in ("step", "fit") and show.focus < len(scene.runs):  # each frame's update runs the run up to there
        frames = int(np.clip(_UPDATES_WORK / scene.runners()[show.focus].work, 1, _FRAMES))
    return sorted({_playhead(scene), *(round(last * (i / frames) ** 1.5) for i in range(frames + 1))})


def _update_layers(scene: Scene, trail: Trail, step: int) -> list[Layer]:
    """The batch and the arrows of the update that led to `step`, where the open tab shows them."""
    tab, update, layers = scene.show.tab, min(max(1, step), trail.last_update), list[Layer]()
    if not update:
        return []
    if scene.rule_runner(trail.run).batch and tab in ("step", "fit"):
        layers += shown_batch(scene, step=update).drawing.layers
    if tab == "step":
        layers += shown_step(scene, step=update).drawing.layers
    return layers


def _layers_at(scene: Scene, trails: list[Trail], step: int, extent: Extent) -> list[Layer]:
    """All that changes with the playhead."""
    show, wide = scene.show, widened(scene, extent)
    so_far = [replace(trail, samples=trail.samples.until(step)) for trail in trails]
    layers: list[Layer] = [*so_far, *([] if is_solid(scene) else exit_layers(so_far, frame_of(wide)))]
    focused = trails[show.focus] if show.focus < len(trails) else None
    if focused:
        layers += _update_layers(wide, focused, step)
    if not scene.is_plane and (show.tab == "inspect" or (show.at and not show.follow)):
        at = tuple(focused.samples.until(step).points[:, -1]) if focused and show.follow else show.at or scene.start
        if len(at) == len(scene.axes) and max(map(abs, at)) <= FARTHEST:
            layers += shown_probe(scene, at=at, detail=FINEST, extent=extent).drawing.layers
    return layers


def _title(scene: Scene) -> str:
    text, loss = scene.source.text, Message(f"loss.{scene.loss}")
    if scene.grid:
        return str(Message("page.given_grid"))
    if scene.network:
        return f"{' → '.join(map(str, scene.source.layout.sizes))}, {scene.network.activation}, {loss}"
    title = f"L = {text}" if scene.f else f"ŷ = {text}, {loss}"
    return title + "".join(f", {name} = {value:g}" for name, value in scene.constants.items())


def _slice_notes(scene: Scene) -> list[Message]:
    """What a picture of more than two parameters leaves out."""
    if scene.train and scene.show.focus < len(scene.runs):
        return [Message("page.slice_at", title=run_titles(scene)[scene.show.focus], step=_playhead(scene))]
    if scene.grid and scene.grid.held is not None:
        return [Message("page.holds", share=f"{scene.grid.held:.0%}")]
    if not scene.network or (held := scene.training.projection.held) is None:
        return []
    return [Message("page.plane_holds", plane=Message(f"plane.{scene.plane}.title"), share=f"{held:.0%}")]


def _hover(scene: Scene) -> str:
    """For a trace whose z is not the loss itself, which is then its `customdata`."""
    return "{}: %{{x:.5g}}<br>{}: %{{y:.5g}}<br>L: %{{customdata:.6g}}<extra></extra>".format(*scene.axes)


def _tracer(scene: Scene, ground: Figure, theme: ThemeName) -> Callable[[Layer], Figure]:
    if not is_solid(scene):
        edges = frame_of(scene).edges
        return lambda layer: flat_trace(layer, edges, THEMES[theme])
    grid, floor = ground_grid(scene, FINEST)[0], ground["layout"]["meta"]["floor"]
    axis = ground["layout"]["scene"]["zaxis"]

    def above_the_floor(layer: Layer) -> Figure:
        trace = solid_trace(layer, grid, scene.view, THEMES[theme])
        heights = np.array(trace["z"]) - floor
        if isinstance(layer, Image):
            return trace | {"z": heights.tolist()}
        return trace | {"z": lifted(heights, axis).tolist(), "customdata": trace["z"], "hovertemplate": _hover(scene)}

    return above_the_floor


def _surface_figure(scene: Scene, theme: ThemeName, frame_steps: Iterable[int], extent: Extent) -> Figure:
    step, frame_steps, scene = _playhead(scene), list(frame_steps), scene.framed
    around = None if frame_steps or scene.show.step is None else step
    runs = shown_paths(scene, thin=_FRAME_STEPS if frame_steps else _STILL_STEPS, around=around).drawing.layers
    notes, scene = _slice_notes(scene), through(scene, scene.show.focus, step)
    wide = widened(scene, extent)
    trails = [layer for layer in runs if isinstance(layer, Trail)]
    layers = shown_fields(wide).drawing.layers
    for pane in range(len(mapped_runs(scene))):
        layers += shown_basins(scene, pane=pane, detail=FINEST).drawing.layers
    layers += _layers_at(scene, trails, step, extent)
    layers += [] if scene.is_sliced else shown_points(scene, extent=extent).drawing.layers
    layers += [layer for layer in runs if not isinstance(layer, Trail)]
    grid, levels, _, samples = refined_grid(scene, scene.drawn_surface, FINEST, extent)
    ground = ground_figure(wide, grid, levels, theme)
    notes += [Message("page.rough_picture", count=samples)] if samples else []
    stretched = len(scene.axes) == 2 and not (is_solid(scene) or frame_of(wide).equal_scales)
    return figure_of(
        ground,
        with_one_image(layers),
        trace_of=_tracer(wide, ground, theme),
        title=_title(scene),
        notes=[*notes, Message("page.scales_differ")] if stretched else notes,
        theme=THEMES[theme],
        frames={at: _layers_at(scene, trails, at, extent) for at in frame_steps},
        step=step,
    )


@operation("chart")
def chart_picture(scene: Scene, *, theme: ThemeName = "light") -> Figure:
    """The chart that `show.chart` names, as a Plotly figure."""
    return charts_figure(charts_of(scene, progresses(scene, _STILL_STEPS)), _title(scene), THEMES[theme])


def chart(scene: Scene, *, theme: ThemeName = "light") -> "plotly.graph_objects.Figure":
    """The runs' progress, as the scene's `show` has it."""
    import plotly.graph_objects

    return plotly.graph_objects.Figure(chart_picture(scene, theme=theme))


def is_charted(scene: Scene) -> bool:
    """Whether the picture is a chart of the selected run's variables, as on some lesson pages."""
    focus = scene.show.focus
    return (
        bool(charted_names(scene)) and focus < len(scene.runs) and not (scene.runs[focus].recorded or scene.is_sliced)
    )


def _chart_figure(scene: Scene, theme: ThemeName, frame_steps: Iterable[int]) -> Figure:
    lines = shown_series(scene).lines
    axes = step_axes(scene.steps, np.concatenate([line.y for line in lines]), THEMES[theme])
    edges = (*axes["layout"]["xaxis"]["range"], *axes["layout"]["yaxis"]["range"])

    def until(line: Lines, step: int) -> Lines:
        return replace(line, x=line.x[line.x <= step], y=line.y[line.x <= step])

    return figure_of(
        axes,
        lines,
        trace_of=lambda layer: flat_trace(layer, edges, THEMES[theme]),
        title=str(Message(f"lesson.{scene.show.lesson}.title")),
        theme=THEMES[theme],
        frames={at: [until(line, at) for line in lines] for at in frame_steps},
        step=Curtain.of(scene).last_step,
    )


@operation("picture", queue="heavy")
def picture(scene: Scene, *, theme: ThemeName = "light", animate: bool = False, extent: Extent = None) -> Figure:
    """What the page shows of the scene, with a title and a legend, as a Plotly figure."""
    frame_steps = _frame_steps(scene) if animate else ()
    if is_charted(scene):
        return _chart_figure(scene, theme, frame_steps)
    return _surface_figure(scene, theme, frame_steps, extent)


@checked
def figure(
    scene: Scene, *, theme: ThemeName = "light", animate: bool = False, extent: Extent = None
) -> "plotly.graph_objects.Figure":
    """A plotly Figure whose first trace is the surface. With `animate` it has a play button and a slider."""
    import plotly.graph_objects  # slow to import, and the server never needs it

    drawn = picture(scene, theme=theme, animate=animate, extent=extent)
    if drawn["data"][0]["type"] == "contour":
        grid, levels = ground_grid(through(scene, scene.show.focus, _playhead(scene)).framed, FINEST, extent)
        drawn["data"][0] |= {"x": grid.x, "y": grid.y, "z": levels.index(grid.loss), "customdata": grid.loss}
        drawn["data"][0] |= {"hovertemplate": _hover(scene), "hoverinfo": None}
        # Plotly erases the contours while it eases scatter traces between frames, and never eases WebGL ones.
        for frame in drawn.get("frames", ()):
            for index, trace in zip(frame["traces"], frame["data"], strict=True):
                for each in (trace, drawn["data"][index]):
                    each["type"] = "scattergl"
                    each.pop("cliponaxis", None)
                    each.get("textfont", {}).pop("shadow", None)  # WebGL text has none
    return plotly.graph_objects.Figure(drawn)
