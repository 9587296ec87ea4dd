"""The parts that show points: the critical ones, and the one that is inspected."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from saddlescope.api.exercise import Curtain
from saddlescope.api.operations import operation
from saddlescope.api.points import Probe, probe_from, spot_at, whole_jet
from saddlescope.api.shown.ground import (
    Detail,
    Drawing,
    Extent,
    contour_losses,
    drawing,
    frame_of,
    ground_grid,
    widened,
)
from saddlescope.arrays import Finite, FiniteFloats, Floats
from saddlescope.critical.here import Here
from saddlescope.critical.local import find_roots
from saddlescope.critical.results import CriticalPoint, CriticalSet, kind_by_signs
from saddlescope.critical.search import find_critical
from saddlescope.errors import InputError
from saddlescope.pictures.layers import Layer
from saddlescope.pictures.points import critical_layers, margin_layers, mark, pointer_layers, pointer_places
from saddlescope.pictures.taylor import bends, eigenvector_layers, parabola_layers, taylor_layers
from saddlescope.plots.style import ThemeName
from saddlescope.scene import Scene
from saddlescope.scene.parts import Place
from saddlescope.surfaces.formula_objective import FormulaObjective
from saddlescope.surfaces.surface import View, sides, within

Shape = Literal["convex", "concave", "saddle", "trough", "ridge", "straight"]
_SLICE_REACH = 0.12
"""How far a slice goes to either side, as a share of the view."""


@dataclass(frozen=True)
class Pointer:
    at: list[Finite]
    """Where the arrow is."""
    to: list[Finite]


@dataclass(frozen=True)
class ShownPoints:
    found: CriticalSet
    classed: bool
    """False while the classes are hidden."""
    pointers: list[Pointer]
    """To the nearest points beyond all that is shown."""
    drawing: Drawing


@dataclass(frozen=True)
class ShownProbe:
    probe: Probe
    along: FiniteFloats
    """The slice runs from the point less this to the point plus this."""
    shape: Shape | None
    critical: Here | None
    whole: Probe | None
    """With `train`: in all parameters. The shape and the class are then of this one."""
    drawing: Drawing


def _in_sight(scene: Scene, found: CriticalSet, extent: View) -> CriticalSet:
    """What to draw: also the known points of the extra ground, and curves and flat regions as they go on there."""
    if extent == scene.view:
        return found
    seen, beyond = list(found.points), list[CriticalPoint]()
    for point in found.outside:
        (seen if within(extent, np.array(point.place)) else beyond).append(point)
    wide = find_critical(scene.surface, extent) if found.curves or len(found.flat) else found
    flat = wide.flat if len(wide.flat) else found.flat
    return replace(found, points=seen, outside=beyond, curves=wide.curves or found.curves, flat=flat)


@operation("shown/points", queue="search")
def shown_points(scene: Scene, *, extent: Extent = None, theme: ThemeName = "light") -> ShownPoints:
    """The critical points, curves and flat regions, and the view's outline in the `extent` where that is needed."""
    show, curtain, wide = scene.show, Curtain.of(scene), widened(scene, extent)
    found = find_critical(scene.surface, scene.view)
    drawn = curtain.critical(_in_sight(scene, found, wide.view))
    listed = show.tab == "points" and (show.inspector or show.at is not None)
    layers = margin_layers(drawn, scene.view, wide.view, listed=listed)
    undecided = "undecided" in show.layers
    layers += critical_layers(drawn, lambda: frame_of(wide), classed=curtain.lifted, undecided=undecided)
    places = pointer_places(drawn, lambda: frame_of(wide))
    layers += pointer_layers(drawn, places, frame_of(wide)) if len(places) else []
    pointers = [Pointer(at, list(to.place)) for at, to in zip(places.tolist(), drawn.outside, strict=False)]
    return ShownPoints(curtain.critical(found), curtain.lifted, pointers, drawing(scene, layers, theme))


def _along(scene: Scene) -> Floats:
    angle = np.radians(scene.show.direction)
    direction = np.array([np.cos(angle), np.sin(angle)]) if len(scene.axes) == 2 else np.ones(1)
    return np.asarray(direction * _SLICE_REACH / np.linalg.norm(direction / sides(scene.view)))


def _shape(eigenvalues: Floats) -> Shape | None:
    if np.isnan(eigenvalues).any():
        return None
    ways = set(bends(eigenvalues))
    if "level" in ways:
        return "trough" if "up" in ways else "ridge" if "down" in ways else "straight"
    return "saddle" if len(ways) == 2 else "convex" if "up" in ways else "concave"


def _critical_in_all(scene: Scene, at: Place) -> Here | None:
    """Only the Hessian decides here, so a place where it is singular gets no class."""
    objective, scale = FormulaObjective(scene.source.whole_surface), float(sides(scene.view).min())
    point = np.array([*at, *(scene.constants[name] for name in scene.train)])
    roots = find_roots(objective, point[None], scale, steps=0)
    return Here(kind_by_signs(roots.at.eigenvalues[0]), "hessian") if roots.converged[0] and roots.regular[0] else None


@operation("shown/probe")
def shown_probe(
    scene: Scene, *, at: Place, detail: Detail = 0, extent: Extent = None, theme: ThemeName = "light"
) -> ShownProbe:
    """One point: its ring if it is selected, and in the Inspect tab its approximation. `detail` is the ground's."""
    scene.refuse_grid()
    if scene.network:
        raise InputError("needs_two_parameters", field="network")
    show, along = scene.show, _along(scene)
    spot = spot_at(scene, at, tuple(along))
    here = spot.derivatives_without_noise()
    probe = probe_from(scene, here, tuple(along))
    layers: list[Layer] = []
    if show.tab == "inspect" and np.isfinite(probe.loss):
        if len(at) == 1:
            layers += parabola_layers(here, along)
        else:
            levels = contour_losses(ground_grid(scene, detail, extent)[1])
            frame = frame_of(widened(scene, extent))
            layers += taylor_layers(here, along, levels, frame)
            layers += [] if scene.train else eigenvector_layers(here, frame)  # a slice's are not those in the panel
    if show.at and not show.follow:
        layers.append(mark("selection", at, probe.loss, symbol="selection", size=22, legend=None))
    whole = probe_from(scene, whole_jet(scene, at), None) if scene.train else None
    if not (Curtain.of(scene).lifted and np.isfinite(probe.loss)):
        return ShownProbe(probe, along, None, None, whole, drawing(scene, layers, theme))
    critical = _critical_in_all(scene, at) if whole else spot.critical(sides(scene.view))
    return ShownProbe(
        probe, along, _shape((whole or probe).eigenvalues), critical, whole, drawing(scene, layers, theme)
    )
