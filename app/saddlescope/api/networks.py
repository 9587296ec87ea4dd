"""Scenes of more than two parameters: a run's weights at a step, and the Hessian's eigenvalues there."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from saddlescope import limits
from saddlescope.analysis.progress import objective_of
from saddlescope.api.operations import operation
from saddlescope.arrays import FiniteFloats, Floats
from saddlescope.errors import InputError, blame
from saddlescope.optimize.array_runner import ArrayRunner, kept_trajectory
from saddlescope.optimize.trajectory import Trajectory
from saddlescope.scene import Scene
from saddlescope.scene.parts import Fixed, RunIndex
from saddlescope.surfaces.spectrum import Spectrum, spectrum_at
from saddlescope.work import one_blas_thread

AtStep = Annotated[int | None, Field(ge=0, le=limits.STEPS, description="0 is the start. Default: the run's end.")]
_SPECTRUM_SHARE = 0.5
"""Of the work budget."""


@dataclass(frozen=True)
class Weights:
    weights: FiniteFloats
    """Flat, in the order and layout of a torch.nn.Sequential of Linear layers."""
    origin: FiniteFloats
    u: FiniteFloats
    v: FiniteFloats
    """The plane's point (x, y) is origin + x*u + y*v."""
    sizes: list[int]
    """The features, the units of each hidden layer, and the outputs."""
    held: float | None
    """The share of the variance of the run's weights that lies along the plane."""


def whole_trajectory(scene: Scene, run: int) -> Trajectory:
    """In all of the scene's parameters."""
    runner = scene.runner(run)
    if scene.network:
        return scene.training.trajectory(run)
    with blame(f"runs.{run}"):
        if isinstance(runner, ArrayRunner):
            return kept_trajectory(runner)
        limits.check_work(runner.work)
        return runner.run(loss_points=2)


def parameters_at(scene: Scene, run: int, step: int | None) -> Floats:
    trajectory = whole_trajectory(scene, run)
    step = trajectory.last_step if step is None else step
    if step > trajectory.last_step:
        raise InputError("no_such_step", field="step", step=step)
    return scene.training.weights_at(run, step) if scene.network else trajectory.kept_before(step)[1]


def through(scene: Scene, run: int, step: int | None) -> Scene:
    """With its trained constants at the values that a run has at a step, or at its end if that comes first."""
    if not scene.train or run >= len(scene.runs):
        return scene
    values = whole_trajectory(scene, run).kept_before(scene.steps if step is None else step)[1][len(scene.axes) :]
    return scene.replaced(constants=Fixed(scene.constants | dict(zip(scene.train, values.tolist(), strict=True))))


@operation("weights")
def weights(scene: Scene, *, run: RunIndex = 0, step: AtStep = None) -> Weights:
    """A network's weights at a step of a run, and the plane on which the runs are drawn."""
    training = scene.training
    own, projection = parameters_at(scene, run, step), training.projection
    origin, u, v = np.vstack([projection.plane.origin, projection.plane.directions])
    return Weights(own.copy(), origin, u, v, list(training.network.layout.sizes), projection.held_by_run[run])


@operation("spectrum", queue="heavy")
def spectrum(scene: Scene, *, run: RunIndex = 0, step: AtStep = None) -> Spectrum:
    """The eigenvalues of the Hessian in all parameters, at a step of a run."""
    point = parameters_at(scene, run, step)
    with one_blas_thread():
        return spectrum_at(objective_of(scene.runner(run)), point, _SPECTRUM_SHARE * limits.budget.work)
