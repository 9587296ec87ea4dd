"""Running a rule on an objective of any number of parameters."""

import hashlib
import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from saddlescope import limits
from saddlescope.arrays import Floats, Integers
from saddlescope.cache import cached, keep, recall
from saddlescope.optimize.array_interpreter import ArrayInterpreter, Step
from saddlescope.optimize.array_quantities import norm
from saddlescope.optimize.array_work import block_work, elementwise_work
from saddlescope.optimize.elementwise import ElementwiseRule, is_elementwise
from saddlescope.optimize.feeds import each_step
from saddlescope.optimize.optimizers import OPTIMIZERS
from saddlescope.optimize.rules import read_rule
from saddlescope.optimize.settings import RuleSettings
from saddlescope.optimize.tally import KINDS
from saddlescope.optimize.trajectory import FARTHEST, Evaluations, Status, Trajectory
from saddlescope.surfaces.objective import Trainable
from saddlescope.work import checkpoint, one_blas_thread

_READING_WORK, _FEWEST_READINGS = 3e9, 4
"""With batches, the whole data's loss is taken as often as this allows, or as the steps' own work does."""
_NOTE_WORK = 1e8
"""Between two notes of progress."""


class _Point(NamedTuple):
    theta: Floats
    loss: float
    gradient: Floats
    """Both are of the step's batch."""
    status: Status | None
    """None unless it is the last."""
    spent: int


