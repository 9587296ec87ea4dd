"""The parts of a scene: its runs, its data, and what the page shows of it."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Annotated, Any, Literal, Never, Self

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, model_validator

from saddlescope import limits
from saddlescope.cache import keep, recall
from saddlescope.errors import InputError, blame
from saddlescope.formula.parser import unknown
from saddlescope.formula.tokens import plain_name
from saddlescope.optimize.job import FARTHEST
from saddlescope.optimize.optimizers import OPTIMIZERS
from saddlescope.optimize.rules import read_rule, read_schedule
from saddlescope.surfaces import datasets
from saddlescope.surfaces.surface import Rows

Coordinate = Annotated[float, Field(ge=-FARTHEST, le=FARTHEST)]
Place = Annotated[tuple[Coordinate, ...], Field(min_length=1, max_length=2)]
Text = Annotated[str, Field(max_length=limits.TEXT_LENGTH)]
Label = Annotated[str, Field(max_length=200)]
Name = Annotated[Label, AfterValidator(plain_name)]
Seed = Annotated[int, Field(ge=0, lt=2**32)]
Column = Annotated[tuple[Coordinate, ...], Field(min_length=1, max_length=limits.ROWS, fail_fast=True)]
RunIndex = Annotated[int, Field(ge=0, lt=limits.RUNS)]

_USUAL_VALUES = {"lr": 0.01, "eps": 1e-8, "beta": 0.9, "beta1": 0.9, "beta2": 0.999, "weight_decay": 0.01}


class Fixed(dict[str, float]):
    """The numbers of a checked scene. A change in place would not be checked, nor seen by its prepared runs."""

    def _refuse(self, *_: object, **__: object) -> Never:
        raise TypeError("A scene can't be changed: make a new one, or use model_copy(update=...).")

    __setitem__ = __delitem__ = __ior__ = update = pop = popitem = clear = setdefault = _refuse

    def __reduce__(self) -> tuple[type, tuple[dict[str, float]]]:
        return Fixed, (dict(self),)


class Part(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False, protected_namespaces=())

    def _fill(self, **values: object) -> None:
        self.__dict__.update(values)

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """Unlike pydantic's own, this checks the changes."""
        return type(self)(**{name: getattr(self, name) for name in type(self).model_fields} | dict(update or {}))


class Run(Part):
    """A built-in optimizer or a typed rule, and its settings."""

    optimizer: Label | None = None
    rule: Text | None = None
    params: dict[Name, float] = {}
    label: Label | None = None
    start: Place | None = None
    schedule: Text | None = Field(None, description="A formula in t (from 1) and steps that multiplies lr.")
    clip: float | None = Field(None, gt=0, description="Caps the gradient's norm.")
    noise: float = Field(0.0, ge=0, description="The standard deviation of noise added to the gradient.")
    batch: int | None = Field(None, ge=1, le=10**9, description="Rows per update.")
    hidden: bool = False
    color: int | None = Field(None, ge=0, le=7, description="Which of the palette's colours.")

    @property
    def text(self) -> str:
        return self.rule if self.rule is not None else OPTIMIZERS[self.optimizer or "gd"].rule

    def completed(self, rates: Callable[[], Sequence[float]], forgiving: bool) -> "Run":
        """With every parameter. A forgiving reading, for someone still typing, adds and drops them as needed."""
        if (self.optimizer is None) == (self.rule is None):
            raise InputError("optimizer_or_rule")
        name = self.optimizer and self.optimizer.strip().lower().replace("-", "_").replace(" ", "_")
        name = "gd" if name == "sgd" else name
        if name is not None and name not in OPTIMIZERS:
            with blame("optimizer"):
                raise unknown("unknown_optimizer", name, OPTIMIZERS)
        with blame("rule"):
            rule = read_rule(OPTIMIZERS[name].rule if name else self.rule or "")
        wanted = rule.parameters
        for given in self.params:
            if given not in wanted and not forgiving:
                with blame(f"params.{given[:40]}"):
                    if any(line.name == given for line in rule.lines):
                        raise InputError("assigned_name", name=given[:40])
                    raise unknown("unknown_parameter", given, wanted)
        defaults = dict(OPTIMIZERS[name].params) if name else {}
        if name and "lr" not in defaults | self.params:
            defaults["lr"] = OPTIMIZERS[name].suggested_rate(rates())
        for missing in wanted.keys() - defaults.keys() - self.params.keys():
            if not forgiving:
                first = min(wanted.keys() - self.params.keys(), key=wanted.__getitem__)
                raise InputError("missing_parameter", field="rule", position=wanted[first], name=first[:40])
            defaults[missing] = _USUAL_VALUES.get(missing, 0.5)
        params = {
            key: (defaults | self.params)[key]
            for key in sorted(wanted, key=lambda key: (key != "lr", key == "eps", key))
        }
        if name:
            OPTIMIZERS[name].check(params)
        if self.schedule is not None:
            with blame("schedule"):
                read_schedule(self.schedule)
                if "lr" not in params:
                    raise InputError("needs_lr")
        return BaseModel.model_copy(self, update={"optimizer": name, "params": Fixed(params)})


