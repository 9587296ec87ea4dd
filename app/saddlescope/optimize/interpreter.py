"""One step of a rule, carried out on graphs.

Both sides of an `if` are worked out and one is chosen, so that lanes need not agree. A `while` becomes a loop.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import reduce
from typing import NamedTuple

from saddlescope import limits
from saddlescope.errors import InputError
from saddlescope.formula import linear
from saddlescope.formula.graph import ONE, ZERO, Node, apply, fold, named, names_in, number, substitute, walk, where
from saddlescope.formula.linear import Vector
from saddlescope.formula.loops import Loop, after
from saddlescope.optimize import tally
from saddlescope.optimize.inputs import CLIP, DRAWS, NOISE, STEP, STEPPING, Method
from saddlescope.optimize.quantities import (
    Quantity,
    Spectrum,
    Square,
    as_matrix,
    as_number,
    as_spectrum,
    as_vector,
    chosen,
    combined,
    entries,
    same_shape,
    widened,
    with_diagonal,
    with_entries,
)
from saddlescope.optimize.rules import Rule
from saddlescope.optimize.statements import (
    Block,
    Command,
    Function,
    If,
    Line,
    Start,
    Statement,
    While,
    formulas_of,
    targets,
)
from saddlescope.surfaces.landscape import Landscape

Scope = dict[str, Quantity]
"""The rule's names; and under names with an @, what the step has done so far."""
HALTED, DRAWN, CAUGHT = "@halted", "@drawn", "@caught"
"""Whether it has met a `stop`; how many drawings it has made; and the WANTED one, as its command and numbers."""
WANTED = named("@wanted")
CAUGHT_LENGTH = 7
NAN = number(math.nan)


class Outcome(NamedTuple):
    """What a statement did, outside loops and functions."""

    statement: Line | If | While
    reached: Node
    reads: Scope
    result: Quantity
    """Of a choice, whether its condition held; of a loop, the number of its passes."""


def _reads(line: Line, scope: Scope) -> Scope:
    return {name: scope[name] for name in names_in([line.typed])}


def _progress(scope: Scope) -> Scope:
    return {name: quantity for name, quantity in scope.items() if name.startswith("@")}


def _not(condition: Node) -> Node:
    return apply("eq", condition, 0)


def _holds(quantity: Quantity) -> Node:
    """A condition on vectors must hold in every coordinate."""
    return reduce(Node.__and__, as_vector(quantity, 2))


