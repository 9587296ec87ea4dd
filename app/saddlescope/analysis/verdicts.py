"""Why a run stopped where it did, with the evidence."""

import math
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from saddlescope.analysis.motion import Motion, length, lengths
from saddlescope.arrays import Floats
from saddlescope.critical.bounds import UNDERFLOW, Bounds
from saddlescope.critical.convex import lowest_point
from saddlescope.critical.local import find_roots, kind_of
from saddlescope.critical.results import Kind
from saddlescope.critical.rings import read_ring
from saddlescope.formula.reader import read_formula
from saddlescope.optimize.job import DIVERGED, FARTHEST, UNDEFINED, Job
from saddlescope.optimize.optimizers import BY_RULE, OPTIMIZERS
from saddlescope.optimize.runs import Track, follow
from saddlescope.surfaces.jets import jet, newton
from saddlescope.surfaces.surface import Surface, tape_of
from saddlescope.text import Message

Name = Literal["minimum", "saddle", "maximum", "plateau", "oscillating", "moving", "undefined", "diverged"]
SETTLED = 1e-3
"""A run has settled when it stays this near a critical point, as a share of the ground it covered."""
_EXTRA_WORK = 3e8


@dataclass(frozen=True)
class Verdict:
    name: Name
    reason: Message
    settled_at: int | None = None
    lr_limit: float | None = None
    """The learning rate above which the minimum that it heads for is unstable."""


class Target(NamedTuple):
    place: Floats
    kind: Kind
    curvature: float | None
    """The largest eigenvalue, at a minimum that has one."""

    def words(self, motion: Motion) -> dict[str, object]:
        """Four digits, and zero for what is only the error of finding it."""
        noise = 1e-6 * np.ptp(motion.points, axis=1) + 1e-12 * motion.span
        place = tuple(0.0 if abs(x) <= least else float(f"{x:.4g}") for x, least in zip(self.place, noise, strict=True))
        return {"kind": Message(f"kind.{self.kind}"), "place": place}


def _rough(value: float) -> float:
    return float(f"{value:.2g}")


def _target(surface: Surface, point: Floats, scale: float) -> Target | None:
    roots = find_roots(surface, point[None], scale)
    kind = kind_of(surface, roots, 0, 0.01 * scale) if roots.converged[0] else None
    top = float(roots.at.eigenvalues[0, -1])
    curvature = top if kind == "minimum" and roots.steady[0, -1] and top > 0 else None
    return Target(roots.at.point[0], kind, curvature) if kind else None


def _kink(surface: Surface, motion: Motion, scale: float) -> Target | None:
    """Newton's method can't find a kink, but a ring around the run's last steps shows one."""
    radii = np.full(surface.dimension, 2 * motion.tail_span + 1e-6 * scale)
    centre = motion.tail.min(axis=1) / 2 + motion.tail.max(axis=1) / 2
    if not surface.landscape.may_kink or read_ring(Bounds(surface), centre, radii).kind != "minimum":
        return None
    return Target(lowest_point(surface, centre, radii, 60), "minimum", None)


def _lr_limit(job: Job, target: Target | None) -> float | None:
    optimizer = BY_RULE.get(job.rule)
    if not (optimizer and optimizer.stable and target and target.curvature) or job.schedule or job.clip or job.batch:
        return None
    product = tape_of(read_formula(optimizer.stable, ("beta",)).graph).values(job.params)[0]
    return float(product / target.curvature) if 0 <= job.params.get("beta", 0) < 1 else None


def _downhill_minimum(job: Job, scale: float) -> Target | None:
    """The minimum that a run would have reached with a safe learning rate."""
    target = _target(job.surface, np.array(job.start), scale)
    steepest = abs(jet(job.surface, [job.start]).eigenvalues).max()
    if not 0 < steepest < np.inf:
        return target
    safe = Job(job.surface, OPTIMIZERS["gd"].rule, {"lr": 0.3 / float(steepest)}, job.start, 1_000)
    if safe.path_work > _EXTRA_WORK / 10:
        return target
    return _target(job.surface, follow(safe).points[:, -1], scale) or target


