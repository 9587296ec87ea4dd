"""The expression graph. Equal expressions are one object, and no walk recurses."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from threading import Lock
from typing import TypeVar
from weakref import WeakValueDictionary

from saddlescope import limits
from saddlescope.errors import InputError

T = TypeVar("T")


class Node:
    """A number, a name, or an operator applied to nodes. Arithmetic on nodes builds it as written."""

    __slots__ = ("__weakref__", "args", "fixed", "name", "op", "value")

    def __init__(self, op: str, args: tuple[Node, ...], name: str, value: float) -> None:
        self.op = op
        self.args = args
        self.name = name
        self.value = value
        self.fixed: bool = op != "name" and all(arg.fixed for arg in args)

    def __add__(self, other: Operand) -> Node:
        return apply("add", self, other)

    def __radd__(self, other: float) -> Node:
        return apply("add", other, self)

    def __sub__(self, other: Operand) -> Node:
        return apply("sub", self, other)

    def __rsub__(self, other: float) -> Node:
        return apply("sub", other, self)

    def __mul__(self, other: Operand) -> Node:
        return apply("mul", self, other)

    def __rmul__(self, other: float) -> Node:
        return apply("mul", other, self)

    def __truediv__(self, other: Operand) -> Node:
        return apply("div", self, other)

    def __rtruediv__(self, other: float) -> Node:
        return apply("div", other, self)

    def __neg__(self) -> Node:
        return apply("neg", self)

    def __abs__(self) -> Node:
        return apply("abs", self)

    def __lt__(self, other: Operand) -> Node:
        return apply("lt", self, other)

    def __le__(self, other: Operand) -> Node:
        return apply("le", self, other)

    def __gt__(self, other: Operand) -> Node:
        return apply("lt", other, self)

    def __ge__(self, other: Operand) -> Node:
        return apply("le", other, self)

    def __or__(self, other: Node) -> Node:
        return apply("or", self, other)

    def __and__(self, other: Node) -> Node:
        return apply("and", self, other)


Operand = Node | float

_nodes: WeakValueDictionary[tuple[object, ...], Node] = WeakValueDictionary()
_lock = Lock()


def _intern(op: str, args: tuple[Node, ...] = (), name: str = "", value: float = 0.0) -> Node:
    key = (op, name, value.hex(), *map(id, args))  # a live node keeps its arguments, and so their ids
    with _lock:
        node = _nodes.get(key)
        if node is None:
            node = _nodes[key] = Node(op, args, name, value)
    return node


def number(value: float) -> Node:
    return _intern("number", value=float(value))


def named(name: str) -> Node:
    return _intern("name", name=name)


def apply(op: str, *args: Operand) -> Node:
    return _intern(op, tuple(arg if isinstance(arg, Node) else number(arg) for arg in args))


def where(condition: Node, then: Operand, otherwise: Operand) -> Node:
    return apply("where", condition, then, otherwise)


ZERO, ONE = number(0), number(1)
NODE_BYTES = 600
"""What a node costs a cache that keeps it alive."""


def walk(roots: Iterable[Node], skip: Callable[[Node], bool] | None = None) -> list[Node]:
    """Each node once, arguments first. Nodes that `skip` accepts are neither listed nor entered."""
    order: list[Node] = []
    seen: set[Node] = set()
    stack = [(root, False) for root in roots][::-1]
    while stack:
        node, expanded = stack.pop()
        if expanded:
            order.append(node)
        elif node not in seen and not (skip and skip(node)):
            seen.add(node)
            if len(seen) > limits.GRAPH_NODES:
                raise InputError("too_complex", limit=limits.GRAPH_NODES)
            stack.append((node, True))
            stack.extend((arg, False) for arg in reversed(node.args))
    return order


def fold(roots: Sequence[Node], visit: Callable[[Node, list[T]], T]) -> list[T]:
    """Compute something for every node from what its arguments gave; return what the roots gave."""
    results: dict[Node, T] = {}
    for node in walk(roots):
        results[node] = visit(node, [results[arg] for arg in node.args])
    return [results[root] for root in roots]


def rebuilt(node: Node, args: Sequence[Node]) -> Node:
    return node if tuple(args) == node.args else apply(node.op, *args)


def substitute(roots: Sequence[Node], replacements: Mapping[Node, Node]) -> list[Node]:
    return fold(roots, lambda node, args: replacements.get(node) or rebuilt(node, args))


def names_in(roots: Iterable[Node]) -> list[str]:
    return [node.name for node in walk(roots) if node.op == "name"]


def dependents(roots: Iterable[Node], sources: Iterable[Node]) -> set[Node]:
    """The sources, and the nodes under `roots` that change with any of them."""
    found = set(sources)
    for node in walk(roots):
        if not found.isdisjoint(node.args):
            found.add(node)
    return found
