"""The parts that show runs: their trails, one update and its batch, and a rule's variables."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from saddlescope.analysis.progress import Progress, progress_of
from saddlescope.analysis.steps import Step, variables
from saddlescope.api import data, steps
from saddlescope.api.exercise import Curtain
from saddlescope.api.operations import Around, StepNumber, Thin, operation
from saddlescope.api.paths import blaming_run, check_runs
from saddlescope.api.shown.charts import charts_of
from saddlescope.api.shown.ground import Drawing, drawing, frame_of
from saddlescope.api.shown.maps import mapped_runs
from saddlescope.arrays import Finite, Floats
from saddlescope.lessons import lesson_entry
from saddlescope.optimize.hyperparameters import hyperparameters_of, with_role
from saddlescope.pictures.charts import Chart
from saddlescope.pictures.geometry import box_around, geometry_layers
from saddlescope.pictures.layers import Layer, Lines, Trail
from saddlescope.pictures.points import mark
from saddlescope.pictures.updates import batch_layers, batch_minimum_layers, step_layers, tangent_layers
from saddlescope.plots.style import ThemeName, run_colors, run_dash, run_titles
from saddlescope.scene import Scene
from saddlescope.scene.parts import ShortText
from saddlescope.text import Message
from saddlescope.work import mapped_in_parallel

THIN = 2_400
_THREAD_WORK = 1e8
_FAINT = 0.4
"""While the inspector draws on the plot, the other runs step back."""


@dataclass(frozen=True)
class ShownPlane:
    """Of a network or a grid."""

    view: tuple[Finite, ...]
    """The one that suits its runs."""
    held: float | None
    held_by_run: list[float | None]
    barrier: float | None


@dataclass(frozen=True)
class ShownPaths:
    drawing: Drawing
    """It has a trail for every run, and the start. A run that is not shown is in no pane."""
    charts: list[Chart]
    plane: ShownPlane | None


@dataclass(frozen=True)
class ShownStep:
    step: Step | None
    """None while it is hidden."""
    box: Floats | None
    """The box that holds what the rule draws, as a view."""
    drawing: Drawing


@dataclass(frozen=True)
class ShownBatch:
    batch: data.Batch
    drawing: Drawing


@dataclass(frozen=True)
class ShownSeries:
    names: list[str]
    lines: list[Lines]
    """One for each name, with the step as x."""


def _focus_color(scene: Scene) -> str:
    return f"run{run_colors(scene)[scene.show.focus]}"


def progresses(scene: Scene, thin: int, around: int | None = None) -> list[Progress]:
    check_runs(scene)
    runners = scene.runners()

    def measured(index: int) -> Progress:
        with blaming_run(scene, index):
            return progress_of(runners[index], scene.train, thin, around)

    # Only native runs leave the interpreter to another thread. Long ones would take too much memory together.
    is_native = not scene.is_sliced and scene.steps <= THIN
    if is_native and sum(runner.work for runner in runners) > _THREAD_WORK:
        return mapped_in_parallel(measured, range(len(runners)))
    return list(map(measured, range(len(runners))))


@operation("shown/paths")
def shown_paths(scene: Scene, *, thin: Thin = THIN, around: Around = None, theme: ThemeName = "light") -> ShownPaths:
    """Every run's trail, the start, and the chart. Over a map, a pane has only the mapped run."""
    runs, scene = progresses(scene, thin or THIN, around), scene.framed
    show, curtain, mapped = scene.show, Curtain.of(scene), mapped_runs(scene)
    annotated = show.tab in ("inspect", "step") and not scene.is_plane
    inspected = show.focus if show.tab == "step" or show.follow else None
    layers: list[Layer] = []
    for i, (title, color) in enumerate(zip(run_titles(scene), run_colors(scene), strict=True)):
        samples, verdict = curtain.path(runs[i].samples, runs[i].verdict)
        made = 0 if scene.runs[i].recorded or scene.is_sliced else int(runs[i].samples.point_steps[-1])
        panes = tuple(pane for pane, run in enumerate(mapped) if run == i) if mapped else (0,)
        layers.append(
            Trail(
                name=f"run {i + 1}",
                run=i,
                samples=samples,
                verdict=verdict,
                last_update=min(made, max(1, curtain.last_step)),
                legend=title,
                color=f"run{color}",
                dash=run_dash(color),
                opacity=_FAINT if annotated and i != inspected else 1.0,
                labelled=not annotated,
                panes=() if scene.runs[i].hidden else panes,
            )
        )
    start, plane = np.array(scene.start), None
    if scene.network:
        found = scene.training.projection
        start = found.plane.places_of(scene.training.start)
        plane = ShownPlane(found.view, found.held, found.held_by_run, found.barrier)
    elif scene.grid:
        plane = ShownPlane(scene.view, scene.grid.held, [], None)
    loss = scene.drawn_surface.loss(start)
    layers.append(mark("start", tuple(start), loss, symbol="start", size=12, legend=Message("page.start")))
    return ShownPaths(drawing(scene, layers, theme), charts_of(scene, runs), plane)


