"""Interval arithmetic on arrays, rounded outward.

A rule encloses the operator's values wherever it is defined in the box. Whether it is defined there is
a separate question, which `domain.outside` answers. Zero bounds stay exact, so `x^2` is never negative.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

Bound = Any  # an array or a numpy scalar
ULP = 2.0**-52
TINY = 1e-300
LARGEST = np.finfo(float).max
LIBRARY_ULPS = 8  # numpy's functions err by up to 1.6


class Interval(NamedTuple):
    lo: Bound
    hi: Bound


Rule = Callable[..., Interval]


def _widened(lo: Bound, hi: Bound, ulps: float) -> Interval:
    return Interval(lo - abs(lo) * (ulps * ULP), hi + abs(hi) * (ulps * ULP))


def outward(lo: Bound, hi: Bound, ulps: float = 1) -> Interval:
    """Widen by a relative amount. A bound that overflowed is finite on its inner side; NaN is unbounded."""
    wide = _widened(lo, hi, ulps)
    if not np.count_nonzero(np.isnan(wide.hi - wide.lo)):  # as nearly always, and mending takes as long again
        return wide
    wide = _widened(np.minimum(lo, LARGEST), np.maximum(hi, -LARGEST), ulps)
    return Interval(np.fmax(wide.lo, -np.inf), np.fmin(wide.hi, np.inf))


def _is_tiny(lo: Bound, hi: Bound) -> bool:
    """Whether any bound is next to zero, or is NaN."""
    return not np.minimum(abs(lo), abs(hi)).min() >= TINY


def _past_underflow(a: Interval, can_be_negative: Bound, can_be_positive: Bound) -> Interval:
    """Next to zero errors are absolute, not relative, so only the signs are trusted there."""
    return Interval(
        np.where(abs(a.lo) < TINY, -2 * TINY * can_be_negative, a.lo),
        np.where(abs(a.hi) < TINY, 2 * TINY * can_be_positive, a.hi),
    )


def add(a: Interval, b: Interval) -> Interval:
    return outward(a.lo + b.lo, a.hi + b.hi)


def neg(a: Interval) -> Interval:
    return Interval(-a.hi, -a.lo)


def sub(a: Interval, b: Interval) -> Interval:
    return add(a, neg(b))


def mul(a: Interval, b: Interval) -> Interval:
    if isinstance(a.lo, float) and a.lo == a.hi and 0 < abs(a.lo) < np.inf:  # a factor, as most are
        lo, hi = (a.lo * b.lo, a.lo * b.hi) if a.lo > 0 else (a.lo * b.hi, a.lo * b.lo)
    else:
        p, q, r, s = a.lo * b.lo, a.lo * b.hi, a.hi * b.lo, a.hi * b.hi
        lo, hi = np.fmin(np.fmin(p, q), np.fmin(r, s)), np.fmax(np.fmax(p, q), np.fmax(r, s))
    if not _is_tiny(lo, hi):
        return outward(lo, hi)
    zero = np.isnan(lo)  # zero times everything
    return _past_underflow(
        outward(np.where(zero, 0.0, lo), np.where(zero, 0.0, hi)),
        ((a.lo < 0) & (b.hi > 0)) | ((a.hi > 0) & (b.lo < 0)),
        ((a.hi > 0) & (b.hi > 0)) | ((a.lo < 0) & (b.lo < 0)),
    )


def div(a: Interval, b: Interval) -> Interval:
    if np.min(b.lo) > 0 and np.max(b.hi) < 1 / (2 * TINY):  # the usual case
        return mul(a, outward(1 / b.hi, 1 / b.lo))
    through = ((b.lo < 0) & (b.hi > 0)) | ((b.lo == 0) & (b.hi == 0))
    lo = np.where(through | (b.hi == 0), -np.inf, 1 / b.hi)
    hi = np.where(through | (b.lo == 0), np.inf, 1 / b.lo)
    return mul(a, _past_underflow(outward(lo, hi), b.lo < 0, b.hi > 0))


def magnitude(a: Interval) -> Interval:
    return Interval(np.maximum(np.maximum(a.lo, -a.hi), 0.0), np.maximum(-a.lo, a.hi))


def _rounded(lo: Bound, hi: Bound, ulps: float = LIBRARY_ULPS) -> Interval:
    wide = outward(lo, hi, ulps)
    return _past_underflow(wide, np.signbit(lo), ~np.signbit(hi)) if _is_tiny(*wide) else wide


def increasing(function: Callable[[Bound], Bound], lo: float = -np.inf, hi: float = np.inf) -> Rule:
    """The rule of an increasing library function whose domain is lo to hi."""
    return lambda a: _rounded(function(np.clip(a.lo, lo, hi)), function(np.clip(a.hi, lo, hi)))


def decreasing(function: Callable[[Bound], Bound], lo: float = -np.inf, hi: float = np.inf) -> Rule:
    return lambda a: increasing(function, lo, hi)(Interval(a.hi, a.lo))


def even(rule: Rule) -> Rule:
    return lambda a: rule(magnitude(a))


def exact(function: Callable[..., Bound]) -> Rule:
    """The rule of a function that never rounds and never decreases in any argument."""
    return lambda *args: Interval(function(*(a.lo for a in args)), function(*(a.hi for a in args)))


def integer_power(base: Bound, exponent: int) -> Bound:
    """By repeated squaring: numbers, arrays and graph nodes all take the same steps."""
    result = base
    for bit in bin(exponent)[3:]:
        result = result * result
        if bit == "1":
            result = result * base
    return result


def powi(a: Interval, n: Interval) -> Interval:
    exponent = int(n.lo)
    a = a if exponent % 2 else magnitude(a)
    ends = outward(integer_power(a.lo, exponent), integer_power(a.hi, exponent), exponent)
    return _past_underflow(ends, a.lo < 0, a.hi > 0) if _is_tiny(*ends) else ends


def power(a: Interval, b: Interval) -> Interval:
    """A negative base has values only at whole exponents, and they may have either sign."""
    signed = (a.lo < 0) & (np.floor(b.hi) >= b.lo)
    size = magnitude(
        Interval(np.where(signed, a.lo, np.maximum(a.lo, 0.0)), np.where(signed, a.hi, np.maximum(a.hi, 0.0)))
    )
    corners = np.stack(np.broadcast_arrays(*(np.power(abs(base), exponent) for base in size for exponent in b)))
    lo, hi = _rounded(corners.min(axis=0), corners.max(axis=0))
    return Interval(np.where(signed, -hi, lo), hi)


def _holds(a: Interval, phase: float, period: float) -> Bound:
    """Whether the interval may hold a point (phase + k) * period."""
    lo, hi = a.lo / period - phase, a.hi / period - phase
    slack = LIBRARY_ULPS * ULP * (1 + np.maximum(abs(lo), abs(hi)))
    return ~(np.floor(hi + slack) < lo - slack)


def wave(function: Callable[[Bound], Bound], crest: float) -> Rule:
    """Sine or cosine, with its crest at that fraction of a turn."""

    def rule(a: Interval) -> Interval:
        p, q = function(a.lo), function(a.hi)
        lo, hi = outward(np.minimum(p, q), np.maximum(p, q), LIBRARY_ULPS)
        return Interval(
            np.where(_holds(a, crest + 0.5, 2 * np.pi), -1.0, np.maximum(lo, -1.0)),
            np.where(_holds(a, crest, 2 * np.pi), 1.0, np.minimum(hi, 1.0)),
        )

    return rule


def tan(a: Interval) -> Interval:
    pole = _holds(a, 0.5, np.pi)
    lo, hi = _rounded(np.tan(a.lo), np.tan(a.hi))
    return Interval(np.where(pole, -np.inf, lo), np.where(pole, np.inf, hi))


def less(compare: Callable[[Bound, Bound], Bound]) -> Rule:
    """A condition is 1 to 1 where it surely holds, 0 to 0 where it surely fails, and else 0 to 1."""
    return lambda a, b: Interval(1.0 * compare(a.hi, b.lo), 1.0 * compare(a.lo, b.hi))


def equal(a: Interval, b: Interval) -> Interval:
    return Interval(1.0 * ((a.lo == b.hi) & (a.hi == b.lo)), 1.0 * ((a.lo <= b.hi) & (b.lo <= a.hi)))


def where(condition: Interval, a: Interval, b: Interval) -> Interval:
    holds, fails = (condition.lo > 0) | (condition.hi < 0), (condition.lo == 0) & (condition.hi == 0)
    return Interval(
        np.where(holds, a.lo, np.where(fails, b.lo, np.minimum(a.lo, b.lo))),
        np.where(holds, a.hi, np.where(fails, b.hi, np.maximum(a.hi, b.hi))),
    )


def total(a: Interval, rows: Interval) -> Interval:
    """The sum over the last axis. numpy adds pairwise there, so the error stays under 64 roundings."""
    lo, hi, _ = np.broadcast_arrays(a.lo, a.hi, rows.lo)
    lo, hi = _widened(lo, hi, 64)
    return outward(
        np.ascontiguousarray(lo).sum(axis=-1, keepdims=True), np.ascontiguousarray(hi).sum(axis=-1, keepdims=True)
    )
