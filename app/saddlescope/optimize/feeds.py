"""What each step of a rule is fed: its batch of rows, its noise and its schedule."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from saddlescope.arrays import Floats, Integers
from saddlescope.errors import InputError
from saddlescope.formula.graph import Node
from saddlescope.formula.rows import FIRST_ROW, ROW_COUNT
from saddlescope.native.emitter import WIDTH
from saddlescope.optimize.inputs import DRAWS, SCHEDULE
from saddlescope.optimize.rules import read_schedule
from saddlescope.optimize.settings import RuleSettings
from saddlescope.surfaces.formula_surface import tape_of
from saddlescope.surfaces.rows import Rows

LONGEST_SLICE = 1 << 16
_ROW_BITS = np.uint64((1 << 20) - 1)


class Slice(NamedTuple):
    """Some passes of a kernel, which it makes in one call."""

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


def _noise_stream(seed: int) -> np.random.RandomState:
    return np.random.RandomState(np.random.PCG64([seed, 0]))


def _shuffle_stream(seed: int) -> np.random.PCG64:
    return np.random.PCG64([seed, 1])


def _orders(stream: np.random.PCG64 | None, epochs: int, rows: int) -> Integers:
    """A row for each epoch. Sorting random keys, with the row in their low bits, needs only the raw stream."""
    keys = stream.random_raw((epochs, rows)) if stream else np.zeros((epochs, rows), np.uint64)
    keys &= ~_ROW_BITS
    keys |= np.arange(rows, dtype=np.uint64)
    keys.sort()
    keys &= _ROW_BITS
    return keys.view(np.int64)


def each_step(run: RuleSettings, rows: int, dimension: int) -> Iterator[tuple[Integers | None, Floats | None, float]]:
    """For a run on arrays: each step's rows, noise and schedule. They are those that a `Feed` gives a kernel."""
    noise, stream = _noise_stream(run.seed), _shuffle_stream(run.seed) if run.shuffle else None
    t, used = np.arange(1.0, run.steps + 1), None
    for step, factor in enumerate(schedule_factors(run.schedule, t, run.steps) if run.schedule else np.ones(run.steps)):
        if run.batch:
            if not (first := step % run.updates_per_epoch * run.batch):
                (order,) = _orders(stream, 1, rows)
            used = order[first : first + run.batch]
        yield used, run.noise * noise.standard_normal(dimension) if run.noise else None, factor


@dataclass(frozen=True, kw_only=True)
class Feed:
    steps: int
    rows: Rows | None
    batch: int | None
    shuffle: bool
    draws: int
    """Random numbers for each step."""
    schedule: str | None
    seed: int

    @cached_property
    def names(self) -> tuple[Node, ...]:
        """What each column of a slice's feed is."""
        batch = (FIRST_ROW, ROW_COUNT) if self.batch else ()
        schedule = (SCHEDULE,) if self.schedule else ()
        return (*batch, *DRAWS[: self.draws], *schedule)

    def slices(self, passes: int, longest: int = LONGEST_SLICE) -> Iterable[Slice]:
        """The first `passes` passes. Every run of a scene gets the same random numbers, however they are cut."""
        if 0 < passes <= longest and not self.names and not self.rows:
            return [Slice(passes, None, None)]
        return self._fed_slices(passes, max(1, min(longest, LONGEST_SLICE)))

    def _fed_slices(self, passes: int, longest: int) -> Iterator[Slice]:
        noise = _noise_stream(self.seed) if self.draws else None
        done = 0
        for stretch in self._stretches(passes):
            for first in range(0, stretch.steps, longest):
                count = min(longest, stretch.steps - first)
                columns = [] if stretch.feed is None else [stretch.feed[first : first + count]]
                if noise:
                    columns.append(noise.standard_normal((count, self.draws)))
                if self.schedule:  # the pass after the last step only looks at the end point
                    t = np.minimum(np.arange(done + 1.0, done + count + 1), max(self.steps, 1))
                    columns.append(schedule_factors(self.schedule, t, max(self.steps, 1))[:, None])
                done += count
                columns = [np.hstack(columns)] if len(columns) > 1 else columns
                feed = np.require(columns[0], requirements=["C", "W"]) if columns else None
                yield Slice(count, feed, stretch.rows, stretch.order)

    def _stretches(self, passes: int) -> Iterator[Slice]:
        """Whole epochs at a time, with their rows in the order of use."""
        rows, batch = self.rows, self.batch
        if not (rows and batch):
            yield Slice(passes, None, rows.padded if rows else None)
            return
        n, stream = len(rows), _shuffle_stream(self.seed)
        firsts, looking = np.arange(0.0, n, batch), passes > self.steps
        passes = min(passes, self.steps)
        while passes:
            epochs = min(math.ceil(passes / len(firsts)), math.ceil(LONGEST_SLICE / 2 / n))
            steps = min(passes, epochs * len(firsts))
            feed = np.empty((epochs, len(firsts), 2))
            feed[..., 0], feed[..., 1] = n * np.arange(epochs)[:, None] + firsts, np.minimum(batch, n - firsts)
            order = _orders(stream if self.shuffle else None, epochs, n).ravel()
            used = np.append(order[: steps * batch], np.zeros(WIDTH, np.int64))
            passes -= steps
            yield Slice(steps, feed.reshape(-1, 2), rows.padded.take(used, axis=1), used)
        if looking:  # at the end point, which needs no new shuffle
            yield Slice(1, np.array([[0.0, batch]]), rows.padded)
