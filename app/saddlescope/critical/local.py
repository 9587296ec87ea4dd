"""Which critical point a run has come to, from Newton's method at its end. The view plays no part."""

from typing import NamedTuple

import numpy as np

from saddlescope.arrays import Floats, Mask
from saddlescope.critical.bounds import UNDERFLOW, Bounds
from saddlescope.critical.isolated import is_bounded, jumps
from saddlescope.critical.results import Kind, kind_by_signs
from saddlescope.critical.rings import read_ring
from saddlescope.fitting.best import best_fit
from saddlescope.fitting.convex import lowest_point
from saddlescope.surfaces.formula_surface import FormulaSurface
from saddlescope.surfaces.objective import ROUNDING, Jet, Objective

_COSTLY = 100_000
"""Past this cost of a gradient, Newton's method gets only the steps that a regular point needs."""
_STEADY = 0.3
"""An eigenvalue that is not zero changes by less than this share from a point to just beside it."""
_SINGULAR = 1e-13
"""An eigenvalue below this share of the largest is lost in rounding."""


class Roots(NamedTuple):
    at: Jet
    converged: Mask
    steady: Mask
    """For each eigenvalue: it is clearly not zero."""
    regular: Mask
    """The Hessian is clearly not singular, so it decides the class."""


def _regular_in_other_units(objective: Objective, at: Jet, scale: float) -> Mask:
    """With parameters such as 200 and 0.0005, a sound eigenvalue is tiny, and any step across the valley changes it."""
    with np.errstate(all="ignore"):
        units = np.sqrt(abs(np.diagonal(at.hessian, axis1=1, axis2=2)))
        balanced = np.nan_to_num(at.hessian / units[:, :, None] / units[:, None, :], posinf=0, neginf=0)
        sizes = abs(np.linalg.eigvalsh(balanced))
        weakest = at.eigenvectors[np.arange(len(units)), abs(at.eigenvalues).argmin(axis=1)]
        nudge = 1e-7 * scale * weakest + 100 * at.step[:, None] * at.eigenvectors.sum(axis=1)
        steady = abs(objective.jet(at.point + nudge).eigenvalues - at.eigenvalues) < _STEADY * abs(at.eigenvalues)
    return np.asarray(steady.all(axis=1) & (sizes.min(axis=1) > 100 * _SINGULAR * sizes.max(axis=1)))


def find_roots(objective: Objective, points: Floats, scale: float, steps: int = 100) -> Roots:
    """Where Newton's method leads from each row of `points`. `scale` is a length over which the runs moved."""
    at = objective.newton(points, steps=steps if objective.cost < _COSTLY else 25, close=1e-13 * scale)
    # At a degenerate point an eigenvalue is far smaller than it is just beside it.
    nudge = 1e-7 * scale + 100 * np.where(at.step < scale, at.step, 0)[:, None]
    askew = np.resize([1.0, 0.618], objective.dimension)  # along no axis or diagonal, where valleys tend to lie
    beside = objective.jet(at.point + nudge * askew).eigenvalues
    with np.errstate(all="ignore"):
        sizes = abs(at.eigenvalues)
        steady = abs(beside - at.eigenvalues) < _STEADY * sizes
        regular = steady.all(axis=1) & (sizes.min(axis=1) > _SINGULAR * sizes.max(axis=1))
    converged = at.step <= 1e-5 * scale + 1e-14 * abs(at.point).max(axis=1)
    if len(doubtful := np.flatnonzero(converged & ~regular)):
        clear = doubtful[_regular_in_other_units(objective, Jet(*(part[doubtful] for part in at)), scale)]
        steady[clear], regular[clear] = True, True
    return Roots(at, converged, steady, regular)


def on_a_jump(objective: Objective, place: Floats, radius: float) -> bool:
    """Whether a formula jumps very near the place, as judged by `radius`."""
    if not (isinstance(objective, FormulaSurface) and objective.landscape.may_jump):
        return False
    return jumps(Bounds(objective), place, np.full(len(place), 1e-6 * radius) + 4 * np.spacing(abs(place)))


def may_have_pole(objective: Objective, a: Floats, b: Floats) -> bool:
    """Whether a formula may be unbounded between two places."""
    return isinstance(objective, FormulaSurface) and not is_bounded(Bounds(objective), (a + b) / 2, abs(a - b) / 2)


def _bends_visibly(at: Jet, i: int, radius: float) -> bool:
    """Whether each curvature would change the loss by more than rounding. A saturated parameter's doesn't."""
    reach = max(radius, float(abs(at.point[i]).max()))
    return bool(abs(at.eigenvalues[i]).min() * reach**2 > ROUNDING * abs(at.loss[i]))


def kind_of(objective: Objective, roots: Roots, i: int, radius: float) -> Kind | None:
    """The class of root `i`, or None where the loss jumps or is simply flat. On a convex loss, even that is a minimum.

    Where the Hessian is singular, a formula is read on a ring of `radius`. Of any other objective there is only
    what the clear eigenvalues say.
    """
    values = roots.at.eigenvalues[i]
    if on_a_jump(objective, roots.at.point[i], radius):
        return None
    if roots.regular[i] and (isinstance(objective, FormulaSurface) or _bends_visibly(roots.at, i, radius)):
        return kind_by_signs(values)
    if not isinstance(objective, FormulaSurface):
        clear = values[roots.steady[i] & (abs(values) > _SINGULAR * abs(values).max())]
        if not len(clear):
            return None
        return "saddle" if kind_by_signs(clear) == "saddle" else "unknown"
    bounds, place = Bounds(objective), roots.at.point[i]
    ring = read_ring(bounds, place, np.full(objective.dimension, radius))
    if objective.convex:
        return "minimum" if ring.kind or roots.at.loss[i] > UNDERFLOW else None
    # A valley that only slopes reads as a saddle too. There the slope at the centre is no smaller than on the ring.
    if ring.kind == "saddle" and (abs(roots.at.gradient[i]) + bounds.rounding(place[None])).max() > ring.weakest / 20:
        return None
    return ring.kind


def lower_minimum(objective: Objective, roots: Roots, i: int) -> Floats | None:
    """The true minimum of a convex loss, if Newton's method stopped short of it in a valley too narrow for doubles."""
    if roots.regular[i] or not (isinstance(objective, FormulaSurface) and objective.convex):
        return None
    fit = best_fit(objective)
    stopped_short = fit and fit.outcome == "found" and fit.loss < 0.999 * roots.at.loss[i] - UNDERFLOW
    return fit.place if fit and stopped_short else None


def kinked_minimum(objective: Objective, centre: Floats, radius: float) -> Floats | None:
    """A formula's minimum without a derivative, within `radius`. Newton's method finds none, but a ring does."""
    if not (isinstance(objective, FormulaSurface) and objective.landscape.may_kink):
        return None
    radii = np.full(objective.dimension, radius)
    if read_ring(Bounds(objective), centre, radii).kind != "minimum":
        return None
    place = lowest_point(objective, centre, radii, cuts=60)
    return None if on_a_jump(objective, place, 1e3 * radius) else place
