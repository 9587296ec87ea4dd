"""Loops in a graph. A `loop` node binds its variables, and `after` gives a value in them once it has ended."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from saddlescope.formula.graph import Node, apply, fold, rebuilt, walk
from saddlescope.formula.rows import COLUMNS


class Loop(NamedTuple):
    passes: float
    """The most that one evaluation of the graph can make, with those of the loops around it."""
    going: Node
    """It is tested before each pass."""
    variables: Sequence[Node]
    initial: Sequence[Node]
    following: Sequence[Node]

    @staticmethod
    def of(node: Node) -> "Loop":
        passes, going, *rest = node.args
        return Loop(passes.value, going, rest[0::3], rest[1::3], rest[2::3])

    def node(self) -> Node:
        rows = zip(self.variables, self.initial, self.following, strict=True)
        return apply("loop", self.passes, self.going, *(part for row in rows for part in row))


def after(loop: Node, value: Node) -> Node:
    return apply("after", loop, value)


def loops_among(nodes: Sequence[Node]) -> list[Loop]:
    return [Loop.of(node) for node in nodes if node.op == "loop"]


def unbound(roots: Sequence[Node], known: Callable[[Node], bool] | None = None) -> dict[Node, frozenset[Node]]:
    """For each node that is not known, the loops' variables and the data's columns that it needs from around it."""
    nodes = walk(roots, known)
    bound = {*COLUMNS, *(variable for loop in loops_among(nodes) for variable in loop.variables)}
    needs: dict[Node, frozenset[Node]] = {}
    for node in nodes:
        needed = frozenset(bound & {node}).union(*(needs.get(arg, ()) for arg in node.args))
        if node.op in ("loop", "after"):
            needed = needed.difference(Loop.of(node if node.op == "loop" else node.args[0]).variables)
        needs[node] = needed.difference(COLUMNS) if node.op == "sum" else needed
    return needs


def without_idle_variables(roots: Sequence[Node]) -> list[Node]:
    """The same values, from loops that carry only what leads to them."""
    sources = {
        variable: values
        for loop in loops_among(walk(roots))
        for variable, *values in zip(loop.variables, loop.initial, loop.following, strict=True)
    }
    if not sources:
        return list(roots)
    needed, pending = set(), list(roots)
    while pending:
        if (node := pending.pop()) not in needed:
            needed.add(node)
            pending += [Loop.of(node).going] if node.op == "loop" else sources.get(node, node.args)

    def visit(node: Node, args: list[Node]) -> Node:
        if node.op != "loop":
            return rebuilt(node, args)
        kept = (args[i : i + 3] for i in range(2, len(args), 3) if args[i] in needed)
        return apply("loop", *args[:2], *(part for row in kept for part in row))

    return fold(roots, visit)
