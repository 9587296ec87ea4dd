"""From a graph as it was typed to one that can run. Nothing is cancelled, so the domain stays as typed."""

import math

import numpy as np

from saddlescope.errors import InputError
from saddlescope.formula.definitions import defined
from saddlescope.formula.graph import ONE, Node, apply, fold, number, rebuilt
from saddlescope.formula.operators import OPERATORS

CONSTANTS = {"pi": math.pi, "e": math.e}
LARGEST_WHOLE_EXPONENT = 200


def _power(base: Node, exponent: Node) -> Node:
    if base is number(math.e):
        return apply("exp", exponent)
    n = exponent.value
    if exponent.op != "number":
        return apply("pow", base, exponent)
    if n == 0.5:
        return apply("sqrt", base)
    if not n.is_integer() or not 1 <= abs(n) <= LARGEST_WHOLE_EXPONENT:
        return apply("pow", base, exponent)
    whole = base if abs(n) == 1 else apply("powi", base, abs(n))
    return whole if n > 0 else ONE / whole


def _simpler(node: Node, args: list[Node]) -> Node:
    if node.op in CONSTANTS:
        return number(CONSTANTS[node.op])
    if args and node.op in OPERATORS and all(arg.op == "number" for arg in args):
        with np.errstate(all="ignore"):
            value = float(OPERATORS[node.op].value(*(np.float64(arg.value) for arg in args)))
        if not math.isfinite(value):
            raise InputError("constant_not_finite")
        return number(value)
    if node.op == "div" and args[1].op == "number" and args[1].value == 0:
        raise InputError("constant_not_finite")
    if node.op == "mul" and args[0] is args[1]:
        return apply("powi", args[0], 2)
    return _power(*args) if node.op == "pow" else rebuilt(node, args)


def runnable(typed: Node) -> Node:
    """From a graph as it was typed."""
    return simplify(defined(typed))


def simplify(root: Node) -> Node:
    """Work out the parts that hold only numbers, and give powers their plainest operator."""
    return fold([root], _simpler)[0]
