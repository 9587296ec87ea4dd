"""Where a formula has a value. Its derivative can exist where it doesn't, so this is asked separately."""

from functools import reduce

from saddlescope.formula.graph import ZERO, Node, apply, fold
from saddlescope.formula.operators import OPERATORS


def _either(faults: list[Node]) -> Node:
    possible = list(dict.fromkeys(fault for fault in faults if not fault.fixed))  # not a division by 2
    return reduce(Node.__or__, possible) if possible else ZERO


def outside(root: Node) -> Node:
    """A condition that holds exactly where some operator of the formula has no value, in any row.

    Of a `where`, only the branch that is taken counts.
    """

    def fault(node: Node, inner: list[Node]) -> Node:
        if node.op == "sum":
            return ZERO if inner[0] is ZERO else apply("sum", inner[0], node.args[1]) > 0
        if node.op == "where" and any(each is not ZERO for each in inner[1:]):
            return _either([inner[0], apply("where", node.args[0], *inner[1:]) > 0])
        condition = OPERATORS[node.op].outside if node.args else None
        return _either([*inner, condition(*node.args)] if condition else inner)

    return fold([root], fault)[0]
