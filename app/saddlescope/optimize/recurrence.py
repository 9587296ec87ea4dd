"""A rule on a landscape, as one graph for each number that a step changes."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from saddlescope import limits
from saddlescope.cache import cached
from saddlescope.errors import InputError
from saddlescope.formula import linear
from saddlescope.formula.graph import NODE_BYTES, Node, apply, fold, named, names_in, substitute, walk, where
from saddlescope.formula.linear import Vector
from saddlescope.native.lowering import instructions
from saddlescope.optimize.rules import Line, read_rule
from saddlescope.surfaces.landscape import Landscape

STEP, SCHEDULE, CLIP, NOISE = map(named, ("@t", "@schedule", "@clip", "@noise"))
DRAWS = named("@draw0"), named("@draw1")


def parameter(name: str) -> Node:
    return named(f"@param.{name}")


class Method(NamedTuple):
    """What decides a run's code. Its numbers are arguments, so a slider never recompiles."""

    rule: str
    scheduled: bool = False
    clipped: bool = False
    noisy: bool = False

    @staticmethod
    def of(rule: str, schedule: str | None, clip: float | None, noise: float) -> "Method":
        return Method(rule, scheduled=schedule is not None, clipped=clip is not None, noisy=noise > 0)


@dataclass(frozen=True)
class Matrix:
    """Symmetric. Arithmetic and functions act on its eigenvalues: |H| flips the negative ones."""

    values: Vector
    vectors: tuple[Vector, ...]

    def times(self, v: Vector, inverse: bool = False) -> Vector:
        sizes = [
            apply("chain", 1 / value if inverse else value, linear.dot(vector, v))
            for value, vector in zip(self.values, self.vectors, strict=True)
        ]
        return tuple(linear.dot(sizes, row) for row in zip(*self.vectors, strict=True))


Quantity = Vector | Matrix
"""A vector of one entry is a plain number."""


class Assignment(NamedTuple):
    line: Line
    reads: dict[str, Quantity]
    result: Quantity


