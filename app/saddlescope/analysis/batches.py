"""Batches: the rows that a step used, and how batch sizes compare."""

import math
import time
from collections import deque
from dataclasses import dataclass, replace

import numpy as np

from saddlescope import limits
from saddlescope.arrays import Floats, Integers
from saddlescope.errors import InputError
from saddlescope.formula.derivatives import differentiate
from saddlescope.formula.graph import Node, where
from saddlescope.formula.rows import INPUT, TARGET
from saddlescope.optimize.hyperparameters import hyperparameters_of, with_role
from saddlescope.optimize.rule_runner import RuleRunner
from saddlescope.surfaces.formula_surface import FormulaSurface, tape_of
from saddlescope.surfaces.losses import Model
from saddlescope.surfaces.rows import Rows, held_out_rows
from saddlescope.surfaces.surface import Point

SEEDS = 5
HELD_OUT = 0.2
_TIMED_WORK, _TIMED_STEPS = 3e7, 50_000
"""A timing is long enough for the cost of the call itself to be lost in it."""
PARALLEL_ROWS = 1_024
"""In the model of parallel hardware, an update of up to this many rows costs what one of a single row does."""


@dataclass(frozen=True)
class BatchSize:
    size: int
    updates_per_epoch: int
    seconds_per_update: float
    seconds_per_epoch: float
    modelled_seconds_per_epoch: float
    noise: float
    """The standard deviation of the batch's mean gradient at the start."""
    train_loss: Floats
    """A row's mean loss at the end, for each seed."""
    held_out_loss: Floats
    train_accuracy: Floats | None
    held_out_accuracy: Floats | None
    sharpness: Floats | None = None
    """Of a network: the Hessian's largest eigenvalue at the end."""


@dataclass(frozen=True)
class Comparison:
    epochs: int
    train_rows: int
    held_out_rows: int
    parallel_rows: int
    sizes: list[BatchSize]


def rows_of_step(runner: RuleRunner, step: int, rows: Rows) -> Integers:
    """Which rows update number `step` used."""
    if not runner.batch:
        return np.arange(len(rows))
    (last,) = deque(runner.feed.slices(step), maxlen=1)
    assert last.feed is not None and last.order is not None
    first, count = last.feed[-1, :2].astype(int)
    return last.order[first : first + count]


def surface_of_step(runner: RuleRunner, step: int) -> FormulaSurface:
    """The loss that update number `step` saw."""
    rows = runner.surface.rows
    if not (rows and runner.batch):
        return runner.surface
    used = rows_of_step(runner, step, rows)
    return replace(runner.surface, rows=rows.taken(used))


def per_row(surface: FormulaSurface, roots: list[Node], point: Point, columns: dict[str, Floats]) -> Floats:
    """A row for each root and a column for each row of data."""
    names = surface.uniforms | dict(zip(surface.landscape.axes, point, strict=True)) | columns
    return np.array([np.broadcast_to(values, len(columns[INPUT.name])) for values in tape_of(*roots).values(names)])


def row_gradients(surface: FormulaSurface, row_loss: Node) -> list[Node]:
    return [differentiate([row_loss], axis)[0] for axis in surface.landscape.position]


def _split(rows: Rows, seed: int) -> tuple[Rows, Rows]:
    """The rows to train on, and those that are held out."""
    training, held_out = held_out_rows(len(rows), HELD_OUT, seed)
    return rows.taken(training), rows.taken(held_out)


def _end(runner: RuleRunner) -> Point:
    """NaN if it diverged."""
    position = runner.surface.landscape.position
    end, stopped = runner.record(position, runner.steps, runner.steps + 1)
    return (math.nan,) * len(position) if stopped else tuple(end[:, 0])


