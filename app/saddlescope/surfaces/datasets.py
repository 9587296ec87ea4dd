"""Made-up data, generated from a seed by a stream that numpy promises to keep."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.random import RandomState

from saddlescope import limits
from saddlescope.arrays import Floats
from saddlescope.cache import cached
from saddlescope.surfaces.losses import MODELS, LossName
from saddlescope.surfaces.rows import Rows

Columns = tuple[Floats, Floats]
_ROW_WORK = 2_000
"""Making up a row takes as long as this many operations."""


@dataclass(frozen=True)
class DataSet:
    make: Callable[[RandomState, int, float], Columns]
    rows: int
    noise: float
    model: str = MODELS["line"]
    loss: LossName = "mse"


def _houses(random: RandomState, rows: int, noise: float) -> Columns:
    area = np.round(random.uniform(40, 170, rows))
    return area, np.round(30 + 2.6 * area + random.normal(0, noise, rows), 1)


def _line(random: RandomState, rows: int, noise: float) -> Columns:
    x = random.uniform(-1, 3, rows)
    return x, 1 + 2 * x + random.normal(0, noise, rows)


def _outliers(random: RandomState, rows: int, noise: float) -> Columns:
    x, y = _line(random, rows, noise)
    y[np.argsort(-x, kind="stable")[: max(1, rows // 5) : 2]] -= 9
    return x, y


def _classes(random: RandomState, rows: int, noise: float) -> Columns:
    label = (np.arange(rows) % 2).astype(float)
    return 2 * label - 0.5 + random.normal(0, noise, rows), label


def _wave(random: RandomState, rows: int, noise: float) -> Columns:
    x = random.uniform(-3, 3, rows)
    return x, 1.5 * np.sin(2 * x) + random.normal(0, noise, rows)


DATA_SETS = {
    "houses": DataSet(_houses, 40, 25.0),
    "outliers": DataSet(_outliers, 21, 0.4),
    "classes": DataSet(_classes, 60, 1.0, loss="cross_entropy"),
    "wave": DataSet(_wave, 60, 0.3, model=MODELS["wave"]),
    "line": DataSet(_line, 60_000, 1.0),
}


def rows_bytes(rows: Rows) -> int:
    return rows.padded.nbytes


@cached(rows_bytes)
def generate(name: str, rows: int, noise: float, seed: int) -> Rows:
    limits.check_work(_ROW_WORK * rows)
    x, y = DATA_SETS[name].make(RandomState(seed), rows, noise)
    return Rows.of(np.round(x, 6), np.round(y, 6))  # short to read, and alike on every platform


@cached(rows_bytes)
def standardized(rows: Rows) -> Rows:
    """x with mean 0 and standard deviation 1."""
    return Rows.of((rows.x - rows.x.mean()) / rows.x.std(), rows.y)
