"""Every real zero of a gradient of ratios, in the whole plane.

The common factor of the two slopes holds the curves. Apart from it, each coordinate of a zero is a root of a resultant,
so ball arithmetic only has to rule out the pairs of roots that are no zero.
"""

import math
from fractions import Fraction
from itertools import pairwise, product
from typing import Any, NamedTuple

from flint import acb_poly, arb, fmpq, fmpq_mpoly, fmpq_poly

from saddlescope.algebra.balls import precision
from saddlescope.algebra.ratios import Ratio, Slopes, Y, bits
from saddlescope.algebra.surds import NotExactError, Surd
from saddlescope.work import checkpoint

_BITS = 256
_BOX = 2.0**-100
"""The relative radius in which a simple zero is proved to exist."""
_MOST_WORK = 1e8
"""In the units of `_work`: about a tenth of a second."""
_MOST_PAIRS = 1_000
_MOST_BITS = 1_024
"""Roots that are too close to tell apart with this many would take FLINT minutes."""


class Coordinate(NamedTuple):
    ball: Any
    exact: Surd | None
    name: tuple[str, int]
    """Its polynomial without factors, and its rank among that one's real roots."""


Place = tuple[Coordinate, Coordinate]


class Zero(NamedTuple):
    place: tuple[float, float]
    exact: tuple[Surd | None, Surd | None]
    signs: tuple[int, int] | None
    """Of the Hessian's eigenvalues. None where it is singular."""


class Zeros(NamedTuple):
    isolated: list[Zero]
    on_curves: list[tuple[float, float]]
    """A few places on each curve of zeros."""


def _at(polynomial: fmpq_mpoly, x: Any, y: Any) -> Any:
    xs, ys = [arb(1)], [arb(1)]  # by products, since FLINT has no power of a ball around 0
    for powers, base, degree in zip((xs, ys), (x, y), polynomial.degrees(), strict=True):
        for _ in range(degree):
            powers.append(powers[-1] * base)
    return sum((xs[i] * ys[j] * factor for (i, j), factor in polynomial.terms()), arb(0))


def _vanishes(polynomial: fmpq_mpoly, place: Place) -> bool:
    return bool(_at(polynomial, place[0].ball, place[1].ball).contains(0))


def _exact_roots(factor: fmpq_poly, count: int) -> list[Surd | None]:
    """In rising order, of a polynomial without factors that has `count` real roots."""
    if count and factor.degree() <= 2:
        c, b, *rest = (Fraction(int(each.p), int(each.q)) for each in factor.coeffs())
        try:
            if not rest:
                return [Surd.of(-c / b)]
            middle = -b / (2 * rest[0])
            half_gap = Surd.of(middle**2 - c / rest[0]).sqrt()
            return [Surd.of(middle) + -half_gap, Surd.of(middle) + half_gap]
        except NotExactError:
            pass
    return [None] * count


def _real_balls(factor: fmpq_poly) -> list[Any]:
    if factor.degree() == 1:
        return [arb(-factor[0] / factor[1])]
    checkpoint()
    try:
        roots = acb_poly(factor.numer()).roots(tol=arb(2) ** -_BITS, maxprec=_MOST_BITS)
    except ValueError:
        raise NotExactError from None
    return sorted(root.real for root in roots if root.imag.contains(0))


def _real_roots(polynomial: fmpq_mpoly) -> list[Coordinate]:
    """Of a polynomial in either variable alone."""
    checkpoint()
    powers = {int(sum(degrees)): factor for degrees, factor in polynomial.terms()}
    roots: list[Coordinate] = []
    for factor, _ in fmpq_poly([powers.get(i, 0) for i in range(max(powers, default=0) + 1)]).factor()[1]:
        balls = _real_balls(factor)
        names = [(str(factor), rank) for rank in range(len(balls))]
        roots += map(Coordinate, balls, _exact_roots(factor, len(balls)), names)
    return roots


def _work(p: fmpq_mpoly, q: fmpq_mpoly) -> float:
    """Of finding the roots of their resultants, from its degree and the length of its coefficients."""
    m, n = int(p.total_degree()), int(q.total_degree())
    return math.pow(m * n, 2.5) * (1_000 + n * bits(p) + m * bits(q))


