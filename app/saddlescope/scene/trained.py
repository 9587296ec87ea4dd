"""Defaults for constants that runs move too."""

from dataclasses import replace

import numpy as np

from saddlescope.arrays import evenly_spaced
from saddlescope.cache import cached
from saddlescope.fitting.best import SCAN_ROWS, best_fit
from saddlescope.fitting.frame import fitted_start, fitted_view
from saddlescope.fitting.problem import Problem
from saddlescope.optimize.array_runner import ArrayRunner
from saddlescope.optimize.optimizers import OPTIMIZERS
from saddlescope.scene.parts import Fixed
from saddlescope.scene.source import Source
from saddlescope.surfaces.formula_objective import FormulaObjective
from saddlescope.surfaces.formula_surface import FormulaSurface
from saddlescope.surfaces.framing import tidy, view_holding
from saddlescope.surfaces.surface import Point, View, sides

_SHARES, _STEPS, _TRIAL_ROWS = (1, 0.6, 0.3), 100, 2_000
_OFF = 0.3
"""Together, the chosen values put the outputs off by about this share of the targets' spread."""


def _best_values(source: Source) -> dict[str, float]:
    fit = best_fit(source.whole_surface)
    return dict(zip(source.parameters, fit.place.tolist(), strict=True)) if fit else {}


def with_first_values(source: Source, names: list[str]) -> Source:
    """Some way off the best fit. Equal values, such as 1, would keep the like terms of a model alike for ever."""
    if not (names and source.data and (best := _best_values(source))):
        return source
    problem = Problem.of(source.whole_surface).thinned(SCAN_ROWS)
    with np.errstate(all="ignore"):
        effects = np.sqrt(np.mean(np.square(problem.at(problem.slopes, np.array([list(best.values())]))), axis=(1, 2)))
        spread = 1.0 if source.loss == "cross_entropy" else problem.y.std()
        reaches = dict(zip(best, _OFF * spread / effects / len(names) ** 0.5, strict=True))
    values = {}
    for name in names:
        reach = min(reaches[name], abs(best[name]) / 2) if abs(best[name]) > 1e-9 * reaches[name] else reaches[name]
        if 1e-90 < reach < 1e90 and abs(best[name]) < 1e90:
            values[name] = tidy(best[name] - np.copysign(reach, best[name]), reach)
    return replace(source, constants=Fixed(source.constants | values))


@cached(lambda _: 0)
def _within_reach(whole: FormulaSurface, view: View, start: Point) -> Point:
    """The start, or one nearer to the best fit: the first from which BFGS gets there on some of the rows."""
    fit, given = best_fit(whole), dict(whole.constants)
    assert fit and whole.rows
    if whole.convex:
        return start
    some = FormulaObjective(whole).on_rows(evenly_spaced(len(whole.rows), _TRIAL_ROWS))
    goal, best, bfgs = 1.001 * some.loss(fit.place), fit.place[: len(start)], OPTIMIZERS["bfgs"]
    for share in _SHARES:
        place = tuple(map(tidy, best + share * (start - best), share * sides(view)))
        first = np.array([*place, *(given[name] for name in whole.landscape.axes[len(start) :])])
        losses = ArrayRunner(objective=some, rule=bfgs.rule, params=bfgs.params, start=first, steps=_STEPS).run().loss
        if losses[-1] <= goal + 1e-9 * losses[0]:
            return place
    return start


def fitted_frame(source: Source, start: Point) -> tuple[View, Point]:
    """Around the best fit of all parameters, and that of the slice in which the runs begin."""
    best = _best_values(source) if source.train else {}
    at_best = replace(source, constants=source.constants | {name: best[name] for name in source.train if best}).surface
    view = fitted_view(at_best, start)
    if not start:
        start = fitted_start(at_best, view)
        start = _within_reach(source.whole_surface, view, start) if best else start
    if best and (first := best_fit(source.surface)) and first.outcome == "found":
        view = view_holding(view, tuple(first.place.tolist()))
    return view, start
