"""What one step did, read from the rule's text: its variables, its lines with numbers, and its parts."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from saddlescope.arrays import FiniteFloats, FloatRows, Floats
from saddlescope.errors import InputError
from saddlescope.formula.graph import ONE, ZERO, Node, apply, fold, walk, where
from saddlescope.formula.linear import Vector
from saddlescope.formula.typeset import typeset
from saddlescope.optimize.recurrence import Matrix, Quantity, Recurrence
from saddlescope.optimize.rule_runner import RuleRunner
from saddlescope.optimize.rules import RULE_FUNCTIONS

HISTORY = 400
"""How many past gradients a move is unrolled into."""

Form = dict[Node, Node]
"""The coefficients with which gradient and state enter a value."""


@dataclass(frozen=True, kw_only=True)
class Step:
    step: int
    theta: FiniteFloats
    """Before the step."""
    gradient: Floats
    """As the rule saw it: of the batch, with noise, clipped."""
    move: Floats
    carried: Floats | None = None
    """The part of the move that comes from past gradients."""
    lines: list[list[str]]
    """MathML for each line and axis."""
    weights: FloatRows | None = None
    """For each axis, the weight of this step's gradient, then the one before, and so on."""
    terms: FloatRows | None = None
    """Each weight times its gradient."""
    rest: Floats | None = None
    """The move, less those terms: older gradients, weight decay."""


def _entries(quantity: Quantity, dimension: int) -> Vector:
    entries = quantity.values if isinstance(quantity, Matrix) else quantity
    return entries * (dimension // len(entries))


def variables(recurrence: Recurrence) -> dict[str, Vector]:
    """Each name's value when the step is over. A matrix gives its eigenvalues."""
    position = recurrence.landscape.position
    named = {"g": recurrence.given} | {a.line.name: _entries(a.result, len(position)) for a in recurrence.assignments}
    move = tuple(new - old for new, old in zip(named["theta"], position, strict=True))
    named = {"theta": named["theta"]} | named | {"@move": move}
    named["@step_size"] = tuple(abs(part / g) for part, g in zip(move, recurrence.given, strict=True))
    return {name: tuple(recurrence.bound(nodes)) for name, nodes in named.items()}


def _linear_form(root: Node, sources: set[Node]) -> Form:
    """Whatever is not linear in the sources, such as Adam's denominator, counts as a given number."""

    def scaled(form: Form, change: Callable[[Node], Node]) -> Form:
        return {source: change(weight) for source, weight in form.items()}

    def visit(node: Node, forms: list[Form]) -> Form:
        match node.op, forms:
            case "add" | "sub", [a, b]:
                return {s: apply(node.op, a.get(s, ZERO), b.get(s, ZERO)) for s in a | b}
            case "neg", [a]:
                return scaled(a, Node.__neg__)
            case "mul", [a, b] if not b:
                return scaled(a, lambda weight: weight * node.args[1])
            case "mul", [a, b] if not a:
                return scaled(b, lambda weight: weight * node.args[0])
            case "div", [a, _]:
                return scaled(a, lambda weight: weight / node.args[1])
            case "where", [_, a, b]:
                return {s: where(node.args[0], a.get(s, ZERO), b.get(s, ZERO)) for s in a | b}
        return {node: ONE} if node in sources else {}

    return fold([root], visit)[0]


def _carriers(recurrence: Recurrence, axis: int) -> tuple[list[Node], list[Form]]:
    """The gradient and the state that stores it linearly; and their forms in the move and in that state."""
    gradient, state = recurrence.given[axis], [nodes[axis] for nodes in recurrence.memory.values()]
    sources = [gradient]
    for _ in range(3):
        known = {*sources}
        sources += [name for name in state if name not in known and _linear_form(recurrence.unbound[name], known)][:4]
    targets = [recurrence.landscape.position[axis], *sources[1:]]
    return sources, [_linear_form(recurrence.unbound[name], {*sources}) for name in targets]


def _unroll(history: dict[Node, Floats], sources: list[Node], forms: list[Form]) -> tuple[Floats, float]:
    """The weight of each past gradient in the last move, and the part of the move that the state brought."""
    table = np.array([[history[form.get(source, ZERO)] for source in sources] for form in forms])
    weights, pending = [table[0, 0, -1]], table[0, 1:, -1]
    carried = float(pending @ [history[source][-1] for source in sources[1:]])
    for earlier in range(table.shape[2] - 2, -1, -1):
        weights.append(pending @ table[1:, 0, earlier])
        pending = pending @ table[1:, 1:, earlier]
    return np.array(weights), carried


def explain(runner: RuleRunner, step: int) -> Step:
    recurrence, axes = runner.recurrence, range(len(runner.start))
    position, carriers = recurrence.landscape.position, [_carriers(recurrence, axis) for axis in axes]
    quantities = [q for a in recurrence.assignments for q in (a.result, *a.reads.values())]
    wanted = [ZERO, *position, *recurrence.given, *recurrence.unbound.values()]
    wanted += [node for quantity in quantities for node in _entries(quantity, len(axes))]
    wanted += [node for sources, forms in carriers for form in forms for node in (*sources, *form.values())]
    wanted = list(dict.fromkeys(wanted))
    first = max(0, step - HISTORY)
    values, stopped = runner.record(recurrence.bound(wanted), first, step)
    if stopped or first + values.shape[1] < step:
        raise InputError("no_such_step", field="step", step=step)
    history = dict(zip(wanted, values, strict=True))

    def now(quantity: Quantity) -> Floats:
        return np.array([history[node][-1] for node in _entries(quantity, len(axes))])

    def line(index: int, axis: int) -> str:
        typed, reads, result = recurrence.assignments[index]
        if any(node.op in RULE_FUNCTIONS for node in walk([typed.typed])):  # these mix the axes
            reads = {
                name: value for name, value in reads.items() if isinstance(value, tuple) and len(value) < len(axes)
            }
        numbers = {name: now(value)[axis] for name, value in reads.items()}
        return typeset(typed.typed, typed.name, numbers, now(result)[axis], digits=6)

    lines = [[line(index, axis) for axis in axes] for index in range(len(recurrence.assignments))]
    with np.errstate(all="ignore"):
        move = now(tuple(recurrence.unbound[axis] for axis in position)) - now(position)
        plain = Step(step=step, theta=now(position), gradient=now(recurrence.given), move=move, lines=lines)
        if not all(set(forms[0]) - {sources[0]} for sources, forms in carriers):
            return plain
        weights, carried = map(np.array, zip(*(_unroll(history, *carrier) for carrier in carriers), strict=True))
        terms = weights * [history[g][::-1] for g in recurrence.given]
        return replace(plain, carried=carried, weights=weights, terms=terms, rest=move - terms.sum(axis=1))
