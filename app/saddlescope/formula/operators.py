"""Every operator, in one table. A new function is one new row."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from saddlescope.formula import intervals as iv
from saddlescope.formula.graph import ZERO, Node, Operand, apply, where


@dataclass(frozen=True)
class Operator:
    arity: int
    value: Callable[..., Any]
    """On numpy arrays."""
    interval: iv.Rule
    partials: Callable[..., tuple[Operand, ...]] | None = None
    """(result, *arguments) to the derivative by each argument. None where it is zero."""
    native: Callable[..., Node] | None = None
    """In simpler operators. Without it, `native` has an instruction, a polynomial or a libm call."""
    typeset: str | None = None
    """MathML around the arguments, where that is not `name(arguments)`."""
    outside: Callable[..., Node] | None = None
    """The condition under which it has no value."""


def _small_exp(a: Any) -> Any:
    return np.exp(-abs(a))


def _sigmoid(a: Any) -> Any:
    return np.where(a < 0, _small_exp(a), 1.0) / (1 + _small_exp(a))


def _bell(a: Any) -> Any:
    return _small_exp(a) / (1 + _small_exp(a)) ** 2


def _softplus(a: Any) -> Any:
    return np.maximum(a, 0.0) + np.log1p(_small_exp(a))


def _huber(a: Any) -> Any:
    return np.where(abs(a) < 1, a * a / 2, abs(a) - 0.5)


def _odd_power(a: Any, n: Any) -> Any:
    return np.copysign(abs(a) ** n, a)


_erf = np.vectorize(math.erf, otypes=[float])


def _chain(a: Any, b: Any) -> Any:
    return np.where(np.isnan(a * b) & ~np.isnan(a) & ~np.isnan(b), 0.0, a * b)


def _sum(a: Any, rows: Any) -> Any:
    return np.broadcast_arrays(a, rows)[0].sum(axis=-1, keepdims=True)


def _decay(a: Node) -> Node:
    """exp(-|a|), as one node for a and -a."""
    return apply("exp", -abs(a.args[0] if a.op == "neg" else a))


def _share(a: Node) -> Node:
    return 1 / (1 + _decay(a))


def _step(a: Any) -> Any:
    return np.heaviside(a, 0.5)


def _logarithm(function: Callable[[Any], Any], base: float) -> Operator:
    scale = 1 / math.log(base)
    return Operator(
        1,
        function,
        iv.increasing(function, 0),
        lambda _, a: (scale * (1 / apply("positive", a)),),
        outside=lambda a: a <= 0,
    )


def _arc(function: Callable[[Any], Any], rule: iv.Rule, sign: float) -> Operator:
    return Operator(
        1,
        function,
        rule,
        lambda _, a: (sign / apply("sqrt", (1 - a) * (1 + a)),),
        outside=lambda a: abs(a) > 1,
    )


def _power_below(a: Node, n: Node) -> Node:
    return a if n.value == 2 else apply("powi", a, n.value - 1)


# What users can call.
FUNCTIONS: dict[str, Operator] = {
    "sin": Operator(1, np.sin, iv.wave(np.sin, 0.25), lambda _, a: (apply("cos", a),)),
    "cos": Operator(1, np.cos, iv.wave(np.cos, 0), lambda _, a: (-apply("sin", a),)),
    "tan": Operator(
        1,
        np.tan,
        iv.tan,
        lambda out, _: (1 + apply("powi", out, 2),),
        native=lambda a: apply("sin", a) / apply("cos", a),
        outside=lambda a: apply("eq", apply("cos", a), 0),
    ),
    "asin": _arc(np.arcsin, iv.increasing(np.arcsin, -1, 1), 1),
    "acos": _arc(np.arccos, iv.decreasing(np.arccos, -1, 1), -1),
    "atan": Operator(1, np.arctan, iv.increasing(np.arctan), lambda _, a: (1 / (1 + apply("powi", a, 2)),)),
    "sinh": Operator(1, np.sinh, iv.increasing(np.sinh), lambda _, a: (apply("cosh", a),)),
    "cosh": Operator(1, np.cosh, iv.even(iv.increasing(np.cosh)), lambda _, a: (apply("sinh", a),)),
    "tanh": Operator(1, np.tanh, iv.increasing(np.tanh), lambda _, a: (4 * apply("bell", 2 * a),)),
    "asinh": Operator(1, np.arcsinh, iv.increasing(np.arcsinh), lambda out, _: (1 / apply("cosh", out),)),
    "acosh": Operator(
        1,
        np.arccosh,
        iv.increasing(np.arccosh, 1),
        lambda _, a: (1 / apply("sqrt", (a - 1) * (a + 1)),),
        outside=lambda a: a < 1,
    ),
    "atanh": Operator(
        1,
        np.arctanh,
        iv.increasing(np.arctanh, -1, 1),
        lambda _, a: (1 / apply("positive", (1 - a) * (1 + a)),),
        outside=lambda a: abs(a) >= 1,
    ),
    "erf": Operator(
        1, _erf, iv.increasing(_erf), lambda _, a: (2 / math.sqrt(math.pi) * apply("exp", -apply("powi", a, 2)),)
    ),
    "expm1": Operator(1, np.expm1, iv.increasing(np.expm1), lambda _, a: (apply("exp", a),)),
    "log1p": Operator(
        1,
        np.log1p,
        iv.increasing(np.log1p, -1),
        lambda _, a: (1 / apply("positive", 1 + a),),
        outside=lambda a: a <= -1,
    ),
    "exp": Operator(1, np.exp, iv.increasing(np.exp), lambda out, _: (out,)),
    "log": _logarithm(np.log, math.e),
    "log2": _logarithm(np.log2, 2),
    "log10": _logarithm(np.log10, 10),
    "sqrt": Operator(
        1,
        np.sqrt,
        iv.increasing(np.sqrt, 0),
        lambda out, _: (0.5 / out,),
        typeset="<msqrt>{}</msqrt>",
        outside=lambda a: a < 0,
    ),
    "abs": Operator(
        1,
        np.abs,
        iv.magnitude,
        lambda _, a: (apply("sign", a),),
        typeset='<mrow><mo form="prefix">|</mo>{}<mo form="postfix">|</mo></mrow>',
    ),
    "sign": Operator(1, np.sign, iv.exact(np.sign), native=lambda a: where(a > 0, 1, where(a < 0, -1, a))),
    "min": Operator(
        2,
        np.minimum,
        iv.exact(np.minimum),
        lambda _, a, b: (1 - apply("step", a - b), apply("step", a - b)),
        native=lambda a, b: where((a < b) | apply("isnan", a), a, b),
    ),
    "max": Operator(
        2,
        np.maximum,
        iv.exact(np.maximum),
        lambda _, a, b: (apply("step", a - b), 1 - apply("step", a - b)),
        native=lambda a, b: where((a > b) | apply("isnan", a), a, b),
    ),
    "relu": Operator(
        1,
        lambda a: np.maximum(a, 0.0),
        iv.exact(lambda a: np.maximum(a, 0.0)),
        lambda _, a: (a > 0,),
        native=lambda a: where(a < 0, 0, a),
    ),
    "sigmoid": Operator(
        1,
        _sigmoid,
        iv.increasing(_sigmoid),
        lambda _, a: (apply("bell", a),),
        native=lambda a: where(a < 0, _decay(a), 1) * _share(a),
    ),
    "softplus": Operator(
        1,
        _softplus,
        iv.increasing(_softplus),
        lambda _, a: (apply("sigmoid", a),),
        native=lambda a: apply("relu", a) + apply("small_log1p", _decay(a)),
    ),
    "huber": Operator(
        1,
        _huber,
        iv.even(iv.increasing(_huber)),
        lambda _, a: (apply("max", -1, apply("min", a, 1)),),
        native=lambda a: where(abs(a) < 1, 0.5 * a * a, abs(a) - 0.5),
    ),
    # Its derivative and its domain are those of the branch that it takes.
    "where": Operator(3, lambda c, a, b: np.where(c != 0, a, b), iv.where),
}

# Rules and schedules are never differentiated, so they may also have endless steps.
JUMPS: dict[str, Operator] = {
    "floor": Operator(1, np.floor, iv.exact(np.floor), typeset="<mrow><mo>⌊</mo>{}<mo>⌋</mo></mrow>"),
}

OPERATORS: dict[str, Operator] = {
    **FUNCTIONS,
    **JUMPS,
    "add": Operator(2, np.add, iv.add, lambda *_: (1, 1)),
    "sub": Operator(2, np.subtract, iv.sub, lambda *_: (1, -1)),
    "neg": Operator(1, np.negative, iv.neg, lambda *_: (-1,)),
    "mul": Operator(2, np.multiply, iv.mul, lambda _, a, b: (b, a)),
    "div": Operator(
        2,
        np.divide,
        iv.div,
        lambda _, a, b: (1 / b, -(a / apply("powi", b, 2))),
        outside=lambda _, b: apply("eq", b, 0),
    ),
    "pow": Operator(
        2,
        np.power,
        iv.power,
        lambda out, a, b: (apply("chain", b, apply("pow", a, b - 1)), apply("chain", out, apply("log", a))),
        outside=lambda a, b: ((a < 0) & (apply("floor", b) < b)) | (apply("eq", a, 0) & (b < 0)),
    ),
    # A positive exponent that keeps the sign, as an odd root does.
    "odd_power": Operator(
        2,
        _odd_power,
        lambda a, n: iv.increasing(lambda base: _odd_power(base, n.lo))(a),
        lambda _, a, n: (n * apply("pow", abs(a), n.value - 1), ZERO),
        native=lambda a, n: where(a < 0, -1, 1) * apply("pow", abs(a), n),
    ),
    # A whole exponent from 2 to 200.
    "powi": Operator(
        2,
        lambda a, n: iv.integer_power(a, int(n)),
        iv.powi,
        lambda _, a, n: (n * _power_below(a, n), ZERO),
        native=lambda a, n: iv.integer_power(a, int(n.value)),
    ),
    # The product of the chain rule: zero times infinity is zero, so the tip of a cone has slope 0.
    "chain": Operator(
        2,
        _chain,
        iv.mul,
        lambda _, a, b: (b, a),
        native=lambda a, b: where(apply("isnan", a * b), where(apply("isnan", a) | apply("isnan", b), a * b, 0), a * b),
    ),
    # At a tie, min and max take half of each slope, as in PyTorch.
    "step": Operator(1, _step, iv.exact(_step), native=lambda a: 0.5 + 0.5 * apply("sign", a)),
    # A value that the domain keeps positive. Only its bounds differ from the value's own.
    "positive": Operator(1, np.positive, iv.exact(lambda a: np.maximum(a, 0.0)), lambda *_: (1,), lambda a: a),
    # The slope of the sigmoid, which keeps its digits in the tails.
    "bell": Operator(
        1,
        _bell,
        iv.even(iv.decreasing(_bell)),
        lambda out, a: (-out * apply("tanh", 0.5 * a),),
        native=lambda a: _decay(a) * _share(a) * _share(a),
    ),
    # sum(term, column) over the rows of data, which lie along the last axis. It is linear in the term.
    "sum": Operator(2, _sum, iv.total),
    "lt": Operator(2, lambda a, b: 1.0 * (a < b), iv.less(np.less)),
    "le": Operator(2, lambda a, b: 1.0 * (a <= b), iv.less(np.less_equal)),
    "eq": Operator(2, lambda a, b: 1.0 * (a == b), iv.equal),
    "or": Operator(2, np.maximum, iv.exact(np.maximum)),
    "and": Operator(2, np.minimum, iv.exact(np.minimum)),
}
