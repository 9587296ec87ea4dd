"""Degenerate points and kinks: what the small clusters of open boxes hold."""

import math

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.critical import boxes as bx
from saddlescope.critical.bounds import Bounds
from saddlescope.critical.results import CriticalPoint, point_from
from saddlescope.critical.rings import read_ring
from saddlescope.formula.graph import walk

WIDEST = 0.06
"""In units of the view: a larger cluster or ring says nothing about one point."""


def roundest(centre: Floats, reach: Floats) -> Floats:
    """The point with the fewest digits among those that the evidence can't tell apart."""

    def shortest(value: float, error: float) -> float:
        digits = -math.floor(math.log10(error))
        return next(
            (near for cut in (digits - 2, digits - 1) if abs((near := round(value, cut)) - value) <= error), value
        )

    return np.array([shortest(float(value), float(error)) for value, error in zip(centre, reach, strict=True)])


def isolated_point(bounds: Bounds, box: Floats, scale: Floats, others: Floats) -> tuple[CriticalPoint | None, Floats]:
    """The critical point in `box`, if any, and the radii of the ring that was read. `others` are known points."""
    surface, shape = bounds.surface, bounds.landscape
    size = max(float((bx.widths(box) / scale).max()), float((1e4 * np.spacing(abs(box)).max(axis=1) / scale).max()))
    centre = roundest(bx.centres(box), min(size, 2e-4) * scale / 2)
    lo, hi = bounds.over([shape.loss], box[None])
    if size > WIDEST or not np.isfinite([lo, hi]).all() or not np.isfinite(surface.jet(centre).loss[0]):
        return None, size * scale  # a pole, a hole or an edge of the domain
    if any(node.op == "sign" for node in walk([shape.loss])):
        wider = bounds.over([shape.loss], bx.around(centre, 100 * size * scale)[None])
        if hi - lo > max(0.5 * (wider.hi - wider.lo), 1e-12 * abs(hi)):
            return None, size * scale  # a jump
    clear = min(WIDEST * 2, 0.8 * np.linalg.norm((others - centre) / scale, axis=1).min(initial=1.0))
    radius = min(2 * size, clear)
    first = ring = read_ring(bounds, centre, radius * scale)
    while not ring.strict and radius * 4 < clear:
        radius *= 4
        ring = read_ring(bounds, centre, radius * scale)
    if ring.kind is None:
        return None, radius * scale
    sharp = first.steepness > 0.3 * read_ring(bounds, centre, 2 * size * 64 * scale).steepness > 0 and size < 1e-6
    if sharp:
        found = ring.strict and ring.kind != "saddle"
        return point_from(surface.jet(centre), 0, ring.kind, "kink") if found else None, radius * scale
    exists = (ring.strict and ring.encloses) or size < 1e-10
    if not exists:
        end = surface.newton(centre, 100).point
        near = (abs(end - centre) <= radius * scale).all()
        exists = bool(near and bounds.may_vanish(end, 1e-9 * size * scale)[0])
    kind = ring.kind if ring.strict or ring.kind == "saddle" else "unknown"
    return point_from(surface.jet(centre), 0, kind, "nearby") if exists else None, radius * scale
