"""Why a run stopped where it did, with the evidence."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from saddlescope.analysis.motion import Motion, length, lengths
from saddlescope.analysis.plateaus import on_plateau
from saddlescope.arrays import Floats, rounded
from saddlescope.critical.local import find_roots, kind_of, kinked_minimum
from saddlescope.critical.results import Kind
from saddlescope.optimize.trajectory import FARTHEST, Runner, Stability, Status, Trajectory
from saddlescope.surfaces.objective import Objective
from saddlescope.text import Message

Name = Literal["minimum", "saddle", "maximum", "plateau", "oscillating", "moving", "undefined", "diverged"]

SETTLED = 1e-3
"""A run has settled when it stays this near a critical point, as a share of the span that it covered."""
_FINDING_ERROR = 1e-6
"""A coordinate below this share of the run's extent is only the error of finding the point."""
_ROUNDING = 1e-12
"""Places closer than this share of their distance from the origin can't be told apart."""
_AT_REST = 1e-10
"""A step below this share of the span is no step."""
_RING = 0.01
"""The radius on which a degenerate point is classed, as a share of the run's scale."""
_EXTRA_WORK = 3e8
"""What a verdict may spend on running again."""
_SAFE_PRODUCT = 0.3
"""A rate times the largest curvature at which gradient descent is well inside its limit of 2."""
_RUNAWAY = 100
"""Without a look ahead, steps that have grown by this factor count as divergence."""
_SHOWN_DIGITS = 2
"""Of a distance or slope in a sentence."""


@dataclass(frozen=True)
class Verdict:
    name: Name
    reason: Message
    settled_at: int | None = None
    lr_limit: float | None = None
    """The learning rate above which the minimum that it heads for is unstable."""


class Target(NamedTuple):
    """The critical point that a run is at, or heads for."""

    place: Floats
    kind: Kind
    curvature: float | None
    """The largest eigenvalue, at a minimum that has one."""

    def words(self, motion: Motion) -> dict[str, object]:
        """The values for a sentence that names it."""
        errors = _FINDING_ERROR * np.ptp(motion.points, axis=1) + _ROUNDING * motion.span
        place = tuple(0.0 if abs(x) <= error else rounded(x, 4) for x, error in zip(self.place, errors, strict=True))
        return {"kind": Message(f"kind.{self.kind}"), "place": place}


def _rough(value: float) -> float:
    return rounded(value, _SHOWN_DIGITS)


def _target(objective: Objective, point: Floats, scale: float) -> Target | None:
    """The critical point to which Newton's method leads from `point`."""
    roots = find_roots(objective, point[None], scale)
    kind = kind_of(objective, roots, 0, _RING * scale) if roots.converged[0] else None
    if kind is None:
        return None
    top = float(roots.at.eigenvalues[0, -1])
    curved = kind == "minimum" and roots.steady[0, -1] and top > 0
    return Target(roots.at.point[0], kind, top if curved else None)


def _kink(objective: Objective, motion: Motion, scale: float) -> Target | None:
    """A minimum without a derivative, among the run's last steps."""
    centre = motion.tail.min(axis=1) / 2 + motion.tail.max(axis=1) / 2
    place = kinked_minimum(objective, centre, radius=2 * motion.tail_span + _FINDING_ERROR * scale)
    return None if place is None else Target(place, "minimum", None)


def _lr_limit(stability: Stability | None, target: Target | None) -> float | None:
    if stability is None or target is None or target.curvature is None:
        return None
    return stability.product / target.curvature


def _downhill_minimum(trajectory: Trajectory, objective: Objective, runner: Runner) -> Target | None:
    """The minimum that a run would have reached with a safe learning rate."""
    start = trajectory.points[:, 0]
    first_step = length(trajectory.points[:, min(1, trajectory.last_step)] - start)
    scale = min(first_step, 1e3 * length(start)) or 1.0  # the first step may already be huge
    nearest = _target(objective, start, scale)
    steepest = float(abs(objective.jet(start).eigenvalues).max())
    safe = runner.descent(rate=_SAFE_PRODUCT / steepest, steps=1_000) if 0 < steepest < math.inf else None
    if safe is None or safe.work > _EXTRA_WORK / 10:
        return nearest
    return _target(objective, safe.run().points[:, -1], scale) or nearest


