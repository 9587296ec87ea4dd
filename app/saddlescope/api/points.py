"""The surface itself: its grid, any one point, and its critical points."""

import pickle
from dataclasses import dataclass
from typing import Annotated, cast

import numpy as np
from pydantic import Field

from saddlescope import limits
from saddlescope.api.operations import Side, operation
from saddlescope.arrays import FloatRows, Floats
from saddlescope.critical.here import Spot
from saddlescope.critical.lowest import find_lowest
from saddlescope.critical.results import CriticalSet, Lowest
from saddlescope.critical.search import find_critical
from saddlescope.errors import InputError
from saddlescope.scene import Scene
from saddlescope.scene.parts import Place
from saddlescope.surfaces.grids import Grid, loss_grid
from saddlescope.surfaces.objective import Jet


@dataclass(frozen=True)
class Probe:
    loss: float
    gradient: Floats
    hessian: FloatRows
    eigenvalues: Floats
    eigenvectors: FloatRows
    """One a row."""
    slice: Floats | None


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
    return probe_from(scene, spot_at(scene, at, along).derivatives(), along)


def spot_at(scene: Scene, at: Place, along: Place | None) -> Spot:
    for name, place in (("at", at), ("along", along or at)):
        if len(place) != len(scene.axes):
            raise InputError("wrong_dimension", field=name, given=len(place), wanted=len(scene.axes))
    limits.check_work(scene.surface.cost * (100 if along else 10))
    return Spot(scene.surface, np.array(at, float))


def probe_from(scene: Scene, here: Jet, along: Place | None) -> Probe:
    line = None if along is None else here.point[0] + np.linspace(-1, 1, 81)[:, None] * along
    return Probe(
        loss=float(here.loss[0]),
        gradient=here.gradient[0],
        hessian=here.hessian[0],
        eigenvalues=here.eigenvalues[0],
        eigenvectors=here.eigenvectors[0],
        slice=None if line is None else scene.surface.losses(line),
    )


@operation("lowest", queue="search")
def lowest(scene: Scene) -> Lowest:
    """The lowest loss in the view, its edge included, without the search for every critical point."""
    limits.check_work(scene.surface.cost * 1_000)
    found = find_lowest(scene.surface, scene.view)
    if found is None:
        raise InputError("no_loss_in_view", field="view")
    return found


@operation("critical-points", queue="search")
def critical_points(scene: Scene) -> CriticalSet:
    """Every critical point in the view, with its class and how that is known."""
    kept = find_critical(scene.surface, scene.view)
    return cast(CriticalSet, pickle.loads(pickle.dumps(kept)))  # the caller's own copy, and quicker than deepcopy
