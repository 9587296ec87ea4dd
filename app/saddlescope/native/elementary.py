"""exp, log, sin, cos and tanh from plain instructions.

They run in vector lanes, and give the same bits in every lane and on every platform: a map cell ends
where the path from that start does. The polynomials are Taylor series, economised by Chebyshev's method.
"""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from functools import cache

from saddlescope.formula.graph import Node, Operand, apply, number, where
from saddlescope.native.jit import AVX512

ROUNDER = 1.5 * 2.0**52
"""Adding this rounds a number to a whole one, which then lies in the low bits of the sum."""
BIASED = ROUNDER + 1023
HALF_PI = Fraction("1.57079632679489661923132169163975144209858469968755291048747229615")
LN2 = Fraction("0.693147180559945309417232121458176568075500134360255254120680009493")


def _parts(constant: Fraction, count: int) -> list[float]:
    parts: list[float] = []
    for _ in range(count):
        parts.append(float(constant - sum(map(Fraction, parts))))
    return parts


@cache
def _economised(term: Callable[[int], Fraction], lo: float, hi: float, count: int) -> list[float]:
    """`count` coefficients that stay nearest, from lo to hi, to the series with these terms."""
    series = [term(k) for k in range(count + 5)]
    a, b = Fraction(lo).limit_denominator(1000), Fraction(hi).limit_denominator(1000)
    offset, slope = -(a + b) / (b - a), 2 / (b - a)
    zero, chebyshev = Fraction(0), [[Fraction(1)], [offset, slope]]
    while len(chebyshev) < len(series):
        older, last = chebyshev[-2:]
        rows = zip([*last, zero], [zero, *last], [*older, zero, zero], strict=True)
        chebyshev.append([2 * (offset * same + slope * lower) - old for same, lower, old in rows])
    while len(series) > count:
        top = chebyshev[len(series) - 1]
        series = [c - series[-1] * t / top[-1] for c, t in zip(series[:-1], top, strict=False)]
    return [float(c) for c in series]


def _exp_term(k: int) -> Fraction:
    return Fraction(1, math.factorial(k + 2))


def _sin_term(k: int) -> Fraction:
    return Fraction((-1) ** (k + 1), math.factorial(2 * k + 3))


def _cos_term(k: int) -> Fraction:
    return Fraction((-1) ** (k + 1), math.factorial(2 * k + 2))


def _log_term(k: int) -> Fraction:
    return Fraction(2, 2 * k + 3)


def fma(a: Operand, b: Operand, c: Operand) -> Node:
    return apply("fma", a, b, c)


def _polynomial(x: Node, coefficients: Sequence[Operand]) -> Node:
    """By Estrin's scheme, whose chain of dependent steps is short."""
    terms = [c if isinstance(c, Node) else number(c) for c in coefficients]
    while len(terms) > 1:
        terms = [fma(terms[i + 1], x, terms[i]) if i + 1 < len(terms) else terms[i] for i in range(0, len(terms), 2)]
        x = x * x
    return terms[0]


def _reduced(x: Node, period: Fraction, parts: int, rounder: float) -> tuple[Node, Node]:
    """k + rounder, and x - k * period, for the nearest whole k."""
    tagged = fma(x, float(1 / period), rounder)
    for part in _parts(period, parts):
        x = fma(tagged - rounder, -part, x)
    return tagged, x


def _expm1_parts(x: Node) -> tuple[Node, Node]:
    tagged, r = _reduced(x, LN2, 2, BIASED)
    return tagged, fma(r * r, _polynomial(r, _economised(_exp_term, -0.347, 0.347, 10)), r)


def _two_to(tagged: Node) -> Node:
    return apply("shl", tagged, 52)


def exp(x: Node) -> Node:
    x = where(x < -746, -746, x)
    tagged, small = _expm1_parts(where(x > 710, 710, x))
    if AVX512:
        return apply("scale", 1 + small, tagged - BIASED)  # one instruction, with the same rounding
    half = fma(tagged - BIASED, 0.5, BIASED)  # two factors reach the denormals and infinity
    return fma(small, _two_to(half), _two_to(half)) * _two_to(tagged - (half - BIASED))


def tanh(x: Node) -> Node:
    doubled = -2 * abs(x)
    tagged, small = _expm1_parts(where(doubled < -40, -40, doubled))
    expm1 = fma(_two_to(tagged), small, _two_to(tagged) - 1)
    return _signed_by(abs(expm1 / (expm1 + 2)), x)


def _signed_by(value: Node, sign: Node) -> Node:
    return apply("bit_xor", value, apply("bit_and", sign, -0.0))


def _wave(name: str, x: Node, quarters: int) -> Node:
    """Either r + r^3 S(r^2) or 1 + r^2 C(r^2), by the quadrant: choosing coefficients beats working out both."""
    tagged, r = _reduced(x, HALF_PI, 3, ROUNDER)
    odd, square = apply("odd", tagged), r * r

    def pick(sine: Operand, cosine: Operand) -> Node:
        return where(odd, sine, cosine) if quarters else where(odd, cosine, sine)

    series = zip([*_economised(_sin_term, 0, 0.618, 6), 0.0], _economised(_cos_term, 0, 0.618, 7), strict=True)
    first = _signed_by(pick(r, 1), apply("shl", tagged + quarters if quarters else tagged, 62))
    near = fma(first * square, _polynomial(square, [pick(*pair) for pair in series]), first)
    return apply(f"{name}_if", abs(x) > 1e12, x, near)


def log(x: Node) -> Node:
    denormal = x < 2.0**-1000
    normal = where(denormal, x * 2.0**100, x)
    exponent = apply("bit_xor", apply("lshr", normal, 52), ROUNDER) - where(denormal, BIASED + 100, BIASED)
    mantissa = apply("bit_xor", apply("lshr", apply("shl", normal, 12), 12), 1.0)
    high = mantissa > math.sqrt(2)
    f, exponent = where(high, 0.5 * mantissa, mantissa) - 1, where(high, exponent + 1, exponent)
    s = f / (2 + f)  # log(1 + f) = 2 atanh(s)
    tail = s * s * _polynomial(s * s, _economised(_log_term, 0, 0.03, 7))
    head, rest = _parts(LN2, 2)
    value = fma(exponent, head, fma(exponent, rest, fma(s, tail - f, f)))
    return where(x > 0, where(x < math.inf, value, x), where(apply("eq", x, 0), -math.inf, math.nan))


def log1p(x: Node) -> Node:
    """For 0 <= x <= 1."""
    rounded = 1 + x
    return fma(x - (rounded - 1), 1 / rounded, log(rounded))


ELEMENTARY: dict[str, Callable[[Node], Node]] = {
    "exp": exp,
    "log": log,
    "small_log1p": log1p,
    "tanh": tanh,
    "sin": lambda x: _wave("sin", x, 0),
    "cos": lambda x: _wave("cos", x, 1),
}