def _keeps_growing(trajectory: Trajectory, growth: float, runner: Runner | None) -> bool:
    """A run that leaves a saddle or a plateau grows geometrically too, but only for a while, and downhill."""
    steps = 10 * trajectory.last_step + 2_000
    longer = runner.lengthened(steps) if runner else None
    if longer is None or longer.work > _EXTRA_WORK:
        moves = lengths(np.diff(trajectory.points))
        ran_away = moves[-2:].max() > _RUNAWAY * moves[: len(moves) // 4 + 1].max()
        climbs = trajectory.loss[-1] > trajectory.loss[:-1].max()
        return bool(ran_away or climbs)
    ahead = longer.run(loss_points=2)
    steady = growth**0.9 < Motion(ahead.points).growth() < growth**1.1
    return ahead.status == Status.DIVERGED or (steady and steps * math.log(growth) > 1)


def _diverged(trajectory: Trajectory, objective: Objective, runner: Runner | None, growth: float) -> Verdict:
    stability = runner.stability if runner else None
    limit = _lr_limit(stability, _downhill_minimum(trajectory, objective, runner)) if runner and stability else None
    if stability and limit and stability.rate > limit:
        key = "diverged_gd" if stability.product == 2 else "diverged_limit"
        reason = Message(f"verdict.{key}", lr=stability.rate, limit=limit)
    elif growth:
        reason = Message("verdict.diverged_growing", factor=growth)
    elif abs(trajectory.points[:, -1]).max() > FARTHEST or not np.isfinite(objective.loss(trajectory.points[:, -1])):
        reason = Message("verdict.diverged_overflow", step=trajectory.last_step)
    else:
        reason = Message("verdict.diverged_nan", step=trajectory.last_step + 1)
    return Verdict("diverged", reason, lr_limit=limit)


def _settled_at(motion: Motion, target: Target, swinging: bool) -> int | None:
    """The step from which the run stays at the target, or None if it has not settled there.

    After a long first fall the span is large, and so is the tolerance. So a run must either be on the target,
    or be within the tolerance and still move fast enough to close the gap.
    """
    tolerance = SETTLED * motion.span + _ROUNDING * length(motion.points[:, -1]) + 1 / FARTHEST
    distances = motion.distances(target.place)
    gap = distances[-1]
    on_it = not swinging and gap <= 1e-5 * tolerance + _ROUNDING * length(target.place)
    leaving = target.kind != "minimum" and gap > distances[-motion.tail.shape[1] : -1].max(initial=-1.0)
    closing = not leaving and gap <= 10 * motion.tail_span and distances[-3:].max() <= tolerance
    if not (on_it or closing):
        return None
    outside = np.flatnonzero(distances > tolerance)
    return int(outside[-1]) + 1 if len(outside) else 0


def _swinging(motion: Motion, target: Target | None, slope: float) -> Message:
    if target and target.kind == "minimum":
        distances = lengths(motion.tail - target.place[:, None])
        if distances[-1] <= 1.5 * motion.tail_span:
            return Message("verdict.jitters", size=_rough(distances.max()), **target.words(motion))
    return Message("verdict.bounces", slope=_rough(slope))


def _moving(motion: Motion, target: Target | None, slope: float) -> Message:
    if motion.last_move <= _AT_REST * motion.span and motion.points.shape[1] > 1:
        return Message("verdict.held", slope=_rough(slope))
    if target:
        # Newton's method may jump anywhere: name a point only if the run is beside it or heads for it.
        earlier_gap, gap = lengths(motion.tail[:, [0, -1]] - target.place[:, None])
        beside = gap < 0.2 * motion.span
        heading = target.kind == "minimum" and earlier_gap - gap > 0.1 * motion.tail_span
        if beside or heading:
            key = "approaching" if target.kind == "minimum" else "passing"
            return Message(f"verdict.{key}", gap=_rough(gap), **target.words(motion))
    return Message("verdict.moving", step=_rough(motion.last_move), slope=_rough(slope))


def _scale(motion: Motion) -> float:
    """The length by which nearness is judged: the run's span, unless it has hardly moved."""
    distance = length(motion.points[:, -1])
    return motion.span if motion.span > _FINDING_ERROR * distance else max(distance, 1.0) / 100


def judge(trajectory: Trajectory, objective: Objective, runner: Runner | None = None) -> Verdict:
    """How a trajectory on an objective ended, in any number of parameters.

    With the `runner` that made it, a doubtful divergence is settled by running longer, and a verdict gets the
    stability limit where the runner knows one.
    """
    if trajectory.status == Status.UNDEFINED:
        key = "undefined" if trajectory.last_step else "undefined_start"
        return Verdict("undefined", Message(f"verdict.{key}", step=trajectory.last_step))
    if trajectory.status == Status.DIVERGED:
        return _diverged(trajectory, objective, runner, growth=0.0)

    motion = Motion(trajectory.points)
    lively = motion.tail_span > SETTLED * motion.span
    growth = motion.growth() if lively else 0.0
    if growth and _keeps_growing(trajectory, growth, runner):
        return _diverged(trajectory, objective, runner, growth)

    swinging, scale = lively and motion.oscillates(), _scale(motion)
    target = _target(objective, motion.tail.mean(axis=1) if swinging else trajectory.points[:, -1], scale)
    if target is None and (swinging or not lively):
        target = _kink(objective, motion, scale)
    limit = _lr_limit(runner.stability if runner else None, target)
    if target and target.kind != "unknown" and (arrival := _settled_at(motion, target, swinging)) is not None:
        key = "settled" if arrival > 1 else f"settled_{arrival}"
        reason = Message(f"verdict.{key}", steps=arrival, **target.words(motion))
        return Verdict(target.kind, reason, settled_at=arrival, lr_limit=limit)

    slope = float(trajectory.grad_norm[-1])
    if swinging:
        return Verdict("oscillating", _swinging(motion, target, slope), lr_limit=limit)
    slope_left = slope / (float(trajectory.grad_norm.max()) or 1.0)
    if on_plateau(objective, motion, stopped=SETTLED, has_target=target is not None, slope_left=slope_left):
        return Verdict("plateau", Message("verdict.plateau" if slope else "verdict.flat", slope=_rough(slope)))
    return Verdict("moving", _moving(motion, target, slope), lr_limit=limit)
