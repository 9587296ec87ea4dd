"""Exact derivatives, forward through the graph.

Constant factors are pulled out of products, and multiplied together only where that doesn't round:
the interval search relies on the derivative being exactly that of the formula.
"""

import math
from collections.abc import Sequence
from fractions import Fraction

from saddlescope.formula.graph import ONE, ZERO, Node, Operand, apply, fold, number
from saddlescope.formula.operators import OPERATORS

MINUS_ONE = number(-1)


def _fixed_product(a: Node, b: Node) -> Node:
    if a is ONE or b is ONE:
        return b if a is ONE else a
    product = a.value * b.value
    numbers = a.op == b.op == "number" and math.isfinite(product)
    return number(product) if numbers and Fraction(a.value) * Fraction(b.value) == product else a * b


def _split(node: Node) -> tuple[Node, Node]:
    """A constant factor and the rest."""
    factor = ONE
    while not node.fixed:
        if node.op == "neg":
            factor, node = _fixed_product(factor, MINUS_ONE), node.args[0]
        elif node.op == "mul" and node.args[0].fixed:
            factor, node = _fixed_product(factor, node.args[0]), node.args[1]
        else:
            return factor, node
    return _fixed_product(factor, node), ONE


def _scaled(factor: Node, rest: Node) -> Node:
    if factor is ONE or rest is ONE:
        return rest if factor is ONE else factor
    return -rest if factor is MINUS_ONE else factor * rest


def _times(partial: Operand, inner: Node) -> Node:
    outer = partial if isinstance(partial, Node) else number(partial)
    if outer is ZERO:
        return ZERO
    (p, u), (q, v) = _split(outer), _split(inner)
    if u is ONE or v is ONE:
        return _scaled(_fixed_product(p, q), v if u is ONE else u)
    if v is 1 / apply("positive", u):  # in the slope of u log(u), so that intervals settle the domain's edge
        return _fixed_product(p, q)
    return _scaled(_fixed_product(p, q), apply("powi", u, 2) if u is v else apply("chain", u, v))


def _plus(a: Node, b: Node) -> Node:
    if a is ZERO or b is ZERO:
        return b if a is ZERO else a
    (p, u), (q, v) = _split(a), _split(b)
    if p is q and u is not ONE and v is not ONE:
        return _scaled(p, u + v)
    return a - v if q is MINUS_ONE else a + b


def differentiate(roots: Sequence[Node], variable: Node) -> list[Node]:
    def slope(node: Node, inner: list[Node]) -> Node:
        if all(change is ZERO for change in inner):
            return ONE if node is variable else ZERO
        if node.op == "sum":
            factor, term = _split(inner[0])
            return _scaled(factor, apply("sum", term, node.args[1]))
        if node.op == "where":
            return apply("where", node.args[0], *inner[1:])
        partials = OPERATORS[node.op].partials
        total = ZERO
        for partial, change in zip(partials(node, *node.args) if partials else (), inner, strict=False):
            if change is not ZERO:
                total = _plus(total, _times(partial, change))
        return total

    return fold(roots, slope)
