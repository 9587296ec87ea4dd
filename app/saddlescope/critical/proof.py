"""What intervals can prove about a box: no critical point, exactly one, or a constant loss."""

from itertools import product
from typing import NamedTuple

import numpy as np

from saddlescope.arrays import Floats, Mask
from saddlescope.critical.bounds import UNDERFLOW, Bounds
from saddlescope.critical.results import CriticalPoint, kind_by_signs, point_from
from saddlescope.formula.graph import named, substitute
from saddlescope.formula.intervals import ULP, Interval
from saddlescope.formula.rescaled import mantissas
from saddlescope.surfaces.formula_surface import FormulaSurface

MARGIN = 1.125
"""Boxes are tested a little enlarged, so that a point on an edge is inside one."""
_SLACK = 16 * ULP


class Findings(NamedTuple):
    empty: Mask
    single: Mask
    flat: Mask
    level: Mask
    """Linear, with a slope that cancels to rounding error: flat, but not by proof."""
    faint: Mask
    """The whole gradient underflows, or the loss nearly overflows."""
    guess: Floats
    """Where `single`: a point near the root."""
    hessian: Floats
    """Where `single`: a matrix whose eigenvalues have the signs of the root's."""
    loss: Floats
    """About the loss at the centre."""


class Proved(NamedTuple):
    point: CriticalPoint
    radii: Floats
    """Of a box in which it is the only one."""


def _apart(a: Interval) -> Mask:
    return np.asarray(((a.lo > 0) | (a.hi < 0)).any(axis=1))


def _ball(lo: Floats, hi: Floats) -> tuple[Floats, Floats]:
    """A midpoint, and a radius with room for the rounding of a few products."""
    return lo / 2 + hi / 2, hi / 2 - lo / 2 + _SLACK * np.maximum(-lo, hi)


def _times(matrices: Floats, vectors: Floats) -> Floats:
    return np.asarray(np.einsum("nij,nj->ni", matrices, vectors))


def _krawczyk(slope: Interval, hessian: Interval, centres: Floats, radii: Floats) -> tuple[Mask, Mask, Floats, Floats]:
    """`slope` is the gradient at the centres, and `hessian` holds over the boxes."""
    d = radii.shape[1]
    square = [0] if d == 1 else [0, 1, 1, 2]
    g, g_error = _ball(*slope)
    h, h_error = (part[:, square].reshape(-1, d, d) for part in _ball(*hessian))
    empty = (abs(g) > g_error + _times(abs(h) + h_error, radii)).any(axis=1)
    # Any matrix may multiply the equations. The adjugate also serves where the Hessian is singular.
    size = abs(h).max(axis=(1, 2), keepdims=True)
    adjugate = np.ones_like(h) if d == 1 else (h / size)[:, ::-1, ::-1] * [[1, -1], [-1, 1]]
    turned = np.einsum("nij,njk->nik", adjugate, h)
    pivot = turned[:, 0, :1]
    move, noise = _times(adjugate, g), _times(abs(adjugate), g_error)
    spread = (
        noise
        + _times(abs(turned - pivot[..., None] * np.eye(d)), radii)
        + _times(abs(adjugate), _times(h_error, radii))
    )
    room = abs(pivot) * radii
    empty |= (abs(move) > (room + spread) * (1 + _SLACK)).any(axis=1)
    sharp = noise <= 1e-9 * abs(pivot) * np.maximum(1, abs(centres))
    return empty, ((abs(move) + spread < 0.99 * room) & sharp).all(axis=1), centres - move / pivot, h


def _rises_across_creases(bounds: Bounds, boxes: Floats, steps: Interval) -> Mask:
    """Whether some direction climbs on every side of the creases in a box. Two creases are told apart."""
    names = [f"@switch{i}" for i in range(len(bounds.switches))]
    gradient = substitute(bounds.landscape.gradient, dict(zip(bounds.switches, map(named, names), strict=True)))
    rank = np.cumsum(steps.lo != steps.hi, axis=1) * (steps.lo != steps.hi)
    cases = []
    for first, second in product(steps, repeat=2):
        chosen = np.where(rank == 1, first, second)
        cases.append(np.stack([np.where((rank == 1) | (rank == 2), chosen, edge) for edge in steps], axis=-1))
    ranges = dict(zip(names, np.concatenate(cases).transpose(1, 0, 2), strict=True))
    g, error = (part.reshape(4, -1, 2) for part in _ball(*bounds.over(gradient, np.tile(boxes, (4, 1, 1)), ranges)))
    along = (g[[0, 0, 0]] - g[[1, 2, 3]])[..., ::-1] * [1, -1]
    directions = np.concatenate([along, g.sum(axis=0, keepdims=True)])[:, None]
    rise, doubt = (directions * g).sum(axis=-1), (abs(directions) * error).sum(axis=-1)
    return np.asarray(((rise > doubt).all(axis=1) | (rise < -doubt).all(axis=1)).any(axis=0))


