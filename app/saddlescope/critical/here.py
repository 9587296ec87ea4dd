"""What there is at one place, however it was reached: a critical point, a curve of them, or neither."""

from dataclasses import dataclass

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.critical import boxes as bx
from saddlescope.critical.bounds import Bounds
from saddlescope.critical.isolated import on_a_curve, point_at
from saddlescope.critical.local import find_roots, kind_of
from saddlescope.critical.proof import certify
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


class Spot:
    """One place on a surface."""

    def __init__(self, surface: FormulaSurface, place: Floats) -> None:
        self._surface, self._place, self._bounds = surface, place, Bounds(surface)
        self._jet = surface.jet(place)
        self._examined = surface.cost <= _COSTLY and bool(np.isfinite(self._jet.loss[0]))
        self._creased = self._examined and not self._bounds.has_hessian(place)

    def derivatives(self) -> Jet:
        """NaN for what doesn't exist here, even where its formula has a value."""
        missing = ["hessian", "eigenvalues", "eigenvectors"] if self._creased else []
        if np.isnan(self._jet.loss[0]):
            missing = ["gradient", "hessian", "eigenvalues", "eigenvectors"]
        return self._jet._replace(**{name: getattr(self._jet, name) + np.nan for name in missing})

    def derivatives_without_noise(self) -> Jet:
        """With 0 for what rounding alone could have made of 0."""
        if self._creased or not self._examined:
            return self.derivatives()
        jet, shape, d = self._jet, self._bounds.landscape, len(self._place)
        box = bx.around(self._place, 4 * np.spacing(abs(self._place)))
        lo, hi = self._bounds.over([shape.loss, *shape.gradient, *shape.hessian], box[None])
        is_noise = ((lo <= 0) & (hi >= 0) & np.isfinite(hi - lo))[0]
        in_square = 1 + d + np.add.outer(range(d), range(d))
        hessian = np.where(is_noise[in_square], 0.0, jet.hessian)
        if d == 1 or not hessian[0, 0, 1]:
            eigenvalues = np.sort(np.diagonal(hessian, axis1=1, axis2=2))
        else:
            eigenvalues = np.where(abs(jet.eigenvalues) <= ROUNDING * abs(jet.eigenvalues).max(), 0.0, jet.eigenvalues)
        return jet._replace(
            loss=np.where(is_noise[0], 0.0, jet.loss),
            gradient=np.where(is_noise[1 : 1 + d], 0.0, jet.gradient),
            hessian=hessian,
            eigenvalues=eigenvalues,
        )

    def critical(self, scale: Floats) -> Here | None:
        """`scale` has the view's sides."""
        if self._creased:
            return self._on_a_crease(scale)
        if not (self._examined and self._jet.step[0] <= SAME_PLACE * scale.max()):
            return None
        side = float(scale.min())
        roots = find_roots(self._surface, self._place[None], side)
        root = roots.at.point[0]
        near = roots.converged[0] and (abs(root - self._place) <= SAME_PLACE * scale).all()
        if not (near and self._bounds.in_range(root[None])[0]):
            return None
        if proved := certify(self._bounds, root[None], scale)[1]:
            return Here(proved[0].point.kind, "hessian")
        kind = kind_of(self._surface, roots, 0, _RING * side)
        curve = len(root) == 2 and not roots.regular[0] and on_a_curve(self._bounds, root, _RING * scale)
        return Here(kind, "nearby", curve) if kind else None

    def _on_a_crease(self, scale: Floats) -> Here | None:
        if point := point_at(self._bounds, self._place, scale):
            return Here(point.kind, point.test)
        ring = read_ring(self._bounds, self._place, 1e-4 * scale)
        level_crease = len(self._place) == 2 and ring.kind in ("minimum", "maximum") and not ring.strict
        return Here(ring.kind, "kink", curve=True) if ring.kind and level_crease else None
