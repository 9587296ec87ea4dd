"""What a search reports."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from saddlescope.arrays import Finite, FiniteFloats, FiniteRows, Floats
from saddlescope.surfaces.objective import Jet

Kind = Literal["minimum", "maximum", "saddle", "unknown"]
Test = Literal["hessian", "nearby", "kink"]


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
class CriticalSet:
    points: list[CriticalPoint]
    curves: list[Curve]
    flat: FiniteRows
    """Boxes [x0, x1, y0, y1] in which the loss is constant."""
    undecided: FiniteRows
    """Boxes that were not settled by proof."""
    complete: bool


def kind_by_signs(values: Floats) -> Kind:
    return "minimum" if values.min() > 0 else "maximum" if values.max() < 0 else "saddle"


def coordinates(place: Floats) -> tuple[float, float | None]:
    return float(place[0] + 0.0), float(place[1] + 0.0) if len(place) > 1 else None


def point_from(jet: Jet, i: int, kind: Kind, test: Test) -> CriticalPoint:
    x, y = coordinates(jet.point[i])
    curvature = (
        part[i] + (np.nan if test == "kink" else 0.0) for part in (jet.hessian, jet.eigenvalues, jet.eigenvectors)
    )
    hessian, eigenvalues, eigenvectors = (part.tolist() for part in curvature)
    return CriticalPoint(x, y, float(jet.loss[i]), hessian, eigenvalues, eigenvectors, kind, test)
