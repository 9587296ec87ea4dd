"""Many runs at once: basins, sweeps and a fair race."""

from typing import Annotated

from pydantic import Field

from saddlescope import limits
from saddlescope.analysis.basins import Basins, map_basins
from saddlescope.analysis.maps import cell_work, fitted_side
from saddlescope.analysis.sweeps import Range, Sweep, map_settings
from saddlescope.analysis.tuning import Race, race
from saddlescope.api.operations import Side, Work, operation
from saddlescope.errors import InputError, blame
from saddlescope.formula.parser import unknown
from saddlescope.optimize.optimizers import BY_RULE
from saddlescope.scene import Run, Scene
from saddlescope.scene.parts import Coordinate, Label, Part

_TUNING_WORK = 2e10


class Swept(Part):
    """A hyperparameter to sweep. Without `low` and `high` its range is chosen for it."""

    name: Label
    low: Coordinate | None = None
    high: Coordinate | None = None
    log: bool | None = None


def _usual_rate(scene: Scene, run: Run) -> float:
    optimizer = BY_RULE.get(run.text)
    return optimizer.suggested_rate(scene.rates()) if optimizer else abs(run.params.get("lr", 0)) or 0.01


def _range(scene: Scene, swept: Swept) -> Range:
    run, name = scene.runs[0], swept.name
    if name not in run.params:
        raise unknown("unknown_parameter", name, run.params)
    value = run.params[name]
    if name == "lr":
        usual = Range(name, _usual_rate(scene, run) / 100, _usual_rate(scene, run) * 100, True)
    elif name.startswith("beta"):
        usual = Range(name, 0.0, 0.999 if name == "beta2" else 0.99)
    elif name == "eps":
        usual = Range(name, 1e-10, 10.0, True)
    else:
        usual = Range(name, value / 100, value * 100, True) if 1e-90 < value < 1e90 else Range(name, 0.0, 1.0)
    low, high = (usual.low if swept.low is None else swept.low), (usual.high if swept.high is None else swept.high)
    log = usual.log and low > 0 if swept.log is None else swept.log
    if not low < high or (log and low <= 0):
        raise InputError("bad_range", name=name)
    if run.optimizer:
        for edge in (low, high):
            BY_RULE[run.text].check({name: edge})
    return Range(name, low, high, log)


@operation("basins", lane="heavy")
def basins(scene: Scene, *, size: Side = 128, work: Work = None) -> Basins:
    """Where the first run ends from every start in the view."""
    job = scene.job(0)
    side = fitted_side(cell_work(job), size, len(scene.axes), work, shrinks=bool(scene.data))
    with blame("runs.0"):
        return map_basins(job, scene.view, side, side < size)


@operation("sweep", lane="heavy")
def sweep(
    scene: Scene, *, over: Annotated[tuple[Swept, ...], Field(max_length=2)] = (), size: Side = 128, work: Work = None
) -> Sweep:
    """The first run under every value of one or two hyperparameters: by default `lr`, and `beta` if it has one."""
    job = scene.job(0)
    over = tuple(map(Swept.model_validate, over))
    over = over or tuple(
        Swept(name=name) for name in sorted(job.params, key=lambda name: name != "lr")[:2] if name != "eps"
    )
    if not over or (len(over) == 2 and over[0].name == over[1].name):
        raise InputError("nothing_to_sweep", field="over")
    with blame("over"):
        ranges = [_range(scene, swept) for swept in over]
    side = fitted_side(2 * cell_work(job), size, len(ranges), work, shrinks=bool(scene.data))
    with blame("runs.0"):
        return map_settings(job, ranges, side, side < size)


@operation("tune", lane="heavy")
def tune(scene: Scene) -> Race:
    """Each run's best settings from its start, under one budget of trials, as a leaderboard."""
    scene.job(0)
    jobs = scene.jobs()
    trial = 3 * sum(map(cell_work, jobs))
    trials = next((count for count in (1024, 512, 256, 128, 64) if count * trial <= _TUNING_WORK), 32)
    limits.check_work(trials * trial)
    return race(jobs, [_usual_rate(scene, run) for run in scene.runs], trials)
