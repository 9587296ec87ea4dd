"""A fit as an equation, in the names of the user's columns."""

from collections.abc import Mapping
from html import escape

from saddlescope.fitting.digits import MOST_DIGITS
from saddlescope.formula.graph import Node, apply, fold, number, rebuilt
from saddlescope.formula.typeset import name_markup, typeset


def _unsigned(node: Node) -> Node | None:
    """The term without the minus sign that it begins with, if it does."""
    if node.op == "number":
        return number(-node.value) if node.value < 0 else None
    if node.op == "neg":
        return node.args[0]
    first = _unsigned(node.args[0]) if node.op in ("mul", "div") else None
    return apply(node.op, first, node.args[1]) if first else None


def with_values(typed: Node, values: Mapping[str, Node | float]) -> Node:
    """As it would be written by hand: 2x - 3, not 2x + (-3)."""

    def visit(node: Node, args: list[Node]) -> Node:
        if node.name in values:
            value = values[node.name]
            return value if isinstance(value, Node) else number(value)
        if node.op in ("add", "sub", "neg") and (last := _unsigned(args[-1])):
            return last if node.op == "neg" else apply("sub" if node.op == "add" else "add", args[0], last)
        return rebuilt(node, args)

    return fold([typed], visit)[0]


def column_markup(name: str) -> str:
    is_a_symbol = name.isascii() and name[:1].isalpha() and name[1:].strip("0123456789") == ""
    words = name if name[:1].isalpha() else f"“{name}”"  # a column may be called 2019
    return name_markup(name) if is_a_symbol else f'<mtext class="column">{escape(words)}</mtext>'


def equation(left: str, right: Node, markups: Mapping[str, str]) -> str:
    """MathML. `left` is markup, and `markups` are those of names that aren't set as symbols."""
    return f'<math displaystyle="true">{left}<mo>=</mo></math>{typeset(right, markups=markups, digits=MOST_DIGITS)}'
