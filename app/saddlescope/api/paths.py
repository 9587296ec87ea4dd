"""Where each run goes."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

import numpy as np
from pydantic import Field

from saddlescope import limits
from saddlescope.analysis.thinning import thinned
from saddlescope.analysis.verdicts import Name, Verdict, judge
from saddlescope.api.operations import Thin, operation
from saddlescope.arrays import Floats, Integers
from saddlescope.errors import InputError, blame
from saddlescope.optimize.runs import Track, follow
from saddlescope.scene import Scene
from saddlescope.text import Message

Around = Annotated[int | None, Field(ge=0, le=limits.STEPS, description="With `thin`: keep every step near this one.")]


class Path:
    """One run. Entry 0 of each array is the start. The verdict is worked out when it is first read."""

    def __init__(self, track: Track) -> None:
        self._track = track

    @property
    def x(self) -> Floats:
        return np.asarray(self._track.points[0])

    @property
    def y(self) -> Floats | None:
        return self._track.points[1] if len(self._track.points) > 1 else None

    @property
    def loss(self) -> Floats:
        return self._track.loss

    @property
    def grad_norm(self) -> Floats:
        return self._track.grad_norm

    @property
    def loss_steps(self) -> Integers | None:
        return self._track.loss_steps

    @cached_property
    def judgement(self) -> Verdict:
        return judge(self._track)

    @property
    def verdict(self) -> Name:
        return self.judgement.name

    @property
    def reason(self) -> str:
        return str(self.judgement.reason)

    def __repr__(self) -> str:
        return f"<Path of {len(self.x) - 1} steps: {self.reason}>"


@dataclass(frozen=True)
class SentPath:
    x: Floats
    y: Floats | None
    loss: Floats
    grad_norm: Floats
    steps: Integers | None
    """In a thinned path, the steps that x and y belong to."""
    loss_steps: Integers | None
    verdict: Name
    reason: Message
    settled_at: int | None
    lr_limit: float | None


@dataclass(frozen=True)
class SentPaths:
    paths: list[SentPath]


def tracks(scene: Scene, loss_points: int | None = None) -> Iterator[Track]:
    """One at a time, so that long ones need not all be in memory."""
    jobs = scene.jobs()
    limits.check_work(sum(job.path_work for job in jobs))
    for i, job in enumerate(jobs):
        with blame(f"runs.{i}"):
            track = follow(job, loss_points)
        yield track


def paths(scene: Scene, *, loss_points: int | None = None) -> list[Path]:
    """Every step of every run. With batches, `loss_points` is how often the whole data's loss is taken."""
    return [Path(track) for track in tracks(scene, loss_points)]


def check_reply(scene: Scene) -> None:
    if scene.steps * len(scene.runs) > limits.REPLY_STEPS:
        raise InputError("reply_too_long", field="steps", limit=limits.REPLY_STEPS)


def _sent(track: Track, thin: int | None, around: int | None) -> SentPath:
    verdict, points, readings, loss_steps = judge(track), track.points, [track.loss, track.grad_norm], track.loss_steps
    kept = thinned([*points, *(readings if loss_steps is None else ())], thin) if thin else None
    if kept is not None:
        if around is not None:
            kept = np.union1d(kept, np.arange(max(0, around - 200), min(around + 200, points.shape[1])))
        points = points[:, kept]
        if loss_steps is None:
            readings, loss_steps = [values[kept] for values in readings], kept
    x, y, *_ = *points, None
    return SentPath(
        x,
        y,
        readings[0],
        readings[1],
        kept,
        loss_steps,
        verdict.name,
        verdict.reason,
        verdict.settled_at,
        verdict.lr_limit,
    )


@operation("paths")
def sent_paths(scene: Scene, *, thin: Thin = None, around: Around = None) -> SentPaths:
    """Each run's path, its loss and gradient norm along the way, and a verdict on how it ended."""
    if not thin:
        check_reply(scene)
    return SentPaths([_sent(track, thin, around) for track in tracks(scene)])
