"""Why no run reaches the best fit, and a change that was tried and helps."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, product
from typing import Literal

import numpy as np

from saddlescope import limits
from saddlescope.api.fits import data_of, same_curves
from saddlescope.api.operations import operation
from saddlescope.api.paths import trajectories
from saddlescope.arrays import rounded
from saddlescope.fitting.best import BestFit, best_fit
from saddlescope.fitting.problem import Problem
from saddlescope.optimize.hyperparameters import hyperparameters_of
from saddlescope.scene import Data, Run, Scene, resolve
from saddlescope.text import Message

_ILL_CONDITIONED = 100
_NEAR = 0.02
"""A run has got there when its loss is within this share of the best."""
_OF_A_PERFECT_FIT = 1e-5
"""Or, where the best is next to 0, within this share of the targets' spread."""
_EASED = 10_000
_MORE_STEPS, _FEWEST_STEPS = 10, 200
_TRIAL_WORK = 6e9
_NEWTON_RATES = (1.0, 0.5, 0.2, 0.1)


@dataclass(frozen=True)
class Cure:
    kind: Literal["standardize", "reframe", "steps", "run"]
    """`reframe` leaves the view, the start and the rates to be chosen anew, and `standardize` does that too."""
    title: Message
    steps: int | None = None
    run: Run | None = None
    """To add."""


@dataclass(frozen=True)
class Advice:
    reason: Message | None
    cure: Cure | None


def _arrives(scene: Scene) -> bool:
    """Whether any run comes near the best loss, at any step."""
    fit, problem = best_fit(scene.source.whole_surface), Problem.of(scene.source.whole_surface)
    if fit is None or fit.outcome not in ("found", "many"):
        return False
    typical = np.full((1, len(problem.y)), 0.0 if problem.model.loss == "cross_entropy" else problem.y.mean())
    spread = float(problem.row_losses(typical)[0].mean()) * problem.loss_factor
    goal = fit.loss * (1 + _NEAR) + _OF_A_PERFECT_FIT * spread
    return any((trajectory.loss <= goal).any() for trajectory in trajectories(scene, loss_points=20))


def _changed(scene: Scene, **changes: object) -> Scene:
    return resolve(scene.replaced(**changes), suggest_rates=True)


def _reframed(scene: Scene, data: Data) -> Scene:
    """As the page does it: typed rules keep their rates."""

    def unrated(run: Run) -> Run:
        rates = [each.name for each in hyperparameters_of(run.text) if each.role == "rate"] if run.optimizer else []
        return run.replaced(start=None, params={name: value for name, value in run.params.items() if name not in rates})

    held = {name: value for name, value in scene.constants.items() if name not in scene.train}
    return _changed(scene, data=data, view=(), start=(), constants=held, runs=tuple(map(unrated, scene.runs)))


def _standardized(scene: Scene, fit: BestFit) -> Scene | None:
    """None if that would change the model. A line is a line in any units, but x/(k + x) is not once x is centred."""
    data = data_of(scene)
    if data.standardize or not scene.source.raw_rows.training.varies.any():
        return None
    after = _reframed(scene, data.replaced(standardize=True))
    other = best_fit(after.source.whole_surface)
    rescued = fit.outcome == "overflow" and other is not None and other.loss <= fit.loss
    return after if rescued or same_curves(scene.source.whole_surface, after.source.whole_surface) else None


def _longer(scene: Scene) -> tuple[Cure, Scene]:
    steps = min(limits.STEPS, max(_FEWEST_STEPS, _MORE_STEPS * scene.steps))
    return Cure("steps", Message("advice.steps", steps=steps), steps=steps), _changed(scene, steps=steps)


def _with_newton(scene: Scene) -> Iterator[tuple[Cure, Scene]]:
    """No scaling of the axes affects Newton's method. In more parameters, BFGS is surer to get there."""
    if scene.train and len(scene.runs) < limits.RUNS:
        run, title = Run(optimizer="bfgs"), Message("optimizer.bfgs.title")
        yield Cure("run", Message("advice.run", title=title), run=run), _changed(scene, runs=(run,))
    for name, rate in product(("newton", "saddle_free_newton"), _NEWTON_RATES if len(scene.runs) < limits.RUNS else ()):
        run, title = Run(optimizer=name, params={"lr": rate}), Message(f"optimizer.{name}.title")
        yield Cure("run", Message("advice.run", title=title), run=run), _changed(scene, runs=(run,))


def _cure(scene: Scene, fit: BestFit, condition: float) -> Cure | None:
    """Standardising comes first if it is enough, or if it takes away most of the condition number."""
    ill = condition >= _ILL_CONDITIONED
    if ill and (after := _standardized(scene, fit)):
        eased = best_fit(after.source.whole_surface)
        if (eased and (eased.condition or np.inf) * _EASED < condition) or _arrives(after):
            return Cure("standardize", Message("page.standardize"))
    reframed = Cure("reframe", Message("advice.reframe")), _reframed(scene, data_of(scene))
    others = (_with_newton(scene), [_longer(scene)]) if ill else ([_longer(scene)], _with_newton(scene))
    for cure, trial in chain([reframed], *others):
        if sum(runner.work for runner in trial.runners()) < _TRIAL_WORK and _arrives(trial):
            return cure
    return None


@operation("shown/advice", queue="search")
def advice(scene: Scene) -> Advice:
    """Nothing if some run reaches the best fit, or if there is none to reach."""
    if data_of(scene) and scene.network:
        return Advice(None, None)
    scene = scene.replaced(runs=tuple(run for run in scene.runs if not run.hidden and not run.recorded))
    fit = best_fit(scene.source.whole_surface)
    if not (fit and scene.runs) or fit.outcome in ("separable", "unreached", "unfinished") or _arrives(scene):
        return Advice(None, None)
    if fit.outcome == "many":
        return Advice(Message("advice.no_single_fit", steps=scene.steps), _cure(scene, fit, condition=1.0))
    condition = fit.condition or Problem.of(scene.source.whole_surface).thinned(1_000).condition_of_slopes(fit.place)
    key = (
        "advice.beyond_doubles"
        if condition == np.inf
        else "advice.ill"
        if condition >= _ILL_CONDITIONED
        else "advice.short"
    )
    shown = round(rounded(condition, 2)) if 10 <= condition < 1e9 else rounded(condition, 2)
    return Advice(Message(key, steps=scene.steps, condition=shown), _cure(scene, fit, condition))
