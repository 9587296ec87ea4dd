"""Why a run stopped where it did, with the evidence."""

import math
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from saddlescope.analysis.motion import Motion, length, lengths
from saddlescope.arrays import Floats
from saddlescope.critical.bounds import UNDERFLOW, Bounds
from saddlescope.critical.convex import lowest_point
from saddlescope.critical.isolated import roundest
from saddlescope.critical.local import find_roots, kind_of
from saddlescope.critical.results import Kind
from saddlescope.critical.rings import read_ring
from saddlescope.formula.reader import read_formula
from saddlescope.optimize.job import DIVERGED, FARTHEST, UNDEFINED, Job
from saddlescope.optimize.optimizers import BY_RULE, OPTIMIZERS
from saddlescope.optimize.runs import Track, follow, path_work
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

    def values(self, error: float) -> dict[str, object]:
        place = roundest(self.place, np.full(len(self.place), error))
        digits = 4 if abs(place).max() < 1e6 * error else 5
        return {"kind": Message(f"kind.{self.kind}"), "place": tuple(float(f"{value:.{digits}g}") for value in place)}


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
    if path_work(safe) > _EXTRA_WORK / 10:
        return target
    return _target(job.surface, follow(safe).points[:, -1], scale) or target


def _keeps_growing(track: Track, growth: float) -> bool:
    """A run that leaves a saddle or a plateau grows geometrically too, but only for a while: look ahead."""
    longer = replace(track.job, steps=10 * track.job.steps + 2_000)
    if longer.schedule or path_work(longer) > _EXTRA_WORK:
        return track.job.steps * math.log(growth) > math.log(100)
    ahead = follow(longer, 2)
    steady = growth**0.7 < Motion(ahead.points).growth() < growth**1.4
    return ahead.status == DIVERGED or (steady and longer.steps * math.log(growth) > math.log(100))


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


def _settled(motion: Motion, target: Target, tolerance: float, limit: float | None) -> Verdict | None:
    distances = motion.distances(target.place)
    exact = distances[-1] <= 1e-6 * tolerance and (len(distances) < 3 or distances[-2] > 100 * tolerance)
    if not (exact or distances[-3:].max() <= tolerance) or target.kind == "unknown":
        return None
    outside = np.flatnonzero(distances > tolerance)
    step = int(outside[-1]) + 1 if len(outside) else 0
    key = "verdict.settled" if step > 1 else f"verdict.settled_{step}"
    return Verdict(target.kind, Message(key, steps=step, **target.values(tolerance / 100)), step, limit)


def judge(track: Track) -> Verdict:
    job, motion = track.job, Motion(track.points)
    surface, end = job.surface, track.points[:, -1]
    if track.status == UNDEFINED:
        step = track.points.shape[1] - 1
        return Verdict("undefined", Message("verdict.undefined" if step else "verdict.undefined_start", step=step))
    if track.status == DIVERGED:
        return _diverged(track, 0.0)
    growth = motion.growth() if motion.tail_span > SETTLED * motion.span else 0.0
    if growth and _keeps_growing(track, growth):
        return _diverged(track, growth)
    scale = motion.span if motion.span > 1e-6 * length(end) else max(length(end), 1.0) * 1e-2
    swinging = motion.tail_span > SETTLED * motion.span and motion.oscillates()
    target = _target(surface, motion.tail.mean(axis=1) if swinging else end, scale)
    tolerance = SETTLED * motion.span + 1e-12 * length(end) + 1e-100
    if target is None and (swinging or motion.tail_span <= tolerance):
        target = _kink(surface, motion, scale)
    limit = _lr_limit(job, target)
    if target and (verdict := _settled(motion, target, tolerance, limit)):
        return verdict
    gap = length(end - target.place) if target else np.inf
    if swinging:
        if target and target.kind != "saddle" and gap <= 1.5 * motion.tail_span:
            jitter = float(lengths(motion.tail - target.place[:, None]).max())
            return Verdict(
                "oscillating",
                Message("verdict.jitters", size=_rough(jitter), **target.values(jitter / 30)),
                None,
                limit,
            )
        return Verdict("oscillating", Message("verdict.bounces", slope=_rough(track.grad_norm[-1])), None, limit)
    slope = float(track.grad_norm[-1])
    with np.errstate(all="ignore"):
        stalled = _on_plateau(surface, motion, target is not None, slope / (float(track.grad_norm.max()) or 1.0))
    if stalled:
        return Verdict("plateau", Message("verdict.plateau", slope=_rough(slope)))
    if target and target.kind == "minimum":
        return Verdict(
            "moving", Message("verdict.approaching", gap=_rough(gap), **target.values(gap / 1e3 + 1e-100)), None, limit
        )
    if target and gap < 0.2 * scale:
        return Verdict("moving", Message("verdict.passing", gap=_rough(gap), **target.values(gap / 1e3 + 1e-100)))
    return Verdict("moving", Message("verdict.moving", step=_rough(motion.last_step), slope=_rough(slope)))
