"""What one step did, read from the rule's text: its variables, its lines with numbers, and its parts."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from saddlescope.analysis.geometry import Geometry, geometry_of
from saddlescope.arrays import FiniteFloats, FloatRows, Floats
from saddlescope.errors import InputError
from saddlescope.formula.graph import ONE, ZERO, Node, apply, fold, named, rebuilt, where
from saddlescope.formula.linear import Vector
from saddlescope.formula.typeset import Value, typeset, word
from saddlescope.optimize.interpreter import Outcome
from saddlescope.optimize.listing import loop_heading
from saddlescope.optimize.quantities import Quantity, Spectrum, entries
from saddlescope.optimize.reader import RULE_FUNCTIONS
from saddlescope.optimize.recurrence import Recurrence
from saddlescope.optimize.rule_runner import RuleRunner
from saddlescope.optimize.statements import If, While, only_stops

HISTORY = 400
"""How many past gradients a move is unrolled into."""

_WHOLE = " as a whole"
_GIVE_VECTORS = ("grad", "solve", "times", "diag", "unit", "eigvec")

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
    """MathML for each line that ran, outside loops and functions, and each axis."""
    by_axis: bool
    """False where the lines have whole vectors, and so are the same for each axis."""
    geometry: Geometry | None = None
    """What the rule draws."""
    weights: FloatRows | None = None
    """For each axis, the weight of this step's gradient, then the one before, and so on."""
    terms: FloatRows | None = None
    """Each weight times its gradient."""
    rest: Floats | None = None
    """The move, less those terms: older gradients, weight decay."""


def _entries(quantity: Quantity, dimension: int) -> Vector:
    """One for each axis. A matrix gives its diagonal."""
    return (
        quantity * (dimension // len(quantity)) if isinstance(quantity, tuple) else entries(quantity)[:: dimension + 1]
    )


def _for_axis(typed: Node, axis: Node | None) -> Node:
    """A line as it is for one axis. Inside a function that mixes the axes, a name stands for its whole vector."""

    def visit(node: Node, args: list[tuple[Node, Node]]) -> tuple[Node, Node]:
        if node.op == "name":
            return node, named(node.name + _WHOLE)
        whole = rebuilt(node, [arg[1] for arg in args])
        if node.op not in RULE_FUNCTIONS:
            return rebuilt(node, [arg[0] for arg in args]), whole
        return apply("component", whole, apply(axis.name)) if axis and node.op in _GIVE_VECTORS else whole, whole

    return fold([typed], visit)[0][0]


def variables(recurrence: Recurrence) -> dict[str, Vector]:
    """Each name's value when the step is over. A matrix gives its diagonal."""
    position = recurrence.landscape.position
    known = {"g": recurrence.given} | {name: _entries(q, len(position)) for name, q in recurrence.variables.items()}
    move = tuple(new - old for new, old in zip(known["theta"], position, strict=True))
    known = {"theta": known["theta"]} | known | {"@move": move}
    known["@step_size"] = tuple(abs(part / g) for part, g in zip(move, recurrence.given, strict=True))
    return {name: tuple(recurrence.bound(nodes)) for name, nodes in known.items()}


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
    gradient, state = recurrence.given[axis], [entries(stored)[axis] for stored in recurrence.memory.values()]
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
    position = recurrence.landscape.position
    carriers = [_carriers(recurrence, axis) for axis in axes if recurrence.by_axis]
    quantities = [q for each in recurrence.outcomes for q in (each.result, (each.reached,), *each.reads.values())]
    wanted = [ZERO, *position, *recurrence.given, *recurrence.unbound.values()]
    wanted += [node for quantity in quantities for node in entries(quantity)]
    wanted += [node for sources, forms in carriers for form in forms for node in (*sources, *form.values())]
    wanted = list(dict.fromkeys(wanted))
    first = max(0, step - HISTORY)
    values, stopped = runner.record(recurrence.bound(wanted), first, step)
    if stopped or first + values.shape[1] < step:
        raise InputError("no_such_step", field="step", step=step)
    history = dict(zip(wanted, values, strict=True))

    def now(quantity: Quantity) -> Floats:
        return np.array([history[node][-1] for node in _entries(quantity, len(axes))])

    def value(quantity: Quantity, axis: int | None) -> Value:
        """Of one axis, or with None of all. A matrix is always whole."""
        numbers = np.array([history[node][-1] for node in entries(quantity)])
        if len(numbers) == 1:
            return float(numbers[0])
        if isinstance(quantity, tuple):
            return numbers if axis is None else float(numbers[axis])
        if isinstance(quantity, Spectrum):  # it is rebuilt from its eigenvectors, which leaves rounding in its zeros
            numbers = np.where(abs(numbers) <= 1e-14 * abs(numbers).max(), 0.0, numbers)
        return numbers.reshape(len(axes), -1)

    def line(outcome: Outcome, axis: int | None) -> str:
        statement, _, reads, result = outcome
        if isinstance(statement, While):
            return f"{loop_heading(statement)}<math>{word(f'× {now(result)[0]:.0f}')}</math>"
        numbers = {name: value(quantity, axis) for name, quantity in reads.items()}
        numbers |= {name + _WHOLE: value(quantity, None) for name, quantity in reads.items()}
        digits = 6 if recurrence.by_axis else 4
        if isinstance(statement, If):
            test = typeset(statement.condition.typed, values=numbers, digits=digits)
            return f"<math>{word('if')}</math>{test}<math>{word('✓' if now(result)[0] else '✗', between=True)}</math>"
        shown = _for_axis(statement.typed, position[axis] if axis is not None and len(axes) > 1 else None)
        return typeset(shown, statement.name, numbers, value(result, axis) if shown.args else None, digits=digits)

    ran = [
        outcome for outcome in recurrence.outcomes if history[outcome.reached][-1] and not only_stops(outcome.statement)
    ]
    lines = [
        [line(each, axis) for axis in axes] if recurrence.by_axis else [line(each, None)] * len(axes) for each in ran
    ]
    with np.errstate(all="ignore"):
        theta, gradient = now(position), now(recurrence.given)
        move = now(tuple(recurrence.unbound[axis] for axis in position)) - theta
        plain = Step(step=step, theta=theta, gradient=gradient, move=move, lines=lines, by_axis=recurrence.by_axis)
        plain = replace(plain, geometry=geometry_of(runner, step, theta, gradient, move))
        if not carriers or not all(set(forms[0]) - {sources[0]} for sources, forms in carriers):
            return plain
        weights, carried = map(np.array, zip(*(_unroll(history, *carrier) for carrier in carriers), strict=True))
        terms = weights * [history[g][::-1] for g in recurrence.given]
        return replace(plain, carried=carried, weights=weights, terms=terms, rest=move - terms.sum(axis=1))
