"""Rewriting a graph in the few operators that the emitter knows."""

from collections.abc import Sequence

import numpy as np

from saddlescope.formula.evaluate import Tape
from saddlescope.formula.graph import Node, named, names_in, rebuilt, substitute, walk
from saddlescope.formula.intervals import Interval
from saddlescope.formula.loops import loops_among, unbound, without_idle_variables
from saddlescope.formula.operators import OPERATORS
from saddlescope.formula.rows import ROW_COUNT
from saddlescope.native.elementary import ELEMENTARY

FAR = 1e10
_PLAIN = {"add", "sub", "mul", "div", "neg", "powi", "chain", "abs", "sqrt", "sign", "relu", "min", "max", "sum"}
_PLAIN |= {"lt", "le", "eq", "or", "and", "where", "floor", "huber", "step", "positive", "loop", "after"}


def _length(node: Node) -> int:
    return 0 if not node.args else 1 if node.op in _PLAIN else 25


def instructions(roots: Sequence[Node]) -> int:
    """Roughly how long the code is. Without loops, that is the work of one evaluation."""
    return sum(map(_length, walk(roots))) + 1


def most_work(roots: Sequence[Node]) -> int:
    """The instructions of one evaluation in which every loop runs to its cap."""
    roots = without_idle_variables(roots)
    passes = {variable: int(loop.passes) for loop in loops_among(walk(roots)) for variable in loop.variables}
    if not passes:
        return instructions(roots)
    repeats = {node: max([1, *(passes.get(name, 1) for name in needed)]) for node, needed in unbound(roots).items()}
    return sum(_length(node) * count for node, count in repeats.items())


def _tame_chains(nodes: list[Node]) -> set[Node]:
    """Chain-rule products with no infinite factor at any sensible point: they need no guard."""
    chains = [node for node in nodes if node.op == "chain"]
    factors = [arg for node in chains for arg in node.args]
    results = {node: named(f"@after{i}") for i, node in enumerate(nodes) if node.op == "after"}
    unlooped = substitute(factors, results) if results else factors
    ranges = dict.fromkeys(names_in(unlooped), Interval(-FAR, FAR)) | {ROW_COUNT.name: Interval(1, FAR)}
    bounds = zip(factors, Tape(unlooped).enclosures(ranges), strict=True)
    finite = {factor for factor, (lo, hi) in bounds if np.isfinite([lo, hi]).all()}
    return {node for node in chains if finite.issuperset(node.args)}


def lower(roots: Sequence[Node], inline: bool) -> list[Node]:
    """Without `inline` the elementary functions stay as calls, which compiles faster and gives the same bits."""
    tame = _tame_chains(walk(roots)) if inline else set()
    done: dict[Node, Node] = {}

    def visit(root: Node) -> Node:  # recurses only as deep as native forms use each other
        for node in walk([root], done.__contains__):
            args = [done[arg] for arg in node.args]
            form = OPERATORS[node.op].native if node.op in OPERATORS else None
            form = Node.__mul__ if node in tame else form or (ELEMENTARY.get(node.op) if inline else None)
            result = visit(form(*args)) if form else rebuilt(node, args)
            done[node] = done[result] = result
        return done[root]

    return [visit(root) for root in roots]
