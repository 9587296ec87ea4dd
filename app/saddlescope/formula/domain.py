"""Where a formula has a value. Its derivative can exist where it doesn't, so this is asked separately."""

from functools import reduce

from saddlescope.formula.graph import ZERO, Node, apply, walk
from saddlescope.formula.operators import OPERATORS


def _any_fault(nodes: list[Node]) -> Node:
    faults = [
        condition(*node.args)
        for node in nodes
        if node.args and (condition := OPERATORS[node.op].outside) and not node.fixed
    ]
    faults = [fault for fault in faults if not fault.fixed]  # division by a number other than 0
    return reduce(Node.__or__, faults) if faults else ZERO


def outside(root: Node) -> Node:
    """A condition that holds exactly where some operator of the formula has no value, in any row."""
    sums = [node for node in walk([root]) if node.op == "sum"]
    in_rows = [(_any_fault(walk([node.args[0]])), node.args[1]) for node in sums]
    faults = [apply("sum", fault, column) > 0 for fault, column in in_rows if fault is not ZERO]
    return reduce(Node.__or__, faults, _any_fault(walk([root], lambda node: node.op == "sum")))
