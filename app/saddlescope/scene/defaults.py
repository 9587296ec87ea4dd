"""Filling in what a spec leaves out: the source, then the view and start, then the steps and runs."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from saddlescope import limits
from saddlescope.critical.first_view import first_view
from saddlescope.critical.shelter import sheltered_start
from saddlescope.errors import InputError, blame
from saddlescope.formula.reader import read_formula
from saddlescope.networks.directions import PlaneName
from saddlescope.optimize.optimizers import OPTIMIZERS
from saddlescope.scene.parts import Run
from saddlescope.scene.runs import resolve_run
from saddlescope.scene.source import Source
from saddlescope.scene.sourcing import resolve_source
from saddlescope.scene.spec import Spec
from saddlescope.scene.trained import fitted_frame, with_first_values
from saddlescope.surfaces import framing, gallery
from saddlescope.surfaces.surface import Point, View, sides

_USUAL_STEPS, _NETWORK_STEPS = 200, 500
_USUAL_BATCH, _FULL_BATCH_WORK = 64, 1e6
_NARROWEST, _NARROWEST_SHARE = 1e-100, 1e-11
"""A view's side must be above the first, and above the second times its distance from 0, or doubles can't grid it."""


def _gallery_frame(source: Source) -> tuple[View, Point]:
    """The gallery's own view and start along the scene's axes. Both are empty if it has none for them."""
    entry = source.entry
    own = sorted(read_formula(entry.formula).names) if entry else []
    if not entry or not set(source.axes) <= set(own):
        return (), ()
    order = [own.index(axis) for axis in source.axes]
    view = tuple(float(edge) for i in order for edge in entry.view[2 * i : 2 * i + 2])
    return view, tuple(float(entry.start[i]) for i in order)


def _frame(source: Source, view: View, start: Point) -> tuple[View, Point]:
    """The view and the start, where each may have been left empty."""
    dimension = len(source.axes)
    for field, size in (("start", len(start)), ("view", len(view) // 2)):
        if size not in (0, dimension):
            raise InputError("wrong_dimension", field=field, given=size, wanted=dimension)
    if source.network:  # its view depends on its runs, so an absent one stays absent
        if start:
            raise InputError("not_for_a_network", field="start", name="start")
        return checked_view(view), ()
    if grid := source.grid:
        view = checked_view(view or (grid.x[0], grid.x[-1], grid.y[0], grid.y[-1]))
        return view, start or (grid.x[0], grid.y[0])
    usual_view, usual_start = _gallery_frame(source)
    start = start or usual_start
    view = view or usual_view
    if not view and source.data:
        view, start = fitted_frame(source, start)
    elif not view:
        view = first_view(source.surface, start)
        start = start or sheltered_start(source.surface, view)
    return checked_view(view), start or framing.first_start(source.surface, view)


def checked_view(view: View) -> View:
    if not (sides(view) > np.maximum(_NARROWEST, _NARROWEST_SHARE * np.abs(view[::2]))).all():
        raise InputError("bad_view", field="view")
    return view


def _plane(spec: Spec, source: Source, runs: int, forgiving: bool) -> PlaneName | None:
    if not source.network:
        if spec.plane and not forgiving:
            raise InputError("needs_network", field="plane")
        return None
    if spec.plane == "between" and runs < 2:
        if not forgiving:
            raise InputError("plane_needs_runs", field="plane")
        return "pca"
    return spec.plane or "pca"


def _recordings_resolved(runs: Sequence[Run]) -> list[Run]:
    whole = []
    for i, run in enumerate(runs):
        with blame(f"runs.{i}.recorded"):
            whole.append(run.replaced(recorded=run.recorded.resolved()) if run.recorded else run)
    if sum(run.recorded.last_step for run in whole if run.recorded) > limits.RECORDED_STEPS:
        raise InputError("recorded_too_long", field="runs", limit=limits.RECORDED_STEPS)
    return whole


def _racers(source: Source, rates: Callable[[], Sequence[float]]) -> list[Run]:
    """A fit of many parameters is seldom reached without curvature, so it gets BFGS too."""
    batch = usual_batch(source)
    runs = [
        Run(optimizer=name, params={"lr": OPTIMIZERS[name].suggested_rate(rates())}, batch=batch)
        for name in gallery.RACERS
    ]
    return [*runs, Run(optimizer="bfgs")] if source.data and source.train else runs


def usual_batch(source: Source) -> int | None:
    """For a network on which a step with all rows would be slow."""
    work = len(source.raw_rows.training) * source.layout.weight_count if source.network else 0
    return _USUAL_BATCH if work > _FULL_BATCH_WORK and len(source.raw_rows.training) > 4 * _USUAL_BATCH else None


def resolved_fields(spec: Spec, *, forgiving: bool = False, suggest_rates: bool = False) -> dict[str, Any]:
    """Every field of the scene that a spec stands for. See `resolve`."""
    if len(spec.view) not in (0, 2, 4):
        raise InputError("bad_view", field="view")
    source = with_first_values(*resolve_source(spec, forgiving))
    said_runs = _recordings_resolved(spec.runs or ())
    start, steps = (
        spec.start,
        source.entry.steps if source.entry else _NETWORK_STEPS if source.network else _USUAL_STEPS,
    )
    recordings = [run.recorded for run in said_runs if run.recorded]
    if (
        recordings and len(recordings) == len(said_runs) and not source.network
    ):  # they alone say where and how long the scene is
        steps = max(recording.last_step for recording in recordings)
        if not start and len(recordings[0].start) == len(source.axes):
            start = recordings[0].start
    view, start = _frame(source, spec.view, start)

    def rates() -> Sequence[float]:
        return source.rates(view, start)

    runs = []
    for i, run in enumerate(_racers(source, rates) if spec.runs is None and not source.grid else said_runs):
        with blame(f"runs.{i}"):
            runs.append(resolve_run(run, source, rates, forgiving=forgiving, suggest_rates=suggest_rates))
    chosen = {"view": view, "start": start, "steps": steps if spec.steps is None else spec.steps, "runs": tuple(runs)}
    return dict(spec) | vars(source) | chosen | {"plane": _plane(spec, source, len(runs), forgiving)}
