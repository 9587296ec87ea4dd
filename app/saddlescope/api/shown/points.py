"""The parts that show points: the critical ones, and the one that is inspected."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from saddlescope.api.exercise import Curtain
from saddlescope.api.operations import operation
from saddlescope.api.points import Probe, probe_from, spot_at
from saddlescope.api.shown.ground import Detail, Drawing, contour_losses, drawing, frame_of, ground_grid
from saddlescope.arrays import Finite, FiniteFloats, Floats
from saddlescope.critical.here import Here
from saddlescope.critical.results import CriticalSet
from saddlescope.critical.search import find_critical
from saddlescope.pictures.layers import Layer
from saddlescope.pictures.points import critical_layers, mark, pointer_layers, pointer_places
from saddlescope.pictures.taylor import bends, parabola_layers, taylor_layers
from saddlescope.plots.style import ThemeName
from saddlescope.scene import Scene
from saddlescope.scene.parts import Place
from saddlescope.surfaces.surface import sides

Shape = Literal["convex", "concave", "saddle", "trough", "ridge", "straight"]
_SLICE_REACH = 0.12
"""How far a slice goes to either side, as a share of the view."""


@dataclass(frozen=True)
class ShownPoints:
    found: CriticalSet
    classed: bool
    """False while the classes are hidden."""
    pointers: list[list[Finite]]
    """Where the arrows to the first of `found.outside` are."""
    drawing: Drawing


@dataclass(frozen=True)
class ShownProbe:
    probe: Probe
    along: FiniteFloats
    """The slice runs from the point less this to the point plus this."""
    shape: Shape | None
    critical: Here | None
    drawing: Drawing


@operation("shown/points", queue="search")
def shown_points(scene: Scene, *, theme: ThemeName = "light") -> ShownPoints:
    """The critical points, curves and flat regions."""
    curtain = Curtain.of(scene)
    found = curtain.critical(find_critical(scene.surface, scene.view))
    undecided = "undecided" in scene.show.layers
    layers = critical_layers(found, lambda: frame_of(scene), classed=curtain.lifted, undecided=undecided)
    pointers = pointer_places(found, lambda: frame_of(scene))
    layers += pointer_layers(found, pointers, frame_of(scene)) if len(pointers) else []
    return ShownPoints(found, classed=curtain.lifted, pointers=pointers.tolist(), drawing=drawing(scene, layers, theme))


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


@operation("shown/probe")
def shown_probe(scene: Scene, *, at: Place, detail: Detail = 0, theme: ThemeName = "light") -> ShownProbe:
    """One point: its ring if it is selected, and in the Inspect tab its approximation. `detail` is the ground's."""
    show, along = scene.show, _along(scene)
    spot = spot_at(scene, at, tuple(along))
    here = spot.derivatives_without_noise()
    probe = probe_from(scene, here, tuple(along))
    layers: list[Layer] = []
    if show.tab == "inspect" and np.isfinite(probe.loss):
        if len(at) == 1:
            layers += parabola_layers(here, along)
        else:
            layers += taylor_layers(here, along, contour_losses(ground_grid(scene, detail)[1]), frame_of(scene))
    if show.at and not show.follow:
        layers.append(mark("selection", at, probe.loss, symbol="selection", size=22, legend=None))
    if not (Curtain.of(scene).lifted and np.isfinite(probe.loss)):
        return ShownProbe(probe, along, None, None, drawing(scene, layers, theme))
    critical = spot.critical(sides(scene.view))
    return ShownProbe(probe, along, _shape(probe.eigenvalues), critical, drawing(scene, layers, theme))
