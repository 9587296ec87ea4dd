"""What can be charted along a run."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from saddlescope.analysis.motion import length, lengths
from saddlescope.analysis.thinning import Samples, sampled
from saddlescope.analysis.verdicts import Verdict, judge
from saddlescope.arrays import Floats, Integers
from saddlescope.cache import cached
from saddlescope.formula.linear import eigen
from saddlescope.optimize.feeds import schedule_factors
from saddlescope.optimize.recorded_runner import RecordedRunner
from saddlescope.optimize.rule_runner import RuleRunner

Measure = Literal["loss", "gap", "distance", "grad_norm", "rate", "sharpness"]
_ROUNDING = 1e-15
_HESSIAN_WORK = 1e8
_OWN_RATE = "alpha"
"""In a rule with blocks, the step length that its search chose."""


class Series(NamedTuple):
    steps: Integers
    values: Floats
    floor: float = 0.0
    """Values up to this are only rounding."""


@dataclass(frozen=True)
class Progress:
    runner: RuleRunner | RecordedRunner
    samples: Samples
    verdict: Verdict
    spent: Floats | None
    """The evaluations that led to each of the samples' points. None for a recorded run."""

    def series(self, measure: Measure, minimum: Floats | None) -> Series | None:
        """None where it has no such thing."""
        samples, surface = self.samples, self.runner.surface
        match measure:
            case "loss":
                return Series(samples.reading_steps, samples.loss)
            case "grad_norm":
                return Series(samples.reading_steps, samples.grad_norm, _ROUNDING * samples.grad_norm[0])
            case "rate":
                return self._rates
            case "sharpness":
                return self._sharpness
        if minimum is None:
            return None
        if measure == "distance":
            return Series(samples.point_steps, lengths(samples.points - minimum[:, None]), _ROUNDING * length(minimum))
        least = surface.loss(minimum)
        return Series(samples.reading_steps, samples.loss - least, 4 * _ROUNDING * abs(least))

    def evaluations_at(self, steps: Integers) -> Floats | None:
        return None if self.spent is None else self.spent[np.searchsorted(self.samples.point_steps, steps)]

    @cached_property
    def _rates(self) -> Series | None:
        runner, steps = self.runner, self.samples.point_steps[1:]
        if not isinstance(runner, RuleRunner) or not len(steps):
            return None
        own = None if runner.recurrence.rule.is_plain else runner.recurrence.variables.get(_OWN_RATE)
        if isinstance(own, tuple) and len(own) == 1:
            return Series(steps, runner.record(runner.recurrence.bound(own), 0, int(steps[-1]))[0][0, steps - 1])
        if runner.rate is None:
            return None
        factors = schedule_factors(runner.schedule, steps.astype(float), runner.steps) if runner.schedule else 1.0
        return Series(steps, runner.rate * factors * np.ones(len(steps)))

    @cached_property
    def _sharpness(self) -> Series:
        surface, steps = self.runner.surface, self.samples.point_steps
        most = max(8, int(_HESSIAN_WORK / surface.cost))
        kept = np.unique(np.linspace(0, len(steps) - 1, min(most, len(steps))).round().astype(int))
        largest = eigen(surface.landscape.hessian)[0][-1]
        return Series(steps[kept], surface.sample([largest], self.samples.points[:, kept].T)[0])


@cached(lambda progress: 120 * len(progress.samples.x))
def progress_of(runner: RuleRunner | RecordedRunner, thin: int, around: int | None) -> Progress:
    """Kept, so that a change to one run or to what is shown doesn't run the others again."""
    trajectory = runner.run()
    samples, spent = sampled(trajectory, thin, around), None
    if trajectory.spent is not None:
        spent = trajectory.spent[samples.point_steps]
    elif isinstance(runner, RuleRunner):
        spent = samples.point_steps.astype(float) * runner.spent_until(1).total
    return Progress(runner, samples, judge(trajectory, runner.surface, runner), spent)