def _seconds_per_update(runner: RuleRunner, size: int) -> float:
    """Of the arithmetic alone, on a table of that size. Fetching rows would charge every batch but the whole one."""
    rows, rate = runner.surface.rows, with_role(hyperparameters_of(runner.rule), "rate")
    assert rows
    still = {**runner.params, rate: 0.0} if rate else runner.params  # so that it can't diverge
    timed = replace(runner, surface=replace(runner.surface, rows=rows.taken(slice(size))), batch=None)
    timed = replace(timed, params=still, steps=int(np.clip(_TIMED_WORK / timed.step_cost, 2, _TIMED_STEPS)))
    times = []
    for _ in range(3):
        began = time.perf_counter()
        if math.isnan(_end(timed)[0]):
            return math.nan
        times.append(time.perf_counter() - began)
    return min(times) / (timed.steps + 1)


def training_row_count(rows: int) -> int:
    if rows < 5:
        raise InputError("too_few_rows", field="data", limit=5)
    return rows - round(HELD_OUT * rows)


def batch_size(
    size: int,
    rows: int,
    *,
    seconds: float,
    smallest_seconds: float,
    variance: float,
    losses: Floats,
    accuracies: Floats | None,
    sharpness: Floats | None = None,
) -> BatchSize:
    """From an update's time, and one row's variance. Scores have a row for training and one for what is held out."""
    updates = math.ceil(rows / size)
    return BatchSize(
        size=size,
        updates_per_epoch=updates,
        seconds_per_update=seconds,
        seconds_per_epoch=seconds * updates,
        modelled_seconds_per_epoch=smallest_seconds * math.ceil(size / PARALLEL_ROWS) * updates,
        noise=math.sqrt(variance / size * (rows - size) / (rows - 1)),
        train_loss=losses[0],
        held_out_loss=losses[1],
        train_accuracy=None if accuracies is None else accuracies[0],
        held_out_accuracy=None if accuracies is None else accuracies[1],
        sharpness=sharpness,
    )


def compare_sizes(runner: RuleRunner, rows: Rows, model: Model, epochs: int | None) -> Comparison:
    """Every size trains for the same number of epochs, with the run's own settings. Each seed splits the rows anew."""
    surface, n = runner.surface, training_row_count(len(rows))
    epochs = epochs or max(2, min(20, 200_000 // n))
    base = 10 if n > 2_000 else 4 if n > 64 else 2
    sizes = [base**power for power in range(math.ceil(math.log(n, base) - 1e-9))] + [n]
    right = where(model.output > 0, TARGET > 0.5, TARGET <= 0.5) + 0 * model.output
    measures = [model.row_loss, right] if model.loss == "cross_entropy" else [model.row_loss]
    scores = np.empty((len(sizes), len(measures), 2, SEEDS))
    with np.errstate(all="ignore"):
        for i in range(SEEDS):
            seed = (runner.seed + i) % 2**32
            parts = _split(rows, seed)
            trained = replace(runner, surface=replace(surface, rows=parts[0]), held_out=None, seed=seed)
            runners = [
                replace(trained, batch=size if size < n else None, steps=epochs * math.ceil(n / size)) for size in sizes
            ]
            limits.check_work((SEEDS + 3) * sum(each.work for each in runners))
            for own, end in zip(scores, map(_end, runners), strict=True):
                own[..., i] = np.transpose([per_row(surface, measures, end, on.columns()).mean(axis=1) for on in parts])
        variance = (
            per_row(surface, row_gradients(surface, model.row_loss), runner.start, rows.columns()).var(axis=1).sum()
        )
    # Fewer rows are never more work, since they can be padded. So a larger batch's time bounds a smaller one's.
    measured = np.array([_seconds_per_update(trained, size) for size in sizes])
    seconds = np.where(np.isnan(measured), np.nan, np.fmin.accumulate(measured[::-1])[::-1]).tolist()
    results = [
        batch_size(
            size,
            n,
            seconds=update,
            smallest_seconds=seconds[0],
            variance=variance,
            losses=losses,
            accuracies=accuracies[0] if accuracies else None,
        )
        for size, update, (losses, *accuracies) in zip(sizes, seconds, scores, strict=True)
    ]
    return Comparison(epochs, train_rows=n, held_out_rows=len(rows) - n, parallel_rows=PARALLEL_ROWS, sizes=results)
