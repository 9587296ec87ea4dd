"""Functions that are defined by others, and odd roots. They are typeset as typed, and replaced before anything runs."""

import math
from collections.abc import Callable
from fractions import Fraction

from saddlescope.formula.graph import Node, apply, fold, rebuilt, where


def _square(a: Node) -> Node:
    return apply("pow", a, 2)


def _hypot(a: Node, b: Node) -> Node:
    return apply("sqrt", _square(a) + _square(b))


def _atan2(y: Node, x: Node) -> Node:
    """It has no value at the origin."""
    behind = where(apply("eq", y, 0), -math.pi * x / abs(x), 2 * apply("atan", (_hypot(x, y) - x) / y))
    return where(x > 0, apply("atan", y / x), behind)


def _fraction(node: Node) -> Fraction | None:
    """The value of whole numbers that are written with signs and a fraction bar."""
    if node.op == "number":
        return Fraction(int(node.value)) if node.value.is_integer() else None
    parts = [_fraction(arg) for arg in node.args] if node.op in ("neg", "div") and node.fixed else [None]
    match node.op, parts:
        case "neg", [Fraction() as value]:
            return -value
        case "div", [Fraction() as top, Fraction() as bottom] if bottom:
            return top / bottom
    return None


def _power(base: Node, exponent: Node) -> Node:
    """With a fraction of odd denominator, a negative base has its real value: (-8)^(2/3) is 4."""
    fraction = _fraction(exponent)
    if fraction is None or fraction.denominator == 1 or fraction.denominator % 2 == 0:
        return apply("pow", base, exponent)
    size = float(abs(fraction))
    power = apply("odd_power", base, size) if fraction.numerator % 2 else apply("pow", abs(base), size)
    return power if fraction > 0 else 1 / power


DEFINED: dict[str, tuple[int, Callable[..., Node]]] = {
    "square": (1, _square),
    "sec": (1, lambda a: 1 / apply("cos", a)),
    "csc": (1, lambda a: 1 / apply("sin", a)),
    "cot": (1, lambda a: apply("cos", a) / apply("sin", a)),
    "sech": (1, lambda a: 1 / apply("cosh", a)),
    "csch": (1, lambda a: 1 / apply("sinh", a)),
    "coth": (1, lambda a: 1 / apply("tanh", a)),
    "exp2": (1, lambda a: apply("pow", 2, a)),
    "cbrt": (1, lambda a: apply("odd_power", a, 1 / 3)),
    "root": (2, lambda a, degree: _power(a, 1 / degree)),
    "hypot": (2, _hypot),
    "atan2": (2, _atan2),
    "clip": (3, lambda a, low, high: apply("min", apply("max", a, low), high)),
    "pow": (2, _power),
}
"""Each one's number of arguments, and its definition."""


def defined(typed: Node) -> Node:
    """The graph in operators alone."""
    return fold([typed], lambda node, args: DEFINED[node.op][1](*args) if node.op in DEFINED else rebuilt(node, args))[
        0
    ]
