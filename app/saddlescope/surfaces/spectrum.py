"""The Hessian's eigenvalues: all of them where it is small, and else by Lanczos's method."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from saddlescope import limits
from saddlescope.arrays import Floats
from saddlescope.surfaces.objective import Objective
from saddlescope.work import checkpoint

DIRECTION_PRODUCTS = 60
_FEWEST_PRODUCTS, _FEWEST_USEFUL, _MOST_PRODUCTS = 5, 12, 1_000
_BASIS_BYTES = 128 << 20
_TOP_PRODUCTS, _TOP_ERROR = 15, 0.01
_CONVERGED = 1e-9
ZERO_SHARE = 1e-10
"""An eigenvalue below this share of the largest can't be told from 0."""


@dataclass(frozen=True, kw_only=True)
class Spectrum:
    smallest: float
    largest: float
    error: float
    """Each of the two is this near to an eigenvalue. It is 0 where all of them are known."""
    eigenvalues: Floats | None
    """All, ascending. Only with up to 500 parameters."""
    values: Floats
    shares: Floats
    """How the eigenvalues are spread: about this share of them is near each of the `values`."""
    positive: list[float]
    """The share that is above 0 lies between these two. Where not all are known, that is an estimate."""
    negative: list[float]


class _Ritz(NamedTuple):
    """What some products say of the Hessian."""

    values: Floats
    mixtures: Floats
    """A column for each value: its eigenvector in the basis."""
    errors: Floats


def product_work(objective: Objective) -> float:
    return 2.5 * objective.cost


def _random_vector(objective: Objective) -> Floats:
    return np.random.RandomState(0).standard_normal(objective.dimension)


def _lanczos(objective: Objective, point: Floats, first: Floats, basis: Floats, most: int) -> Iterator[_Ritz]:
    """Ever better, as long as they are asked for. It fills the rows of `basis`, and then goes on without them.

    Past the basis, vectors lose their right angles. That repeats values which have converged, and harms none.
    """
    vector, before = first / np.linalg.norm(first), 0 * first
    diagonal, beside, due = [], [0.0], 2
    for count in range(1, most + 1):
        checkpoint()
        rest = objective.hessian_times(point, vector)
        diagonal.append(float(rest @ vector))
        rest = rest - diagonal[-1] * vector - beside[-1] * before
        if count <= len(basis):
            basis[count - 1] = vector
            rest -= (basis[:count] @ rest) @ basis[:count]
        beside.append(float(np.linalg.norm(rest)))
        if not np.isfinite(beside[-1]):
            yield _Ritz(np.full(1, np.nan), np.ones((1, 1)), np.full(1, np.nan))
            return
        spent = beside[-1] <= 1e-13 * np.abs(diagonal).max()
        if count in (due, most) or spent:
            values, mixtures = np.linalg.eigh(np.diag(diagonal) + np.diag(beside[1:-1], -1))
            yield _Ritz(values, mixtures, abs(beside[-1] * mixtures[-1]))
            due = count + 1 + count // 4
        if spent:
            return
        vector, before = rest / beside[-1], vector


