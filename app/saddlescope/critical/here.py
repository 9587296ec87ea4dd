"""What there is at one place, however it was reached: a critical point, a curve of them, or neither."""

from dataclasses import dataclass

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.critical import boxes as bx
from saddlescope.critical.bounds import Bounds
from saddlescope.critical.isolated import isolated_point, on_a_curve
from saddlescope.critical.local import find_roots, kind_of
from saddlescope.critical.results import Kind, Test
from saddlescope.critical.rings import read_ring
from saddlescope.surfaces.formula_surface import FormulaSurface
from saddlescope.surfaces.objective import ROUNDING, Jet

SAME_PLACE = 1e-5
"""As a share of the view's side."""
_RING = 0.01
_COSTLY = 1_000_000
"""Past this cost of a gradient, one place is not examined."""


@dataclass(frozen=True)
class Here:
    kind: Kind
    test: Test
    curve: bool = False


def _on_a_crease(bounds: Bounds, place: Floats, scale: Floats) -> Here | None:
    point = isolated_point(bounds, bx.around(place, 1e-11 * scale), scale, np.empty((0, len(place))))[0]
    if point:
        return Here(point.kind, point.test)
    ring = read_ring(bounds, place, 1e-4 * scale)
    level_crease = len(place) == 2 and ring.kind in ("minimum", "maximum") and not ring.strict
    return Here(ring.kind, "kink", curve=True) if ring.kind and level_crease else None


def critical_here(surface: FormulaSurface, place: Floats, scale: Floats) -> Here | None:
    """`scale` has the view's sides."""
    if surface.cost > _COSTLY:
        return None
    bounds, side = Bounds(surface), float(scale.min())
    if not bounds.has_hessian(place):
        return _on_a_crease(bounds, place, scale)
    if not surface.jet(place).step[0] <= SAME_PLACE * scale.max():
        return None
    roots = find_roots(surface, place[None], side)
    root = roots.at.point[0]
    near = roots.converged[0] and (abs(root - place) <= SAME_PLACE * scale).all() and bounds.in_range(root[None])[0]
    kind = kind_of(surface, roots, 0, _RING * side) if near else None
    if kind is None or roots.regular[0]:
        return None if kind is None else Here(kind, "hessian")
    return Here(kind, "nearby", curve=len(place) == 2 and on_a_curve(bounds, root, _RING * scale))


def derivatives_at(surface: FormulaSurface, place: Floats, *, without_noise: bool = False) -> Jet:
    """NaN for what doesn't exist there. With `without_noise`, 0 for what rounding alone could have made of 0."""
    here, bounds, d = surface.jet(place), Bounds(surface), len(place)
    examined = surface.cost <= _COSTLY and np.isfinite(here.loss[0])
    undefined = np.nan if np.isnan(here.loss[0]) else 0.0  # a derivative can exist where the loss doesn't
    if examined and not bounds.has_hessian(place):
        return here._replace(
            **{name: getattr(here, name) + np.nan for name in ("hessian", "eigenvalues", "eigenvectors")}
        )
    loss, gradient, hessian, values = (
        each + undefined for each in (here.loss, here.gradient, here.hessian, here.eigenvalues)
    )
    if examined and without_noise:
        shape = bounds.landscape
        lo, hi = bounds.over(
            [shape.loss, *shape.gradient, *shape.hessian], bx.around(place, 4 * np.spacing(abs(place)))[None]
        )
        kept = ((lo > 0) | (hi < 0) | ~np.isfinite(hi - lo))[0]
        entries = kept[1 + d :][np.add.outer(range(d), range(d))]
        loss, gradient, hessian = loss * kept[0] + 0.0, gradient * kept[1 : 1 + d] + 0.0, hessian * entries + 0.0
        if d == 1 or not hessian[0, 0, 1]:
            values = np.sort(np.diagonal(hessian, axis1=1, axis2=2))
        else:
            values = np.where(abs(values) <= ROUNDING * abs(values).max(), 0.0, values)
    return here._replace(
        loss=loss, gradient=gradient, hessian=hessian, eigenvalues=values, eigenvectors=here.eigenvectors + undefined
    )
