"""A gradient as ratios of polynomials with exact coefficients, each times the exponential of a polynomial."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from flint import fmpq, fmpq_mpoly, fmpq_mpoly_ctx

from saddlescope.algebra.surds import NotExactError, as_fraction
from saddlescope.formula.graph import Node, fold, walk

PLANE = fmpq_mpoly_ctx.get(("x", "y"))
X, Y = PLANE.gens()
_ZERO, _ONE = PLANE.constant(0), PLANE.constant(1)
_HIGHEST_DEGREE, _MOST_TERMS, _MOST_BITS, _MOST_NODES = 200, 300, 1_000, 600
"""FLINT can't be interrupted, so sizes are bounded before each step."""


class Ratio(NamedTuple):
    """top / bottom * exp(exponent), in lowest terms."""

    top: fmpq_mpoly
    bottom: fmpq_mpoly = _ONE
    exponent: fmpq_mpoly = _ZERO


class Slopes(NamedTuple):
    parts: list[Ratio]
    """One for each axis."""
    divisors: list[fmpq_mpoly]
    """Where one is zero, the formula has no value."""


def bits(polynomial: fmpq_mpoly) -> int:
    return max((int(each.height_bits()) for each in polynomial.coeffs()), default=0)


def _ratio(top: fmpq_mpoly, bottom: fmpq_mpoly, exponent: fmpq_mpoly) -> Ratio:
    for part in (top, bottom, exponent):
        if part.total_degree() > _HIGHEST_DEGREE or len(part) > _MOST_TERMS or bits(part) > _MOST_BITS:
            raise NotExactError
    if bottom.is_zero():
        raise NotExactError
    common = top.gcd(bottom) * bottom.leading_coefficient()
    return Ratio(top / common, bottom / common, exponent)


def _plus(a: Ratio, b: Ratio) -> Ratio:
    if a.top.is_zero() or b.top.is_zero():
        return b if a.top.is_zero() else a
    if a.exponent != b.exponent:
        raise NotExactError
    return _ratio(a.top * b.bottom + b.top * a.bottom, a.bottom * b.bottom, a.exponent)


def _times(a: Ratio, b: Ratio) -> Ratio:
    return _ratio(a.top * b.top, a.bottom * b.bottom, a.exponent + b.exponent)


def _constant(value: float, nudge: float) -> Ratio:
    fraction = as_fraction(value)
    if fraction is None:  # each gets a share of its own, so that their nudges don't cancel
        fraction = Fraction(value + nudge * max(1, abs(value)) * math.sin(1e3 * math.frexp(value)[0]))
    return Ratio(PLANE.constant(fmpq(*fraction.as_integer_ratio())))


def _combined(node: Node, args: list[Ratio]) -> Ratio:
    match node.op:
        case "add":
            return _plus(*args)
        case "sub":
            return _plus(args[0], args[1]._replace(top=-args[1].top))
        case "neg":
            return args[0]._replace(top=-args[0].top)
        case "mul" | "chain":
            return _times(*args)
        case "div":
            return _times(args[0], Ratio(args[1].bottom, args[1].top, -args[1].exponent))
        case "powi":
            power = args[0]
            for _ in range(int(node.args[1].value) - 1):
                power = _times(power, args[0])
            return power
        case "positive":
            return args[0]
        case "exp" if args[0].bottom.is_one() and args[0].exponent.is_zero():
            return Ratio(_ONE, _ONE, args[0].top)
    raise NotExactError


def holds_rounded_numbers(roots: Sequence[Node]) -> bool:
    return any(node.op == "number" and as_fraction(node.value) is None for node in walk(roots))


def slopes_of(loss: Node, gradient: Sequence[Node], axes: Sequence[str], nudge: float = 0.0) -> Slopes:
    """Raises NotExactError if the gradient is not of this form, or is too large. `nudge` moves rounded numbers."""
    names = {axis: Ratio(variable) for axis, variable in zip(axes, (X, Y), strict=False)}
    edges = [node.args[-1] for node in walk([loss, *gradient]) if node.op in ("div", "log", "log2", "log10")]
    if len(walk([*gradient, *edges])) > _MOST_NODES:
        raise NotExactError

    def visit(node: Node, args: list[Ratio]) -> Ratio:
        if args:
            return _combined(node, args)
        return names[node.name] if node.op == "name" else _constant(node.value, nudge)

    ratios = fold([*gradient, *edges], visit)
    return Slopes(ratios[: len(gradient)], [edge.top for edge in ratios[len(gradient) :] if not edge.top.is_constant()])
