"""What can be charted along a run."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from saddlescope import limits
from saddlescope.analysis.motion import length, lengths
from saddlescope.analysis.network_verdicts import judge_network
from saddlescope.analysis.thinning import Samples, sampled
from saddlescope.analysis.verdicts import Verdict, judge
from saddlescope.arrays import Floats, Integers, evenly_spaced, rounded
from saddlescope.cache import cached, slow_property
from saddlescope.errors import InputError
from saddlescope.formula.linear import eigen
from saddlescope.networks.training import ProjectedRunner, SceneRunner
from saddlescope.optimize.array_runner import ArrayRunner, kept_trajectory
from saddlescope.optimize.feeds import schedule_factors
from saddlescope.optimize.given_runner import GivenRunner
from saddlescope.optimize.quantities import entries
from saddlescope.optimize.rule_runner import RuleRunner
from saddlescope.optimize.rules import read_rule
from saddlescope.optimize.settings import RuleSettings
from saddlescope.optimize.trajectory import Trajectory
from saddlescope.surfaces.formula_surface import FormulaSurface
from saddlescope.surfaces.objective import Objective
from saddlescope.surfaces.spectrum import largest_eigenvalue, product_work
from saddlescope.text import Message
from saddlescope.work import one_blas_thread

Measure = Literal["loss", "held_out_loss", "plane", "gap", "distance", "grad_norm", "rate", "sharpness"]
_ROUNDING = 1e-15
_HESSIAN_WORK, _NETWORK_WORK = 1e8, 1e10
_FEWEST, _MOST_NETWORK_POINTS = 8, 60
_PRODUCTS, _SHARPNESS_ERROR = 10, 0.01
"""About so many products bring a network's largest eigenvalue this near, and mostly as near as its square."""
_OWN_RATE = "alpha"
"""In a rule with blocks or without lr, the step length that it chose."""


class Series(NamedTuple):
    steps: Integers
    values: Floats
    floor: float = 0.0
    """Values up to this are only rounding."""


def _spread(count: int, most: float) -> Integers:
    return evenly_spaced(count, max(_FEWEST, most))


def objective_of(runner: SceneRunner) -> Objective:
    """In all of its parameters."""
    if isinstance(runner, ProjectedRunner):
        return runner.training.network
    if isinstance(runner, GivenRunner):
        raise InputError("needs_derivatives", field="grid")
    return runner.objective if isinstance(runner, ArrayRunner) else runner.surface


def settings_of(runner: SceneRunner) -> RuleSettings | None:
    """None for a recorded run."""
    if isinstance(runner, ProjectedRunner):
        return runner.whole
    return runner if isinstance(runner, RuleSettings) else None


def verdict_of(runner: SceneRunner, trajectory: Trajectory) -> Verdict:
    if isinstance(runner, ProjectedRunner):
        return judge_network(runner.whole)
    if isinstance(runner, GivenRunner):
        return Verdict("moving", Message("verdict.given", loss=rounded(trajectory.loss[-1], 3)))
    return judge(trajectory, objective_of(runner), runner)


@cached(lambda series: 2 * series.values.nbytes)
def network_sharpness(runner: ArrayRunner) -> Series:
    trajectory, network = kept_trajectory(runner), runner.objective
    work = _PRODUCTS * product_work(network)
    kept = _spread(trajectory.points.shape[1], min(_MOST_NETWORK_POINTS, _NETWORK_WORK / work))
    limits.check_work(work * len(kept))
    values, vector = np.empty(len(kept)), None
    with one_blas_thread():
        for i, weights in enumerate(trajectory.points.T[kept]):
            values[i], vector = largest_eigenvalue(network, weights, tolerance=_SHARPNESS_ERROR, near=vector)
    return Series(trajectory.kept_steps[kept], values)


@cached(lambda series: 2 * series.values.nbytes)
def _losses_under(runner: ProjectedRunner) -> Series:
    surface, places = runner.training.surface, runner.run().points
    kept = _spread(places.shape[1], min(2 * _MOST_NETWORK_POINTS, _NETWORK_WORK / surface.point_work))
    limits.check_work(surface.point_work * len(kept))
    return Series(kept, surface.losses(places.T[kept]))


