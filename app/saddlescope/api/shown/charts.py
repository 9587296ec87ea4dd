"""The convergence chart."""

from collections.abc import Iterator, Mapping

import numpy as np

from saddlescope.analysis.progress import Measure, Progress, Series, settings_of
from saddlescope.analysis.rates import observed_rate
from saddlescope.api.exercise import Curtain
from saddlescope.arrays import Floats, rounded
from saddlescope.critical.plane import survey
from saddlescope.pictures.charts import Chart, ChartLine, Scale, scale_for
from saddlescope.plots.style import run_colors, run_dash, run_titles
from saddlescope.scene import Scene
from saddlescope.text import Message

_FROM_A_MINIMUM = ("gap", "distance")
_FINDING_ERROR = 1e-9
"""Of the way that a run had to go along an axis."""
_BESIDE: dict[Measure, Measure] = {"loss": "held_out_loss", "plane": "plane"}
"""What a chart draws dotted beside the loss, where a run has it."""
_ERRORS = (*_FROM_A_MINIMUM, "grad_norm")


def _minima(scene: Scene, runs: Mapping[int, Progress]) -> dict[int, Floats | None]:
    """Each run's own. One that heads for none is measured from the lowest that is known."""
    own = {i: run.verdict.minimum for i, run in runs.items()}
    known = [place for place in own.values() if place]
    if not known and not (scene.data or scene.is_sliced):
        known = [point.place for point in survey(scene.surface).points if point.kind == "minimum"]
    lowest = known[int(np.argmin(scene.source.whole_surface.losses(np.array(known))))] if known else None
    return {i: np.array(place or lowest) if place or lowest else None for i, place in own.items()}


def _across(scene: Scene, run: Progress, series: Series) -> Floats | None:
    if scene.show.against == "evaluations":
        return run.evaluations_at(series.steps)
    settings = settings_of(run.runner)
    return series.steps / (settings.updates_per_epoch if scene.show.epochs and settings else 1)


def _note(measure: Measure, run: Progress, series: Series, minimum: Floats | None) -> str:
    place: tuple[float, ...] = ()
    if minimum is not None:
        errors = (
            _FINDING_ERROR * abs(run.samples.parameters[:, :2] - minimum[:, None]).max(axis=1)
            + 1e-15 * abs(minimum).max()
        )
        place = tuple(rounded(x, 4) if abs(x) > error else 0.0 for x, error in zip(minimum, errors, strict=True))
    rate = observed_rate(*series) if measure in _ERRORS else None
    return " · ".join(map(str, filter(None, [place and Message("rate.from", place=place), rate])))


def _lines(scene: Scene, measure: Measure, runs: Mapping[int, Progress]) -> Iterator[ChartLine]:
    curtain, titles, colors = Curtain.of(scene), run_titles(scene), run_colors(scene)
    minima = _minima(scene, runs) if measure in _FROM_A_MINIMUM else {}
    for i, run in runs.items():
        lines = [(titles[i], run.series("loss" if measure == "plane" else measure, minima.get(i)), False)]
        if beside := _BESIDE.get(measure):
            lines.append((f"{Message(f'page.{beside}')}, {titles[i]}", run.series(beside, None), True))
        # A search's alpha is no rate of gradient descent: it may scale any direction, and it checks its step.
        if measure == "sharpness" and not run.chooses_its_rate and (rates := run.series("rate", None)):
            with np.errstate(all="ignore"):
                lines.append((f"2/lr, {titles[i]}", Series(rates.steps, 2 / rates.values), True))
        for legend, line, guide in lines:
            if line is None or (x := _across(scene, run, line)) is None:
                continue
            seen = line.steps <= curtain.last_step
            yield ChartLine(
                run=i,
                legend=legend,
                color=f"run{colors[i]}",
                dash="dot" if guide else run_dash(colors[i]),
                steps=line.steps[seen],
                x=x[seen],
                y=np.where(abs(line.values) <= line.floor * (measure == "gap"), 0.0, line.values)[seen],
                note=_note(measure, run, line, minima.get(i)) if curtain.lifted else "",
                guide=guide,
            )


def _chart(scene: Scene, measure: Measure, runs: Mapping[int, Progress]) -> Chart:
    show, lines = scene.show, list(_lines(scene, measure, runs))
    unit = "epochs" if show.epochs and scene.data and show.against == "steps" else show.against
    reach = max((float(line.x[-1]) for line in lines if len(line.x)), default=1.0)
    if unit == "steps" and show.exercise:
        reach = scene.last_step
    elif unit == "epochs":  # as far as the selected run goes, or a run with small batches would be a dot
        reach = next((float(line.x[-1]) for line in lines if line.run == show.focus and len(line.x)), reach)
    lacking = (
        "grid"
        if scene.grid
        else "evaluations"
        if unit == "evaluations" and measure not in (*_FROM_A_MINIMUM, "rate")
        else measure
    )
    return Chart(
        title=Message("page.loss" if measure == "plane" else f"page.{measure}"),
        dotted=Message(f"page.dotted_{measure}") if any(line.guide for line in lines) else None,
        across=Message(f"page.{unit}"),
        x=Scale(0.0, reach or 1.0, whole=unit != "epochs"),
        y=scale_for([line.y for line in lines], show.log),
        lines=lines,
        missing=Message(f"rate.no_{lacking}") if runs.keys() - {line.run for line in lines} else None,
    )


def charts_of(scene: Scene, runs: list[Progress]) -> list[Chart]:
    """Those that `show.chart` names, of the runs that are not hidden."""
    measures: list[Measure] = ["loss", "grad_norm"] if scene.show.chart == "both" else [scene.show.chart]
    shown = {i: run for i, run in enumerate(runs) if not scene.runs[i].hidden}
    return [_chart(scene, measure, shown) for measure in measures]
