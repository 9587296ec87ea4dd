"""Following one run, step by step."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from saddlescope.arrays import Floats, Integers
from saddlescope.cache import cached
from saddlescope.formula.graph import Node, named
from saddlescope.formula.linear import norm
from saddlescope.native.emitter import WIDTH
from saddlescope.native.kernel import Kernel, Program, kernel_bytes
from saddlescope.optimize.job import UNDEFINED, Job, status
from saddlescope.optimize.recurrence import Recurrence
from saddlescope.surfaces.landscape import Landscape
from saddlescope.surfaces.surface import SLICE
from saddlescope.work import checkpoint

STATUS = named("@status")
WHOLE_DATA_ROWS = 12_000_000
"""How many rows a run with batches may read to report the loss of the whole data."""


class Track(NamedTuple):
    job: Job
    points: Floats
    """A row for each axis. Column 0 is the start."""
    loss: Floats
    grad_norm: Floats
    loss_steps: Integers | None
    """The steps that `loss` and `grad_norm` belong to, where that is not all of them."""
    status: int


def _readings(landscape: Landscape) -> tuple[Node, ...]:
    return landscape.checked_loss, norm(landscape.gradient)


@cached(kernel_bytes)
def _path_kernel(
    recurrence: Recurrence, feed: tuple[Node, ...], roots: tuple[Node, ...] | None, many_rows: bool
) -> Kernel:
    shape = recurrence.landscape
    stop = status(shape)
    records = roots or (*shape.position, *_readings(shape))
    return Kernel(
        Program(
            recurrence.updates | {STATUS: stop},
            feed=feed,
            records=records,
            stop=stop,
            across_rows=many_rows,
            kind="run",
        )
    )


class Walker:
    """What a job needs to run. Without roots it records the position, the loss and the gradient's norm.

    A job keeps its walker, so the walker must not keep the job: rows and code would wait for the garbage collector.
    """

    def __init__(self, job: Job, roots: Sequence[Node] | None = None) -> None:
        self._kernel = _path_kernel(
            job.recurrence, job.feed, tuple(roots) if roots else None, job.rows_per_step >= WIDTH
        )
        self._start = np.array(job.initial_state(self._kernel.state))[:, None]
        self._uniforms = self._kernel.pack(job.uniforms)
        self._width = len(roots) if roots else len(job.start) + 2
        self._longest = SLICE // max(job.step_cost, 20 * self._width)

    def record(self, job: Job, first: int, end: int) -> tuple[Floats, int]:
        """The roots at the points `first` to `end` - 1 of the path, and the status at the last point reached."""
        state, values, done = self._start.copy(), np.empty((self._width, end - first)), 0
        for steps, feed, rows, _ in job.slices(end, self._longest):
            checkpoint()
            early = done < first
            out = np.empty((self._width, steps)) if early else values[:, done - first :]
            made = self._kernel.run(state, steps, self._uniforms, feed=feed, rows=rows, records=out)
            if early and done + made > first:
                values[:, : done + made - first] = out[:, first - done : made]
            done += made
            if state.item(-1):
                break
        return values if done == end else values[:, : max(0, done - first)], int(state.item(-1))


def record(job: Job, roots: Sequence[Node], first: int, end: int) -> tuple[Floats, int]:
    return Walker(job, roots).record(job, first, end)


def _evenly(last: int, most: int) -> Integers:
    gaps = next((gaps for gaps in range(most - 1, most // 2, -1) if last % gaps == 0), most - 1)
    return np.round(np.linspace(0, last, gaps + 1)).astype(int)


def follow(job: Job, loss_points: int | None = None) -> Track:
    if job.walker is None:
        job.walker = Walker(job, job.surface.landscape.position if job.batch else None)
    values, stopped = job.walker.record(job, 0, job.steps + 1)
    if stopped and values.shape[1] > 1 and not np.isfinite(values[: len(job.start), -1]).all():
        values = values[:, :-1]
    points, rows = values[: len(job.start)], job.surface.rows
    if not (rows and job.batch):
        return Track(job, points, values[-2], values[-1], None, stopped)
    most = loss_points or max(2, WHOLE_DATA_ROWS // len(rows))
    steps = _evenly(points.shape[1] - 1, most) if points.shape[1] > most else None
    loss, grad_norm = job.surface.natively(
        _readings(job.surface.landscape), (points if steps is None else points[:, steps]).T
    )
    return Track(job, points, loss, grad_norm, steps, stopped or UNDEFINED * bool(np.isnan(loss[-1])))
