"""A rule's steps, carried out on arrays. Unlike the graphs of `interpreter`, these don't grow with the parameters."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from saddlescope import limits
from saddlescope.arrays import Floats
from saddlescope.errors import InputError
from saddlescope.formula.graph import Node, walk
from saddlescope.optimize.array_quantities import (
    Matrix,
    Value,
    combined,
    elementwise,
    holds,
    matrix_functions,
    norm,
)
from saddlescope.optimize.array_work import block_work
from saddlescope.optimize.reader import MATRIX_FUNCTIONS
from saddlescope.optimize.rules import IDENTITY, Rule, read_rule
from saddlescope.optimize.settings import RuleSettings
from saddlescope.optimize.statements import Block, Command, Function, If, Line, Start, While, formulas_of, targets
from saddlescope.optimize.tally import KINDS
from saddlescope.surfaces.objective import Objective
from saddlescope.text import Message
from saddlescope.work import checkpoint

Scope = dict[str, Value]
Action = Callable[[Scope], object]


class Step(NamedTuple):
    """What a rule is given."""

    t: int
    objective: Objective
    """On the step's batch."""
    theta: Floats
    loss: float
    gradient: Floats
    noise: Floats | None
    factor: float
    """The schedule's."""


def as_seen(gradient: Floats, noise: Floats | None, clip: float | None) -> Floats:
    if noise is not None:
        gradient = gradient + noise
    if clip and (size := norm(gradient)) > clip:
        gradient = gradient * (clip / size)
    return gradient


class _Halted(Exception):
    """The rule has met a `stop`."""


def _matrix_use(rule: Rule) -> tuple[Line, str] | None:
    lines = (line for line in rule.formulas if not any(line in each.arguments for each in rule.drawings))
    return next(((line, node.op) for line in lines for node in walk([line.graph]) if node.op in MATRIX_FUNCTIONS), None)


def check_scales(rule: Rule, dimension: int, name: Message | str, *, typed: bool) -> None:
    """Refuse a rule that can't serve so many parameters."""
    if dimension > 2 and (polygon := next((each for each in rule.drawings if each.word == "polygon"), None)):
        raise InputError("rule_is_planar", position=polygon.position if typed else None, name=name, count=dimension)
    if dimension > limits.MATRIX_SIDE and (use := _matrix_use(rule)):
        position, limit = use[0].position if typed else None, limits.MATRIX_SIDE
        raise InputError("rule_needs_matrix", position=position, name=name, use=use[1], count=dimension, limit=limit)


