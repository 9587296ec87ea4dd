"""Learning rates where the usual ones may not do: beside an edge or a pole, and with further parameters."""

import numpy as np

from saddlescope.cache import cached
from saddlescope.critical.plane import survey
from saddlescope.fitting.best import best_fit
from saddlescope.optimize.hyperparameters import hyperparameters_of
from saddlescope.optimize.optimizers import OPTIMIZERS
from saddlescope.optimize.rule_runner import RuleRunner
from saddlescope.optimize.trajectory import Status
from saddlescope.surfaces.formula_objective import FormulaObjective
from saddlescope.surfaces.formula_surface import FormulaSurface
from saddlescope.surfaces.framing import first_rates, floored
from saddlescope.surfaces.gallery import RACERS
from saddlescope.surfaces.surface import Point, View, within

_STEPS, _TRIES = 200, 4
_COSTLY = 1_000


def _tamed(surface: FormulaSurface, view: View, start: Point, name: str, rate: float) -> float:
    """The first of ever smaller rates that keeps the run in the view and the domain; or else `rate` itself."""
    rule, smaller = OPTIMIZERS[name].rule, rate
    defaults = {each.name: each.default or 0.0 for each in hyperparameters_of(rule)}
    for _ in range(_TRIES):
        run = RuleRunner(surface=surface, rule=rule, params=defaults | {"lr": smaller}, start=start, steps=_STEPS).run()
        if run.status == Status.OUT_OF_STEPS and within(view, run.points.T).all():
            return smaller
        smaller = floored(smaller / 2)
    return rate


@cached(lambda _: 0)
def rates_of_all(surface: FormulaSurface, start: Point, of_the_slice: tuple[float, ...]) -> tuple[float, ...]:
    """A further parameter may be sharper than both axes, at the start or at the best fit."""
    fit = best_fit(surface) if surface.rows else None
    places = np.array([start, *([fit.place] if fit and fit.outcome in ("found", "many") else [])])
    sharpness = np.nan_to_num(abs(FormulaObjective(surface).jet(places).eigenvalues), posinf=0).max()
    if not 1 / of_the_slice[0] < sharpness < 1e150:
        return of_the_slice
    return floored(1 / sharpness), floored(1 / sharpness / 3), *of_the_slice[2:]


@cached(lambda _: 0)
def suitable_rates(surface: FormulaSurface, view: View, start: Point) -> tuple[float, ...]:
    """For gallery.RACERS."""
    rates = first_rates(surface, view, start)
    if surface.rows or surface.landscape.outside.fixed or surface.cost > _COSTLY:
        return rates
    if not any(point.kind == "minimum" for point in survey(surface).points):
        return rates
    return tuple(_tamed(surface, view, start, name, rate) for name, rate in zip(RACERS, rates, strict=True))
