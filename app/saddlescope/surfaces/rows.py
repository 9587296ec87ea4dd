"""The rows of a data scene, laid out as kernels read them."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from saddlescope.arrays import Floats, Integers, Mask
from saddlescope.cache import cached
from saddlescope.formula.rows import COLUMNS
from saddlescope.native.emitter import WIDTH
from saddlescope.native.kernel import padded


@dataclass(frozen=True)
class Rows:
    sha256: str
    """Of each feature's column and then the y column, as little-endian doubles."""
    padded: Floats = field(compare=False, repr=False)
    """The y column, and then the features'."""

    @staticmethod
    def of(x: Sequence[float] | Floats, y: Sequence[float] | Floats) -> "Rows":
        """`x` has a number for each row, or a row of features."""
        inputs = np.asarray(x, float)
        columns, digest = padded([np.asarray(y, float), *inputs.reshape(len(inputs), -1).T]), hashlib.sha256()
        for column in (*columns[1:], columns[0]):
            digest.update(np.asarray(column[:-WIDTH], "<f8").data)
        return Rows(digest.hexdigest(), columns)

    @property
    def cache_key(self) -> str:
        return self.sha256

    def __len__(self) -> int:
        return int(self.padded.shape[1]) - WIDTH

    @property
    def features(self) -> Floats:
        """A row for each feature."""
        return self.padded[1:, : len(self)]

    @property
    def x(self) -> Floats:
        """The first feature."""
        return self.padded[1, : len(self)]

    @property
    def y(self) -> Floats:
        return self.padded[0, : len(self)]

    def columns(self, chosen: Integers | slice = slice(None)) -> dict[str, Floats]:
        """Of the chosen rows, by the names under which a graph reads them."""
        return {name.name: column[: len(self)][chosen] for name, column in zip(COLUMNS, self.padded, strict=False)}

    def taken(self, chosen: Integers | slice) -> "Rows":
        return Rows.of(self.features[:, chosen].T, self.y[chosen])

    @property
    def varies(self) -> Mask:
        """For each feature, whether it differs between rows by more than rounding."""
        return np.array([column.std() > 1e-14 * abs(column).max() for column in self.features])


def rows_bytes(rows: Rows) -> int:
    return rows.padded.nbytes


class Split(NamedTuple):
    training: Rows
    held_out: Rows | None


def held_out_rows(count: int, share: float, seed: int = 0) -> tuple[Integers, Integers]:
    """The numbers of the rows to train on, and of the others."""
    held_out, training = np.split(np.random.RandomState(seed).permutation(count), [round(share * count)])
    return training, held_out


@cached(lambda parts: sum(rows_bytes(part) for part in parts if part))
def _split(rows: Rows, share: float) -> Split:
    training, held_out = (rows.taken(np.sort(part)) for part in held_out_rows(len(rows), share))
    return Split(training, held_out)


def split(rows: Rows, share: float) -> Split:
    """The same rows are held out whatever the scene's seed is. Both parts keep their order."""
    return _split(rows, share) if share else Split(rows, None)


def scaling(rows: Rows) -> tuple[Floats, Floats]:
    """What standardising subtracts from each feature, and divides it by. One that never varies becomes 0."""
    means, deviations = np.transpose([(column.mean(), column.std()) for column in rows.features])
    return means, np.where(rows.varies, deviations, 1.0)


def target_scaling(rows: Rows) -> tuple[float, float]:
    return float(rows.y.mean()), float(rows.y.std()) or 1.0


@cached(rows_bytes)
def standardized(rows: Rows, like: Rows, features: bool = True, target: bool = False) -> Rows:
    """Shifted and scaled so that those columns of `like` would have mean 0 and standard deviation 1."""
    means, deviations = scaling(like) if features else (0.0, 1.0)
    mean, deviation = target_scaling(like) if target else (0.0, 1.0)
    return Rows.of((rows.features.T - means) / deviations, (rows.y - mean) / deviation)