def _keeps_growing(track: Track, growth: float) -> bool:
    """A run that leaves a saddle or a plateau grows geometrically too, but only for a while: look ahead."""
    longer = replace(track.job, steps=10 * track.job.steps + 2_000)
    if longer.schedule or longer.path_work > _EXTRA_WORK:
        moves = lengths(np.diff(track.points))
        return bool(moves[-2:].max() > 100 * moves[: len(moves) // 4 + 1].max())
    ahead = follow(longer, 2)
    steady = growth**0.9 < Motion(ahead.points).growth() < growth**1.1
    return ahead.status == DIVERGED or (steady and longer.steps * math.log(growth) > 1)


def _diverged(track: Track, growth: float) -> Verdict:
    job, last = track.job, track.points.shape[1] - 1
    first_step = length(track.points[:, min(1, last)] - job.start)
    scale = min(first_step, 1e3 * length(np.array(job.start))) or 1.0
    limit = _lr_limit(job, _downhill_minimum(job, scale)) if job.rule in BY_RULE and BY_RULE[job.rule].stable else None
    if limit and job.params["lr"] > limit:
        key = "diverged_gd" if job.rule == OPTIMIZERS["gd"].rule else "diverged_limit"
        reason = Message(f"verdict.{key}", lr=job.params["lr"], limit=limit)
    elif growth:
        reason = Message("verdict.diverged_growing", factor=growth)
    elif abs(track.points[:, -1]).max() > FARTHEST or not np.isfinite(track.loss[-1]):
        reason = Message("verdict.diverged_overflow", step=last)
    else:
        reason = Message("verdict.diverged_nan", step=last + 1)
    return Verdict("diverged", reason, None, limit)


def _on_plateau(surface: Surface, motion: Motion, heading: bool, slope_ratio: float) -> bool:
    """Stalled, on ground whose slope dies away like an exponential: a small learning rate alone isn't that."""
    end = motion.points[:, -1]
    here = jet(surface, end)
    slope, reach = length(here.gradient[0]), float(here.step[0])
    if slope < UNDERFLOW:
        return motion.last_step <= SETTLED * motion.span
    if not motion.tail_span < 0.35 * reach < np.inf:
        return False
    angles = np.linspace(0, 2 * np.pi, 16, endpoint=False)
    circle = np.array([np.cos(angles), np.sin(angles)]).T[:, : len(end)]
    distances = np.repeat([3 * reach, 6 * reach, 12 * reach], len(circle))
    around = jet(surface, end + distances[:, None] * np.tile(circle, (3, 1)))
    expected = slope + abs(here.eigenvalues).max() * distances
    if ((lengths(around.gradient.T) > 30 * expected) & (around.loss < here.loss)).any():
        return True  # lower down, it is far steeper than the curvature here suggests
    further = newton(surface, end, 12)
    fades = length(further.gradient[0]) < 1e-3 * slope and further.step[0] > 0.1 * reach
    return not heading and bool(fades) and (slope_ratio < 0.05 or motion.span < reach)


def _settled_at(motion: Motion, target: Target, tolerance: float, swinging: bool) -> int | None:
    """Being near is not enough: a long first fall makes anything near. It must be closing the gap."""
    distances = motion.distances(target.place)
    gap, leaving = distances[-1], distances[-1] > distances[-motion.tail.shape[1] : -1].max(initial=-1.0)
    exact = gap <= 1e-5 * tolerance + 1e-12 * length(target.place) and not swinging
    closing = gap <= 10 * motion.tail_span and not (leaving and target.kind != "minimum")
    if not (exact or (closing and distances[-3:].max() <= tolerance)):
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
    if motion.last_step <= 1e-10 * motion.span and motion.points.shape[1] > 1:
        return Message("verdict.held", slope=_rough(slope))
    if target:
        first, gap = lengths(motion.tail[:, [0, -1]] - target.place[:, None])
        # Newton's method may jump anywhere: name a point only if the run is beside it or heads for it.
        if gap < 0.2 * motion.span or (target.kind == "minimum" and first - gap > 0.1 * motion.tail_span):
            key = "approaching" if target.kind == "minimum" else "passing"
            return Message(f"verdict.{key}", gap=_rough(gap), **target.words(motion))
    return Message("verdict.moving", step=_rough(motion.last_step), slope=_rough(slope))


def judge(track: Track) -> Verdict:
    job, motion = track.job, Motion(track.points)
    surface, end, slope = job.surface, track.points[:, -1], float(track.grad_norm[-1])
    if track.status == UNDEFINED:
        step = track.points.shape[1] - 1
        return Verdict("undefined", Message("verdict.undefined" if step else "verdict.undefined_start", step=step))
    if track.status == DIVERGED:
        return _diverged(track, 0.0)
    lively = motion.tail_span > SETTLED * motion.span
    growth = motion.growth() if lively else 0.0
    if growth and _keeps_growing(track, growth):
        return _diverged(track, growth)
    scale = motion.span if motion.span > 1e-6 * length(end) else max(length(end), 1.0) * 1e-2
    swinging = lively and motion.oscillates()
    target = _target(surface, motion.tail.mean(axis=1) if swinging else end, scale)
    if target is None and (swinging or not lively):
        target = _kink(surface, motion, scale)
    limit, tolerance = _lr_limit(job, target), SETTLED * motion.span + 1e-12 * length(end) + 1e-100
    arrival = _settled_at(motion, target, tolerance, swinging) if target else None
    if target and target.kind != "unknown" and arrival is not None:
        key = "verdict.settled" if arrival > 1 else f"verdict.settled_{arrival}"
        return Verdict(target.kind, Message(key, steps=arrival, **target.words(motion)), arrival, limit)
    if swinging:
        return Verdict("oscillating", _swinging(motion, target, slope), None, limit)
    with np.errstate(all="ignore"):
        stalled = _on_plateau(surface, motion, target is not None, slope / (float(track.grad_norm.max()) or 1.0))
    if stalled:
        return Verdict("plateau", Message("verdict.plateau" if slope else "verdict.flat", slope=_rough(slope)))
    return Verdict("moving", _moving(motion, target, slope), None, limit)
