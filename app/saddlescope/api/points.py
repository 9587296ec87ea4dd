"""The surface itself: its grid, any one point, and its critical points."""

import pickle
from dataclasses import dataclass, replace
from typing import Annotated, cast

import numpy as np
from pydantic import Field

from saddlescope import limits
from saddlescope.api.networks import through
from saddlescope.api.operations import Side, operation
from saddlescope.arrays import FloatRows, Floats
from saddlescope.critical.here import Spot
from saddlescope.critical.lowest import find_lowest
from saddlescope.critical.results import CriticalSet, Lowest
from saddlescope.critical.search import find_critical
from saddlescope.errors import InputError
from saddlescope.scene import Scene
from saddlescope.scene.parts import Place, RunIndex
from saddlescope.surfaces.formula_objective import FormulaObjective
from saddlescope.surfaces.grids import Grid, loss_grid
from saddlescope.surfaces.objective import Jet

SliceStep = Annotated[
    int | None, Field(ge=0, le=limits.STEPS, description="With `train`: slice through the run at this step.")
]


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
def surface(scene: Scene, *, size: Side = 128, run: RunIndex = 0, step: SliceStep = None) -> Grid:
    """The exact loss on a grid over the view."""
    scene = (scene if step is None else through(scene, run, step)).framed
    grid, held_out = loss_grid(scene.drawn_surface, scene.view, size), scene.held_out_surface
    return replace(grid, test_loss=loss_grid(held_out, scene.view, size).loss) if held_out else grid


@operation("probe")
def probe(
    scene: Scene,
    *,
    at: Place,
    along: Annotated[Place | None, Field(description="Also slice from at - along to at + along.")] = None,
) -> Probe:
    """The loss, gradient, Hessian and its eigenvalues at one point: with `train` in all parameters, and for a
    network along its plane."""
    if not scene.is_sliced:
        return probe_from(scene, spot_at(scene, at, along).derivatives(), along)
    _check_places(scene, at, along)
    return probe_from(scene, whole_jet(scene, at) if scene.train else scene.training.surface.jet([at]), along)


def _check_places(scene: Scene, at: Place, along: Place | None) -> None:
    for name, place in (("at", at), ("along", along or at)):
        if len(place) != len(scene.axes):
            raise InputError("wrong_dimension", field=name, given=len(place), wanted=len(scene.axes))
    scene.refuse_grid()
    limits.check_work((scene.training.network if scene.network else scene.source.surface).cost * (100 if along else 10))


def spot_at(scene: Scene, at: Place, along: Place | None) -> Spot:
    """With `train`, in the slice."""
    _check_places(scene, at, along)
    return Spot(scene.source.surface, np.array(at, float))


def whole_jet(scene: Scene, at: Place) -> Jet:
    """At a place of the slice, in the trained constants too."""
    return FormulaObjective(scene.source.whole_surface).jet([(*at, *(scene.constants[name] for name in scene.train))])


def probe_from(scene: Scene, here: Jet, along: Place | None) -> Probe:
    line = None if along is None else here.point[0, : len(along)] + np.linspace(-1, 1, 81)[:, None] * along
    return Probe(
        loss=float(here.loss[0]),
        gradient=here.gradient[0],
        hessian=here.hessian[0],
        eigenvalues=here.eigenvalues[0],
        eigenvectors=here.eigenvectors[0],
        slice=None if line is None else scene.drawn_surface.losses(line),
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
