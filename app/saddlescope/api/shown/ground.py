"""The ground, and what the other parts need to know of it."""

from dataclasses import dataclass
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from saddlescope import limits
from saddlescope.analysis.maps import fitted_side
from saddlescope.api.operations import operation
from saddlescope.arrays import Floats
from saddlescope.pictures.frame import Frame
from saddlescope.pictures.layers import Layer
from saddlescope.plots.ground import contour, curve, loss_range
from saddlescope.plots.relief import relief
from saddlescope.plots.style import THEMES, Figure, ThemeName
from saddlescope.plots.traces import solid_trace
from saddlescope.scene import Scene
from saddlescope.scene.spec import Edge
from saddlescope.surfaces.grids import Grid, sampled_grid, shaded_grid
from saddlescope.surfaces.levels import COUNT, Levels
from saddlescope.surfaces.sampler import SIDE, useful_samples
from saddlescope.surfaces.surface import Surface

_WORK = (1e9, 8e9, 4e10)
FINEST = len(_WORK) - 1
Detail = Annotated[
    int, Field(ge=0, le=FINEST, description="Ask with 0 first, and with more until the reply is `final`.")
]
Extent = Annotated[
    tuple[Edge, Edge, Edge, Edge] | None,
    Field(description="x0, x1, y0, y1: more ground to show around the view in a flat picture. It changes no number."),
]
_FLAT_SIDE, _SOLID_SIDE, _ROUGH_SIDE, _CURVE_POINTS = 180, 72, 80, 1000
_FEWEST_SAMPLES = 1_000
"""For the finest picture, if the budget allows."""


@dataclass(frozen=True)
class Drawing:
    layers: list[Layer]
    traces: list[Figure] | None
    """In 3D, where Plotly draws them: the layers of pane 0 as traces, with the loss as z."""


@dataclass(frozen=True)
class ShownGround:
    figure: Figure
    levels: Floats
    """The loss on each contour line."""
    final: bool
    samples: int | None
    """See `Refined`."""


def is_solid(scene: Scene) -> bool:
    return scene.show.plot != "flat" and len(scene.axes) == 2


def widened(scene: Scene, extent: Extent) -> Scene:
    """For drawing: the scene with all the ground that is shown as its view."""
    if extent is None or len(scene.axes) == 1 or is_solid(scene):
        return scene
    edges = tuple(outer(pair) for outer, *pair in zip((min, max) * 2, scene.view, extent, strict=True))
    return scene.with_view(edges)


def _side(scene: Scene) -> int:
    if len(scene.axes) == 1:
        return _CURVE_POINTS
    return _SOLID_SIDE if is_solid(scene) else _FLAT_SIDE


class Refined(NamedTuple):
    grid: Grid
    levels: Levels
    final: bool
    """Whether more detail would add nothing."""
    samples: int | None = None
    """Where the budget ran out before the picture was known to be right: how many losses it is made from."""


def refined_grid(
    scene: Scene, surface: Surface, detail: int, extent: Extent = None, side: int | None = None
) -> Refined:
    """A costly loss of data is sampled, and any other gets fewer cells."""
    side, wide, last = side or _side(scene), widened(scene, extent).view, detail == FINEST
    if scene.grid:
        return Refined(*shaded_grid(surface, scene.view, side, wide), True, scene.grid.samples)
    if not scene.data or surface.dimension == 1 or surface.point_work * _FLAT_SIDE**2 <= _WORK[0]:
        affordable = fitted_side(surface.point_work, side, surface.dimension, work=_WORK[detail])
        return Refined(*shaded_grid(surface, scene.view, affordable, wide), affordable == side or last)
    work = max(_WORK[detail], _FEWEST_SAMPLES * surface.point_work * last)
    most = useful_samples(min(work, limits.budget.work) / surface.point_work)
    grid, levels, checked = sampled_grid(surface, scene.view, most, wide)
    if side < SIDE and grid.y is not None:
        grid = Grid(grid.x[::2], grid.y[::2], grid.loss[::2, ::2])
    return Refined(grid, levels, checked or last, None if checked or not last else most)


def ground_grid(scene: Scene, detail: int, extent: Extent = None) -> tuple[Grid, Levels]:
    """The grid that the ground is drawn from."""
    return refined_grid(scene, scene.drawn_surface, detail, extent)[:2]


def contour_losses(levels: Levels) -> Floats:
    return levels.loss(np.arange(1.0, COUNT))


def frame_of(scene: Scene) -> Frame:
    if len(scene.axes) == 2:
        return Frame(scene.view, planar=True, scales=scene.show.scales)
    return Frame((*scene.view, *loss_range(ground_grid(scene, detail=0)[0].loss)), planar=False)


def drawing(scene: Scene, layers: list[Layer], theme: ThemeName) -> Drawing:
    if not is_solid(scene):
        return Drawing(layers, traces=None)
    grid = ground_grid(scene, detail=0)[0]
    return Drawing(layers, [solid_trace(each, grid, scene.view, THEMES[theme]) for each in layers if 0 in each.panes])


def ground_figure(scene: Scene, grid: Grid, levels: Levels, theme: ThemeName) -> Figure:
    if grid.y is None:
        figure = curve(scene, grid, THEMES[theme])
    else:
        figure = (relief if is_solid(scene) else contour)(scene, grid, levels, THEMES[theme])
    equal_scales = len(scene.axes) == 2 and frame_of(scene).equal_scales
    figure["layout"]["meta"] = {"floor": 0.0, "equal_scales": equal_scales} | figure["layout"].get("meta", {})
    return figure


@operation("shown/ground")
def shown_ground(
    scene: Scene, *, detail: Detail = 0, rough: bool = False, extent: Extent = None, theme: ThemeName = "light"
) -> ShownGround:
    """The surface alone, as a Plotly figure. A `rough` one is quicker to send while the surface changes."""
    side = _ROUGH_SIDE if rough and len(scene.axes) == 2 else _side(scene)
    scene = scene.framed
    grid, levels, final, samples = refined_grid(scene, scene.drawn_surface, detail, extent, side)
    figure = ground_figure(widened(scene, extent), grid, levels, theme)
    return ShownGround(figure, contour_losses(levels), final, samples)
