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
from saddlescope.optimize.rule_runner import RuleRunner
from saddlescope.surfaces.formula_surface import FormulaSurface, tape_of
from saddlescope.surfaces.rows import Rows
from saddlescope.surfaces.surface import Point

SEEDS = 5
HELD_OUT = 0.2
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


def per_row(surface: FormulaSurface, roots: list[Node], point: Point, x: Floats, y: Floats) -> Floats:
    """A row for each root and a column for each row of data."""
    names = surface.uniforms | dict(zip(surface.landscape.axes, point, strict=True)) | {INPUT.name: x, TARGET.name: y}
    return np.array([np.broadcast_to(values, len(x)) for values in tape_of(*roots).values(names)])


def row_gradients(surface: FormulaSurface, row_loss: Node) -> list[Node]:
    return [differentiate([row_loss], axis)[0] for axis in surface.landscape.position]


def compare_sizes(runner: RuleRunner, rows: Rows, row_loss: Node, logit: Node | None, epochs: int | None) -> Comparison:
    """Every size trains on the same rows for the same number of epochs, with the run's own settings."""
    if len(rows) < 5:
        raise InputError("too_few_rows", field="data", limit=5)
    order = np.random.RandomState(runner.seed).permutation(len(rows))
    held, train = (Rows.of(rows.x[part], rows.y[part]) for part in np.split(order, [round(HELD_OUT * len(rows))]))
    n, surface = len(train), replace(runner.surface, rows=train)
    epochs = epochs or max(2, min(20, 200_000 // n))
    base = 10 if n > 2_000 else 4 if n > 64 else 2
    sizes = [base**power for power in range(math.ceil(math.log(n, base) - 1e-9))] + [n]
    runners = [
        replace(runner, surface=surface, batch=size if size < n else None, steps=epochs * math.ceil(n / size))
        for size in sizes
    ]
    limits.check_work(SEEDS * sum(runner.work for runner in runners))
    position = surface.landscape.position

    def final(ends: list[Point], part: Rows, root: Node) -> Floats:
        return np.array([per_row(surface, [root], end, part.x, part.y).mean() for end in ends])

    results: list[BatchSize] = []
    with np.errstate(all="ignore"):
        variance = per_row(surface, row_gradients(surface, row_loss), runner.start, train.x, train.y).var(axis=1).sum()
        for size, sized in zip(sizes, runners, strict=True):
            ends, times = [], []
            for seed in range(SEEDS):
                began = time.perf_counter()
                reseeded = replace(sized, seed=(runner.seed + seed) % 2**32)
                end, stopped = reseeded.record(position, sized.steps, sized.steps + 1)
                if not stopped:
                    times.append((time.perf_counter() - began) / sized.steps)
                ends.append((math.nan,) * len(position) if stopped else tuple(end[:, 0]))
            update, updates = min(times, default=math.nan), sized.updates_per_epoch
            single = results[0].seconds_per_update if results else update
            right = logit and where(logit > 0, TARGET > 0.5, TARGET <= 0.5) + 0 * logit
            results.append(
                BatchSize(
                    size=size,
                    updates_per_epoch=updates,
                    seconds_per_update=update,
                    seconds_per_epoch=update * updates,
                    modelled_seconds_per_epoch=single * math.ceil(size / PARALLEL_ROWS) * updates,
                    noise=math.sqrt(variance / size * (n - size) / (n - 1)),
                    train_loss=final(ends, train, row_loss),
                    held_out_loss=final(ends, held, row_loss),
                    train_accuracy=final(ends, train, right) if right else None,
                    held_out_accuracy=final(ends, held, right) if right else None,
                )
            )
    return Comparison(epochs=epochs, train_rows=n, held_out_rows=len(held), parallel_rows=PARALLEL_ROWS, sizes=results)
