"""A rule on a landscape, as one graph for each number that a step changes."""

from collections.abc import Sequence

from saddlescope.cache import cached
from saddlescope.errors import InputError
from saddlescope.formula.graph import NODE_BYTES, ONE, ZERO, Node, named, substitute, walk, where
from saddlescope.formula.loops import without_idle_variables
from saddlescope.native.lowering import instructions, most_work
from saddlescope.optimize import tally
from saddlescope.optimize.inputs import SCHEDULE, STEP, STEPPING, Method, parameter
from saddlescope.optimize.interpreter import CAUGHT, CAUGHT_LENGTH, DRAWN, HALTED, NAN, Interpreter, Scope
from saddlescope.optimize.quantities import Quantity, as_number, entries, same_shape, widened, with_entries
from saddlescope.optimize.rules import IDENTITY, Rule, read_rule
from saddlescope.optimize.statements import Line, Start, flattened, targets
from saddlescope.surfaces.landscape import Landscape

STOPPED = named("@stopped")
"""State: whether the rule has ended the run."""


def _stored(name: str, like: Quantity) -> Quantity:
    return with_entries(like, [named(f"@state.{name}.{i}") for i in range(len(entries(like)))])


class Recurrence:
    def __init__(self, landscape: Landscape, method: Method) -> None:
        self.landscape, self.method, self.rule = landscape, method, read_rule(method.rule)
        self.can_stop = self.rule.can_stop
        step, scope = self._settle_shapes()
        self.given = step.given
        """Stands for `g` until `bound` puts it in, so that its part in a step can be told."""
        self.gradient = step.as_seen(landscape.gradient)
        self.outcomes = step.outcomes
        self.by_axis = self.rule.is_plain and not step.multiplies_vectors
        """Whether its lines can be read for one axis at a time."""
        changed = targets(tuple(each for each in self.rule.body if not isinstance(each, Start)))
        self.variables = {name: scope[name] for name in changed if name in scope}
        self.drawings = (*entries(scope[DRAWN]), *entries(scope[CAUGHT]))
        halted = as_number(scope[HALTED])
        self.unbound: dict[Node, Node] = {}
        for name, old in {"theta": landscape.position, **self.memory}.items():
            for before, now in zip(entries(old), entries(widened(scope[name], old)), strict=True):
                self.unbound[before] = where(halted, before, now) if self.can_stop else now
        stopping = {STOPPED: halted & STEPPING} if self.can_stop else {}
        self.updates = self._bound_values(self.unbound | stopping) | {STEP: STEP + 1} | step.powers
        """The position comes first."""
        counters = {} if self.rule.is_plain else tally.memory(step.dimension)
        self.counting = self._bound_values(
            {old: new for name, olds in counters.items() for old, new in zip(olds, entries(scope[name]), strict=True)}
        )
        """More updates, which only a path needs. The counts come last."""
        self.ones = {STEP, *step.powers}
        """State that starts at 1."""
        self.cost, self.length = self._measured([])
        """The most work of a step in a map, and how long its code is."""
        results = (node for outcome in self.outcomes for node in entries(outcome.result))
        told = [*self.counting.values(), *self.bound([*self.drawings, *results])]
        only_moves = self.rule.is_plain and not self.rule.drawings
        self.path_cost, self.path_length = (self.cost, self.length) if only_moves else self._measured(told)
        """The same in a path, which also works out what is only counted, drawn or shown."""

    def _measured(self, more: list[Node]) -> tuple[int, int]:
        roots = without_idle_variables([*self.updates.values(), self.landscape.checked_loss, *more])
        return most_work(roots) + len(self.updates), instructions(roots) + len(self.updates)

    def bound(self, roots: Sequence[Node]) -> list[Node]:
        return substitute(roots, dict(zip(self.given, self.gradient, strict=True)))

    def _bound_values(self, updates: dict[Node, Node]) -> dict[Node, Node]:
        return dict(zip(updates, self.bound(list(updates.values())), strict=True))

    def _settle_shapes(self) -> tuple[Interpreter, Scope]:
        """State with a starting value takes the widest shape that a step gives it. Other state is a vector."""
        rule, position = self.rule, self.landscape.position
        started = {each.line.name for each in rule.body if isinstance(each, Start)}
        shapes: Scope = {name: (ZERO,) if name in started else position for name in rule.state}
        while True:
            self.memory = {name: _stored(name, shape) for name, shape in shapes.items()}
            step = Interpreter(rule, self.landscape, self.method)
            scope = self._first_scope(step)
            step.run(rule.body, scope)
            for name in ("theta", *(name for name in rule.state if name not in started)):
                if not isinstance(scope[name], tuple):
                    raise InputError("matrix_kept", position=_last_assignment(rule, name), name=name[:40])
            wider = {name: widened(shape, scope[name]) for name, shape in shapes.items()}
            if all(same_shape(wider[name], shape) for name, shape in shapes.items()):
                return step, scope
            shapes = wider

    def _first_scope(self, step: Interpreter) -> Scope:
        scope: Scope = {IDENTITY: (ONE,)} | {name: (parameter(name),) for name in (*self.rule.parameters, "steps")}
        scope |= self.memory | {"theta": self.landscape.position, "g": step.given, "t": (STEP,)}
        scope |= {HALTED: (STOPPED if self.can_stop else ZERO,), DRAWN: (ZERO,), CAUGHT: (NAN,) * CAUGHT_LENGTH}
        if self.method.scheduled:
            scope["lr"] = (parameter("lr") * SCHEDULE,)
        return scope if self.rule.is_plain else scope | tally.at_first(step.dimension)


def _last_assignment(rule: Rule, name: str) -> int:
    return max(
        (each.position for each in flattened(rule.body) if isinstance(each, Line) and each.name == name), default=0
    )


@cached(lambda recurrence: 2 * NODE_BYTES * len(walk(recurrence.updates.values())))
def recurrence_of(landscape: Landscape, method: Method) -> Recurrence:
    return Recurrence(landscape, method)
