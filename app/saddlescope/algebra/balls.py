"""A formula's value to 150 digits or more, with its error. It tells a true zero from one that rounding made."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from threading import Lock
from typing import Any

from flint import arb, ctx, fmpq

from saddlescope.algebra.surds import as_fraction
from saddlescope.formula.graph import Node, fold, walk
from saddlescope.formula.intervals import integer_power

Ball = Any
Place = Mapping[str, float]
_BITS, _STEEP_BITS = 512, 2_400
"""Exponentials can cancel over the whole range of doubles."""
_lock = Lock()

_FUNCTIONS: dict[str, Callable[..., Ball]] = {
    "add": lambda a, b: a + b,
    "sub": lambda a, b: a - b,
    "neg": lambda a: -a,
    "mul": lambda a, b: a * b,
    "chain": lambda a, b: a * b,
    "div": lambda a, b: a / b,
    "pow": lambda a, b: a**b,
    "positive": lambda a: a,
    "abs": abs,
    "log2": lambda a: a.log_base(2),
    "log10": lambda a: a.log_base(10),
    "sigmoid": lambda a: 1 / (1 + (-a).exp()),
    "softplus": lambda a: a.exp().log1p(),
    "bell": lambda a: 1 / (2 + 2 * a.cosh()),
}
_METHODS = {"sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh", "asinh", "acosh", "atanh"}
_METHODS |= {"erf", "exp", "expm1", "log", "log1p", "sqrt"}


@contextmanager
def precision(bits: int) -> Iterator[None]:
    """FLINT has one precision for the whole process, so threads take turns."""
    with _lock, ctx.workprec(bits):
        yield


def _bits_for(loss: Node) -> int:
    steep = ("exp", "expm1", "sinh", "cosh", "tanh", "sigmoid", "softplus", "pow")
    return _STEEP_BITS if any(node.op in steep for node in walk([loss])) else _BITS


def _number(value: float) -> Ball:
    fraction = as_fraction(value)
    return arb(value, 2 * math.ulp(value)) if fraction is None else arb(fmpq(*fraction.as_integer_ratio()))


def _values(roots: Sequence[Node], names: Place) -> list[Ball]:
    """Unbounded where an operator is not known here."""

    def visit(node: Node, args: list[Ball]) -> Ball:
        if not args:
            return _number(node.value) if node.op == "number" else arb(names.get(node.name, math.nan))
        if node.op == "powi":
            return integer_power(args[0], int(node.args[1].value))
        if node.op in _METHODS:
            return getattr(args[0], node.op)()
        return _FUNCTIONS[node.op](*args) if node.op in _FUNCTIONS else arb(math.nan)

    return fold(roots, visit)


def _may_dip(gradient: Sequence[Node], place: Place, errors: Place) -> bool:
    """Whether the gradient may be clearly longer on both sides of the place, along some axis."""

    def steepness(at: Place) -> Ball:
        return sum(abs(slope) for slope in _values(gradient, at))

    here = steepness(place)
    return any(
        not any(steepness({**place, axis: place[axis] + way * 10 * error}) < 1.5 * here for way in (-1, 1))
        for axis, error in errors.items()
    )


def may_be_on_a_curve(loss: Node, gradient: Sequence[Node], places: Sequence[Place], errors: Place) -> bool:
    """False if the places, with such `errors`, surely differ in their loss or lie on a slope."""
    with precision(_bits_for(loss)):
        bands = []
        for place in places:
            height, *slopes = _values([loss, *gradient], place)
            play = sum(abs(slope) * error for slope, error in zip(slopes, errors.values(), strict=True))
            bands.append((height - play, height + play))
        level = not any(low > high for low, _ in bands for _, high in bands)
        return level and any(_may_dip(gradient, place, errors) for place in places[:2])


def surely_below(loss: Node, place: Place, others: Sequence[Place]) -> bool:
    """Whether the loss is surely lower at one of the other places."""
    with precision(_bits_for(loss)):
        (height,) = _values([loss], place)
        return any(_values([loss], other)[0] < height for other in others)
