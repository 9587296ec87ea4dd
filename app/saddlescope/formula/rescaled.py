"""Signs that survive underflow. Far from its peak, the slope of exp(-300 x^2) is too small for a double."""

from collections.abc import Sequence
from typing import NamedTuple

from saddlescope.formula.graph import ONE, Node, apply, fold


class _Scaled(NamedTuple):
    """mantissa * exp(exponent)"""

    mantissa: Node
    exponent: Node | None = None


def _sum(node: Node, a: _Scaled, b: _Scaled) -> _Scaled:
    if a.exponent is None or b.exponent is None:
        return _Scaled(node)
    if a.exponent is b.exponent:
        return _Scaled(apply(node.op, a.mantissa, b.mantissa), a.exponent)
    gap = a.exponent - b.exponent
    terms = (part.mantissa * apply("exp", apply("min", lead, 0)) for part, lead in ((a, gap), (b, -gap)))
    return _Scaled(apply(node.op, *terms), apply("max", a.exponent, b.exponent))


def _scaled(node: Node, args: list[_Scaled]) -> _Scaled:
    if node.op == "exp":
        return _Scaled(ONE, node.args[0])
    if node.op in ("bell", "sigmoid"):
        share = apply("sigmoid", abs(node.args[0]))
        if node.op == "bell":
            return _Scaled(share * share, -abs(node.args[0]))
        return _Scaled(share, apply("min", node.args[0], 0))
    exponents = [arg.exponent for arg in args]
    if not any(exponents):
        return _Scaled(node)
    if node.op in ("add", "sub"):
        return _sum(node, *args)
    first, last = exponents[0], exponents[-1]
    if node.op == "powi" and first:
        exponent: Node | None = node.args[1] * first
    elif node.op in ("mul", "chain", "div"):
        last = -last if last and node.op == "div" else last
        exponent = first + last if first and last else first or last
    elif node.op in ("neg", "abs"):
        exponent = first
    else:
        return _Scaled(node)
    return _Scaled(apply(node.op, *(arg.mantissa for arg in args)), exponent)


def mantissas(roots: Sequence[Node]) -> list[Node]:
    """Each root divided by a positive factor that holds its exponentials."""
    return [scaled.mantissa for scaled in fold(roots, _scaled)]
