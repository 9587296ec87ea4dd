"""Counting evaluations while a run is made, for a rule whose steps differ.

A program would keep what it has just worked out, so the last two points of each kind are free.
"""

import math
from collections.abc import Mapping
from functools import reduce

from saddlescope.formula.graph import Node, apply, named, where
from saddlescope.formula.linear import Vector
from saddlescope.optimize.inputs import STEP
from saddlescope.optimize.quantities import Quantity, chosen, entries

KINDS = ("loss", "gradient", "hessian")
COUNTS = tuple(named(f"@count.{kind}.0") for kind in KINDS)
FORGETS = named("@forgets")
"""Whether each step has its own batch or noise, so that nothing of the last one holds."""


def memory(dimension: int) -> dict[str, Vector]:
    """The state that the count needs. It ends with the COUNTS."""
    sizes = {"last": dimension, "older": dimension, "count": 1}
    return {
        f"@{part}.{kind}": tuple(named(f"@{part}.{kind}.{i}") for i in range(size))
        for part, size in sizes.items()
        for kind in KINDS
    }


def at_first(dimension: int) -> dict[str, Vector]:
    """That state as a step finds it."""
    void = FORGETS | apply("eq", STEP, 1)
    return {
        name: nodes if name.startswith("@count") else tuple(where(void, math.nan, node) for node in nodes)
        for name, nodes in memory(dimension).items()
    }


def counted(kind: str, point: Vector, scope: Mapping[str, Quantity], free: Node) -> dict[str, Quantity]:
    """What an evaluation at the point changes."""
    (count,), last, older = (entries(scope[f"@{part}.{kind}"]) for part in ("count", "last", "older"))
    is_last, is_older = (
        reduce(Node.__and__, (apply("eq", a, b) for a, b in zip(point, other, strict=True))) for other in (last, older)
    )
    return {
        f"@count.{kind}": (where(is_last | is_older | free, count, count + 1),),
        f"@last.{kind}": point,
        f"@older.{kind}": chosen(is_last, older, last),
    }
