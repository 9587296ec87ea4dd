"""Many runs at once: basins, sweeps and a fair race."""

from typing import Annotated

from pydantic import Field

from saddlescope import limits
from saddlescope.analysis.basins import Basins, map_basins
from saddlescope.analysis.maps import cell_work, fitted_side
from saddlescope.analysis.sweeps import Range, Sweep, map_settings
from saddlescope.analysis.tuning import Entrant, Race, race
from saddlescope.api.operations import Side, Work, operation
from saddlescope.errors import InputError, blame
from saddlescope.formula.parser import unknown
from saddlescope.optimize.hyperparameters import REACH, Hyperparameter, hyperparameters_of, suggested_rate, with_role
from saddlescope.scene import Run, Scene
from saddlescope.scene.parts import Checked, Coordinate, ShortText
from saddlescope.scene.runs import check_value

_TUNING_WORK = 2e10


class Swept(Checked):
    """A hyperparameter to sweep. Without `low` and `high` its range is chosen for it."""

    name: ShortText
    low: Coordinate | None = None
    high: Coordinate | None = None
    log: bool | None = None


def _usual_rate(scene: Scene, run: Run) -> float:
    """The rate that suits the surface; for a rule that is not known, its own."""
    own = run.params.get(with_role(hyperparameters_of(run.text), "rate") or "", 0.0)
    return suggested_rate(run.text, scene.rates()) or abs(own) or 0.01


def _usual_range(hyperparameter: Hyperparameter, value: float) -> Range:
    name = hyperparameter.name
    if hyperparameter.range:
        return Range(name, *hyperparameter.range, log=hyperparameter.scale == "log")
    return Range(name, value / REACH, value * REACH, log=True) if 1e-90 < value < 1e90 else Range(name, 0.0, 1.0)


def _range(scene: Scene, swept: Swept) -> Range:
    run, name = scene.runs[0], swept.name
    if name not in run.params:
        raise unknown("unknown_parameter", name, run.params)
    hyperparameter = next(each for each in hyperparameters_of(run.text) if each.name == name)
    usual = _usual_range(hyperparameter, _usual_rate(scene, run) if hyperparameter.role == "rate" else run.params[name])
    low, high = (usual.low if swept.low is None else swept.low), (usual.high if swept.high is None else swept.high)
    log = usual.log and low > 0 if swept.log is None else swept.log
    if not low < high or (log and low <= 0):
        raise InputError("bad_range", name=name)
    if run.optimizer:
        for edge in (low, high):
            check_value(hyperparameter, edge)
    return Range(name, low, high, log)


@operation("basins", queue="heavy")
def basins(scene: Scene, *, size: Side = 128, work: Work = None) -> Basins:
    """Where the first run ends from every start in the view."""
    runner = scene.rule_runner(0)
    side = fitted_side(cell_work(runner), size, len(scene.axes), work=work, shrinks=bool(scene.data))
    with blame("runs.0"):
        return map_basins(runner, scene.view, side, shrunk=side < size)


@operation("sweep", queue="heavy")
def sweep(
    scene: Scene, *, over: Annotated[tuple[Swept, ...], Field(max_length=2)] = (), size: Side = 128, work: Work = None
) -> Sweep:
    """The first run under every value of one or two hyperparameters: by default `lr`, and `beta` if it has one."""
    runner = scene.rule_runner(0)
    usual = [each for each in hyperparameters_of(runner.rule) if each.role != "guard"]
    over = over or tuple(Swept(name=each.name) for each in usual[:2])
    if not over or (len(over) == 2 and over[0].name == over[1].name):
        raise InputError("nothing_to_sweep", field="over")
    with blame("over"):
        ranges = [_range(scene, swept) for swept in over]
    side = fitted_side(2 * cell_work(runner), size, len(ranges), work=work, shrinks=bool(scene.data))
    with blame("runs.0"):
        return map_settings(runner, ranges, side, shrunk=side < size)


@operation("tune", queue="heavy")
def tune(scene: Scene) -> Race:
    """Each run's best settings from its start, under one budget of trials. Recorded runs take no part."""
    entrants = {
        i: Entrant(scene.rule_runner(i), _usual_rate(scene, run))
        for i, run in enumerate(scene.runs)
        if not run.recorded
    }
    if not entrants:
        scene.rule_runner(0)  # says why there is nothing to tune
    runners = [entrant.runner for entrant in entrants.values()]
    # Where steps differ in their evaluations, each trial is also run as a path that counts them.
    trial = sum(
        3 * cell_work(each) + each.work * bool(each.recurrence.counting) for each in runners if each.rate is not None
    )
    trials = next((count for count in (1024, 512, 256, 128, 64) if count * trial <= _TUNING_WORK), 32)
    limits.check_work(trials * trial + 4 * sum(each.work for each in runners))
    return race(entrants, trials)