@dataclass(frozen=True, kw_only=True, eq=False)
class ArrayRunner(RuleSettings):
    objective: Trainable
    start: Floats
    held_out: Trainable | None = None
    most_kept: int = limits.STEPS + 1
    """Past this many points, only evenly spaced ones are kept."""

    extra_work = 6e9

    @cached_property
    def cache_key(self) -> Hashable:
        objectives = self.objective.cache_key, self.held_out and self.held_out.cache_key
        return objectives, hashlib.sha256(self.start.tobytes()).digest(), self.settings_key, self.stride

    @property
    def row_count(self) -> int:
        return self.objective.row_count

    @property
    def stride(self) -> int:
        """The steps from one point that is kept to the next."""
        return max(1, math.ceil(self.steps / (self.most_kept - 1)))

    @property
    def _gradient_work(self) -> float:
        return self.objective.cost_of(self.batch or self.row_count)

    @cached_property
    def step_work(self) -> float:
        rule, size, gradient = read_rule(self.rule), len(self.start), self._gradient_work
        return gradient + (
            elementwise_work(rule, size) if is_elementwise(rule) else block_work(rule.body, rule, size, gradient)
        )

    @cached_property
    def _reading_work(self) -> float:
        """Of the losses that a step doesn't work out itself."""
        held_out = self.held_out.cost_of(self.held_out.row_count) / 2 if self.held_out else 0.0
        return held_out + (self.objective.cost_of(self.row_count) if self.batch else 0.0)

    def _reading_stride(self, loss_points: int | None) -> int:
        if not self.batch:
            return 1
        affordable = max(_READING_WORK, self.steps * self.step_work / 2) / self._reading_work
        return max(1, math.ceil(self.steps / ((loss_points or max(_FEWEST_READINGS, affordable)) - 1)))

    @cached_property
    def work(self) -> float:
        return (self.steps + 1) * self.step_work + (self.steps // self._reading_stride(None) + 1) * self._reading_work

    @property
    def passes_made(self) -> float:
        """How often this process has gone through the run, as far as it has got."""
        return float(recall(("passes", self.cache_key)) or 0.0)

    def descent(self, rate: float, steps: int) -> "ArrayRunner":
        rule = OPTIMIZERS["gd"].rule
        return ArrayRunner(objective=self.objective, rule=rule, params={"lr": rate}, start=self.start, steps=steps)

    def _stepper(self) -> ArrayInterpreter | ElementwiseRule:
        if is_elementwise(read_rule(self.rule)):
            return ElementwiseRule(self, len(self.start))
        return ArrayInterpreter(self, len(self.start), self._gradient_work)

    def _points(self, rule: ArrayInterpreter | ElementwiseRule, passes_before: int) -> Iterator[_Point]:
        theta, size = self.start, norm(self.start)
        feeds = chain(each_step(self, self.row_count, len(theta)), [(None, None, 1.0)])  # the last only looks
        period = max(1, int(_NOTE_WORK / self.step_work))
        for t, (rows, noise, factor) in enumerate(feeds, 1):
            checkpoint()
            if not t % period:
                keep(("passes", self.cache_key), passes_before + t / (self.steps + 1), 0)
            objective = self.objective if rows is None else self.objective.on_rows(rows)
            loss, gradient = objective.loss_and_gradient(theta)
            spent, following = sum(rule.counts.values()), None
            if not (size <= FARTHEST or abs(theta).max() <= FARTHEST):
                status = Status.DIVERGED
            elif not math.isfinite(loss):
                status = Status.UNDEFINED if objective.is_outside(theta) else Status.DIVERGED
            elif t > self.steps:
                status = Status.OUT_OF_STEPS
            else:
                following = rule.step(Step(t, objective, theta, loss, gradient, noise, factor))
                status = Status.STOPPED if following is None else Status.DIVERGED  # unless it goes on
            if following is None or not math.isfinite(size := norm(following)):
                keep(("passes", self.cache_key), passes_before + 1, 0)
                yield _Point(theta, loss, gradient, status, spent)
                return
            yield _Point(theta, loss, gradient, None, spent)
            theta = following

    def positions(self, passes_before: int = 0) -> Iterator[Floats]:
        """Every point of the run, one at a time."""
        with one_blas_thread(), np.errstate(all="ignore"):
            yield from (point.theta for point in self._points(self._stepper(), passes_before))

    def run(self, loss_points: int | None = None) -> Trajectory:
        rule, stride, reading_stride = self._stepper(), self.stride, self._reading_stride(loss_points)
        points, kept = np.empty((self.steps // stride + 2, len(self.start))), list[int]()
        readings, spent = list[tuple[float, ...]](), list[int]()
        with one_blas_thread(), np.errstate(all="ignore"):
            for step, (theta, loss, gradient, status, so_far) in enumerate(self._points(rule, 0)):
                spent.append(so_far)
                if status is not None or not step % stride:
                    points[len(kept)] = theta
                    kept.append(step)
                if status is not None or not step % reading_stride:
                    if self.batch and step < self.steps:
                        loss, gradient = self.objective.loss_and_gradient(theta)
                    readings.append((step, loss, norm(gradient), self.held_out.loss(theta) if self.held_out else 0.0))
        read, losses, slopes, held_out = np.array(readings).T.copy()
        assert status is not None
        plain = read_rule(self.rule).is_plain
        updates = step + (status == Status.DIVERGED and math.isfinite(loss) and abs(theta).max() <= FARTHEST)
        counted = Evaluations(*(rule.counts[kind] for kind in KINDS))
        return Trajectory(
            points=points[: len(kept)].T,
            loss=losses,
            grad_norm=slopes,
            loss_steps=_unless_all(read.astype(int), step),
            status=status,
            evaluations=read_rule(self.rule).evaluations.times(int(updates)) if plain else counted,
            spent=None if plain else np.array(spent, float),
            test_loss=held_out if self.held_out else None,
            point_steps=_unless_all(np.array(kept), step),
        )


def _unless_all(steps: Integers, last: int) -> Integers | None:
    return None if len(steps) > last else steps


@cached(lambda trajectory: trajectory.points.nbytes + 40 * len(trajectory.loss))
def kept_trajectory(runner: ArrayRunner) -> Trajectory:
    """Several parts of a picture need it, and a change to one run leaves the others'."""
    limits.check_work(runner.work)
    return runner.run()
