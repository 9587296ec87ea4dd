"""Which critical point a run has come to, from Newton's method at its end. The view plays no part."""

from typing import NamedTuple

import numpy as np

from saddlescope.arrays import Floats, Mask
from saddlescope.critical.bounds import UNDERFLOW, Bounds
from saddlescope.critical.results import Kind, kind_by_signs
from saddlescope.critical.rings import read_ring
from saddlescope.surfaces.jets import Jet, jet, newton
from saddlescope.surfaces.surface import Surface


class Roots(NamedTuple):
    at: Jet
    converged: Mask
    steady: Mask
    """For each eigenvalue: it is clearly not zero."""
    regular: Mask
    """The Hessian is clearly not singular, so it decides the class."""


def find_roots(surface: Surface, points: Floats, scale: float, steps: int = 100) -> Roots:
    """`scale` is a length over which the runs moved."""
    at = newton(surface, points, steps if surface.cost < 100_000 else 25, 1e-13 * scale)
    # At a degenerate point an eigenvalue is far smaller than it is just beside it.
    nudge = 1e-7 * scale + 100 * np.where(at.step < scale, at.step, 0)[:, None]
    beside = jet(surface, at.point + nudge * [1.0, 0.618][: surface.dimension]).eigenvalues
    with np.errstate(all="ignore"):
        sizes = abs(at.eigenvalues)
        steady = abs(beside - at.eigenvalues) < 0.3 * sizes
        regular = steady.all(axis=1) & (sizes.min(axis=1) > 1e-13 * sizes.max(axis=1))
    return Roots(at, at.step <= 1e-5 * scale + 1e-14 * abs(at.point).max(axis=1), steady, regular)


def kind_of(surface: Surface, roots: Roots, i: int, radius: float) -> Kind | None:
    """None where the ground is simply flat. On a convex loss, even that is a minimum."""
    if roots.regular[i]:
        return kind_by_signs(roots.at.eigenvalues[i])
    kind = read_ring(Bounds(surface), roots.at.point[i], np.full(surface.dimension, radius)).kind
    return "minimum" if surface.convex and (kind or roots.at.loss[i] > UNDERFLOW) else kind
