"""What a search reports."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from saddlescope.arrays import Finite, FiniteFloats, FiniteRows, Floats
from saddlescope.surfaces.objective import Jet

Kind = Literal["minimum", "maximum", "saddle", "unknown"]
Test = Literal["hessian", "nearby", "kink"]


@dataclass(frozen=True)
class Exact:
    """Formulas of whole numbers and square roots."""

    x: str
    y: str | None
    loss: str | None


@dataclass(frozen=True)
class CriticalPoint:
    x: Finite
    y: Finite | None
    loss: float
    hessian: list[list[float]]
    eigenvalues: list[float]
    eigenvectors: list[list[float]]
    kind: Kind
    test: Test
    """`hessian` is a proof. `nearby` and `kink` rest on the slopes around the point."""
    exact: Exact | None = None

    @property
    def place(self) -> tuple[float, ...]:
        return (self.x,) if self.y is None else (self.x, self.y)


@dataclass(frozen=True)
class Curve:
    kind: Kind
    test: Test
    loss: float
    x: FiniteFloats
    y: FiniteFloats


@dataclass(frozen=True)
class Lowest:
    x: Finite
    y: Finite | None
    loss: Finite
    bound: Finite | None
    """The loss is proved not to go below this in the view."""

    @property
    def place(self) -> tuple[float, ...]:
        return (self.x,) if self.y is None else (self.x, self.y)


@dataclass(frozen=True)
class CriticalSet:
    points: list[CriticalPoint]
    curves: list[Curve]
    flat: FiniteRows
    """Boxes [x0, x1, y0, y1] in which the loss is constant."""
    undecided: FiniteRows
    """Boxes that were not settled by proof."""
    complete: bool
    outside: list[CriticalPoint]
    """Those that are known beyond the view, the nearest first."""
    everywhere: bool
    """Proved: `points` and `outside` are all there are."""
    reach: Finite | None
    """How far from the origin `outside` was searched for, where that was by trial."""
    lowest: Lowest | None


def kind_by_signs(values: Floats) -> Kind:
    return "minimum" if values.min() > 0 else "maximum" if values.max() < 0 else "saddle"


def coordinates(place: Floats) -> tuple[float, float | None]:
    return float(place[0] + 0.0), float(place[1] + 0.0) if len(place) > 1 else None


def places_of(points: Sequence[CriticalPoint], dimension: int) -> Floats:
    return np.array([point.place for point in points]).reshape(-1, dimension)


def point_from(jet: Jet, i: int, kind: Kind, test: Test, *, has_hessian: bool = True) -> CriticalPoint:
    x, y = coordinates(jet.point[i])
    curvature = (
        part[i] + (0.0 if has_hessian else np.nan) for part in (jet.hessian, jet.eigenvalues, jet.eigenvectors)
    )
    hessian, eigenvalues, eigenvectors = (part.tolist() for part in curvature)
    return CriticalPoint(x, y, float(jet.loss[i]), hessian, eigenvalues, eigenvectors, kind, test)