class Interpreter:
    def __init__(self, rule: Rule, landscape: Landscape, method: Method) -> None:
        self.rule, self.landscape, self.method = rule, landscape, method
        self.dimension = len(landscape.axes)
        self.given = tuple(named(f"@g{i}") for i in range(self.dimension))
        self.outcomes: list[Outcome] = []
        self.powers: dict[Node, Node] = {}
        self.multiplies_vectors = False
        """Whether a `*` mixes the coordinates."""
        self._reached = STEPPING
        self._counted: set[tuple[str, Vector]] = set()
        self._inside = self._copies = self._variables = 0
        self._passes = 1
        self._callers: list[Scope] = []

    def as_seen(self, gradient: Sequence[Node]) -> Vector:
        if self.method.noisy:
            gradient = [part + NOISE * draw for part, draw in zip(gradient, DRAWS, strict=False)]
        if self.method.clipped:
            size = linear.norm(gradient)
            gradient = [where(size > CLIP, part * (CLIP / size), part) for part in gradient]
        return tuple(gradient)

    def run(self, block: Block, scope: Scope) -> None:
        for statement in block:
            try:
                self._statement(statement, scope)
            except InputError as error:
                if error.position is None or error.position > len(self.method.rule):  # in a search that was added
                    error.position = next((line.position for line in formulas_of(statement)), None)
                raise

    def _statement(self, statement: Statement, scope: Scope) -> None:
        self._spend(len(scope) if isinstance(statement, If | While) else 1)
        match statement:
            case Line(name):
                reads = _reads(statement, scope)
                scope[name] = self._value(statement, scope)
                self._note(statement, reads, scope[name])
            case Start(line):
                with self._nested(inside=True):
                    self._branch(apply("eq", STEP, 1), (line,), (), scope)
            case If(condition, then, otherwise):
                holds = _holds(self._value(condition, scope))
                self._note(statement, _reads(condition, scope), (holds,))
                self._branch(holds, then, otherwise, scope)
            case While():
                self._note(statement, {}, (self._loop(statement, scope),))
            case Command("stop"):
                scope[HALTED] = (ONE,)
            case Command("swap", (first, second)):
                a, b = first.typed.name, second.typed.name
                scope[a], scope[b] = scope[b], scope[a]
            case Command():
                self._draw(statement, scope)

    def _note(self, statement: Line | If | While, reads: Scope, result: Quantity) -> None:
        if not self._inside and not self._callers:
            self.outcomes.append(Outcome(statement, self._reached, reads, result))

    def _spend(self, nodes: int) -> None:
        self._copies += nodes
        if self._copies > limits.GRAPH_NODES:
            raise InputError("too_complex", limit=limits.GRAPH_NODES)

    @contextmanager
    def _nested(self, condition: Node | None = None, *, inside: bool = False, passes: int = 1) -> Iterator[None]:
        """Code that may not run: what it evaluates has not been counted after it."""
        before = self._reached, set(self._counted), self._inside, self._passes
        self._reached = self._reached & condition if condition else self._reached
        self._inside, self._passes = self._inside + inside, self._passes * passes
        if self._passes > limits.PASSES:
            raise InputError("loop_cap", limit=limits.PASSES)
        yield
        self._reached, self._counted, self._inside, self._passes = before

    def _branch(self, condition: Node, then: Block, otherwise: Block, scope: Scope) -> None:
        yes, no = dict(scope), dict(scope)
        for block, own, holds in ((then, yes, condition), (otherwise, no, _not(condition))):
            with self._nested(holds):
                self.run(block, own)
        scope |= {name: chosen(condition, yes.get(name, (NAN,)), no.get(name, (NAN,))) for name in yes | no}

    def _loop(self, loop: While, scope: Scope) -> Node:
        """Gives the number of passes."""
        carried = {name: scope[name] for name in targets(loop.body) if name in scope} | _progress(scope)
        while True:
            variables = {name: with_entries(q, [self._variable() for _ in entries(q)]) for name, q in carried.items()}
            tested, passes = scope | variables, self._variable()
            with self._nested(inside=True, passes=loop.most):
                going = _holds(self._value(loop.condition, tested)) & (passes < loop.most)
                self._reached = going = going & self._reached & _not(as_number(tested[HALTED]))
                ended, most = dict(tested), self._passes
                self.run(loop.body, ended)
            wider = {name: widened(quantity, ended[name]) for name, quantity in carried.items()}
            if all(same_shape(wider[name], quantity) for name, quantity in carried.items()):
                break
            carried = wider

        def listed(values: Scope) -> list[Node]:
            return [node for name, like in carried.items() for node in entries(widened(values[name], like))]

        rows = [passes, *listed(variables)], [ZERO, *listed(carried)], [passes + 1, *listed(ended)]
        node = Loop(most, going, *rows).node()
        scope |= {name: with_entries(tested[name], [after(node, e) for e in entries(tested[name])]) for name in carried}
        return after(node, passes)

    def _variable(self) -> Node:
        self._variables += 1
        return named(f"@loop{self._variables}")

    def _call(self, function: Function, arguments: list[Quantity], scope: Scope) -> Quantity:
        *body, last = function.body
        self._callers.append(scope)
        assigned = set(targets(function.body))
        inherited = {name: quantity for name, quantity in self._callers[0].items() if name not in assigned}
        own = inherited | _progress(scope) | dict(zip(function.arguments, arguments, strict=True))
        self.run(tuple(body), own)
        result = self._value(formulas_of(last)[0], own)
        self._callers.pop()
        scope |= _progress(own)
        return result

    def _draw(self, command: Command, scope: Scope) -> None:
        with self._nested():  # what is only drawn is not counted
            given = [self._value(line, dict(scope)) for line in command.arguments]
        match command.word:
            case "circle":
                numbers = [as_number(given[0])]
            case "model":
                numbers = list(entries(as_matrix(given[0], self.dimension)))
            case "search":
                numbers = [*as_vector(given[0], self.dimension), *map(as_number, given[1:])]
            case _:
                numbers = [node for point in given for node in as_vector(point, self.dimension)]
        drawing = (number(self.rule.drawings.index(command)), *numbers, *[NAN] * CAUGHT_LENGTH)[:CAUGHT_LENGTH]
        made = as_number(scope[DRAWN])
        scope |= {CAUGHT: chosen(apply("eq", made, WANTED), drawing, scope[CAUGHT]), DRAWN: (made + 1,)}

    def _value(self, line: Line, scope: Scope) -> Quantity:
        return fold([line.graph], lambda node, args: self._quantity(node, args, scope))[0]

    def _count(self, kind: str, point: Vector, scope: Scope) -> None:
        if not self.rule.is_plain and (kind, point) not in self._counted:
            self._counted.add((kind, point))
            scope |= tally.counted(kind, point, scope, free=as_number(scope[HALTED]) | _not(STEPPING))

    def _at(self, kind: str, roots: Sequence[Node], place: Quantity, scope: Scope) -> Vector:
        point = as_vector(place, self.dimension)
        self._spend(len(walk(roots)))
        self._count(kind, point, scope)
        return tuple(substitute(roots, dict(zip(self.landscape.position, point, strict=True))))

    def _quantity(self, node: Node, args: list[Quantity], scope: Scope) -> Quantity:
        shape, size = self.landscape, self.dimension
        self._spend(1)
        match node.op, args:
            case "name", _:
                if node.name == "g" and scope["g"] is self.given:
                    self._count("gradient", shape.position, scope)
                return scope[node.name]
            case "number", _:
                return (node,)
            case "grad", [point]:
                return self.as_seen(self._at("gradient", shape.gradient, point, scope))
            case "loss", [point]:
                return self._at("loss", [shape.checked_loss], point, scope)
            case "hessian", [point]:
                return Spectrum(*linear.eigen(self._at("hessian", shape.hessian, point, scope)))
            case "unit", [(axis,)]:
                return tuple(apply("eq", axis, i + 1) for i in range(size))
            case "unit", _:
                raise InputError("unit_number")
            case "norm", [v]:
                return (linear.norm(as_vector(v, len(entries(v)))),)
            case "dot", [u, v]:
                return (linear.dot(as_vector(u, size), as_vector(v, size)),)
            case "outer", [u, v]:
                return Square(tuple(tuple(a * b for b in as_vector(v, size)) for a in as_vector(u, size)))
            case "diag", [tuple() as v] if len(v) > 1:
                return with_diagonal(v)
            case "inv", [a]:
                return combined("div", [(ONE,), as_matrix(a, size)], self._apply)
            case "diag" | "solve" | "times" | "eigmin" | "eigmax" | "eigvec", [first, *rest]:
                return self._of_matrix(node.op, first, rest)
            case "mul", [Spectrum() | Square() as matrix, tuple() as v] if len(v) > 1 or size == 1:
                self.multiplies_vectors = True
                return matrix.times(v)
            case "not", [a]:
                return (_not(_holds(a)),)
            case "both" | "either", [a, b]:
                return (apply("and" if node.op == "both" else "or", _holds(a), _holds(b)),)
        if node.op in self.rule.functions:
            return self._call(self.rule.functions[node.op], args, scope)
        return combined(node.op, args, self._apply)

    def _of_matrix(self, op: str, first: Quantity, rest: list[Quantity]) -> Quantity:
        if isinstance(first, tuple) and len(first) > 1:
            raise InputError("matrix_needed", name=op)
        matrix = as_spectrum(as_matrix(first, self.dimension)) if isinstance(first, tuple) else first
        if rest:
            return matrix.times(as_vector(rest[0], self.dimension), inverse=op == "solve")
        if op == "diag":
            return matrix.diagonal
        spectrum = as_spectrum(matrix)
        ends = spectrum.values[0], spectrum.values[-1]
        return spectrum.lowest_vector if op == "eigvec" else (apply(op.removeprefix("eig"), *ends),)

    def _apply(self, op: str, args: list[Node]) -> Node:
        """Work that depends on the step alone is kept out of the lanes, and off a path's critical chain."""
        if op == "pow" and args[1] is STEP and all(name.startswith("@param") for name in names_in(args[:1])):
            known = [name for name, power in self.powers.items() if power.args[2].args[1] is args[0]]
            before = known[0] if known else named(f"@power{len(self.powers)}")
            power = before * args[0]
            self.powers[before] = where(abs(power) < 1e-300, 0, power)  # denormals are slow
            return power
        if op == "div" and len(divisor := walk(args[1:])) < 20:
            kinds = {node.name[:6] for node in divisor if node.op == "name"} - {"@param"}
            if kinds and kinds <= {"@t", "@power"} and not args[0].fixed:
                return args[0] * (1 / args[1])
        return apply(op, *args)
