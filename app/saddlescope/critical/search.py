"""The search of a view, from proofs to evidence. What it can't prove stays listed as undecided."""

import numpy as np

from saddlescope.arrays import Floats, Mask
from saddlescope.cache import cached
from saddlescope.critical import boxes as bx
from saddlescope.critical import leftovers
from saddlescope.critical.bounds import UNDERFLOW
from saddlescope.critical.convex import lowest_point
from saddlescope.critical.curves import trace
from saddlescope.critical.results import CriticalSet, Curve, point_from
from saddlescope.critical.subdivision import SMALLEST, Subdivision
from saddlescope.formula.graph import ZERO
from saddlescope.surfaces.formula_surface import FormulaSurface
from saddlescope.surfaces.surface import View, lattice, within


def _report(search: Subdivision, curves: list[Curve], flat: Floats, undecided: Floats) -> CriticalSet:
    def listed(boxes: Floats) -> Floats:
        edges = search.place(boxes.transpose(2, 0, 1)).clip(search.view[::2], search.view[1::2])
        return np.ascontiguousarray(edges.transpose(1, 2, 0).reshape(-1, len(search.view)))

    points = sorted(search.points, key=lambda point: (point.loss, point.place))
    return CriticalSet(points, curves, listed(bx.merged(flat)), listed(bx.coarsened(undecided)), not len(undecided))


def _near(search: Subdivision, boxes: Floats, unit_points: Floats, cells: int) -> Mask:
    steps = np.arange(-cells, cells + 1)
    offsets = steps if search.surface.dimension == 1 else (steps[:, None] + 3 * bx.CELLS * steps).ravel()
    return np.isin(bx.cell_numbers(bx.centres(boxes)), np.unique(bx.cell_numbers(unit_points))[:, None] + offsets)


def _on_curves(search: Subdivision, curves: list[Curve]) -> Floats:
    points = np.concatenate([np.empty((0, search.surface.dimension)), *(np.stack([c.x, c.y], axis=-1) for c in curves)])
    return np.asarray((points - search.origin) / search.scale)


def _seems_constant(search: Subdivision) -> bool:
    """As sin(x)^2 + cos(x)^2 is: the terms of its gradient cancel everywhere."""
    if search.surface.rows or search.bounds.switches:
        return False
    points = search.place(lattice((0.013, 0.991) * search.surface.dimension, 12)[1])
    at, noise = search.surface.jet(points), search.bounds.rounding(points)
    return bool(
        ((abs(at.gradient) <= noise) & np.isfinite(at.loss)[:, None]).all() and (noise.max(axis=1) > UNDERFLOW).all()
    )


def _only_minimum(search: Subdivision) -> CriticalSet | None:
    """A strict minimum of a convex loss is its only critical point."""
    surface, nothing = search.surface, bx.none(search.surface.dimension)
    lowest = lowest_point(surface, search.place(np.array(0.5)), 300 * search.scale)
    if search.certify(lowest[None])[0]:
        return _report(search, [], nothing, nothing)
    # A valley can be too narrow for a proof in doubles, and still have one clear lowest point.
    at = surface.newton(lowest, 3)
    with np.errstate(all="ignore"):
        diagonal = np.diagonal(at.hessian[0])
        curved = np.linalg.det(at.hessian[0] / np.sqrt(np.outer(diagonal, diagonal))) > 1e-15
        stays = (abs(at.point[0] - lowest) < 1e-4 * search.scale).all() and at.loss[0] > UNDERFLOW
    point = point_from(at, 0, "minimum", "nearby") if curved and stays else leftovers.kink_at(search, lowest)
    if point is None:
        return None
    search.points += [point] if within(search.view, lowest, 1e-10) else []
    return _report(search, [], nothing, bx.around((lowest - search.origin) / search.scale, 1e-11)[None])


def _loose_ends(search: Subdivision, curves: list[Curve]) -> int:
    ends = [[(curve.x[i], curve.y[i]) for i in (0, -1)] for curve in curves]
    return sum(int(within(search.view, np.array(pair), -5 / bx.CELLS).sum()) for pair in ends if pair[0] != pair[1])


def _curves_in(search: Subdivision, cells: Floats) -> list[Curve]:
    """Where a curve breaks off, as at a sharp turn, look again more finely."""
    most = int(min(20_000, leftovers.WORK / (60 * search.surface.cost)))
    if search.surface.dimension == 1 or min(len(cells), most) < 4:
        return []
    tries = [trace(search, cells[:most])]
    for finer in (4, 16):
        if not _loose_ends(search, tries[-1]) or len(cells) > most / 8:
            break
        cells, unreached = search.refine(cells, 1 / (finer * bx.CELLS), 0.6)
        if len(unreached) or not 4 <= len(cells) <= most or not (curves := trace(search, cells)):
            break
        tries.append(curves)
    return min(tries, key=lambda curves: _loose_ends(search, curves))


def _set_bytes(found: CriticalSet) -> int:
    curves = sum(500 + 2 * curve.x.nbytes for curve in found.curves)
    return 1_500 * len(found.points) + found.flat.nbytes + found.undecided.nbytes + curves


@cached(_set_bytes)
def find_critical(surface: FormulaSurface, view: View) -> CriticalSet:
    search, d = Subdivision(surface, view), surface.dimension
    whole, nothing = np.array([[[0.0, 1.0]] * d]), bx.none(d)
    shape = search.bounds.landscape
    if all(part is ZERO for part in shape.gradient) and shape.outside is ZERO and not search.bounds.switches:
        return _report(search, [], whole, nothing)
    if surface.convex and (result := _only_minimum(search)):
        return result
    if _seems_constant(search):
        return _report(search, [], whole, whole)
    cells, unreached = search.refine(whole, 1 / bx.CELLS, 0.6)
    curves = _curves_in(search, cells)
    flat = np.concatenate([search.flat, search.level])
    rims = bx.centres(bx.split(flat[bx.widths(flat)[:, 0] <= 2 / bx.CELLS], 2))
    explained = np.concatenate([_on_curves(search, curves), rims])
    resting = _near(search, cells, explained, 2)
    stuck, unfinished = search.refine(np.concatenate([cells[~resting], unreached]), SMALLEST, 1.0)
    if len(unfinished) or resting.any():
        leftovers.add_regular(search, np.concatenate([unfinished, cells[resting]]))
    if not surface.convex:
        curves += leftovers.add_isolated(search, stuck[~_near(search, stuck, explained, 4)], bool(curves))
        if surface.rows and search.bounds.switches:
            leftovers.add_fitted_kinks(search, cells[~resting])
    undecided = np.concatenate([cells[resting], stuck, unfinished, search.level])
    return _report(search, curves, np.concatenate([search.flat, search.level]), undecided)
