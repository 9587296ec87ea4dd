"""Where each run goes."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from saddlescope import limits
from saddlescope.analysis.progress import settings_of, verdict_of
from saddlescope.analysis.thinning import Samples, sampled
from saddlescope.analysis.verdicts import Name, Verdict
from saddlescope.api.operations import Around, Thin, checked, operation
from saddlescope.arrays import Floats, Integers, rounded
from saddlescope.cache import slow_property
from saddlescope.errors import InputError, blame
from saddlescope.networks.training import SceneRunner
from saddlescope.optimize.trajectory import Evaluations, Trajectory
from saddlescope.plots.style import run_titles
from saddlescope.scene import Scene
from saddlescope.text import Message


class Path:
    """A run's trajectory and its verdict, which is worked out when it is first read. Entry 0 is the start.

    Each array is a copy, so changing it changes neither the verdict nor the scene.
    """

    def __init__(self, trajectory: Trajectory, runner: SceneRunner, train: tuple[str, ...]) -> None:
        self._train = train
        self._trajectory = trajectory
        self._runner = runner

    @cached_property
    def x(self) -> Floats:
        return np.array(self._trajectory.points[0])

    @cached_property
    def y(self) -> Floats | None:
        return np.array(self._trajectory.points[1]) if len(self._trajectory.points) - len(self._train) > 1 else None

    @cached_property
    def trained(self) -> dict[str, Floats] | None:
        """The values of the constants that the scene trains."""
        return {
            name: np.array(self._trajectory.points[i - len(self._train)]) for i, name in enumerate(self._train)
        } or None

    @cached_property
    def test_loss(self) -> Floats | None:
        """Of the rows that are held out."""
        return None if self._trajectory.test_loss is None else self._trajectory.test_loss.copy()

    @cached_property
    def loss(self) -> Floats:
        return self._trajectory.loss.copy()

    @cached_property
    def grad_norm(self) -> Floats:
        return self._trajectory.grad_norm.copy()

    @cached_property
    def loss_steps(self) -> Integers | None:
        return None if self._trajectory.loss_steps is None else self._trajectory.loss_steps.copy()

    @property
    def evaluations(self) -> Evaluations | None:
        """None for a recorded run."""
        return self._trajectory.evaluations

    @slow_property
    def judgement(self) -> Verdict:
        return verdict_of(self._runner, self._trajectory)

    @property
    def verdict(self) -> Name:
        return self.judgement.name

    @property
    def reason(self) -> str:
        return str(self.judgement.reason)

    def __getstate__(self) -> dict[str, Any]:
        """The runner holds machine code, so a pickle takes the verdict in its place."""
        return {name: value for name, value in vars(self).items() if name != "_runner"} | {"judgement": self.judgement}

    def __repr__(self) -> str:
        return f"<Path of {self._trajectory.last_step} steps: {self.reason}>"


@dataclass(frozen=True, kw_only=True)
class PathReply(Samples):
    """A path as HTTP gives it."""

    verdict: Name
    reason: Message
    settled_at: int | None
    lr_limit: float | None
    evaluations: Evaluations | None


@dataclass(frozen=True)
class PathsReply:
    paths: list[PathReply]


def check_runs(scene: Scene) -> None:
    work = sum(runner.work for runner in scene.runners())
    if work > limits.budget.work and scene.is_sliced:  # one rule may cost a thousand times another
        own = [settings.work for settings in map(settings_of, scene.runners()) if settings]
        costliest, steps = own.index(max(own)), int(rounded(0.9 * scene.steps * limits.budget.work / work, 2))
        values = {"name": run_titles(scene)[costliest], "asked": rounded(work, 3), "limit": limits.budget.work}
        raise InputError("too_much_training", field="steps", position=None, steps=steps, **values)
    limits.check_work(work)


def blaming_run(scene: Scene, index: int) -> AbstractContextManager[None]:
    """A network's runs are made together, and each names itself."""
    return nullcontext() if scene.network else blame(f"runs.{index}")


def trajectories(scene: Scene, loss_points: int | None = None) -> Iterator[Trajectory]:
    """One at a time, so that long ones need not all be in memory."""
    check_runs(scene)
    for i, runner in enumerate(scene.runners()):
        with blaming_run(scene, i):
            trajectory = runner.run(loss_points)
        yield trajectory


@checked
def paths(scene: Scene, *, loss_points: Annotated[int | None, Field(ge=2)] = None) -> list[Path]:
    """Every step of every run. With batches, `loss_points` is how often the whole data's loss is taken."""
    return list(map(Path, trajectories(scene, loss_points), scene.runners(), repeat(scene.train)))


def check_reply(scene: Scene) -> None:
    most = limits.REPLY_STEPS * 4 // (4 + len(scene.train))
    if sum(run.recorded.last_step if run.recorded else scene.steps for run in scene.runs) > most:
        raise InputError("reply_too_long", field="steps", limit=most)


@operation("paths")
def paths_reply(scene: Scene, *, thin: Thin = None, around: Around = None) -> PathsReply:
    """Each run's path, its loss and gradient norm along the way, and a verdict on how it ended."""
    if not thin:
        check_reply(scene)
    replies = []
    for trajectory, runner in zip(trajectories(scene), scene.runners(), strict=True):
        verdict = verdict_of(runner, trajectory)
        replies.append(
            PathReply(
                **vars(sampled(trajectory, scene.train, thin, around)),
                verdict=verdict.name,
                reason=verdict.reason,
                settled_at=verdict.settled_at,
                lr_limit=verdict.lr_limit,
                evaluations=trajectory.evaluations,
            )
        )
    return PathsReply(replies)
