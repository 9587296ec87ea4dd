"""A loss as graphs: its value, derivatives and domain, before constants and rows are given."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count

from saddlescope.cache import cached
from saddlescope.formula import domain
from saddlescope.formula.derivatives import differentiate
from saddlescope.formula.graph import NODE_BYTES, ZERO, Node, named, walk, where
from saddlescope.formula.linear import Vector
from saddlescope.native.lowering import instructions

JUMPING = ("sign", "lt", "le", "eq")


@dataclass(frozen=True, eq=False)
class Landscape:
    loss: Node
    axes: tuple[str, ...]
    cache_key: int = field(default_factory=count().__next__)

    @cached_property
    def position(self) -> Vector:
        return tuple(map(named, self.axes))

    @cached_property
    def gradient(self) -> Vector:
        return tuple(differentiate([self.loss], axis)[0] for axis in self.position)

    @cached_property
    def hessian(self) -> Vector:
        """The upper triangle, row by row."""
        rows = (differentiate(self.gradient[i:], axis) for i, axis in enumerate(self.position))
        return tuple(entry for row in rows for entry in row)

    @cached_property
    def outside(self) -> Node:
        return domain.outside(self.loss)

    @cached_property
    def checked_loss(self) -> Node:
        """NaN outside the domain, also where floating point would give a value: 1/(1/0) is 0."""
        return self.loss if self.outside is ZERO else where(self.outside, math.nan, self.loss)

    @cached_property
    def may_kink(self) -> bool:
        return (
            any(node.op in ("abs", "relu", "min", "max", "sqrt", "pow", "odd_power") for node in walk([self.loss]))
            or self.may_jump
        )

    @cached_property
    def may_jump(self) -> bool:
        return any(node.op in (*JUMPING, "where") for node in walk([self.loss]))

    @cached_property
    def cost(self) -> int:
        """Instructions for the loss and its gradient at one point, for one row."""
        return instructions([self.checked_loss, *self.gradient])


@cached(lambda landscape: 12 * NODE_BYTES * len(walk([landscape.loss])))
def landscape_of(loss: Node, axes: tuple[str, ...]) -> Landscape:
    return Landscape(loss, axes)
