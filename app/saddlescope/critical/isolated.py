"""Degenerate points and kinks: what the small clusters of open boxes hold."""

import math

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.critical import boxes as bx
from saddlescope.critical.bounds import Bounds
from saddlescope.critical.results import CriticalPoint, point_from
from saddlescope.critical.rings import Ring, read_ring

WIDEST = 0.06
"""In units of the view: a larger cluster or ring says nothing about one point."""
SPECK = 1e-11
"""In units of the view: the radius of the box that stands for one place."""
_PLACE_ERROR = 2e-3
"""In units of the view: twice what a point by evidence may be off."""


def roundest(centre: Floats, reach: Floats) -> Floats:
    """The point with the fewest digits among those that the evidence can't tell apart."""

    def shortest(value: float, error: float) -> float:
        digits = -math.floor(math.log10(error))
        return next(
            (near for cut in (digits - 2, digits - 1) if abs((near := round(value, cut)) - value) <= error), value
        )

    return np.array([shortest(float(value), float(error)) for value, error in zip(centre, reach, strict=True)])


def ring_around(bounds: Bounds, centre: Floats, scale: Floats, radius: float, clear: float) -> tuple[Ring, float]:
    """The smallest ring from `radius` up to `clear` on which no slope is lost in rounding, and its radius."""
    ring = read_ring(bounds, centre, radius * scale)
    while not ring.strict and radius < clear:
        wider = read_ring(bounds, centre, min(4 * radius, clear) * scale)
        if ring.kind and not wider.kind:
            break
        ring, radius = wider, min(4 * radius, clear)
    return ring, radius


def is_bounded(bounds: Bounds, centre: Floats, radii: Floats) -> bool:
    return bool(np.isfinite(bounds.over([bounds.landscape.loss], bx.around(centre, radii)[None])).all())


def jumps(bounds: Bounds, centre: Floats, radii: Floats) -> bool:
    """Whether the loss varies as much in a box as in one that is a hundred times its size."""
    if not bounds.landscape.may_jump:
        return False
    lo, hi = bounds.over([bounds.landscape.loss], bx.around(centre, np.outer([1, 100], radii)))
    near, far = (hi - lo)[:, 0]
    return bool(near > max(0.5 * far, 1e-12 * abs(hi[0, 0])))


def on_a_curve(bounds: Bounds, centre: Floats, radii: Floats) -> bool:
    """Whether Newton's method finds singular points all along a ring's way in. It never stops so near a lone one."""
    angles = np.linspace(0, 2 * np.pi, 16, endpoint=False) + 0.1
    ring = centre + radii * np.column_stack([np.cos(angles), np.sin(angles)])[:, : len(centre)]
    at = bounds.surface.newton(ring, 150)
    distances = np.linalg.norm((at.point - centre) / radii, axis=1)
    singular = abs(at.eigenvalues).min(axis=1) <= 1e-6 * abs(at.eigenvalues).max(axis=1)
    ends = at.point[(distances > 0.3) & (distances < 2) & singular]
    ends = ends[bounds.may_vanish(ends, 1e-13 * radii) & bounds.in_range(ends)]
    return len(ends) >= 2 and bounds.may_be_on_a_curve(ends[:: 1 + len(ends) // 4], 1e-3 * radii)


def isolated_point(bounds: Bounds, box: Floats, scale: Floats, others: Floats) -> tuple[CriticalPoint | None, Floats]:
    """The critical point in `box`, if any, and the radii of the ring that was read. `others` are known points."""
    surface = bounds.surface
    size = max(float((bx.widths(box) / scale).max()), float((1e4 * np.spacing(abs(box)).max(axis=1) / scale).max()))
    centre = roundest(bx.centres(box), min(size, 2e-4) * scale / 2)
    here = surface.jet(centre)
    if size > WIDEST or not is_bounded(bounds, bx.centres(box), bx.widths(box) / 2) or not np.isfinite(here.loss[0]):
        return None, size * scale  # a pole, a hole or an edge of the domain
    if jumps(bounds, centre, size * scale):
        return None, size * scale
    clear = min(WIDEST * 2, 0.8 * np.linalg.norm((others - centre) / scale, axis=1).min(initial=1.0))
    first = read_ring(bounds, centre, min(2 * size, clear) * scale)
    ring, radius = (first, min(2 * size, clear))
    if not first.strict:
        ring, radius = ring_around(bounds, centre, scale, radius, clear)
    if ring.kind is None or not is_bounded(bounds, centre, radius * scale):
        return None, radius * scale
    if size < 1e-6 and first.steepness > 0.3 * read_ring(bounds, centre, 2 * size * 64 * scale).steepness > 0:
        found = ring.strict and ring.kind != "saddle"
        return point_from(here, 0, ring.kind, "kink", has_hessian=False) if found else None, radius * scale
    exists = (ring.strict and ring.encloses) or size < 1e-10
    if not exists:
        end = surface.newton(centre, 100).point
        near = (abs(end - centre) <= radius * scale).all()
        exists = bool(near and bounds.may_vanish(end, 1e-9 * size * scale)[0])
    if not exists or (len(centre) == 2 and on_a_curve(bounds, centre, np.clip(8 * radius, 1e-5, clear) * scale)):
        return None, radius * scale
    kind = ring.kind if ring.decides else "unknown"
    ways = np.vstack([here.eigenvectors[0], -here.eigenvectors[0]])
    beside = centre + ways * _PLACE_ERROR / np.linalg.norm(ways / scale, axis=1, keepdims=True)
    if kind in ("minimum", "maximum") and radius > _PLACE_ERROR and bounds.is_passed(centre, beside, kind):
        return None, radius * scale  # the loss goes on falling, too gently for doubles
    return point_from(here, 0, kind, "nearby", has_hessian=bounds.has_hessian(centre)), radius * scale


def point_at(bounds: Bounds, place: Floats, scale: Floats, others: Floats | None = None) -> CriticalPoint | None:
    """Like `isolated_point`, where the place is already known."""
    others = np.empty((0, len(place))) if others is None else others
    return isolated_point(bounds, bx.around(place, SPECK * scale), scale, others)[0]
