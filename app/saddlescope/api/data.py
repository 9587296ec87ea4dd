"""Data scenes: the fit, one step's batch, and batch sizes compared."""

from dataclasses import dataclass, replace
from typing import Annotated

import numpy as np
from pydantic import Field

from saddlescope import limits
from saddlescope.analysis.batches import (
    Comparison,
    compare_sizes,
    per_row,
    row_gradients,
    rows_of_step,
    surface_of_step,
)
from saddlescope.analysis.network_batches import compare_network_sizes
from saddlescope.api.fits import data_of, same_curves
from saddlescope.api.operations import StepNumber, operation
from saddlescope.arrays import Finite, FiniteFloats, FloatRows, Floats, Integers
from saddlescope.errors import InputError
from saddlescope.fitting.best import best_fit
from saddlescope.fitting.convex import lowest_point
from saddlescope.formula.rows import INPUT
from saddlescope.scene import Scene
from saddlescope.scene.parts import Place, RunIndex
from saddlescope.surfaces.grids import shaded_grid
from saddlescope.surfaces.losses import LOSSES, Model
from saddlescope.surfaces.rows import Rows, held_out_rows, standardized
from saddlescope.surfaces.surface import sides, within

SHOWN_ROWS = 400
LISTED_ROWS = 200


@dataclass(frozen=True)
class Summary:
    rows: int
    sha256: str
    x: FiniteFloats
    y: FiniteFloats
    """Evenly spread rows, before any standardising."""
    held_out: Integers
    """Which of those are."""
    mean: Finite
    deviation: Finite
    """Of the raw x of the rows that are trained on."""
    condition: float | None
    standardized_condition: float | None
    """Of the Hessian at the minimum, where it has one that is positive definite. Standardising some models would make
    them other models, and then the second is given only once that has been done."""


@dataclass(frozen=True)
class Fit:
    curves: FloatRows
    """For each point, the prediction at each x. For classes it is a probability."""


@dataclass(frozen=True)
class Batch:
    size: int
    epoch: int
    rows: Integers
    x: FiniteFloats
    y: FiniteFloats
    prediction: Floats
    gradients: FloatRows
    """For each axis, each listed row's share of the batch's gradient."""
    unlisted: Floats
    gradient: Floats
    levels: FloatRows | None
    """The batch's own surface over the view, as level indices; with one parameter, as losses."""
    minimum: FiniteFloats | None
    minimum_loss: float | None
    """Of the batch's own surface, where that is convex and its minimum is in the view."""


def _rows(scene: Scene) -> Rows:
    return scene.source.rows.training


def _model(scene: Scene) -> Model:
    if (model := scene.surface.model) is None:
        raise InputError("needs_data", field="data")
    return model


def _conditions(scene: Scene) -> tuple[float | None, float | None]:
    data, raw = data_of(scene), scene.source.raw_rows.training
    surface = replace(scene.source.whole_surface, rows=raw)
    before, after = best_fit(surface), None
    if raw.varies.any():
        scaled = replace(surface, rows=standardized(raw, raw))
        after = best_fit(scaled) if data.standardize or same_curves(surface, scaled) else None
    return before.condition if before else None, after.condition if after else None


@operation("data")
def summary(scene: Scene, *, conditions: bool = True) -> Summary:
    """The rows to draw; and the condition number with and without standardising, which takes a fit of each."""
    raw, training = data_of(scene).raw, scene.source.raw_rows.training
    held_out = np.zeros(len(raw), int)
    held_out[held_out_rows(len(raw), scene.holdout)[1] if scene.holdout else []] = 1
    shown = slice(None, None, -(-len(raw) // SHOWN_ROWS))
    before, after = _conditions(scene) if conditions and not scene.network else (None, None)
    return Summary(
        rows=len(raw),
        sha256=raw.sha256,
        x=raw.x[shown],
        y=raw.y[shown],
        held_out=np.flatnonzero(held_out[shown]),
        mean=float(training.x.mean()),
        deviation=float(training.x.std()),
        condition=before,
        standardized_condition=after,
    )


@operation("fit")
def fit(
    scene: Scene,
    *,
    points: Annotated[tuple[Place, ...], Field(max_length=limits.RUNS + 2)],
    x: Annotated[tuple[float, ...], Field(max_length=1_000)],
) -> Fit:
    """The model's curve for each of some points of the surface."""
    for point in points:
        if len(point) != len(scene.axes):
            raise InputError("wrong_dimension", field="points", given=len(point), wanted=len(scene.axes))
    if len(_rows(scene).features) > 1:
        raise InputError("needs_one_feature", field="data")
    surface, columns = scene.surface, {INPUT.name: np.array(x, float)}
    return Fit(np.array([per_row(surface, [_model(scene).prediction], point, columns)[0] for point in points]))


@operation("batch")
def batch(scene: Scene, *, run: RunIndex = 0, step: StepNumber = 1) -> Batch:
    """The rows of one update, each with its share of the gradient, and that batch's own surface."""
    rows, runner = _rows(scene), scene.rule_runner(run)
    limits.check_work(2 * runner.work * step / (scene.steps + 1))
    place = runner.record(runner.surface.landscape.position, step - 1, step)[0] if step <= scene.steps else np.empty(0)
    if not place.size:
        raise InputError("no_such_step", field="step", step=step)
    used = rows_of_step(runner, step, rows)
    own = surface_of_step(runner, step)
    point, listed = tuple(place[:, 0]), used[:LISTED_ROWS]
    roots = [_model(scene).prediction, *row_gradients(own, _model(scene).row_loss)]
    values = per_row(own, roots, point, rows.columns(listed))
    shares = values[1:] / (len(used) if LOSSES[scene.loss or "mse"].mean else 1)
    gradient = own.jet([point]).gradient[0]
    levels = minimum = None
    if runner.batch:
        grid, scale = shaded_grid(
            own, scene.view, int(np.clip(np.sqrt(1e8 / own.point_work), 8, 72)) if len(point) > 1 else 200
        )
        levels = np.round(scale.index(grid.loss), 3) if len(point) > 1 else grid.loss
        middle = np.array(scene.view[::2]) + sides(scene.view) / 2
        lowest = (
            lowest_point(own, middle, sides(scene.view)) if scene.surface.convex and len(used) >= len(point) else None
        )
        minimum = lowest if lowest is not None and within(scene.view, lowest) else None
    with np.errstate(all="ignore"):
        unlisted = gradient - shares.sum(axis=1)
    epoch = (step - 1) // runner.updates_per_epoch + 1
    return Batch(
        size=len(used),
        epoch=epoch,
        rows=listed,
        x=rows.x[listed],
        y=rows.y[listed],
        prediction=values[0],
        gradients=shares,
        unlisted=unlisted,
        gradient=gradient,
        levels=levels,
        minimum=minimum,
        minimum_loss=None if minimum is None else own.loss(minimum),
    )


@operation("batch-sizes", queue="heavy")
def batch_sizes(
    scene: Scene, *, run: RunIndex = 0, epochs: Annotated[int | None, Field(ge=1, le=1_000)] = None
) -> Comparison:
    """A run at batch sizes from 1 to all rows: time, noise, and loss on training and held-out rows."""
    if scene.network:
        scene.runner(run)
        return compare_network_sizes(scene.training.runners[run], scene.training.network, epochs)
    return compare_sizes(scene.rule_runner(run), _rows(scene), _model(scene), epochs)
