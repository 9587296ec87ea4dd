"""A graph's loops. Lanes go round together until the last is done; one that is done keeps its values."""

from collections.abc import Sequence

from saddlescope.formula.graph import Node, walk
from saddlescope.formula.loops import Loop, unbound
from saddlescope.native.emitter import Emitter, Value, literal
from saddlescope.native.sums import compute_with_sums


def compute_with_loops(out: Emitter, roots: Sequence[Node], across_rows: bool, parts: int) -> list[Value]:
    """Like `compute_with_sums`."""
    while node := _first_loop(out, roots):
        _emit(out, node, across_rows, parts)
    return compute_with_sums(out, roots, across_rows, parts)


def _first_loop(out: Emitter, roots: Sequence[Node]) -> Node | None:
    """Of those that are still to be emitted. It lies inside none of the others."""
    met: list[Node] = []

    def skip(node: Node) -> bool:
        if node.op == "loop" and node not in out.values:
            met.append(node)
        return bool(met) or node in out.values

    walk(roots, skip)
    return met[0] if met else None


def _emit(out: Emitter, node: Node, across_rows: bool, parts: int) -> None:
    def numbers(roots: Sequence[Node]) -> list[Value]:
        return [out.widen(out.as_number(value), parts) for value in compute_with_loops(out, roots, across_rows, parts)]

    loop, needs = Loop.of(node), unbound([node], out.values.__contains__)
    unchanging = [each for each, needed in needs.items() if not needed and each is not node]
    compute_with_loops(out, unchanging, across_rows, parts)
    with out.tested_loop(numbers(loop.initial)) as (passes, leave_unless):
        out.values.update(zip(loop.variables, passes.carried, strict=True))
        going = out.as_condition(compute_with_loops(out, [loop.going], across_rows, parts)[0])
        leave_unless(going)
        pairs = zip(numbers(loop.following), passes.carried, strict=True)
        passes.following = [out.select(going, new, old) if parts else new for new, old in pairs]
    out.values[node] = literal(0)
