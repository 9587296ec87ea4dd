"""What a rule computes with: numbers, vectors and matrices, as graphs.

Beside a vector a number stands for itself in every coordinate, and beside a matrix for that multiple of the identity.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import reduce

from saddlescope.errors import InputError
from saddlescope.formula import linear
from saddlescope.formula.graph import ONE, ZERO, Node, apply, where
from saddlescope.formula.linear import Vector

SLANT = 0.37
"""An eigenvector points to the right of a line of this slant, on which a textbook's are unlikely to lie."""
ASYMMETRY = 1e-9
"""Of a matrix's size: what rounding can leave between the entries of a symmetric one."""


@dataclass(frozen=True)
class Spectrum:
    """A symmetric matrix by its eigenvalues, on which functions act: |H| flips the negative ones."""

    values: Vector
    vectors: tuple[Vector, ...]

    def times(self, v: Vector, inverse: bool = False) -> Vector:
        sizes = [
            apply("chain", 1 / value if inverse else value, linear.dot(vector, v))
            for value, vector in zip(self.values, self.vectors, strict=True)
        ]
        return tuple(linear.dot(sizes, row) for row in zip(*self.vectors, strict=True))

    @property
    def rows(self) -> tuple[Vector, ...]:
        return tuple(map(self.times, with_diagonal((ONE,) * len(self.values)).rows))

    @property
    def diagonal(self) -> Vector:
        return tuple(linear.dot(self.values, [u * u for u in row]) for row in zip(*self.vectors, strict=True))

    @property
    def lowest_vector(self) -> Vector:
        first, last = self.vectors[0], self.vectors[-1]
        v = [where(self.values[-1] < self.values[0], b, a) for a, b in zip(first, last, strict=True)]
        return tuple(where(v[0] + SLANT * v[-1] < 0, -part, part) for part in v)


@dataclass(frozen=True)
class Square:
    """Any matrix, by its entries."""

    rows: tuple[Vector, ...]

    def times(self, v: Vector, inverse: bool = False) -> Vector:
        return tuple(linear.dot(row, v) for row in (self.inverse if inverse else self).rows)

    @property
    def diagonal(self) -> Vector:
        return tuple(row[i] for i, row in enumerate(self.rows))

    @property
    def inverse(self) -> "Square":
        if len(self.rows) == 1:
            return Square(((1 / self.rows[0][0],),))
        (a, b), (c, d) = self.rows
        return Square(tuple(tuple(entry / (a * d - b * c) for entry in row) for row in ((d, -b), (-c, a))))


Matrix = Spectrum | Square
Quantity = Vector | Matrix
"""A vector of one entry is a plain number."""


def entries(quantity: Quantity) -> Vector:
    """A matrix's row by row."""
    return quantity if isinstance(quantity, tuple) else sum(quantity.rows, ())


def with_entries(like: Quantity, nodes: Sequence[Node]) -> Quantity:
    if isinstance(like, tuple):
        return tuple(nodes)
    side = math.isqrt(len(nodes))
    return Square(tuple(tuple(nodes[i : i + side]) for i in range(0, len(nodes), side)))


def with_diagonal(v: Vector) -> Square:
    return Square(tuple(tuple(part if i == j else ZERO for j in range(len(v))) for i, part in enumerate(v)))


def as_vector(quantity: Quantity, length: int) -> Vector:
    if not isinstance(quantity, tuple):
        raise InputError("matrix_misused")
    return quantity * (length // len(quantity))


def as_number(quantity: Quantity) -> Node:
    if not isinstance(quantity, tuple) or len(quantity) > 1:
        raise InputError("number_needed")
    return quantity[0]


def as_matrix(quantity: Quantity, side: int) -> Matrix:
    if isinstance(quantity, tuple) and len(quantity) > 1:
        raise InputError("matrix_misused")
    return with_diagonal(quantity * side) if isinstance(quantity, tuple) else quantity


def as_spectrum(matrix: Matrix) -> Spectrum:
    """One that is not symmetric gets eigenvalues that are not numbers."""
    if isinstance(matrix, Spectrum):
        return matrix
    if len(matrix.rows) == 1:
        return Spectrum(*linear.eigen(matrix.rows[0]))
    (a, b), (c, d) = matrix.rows
    symmetric = abs(b - c) <= ASYMMETRY * (abs(a) + abs(b) + abs(d))
    return Spectrum(*linear.eigen([a, where(symmetric, b, math.nan), d]))


def widened(quantity: Quantity, like: Quantity) -> Quantity:
    """The same value in a shape that can also hold `like`."""
    if isinstance(quantity, tuple) and isinstance(like, tuple):
        return as_vector(quantity, max(len(quantity), len(like)))
    side = math.isqrt(max(len(entries(each)) for each in (quantity, like) if not isinstance(each, tuple)))
    as_matrix(like, side)
    return as_matrix(quantity, side)


def same_shape(a: Quantity, b: Quantity) -> bool:
    return isinstance(a, tuple) == isinstance(b, tuple) and len(entries(a)) == len(entries(b))


def _paired(combine: Callable[[Node, Node], Node], a: Quantity, b: Quantity) -> Quantity:
    a, b = widened(a, b), widened(b, a)
    return with_entries(a, list(map(combine, entries(a), entries(b))))


def chosen(condition: Node, then: Quantity, otherwise: Quantity) -> Quantity:
    if then == otherwise:
        return then
    return _paired(lambda a, b: a if a is b else where(condition, a, b), then, otherwise)


def _product(a: Quantity, b: Quantity) -> Quantity:
    if isinstance(a, tuple):
        return with_entries(b, [as_number(a) * entry for entry in entries(b)])
    if isinstance(b, tuple):
        return _product(b, a)
    return Square(tuple(zip(*map(a.times, zip(*b.rows, strict=True)), strict=True)))


def _inverse(quantity: Quantity) -> Quantity:
    return (1 / quantity[0],) if isinstance(quantity, tuple) else Square(quantity.rows).inverse


def combined(op: str, args: list[Quantity], scalar: Callable[[str, list[Node]], Node]) -> Quantity:
    """An operator of formulas, which is `scalar` on numbers: coordinate by coordinate, or as matrices have it."""
    matrices = [arg for arg in args if not isinstance(arg, tuple)]
    if matrices and any(isinstance(arg, tuple) and len(arg) > 1 for arg in args):
        raise InputError("matrix_misused")
    spectra = [matrix for matrix in matrices if isinstance(matrix, Spectrum)]
    bases = {spectrum.vectors for spectrum in spectra}
    if len(spectra) == len(matrices) and len(bases) < 2:
        parts = [arg if isinstance(arg, tuple) else as_spectrum(arg).values for arg in args]
        result = tuple(scalar(op, [part[i % len(part)] for part in parts]) for i in range(max(map(len, parts))))
        return Spectrum(result, bases.pop()) if bases else result
    match op, args:
        case "add" | "sub", [a, b]:
            return _paired(lambda p, q: apply(op, p, q), a, b)
        case "neg", [a]:
            return with_entries(a, [-entry for entry in entries(a)])
        case "mul", [a, b]:
            return _product(a, b)
        case "div", [a, b]:
            return _product(a, _inverse(b))
        case "powi", [a, exponent]:
            return reduce(_product, [a] * int(as_number(exponent).value))
        case "where", [tuple() as condition, a, b]:
            return chosen(condition[0], a, b)
    if len(set(matrices)) > 1:
        raise InputError("matrix_misused")
    return combined(op, [arg if isinstance(arg, tuple) else as_spectrum(arg) for arg in args], scalar)
