"""What a rule computes with in any number of parameters. `quantities` states the laws."""

import math
import operator
from collections.abc import Callable
from functools import cached_property, reduce
from typing import Any

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.formula.operators import OPERATORS
from saddlescope.optimize.quantities import ASYMMETRY, SLANT

Value = Any
"""A numpy number, a vector, or a Matrix. A rule's shapes have been checked before it runs."""

_ARITHMETIC: dict[str, Callable[..., Value]] = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.truediv,
    "neg": operator.neg,
}
"""On single numbers these take a tenth of the time of numpy's functions."""


def elementwise(op: str) -> Callable[..., Value]:
    return _ARITHMETIC.get(op) or OPERATORS[op].value


def norm(vector: Value) -> Value:
    """Scaled where the squares would overflow or vanish."""
    length = np.float64(math.sqrt(np.dot(vector, vector)))
    if 1e-150 < length < 1e150 or not 0 < (size := np.max(abs(vector))) < np.inf:
        return length
    return size * norm(vector / size)


def holds(condition: Value) -> bool:
    return bool(condition if condition.ndim == 0 else condition.all())


class Matrix:
    ndim = 2

    def __init__(self, entries: Floats) -> None:
        self.entries = entries

    @staticmethod
    def of(value: Value, side: int) -> "Matrix":
        return value if isinstance(value, Matrix) else Matrix(np.diag(np.broadcast_to(value, side)))

    @cached_property
    def is_symmetric(self) -> bool:
        entries = self.entries
        return bool(abs(entries - entries.T).max() <= ASYMMETRY * abs(entries).max() < np.inf)

    @cached_property
    def spectrum(self) -> tuple[Floats, Floats]:
        """The eigenvalues, and the eigenvectors as columns. Without symmetry they are not numbers."""
        if not self.is_symmetric:
            return np.full(len(self.entries), np.nan), np.eye(len(self.entries))
        values, vectors = np.linalg.eigh(self.entries)
        return values, vectors[:, ::-1] if values[0] == values[-1] else vectors

    def with_eigenvalues(self, values: Floats) -> "Matrix":
        vectors = self.spectrum[1]
        made = Matrix(vectors * values @ vectors.T)
        vars(made).update(spectrum=(values, vectors), is_symmetric=True)
        return made

    def inverse(self) -> "Matrix":
        if self.is_symmetric:
            return self.with_eigenvalues(1 / self.spectrum[0])
        try:
            return Matrix(np.asarray(np.linalg.inv(self.entries), float))
        except np.linalg.LinAlgError:
            return Matrix(self.entries * np.nan)

    def solve(self, vector: Floats) -> Floats:
        """Along a direction with neither slope nor curvature, it doesn't move."""
        if not self.is_symmetric:
            return np.asarray(self.inverse().entries @ vector)
        values, vectors = self.spectrum
        return np.asarray(vectors @ OPERATORS["chain"].value(1 / values, vector @ vectors))

    def lowest_vector(self) -> Floats:
        values, vectors = self.spectrum
        vector = vectors[:, np.argmin(values)]
        return np.asarray(-vector if vector[0] + SLANT * vector[-1] < 0 else vector)


def matrix_functions(side: int) -> dict[str, Callable[..., Value]]:
    def matrix(value: Value) -> Matrix:
        return Matrix.of(value, side)

    def vector(value: Value) -> Floats:
        return np.broadcast_to(value, side)

    return {
        "outer": lambda u, v: Matrix(np.outer(vector(u), vector(v))),
        "diag": lambda a: matrix(a) if a.ndim == 1 else matrix(a).entries.diagonal(),
        "inv": lambda a: matrix(a).inverse(),
        "solve": lambda a, v: matrix(a).solve(vector(v)),
        "times": lambda a, v: matrix(a).entries @ vector(v),
        "eigmin": lambda a: matrix(a).spectrum[0].min(),
        "eigmax": lambda a: matrix(a).spectrum[0].max(),
        "eigvec": lambda a: matrix(a).lowest_vector(),
    }


def _product(a: Value, b: Value) -> Value:
    if a.ndim == 0 or b.ndim == 0:
        return Matrix(a * b.entries if b.ndim else a.entries * b)
    return a.entries @ b if b.ndim == 1 else Matrix(a.entries @ b.entries)


def combined(op: str, *args: Value) -> Value:
    """An operator of formulas, on values of which some may be matrices."""
    first = next((arg for arg in args if isinstance(arg, Matrix)), None)
    if first is None:
        return elementwise(op)(*args)
    shares_eigenvectors = (
        "spectrum" in vars(first) and first.is_symmetric and all(a is first or not a.ndim for a in args)
    )
    match op, args:
        case _ if shares_eigenvectors:
            pass
        case "add" | "sub" | "neg", _:
            return Matrix(elementwise(op)(*(Matrix.of(arg, len(first.entries)).entries for arg in args)))
        case "mul", [a, b]:
            return _product(a, b)
        case "div", [a, b]:
            return _product(a, b.inverse() if isinstance(b, Matrix) else 1 / b)
        case "powi", [a, exponent]:
            return reduce(_product, [a] * int(exponent))
        case "where", [condition, a, b] if not condition.ndim:
            return Matrix.of(a if condition else b, len(first.entries))
    return first.with_eigenvalues(elementwise(op)(*(arg.spectrum[0] if arg.ndim == 2 else arg for arg in args)))