def examine(bounds: Bounds, centres: Floats, radii: Floats) -> Findings:
    shape, (n, d) = bounds.landscape, centres.shape
    edge = radii * MARGIN + 2 * np.spacing(abs(centres))
    boxes = np.stack([centres - edge, centres + edge], axis=-1)
    radii = edge + 2 * np.spacing(abs(centres) + edge)
    roots = [*shape.gradient, *shape.hessian, bounds.without_slope, *bounds.switches, shape.loss]
    lo, hi = bounds.over(roots, np.concatenate([boxes, np.stack([centres, centres], axis=-1)]))
    cut = d + len(shape.hessian)
    slopes, hessian, steps = (
        Interval(lo[:n, part], hi[:n, part]) for part in (slice(d), slice(d, cut), slice(cut + 1, -1))
    )
    with np.errstate(all="ignore"):
        creased = (steps.lo != steps.hi).any(axis=1)
        smooth = ~creased & (hi[:n, cut] == 0)
        empty, single, guess, middle = _krawczyk(Interval(lo[n:, :d], hi[n:, :d]), hessian, centres, radii)
        empty = (empty & smooth) | _apart(slopes) | (lo[:n, cut] > 0)
        steepest = np.maximum(-slopes.lo, slopes.hi)
        if (faint := ~empty & ((steepest > 0) & (steepest < UNDERFLOW)).any(axis=1)).any():
            empty[faint] = _apart(bounds.over(mantissas(shape.gradient), boxes[faint]))
        if d == 2 and not bounds.surface.rows and (doubtful := ~empty & creased).any():
            empty[doubtful] = _rises_across_creases(bounds, boxes[doubtful], Interval(*(s[doubtful] for s in steps)))
    linear = smooth & ~empty & ~hessian.lo.any(axis=1) & ~hessian.hi.any(axis=1)
    flat = smooth & ~steepest.any(axis=1)
    faint = (steepest < UNDERFLOW).all(axis=1) | (np.maximum(lo[:n, -1], -hi[:n, -1]) > 1 / UNDERFLOW)
    return Findings(empty, single & smooth & ~empty, flat, linear & ~flat, faint, guess, middle, hi[n:, -1])


def polish(surface: FormulaSurface, found: Findings, centres: Floats, radii: Floats) -> tuple[Mask, list[Proved]]:
    """Find the root of each box that has a single one. Says for which boxes that worked."""
    polished, single = np.zeros(len(centres), bool), found.single
    if not single.any():
        return polished, []
    centres, radii = centres[single], radii[single]
    roots = surface.newton(found.guess[single], 30, 1e-16 * float(radii.min()))
    offset = (abs(roots.point - centres) / radii).max(axis=1)
    polished[single] = (offset <= MARGIN) & (roots.step <= 1e-9 * np.maximum(1, abs(centres).max(axis=1)))
    signs = np.linalg.eigvalsh(found.hessian[single])
    # A root in the margin belongs to the neighbour. One on the very edge may come twice.
    own = np.flatnonzero(polished[single] & (offset <= 1.01))
    return polished, [Proved(point_from(roots, int(i), kind_by_signs(signs[i]), "hessian"), radii[i]) for i in own]


def certify(bounds: Bounds, guesses: Floats, scales: Floats) -> tuple[Mask, list[Proved]]:
    """Try to prove a root at each guess, in ever smaller shares of `scales`. Says for which that worked."""
    certain, proved = np.zeros(len(guesses), bool), []
    for share in (1e-5, 1e-8):
        if len(left := np.flatnonzero(~certain)):
            radii = np.broadcast_to(share * scales, guesses.shape)[left]
            certain[left], roots = polish(bounds.surface, examine(bounds, guesses[left], radii), guesses[left], radii)
            proved += roots
    return certain, proved


def distinct(proved: list[Proved]) -> list[Proved]:
    """Each root once."""
    if not proved:
        return []
    places, radii = np.array([root.point.place for root in proved]), 0.1 * np.array([root.radii for root in proved])
    order = np.argsort(places[:, 0], kind="stable")
    places, radii = places[order], radii[order]
    firsts, lasts = (np.searchsorted(places[:, 0], places[:, 0] + way * radii[:, 0], "right") for way in (-2, 1))
    kept = np.ones(len(order), bool)
    for i in np.flatnonzero(lasts - firsts > 1):
        near = slice(firsts[i], lasts[i])
        kept[i] = (kept[near] & (abs(places[near] - places[i]) <= radii[i]).all(axis=1)).sum() <= 1
    return [proved[i] for i in order[kept]]
