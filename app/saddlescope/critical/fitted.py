"""The best fit of a model, as a critical point."""

from dataclasses import replace

import numpy as np

from saddlescope.critical.bounds import Bounds
from saddlescope.critical.isolated import point_at
from saddlescope.critical.proof import certify
from saddlescope.critical.results import CriticalPoint, point_from
from saddlescope.fitting.best import best_fit
from saddlescope.fitting.descent import descend
from saddlescope.fitting.frame import fitted_view
from saddlescope.fitting.problem import Problem
from saddlescope.surfaces.formula_surface import FormulaSurface
from saddlescope.surfaces.surface import sides


def is_passed_by_descent(surface: FormulaSurface, point: CriticalPoint) -> bool:
    """Along a row's crease, the way down can be too narrow for a ring of slopes to show."""
    problem, place = Problem.of(surface), np.array([point.place])
    with np.errstate(all="ignore"):
        return bool(descend(problem, place, steps=4)[1][0] < problem.losses(place)[0] * (1 - 1e-7))


def fitted_point(bounds: Bounds) -> CriticalPoint | None:
    """None unless there is one best fit. Its valley can be too narrow for a proof in doubles."""
    surface = bounds.surface
    fit = best_fit(surface)
    if fit is None or fit.outcome != "found":
        return None
    scale = sides(fitted_view(surface, ()))
    if fit.eigenvalues is None:
        point = point_at(bounds, fit.place, scale)
        return point if point and point.kind == "minimum" else None
    with np.errstate(all="ignore"):
        proved = certify(bounds, fit.place[None], scale)[1]
    point = point_from(surface.jet(fit.place), 0, "minimum", "hessian" if proved else "nearby")
    return replace(point, eigenvalues=fit.eigenvalues.tolist())