@operation("shown/step")
def shown_step(scene: Scene, *, step: StepNumber = 1, theme: ThemeName = "light") -> ShownStep:
    """One update of the selected run: what its rule draws, or else its arrows. A hidden one may show its slope."""
    made = steps.step(scene, run=scene.show.focus, step=step)
    visible, color = step <= Curtain.of(scene).last_step, _focus_color(scene)
    if visible and made.geometry:
        layers = geometry_layers(made, made.geometry, scene.surface, frame_of(scene), color)
        return ShownStep(made, box_around(made, made.geometry), drawing(scene, layers, theme))
    if len(scene.axes) == 2:
        layers = step_layers(made, frame_of(scene), color) if visible else []
    else:
        runner = scene.rule_runner(scene.show.focus)
        rate = runner.params.get(with_role(hyperparameters_of(runner.rule), "rate") or "")
        loss = runner.surface.loss(made.theta)
        layers = tangent_layers(made, loss, frame_of(scene), moved=visible, rate=rate, color=color)
    return ShownStep(made if visible else None, None, drawing(scene, layers, theme))


@operation("shown/batch")
def shown_batch(scene: Scene, *, step: StepNumber = 1, theme: ThemeName = "light") -> ShownBatch:
    """The rows of one update of the selected run, and their own surface and its minimum."""
    batch = data.batch(scene, run=scene.show.focus, step=step)
    layers = [] if batch.levels is None else batch_layers(batch.levels, scene.view, _focus_color(scene))
    if batch.minimum is not None:
        # A curve's height is the batch's own loss, but in 3D the mark lies on the ground.
        on_curve = batch.minimum_loss if len(scene.axes) == 1 else None
        loss = scene.surface.loss(batch.minimum) if on_curve is None else on_curve
        layers += batch_minimum_layers(tuple(batch.minimum), loss, _focus_color(scene))
    return ShownBatch(replace(batch, levels=None), drawing(scene, layers, theme))


def charted_names(scene: Scene) -> list[str]:
    """The variables that a lesson's page charts in place of the surface. Empty on any other page."""
    return list((lesson_entry(scene.show.lesson, scene.show.page) or {}).get("chart", ()))


def series_names(scene: Scene, chosen: tuple[str, ...] = ()) -> list[str]:
    """The selected run's variables to chart: the lesson's or the chosen ones, or else the first that the rule has."""
    known = list(variables(scene.rule_runner(scene.show.focus).recurrence))
    wanted = [name for name in charted_names(scene) or chosen if name in known]
    return wanted or [name for name in known[1:3] if not name.startswith("@")]


@operation("shown/series")
def shown_series(
    scene: Scene, *, names: Annotated[tuple[ShortText, ...], Field(max_length=4)] = (), axis: Literal[0, 1] = 0
) -> ShownSeries:
    """Variables of the selected run along one axis, against the step."""
    shown, last = series_names(scene, names), Curtain.of(scene).last_step
    trace = steps.trace(scene, run=scene.show.focus, names=tuple(shown), count=max(1, last), thin=THIN)
    visible = trace.steps <= last
    lines = [
        Lines(
            name=name,
            legend=name,
            x=trace.steps[visible].astype(float),
            y=trace.variables[name][min(axis, len(scene.axes) - 1), visible],
            color=f"run{i}" if i else "muted",
            width=2.0 if i or len(shown) == 1 else 1.0,
        )
        for i, name in enumerate(shown)
    ]
    return ShownSeries(shown, lines)