class Recurrence:
    def __init__(self, landscape: Landscape, method: Method) -> None:
        self.landscape, self.method = landscape, method
        rule, coordinates = read_rule(method.rule), range(len(landscape.axes))
        self.memory = {name: tuple(named(f"@state.{name}.{i}") for i in coordinates) for name in rule.state}
        self.given = tuple(named(f"@g{i}") for i in coordinates)
        """Stands for `g` until `bound` puts it in, so that its part in a step can be told."""
        self.gradient = self._as_seen(landscape.gradient)
        self.assignments: list[Assignment] = []
        self._powers: dict[Node, Node] = {}
        self._copies = 0
        scope: dict[str, Quantity] = {name: (parameter(name),) for name in (*rule.parameters, "steps")}
        scope |= self.memory | {"theta": landscape.position, "g": self.given, "t": (STEP,)}
        if method.scheduled:
            scope["lr"] = (parameter("lr") * SCHEDULE,)
        for line in rule.lines:
            self._position = line.position
            reads = {name: scope[name] for name in names_in([line.typed])}
            scope[line.name] = fold([line.graph], lambda node, args: self._quantity(node, args, scope))[0]
            self.assignments.append(Assignment(line, reads, scope[line.name]))
        self.unbound: dict[Node, Node] = {}
        for name, nodes in {"theta": landscape.position, **self.memory}.items():
            self._position = max(line.position for line in rule.lines if line.name == name)
            self.unbound.update(zip(nodes, self._vector(scope[name]), strict=True))
        self.updates = dict(zip(self.unbound, self.bound(list(self.unbound.values())), strict=True))
        """The position comes first."""
        self.updates |= {STEP: STEP + 1} | self._powers
        self.ones = {STEP, *self._powers}
        """State that starts at 1."""
        self.cost = instructions([*self.updates.values(), landscape.checked_loss]) + len(self.updates)

    def bound(self, roots: Sequence[Node]) -> list[Node]:
        return substitute(roots, dict(zip(self.given, self.gradient, strict=True)))

    def _as_seen(self, gradient: Sequence[Node]) -> Vector:
        if self.method.noisy:
            gradient = [part + NOISE * draw for part, draw in zip(gradient, DRAWS, strict=False)]
        if self.method.clipped:
            size = linear.norm(gradient)
            gradient = [where(size > CLIP, part * (CLIP / size), part) for part in gradient]
        return tuple(gradient)

    def _vector(self, quantity: Quantity) -> Vector:
        if isinstance(quantity, Matrix):
            raise InputError("matrix_misused", position=self._position)
        return quantity * (len(self.given) // len(quantity))

    def _at(self, roots: Sequence[Node], point: Quantity) -> Vector:
        self._copies += len(walk(roots))
        if self._copies > limits.GRAPH_NODES:
            raise InputError("too_complex", limit=limits.GRAPH_NODES)
        return tuple(substitute(roots, dict(zip(self.landscape.position, self._vector(point), strict=True))))

    def _quantity(self, node: Node, args: list[Quantity], scope: dict[str, Quantity]) -> Quantity:
        shape = self.landscape
        match node.op, args:
            case "name", _:
                return scope[node.name]
            case "number", _:
                return (node,)
            case "grad", [point]:
                return self._as_seen(self._at(shape.gradient, point))
            case "loss", [point]:
                return self._at([shape.checked_loss], point)
            case "hessian", [point]:
                return Matrix(*linear.eigen(self._at(shape.hessian, point)))
            case "unit", [(number,)]:
                return tuple(apply("eq", number, axis + 1) for axis in range(len(self.given)))
            case "unit", _:
                raise InputError("unit_number", position=self._position)
            case "norm", [v]:
                return (linear.norm(v if isinstance(v, tuple) else self._vector(v)),)
            case "dot", [u, v]:
                return (linear.dot(self._vector(u), self._vector(v)),)
            case "diag", [Matrix(values, vectors)]:
                return tuple(linear.dot(values, [u * u for u in row]) for row in zip(*vectors, strict=True))
            case "solve" | "times", [Matrix() as matrix, v]:
                return matrix.times(self._vector(v), inverse=node.op == "solve")
            case "diag" | "solve" | "times", _:
                raise InputError("matrix_needed", position=self._position, name=node.op)
        return self._entry_by_entry(node.op, args)

    def _entry_by_entry(self, op: str, args: list[Quantity]) -> Quantity:
        bases = {arg.vectors for arg in args if isinstance(arg, Matrix)}
        if len(bases) > 1 or (bases and any(isinstance(arg, tuple) and len(arg) > 1 for arg in args)):
            raise InputError("matrix_misused", position=self._position)
        entries = [arg.values if isinstance(arg, Matrix) else arg for arg in args]
        size = max(map(len, entries))
        result = tuple(self._apply(op, [entry[i % len(entry)] for entry in entries]) for i in range(size))
        return Matrix(result, bases.pop()) if bases else result

    def _apply(self, op: str, args: list[Node]) -> Node:
        """Work that depends on the step alone is kept out of the lanes, and off a path's critical chain."""
        if op == "pow" and args[1] is STEP and all(name.startswith("@param") for name in names_in(args[:1])):
            known = [name for name, power in self._powers.items() if power.args[2].args[1] is args[0]]
            before = known[0] if known else named(f"@power{len(self._powers)}")
            power = before * args[0]
            self._powers[before] = where(abs(power) < 1e-300, 0, power)  # denormals are slow
            return power
        if op == "div" and len(divisor := walk(args[1:])) < 20:
            kinds = {node.name[:6] for node in divisor if node.op == "name"} - {"@param"}
            if kinds and kinds <= {"@t", "@power"} and not args[0].fixed:
                return args[0] * (1 / args[1])
        return apply(op, *args)


@cached(lambda recurrence: 2 * NODE_BYTES * len(walk(recurrence.updates.values())))
def recurrence_of(landscape: Landscape, method: Method) -> Recurrence:
    return Recurrence(landscape, method)
