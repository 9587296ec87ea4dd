"""The parts of a scene: its runs, and what the page shows of it."""

import hashlib
import math
from collections.abc import Mapping
from functools import cached_property
from typing import Annotated, Any, Literal, Never, Self

import numpy as np
from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field

from saddlescope import limits
from saddlescope.arrays import Floats
from saddlescope.cache import keep, recall
from saddlescope.errors import InputError
from saddlescope.formula.tokens import plain_name
from saddlescope.optimize.optimizers import OPTIMIZERS
from saddlescope.optimize.trajectory import FARTHEST
from saddlescope.surfaces.surface import Point


def _known(value: object) -> object:
    return None if isinstance(value, float | np.floating) and not math.isfinite(value) else value


Coordinate = Annotated[float, Field(ge=-FARTHEST, le=FARTHEST)]
Place = Annotated[tuple[Coordinate, ...], Field(min_length=1, max_length=2)]
Text = Annotated[str, Field(max_length=limits.TEXT_LENGTH)]
ShortText = Annotated[str, Field(max_length=200)]
Name = Annotated[ShortText, AfterValidator(plain_name)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
RunIndex = Annotated[int, Field(ge=0, lt=limits.RUNS)]
Eye = Annotated[float, Field(ge=-100, le=100)]
Digest = Annotated[str, Field(pattern="^[0-9a-f]{64}$")]
_EACH_STEP = Field(min_length=1, max_length=limits.RECORDED_STEPS + 1, fail_fast=True)
Coordinates = Annotated[tuple[float, ...], _EACH_STEP]
KnownLoss = Annotated[float | None, BeforeValidator(_known)]
Losses = Annotated[tuple[KnownLoss, ...], _EACH_STEP]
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
