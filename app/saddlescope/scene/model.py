"""The Scene, and how its missing parts follow from the given ones."""

import re
from functools import cache
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import Field, ValidationInfo, model_validator

from saddlescope import limits
from saddlescope.errors import InputError, blame
from saddlescope.formula.parser import unknown
from saddlescope.formula.reader import Formula, likely_meaning, missing_value, read_formula
from saddlescope.formula.tokens import GREEK
from saddlescope.optimize.job import FARTHEST, Job
from saddlescope.optimize.optimizers import OPTIMIZERS
from saddlescope.scene.axes import check_axes, default_axes
from saddlescope.scene.parts import Coordinate, Data, Display, Fixed, Name, Part, Run, Seed, Text
from saddlescope.surfaces import framing, gallery
from saddlescope.surfaces.datasets import DATA_SETS
from saddlescope.surfaces.landscape import landscape_of
from saddlescope.surfaces.losses import INPUT_NAMES, MODELS, LossName, data_loss, is_convex, prediction
from saddlescope.surfaces.surface import Surface, View, sides
from saddlescope.text import Language

Edge = Annotated[float, Field(ge=-10 * FARTHEST, le=10 * FARTHEST)]
_MODEL_LETTERS = ("w", "b", "a", "c", "k", "m", "w0", "w1", "w2")
_DEFAULT_STEPS = 200


