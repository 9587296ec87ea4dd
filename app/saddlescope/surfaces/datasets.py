"""The built-in sets. All but the digits are made up, from a seed, by a stream that numpy promises to keep."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import RandomState

from saddlescope import limits
from saddlescope.arrays import Floats
from saddlescope.cache import cached
from saddlescope.surfaces.losses import MODELS, LossName
from saddlescope.surfaces.rows import Rows, rows_bytes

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
    hidden: tuple[int, ...] | None = None
    """The layers of the network that takes the model's place."""
    most_rows: int = limits.ROWS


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


def _curve(random: RandomState, rows: int, noise: float) -> Columns:
    x = random.uniform(-2, 2, rows)
    return x, np.sin(3 * x) + 0.5 * x + random.normal(0, noise, rows)


def _around_the_origin(random: RandomState, radius: Floats, angle: Floats, noise: float) -> Floats:
    points = radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    return np.asarray(points + random.normal(0, noise, points.shape))


def _spirals(random: RandomState, rows: int, noise: float) -> Columns:
    label, along = (np.arange(rows) % 2).astype(float), np.sqrt(random.uniform(0.01, 1, rows))
    return _around_the_origin(random, 2 * along, np.pi * (2.5 * along + label), noise), label


def _circles(random: RandomState, rows: int, noise: float) -> Columns:
    label = (np.arange(rows) % 2).astype(float)
    return _around_the_origin(random, 0.7 + label, random.uniform(0, 2 * np.pi, rows), noise), label


def _xor(random: RandomState, rows: int, noise: float) -> Columns:
    quadrant = (np.arange(rows) % 4).astype(float)
    return _around_the_origin(random, np.full(rows, 2**0.5), np.pi * (quadrant / 2 + 0.25), noise), quadrant % 2


def _digits(random: RandomState, rows: int, noise: float) -> Columns:
    """Pixels go from 0 to 1."""
    lines = Path(__file__).with_name("digits.txt").read_text("utf-8").splitlines()
    labels, images = np.array([line.split() for line in lines if not line.startswith("#")])[:rows].T
    pixels = np.array([[int(pixel, 17) for pixel in image] for image in images]) / 16
    return pixels + random.normal(0, noise, pixels.shape), labels.astype(float)


DATA_SETS = {
    "houses": DataSet(_houses, 40, 25.0),
    "outliers": DataSet(_outliers, 21, 0.4),
    "classes": DataSet(_classes, 60, 1.0, loss="cross_entropy"),
    "wave": DataSet(_wave, 60, 0.3, model=MODELS["wave"]),
    "line": DataSet(_line, 60_000, 1.0),
    "curve": DataSet(_curve, 100, 0.1, hidden=(16,)),
    "spirals": DataSet(_spirals, 400, 0.08, loss="cross_entropy", hidden=(16, 16)),
    "circles": DataSet(_circles, 200, 0.2, loss="cross_entropy", hidden=(8,)),
    "xor": DataSet(_xor, 200, 0.4, loss="cross_entropy", hidden=(4,)),
    "digits": DataSet(_digits, 1_797, 0.0, loss="cross_entropy", hidden=(32,), most_rows=1_797),
}


@cached(rows_bytes)
def generate(name: str, rows: int, noise: float, seed: int) -> Rows:
    limits.check_work(_ROW_WORK * rows)
    x, y = DATA_SETS[name].make(RandomState(seed), rows, noise)
    return Rows.of(np.round(x, 6), np.round(y, 6))  # short to read, and alike on every platform