@dataclass(frozen=True)
class Progress:
    runner: SceneRunner
    samples: Samples
    verdict: Verdict
    spent: Floats | None
    """The evaluations that led to each of the samples' points. None for a recorded run."""

    def series(self, measure: Measure, minimum: Floats | None) -> Series | None:
        """None where it has no such thing."""
        samples = self.samples
        if isinstance(self.runner, GivenRunner) and measure != "loss":
            under = Series(samples.point_steps, self.runner.surface.losses(samples.points.T))
            return under if measure == "plane" else None
        match measure:
            case "loss":
                return Series(samples.reading_steps, samples.loss)
            case "held_out_loss":
                return None if samples.test_loss is None else Series(samples.reading_steps, samples.test_loss)
            case "plane":
                return _losses_under(self.runner) if isinstance(self.runner, ProjectedRunner) else None
            case "grad_norm":
                return Series(samples.reading_steps, samples.grad_norm, _ROUNDING * samples.grad_norm[0])
            case "rate":
                return self._rates
            case "sharpness":
                return self._sharpness
        if minimum is None:
            return None
        if measure == "distance":
            distances = lengths(samples.parameters - minimum[:, None])
            return Series(samples.point_steps, distances, _ROUNDING * length(minimum))
        least = objective_of(self.runner).loss(minimum)
        return Series(samples.reading_steps, samples.loss - least, 4 * _ROUNDING * abs(least))

    def evaluations_at(self, steps: Integers) -> Floats | None:
        return None if self.spent is None else self.spent[np.searchsorted(self.samples.point_steps, steps)]

    @property
    def chooses_its_rate(self) -> bool:
        settings = settings_of(self.runner)
        if not settings or ((rule := read_rule(settings.rule)).is_plain and settings.rate):
            return False
        if not isinstance(settings, RuleRunner):
            return _OWN_RATE in rule.assigned
        return len(entries(settings.recurrence.variables.get(_OWN_RATE, ()))) == 1

    @cached_property
    def _rates(self) -> Series | None:
        runner, steps = settings_of(self.runner), self.samples.point_steps[1:]
        if not runner or not len(steps):
            return None
        if self.chooses_its_rate:
            if not isinstance(runner, RuleRunner):
                return None
            own = entries(runner.recurrence.variables[_OWN_RATE])
            return Series(steps, runner.record(runner.recurrence.bound(own), 0, int(steps[-1]))[0][0, steps - 1])
        if runner.rate is None:
            return None
        factors = schedule_factors(runner.schedule, steps.astype(float), runner.steps) if runner.schedule else 1.0
        return Series(steps, runner.rate * factors * np.ones(len(steps)))

    @slow_property
    def _sharpness(self) -> Series:
        if isinstance(self.runner, ProjectedRunner):
            return network_sharpness(self.runner.whole)
        objective, steps = objective_of(self.runner), self.samples.point_steps
        if isinstance(objective, FormulaSurface):
            kept = _spread(len(steps), _HESSIAN_WORK / objective.cost)
            largest = eigen(objective.landscape.hessian)[0][-1]
            return Series(steps[kept], objective.sample([largest], self.samples.points[:, kept].T)[0])
        kept = _spread(len(steps), min(2 * _MOST_NETWORK_POINTS, _HESSIAN_WORK / objective.cost))
        return Series(steps[kept], objective.jet(self.samples.parameters[:, kept].T).eigenvalues[:, -1])


@cached(lambda measured: 60 * measured[0].parameters.size)
def _measured(
    runner: SceneRunner, train: tuple[str, ...], thin: int, around: int | None
) -> tuple[Samples, Verdict, Floats | None]:
    trajectory = runner.run()
    samples, spent = sampled(trajectory, train, thin, around), None
    if trajectory.spent is not None:
        spent = trajectory.spent[samples.point_steps]
    elif settings := settings_of(runner):
        spent = samples.point_steps.astype(float) * read_rule(settings.rule).evaluations.total
    return samples, verdict_of(runner, trajectory), spent


def progress_of(runner: SceneRunner, train: tuple[str, ...], thin: int, around: int | None) -> Progress:
    """Its numbers are kept, so that a change to one run or to what is shown doesn't run the others again."""
    return Progress(runner, *_measured(runner, train, thin, around))
