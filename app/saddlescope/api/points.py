"""The surface itself: its grid, any one point, and its critical points."""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from pydantic import Field

from saddlescope import limits
from saddlescope.api.operations import Side, operation
from saddlescope.arrays import FloatRows, Floats, IntegerRows
from saddlescope.critical.results import CriticalSet
from saddlescope.critical.search import find_critical
from saddlescope.errors import InputError
from saddlescope.formula.linear import eigen
from saddlescope.scene import Scene
from saddlescope.scene.parts import Place
from saddlescope.surfaces.grids import Grid, loss_grid, point_work
from saddlescope.surfaces.jets import jet
from saddlescope.surfaces.surface import lattice


@dataclass(frozen=True)
class Probe:
    loss: float
    gradient: Floats
    hessian: FloatRows
    eigenvalues: Floats
    eigenvectors: FloatRows
    """One a row."""
    slice: Floats | None


@dataclass(frozen=True)
class Layers:
    arrows: FloatRows
    """Each row is a point and the gradient there."""
    curvature: IntegerRows
    """Rows like a grid's: 1 where convex, -1 where concave, 2 where saddle-shaped, else 0."""


@operation("surface")
def surface(scene: Scene, *, size: Side = 128) -> Grid:
    """The loss on a grid over the view."""
    return loss_grid(scene.surface, scene.view, size)


@operation("probe")
def probe(
    scene: Scene,
    *,
    at: Place,
    along: Annotated[Place | None, Field(description="Also slice from at - along to at + along.")] = None,
) -> Probe:
    """The loss, gradient, Hessian and its eigenvalues at one point."""
    for name, place in (("at", at), ("along", along or at)):
        if len(place) != len(scene.axes):
            raise InputError("wrong_dimension", field=name, given=len(place), wanted=len(scene.axes))
    ground = scene.surface
    limits.check_work(ground.cost * (100 if along else 10))
    here = jet(ground, [at])
    undefined = np.nan if np.isnan(here.loss[0]) else 0.0  # a derivative can exist where the loss doesn't
    line = None if along is None else np.array(at) + np.linspace(-1, 1, 81)[:, None] * along
    cut = None if line is None else ground.sample([ground.landscape.checked_loss], line)[0]
    gradient, hessian, values, vectors = (part[0] + undefined for part in here[2:6])
    return Probe(float(here.loss[0]), gradient, hessian, values, vectors, cut)


@operation("critical-points", lane="search")
def critical_points(scene: Scene) -> CriticalSet:
    """Every critical point in the view, with its class and how that is known."""
    return find_critical(scene.surface, scene.view)


@operation("layers", lane="search")
def layers(scene: Scene) -> Layers:
    """The gradient on a coarse grid, and where the surface is convex, concave or saddle-shaped."""
    ground = scene.surface
    shape, size = ground.landscape, int(np.clip(np.sqrt(1e9 / point_work(ground)), 12, 200))
    limits.check_work(4 * point_work(ground) * size**2)
    points = lattice(scene.view, 23)[1]
    loss, *gradient = ground.sample([shape.checked_loss, *shape.gradient], points)
    arrows = np.column_stack([points, *gradient])[np.isfinite(loss)]
    loss, *values = ground.sample([shape.checked_loss, *eigen(shape.hessian)[0]], lattice(scene.view, size)[1])
    rounding = 1e-13 * np.maximum(-values[0], values[-1])
    down, up = values[0] < -rounding, values[-1] > rounding
    classes = np.select([~np.isfinite(loss), down & up, up, down], [0, 2, 1, -1])
    return Layers(arrows, classes.reshape(-1, size))
