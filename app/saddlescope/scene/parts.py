"""The parts of a scene: its runs, its data, and what the page shows of it."""

import hashlib
import math
from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, Never, Self

import numpy as np
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, TypeAdapter, WrapValidator

from saddlescope import limits
from saddlescope.arrays import Floats
from saddlescope.cache import keep, recall
from saddlescope.errors import InputError, blame
from saddlescope.formula.parser import unknown
from saddlescope.formula.tokens import plain_name
from saddlescope.networks.layout import Activation
from saddlescope.optimize.optimizers import OPTIMIZERS
from saddlescope.optimize.trajectory import FARTHEST
from saddlescope.scene.features import Features, has_rows
from saddlescope.surfaces import datasets
from saddlescope.surfaces.given import GivenSurface
from saddlescope.surfaces.rows import Rows, Split, rows_bytes, split, standardized
from saddlescope.surfaces.surface import Point


def _known(value: object) -> object:
    return None if isinstance(value, float | np.floating) and not math.isfinite(value) else value


Coordinate = Annotated[float, Field(ge=-FARTHEST, le=FARTHEST)]
Place = Annotated[tuple[Coordinate, ...], Field(min_length=1, max_length=2)]
Text = Annotated[str, Field(max_length=limits.TEXT_LENGTH)]
ShortText = Annotated[str, Field(max_length=200)]
Name = Annotated[ShortText, AfterValidator(plain_name)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
DataValues = Annotated[tuple[Coordinate, ...], Field(min_length=1, max_length=limits.ROWS, fail_fast=True)]
RunIndex = Annotated[int, Field(ge=0, lt=limits.RUNS)]
Eye = Annotated[float, Field(ge=-100, le=100)]
Digest = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
_EACH_STEP = Field(min_length=1, max_length=limits.RECORDED_STEPS + 1, fail_fast=True)
Coordinates = Annotated[tuple[float, ...], _EACH_STEP]
Losses = Annotated[tuple[Annotated[float | None, BeforeValidator(_known)], ...], _EACH_STEP]
_FLOAT_BYTES = 32


class Fixed(dict[str, float]):
    """The numbers of a checked scene. A change in place would not be checked, nor seen by its prepared runs."""

    def _refuse(self, *_: object, **__: object) -> Never:
        raise TypeError("A scene can't be changed: make a new one, or use model_copy(update=...).")

    __setitem__ = __delitem__ = __ior__ = update = pop = popitem = clear = setdefault = _refuse

    def __reduce__(self) -> tuple[type, tuple[dict[str, float]]]:
        return Fixed, (dict(self),)


class Checked(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, protected_namespaces=())

    def replaced(self, **values: object) -> Self:
        """A copy with values that need no check."""
        return super().model_copy(update=values)

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """Unlike pydantic's own, this checks the changes."""
        return type(self)(**{name: getattr(self, name) for name in type(self).model_fields} | dict(update or {}))


class Recorded(Checked):
    """The points of a run that was made elsewhere, the start first; or the digest of ones that were sent before."""

    x: Coordinates | None = None
    y: Coordinates | None = None
    loss: Losses | None = Field(None, description="Its own loss at each point. Default: the surface's.")
    sha256: Digest | None = None

    @property
    def start(self) -> Point:
        return tuple(column[0] for column in (self.x, self.y) if column)

    @property
    def last_step(self) -> int:
        return len(self.x or ()) - 1

    @cached_property
    def points(self) -> Floats:
        """A row for each axis."""
        return np.array([column for column in (self.x, self.y) if column])

    @cached_property
    def losses(self) -> Floats | None:
        return None if self.loss is None else np.array(self.loss, float)

    @cached_property
    def digest(self) -> str:
        columns = (np.array(column or (), "<f8").tobytes() for column in (self.x, self.y, self.loss))
        return hashlib.sha256(b"".join(hashlib.sha256(column).digest() for column in columns)).hexdigest()

    def __eq__(self, other: object) -> bool:
        """Pydantic's own would also compare the arrays that are kept above."""
        return isinstance(other, Recorded) and all(
            getattr(self, name) == getattr(other, name) for name in Recorded.model_fields
        )

    def resolved(self) -> "Recorded":
        """With its points, checked. They are kept for a while, so that their digest can stand for them."""
        if self.sha256 and not (self.x or self.y or self.loss):
            sent: Recorded | None = recall(("recorded", self.sha256))
            if sent is None:
                raise InputError("rows_missing", field="sha256")
            return sent
        if self.x is None or self.sha256:
            raise InputError("recorded_source")
        for name, column in (("y", self.y), ("loss", self.loss)):
            if column is not None and len(column) != len(self.x):
                raise InputError("recorded_lengths", field=name, name=name, x=len(self.x), other=len(column))
        if max(map(abs, self.start)) > FARTHEST:
            raise InputError("field_less_than_equal", name="start", limit=FARTHEST)
        keep(("recorded", self.digest), self, 3 * (_FLOAT_BYTES + 8) * len(self.x))
        return self


class Run(Checked):
    """A built-in optimizer or a typed rule, and its settings; or a recorded run."""

    optimizer: ShortText | None = None
    rule: Text | None = None
    recorded: Recorded | None = None
    params: dict[Name, float] = {}
    label: ShortText | None = None
    start: Place | None = None
    schedule: Text | None = Field(None, description="A formula in t (from 1) and steps that multiplies lr.")
    clip: float | None = Field(None, gt=0, description="Caps the gradient's norm.")
    noise: float = Field(0.0, ge=0, description="The standard deviation of noise added to the gradient.")
    batch: int | None = Field(None, ge=1, le=10**9, description="Rows per update.")
    hidden: bool = False
    color: int | None = Field(None, ge=0, lt=limits.RUNS, description="Which of the palette's colours.")

    @property
    def text(self) -> str:
        """The rule, typed or built in. A recorded run has none."""
        return self.rule if self.rule is not None else OPTIMIZERS[str(self.optimizer)].rule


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


Ticks = Annotated[tuple[Coordinate, ...], Field(min_length=2, max_length=limits.GIVEN_SIDE)]
_GridRow = Annotated[tuple[Annotated[float | None, BeforeValidator(_known)], ...], Field(max_length=limits.GIVEN_SIDE)]


class GivenGrid(Checked):
    """A loss that was sampled elsewhere. loss[j][i] is at x[i], y[j]."""

    x: Ticks
    y: Ticks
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


def _off_the_pole(eye: tuple[float, float, float]) -> tuple[float, float, float]:
    """From straight above or below, no way would be up."""
    return eye if math.hypot(*eye[:2]) >= 1e-3 else (0.0, -0.01, eye[2])


class Display(Checked):
    """What a link remembers of the page. Nothing here changes a number."""

    step: int | None = Field(None, ge=0, le=limits.STEPS, description="The paused playhead. Without it, it plays.")
    focus: RunIndex = Field(0, description="The selected run.")
    at: Place | None = Field(None, description="The selected point.")
    follow: bool = Field(False, description="The inspector follows the selected run.")
    tab: Literal["points", "inspect", "step", "fit", "maps"] = "points"
    inspector: bool = Field(False, description="The Points tab is open although nothing is selected.")
    scales: Literal["equal", "free"] | None = Field(None, description="Of the two axes. Without it, the view decides.")
    layers: tuple[Literal["arrows", "curvature", "undecided", "flow", "held_out"], ...] = Field((), max_length=5)
    plot: Literal["flat", "3d", "3d_log"] = "flat"
    camera: Annotated[tuple[Eye, Eye, Eye], AfterValidator(_off_the_pole)] | None = Field(
        None, description="In 3D, where the eye is."
    )
    direction: float = Field(0.0, ge=-360, le=360, description="The inspector's direction v, in degrees.")
    map: Literal["basins", "sweep"] | None = None
    versus: RunIndex | None = Field(None, description="The run whose basins are shown beside the selected one's.")
    sweep: tuple[ShortText, ...] = Field((), max_length=2, description="The swept hyperparameters.")
    shade: Literal["steps", "loss"] = "steps"
    chart: Literal["loss", "both", "gap", "distance", "grad_norm", "rate", "sharpness", "plane"] = "loss"
    against: Literal["steps", "evaluations"] = Field("steps", description="What runs across the chart.")
    log: bool | None = Field(None, description="The chart's scale. Without it, the values decide.")
    enlarged: bool = Field(False, description="Of the chart.")
    epochs: bool = False
    exercise: bool = False
    revealed: bool = Field(False, description="The lesson's answer is shown.")
    embed: bool = False
    present: bool = False
    lesson: ShortText | None = None
    page: int = Field(1, ge=1, le=99, description="The step of the lesson.")