def _basis(objective: Objective, most: int) -> Floats:
    return np.empty((min(most, objective.dimension, _BASIS_BYTES // (8 * objective.dimension)), objective.dimension))


def _leading(objective: Objective, point: Floats, first: Floats, count: int, tolerance: float) -> tuple[Floats, Floats]:
    """The largest eigenvalues, descending, and their eigenvectors as rows."""
    basis = _basis(objective, DIRECTION_PRODUCTS)
    with np.errstate(all="ignore"):
        for ritz in _lanczos(objective, point, first, basis, len(basis)):
            if len(ritz.values) > 3 and (ritz.errors[-count:] <= tolerance * abs(ritz.values).max()).all():
                break
    return ritz.values[::-1][:count], ritz.mixtures.T[::-1][:count] @ basis[: len(ritz.values)]


def largest_eigenvalue(
    objective: Objective, point: Floats, *, tolerance: float, near: Floats | None = None
) -> tuple[float, Floats]:
    """And its eigenvector. One that is `near` saves products."""
    first = _random_vector(objective)
    if near is not None and np.isfinite(near).all():  # the random part lets another direction overtake it
        first = near + 0.3 * first / np.linalg.norm(first)
    values, vectors = _leading(objective, point, first, 1, tolerance)
    return float(values[0]), vectors[0]


def top_eigenvalues(objective: Objective, point: Floats, count: int) -> list[float]:
    """Those of the largest that some products settle, descending. No basis is kept, so one that repeats counts once."""
    first, settled = _random_vector(objective).astype(point.dtype), list[float]()
    for ritz in _lanczos(objective, point, first, np.empty((0, 0)), min(_TOP_PRODUCTS * count, objective.dimension)):
        settled, size = [], abs(ritz.values).max()
        for value, error in zip(ritz.values[::-1].tolist(), ritz.errors[::-1].tolist(), strict=True):
            if not error <= _TOP_ERROR * size:
                break
            settled += [] if settled and settled[-1] - value <= 1e-4 * size else [value]
        if len(settled) >= count and len(ritz.values) > 2 * count:
            break
    return settled[:count]


def sharpest_directions(objective: Objective, point: Floats) -> Floats:
    return _leading(objective, point, _random_vector(objective), 2, _CONVERGED)[1]


def newton_distance(objective: Objective, point: Floats, gradient: Floats) -> float:
    """About how far the nearest critical point is. Directions without curvature count as far as they slope."""
    if not gradient.any():
        return 0.0
    basis = _basis(objective, DIRECTION_PRODUCTS)
    with np.errstate(all="ignore"):
        *_, ritz = _lanczos(objective, point, gradient, basis, len(basis))
        curvatures = np.maximum(abs(ritz.values), ZERO_SHARE * abs(ritz.values).max())
        return float(np.linalg.norm(gradient) * np.linalg.norm(ritz.mixtures[0] / curvatures))


def _share_above(values: Floats, shares: Floats, edge: float) -> list[float]:
    """Each of Gauss's weights may lie anywhere between the values on either side of its own."""
    above = int(np.searchsorted(values, edge, "right"))
    return [float(shares[above + 1 :].sum()), min(1.0, float(shares[max(0, above - 1) :].sum()))]


def eigenvalues_of(hessian: Floats) -> Floats:
    """Ascending. They are NaN unless all of its entries are finite."""
    return np.asarray(np.linalg.eigvalsh(hessian) if np.isfinite(hessian).all() else np.full(len(hessian), np.nan))


def _of_all(values: Floats) -> Spectrum:
    zero = ZERO_SHARE * abs(values).max()
    positive, negative = float(np.mean(values > zero)), float(np.mean(values < -zero))
    return Spectrum(
        smallest=float(values[0]),
        largest=float(values[-1]),
        error=0.0,
        eigenvalues=values,
        values=values,
        shares=np.full(len(values), 1 / len(values)),
        positive=[positive] * 2,
        negative=[negative] * 2,
    )


def spectrum_at(objective: Objective, point: Floats, work: float) -> Spectrum:
    """As exactly as about so much work allows."""
    size, affordable = objective.dimension, work / product_work(objective)
    if size <= min(limits.MATRIX_SIDE, max(affordable, limits.PARAMETERS)):
        limits.check_work(size * product_work(objective))
        return _of_all(eigenvalues_of(objective.hessian(point)))
    fewest = np.clip(limits.budget.work / product_work(objective), _FEWEST_PRODUCTS, _FEWEST_USEFUL)
    most = int(np.clip(affordable, fewest, _MOST_PRODUCTS))
    limits.check_work(most * product_work(objective))
    with np.errstate(all="ignore"):
        for ritz in _lanczos(objective, point, _random_vector(objective), np.empty((0, size)), most):
            values, shares, error = ritz.values, ritz.mixtures[0] ** 2, float(ritz.errors[[0, -1]].max())
            if len(values) >= DIRECTION_PRODUCTS and error <= _CONVERGED * abs(values).max():
                break
    zero = ZERO_SHARE * abs(values).max()
    return Spectrum(
        smallest=float(values[0]),
        largest=float(values[-1]),
        error=error,
        eigenvalues=None,
        values=values,
        shares=shares,
        positive=_share_above(values, shares, zero),
        negative=_share_above(-values[::-1], shares[::-1], zero),
    )
