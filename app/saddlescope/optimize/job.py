"""One run on one surface: all that decides its numbers, and what each of its steps is fed."""

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property, reduce
from typing import Any, NamedTuple

import numpy as np

from saddlescope.arrays import Floats, Integers
from saddlescope.errors import InputError
from saddlescope.formula.graph import Node, where
from saddlescope.formula.rows import FIRST_ROW, ROW_COUNT
from saddlescope.native.emitter import WIDTH
from saddlescope.native.kernel import LARGE
from saddlescope.optimize.recurrence import (
    CLIP,
    DRAWS,
    NOISE,
    SCHEDULE,
    Method,
    Recurrence,
    parameter,
    recurrence_of,
)
from saddlescope.optimize.rules import read_schedule
from saddlescope.surfaces.landscape import Landscape
from saddlescope.surfaces.surface import Point, Surface, tape_of

RUNNING, DIVERGED, UNDEFINED = 0, 1, 2
FARTHEST = 1e100
LONGEST_SLICE = 1 << 16
_ROW_BITS = np.uint64((1 << 20) - 1)
ONE_LANE = 16
"""An instruction of a path costs as much time as this many of a map."""


def status(landscape: Landscape) -> Node:
    """Why a run must stop at the point where it is, or RUNNING."""
    near = reduce(Node.__and__, (abs(axis) <= FARTHEST for axis in landscape.position))
    finite = where(abs(landscape.loss) < math.inf, RUNNING, DIVERGED)
    inside = finite if landscape.outside.fixed else where(landscape.outside, UNDEFINED, finite)
    return where(near, inside, DIVERGED)


class Slice(NamedTuple):
    steps: int
    feed: Floats | None
    rows: Floats | None
    order: Integers | None = None
    """With batches: which of the data's rows `rows` holds."""


def schedule_factors(schedule: str, t: Floats, steps: int) -> Floats:
    factors = np.broadcast_to(tape_of(read_schedule(schedule).graph).values({"t": t, "steps": steps})[0], t.shape)
    if not np.isfinite(factors).all():
        raise InputError("schedule_undefined", field="schedule", step=int(t[~np.isfinite(factors)][0]))
    return factors


@dataclass
class Job:
    surface: Surface
    rule: str
    params: Mapping[str, float]
    start: Point
    steps: int
    schedule: str | None = None
    clip: float | None = None
    noise: float = 0.0
    batch: int | None = None
    """Fewer rows than the data has, or None."""
    shuffle: bool = True
    seed: int = 0
    walker: Any = field(default=None, init=False, repr=False)
    """Kept by `runs.follow`: preparing a short run takes longer than making it."""

    @cached_property
    def recurrence(self) -> Recurrence:
        method = Method(self.rule, self.schedule is not None, self.clip is not None, self.noise > 0)
        return recurrence_of(self.surface.landscape, method)

    @cached_property
    def uniforms(self) -> dict[str, float]:
        params = {parameter(name).name: value for name, value in self.params.items()}
        return self.surface.uniforms | params | {CLIP.name: self.clip or 0.0, NOISE.name: self.noise}

    @cached_property
    def feed(self) -> tuple[Node, ...]:
        draws = DRAWS[: self.surface.dimension] if self.noise else ()
        return (*((FIRST_ROW, ROW_COUNT) if self.batch else ()), *draws, *((SCHEDULE,) if self.schedule else ()))

    @property
    def rows_per_step(self) -> int:
        return self.batch or (len(self.surface.rows) if self.surface.rows else 1)

    @property
    def updates_per_epoch(self) -> int:
        return math.ceil(len(self.surface.rows) / self.batch) if self.surface.rows and self.batch else 1

    @cached_property
    def step_cost(self) -> int:
        return self.recurrence.cost * self.rows_per_step

    @cached_property
    def path_work(self) -> float:
        shuffling = len(self.surface.rows) if self.surface.rows else 0
        compiling = 5e5 * self.recurrence.cost if self.recurrence.cost > LARGE else 0
        return (self.steps + 1) * self.step_cost * max(2, ONE_LANE / self.rows_per_step) + shuffling + compiling

    def initial_state(self, names: list[Node]) -> list[float]:
        ones = self.recurrence.ones
        return [*self.start, *(float(name in ones) for name in names[len(self.start) :])]

    def slices(self, passes: int, longest: int = LONGEST_SLICE) -> Iterable[Slice]:
        """The same random numbers for every run of a scene, however the passes are cut."""
        if passes <= longest and not self.feed and not self.surface.rows:
            return [Slice(passes, None, None)] * bool(passes)
        return self._fed_slices(passes, max(1, min(longest, LONGEST_SLICE)))

    def _fed_slices(self, passes: int, longest: int) -> Iterator[Slice]:
        noise = np.random.RandomState(np.random.PCG64([self.seed, 0])) if self.noise else None
        done = 0
        for stretch in self._stretches(passes):
            for first in range(0, stretch.steps, longest):
                count = min(longest, stretch.steps - first)
                columns = [] if stretch.feed is None else [stretch.feed[first : first + count]]
                if noise:
                    columns.append(noise.standard_normal((count, self.surface.dimension)))
                if self.schedule:  # the pass after the last step only looks at the end point
                    t = np.minimum(np.arange(done + 1.0, done + count + 1), max(self.steps, 1))
                    columns.append(schedule_factors(self.schedule, t, max(self.steps, 1))[:, None])
                done += count
                columns = [np.hstack(columns)] if len(columns) > 1 else columns
                feed = np.require(columns[0], requirements=["C", "W"]) if columns else None
                yield Slice(count, feed, stretch.rows, stretch.order)

    def _stretches(self, passes: int) -> Iterator[Slice]:
        """Whole epochs at a time, with their rows in the order of use."""
        rows, batch = self.surface.rows, self.batch
        if not (rows and batch):
            yield Slice(passes, None, rows.padded if rows else None)
            return
        n, stream = len(rows), np.random.PCG64([self.seed, 1])
        firsts, looking = np.arange(0.0, n, batch), passes > self.steps
        passes -= looking
        while passes:
            epochs = min(math.ceil(passes / len(firsts)), math.ceil(LONGEST_SLICE / 2 / n))
            steps = min(passes, epochs * len(firsts))
            feed = np.empty((epochs, len(firsts), 2))
            feed[..., 0], feed[..., 1] = n * np.arange(epochs)[:, None] + firsts, np.minimum(batch, n - firsts)
            # Sorting random keys, with the row in their low bits, needs only the raw stream.
            keys = stream.random_raw((epochs, n)) if self.shuffle else np.zeros((epochs, n), np.uint64)
            keys &= ~_ROW_BITS
            keys |= np.arange(n, dtype=np.uint64)
            keys.sort()
            keys &= _ROW_BITS
            used = np.append(keys.ravel()[: steps * batch].view(np.int64), np.zeros(WIDTH, np.int64))
            passes -= steps
            yield Slice(steps, feed.reshape(-1, 2), rows.padded.take(used, axis=1), used)
        if looking:  # at the end point, which needs no new shuffle
            yield Slice(1, np.array([[0.0, batch]]), rows.padded)