class Data(Part):
    """Two columns, a built-in set, or the digest of columns that were sent before."""

    x: Column | None = None
    y: Column | None = None
    set: Label | None = None
    rows: int | None = Field(None, ge=2, le=limits.ROWS)
    noise: float | None = Field(None, ge=0, le=1e9)
    seed: Seed | None = None
    sha256: str | None = Field(None, pattern="^[0-9a-f]{64}$")
    names: tuple[Label, Label] | None = Field(None, description="What the columns are called.")
    standardize: bool = Field(False, description="Give x mean 0 and standard deviation 1.")

    @model_validator(mode="after")
    def _complete(self) -> Self:
        sources = [self.x is not None or self.y is not None, self.set is not None, self.sha256 is not None]
        if sum(sources) != 1 or (self.set is None and (self.rows, self.noise, self.seed) != (None,) * 3):
            raise InputError("data_source")
        if self.set is not None:
            if self.set not in datasets.DATA_SETS:
                with blame("set"):
                    raise unknown("unknown_set", self.set, datasets.DATA_SETS)
            usual = datasets.DATA_SETS[self.set]
            self._fill(
                rows=self.rows or usual.rows,
                noise=usual.noise if self.noise is None else self.noise,
                seed=self.seed or 0,
            )
        elif sources[0] and len(self.x or ()) != len(self.y or ()):
            raise InputError("unequal_columns", x=len(self.x or ()), y=len(self.y or ()))
        if self.standardize and not self.raw.x.std() > 1e-14 * abs(self.raw.x).max():
            raise InputError("constant_column", field="standardize")
        return self

    @cached_property
    def raw(self) -> Rows:
        if self.set is not None:
            return datasets.generate(self.set, self.rows or 0, self.noise or 0.0, self.seed or 0)
        rows = Rows.of(self.x, self.y) if self.x and self.y else recall(("rows", self.sha256))
        if rows is None:
            raise InputError("rows_missing", field="data.sha256")
        keep(("rows", rows.sha256), rows, datasets.rows_bytes(rows))
        return rows

    @property
    def table(self) -> Rows:
        """The rows that the loss sees."""
        return datasets.standardized(self.raw) if self.standardize else self.raw


class Display(Part):
    """What a link remembers of the page. Nothing here changes a number."""

    step: int | None = Field(None, ge=0, le=limits.STEPS, description="The paused playhead. Without it, it plays.")
    focus: RunIndex = Field(0, description="The selected run.")
    at: Place | None = Field(None, description="The selected point.")
    follow: bool = Field(False, description="The inspector follows the selected run.")
    tab: Literal["points", "inspect", "step", "fit", "maps"] = "points"
    layers: tuple[Literal["arrows", "curvature", "undecided"], ...] = Field((), max_length=3)
    plot: Literal["flat", "3d", "3d_log"] = "flat"
    map: Literal["basins", "sweep"] | None = None
    versus: RunIndex | None = Field(None, description="The run whose basins are shown beside the selected one's.")
    sweep: tuple[Label, ...] = Field((), max_length=2, description="The swept hyperparameters.")
    shade: Literal["steps", "loss"] = "steps"
    chart: Literal["loss", "both"] = "loss"
    epochs: bool = False
    exercise: bool = False
    embed: bool = False
    present: bool = False
    lesson: Label | None = None
    page: int = Field(1, ge=1, le=99, description="The step of the lesson.")