def _common_zeros(pairs: list[tuple[fmpq_mpoly, fmpq_mpoly]]) -> list[Place]:
    """Of each pair of polynomials, which have no common factor."""
    if len(pairs) > _MOST_PAIRS or sum(_work(p, q) for p, q in pairs) > _MOST_WORK:
        raise NotExactError
    places: list[Place] = []
    for p, q in pairs:
        xs, ys = (_real_roots(p.resultant(q, other)) for other in "yx")
        if len(xs) * len(ys) > _MOST_PAIRS:
            raise NotExactError
        places += [place for place in product(xs, ys) if _vanishes(p, place) and _vanishes(q, place)]
    return places


def _factors(polynomial: fmpq_mpoly) -> list[fmpq_mpoly]:
    return [factor for factor, _ in polynomial.factor()[1]]


def _between(roots: list[Coordinate]) -> list[fmpq]:
    """A number in each of the gaps that the roots leave in the line."""
    edges = sorted(root.ball.mid().fmpq() for root in roots)
    if not edges:
        return [fmpq(0)]
    return [edges[0] - 1, *((low + high) / 2 for low, high in pairwise(edges)), edges[-1] + 1]


def _on_curve(factor: fmpq_mpoly) -> list[tuple[float, float]]:
    """Empty if its zeros are only points. Between its turns, a curve crosses every line or none."""
    places = []
    for across, up in ("xy", "yx"):
        if (slope := factor.derivative(up)).is_zero():
            continue
        if _work(factor, slope) > _MOST_WORK:
            raise NotExactError
        for line in _between(_real_roots(factor.resultant(slope, up))):
            for root in _real_roots(factor.subs({across: line})):
                pair = {across: float(arb(line)), up: float(root.ball)}
                places.append((pair["x"], pair["y"]))
    return places


def _signs(parts: list[Ratio], place: Place) -> tuple[int, int] | None:
    """An interval Newton step proves the zero. There each row of the Hessian is that of the tops, rescaled."""
    x, y = (each.ball for each in place)
    radius = max(abs(float(x)), abs(float(y)), 1e-100) * _BOX
    box = x + arb(0, radius), y + arb(0, radius)
    (a, b), (c, d) = ([_at(part.top.derivative(axis), *box) for axis in "xy"] for part in parts)
    p, q = (_at(part.top, x, y) for part in parts)
    determinant = a * d - b * c
    if not all(abs(move / determinant) < radius / 2 for move in (d * p - b * q, a * q - c * p)):
        return None
    first, second = (_at(part.bottom, *box) for part in parts)
    if determinant * first * second < 0:
        return (1, -1) if a * first > 0 else (-1, 1)
    return (1, 1) if a * first > 0 else (-1, -1) if a * first < 0 else None


def _distinct(places: list[Place]) -> list[Place]:
    kept = {(x.name, y.name): (x, y) for x, y in places}
    if len({(float(x.ball), float(y.ball)) for x, y in kept.values()}) < len(kept):
        raise NotExactError  # doubles can't tell them apart
    return list(kept.values())


def zeros_of(slopes: Slopes) -> Zeros:
    """Raises NotExactError if that would take too long. With one axis, y is 0 and the first sign is the class."""
    parts = [*slopes.parts, Ratio(Y)][:2]
    p, q = (part.top for part in parts)
    if p.is_zero() and q.is_zero():
        raise NotExactError
    with precision(_BITS):
        common = p.gcd(q)
        pairs = list(product(_factors(p / common), _factors(q / common)))
        curves, on_curves = [], []
        for factor in _factors(common):
            if places := _on_curve(factor):
                curves.append(factor)
                on_curves += places
            elif all(factor.degrees()):  # as x^2 + y^2, which is zero only where both its slopes are
                pairs.append((factor, factor.derivative("x")))
        excluded = curves + slopes.divisors
        isolated = [
            Zero((float(x.ball), float(y.ball)), (x.exact, y.exact), _signs(parts, (x, y)))
            for x, y in _distinct(_common_zeros(pairs))
            if not any(_vanishes(polynomial, (x, y)) for polynomial in excluded)
        ]
    return Zeros(isolated, on_curves)
