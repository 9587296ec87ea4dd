"""Why a run stopped where it did, with the evidence: the first of `_CASES` that fits its ending."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np

from saddlescope.analysis.endings import FINDING_ERROR, ROUNDING, SETTLED, Ending, Target
from saddlescope.analysis.motion import Motion, length, lengths
from saddlescope.analysis.plateaus import on_plateau
from saddlescope.arrays import Finite, Floats, rounded
from saddlescope.fitting.digits import plain_place
from saddlescope.optimize.trajectory import FARTHEST, Runner, Status, Trajectory
from saddlescope.surfaces.formula_objective import FormulaObjective
from saddlescope.surfaces.formula_surface import FormulaSurface
from saddlescope.surfaces.objective import Objective
from saddlescope.text import Message

Name = Literal["minimum", "saddle", "maximum", "resting", "plateau", "oscillating", "moving", "undefined", "diverged"]

_DETOUR = 3
"""The way that a run came is its span, up to this many times the distance from its start to the point."""
_ON_IT = 1e-5
"""This share of that tolerance is no gap at all."""
_CLOSING = 10
"""A gap will be closed if it is no more than this many times what the last quarter covered."""
_AT_REST = 1e-6
"""A run is at rest when the travel that is left to it is below this share of its span."""
_NO_STEP = 1e-10
"""A step below this share of the span is no step."""
_SLOPE_STAYS = 0.05
"""A run that rests with this share of its steepest slope is held by its rule, not by the ground."""
_FLAT = 1e-6
"""A run that stops by itself is on flat ground if its gradient is below this."""
_BOTTOMLESS = 1e9
"""A run has found no bottom if it ends this many times as far out as it began, and as far below zero."""
_JITTER = 1.5
"""A run jitters around a point that is within this many times the span of its last quarter."""
_BESIDE, _HEADING = 0.2, 0.1
"""A sentence names a point within the first share of the span, or one that is neared by the second of the tail."""
_RUNAWAY = 100
"""Without a look ahead, steps that have grown by this factor count as divergence."""
_SHOWN_DIGITS = 2
"""Of a distance or slope in a sentence."""
_PLACE_DIGITS = 4


@dataclass(frozen=True)
class Verdict:
    name: Name
    reason: Message
    settled_at: int | None = None
    lr_limit: float | None = None
    """The learning rate above which the minimum that it heads for is unstable."""
    limit_at: tuple[Finite, ...] | None = None
    """That minimum."""
    minimum: tuple[Finite, ...] | None = None
    """The one that it is at or heads for, with all its digits."""


def _rough(value: float) -> float:
    return rounded(value, _SHOWN_DIGITS)


def _shown(ending: Ending, place: Floats) -> tuple[float, ...]:
    """A place without the error of finding it. One on the surface of a fit keeps the digits that its curve needs."""
    objective, extents = ending.objective, np.ptp(ending.motion.points, axis=1)
    surface = objective.surface if isinstance(objective, FormulaObjective) else objective
    if isinstance(surface, FormulaSurface) and surface.rows:
        return plain_place(surface, place, _PLACE_DIGITS)
    way = np.minimum(extents, _DETOUR * length(ending.start - place))
    errors = FINDING_ERROR * way + ROUNDING * length(ending.start)
    return tuple(0.0 if abs(x) <= error else rounded(x, _PLACE_DIGITS) for x, error in zip(place, errors, strict=True))


def _about_target(ending: Ending, key: str, **values: object) -> Message:
    assert ending.target
    kind, place = Message(f"kind.{ending.target.kind}"), _shown(ending, ending.target.place)
    return Message(f"verdict.{key}", kind=kind, place=place, **values)


def _lr_limit(ending: Ending, target: Target | None) -> float | None:
    return ending.stability.product / target.curvature if ending.stability and target and target.curvature else None


def _verdict(
    ending: Ending, name: Name, reason: Message, target: Target | None, settled_at: int | None = None
) -> Verdict:
    """With the stability limit at `target`, where the rule has one."""
    limit = _lr_limit(ending, target)
    minimum = tuple(target.place.tolist()) if target and target.kind == "minimum" else None
    if target is None or limit is None:
        return Verdict(name, reason, settled_at, minimum=minimum)
    return Verdict(name, reason, settled_at, limit, _shown(ending, target.place), minimum)


def _undefined(ending: Ending) -> Verdict | None:
    if ending.trajectory.status != Status.UNDEFINED:
        return None
    step = ending.trajectory.last_step
    return Verdict("undefined", Message("verdict.undefined" if step else "verdict.undefined_start", step=step))


def _tolerance(ending: Ending) -> float:
    way = min(ending.motion.span, _DETOUR * ending.distances[0] or math.inf)
    return SETTLED * way + ROUNDING * length(ending.end) + 1 / FARTHEST


def _on_target(ending: Ending) -> bool:
    assert ending.target
    return bool(ending.distances[-1] <= _ON_IT * _tolerance(ending) + ROUNDING * length(ending.target.place))


def _arrival(ending: Ending) -> int:
    outside = np.flatnonzero(ending.distances > _tolerance(ending))
    return int(outside[-1]) + 1 if len(outside) else 0


def _landed(ending: Ending) -> Verdict | None:
    """An exact line search divides 0 by 0 once it is there."""
    target = ending.target if ending.update_failed else None
    if not (target and target.kind != "unknown" and _on_target(ending)):
        return None
    reason = _about_target(ending, "landed", step=ending.trajectory.last_step)
    return _verdict(ending, target.kind, reason, target, _arrival(ending))


def _bottomless(ending: Ending) -> Verdict | None:
    """A search down an endless slope leaps as far as doubles let it, and then creeps or stops."""
    loss = ending.trajectory.loss
    if ending.trajectory.spent is None or ending.trajectory.status == Status.DIVERGED:
        return None
    far = length(ending.end) > _BOTTOMLESS * max(1.0, length(ending.start))
    if not (far and loss[-1] < -_BOTTOMLESS * max(1.0, abs(loss[0]))):
        return None
    found_one = ending.target and ending.target.kind == "minimum"
    return None if found_one else Verdict("diverged", Message("verdict.bottomless", loss=_rough(loss[-1])))


def _stopped(ending: Ending) -> Verdict | None:
    """By its rule: at a critical point, or where its search could make no progress."""
    if not ending.stopped:
        return None
    target, step = ending.target, ending.trajectory.last_step
    if target and target.kind != "unknown" and ending.distances[-1] <= _tolerance(ending):
        arrival = _arrival(ending)
        reason = _about_target(ending, "finished" if arrival > 1 else f"settled_{arrival}", steps=arrival, step=step)
        return _verdict(ending, target.kind, reason, target, arrival)
    flat = ending.slope <= _FLAT
    key = "verdict.at_jump" if ending.at_a_jump else "verdict.stopped_flat" if flat else "verdict.stalled"
    reason = Message(key, place=_shown(ending, ending.end), step=step, slope=_rough(ending.slope))
    return Verdict("plateau" if key == "verdict.stopped_flat" else "resting", reason)


def _grew_to_the_end(ending: Ending) -> bool:
    """For a run that can't be taken further: its moves grow, and it ends far faster or higher than before."""
    moves, loss = lengths(np.diff(ending.trajectory.points)), ending.trajectory.loss
    ran_away = moves[-2:].max() > _RUNAWAY * moves[: len(moves) // 4 + 1].max()
    return bool(ending.motion.growth() and (ran_away or loss[-1] > loss[:-1].max()))


def _keeps_growing(ending: Ending) -> bool:
    """A run that leaves a saddle or a plateau grows geometrically too, but only for a while, and downhill."""
    ahead, growth, loss = ending.longer, ending.growth, ending.trajectory.loss
    if ahead is None:
        return _grew_to_the_end(ending)
    later = Motion(ahead.points)
    swells = bool(later.swell()) and later.span > _RUNAWAY**2 * ending.motion.span
    blows_up = swells or ahead.status == Status.DIVERGED
    if not ending.motion.growth():
        return blows_up and bool(ending.motion.oscillates() or loss[-1] > loss[0])
    at_the_same_rate = growth**0.9 < later.growth() < growth**1.1
    return blows_up or (at_the_same_rate and ahead.last_step * math.log(growth) > 1)


def _diverged(ending: Ending) -> Verdict | None:
    stopped, last_step = ending.trajectory.status == Status.DIVERGED, ending.trajectory.last_step
    if not (stopped or (ending.growth and _keeps_growing(ending))):
        return None
    stability, rate = ending.stability, ending.runner.rate if ending.runner else None
    minimum = ending.downhill_minimum if stability else None
    limit = _lr_limit(ending, minimum)
    if rate is not None and rate < 0:
        reason = Message("verdict.diverged_uphill", lr=rate)
    elif stability and minimum and limit is not None and stability.rate > limit > 0:
        key = "verdict.diverged_gd" if stability.product == 2 else "verdict.diverged_limit"
        reason = Message(key, lr=stability.rate, limit=limit, place=_shown(ending, minimum.place))
    elif not stopped:
        reason = Message("verdict.diverged_growing", factor=ending.growth)
    elif ending.update_failed:
        reason = Message("verdict.diverged_nan", step=last_step + 1)
    else:
        reason = Message("verdict.diverged_overflow", step=last_step)
    return _verdict(ending, "diverged", reason, minimum)


def _settled(ending: Ending) -> Verdict | None:
    """A run must either be on the target, or be within the tolerance and still move fast enough to close the gap."""
    target, motion = ending.target, ending.motion
    if not target or target.kind == "unknown" or ending.slipping_off:
        return None
    distances = ending.distances
    leaving = target.kind != "minimum" and distances[-1] > distances[-motion.tail.shape[1] : -1].max(initial=-1.0)
    closing = distances[-1] <= _CLOSING * motion.tail_span and distances[-3:].max() <= _tolerance(ending)
    if not ((_on_target(ending) and not ending.swinging) or (closing and not leaving)):
        return None
    arrival = _arrival(ending)
    reason = _about_target(ending, "settled" if arrival > 1 else f"settled_{arrival}", steps=arrival)
    return _verdict(ending, target.kind, reason, target, arrival)


def _oscillating(ending: Ending) -> Verdict | None:
    if not ending.swinging:
        return None
    reason, motion = Message("verdict.bounces", slope=_rough(ending.slope)), ending.motion
    if ending.target and ending.target.kind == "minimum" and ending.distances[-1] <= _JITTER * motion.tail_span:
        reason = _about_target(ending, "jitters", size=_rough(ending.distances[-motion.tail.shape[1] :].max()))
    return _verdict(ending, "oscillating", reason, ending.target)


def _at_rest(ending: Ending) -> bool:
    motion = ending.motion
    stopped = motion.tail_span <= _NO_STEP * motion.span * motion.tail.shape[1]
    if motion.points.shape[1] == 1 or not (stopped or motion.travel_left() <= _AT_REST * motion.span):
        return False
    # Adam's steps can vanish for a long while after one huge gradient, and then come back.
    return ending.longer is None or length(ending.longer.points[:, -1] - ending.end) <= SETTLED * motion.span


def _resting(ending: Ending) -> Verdict | None:
    # A rule with a stability limit steps in proportion to the gradient. Along a narrow valley it creeps, but goes on.
    creeps = ending.stability and ending.motion.tail_span > 0 and not ending.at_a_jump
    if creeps or not _at_rest(ending):
        return None
    key = "verdict.at_jump" if ending.at_a_jump else "verdict.held"
    reason = Message(key, slope=_rough(ending.slope), place=_shown(ending, ending.end))
    if ending.runner and not ending.motion.span and (name := ending.runner.idle_state):
        reason = Message("page.stays_zero", name=name[:40])
    return _verdict(ending, "resting", reason, ending.target)


def _held_on_a_slope(ending: Ending) -> Verdict | None:
    held = ending.motion.span > 0 and (ending.slope_left >= _SLOPE_STAYS or ending.at_a_jump)
    return _resting(ending) if held else None


def _plateau(ending: Ending) -> Verdict | None:
    has_target, slope = ending.target is not None, ending.slope
    if not on_plateau(
        ending.objective, ending.motion, stopped=SETTLED, has_target=has_target, slope_left=ending.slope_left
    ):
        return None
    return Verdict("plateau", Message("verdict.plateau" if slope else "verdict.flat", slope=_rough(slope)))


def _moving(ending: Ending) -> Verdict:
    target, motion, rate = ending.target, ending.motion, ending.runner.rate if ending.runner else None
    reason = Message("verdict.moving", step=_rough(motion.last_move), slope=_rough(ending.slope))
    if rate is not None and rate < 0 and ending.trajectory.loss[-1] > ending.trajectory.loss[0]:
        reason = Message("verdict.uphill", lr=rate)
    elif target:
        # Newton's method may jump anywhere: name a point only if the run is beside it or heads for it.
        earlier_gap, gap = ending.distances[[-motion.tail.shape[1], -1]]
        heading = target.kind == "minimum" and earlier_gap - gap > _HEADING * motion.tail_span
        if heading or gap < _BESIDE * motion.span:
            reason = _about_target(ending, "approaching" if target.kind == "minimum" else "passing", gap=_rough(gap))
    return _verdict(ending, "moving", reason, target)


_CASES: tuple[Callable[[Ending], Verdict | None], ...] = (
    _undefined,
    _landed,
    _bottomless,
    _stopped,
    _diverged,
    _settled,
    _oscillating,
    _held_on_a_slope,
    _plateau,
    _resting,
)


def judge(trajectory: Trajectory, objective: Objective, runner: Runner | None = None) -> Verdict:
    """How a trajectory on an objective ended, in any number of parameters.

    With the `runner` that made it, a doubtful divergence is settled by running longer, and a verdict gets the
    stability limit where the runner knows one.
    """
    ending = Ending(trajectory, objective, runner)
    return next((verdict for case in _CASES if (verdict := case(ending))), None) or _moving(ending)
