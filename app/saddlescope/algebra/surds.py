"""Numbers such as 100/3 and 1 - 2√3, and a formula's exact value at them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction

from flint import fmpz

from saddlescope.formula.graph import Node, fold
from saddlescope.formula.intervals import integer_power

_SIMPLE = 10**12
"""A whole number past this is no help to a reader, and may be slow to factor."""
_MOST_BITS, _MOST_TERMS = 2_000, 8
_AT_ZERO = {"exp": 1, "cos": 1, "cosh": 1} | dict.fromkeys(("sin", "tan", "asin", "atan", "sinh", "tanh", "expm1"), 0)


class NotExactError(ArithmeticError):
    """The value is not of the kind that can be held exactly, or is too long."""


def as_fraction(value: float) -> Fraction | None:
    """The short decimal or small fraction that a double was rounded from. None if it is a rounded longer number."""
    meant = Fraction(f"{value:.10g}"), Fraction(value).limit_denominator(10_000)
    whole = Fraction(value) if abs(value) < 2**53 and value.is_integer() else None
    return next((each for each in meant if abs(each - Fraction(value)) <= 2 * math.ulp(value)), whole)


@dataclass(frozen=True)
class Surd:
    terms: tuple[tuple[int, Fraction], ...]
    """Square-free numbers in rising order, each with the factor of its square root."""

    @staticmethod
    def of(value: Fraction | int) -> Surd:
        return _collected([(1, Fraction(value))])

    @staticmethod
    def near(value: float, error: float) -> Surd:
        """A small fraction or the square root of one, if there is one within `error`."""
        if abs(value) < 1_000:
            fraction, square = (Fraction(each).limit_denominator(1_000) for each in (value, value**2))
            if abs(fraction - value) <= error:
                return Surd.of(fraction)
            if abs(math.sqrt(square) - abs(value)) <= error:
                return Surd.of(square).sqrt() * Surd.of(1 if value > 0 else -1)
        elif abs(value) < _SIMPLE and abs(round(value) - value) <= error:
            return Surd.of(round(value))
        raise NotExactError

    def __add__(self, other: Surd) -> Surd:
        return _collected(self.terms + other.terms)

    def __neg__(self) -> Surd:
        return _collected((root, -factor) for root, factor in self.terms)

    def __mul__(self, other: Surd) -> Surd:
        return _collected(
            (a * b // math.gcd(a, b) ** 2, p * q * math.gcd(a, b)) for a, p in self.terms for b, q in other.terms
        )

    def __float__(self) -> float:
        return math.fsum(factor * math.sqrt(root) for root, factor in self.terms)

    def inverse(self) -> Surd:
        if not self.terms:
            raise NotExactError
        root, factor = self.terms[-1]
        if root == 1:
            return Surd.of(1 / factor)
        prime = int(fmpz(root).factor()[0][0])
        conjugate = _collected((a, -p if a % prime == 0 else p) for a, p in self.terms)
        return conjugate * (self * conjugate).inverse()

    def sqrt(self) -> Surd:
        if not self.terms:
            return self
        root, factor = self.terms[-1]
        whole = factor.numerator * factor.denominator
        if root != 1 or not 0 < whole < _SIMPLE**2:
            raise NotExactError
        square = math.prod(int(prime) ** (power // 2) for prime, power in fmpz(whole).factor())
        return _collected([(whole // square**2, Fraction(square, factor.denominator))])

    def formula(self) -> str | None:
        """None unless it is short."""
        text = ""
        for root, factor in self.terms:
            top, bottom = abs(factor.numerator), factor.denominator
            if max(root, top / (1 if bottom > 1 else 1_000), bottom) >= _SIMPLE:
                return None
            size = str(top) if root == 1 else f"sqrt({root})" if top == 1 else f"{top}*sqrt({root})"
            text += ("-" if factor < 0 else "+") + size + (f"/{bottom}" if bottom > 1 else "")
        return text.removeprefix("+") or "0"


def _collected(terms: Iterable[tuple[int, Fraction]]) -> Surd:
    sums: dict[int, Fraction] = {}
    for root, factor in terms:
        sums[root] = sums.get(root, 0) + factor
    if len(sums) > _MOST_TERMS or any((p.numerator * p.denominator).bit_length() > _MOST_BITS for p in sums.values()):
        raise NotExactError
    return Surd(tuple(sorted((root, factor) for root, factor in sums.items() if factor)))


def _value(node: Node, args: list[Surd]) -> Surd:
    match node.op:
        case "number":
            fraction = as_fraction(node.value)
            return Surd.near(node.value, 4 * math.ulp(node.value)) if fraction is None else Surd.of(fraction)
        case "add":
            return args[0] + args[1]
        case "sub":
            return args[0] + -args[1]
        case "neg":
            return -args[0]
        case "mul" | "chain":
            return args[0] * args[1]
        case "div":
            return args[0] * args[1].inverse()
        case "powi":
            power: Surd = integer_power(args[0], int(node.args[1].value))
            return power
        case "sqrt":
            return args[0].sqrt()
        case "pow" if args[0] == Surd.of(1):
            return args[0]
        case "positive":
            return args[0]
        case "log" if args[0] == Surd.of(1):
            return Surd.of(0)
    if node.op in _AT_ZERO and not args[0].terms:
        return Surd.of(_AT_ZERO[node.op])
    raise NotExactError


def exact_values(roots: Sequence[Node], names: Mapping[str, Surd]) -> list[Surd] | None:
    """None where some part has no such value."""

    def visit(node: Node, args: list[Surd | None]) -> Surd | None:
        if node.op == "name":
            return names[node.name]
        known = [arg for arg in args if arg is not None]
        if node.op in ("mul", "chain") and Surd.of(0) in known:
            return Surd.of(0)
        try:
            return _value(node, known) if len(known) == len(args) else None
        except NotExactError:
            return None

    values = [value for value in fold(roots, visit) if value is not None]
    return values if len(values) == len(roots) else None
