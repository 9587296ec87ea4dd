"""Many runs at once, in vector lanes on every core. Each ends exactly where its path would."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial, reduce
from typing import Literal, NamedTuple

import numpy as np

from saddlescope.arrays import Floats, Mask
from saddlescope.cache import cached
from saddlescope.formula.graph import ZERO, Node, apply, named, where
from saddlescope.formula.intervals import Interval
from saddlescope.native.kernel import BLOCK, Kernel, Program, kernel_bytes
from saddlescope.optimize.feeds import Slice
from saddlescope.optimize.inputs import STEP, parameter
from saddlescope.optimize.recurrence import STOPPED, Recurrence
from saddlescope.optimize.rule_runner import RuleRunner, status
from saddlescope.optimize.trajectory import FARTHEST
from saddlescope.surfaces.formula_surface import SLICE, FormulaSurface, tape_of
from saddlescope.work import CORES, in_parallel

MOST_STATE = 2_000_000
"""Numbers of state in memory at one time."""
ALARM, SINCE, GOAL = named("@alarm"), named("@since"), named("@goal")
ANCHORS, RADII = (named("@anchor0"), named("@anchor1")), (named("@radius0"), named("@radius1"))


@dataclass(frozen=True)
class Watch:
    """What counts as having arrived: staying within `radii` of one place, or at a loss of `goal` or less."""

    radii: tuple[float, ...] = ()
    goal: float = 0.0
    period: int = 1
    """Steps between two looks."""

    @property
    def kind(self) -> Literal["place", "goal"]:
        return "place" if self.radii else "goal"


class Ends(NamedTuple):
    points: Floats
    """A row for each axis and a column for each run."""
    failed: Mask
    """Diverged, or left the domain."""
    since: Floats
    """The last step at which the run was seen not to have arrived."""


@cached(kernel_bytes)
def _swarm_kernel(
    recurrence: Recurrence, feed: tuple[Node, ...], swept: tuple[Node, ...], kind: str, checked: bool
) -> Kernel:
    shape = recurrence.landscape
    # Unchecked, the alarm adds up squared distances: two instructions, and a NaN is never lost.
    alarm = (
        ALARM + status(shape) if checked else reduce(lambda total, x: apply("fma", x, x, total), shape.position, ALARM)
    )
    # Lanes that have all stopped are left early, so one that stopped short of the goal is noted as never there.
    now = where(STOPPED, parameter("steps"), STEP - 1) if recurrence.can_stop else STEP - 1
    watches = {SINCE: where(shape.loss <= GOAL, SINCE, now)}
    if kind == "place":
        places = list(zip(shape.position, ANCHORS, RADII, strict=False))
        left = reduce(Node.__or__, (abs(x - anchor) > radius for x, anchor, radius in places))
        watches = {SINCE: where(left, STEP - 1, SINCE)} | {anchor: where(left, x, anchor) for x, anchor, _ in places}
    updates = recurrence.updates | {name: name for name in swept} | {ALARM: alarm}
    stop = recurrence.updates.get(STOPPED, ZERO)
    return Kernel(Program(updates, (*shape.position, *swept, ALARM), watches, feed, stop=stop, kind="run"))


@cached(lambda _: 0)
def _safe_radius(surface: FormulaSurface) -> float:
    """Within this distance of the origin the loss is proved to be defined and finite."""
    shape, radii = surface.landscape, np.array([0, 1e6, 1e9, 1e12, 1e20, 1e35, 1e49, FARTHEST / 2])[:, None]
    ranges = {name: Interval(value, value) for name, value in surface.uniforms.items()}
    ranges |= dict.fromkeys(shape.axes, Interval(-radii, radii))
    if surface.rows:
        ranges |= {name: Interval([c.min()], [c.max()]) for name, c in surface.rows.columns().items()}
    loss, outside = tape_of(shape.loss, shape.outside).enclosures(ranges)
    return float(np.max(radii * ((loss.lo > -1e300) & (loss.hi < 1e300) & (outside.hi == 0))))


def _advance(
    runner: RuleRunner, starts: Floats, swept: Mapping[str, Floats], watch: Watch, checked: bool
) -> tuple[Floats, Floats, Floats]:
    names = tuple(map(parameter, swept))
    kernel = _swarm_kernel(runner.recurrence, runner.feed.names, names, watch.kind, checked)
    dimension, count = starts.shape
    row = {name: i for i, name in enumerate(kernel.state)}
    # A whole number of blocks, and rows that don't share cache sets.
    state = np.empty((len(row), -(-count // BLOCK) * BLOCK + BLOCK // 4))[:, : -BLOCK // 4]
    given = dict(zip([*runner.surface.landscape.position, *names], [*starts, *swept.values()], strict=True))
    given |= {anchor: start for anchor, start in zip(ANCHORS, starts, strict=False) if anchor in row}
    initial = np.array(runner.initial_state(kernel.state))[:, None]
    uniforms = runner.uniforms | {GOAL.name: watch.goal} | {r.name: v for r, v in zip(RADII, watch.radii, strict=False)}
    packed, ends = kernel.pack(uniforms), np.empty((dimension, state.shape[1]))

    def advance(piece: Slice, done: int, columns: slice) -> None:
        part, closing = state[:, columns], done + piece.steps > runner.steps
        if not done:
            part[:] = initial
            for name, values in given.items():
                part[row[name], : len(values[columns])] = values[columns]
        updates = piece.steps - 1 if closing else piece.steps
        if updates:
            kernel.run(part, updates, packed, feed=piece.feed, rows=piece.rows, period=watch.period)
        if closing:  # one more pass checks the end point
            ends[:, columns], since = part[:dimension], part[row[SINCE]].copy()
            kernel.run(part, 1, packed, feed=None if piece.feed is None else piece.feed[-1:], rows=piece.rows)
            part[row[SINCE]] = since

    block_steps = max(1, 8 * SLICE // (BLOCK * runner.step_cost))
    done = 0
    for piece in runner.feed.slices(runner.steps + 1, block_steps):
        span = BLOCK * max(1, min(block_steps // piece.steps, state.shape[1] // (BLOCK * 2 * CORES)))
        in_parallel(partial(advance, piece, done), [slice(i, i + span) for i in range(0, state.shape[1], span)])
        done += piece.steps
    return ends[:, :count], state[row[ALARM], :count], state[row[SINCE], :count].copy()


def run_swarm(runner: RuleRunner, starts: Floats, swept: Mapping[str, Floats], watch: Watch) -> Ends:
    """`starts` has a column for each run, and `swept` gives each run its own value of some parameters."""
    most = max(BLOCK, MOST_STATE // (len(runner.recurrence.updates) + 6))
    if starts.shape[1] > most:
        cuts = [slice(first, first + most) for first in range(0, starts.shape[1], most)]
        parts = [run_swarm(runner, starts[:, cut], {k: v[cut] for k, v in swept.items()}, watch) for cut in cuts]
        return Ends(*(np.concatenate(arrays, axis=-1) for arrays in zip(*parts, strict=True)))
    radius = _safe_radius(runner.surface)
    checked = radius < 1e6 * max(1.0, starts.max(), -starts.min())
    points, alarm, since = _advance(runner, starts, swept, watch, checked)
    failed = ~(alarm == 0) if checked else ~(alarm < radius**2)
    if not checked and failed.any():  # some went far out: unless they stayed there, look again with every check
        again = np.flatnonzero(failed & (abs(points) <= FARTHEST).all(axis=0))
        if len(again):
            others = {name: values[again] for name, values in swept.items()}
            failed[again] = ~(_advance(runner, starts[:, again], others, watch, True)[1] == 0)
    return Ends(points, failed, since)