class Scene(Part):
    """Only `f` or `data` is needed. Once built, a scene holds every value that affects a number."""

    __slots__ = ("_jobs",)  # a slot, so that copies and comparisons leave it out

    v: Literal[1] = Field(1, description="The format of scene files.")
    f: Text | None = Field(None, description="A gallery name or a formula.", examples=["himmelblau"])
    axes: tuple[Name, ...] = Field((), max_length=2, description="The parameters, horizontal first.")
    constants: dict[Name, float] = Field({}, max_length=64)
    view: tuple[Edge, ...] = Field((), max_length=4, description="x0, x1, y0, y1. It never limits a run.")
    start: tuple[Coordinate, ...] = Field((), max_length=2)
    steps: int = Field(_DEFAULT_STEPS, ge=0, le=limits.STEPS)
    runs: tuple[Run, ...] = Field((), max_length=limits.RUNS)
    seed: Seed = 0
    data: Data | None = None
    model: Text | None = Field(None, description="With data: the prediction, a formula in x and the parameters.")
    loss: LossName | None = None
    shuffle: bool = True
    lang: Language | None = None
    show: Display = Display()

    @model_validator(mode="before")
    @classmethod
    def _null_is_missing(cls, values: Any) -> Any:
        optional = cls.model_fields
        return (
            {k: v for k, v in values.items() if v is not None or k not in optional}
            if isinstance(values, dict)
            else values
        )

    @property
    def entry(self) -> gallery.Entry | None:
        return gallery.find(self.f) if self.f else None

    @property
    def text(self) -> str:
        """The formula, or the model."""
        return entry.formula if (entry := self.entry) else self.f or self.model or ""

    @property
    def formula(self) -> Formula:
        return read_formula(self.text, self.axes + (INPUT_NAMES if self.data else ()), tuple(self.constants))

    @property
    def surface(self) -> Surface:
        graph, constants = self.formula.graph, tuple(self.constants.items())
        if not (self.data and self.loss):
            return Surface(landscape_of(graph, self.axes), constants)
        shape = landscape_of(data_loss(graph, self.loss), self.axes)
        return Surface(shape, constants, self.data.table, is_convex(graph, self.axes))

    def rates(self) -> tuple[float, ...]:
        """Learning rates that suit the surface, for gallery.RACERS."""
        return entry.rates if (entry := self.entry) else framing.first_rates(self.surface, self.view, self.start)

    def jobs(self) -> list[Job]:
        jobs = getattr(self, "_jobs", None)
        if jobs is None:
            object.__setattr__(self, "_jobs", jobs := self._make_jobs())
        return jobs

    def _make_jobs(self) -> list[Job]:
        surface = self.surface
        rows = len(surface.rows) if surface.rows else 0
        return [
            Job(
                surface, run.text, run.params, run.start or self.start, self.steps, run.schedule, run.clip, run.noise,
                run.batch if run.batch and run.batch < rows else None, self.shuffle, self.seed,
            )
            for run in self.runs
        ]  # fmt: skip

    def job(self, run: int) -> Job:
        if run >= len(self.runs):
            raise InputError("no_such_run", field="runs", number=run + 1)
        return self.jobs()[run]

    @model_validator(mode="after")
    def _complete(self, info: ValidationInfo) -> Self:
        forgiving = bool(info.context)
        self._choose_source()
        self._choose_axes(forgiving)
        self._choose_frame()
        self._choose_runs(forgiving)
        return self

    def _choose_source(self) -> None:
        if (self.f is None) == (self.data is None):
            raise InputError("formula_or_data", field="f")
        if self.data:
            usual = DATA_SETS.get(self.data.set or "")
            model = self.model if self.model is not None else usual.model if usual else MODELS["line"]
            self._fill(model=model, loss=self.loss or (usual.loss if usual else "mse"))
            targets = self.data.raw.y
            if self.loss == "cross_entropy" and not 0 <= targets.min() <= targets.max() <= 1:
                row = int(np.argmax((targets < 0) | (targets > 1)))
                raise InputError("not_a_probability", field="loss", row=row + 1, value=float(targets[row]))
        elif self.model is not None or self.loss:
            raise InputError("needs_data", field="loss" if self.loss else "model")
        elif entry := self.entry:
            self._fill(f=entry.name, steps=self.steps if "steps" in self.model_fields_set else entry.steps)

    def _choose_axes(self, forgiving: bool) -> None:
        if len(self.view) not in (0, 2, 4):
            raise InputError("bad_view", field="view")
        columns, source = (INPUT_NAMES, "model") if self.data else ((), "f")
        if not self.axes:
            with blame(source):
                draft = read_formula(self.text, (*columns, *_MODEL_LETTERS) if self.data else (), tuple(self.constants))
                if (
                    self.f
                    and re.fullmatch(r"[\w\s'-]{3,}", self.f)
                    and any(len(name) > 3 and name not in GREEK and name.isalpha() for name in draft.names)
                ):
                    raise unknown("unknown_surface", self.f.strip(), gallery.GALLERY, 0)
            dimension = len(self.start) or len(self.view) // 2 or None
            self._fill(axes=default_axes(draft, {*columns, *self.constants}, dimension, bool(self.data)))
        check_axes(self.axes, {*columns, *self.constants})
        with blame(source):
            formula = self.formula
            if self.data and "y" in formula.names:
                raise InputError("model_uses_y", position=formula.names["y"])
            others = sorted(formula.names.keys() - {*self.axes, *columns}, key=formula.names.__getitem__)
            for name in others:
                if name not in self.constants and (not forgiving or likely_meaning(name, self.axes + columns)):
                    raise missing_value(formula, name, self.axes + columns)
        for name in self.constants:
            if name not in others and not forgiving:
                raise InputError("unused_constant", field=f"constants.{name[:40]}", name=name[:40])
        self._fill(constants=Fixed({name: self.constants.get(name, 1.0) for name in others}))

    def _choose_frame(self) -> None:
        dimension, entry = len(self.axes), self.entry
        for field, size in (("start", len(self.start)), ("view", len(self.view) // 2)):
            if size not in (0, dimension):
                raise InputError("wrong_dimension", field=field, given=size, wanted=dimension)
        own = sorted(read_formula(entry.formula).names) if entry else []
        if entry and set(self.axes) <= set(own):
            order = [own.index(axis) for axis in self.axes]
            view = tuple(float(edge) for i in order for edge in entry.view[2 * i : 2 * i + 2])
            self._fill(view=self.view or view, start=self.start or tuple(float(entry.start[i]) for i in order))
        self._fill(view=self.view or self._data_view() or framing.plain_view(dimension, self.start))
        if not (sides(self.view) > np.maximum(1e-100, 1e-11 * np.abs(self.view[::2]))).all():
            raise InputError("bad_view", field="view")
        self._fill(start=self.start or framing.first_start(self.surface, self.view))

    def _data_view(self) -> View | None:
        if not (self.data and self.surface.convex):
            return None
        model, logits = prediction(self.formula.graph), self.loss == "cross_entropy"
        return framing.fitted_view(self.surface, model, self.data.table, logits)

    def _choose_runs(self, forgiving: bool) -> None:
        rates, runs = cache(self.rates), self.runs
        if "runs" not in self.model_fields_set:
            runs = tuple(
                Run(optimizer=name, params={"lr": OPTIMIZERS[name].suggested_rate(rates())}) for name in gallery.RACERS
            )
        completed = []
        for i, run in enumerate(runs):
            with blame(f"runs.{i}"):
                if run.start and len(run.start) != len(self.axes):
                    raise InputError("wrong_dimension", field="start", given=len(run.start), wanted=len(self.axes))
                if run.batch and not self.data:
                    raise InputError("needs_data", field="batch")
                completed.append(run.completed(rates, forgiving))
        self._fill(runs=tuple(completed))
        for i, job in enumerate(self.jobs() if any(run.rule for run in runs) else ()):
            with blame(f"runs.{i}.rule"):
                _ = job.recurrence
