"""Curves of critical points: open boxes are projected onto the valley or ridge that they hide, then joined."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from saddlescope.arrays import Floats, Mask
from saddlescope.critical import boxes as bx
from saddlescope.critical.area import Area
from saddlescope.critical.bounds import UNDERFLOW
from saddlescope.critical.results import Curve, Kind, Test
from saddlescope.critical.rings import narrowed
from saddlescope.surfaces.surface import within

_KINDS: tuple[Kind, ...] = ("minimum", "maximum", "saddle")
_REACH = 4
"""In box widths: the longest link of a curve."""


class Samples(NamedTuple):
    """Points on curves. Places are complex numbers, in box widths."""

    places: np.ndarray
    tangents: np.ndarray
    kinds: np.ndarray
    creased: np.ndarray


def _project(area: Area, centres: Floats, width: float) -> Samples:
    surface, scale = area.surface, area.scale
    normal = surface.jet(area.place(centres)).gradient * (scale / scale.max())
    normal = normal / np.hypot(*normal.T)[:, None]

    def across(offsets: Floats) -> tuple[Floats, Floats, Floats]:
        at = surface.jet(area.place(centres + offsets[:, None] * normal))
        direction = normal * scale
        bend = np.einsum("ni,nij,nj->n", direction, at.hessian, direction)
        return (at.gradient * direction).sum(axis=1) + 0 * at.loss, bend, at.gradient

    ends = np.full(len(centres), width)
    before, after = across(-ends)[0], across(ends)[0]
    crossing = (before > 0) != (after > 0)

    def passed(offsets: Floats) -> np.ndarray:
        slope, bend, _ = across(offsets[0])  # where the slope only touches zero, its derivative crosses
        return np.asarray(np.where(crossing, slope, bend) * np.sign(after) > 0)

    low, high = narrowed(passed, -ends, ends, 52)
    (a, _, gradient_a), (b, _, gradient_b) = across(low - 1e-12), across(high + 1e-12)
    (left, _, gradient_left), (right, _, gradient_right) = across(low - width / 50), across(low + width / 50)
    steep = np.minimum(abs(left), abs(right))
    creased = crossing & (np.minimum(abs(a), abs(b)) > 1e-3 * steep)
    square = (gradient_right - gradient_left * crossing[:, None]) * scale @ [1j, -1]
    opposed = abs(gradient_a * b[:, None] - gradient_b * a[:, None]) @ scale <= 1e-9 * abs(a * b)
    places = centres + low[:, None] * normal
    points = area.place(places)
    keep = (steep > UNDERFLOW) & within(area.view, points) & (opposed | ~creased)
    keep[keep] = creased[keep] | area.bounds.may_vanish(points[keep], 1e-15 * scale)
    kinds = np.where(crossing, np.where(after > 0, 0, 1), 2)
    return Samples(*(part[keep] for part in (places @ [1, 1j] / width, square / abs(square), kinds, creased)))


def _chains(samples: Samples) -> list[list[int]]:
    """Walk from sample to sample, straight on at crossings. A closed chain ends with its first sample."""
    places, tangents, kinds = (part.tolist() for part in samples[:3])
    cells = defaultdict(list)
    for i, place in enumerate(places):
        cells[place.real // _REACH, place.imag // _REACH].append(i)
    free = set(range(len(places)))

    def walk(chain: list[int], heading: complex) -> None:
        while True:
            here = places[chain[-1]]
            column, row = here.real // _REACH, here.imag // _REACH
            options = []
            for j in (j for dx in (-1, 0, 1) for dy in (-1, 0, 1) for j in cells.get((column + dx, row + dy), ())):
                closes = j == chain[0] and len(chain) > 5
                if (j in free or closes) and kinds[j] == kinds[chain[0]] and abs((tangents[j] / heading).real) > 0.8:
                    offset = (places[j] - here) / heading
                    if abs(offset) < 0.6 and abs(offset.imag) < 0.15 and not closes:
                        free.discard(j)
                    elif abs(offset.imag) < 0.4 * offset.real and abs(offset) < _REACH:
                        options.append((offset.real + 3 * abs(offset.imag), j))
            if not options:
                return
            chain.append(best := min(options)[1])
            if best == chain[0]:
                return
            free.discard(best)
            heading = tangents[best] if (tangents[best] / heading).real > 0 else -tangents[best]

    chains = []
    for first in range(len(places)):
        if first in free:
            free.discard(first)
            walk(chain := [first], tangents[first])
            if len(chain) == 1 or chain[-1] != first:
                chain.reverse()
                walk(chain, -tangents[first])
            if len(chain) >= 4:
                chains.append(chain)
    return chains


def _vanishes_afresh(area: Area, points: Floats) -> Mask:
    """Whether the gradient is zero to the digits of the coordinates themselves, not only to those of the view."""
    snapped = np.where(abs(points) < 1e-13 * area.scale, 0.0, points)
    vanishes = np.zeros(len(points), bool)
    for places in (points, snapped, area.surface.newton(points, 2).point):
        near = (abs(places - points) < 1e-6 * area.scale).all(axis=1)
        radii = np.minimum(1e-15 * area.scale, 1e-9 * abs(places))
        vanishes |= near & area.bounds.may_vanish(places, radii) & area.bounds.in_range(places)
    return vanishes


def _confirmed(area: Area, curves: list[Curve]) -> list[Curve]:
    """Those that are level and stand a second look. A steep valley hides a slope along it, but not its losses."""
    if not curves:
        return []
    some = [np.column_stack([curve.x, curve.y])[:: 1 + len(curve.x) // 40] for curve in curves]
    points, counts = np.concatenate(some), np.array(list(map(len, some)))
    firsts = np.cumsum(counts) - counts
    lo, hi = (
        edge[:, 0] for edge in area.bounds.over([area.bounds.landscape.loss], bx.around(points, 1e-12 * area.scale))
    )
    bounded = np.logical_and.reduceat(np.isfinite(lo) & np.isfinite(hi), firsts)
    level = bounded & (np.maximum.reduceat(lo, firsts) <= np.minimum.reduceat(hi, firsts))
    vanishes = np.add.reduceat(_vanishes_afresh(area, points).astype(int), firsts) > counts / 2

    def is_smooth_curve(i: int) -> bool:
        """Where terms cancel, as in cosh(x) - sinh(x), only more digits show that the loss still falls."""
        return bool(vanishes[i]) and area.bounds.may_be_on_a_curve(some[i][[counts[i] // 3, 0, -1]], 1e-4 * area.scale)

    return [curve for i, curve in enumerate(curves) if level[i] and (curve.test == "kink" or is_smooth_curve(i))]


def trace(area: Area, boxes: Floats, only_closed: bool = False) -> list[Curve]:
    """`boxes` are of one size."""
    width = float(bx.widths(boxes).max())
    with np.errstate(all="ignore"):
        samples = _project(area, bx.centres(boxes), width)
    chains = _chains(samples)
    curves = []
    for chain in chains:
        unit = samples.places[chain] * width
        points = area.place(np.stack([unit.real, unit.imag], axis=-1))
        # A smooth formula's curve never just stops. One that seems to is the noise around a very flat point.
        open_ended = chain[0] != chain[-1]
        alone = len(chains) == 1 and within(area.view, points[[0, -1]], -_REACH * width).all()
        smooth = not area.bounds.switches and area.bounds.landscape.outside.fixed
        if not (open_ended and (only_closed or (alone and smooth))):
            test: Test = "kink" if area.bounds.landscape.may_kink and samples.creased[chain].mean() > 0.5 else "nearby"
            loss = float(area.surface.jet(points[len(points) // 2]).loss[0])
            curves.append(Curve(_KINDS[samples.kinds[chain[0]]], test, loss, *points.T.copy()))
    return _confirmed(area, curves)
