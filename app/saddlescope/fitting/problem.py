"""A fit row by row, for many places at once. The sums of a surface can't be rescaled afterwards; rows can."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from saddlescope.arrays import Floats, Mask
from saddlescope.formula.derivatives import differentiate
from saddlescope.formula.graph import Node, dependents, named, walk
from saddlescope.formula.rows import INPUT, INPUTS
from saddlescope.surfaces.formula_surface import FormulaSurface, tape_of
from saddlescope.surfaces.losses import LOSSES, PREDICTION, Model, row_formula
from saddlescope.work import checkpoint

_CHUNK = 100_000
"""Values in one array."""
_CREASES = ("abs", "relu", "min", "max", "sign", "where", "lt", "le", "eq")
PARALLEL = 1e-13
"""Two columns at a smaller angle than this are one direction."""


class Basis(NamedTuple):
    """Columns of slopes, made orthonormal. The first axis of each array runs over the places."""

    lengths: Floats
    """Of the columns as they were."""
    cosine: Floats
    sine: Floats
    """Of the angle between them. It is 0 where there is no second direction."""
    first: Floats
    second: Floats

    def to_axes(self) -> Floats:
        """For one place: the move along each axis (a row) that changes the outputs by each unit column."""
        if len(self.lengths[0]) == 1:
            return 1 / self.lengths
        turn = np.array([[1, -self.cosine[0] / self.sine[0]], [0, 1 / self.sine[0]]])
        return np.asarray(turn / self.lengths[0][:, None])


def orthonormal(columns: list[Floats]) -> Basis:
    """Each column has a row for each place. Timestamps make two columns parallel to 7 digits, so this is done twice."""
    units, lengths = [], []
    for column in columns:
        size = abs(column).max(axis=1, keepdims=True)
        column = column / np.where(size > 0, size, 1)
        length = np.sqrt(np.vecdot(column, column))[:, None]
        units.append(column / np.where(size > 0, length, 1))
        lengths.append((size * length)[:, 0])
    first, second = units[0], units[-1]
    cosine = np.vecdot(first, second)
    second = second - cosine[:, None] * first
    second -= np.vecdot(first, second)[:, None] * first
    sine = np.sqrt(np.vecdot(second, second))
    sine = np.where(sine > PARALLEL, sine, 0.0)
    return Basis(np.transpose(lengths), cosine, sine, first, second / np.where(sine > 0, sine, np.inf)[:, None])


@dataclass(frozen=True)
class Problem:
    """Places are rows of an array. A result has a row for each place, and a column for each row of data."""

    surface: FormulaSurface
    model: Model
    x: Floats
    y: Floats
    further: Floats
    """A row for each feature after x."""

    @staticmethod
    def of(surface: FormulaSurface) -> "Problem":
        assert surface.model and surface.rows
        return Problem(surface, surface.model, surface.rows.x, surface.rows.y, surface.rows.features[1:])

    def thinned(self, count: int) -> "Problem":
        """At random, since evenly spaced rows can hide a wave."""
        if len(self.x) <= count:
            return self
        rows = np.random.RandomState(0).randint(len(self.x), size=count)
        rows[:2] = self.x.argmin(), self.x.argmax()
        rows[2:10] = np.argpartition(self.y, (4, -4))[np.arange(-4, 4)]  # a narrow peak has few rows
        return replace(self, x=self.x[rows], y=self.y[rows], further=self.further[:, rows])

    def strided(self, count: int) -> "Problem":
        """About so many rows, without reading the others."""
        step = 1 + len(self.x) // count
        return replace(self, x=self.x[::step], y=self.y[::step], further=self.further[:, ::step])

    @property
    def position(self) -> tuple[Node, ...]:
        return self.surface.landscape.position

    @property
    def loss_factor(self) -> int:
        """The surface's loss over the mean of the rows'."""
        return 1 if LOSSES[self.model.loss].mean else len(self.x)

    @cached_property
    def slopes(self) -> list[Node]:
        return [differentiate([self.model.output], axis)[0] for axis in self.position]

    @cached_property
    def is_creased(self) -> bool:
        """Whether the loss may have no Hessian at its minimum."""
        moving = dependents([self.model.output], self.position)
        return self.model.loss in ("mae", "huber") or any(node.op in _CREASES for node in moving)

    @cached_property
    def linear_axis(self) -> int | None:
        """One along which the model is a straight line. Its best value follows from the other's."""
        linear = [axis not in walk([slope]) for axis, slope in zip(self.position, self.slopes, strict=True)]
        return linear.index(True) if any(linear) and not self.surface.landscape.may_jump else None

    @cached_property
    def phases(self) -> list[Node]:
        return [node.args[0] for node in walk([self.model.output]) if node.op in ("sin", "cos", "tan")]

    @cached_property
    def frequencies(self) -> list[Node]:
        """Of the waves in the model that its parameters tune, in radians for each unit of x."""
        rates = differentiate(self.phases, INPUT)
        return [rate for rate in rates if not set(self.position).isdisjoint(walk([rate]))]

    @cached_property
    def _spacing(self) -> tuple[Floats, float]:
        """The middle of x, and the usual gap between its values, in all of the rows."""
        assert self.surface.rows
        values = np.unique(self.surface.rows.x)
        return np.median(values, keepdims=True), float(np.median(np.diff(values))) if len(values) > 1 else 0.0

    def at(self, roots: list[Node], places: Floats, x: Floats | None = None) -> list[Floats]:
        """With `x`, the further features are those of the first row."""
        x, further = (self.x, self.further) if x is None else (x, self.further[:, :1])
        names: dict[str, Any] = dict(zip(self.surface.landscape.axes, places.T[:, :, None], strict=True))
        names |= {name.name: column for name, column in zip(INPUTS, (x, *further), strict=False)}
        values = tape_of(*roots).values(self.surface.uniforms | names)
        return [np.broadcast_to(each, (len(places), len(x))) for each in values]

    def outputs(self, places: Floats) -> Floats:
        """NaN outside the model's domain."""
        return self.at([self.model.checked_output], places)[0]

    def predictions(self, places: Floats) -> Floats:
        return self.at([self.model.prediction], places)[0]

    def with_zeros(self, place: Floats) -> Floats:
        """With 0 for a parameter that is only rounding noise."""
        outputs = self.outputs(np.vstack([place, place * (1 - np.eye(len(place)))]))
        unseen = abs(outputs[1:] - outputs[0]).max(axis=1) <= 1e-12 * abs(outputs[0]).max()
        return place if unseen.all() else np.where(unseen, 0.0, place)

    def condition_of_slopes(self, place: Floats) -> float:
        """What the condition number of squared errors would be. It serves a loss that has no Hessian."""
        with np.errstate(all="ignore"):
            slopes = self.at(self.slopes, place[None])
            if len(place) != 2:
                return float(np.linalg.cond(np.nan_to_num(np.concatenate(slopes))) ** 2)
            basis = orthonormal(slopes)
            ratio = basis.lengths[0, 0] / basis.lengths[0, 1]
            half_trace = (ratio + 1 / ratio) / (2 * basis.sine[0])  # of the Hessian, scaled to a determinant of 1
            return float(
                np.nan_to_num((half_trace + np.sqrt(max(half_trace**2 - 1, 0))) ** 2, nan=np.inf, posinf=np.inf)
            )

    def fastest_wave(self, places: Floats) -> Floats:
        return np.asarray(abs(np.array(self.at(self.frequencies, places, self._spacing[0]))).max(axis=(0, 2)))

    def is_resolved(self, places: Floats) -> Mask:
        """A wave that turns by more than half between two rows can be made to fit anything."""
        if not self.frequencies:
            return np.ones(len(places), bool)
        return self.fastest_wave(places) * self._spacing[1] <= np.pi

    def row_losses(self, outputs: Floats, order: int = 0) -> list[Floats]:
        """And their derivatives by the output, up to `order`."""
        roots = [row_formula(self.model.loss).graph]
        for _ in range(order):
            roots += differentiate(roots[-1:], named(PREDICTION))
        values = tape_of(*roots).values({PREDICTION: outputs, "y": self.y})
        return [np.broadcast_to(each, outputs.shape) for each in values]

    def losses(self, places: Floats) -> Floats:
        """The mean over the rows. Infinite where there is none."""
        losses, span = np.empty(len(places)), max(1, _CHUNK // len(self.x))
        for first in range(0, len(places), span):
            checkpoint()
            losses[first : first + span] = self.row_losses(self.outputs(places[first : first + span]))[0].mean(axis=1)
        return np.where(np.isfinite(losses) & self.is_resolved(places), losses, np.inf)

    def projected(self, places: Floats, wanted: Floats, weights: Floats | float = 1.0) -> Floats:
        """With the linear axis, if there is one, at its least-squares value for the `wanted` outputs."""
        if (axis := self.linear_axis) is None:
            return places
        places = places.copy()
        places[:, axis] = 0
        offset, slope = self.at([self.model.output, self.slopes[axis]], places)
        size = abs(slope).max(axis=1)
        unit = slope / size[:, None]
        best = np.vecdot(weights * unit, wanted - offset) / np.vecdot(weights * unit, unit) / size
        places[:, axis] = np.where(np.isfinite(best), best, 0.0)
        return places