class ArrayInterpreter:
    """It holds one run's state."""

    def __init__(self, settings: RuleSettings, dimension: int, gradient_work: float) -> None:
        rule, params = read_rule(settings.rule), {**settings.params, "steps": settings.steps}
        self._rule, self._dimension, self._settings = rule, dimension, settings
        self._gradient_work, self._looping_work = gradient_work, 0.0
        self.counts = Counter[str]()
        """The evaluations of each of the KINDS, as in `tally`. Those of a plain rule are known without it."""
        self._recent: dict[str, list[tuple[Floats, Value]]] = {kind: [] for kind in KINDS}
        self._scope: Scope = {IDENTITY: np.float64(1)} | {name: np.float64(value) for name, value in params.items()}
        self._scope |= dict.fromkeys(rule.state, np.zeros(dimension))
        self._functions = self._given_functions()
        self._has_matrices = _matrix_use(rule) is not None
        self._body = self._block(rule.body)

    def step(self, given: Step) -> Floats | None:
        """The next point, or None if the rule stops."""
        settings = self._settings
        self._given, self._gradient = given, as_seen(given.gradient, given.noise, settings.clip)
        if settings.batch or settings.noise:  # nothing of the last step holds
            self._recent = {kind: [] for kind in KINDS}
        self._scope.update(theta=given.theta, g=self._gradient, t=np.float64(given.t))
        if settings.schedule:
            self._scope["lr"] = np.float64(settings.params["lr"] * given.factor)
        try:
            self._body(self._scope)
        except _Halted:
            return None
        theta: Floats = self._scope["theta"]
        return theta if theta.ndim else np.full(self._dimension, theta)

    def _evaluated(self, kind: str, place: Value) -> Value:
        point, recent = place if place.ndim else np.full(self._dimension, place), self._recent[kind]
        for i, (known, value) in enumerate(recent):
            if known is point or (known == point).all():
                recent.insert(0, recent.pop(i))
                return value
        given = self._given
        if kind == "hessian":
            value = Matrix(given.objective.hessian(point))
        elif kind == "loss":
            value = np.float64(given.loss if point is given.theta else given.objective.loss(point))
        elif point is given.theta:
            value = self._gradient
        else:
            value = as_seen(given.objective.gradient(point), given.noise, self._settings.clip)
        self.counts[kind] += 1
        recent[:] = [(point, value), *recent[:1]]
        return value

    def _given_functions(self) -> dict[str, Callable[..., Value]]:
        size = self._dimension
        return matrix_functions(size) | {
            "grad": partial(self._evaluated, "gradient"),
            "loss": partial(self._evaluated, "loss"),
            "hessian": partial(self._evaluated, "hessian"),
            "unit": lambda axis: 1.0 * (np.arange(1, size + 1) == axis),
            "norm": norm,
            "dot": lambda u, v: u @ v if u.ndim and v.ndim else np.broadcast_to(u * v, size).sum(),
            "not": lambda a: np.float64(not holds(a)),
            "both": lambda a, b: np.float64(holds(a) and holds(b)),
            "either": lambda a, b: np.float64(holds(a) or holds(b)),
        }

    def _function(self, op: str) -> Callable[..., Value]:
        if op in self._rule.functions and op not in self._functions:
            self._functions[op] = self._defined(self._rule.functions[op])
        return self._functions.get(op) or (partial(combined, op) if self._has_matrices else elementwise(op))

    def _defined(self, function: Function) -> Callable[..., Value]:
        body, result = self._block(function.body[:-1]), self._formula(formulas_of(function.body[-1])[0])
        assigned = set(targets(function.body))

        def call(*arguments: Value) -> Value:
            own = {name: value for name, value in self._scope.items() if name not in assigned}
            own.update(zip(function.arguments, arguments, strict=True))
            body(own)
            return result(own)

        return call

    def _read_gradient(self, scope: Scope) -> Value:
        if scope["g"] is self._gradient:
            self._evaluated("gradient", self._given.theta)
        return scope["g"]

    def _formula(self, line: Line) -> Callable[[Scope], Value]:
        """As a list of calls, since a long formula is deeper than Python's stack."""
        nodes = walk([line.graph])
        slot: dict[Node, int] = {node: i for i, node in enumerate(nodes)}
        numbers: list[Value] = [np.float64(node.value) for node in nodes]
        counts_g = not self._rule.is_plain
        names = [
            (slot[node], self._read_gradient if node.name == "g" and counts_g else itemgetter(node.name))
            for node in nodes
            if node.op == "name"
        ]
        calls = [(slot[node], self._function(node.op), [slot[arg] for arg in node.args]) for node in nodes if node.args]

        def value(scope: Scope) -> Value:
            values = numbers.copy()
            for i, read in names:
                values[i] = read(scope)
            for i, function, args in calls:
                if len(args) == 2:  # most are, and a list of arguments would double their time
                    values[i] = function(values[args[0]], values[args[1]])
                else:
                    values[i] = function(*[values[arg] for arg in args])
            return values[-1]

        return value

    def _block(self, block: Block) -> Action:
        actions = [action for statement in block if (action := self._statement(statement))]

        def run(scope: Scope) -> None:
            for action in actions:
                action(scope)

        return run

    def _statement(self, statement: object) -> Action | None:
        """None for what is only drawn."""
        match statement:
            case Line(name):
                value = self._formula(statement)
                return lambda scope: scope.__setitem__(name, value(scope))
            case Start(line):
                assign = self._block((line,))
                return lambda scope: scope["t"] == 1 and assign(scope)
            case If(condition, then, otherwise):
                test, yes, no = self._formula(condition), self._block(then), self._block(otherwise)
                return lambda scope: yes(scope) if holds(test(scope)) else no(scope)
            case While(condition, most, body):
                work = block_work((condition, *body), self._rule, self._dimension, self._gradient_work)
                return partial(self._loop, self._formula(condition), most, self._block(body), work)
            case Command("stop"):
                return _halt
            case Command("swap", (first, second)):
                a, b = first.typed.name, second.typed.name
                return lambda scope: scope.update({a: scope[b], b: scope[a]})
        return None

    def _loop(self, test: Callable[[Scope], Value], most: int, body: Action, work: float, scope: Scope) -> None:
        """How often it goes round is known only now, so its `work` is counted pass by pass."""
        passes = 0
        while holds(test(scope)) and passes < most:
            checkpoint()
            self._looping_work += work
            if self._looping_work > limits.budget.work:
                raise InputError("run_too_slow", step=self._given.t)
            body(scope)
            passes += 1


def _halt(_: Scope) -> None:
    raise _Halted
