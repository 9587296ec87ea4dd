"""Interval bounds on a surface and its derivatives, over many boxes at once."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property, reduce

import numpy as np

from saddlescope.algebra.balls import may_be_on_a_curve, surely_below
from saddlescope.arrays import Floats, Mask
from saddlescope.critical import boxes as bx
from saddlescope.errors import InputError
from saddlescope.formula.graph import Node, dependents, named, names_in, number, substitute, walk
from saddlescope.formula.intervals import Interval
from saddlescope.formula.simplify import simplify
from saddlescope.surfaces.formula_surface import FormulaSurface, tape_of
from saddlescope.surfaces.landscape import JUMPING, landscape_of
from saddlescope.work import checkpoint

CHUNK = 16_384
UNDERFLOW = 1e-250
_CALL_COST = 600
"""A numpy call costs as much as this many elements."""


class Bounds:
    def __init__(self, surface: FormulaSurface) -> None:
        self.surface = surface
        self.landscape = surface.landscape
        if surface.constants:  # with a = 2, x^a must be known as a square
            values = {named(name): number(value) for name, value in surface.constants}
            with suppress(InputError):
                self.landscape = landscape_of(
                    simplify(substitute([self.landscape.loss], values)[0]), self.landscape.axes
                )
        self.spent = 0
        """Interval operations so far."""

    @cached_property
    def switches(self) -> list[Node]:
        """The steps in the loss and its gradient. Where one changes, there is a crease."""
        nodes = walk([self.landscape.loss, *self.landscape.gradient])
        return [node for node in nodes if node.op in (*JUMPING, "step")]

    @cached_property
    def jumps(self) -> list[Node]:
        """The steps in the loss itself."""
        return [node for node in walk([self.landscape.loss]) if node.op in JUMPING]

    @cached_property
    def without_slope(self) -> Node:
        """Outside the domain, or where that is only threads, as it is for x^y at x < 0."""
        shape = self.landscape
        moving = dependents([shape.loss], shape.position)
        powers = [node for node in walk([shape.loss]) if node.op == "pow" and node.args[1] in moving]
        if self.switches or self.surface.rows:  # an exponent may be constant in places
            return shape.outside
        return reduce(Node.__or__, [node.args[0] < 0 for node in powers], shape.outside)

    @cached_property
    def stands_alone(self) -> bool:
        """Whether the graph holds no name but its axes."""
        return set(names_in([self.landscape.loss])) <= set(self.landscape.axes)

    def over(self, roots: Sequence[Node], boxes: Floats, extra: Mapping[str, Floats] | None = None) -> Interval:
        """Arrays of shape (boxes, roots). A root that differs from row to row gets its loosest row's bounds."""
        tape, rows = tape_of(*roots), self.surface.rows
        fixed = {name: Interval(value, value) for name, value in self.surface.uniforms.items()}
        if rows:
            fixed |= {name: Interval(column, column) for name, column in rows.columns().items()}
        ranges = dict(zip(self.landscape.axes, boxes.transpose(1, 0, 2), strict=True)) | dict(extra or {})
        length = len(rows) if rows else 1
        lo, hi = np.empty((2, len(roots), len(boxes)))
        span = max(1, CHUNK // length)
        for first in range(0, len(boxes), span):
            checkpoint()
            part = slice(first, first + span)
            moving = {name: Interval(edges[part, :1].copy(), edges[part, 1:].copy()) for name, edges in ranges.items()}
            for i, (low, high) in enumerate(tape.enclosures(fixed | moving)):
                if length > 1 and np.ndim(low) and np.shape(low)[-1] > 1:
                    loosest = np.argmax(high - low, axis=-1, keepdims=True)
                    low, high = np.take_along_axis(low, loosest, -1), np.take_along_axis(high, loosest, -1)
                lo[i, part], hi[i, part] = np.ravel(low), np.ravel(high)
            self.spent += len(tape) * (_CALL_COST + len(boxes[part]) * length)
        return Interval(lo.T, hi.T)

    def rounding(self, points: Floats) -> Floats:
        """How far rounding may move each part of the gradient at each point."""
        lo, hi = self.over(self.landscape.gradient, np.stack([points, points], axis=-1))
        with np.errstate(invalid="ignore"):
            return np.asarray(hi - lo)

    def may_vanish(self, points: Floats, radii: Floats | float) -> np.ndarray:
        """Whether the gradient is zero at each point, as far as doubles can tell."""
        reach = np.maximum(radii, 4 * np.spacing(abs(points)))
        lo, hi = self.over(self.landscape.gradient, np.stack([points - reach, points + reach], axis=-1))
        with np.errstate(invalid="ignore"):
            return np.asarray(((abs(lo + hi) <= 8 * (hi - lo)) & np.isfinite(hi - lo)).all(axis=1))

    def in_range(self, points: Floats) -> Mask:
        """Whether no exponential in the gradient overflows or underflows at each point. Either can fake a zero."""
        steep = [node for node in walk(self.landscape.gradient) if node.op in ("exp", "sigmoid", "bell", "cosh")]
        if not steep or self.surface.rows:
            return np.ones(len(points), bool)
        values = self.surface.sample(steep, points)
        return np.asarray(((values > UNDERFLOW) & (values < 1 / UNDERFLOW)).all(axis=0))

    def has_hessian(self, place: Floats) -> bool:
        """Whether the first two derivatives settle down as a box shrinks to the place. On a crease they don't."""
        if not self.landscape.may_kink:
            return True
        radii = np.maximum(abs(place), 1e-9 * abs(place).max() + 1e-30) * [[1e-14], [1e-7]]
        lo, hi = self.over(
            [self.landscape.loss, *self.landscape.gradient, *self.landscape.hessian], bx.around(place, radii)
        )
        with np.errstate(invalid="ignore"):
            small, large = hi - lo
            return bool((np.isfinite(small) & (small <= 0.1 * large + 1e-9 * abs(hi[0]) + UNDERFLOW)).all())

    def _named(self, places: Floats) -> list[dict[str, float]]:
        return [dict(zip(self.landscape.axes, place, strict=True)) for place in places.tolist()]

    def may_be_on_a_curve(self, places: Floats, errors: Floats) -> bool:
        """Whether one curve of critical points may pass within `errors` of the places, to 150 digits."""
        shape, (named_errors, *named_places) = self.landscape, self._named(np.vstack([errors, places]))
        return not self.stands_alone or may_be_on_a_curve(shape.loss, shape.gradient, named_places, named_errors)

    def is_passed(self, place: Floats, others: Floats, kind: str) -> bool:
        """Whether one of the other places is lower than a minimum, or higher than a maximum, to as many digits."""
        loss = self.landscape.loss if kind == "minimum" else -self.landscape.loss
        return self.stands_alone and surely_below(loss, self._named(place[None])[0], self._named(others))
