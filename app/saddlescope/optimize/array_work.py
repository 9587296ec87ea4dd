"""What a step of a rule on arrays costs."""

from saddlescope.formula.graph import walk
from saddlescope.native.lowering import instructions
from saddlescope.optimize.rules import Rule
from saddlescope.optimize.statements import Block, If, While, formulas_of

_CALL = 15_000
"""Any operator takes as long as this many operations, however short its arrays are."""
_ENTRY = 12
"""And for each entry."""
_USUAL_PASSES = 8
"""A search seldom goes round more often. A run that does is stopped when it has used up the budget."""
_DECOMPOSING = ("solve", "inv", "eigmin", "eigmax", "eigvec")


def elementwise_work(rule: Rule, dimension: int) -> float:
    return 4 * _CALL + 2 * dimension * instructions(list(rule.updates.values()))


def block_work(block: Block, rule: Rule, dimension: int, gradient_work: float) -> float:
    """Of some of a rule's statements in the interpreter."""
    costs = {"grad": gradient_work, "loss": gradient_work, "hessian": min(2 * dimension, 1_000) * gradient_work}
    costs |= dict.fromkeys(_DECOMPOSING, 10.0 * dimension**3) | {"outer": 2.0 * dimension**3}

    def cost(op: str) -> float:
        if op in rule.functions and op not in costs:
            costs[op] = of_block(rule.functions[op].body)
        return costs.get(op, 0.0) + _CALL + _ENTRY * dimension

    def of_block(block: Block) -> float:
        total = 0.0
        for statement in block:
            if statement in rule.drawings:
                continue
            own = sum(cost(node.op) for node in walk(line.graph for line in formulas_of(statement)) if node.args)
            if isinstance(statement, If):
                own += max(of_block(statement.then), of_block(statement.otherwise))
            elif isinstance(statement, While):
                own = min(statement.most, _USUAL_PASSES) * (own + of_block(statement.body))
            total += own
        return total

    return of_block(block)
