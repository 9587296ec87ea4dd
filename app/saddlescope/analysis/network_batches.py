"""How batch sizes compare on a network."""

import math
import time
from dataclasses import replace

import numpy as np

from saddlescope import limits
from saddlescope.analysis.batches import HELD_OUT, PARALLEL_ROWS, Comparison, batch_size, training_row_count
from saddlescope.arrays import Floats
from saddlescope.networks.network import NetworkLoss
from saddlescope.optimize.array_runner import ArrayRunner
from saddlescope.optimize.trajectory import Status
from saddlescope.surfaces.rows import held_out_rows
from saddlescope.surfaces.spectrum import largest_eigenvalue
from saddlescope.work import one_blas_thread

_SEEDS, _EPOCHS, _SMALLEST, _FACTOR = 3, 20, 8, 4
_WORK = 6e10
"""Fewer epochs are made if all would take more."""
_NOISE_ROWS = 200


def _row_variance(network: NetworkLoss, point: Floats) -> float:
    """Of one row's gradient, from a sample of the rows."""
    rows = np.random.RandomState(0).permutation(network.row_count)[:_NOISE_ROWS]
    total, squares = np.zeros(len(point)), 0.0
    for row in rows:
        gradient = network.on_rows(row[None]).gradient(point)
        total, squares = total + gradient, squares + float(gradient @ gradient)
    return max(0.0, float(squares / len(rows) - total @ total / len(rows) ** 2))


def _trial(runner: ArrayRunner, parts: list[NetworkLoss]) -> list[float]:
    """Its seconds for an update, the sharpness at its end, and there each part's mean loss and accuracy."""
    began = time.perf_counter()
    trajectory = runner.run(loss_points=2)
    seconds, end = (time.perf_counter() - began) / (trajectory.last_step + 1), np.array(trajectory.points[:, -1])
    if trajectory.status == Status.DIVERGED:
        return [seconds, *[math.nan] * 5]
    losses = [part.loss(end) * part.divisor / part.row_count for part in parts]
    accuracies = [float(np.mean(part.outputs(end).argmax(axis=0) == part.targets)) for part in parts]
    return [seconds, largest_eigenvalue(parts[0], end, tolerance=0.01)[0], *losses, *accuracies]


def compare_network_sizes(runner: ArrayRunner, network: NetworkLoss, epochs: int | None) -> Comparison:
    """As `compare_sizes`. Every trial begins at the run's own first weights."""
    n = training_row_count(network.row_count)
    sizes = [size for power in range(12) if (size := _SMALLEST * _FACTOR**power) < n / 2] + [n]
    runners = [replace(runner, held_out=None, batch=size if size < n else None, most_kept=2) for size in sizes]
    epoch_work = _SEEDS * sum(each.step_work * math.ceil(n / size) for each, size in zip(runners, sizes, strict=True))
    epochs = epochs or int(np.clip(_WORK / epoch_work, 1, _EPOCHS))
    limits.check_work(epochs * epoch_work + 50 * _SEEDS * len(sizes) * network.cost)
    scores = np.empty((len(sizes), 6, _SEEDS))
    with np.errstate(all="ignore"), one_blas_thread():
        for i in range(_SEEDS):
            seed = (runner.seed + i) % 2**32
            parts = [network.on_rows(rows) for rows in held_out_rows(network.row_count, HELD_OUT, seed)]
            for own, each, size in zip(scores, runners, sizes, strict=True):
                own[:, i] = _trial(
                    replace(each, objective=parts[0], seed=seed, steps=epochs * math.ceil(n / size)), parts
                )
        variance = _row_variance(network, runner.start)
    seconds, classifies = scores[:, 0].min(axis=1).tolist(), network.layout.classifies
    results = [
        batch_size(
            size,
            n,
            seconds=update,
            smallest_seconds=seconds[0],
            variance=variance,
            losses=own[2:4],
            accuracies=own[4:6] if classifies else None,
            sharpness=own[1],
        )
        for size, update, own in zip(sizes, seconds, scores, strict=True)
    ]
    return Comparison(epochs, n, network.row_count - n, PARALLEL_ROWS, results)
