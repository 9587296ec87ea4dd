"""Running a rule on a formula's surface, in native code."""

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from saddlescope import limits
from saddlescope.arrays import Floats
from saddlescope.cache import cached
from saddlescope.formula.graph import Node, named, where
from saddlescope.formula.linear import norm
from saddlescope.native.emitter import WIDTH
from saddlescope.native.kernel import LARGE, Kernel, Program, kernel_bytes
from saddlescope.optimize.feeds import Feed
from saddlescope.optimize.inputs import CLIP, NOISE, Method, parameter
from saddlescope.optimize.interpreter import WANTED
from saddlescope.optimize.optimizers import OPTIMIZERS
from saddlescope.optimize.recurrence import STOPPED, Recurrence, recurrence_of
from saddlescope.optimize.settings import RuleSettings
from saddlescope.optimize.tally import COUNTS, FORGETS
from saddlescope.optimize.trajectory import (
    FARTHEST,
    Evaluations,
    Status,
    Trajectory,
    measured_steps,
)
from saddlescope.surfaces.formula_surface import SLICE, FormulaSurface
from saddlescope.surfaces.landscape import Landscape
from saddlescope.surfaces.surface import Point
from saddlescope.work import checkpoint

ONE_LANE = 16
"""An instruction of a path costs as much time as this many of a map."""
_COMPILING = 5e5
"""Compiling one instruction of a large kernel takes as long as this many operations."""
_STATUS = named("@status")
_STATUSES = tuple(Status)


def status(landscape: Landscape) -> Node:
    """Why a run must stop at the point where it is. Zero if it may go on."""
    near = reduce(Node.__and__, (abs(axis) <= FARTHEST for axis in landscape.position))
    finite = where(abs(landscape.loss) < math.inf, 0, Status.DIVERGED)
    inside = finite if landscape.outside.fixed else where(landscape.outside, Status.UNDEFINED, finite)
    return where(near, inside, Status.DIVERGED)


def readings(landscape: Landscape) -> tuple[Node, Node]:
    """The loss and the gradient's norm."""
    return landscape.checked_loss, norm(landscape.gradient)


def with_test_loss(trajectory: Trajectory, held_out: FormulaSurface | None) -> Trajectory:
    if not held_out:
        return trajectory
    steps = trajectory.reading_steps
    limits.check_work(held_out.point_work * len(steps))
    return trajectory._replace(test_loss=held_out.losses(trajectory.points[:, steps].T))


@cached(kernel_bytes)
def _path_kernel(recurrence: Recurrence, feed: tuple[Node, ...], roots: tuple[Node, ...], many_rows: bool) -> Kernel:
    stop = status(recurrence.landscape)
    if recurrence.can_stop:
        stop = where(stop, stop, where(recurrence.updates[STOPPED], Status.STOPPED, 0))
    updates = recurrence.updates | recurrence.counting | {_STATUS: stop}
    return Kernel(Program(updates, feed=feed, records=roots, stop=stop, across_rows=many_rows, kind="run"))


class _Prepared(NamedTuple):
    """A kernel with its arguments. Preparing a short run takes longer than making it."""

    kernel: Kernel
    start: Floats
    uniforms: bytes
    roots: int
    longest_slice: int


