"""Sums over rows of data.

Row i goes to strand i mod 8, and the strands are added in order. Lanes across rows and lanes across
starts therefore round alike.
"""

from collections.abc import Sequence

from saddlescope.formula.graph import Node, walk
from saddlescope.formula.rows import COLUMNS, FIRST_ROW, ROW_COUNT
from saddlescope.native.emitter import WIDTH, Emitter, Value, literal


def compute_with_sums(out: Emitter, roots: Sequence[Node], across_rows: bool, parts: int) -> list[Value]:
    """Like `out.compute`. Sums that don't need each other share one pass over the rows."""
    while sums := [node for node in walk(roots, out.values.__contains__) if node.op == "sum"]:
        sums = [node for node in sums if _only_known_sums(out, node)]
        terms = [node.args[0] for node in sums]
        pending = walk(terms, out.values.__contains__)
        per_row = set(COLUMNS)
        for node in pending:
            if not per_row.isdisjoint(node.args):
                per_row.add(node)
        out.compute([node for node in pending if node not in per_row])
        first, count = (out.line(f"fptosi double {out.values[name]} to i64") for name in (FIRST_ROW, ROW_COUNT))
        end = out.line(f"add i64 {first}, {count}")
        totals = _across_rows(out, terms, first, end) if across_rows else _by_strand(out, terms, first, end, parts)
        out.values.update(zip(sums, totals, strict=True))
    return out.compute(roots)


def _only_known_sums(out: Emitter, total: Node) -> bool:
    return all(node.op != "sum" for node in walk(total.args[:1], out.values.__contains__))


def _terms_at(out: Emitter, terms: list[Node], row: str, parts: int) -> list[Value]:
    read = set(walk(terms))
    for i, column in enumerate(COLUMNS):
        if column in read:
            base = out.address("%columns", out.line(f"mul i64 %column_stride, {i}"))
            out.values[column] = out.load(out.address(base, row), parts)
    return [out.as_number(value) for value in out.compute(terms)]


def _added(out: Emitter, totals: list[Value], terms: list[Value]) -> list[Value]:
    return [out.each("fadd T {}, {}", total, term) for total, term in zip(totals, terms, strict=True)]


def _without_padding(out: Emitter, values: list[Value], left: str) -> list[Value]:
    """Zero in the lanes past the `left` rows. Only the last vector has any, and masking each one is slow."""

    def masked() -> list[Value]:
        lanes = Value((f"<{', '.join(f'i64 {i}' for i in range(WIDTH))}>",), True, "i64")
        inside = out.each("icmp slt T {}, {}", lanes, Value((left,), element="i64"), element="i1")
        return [out.select(inside, value, literal(0)) for value in values]

    values = [out.widen(value, 1) for value in values]
    return out.seldom(out.line(f"icmp slt i64 {left}, {WIDTH}"), values, masked)


def _across_rows(out: Emitter, terms: list[Node], first: str, end: str) -> list[Value]:
    with out.loop(first, end, WIDTH, [out.widen(literal(0), 1)] * len(terms)) as loop:
        left = out.line(f"sub i64 {end}, {loop.index}")
        loop.following = _added(out, loop.carried, _without_padding(out, _terms_at(out, terms, loop.index, 1), left))
    totals = [literal(0)] * len(terms)
    for lane in range(WIDTH):
        strands = [Value((out.line(f"extractelement {v.type} {v}, i64 {lane}"),)) for v in loop.following]
        totals = _added(out, totals, strands)
    return totals


def _by_strand(out: Emitter, terms: list[Node], first: str, end: str, parts: int) -> list[Value]:
    zeros = [out.widen(literal(0), parts)] * len(terms)
    beyond = out.line(f"add i64 {first}, {WIDTH}")
    last = out.line(f"select i1 {out.line(f'icmp slt i64 {beyond}, {end}')}, i64 {beyond}, i64 {end}")
    with out.loop(first, last, 1, zeros) as strands:
        with out.loop(strands.index, end, WIDTH, zeros) as rows:
            rows.following = _added(out, rows.carried, _terms_at(out, terms, rows.index, 0))
        strands.following = _added(out, strands.carried, rows.following)
    return strands.following
