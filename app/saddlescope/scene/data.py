"""What a scene may have in place of a formula: rows of data, a network for them, or a grid of losses."""

from functools import cached_property
from typing import Annotated

import numpy as np
from pydantic import ConfigDict, Field, TypeAdapter, WrapValidator

from saddlescope import limits
from saddlescope.cache import keep, recall
from saddlescope.errors import InputError, blame
from saddlescope.formula.parser import unknown
from saddlescope.networks.layout import Activation
from saddlescope.scene.features import Features, has_rows
from saddlescope.scene.parts import Checked, Coordinate, Digest, KnownLoss, Seed, ShortText
from saddlescope.surfaces import datasets
from saddlescope.surfaces.given import GivenSurface
from saddlescope.surfaces.rows import Rows, Split, rows_bytes, split, standardized

DataValues = Annotated[tuple[Coordinate, ...], Field(min_length=1, max_length=limits.ROWS, fail_fast=True)]


class Network(Checked):
    """Layers that are fully connected. The last has no activation."""

    hidden: tuple[Annotated[int, Field(ge=1, le=limits.UNITS)], ...] = Field(
        (16, 16), max_length=limits.HIDDEN_LAYERS, description="The units of each hidden layer."
    )
    activation: Activation = "tanh"
    seed: Seed = Field(0, description="Of the first weights.")


_COLUMN = TypeAdapter(DataValues, config=ConfigDict(allow_inf_nan=False))


def _inputs(given: object, _: object) -> tuple[float, ...] | Features:
    """A union of the two would name a fault twice, and under its own names."""
    if not has_rows(given):
        return _COLUMN.validate_python(given)
    table = given if isinstance(given, Features) else Features(given)
    return table if len(table[0]) > 1 else tuple(np.ravel(table).tolist())


class Data(Checked):
    """Inputs and targets, a built-in set, or the digest of rows that were sent before."""

    x: Annotated[DataValues | Features, WrapValidator(_inputs)] | None = Field(
        None, description="A number for each row, or a row of features."
    )
    y: DataValues | None = None
    set: ShortText | None = None
    rows: int | None = Field(None, ge=2, le=limits.ROWS)
    noise: float | None = Field(None, ge=0, le=1e9)
    seed: Seed | None = None
    sha256: Digest | None = None
    names: tuple[ShortText, ...] | None = Field(
        None, min_length=2, max_length=limits.FEATURES + 1, description="What the features and the target are called."
    )
    standardize: bool = Field(False, description="Give each feature mean 0 and standard deviation 1.")
    standardize_y: bool = Field(False, description="And the target, for a network that predicts a number.")

    def resolved(self) -> "Data":
        """Checked, and for a built-in set with its usual rows, noise and seed."""
        has_columns = self.x is not None or self.y is not None
        sources = [has_columns, self.set is not None, self.sha256 is not None]
        has_set_options = any(option is not None for option in (self.rows, self.noise, self.seed))
        if sources.count(True) != 1 or (self.set is None and has_set_options):
            raise InputError("data_source")
        if has_columns and len(self.x or ()) != len(self.y or ()):
            raise InputError("unequal_columns", x=len(self.x or ()), y=len(self.y or ()))
        data = self if self.set is None else self._with_usual_values(self.set)
        columns = len(data.raw.features) + 1  # rows that are missing are named now
        if self.names and len(self.names) != columns:
            raise InputError("column_names", field="names", given=len(self.names), wanted=columns)
        return data

    def _with_usual_values(self, name: str) -> "Data":
        if name not in datasets.DATA_SETS:
            with blame("set"):
                raise unknown("unknown_set", name, datasets.DATA_SETS)
        usual = datasets.DATA_SETS[name]
        if (self.rows or 0) > usual.most_rows:
            raise InputError("field_less_than_equal", field="rows", name="rows", limit=usual.most_rows)
        noise = usual.noise if self.noise is None else self.noise
        return self.replaced(rows=self.rows or usual.rows, noise=noise, seed=self.seed or 0)

    @cached_property
    def _splits(self) -> dict[tuple[float, bool, bool], Split]:
        return {}

    def split(self, holdout: float, *, scaled: bool) -> Split:
        """It is kept here, since a large table's would not stay in the cache. Held-out rows don't affect scaling."""
        x, y = scaled and self.standardize, scaled and self.standardize_y
        if (holdout, x, y) not in self._splits:
            parts = self.split(holdout, scaled=False) if x or y else split(self.raw, holdout)
            if x or y:
                training, held_out = parts
                parts = Split(
                    standardized(training, training, x, y), held_out and standardized(held_out, training, x, y)
                )
            self._splits[holdout, x, y] = parts
        return self._splits[holdout, x, y]

    @cached_property
    def raw(self) -> Rows:
        if self.set is not None:
            return datasets.generate(self.set, self.rows or 0, self.noise or 0.0, self.seed or 0)
        rows = Rows.of(np.asarray(self.x), self.y) if self.x and self.y else recall(("rows", self.sha256))
        if rows is None:
            raise InputError("rows_missing", field="sha256")
        keep(("rows", rows.sha256), rows, rows_bytes(rows))
        return rows


_Ticks = Annotated[tuple[Coordinate, ...], Field(min_length=2, max_length=limits.GIVEN_SIDE)]
_GridRow = Annotated[tuple[KnownLoss, ...], Field(max_length=limits.GIVEN_SIDE)]


class GivenGrid(Checked):
    """A loss that was sampled elsewhere. loss[j][i] is at x[i], y[j]."""

    x: _Ticks
    y: _Ticks
    loss: tuple[_GridRow, ...] = Field(max_length=limits.GIVEN_SIDE)
    eigenvalues: tuple[float, ...] | None = Field(None, max_length=32, description="The largest at its origin.")
    held: float | None = Field(None, ge=0, le=1, description="The share of the path's variance that lies in it.")
    samples: int | None = Field(None, ge=1, description="Of a rough one: how many losses were worked out.")

    def check(self) -> None:
        for name, ticks in (("x", self.x), ("y", self.y)):
            if not (np.diff(ticks) > 0).all():
                raise InputError("grid_order", field=name, name=name)
        if [len(row) for row in self.loss] != [len(self.x)] * len(self.y):
            raise InputError("grid_shape", field="loss", rows=len(self.y), columns=len(self.x))

    @property
    def surface(self) -> GivenSurface:
        return GivenSurface(np.array(self.x), np.array(self.y), np.array(self.loss, float))