@dataclass(frozen=True, kw_only=True)
class RuleRunner(RuleSettings):
    """One rule on one surface, with all that decides its numbers."""

    surface: FormulaSurface
    start: Point
    held_out: FormulaSurface | None = None

    @property
    def cache_key(self) -> Hashable:
        return self.surface.cache_key, self.held_out and self.held_out.cache_key, self.start, self.settings_key

    @property
    def row_count(self) -> int:
        return len(self.surface.rows) if self.surface.rows else 1

    @cached_property
    def recurrence(self) -> Recurrence:
        return recurrence_of(self.surface.landscape, Method.of(self.rule, self.schedule, self.clip, self.noise))

    @cached_property
    def uniforms(self) -> dict[str, float]:
        params = {parameter(name).name: value for name, value in {**self.params, "steps": self.steps}.items()}
        options = {CLIP: self.clip or 0.0, NOISE: self.noise, FORGETS: bool(self.batch or self.noise), WANTED: -1}
        return self.surface.uniforms | params | {name.name: float(value) for name, value in options.items()}

    @cached_property
    def feed(self) -> Feed:
        return Feed(
            steps=self.steps,
            rows=self.surface.rows,
            batch=self.batch,
            shuffle=self.shuffle,
            draws=self.surface.dimension if self.noise else 0,
            schedule=self.schedule,
            seed=self.seed,
        )

    @property
    def rows_per_step(self) -> int:
        return self.batch or self.row_count

    @cached_property
    def step_cost(self) -> int:
        return self.recurrence.cost * self.rows_per_step

    @cached_property
    def work(self) -> float:
        shuffling = len(self.surface.rows) if self.surface.rows else 0
        cost, length = self.recurrence.path_cost, self.recurrence.path_length
        compiling = _COMPILING * length if length > LARGE else 0
        return (self.steps + 1) * cost * max(2 * self.rows_per_step, ONE_LANE) + shuffling + compiling

    def descent(self, rate: float, steps: int) -> "RuleRunner":
        rule = OPTIMIZERS["gd"].rule
        return RuleRunner(surface=self.surface, rule=rule, params={"lr": rate}, start=self.start, steps=steps)

    def initial_state(self, names: list[Node]) -> list[float]:
        ones = self.recurrence.ones
        return [*self.start, *(float(name in ones) for name in names[len(self.start) :])]

    def run(self, loss_points: int | None = None) -> Trajectory:
        values, state = self._record(self._path, 0, self.steps + 1)
        dimension, ending = len(self.start), _STATUSES[int(state.item(-1))]
        evaluations = self._evaluations(values, state)
        if (
            ending
            and ending != Status.STOPPED
            and values.shape[1] > 1
            and not np.isfinite(values[:dimension, -1]).all()
        ):
            values = values[:, :-1]
        points = values[:dimension]
        spent = values[dimension] if self.recurrence.counting else None
        if not (self.surface.rows and self.batch):
            made = Trajectory(points, values[-2], values[-1], None, ending, evaluations, spent)
            return with_test_loss(made, self.held_out)
        steps = measured_steps(points.shape[1] - 1, len(self.surface.rows), loss_points)
        measured = points if steps is None else points[:, steps]
        loss, grad_norm = self.surface.natively(readings(self.surface.landscape), measured.T)
        if ending in (Status.OUT_OF_STEPS, Status.STOPPED) and np.isnan(loss[-1]):  # on rows that its batch didn't hold
            ending = Status.UNDEFINED
        made = Trajectory(points, loss, grad_norm, steps, ending, evaluations, spent)
        return with_test_loss(made, self.held_out)

    def record(self, roots: Sequence[Node], first: int, end: int) -> tuple[Floats, Status]:
        """A row for each root at the points `first` to `end` - 1, and the status at the last point reached."""
        values, state = self._record(self._prepare(tuple(roots)), first, end)
        return values, _STATUSES[int(state.item(-1))]

    def drawings(self, step: int, most: int) -> Floats:
        """A row for each drawing of a step that the run makes. A step can give one, so it is made again for each."""
        kernel, start, uniforms, roots, longest_slice = self._prepare(
            tuple(self.recurrence.bound(self.recurrence.drawings))
        )
        state, left = start.copy(), step
        for steps, feed, rows, _ in self.feed.slices(step, longest_slice):
            checkpoint()
            left -= steps
            if earlier := steps - (not left):
                kernel.run(state, earlier, uniforms, feed=feed, rows=rows, records=np.empty((roots, earlier)))

        def drawing(index: int) -> Floats:
            checkpoint()
            out, wanting = np.empty((roots, 1)), kernel.pack(self.uniforms | {WANTED.name: index})
            kernel.run(state.copy(), 1, wanting, feed=None if feed is None else feed[-1:], rows=rows, records=out)
            return out[:, 0]

        count = min(int(drawing(0)[0]), most)
        return np.array([drawing(index)[1:] for index in range(count)])

    def spent_until(self, step: int) -> Evaluations:
        """The evaluations that lead to a point of the run, or to its end if it stops before."""
        if not self.recurrence.counting:
            return self.recurrence.rule.evaluations.times(step)
        return Evaluations(*map(int, self.record(COUNTS, 0, step + 1)[0][:, -1]))

    def _evaluations(self, values: Floats, state: Floats) -> Evaluations:
        """A step in which the rule stops counts too."""
        if self.recurrence.counting:
            return Evaluations(*map(int, state[-1 - len(COUNTS) : -1, 0].tolist()))
        updates = values.shape[1] - 1
        return self._all_evaluations if updates == self.steps else self.recurrence.rule.evaluations.times(updates)

    @cached_property
    def _all_evaluations(self) -> Evaluations:
        return self.recurrence.rule.evaluations.times(self.steps)

    @cached_property
    def _path(self) -> _Prepared:
        """With batches the kernel sees only the batch's loss, so the readings are taken afterwards."""
        landscape = self.surface.landscape
        spent = [reduce(Node.__add__, COUNTS)] if self.recurrence.counting else []
        return self._prepare((*landscape.position, *spent, *(() if self.batch else readings(landscape))))

    def _prepare(self, roots: tuple[Node, ...]) -> _Prepared:
        kernel = _path_kernel(self.recurrence, self.feed.names, roots, self.rows_per_step >= WIDTH)
        return _Prepared(
            kernel=kernel,
            start=np.array(self.initial_state(kernel.state))[:, None],
            uniforms=kernel.pack(self.uniforms),
            roots=len(roots),
            longest_slice=SLICE // max(self.recurrence.path_cost * self.rows_per_step, 20 * len(roots)),
        )

    def _record(self, prepared: _Prepared, first: int, end: int) -> tuple[Floats, Floats]:
        """Also gives the last state, which ends with the status."""
        kernel, start, uniforms, roots, longest_slice = prepared
        state, values, done = start.copy(), np.empty((roots, end - first)), 0
        for steps, feed, rows, _ in self.feed.slices(end, longest_slice):
            checkpoint()
            early = done < first
            out = np.empty((roots, steps)) if early else values[:, done - first :]
            made = kernel.run(state, steps, uniforms, feed=feed, rows=rows, records=out)
            if early and done + made > first:
                values[:, : done + made - first] = out[:, first - done : made]
            done += made
            if state.item(-1):
                break
        reached = values if done == end else values[:, : max(0, done - first)]
        return reached, state
