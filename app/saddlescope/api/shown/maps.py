"""The parts that cover the view: descent arrows and curvature, and a run's basins."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial
from typing import Annotated

import numpy as np
from pydantic import Field

from saddlescope import limits
from saddlescope.analysis.basins import Basins, Target, map_basins
from saddlescope.analysis.maps import cell_work, fitted_side
from saddlescope.api.exercise import Curtain
from saddlescope.api.operations import operation
from saddlescope.api.shown.ground import FINEST, Detail, Drawing, drawing, frame_of, is_solid, refined_grid
from saddlescope.arrays import Finite, FiniteFloats, Floats
from saddlescope.cache import cached
from saddlescope.errors import InputError, blame
from saddlescope.formula.linear import eigen
from saddlescope.optimize.rule_runner import RuleRunner
from saddlescope.pictures.fields import basin_layers, curvature_image, descent_arrows, held_out_layers, target_colors
from saddlescope.pictures.flow import SEEDS, STRIDES, streamlines
from saddlescope.pictures.layers import Layer
from saddlescope.plots.style import ThemeName, run_colors, run_titles
from saddlescope.scene import Scene
from saddlescope.surfaces.formula_surface import FormulaSurface
from saddlescope.surfaces.surface import View, lattice

_ARROWS_A_SIDE = 23
_CURVATURE_WORK = 1e9
_COARSE, _FINE = (56, 1e9), (256, 4e10)
"""A map's side, and the work that it may take."""
_SELDOM_TO_THE_END = 10
"""Work is counted to the last step and each loop's cap. A rule that stops by itself takes far less."""


@dataclass(frozen=True)
class ShownFields:
    drawing: Drawing


@dataclass(frozen=True)
class Basin:
    target: Target
    curve: bool
    """Whether the target is only the first of a curve's."""
    share: Finite
    color: str


@dataclass(frozen=True, kw_only=True)
class ShownBasins:
    x: FiniteFloats
    y: FiniteFloats | None
    """The starts of the cells."""
    basins: list[Basin]
    """The largest first."""
    failed: Finite
    unsettled: Finite
    shrunk: bool
    final: bool
    drawing: Drawing


def _gradients(surface: FormulaSurface, points: Floats) -> Floats:
    """A row for each point. It is NaN where the loss has no value."""
    loss, *gradient = surface.sample([surface.landscape.checked_loss, *surface.landscape.gradient], points)
    return np.where(np.isfinite(loss)[:, None], np.column_stack(gradient), np.nan)


@operation("shown/fields", queue="search")
def shown_fields(scene: Scene, *, theme: ThemeName = "light") -> ShownFields:
    """Those of `show.layers`: descent arrows, gradient flow, where the surface is convex, concave or neither, and the
    contours of the rows that are held out. A network has only the last."""
    scene = scene.framed
    layers = _held_out_layers(scene) if "held_out" in scene.show.layers else []
    return ShownFields(drawing(scene, layers + ([] if scene.is_plane else _slope_layers(scene)), theme))


def _held_out_layers(scene: Scene) -> list[Layer]:
    if not (surface := scene.held_out_surface):
        return []
    return held_out_layers(*refined_grid(scene, surface, FINEST)[:2])


def _slope_layers(scene: Scene) -> list[Layer]:
    surface, layers = scene.source.surface, list[Layer]()
    landscape = surface.landscape
    side = int(np.clip(np.sqrt(_CURVATURE_WORK / surface.point_work), 12, 200))
    if "curvature" in scene.show.layers:
        limits.check_work(4 * surface.point_work * side**surface.dimension)
        roots = [landscape.checked_loss, *eigen(landscape.hessian)[0]]
        loss, *values = surface.sample(roots, lattice(scene.view, side)[1])
        lowest, highest = (np.where(np.isfinite(loss), values[i], np.nan).reshape(-1, side) for i in (0, -1))
        layers.append(curvature_image(lowest, highest, frame_of(scene)))
    if "arrows" in scene.show.layers and surface.dimension == 2:
        limits.check_work(2 * surface.point_work * _ARROWS_A_SIDE**2)
        points = lattice(scene.view, _ARROWS_A_SIDE)[1]
        layers.append(descent_arrows(points, _gradients(surface, points), frame_of(scene)))
    if "flow" in scene.show.layers and surface.dimension == 2:
        limits.check_work(4 * surface.point_work * SEEDS * STRIDES)
        layers.append(streamlines(partial(_gradients, surface), frame_of(scene)))
    return layers


def mapped_runs(scene: Scene) -> list[int]:
    """The run whose basins each pane shows. Empty if there is no map."""
    show = scene.show

    def has_rule(index: int) -> bool:
        return index < len(scene.runs) and not (scene.runs[index].recorded or scene.is_sliced)

    if show.map != "basins" or not Curtain.of(scene).lifted or not has_rule(show.focus):
        return []
    if show.versus is None or not has_rule(show.versus) or is_solid(scene):
        return [show.focus]
    return [show.focus, show.versus]


@cached(lambda basins: 2 * basins.cells.nbytes + 400 * len(basins.targets))
def _kept_map(runner: RuleRunner, view: View, wanted_side: int, work: float) -> Basins:
    work *= _SELDOM_TO_THE_END if runner.recurrence.can_stop else 1
    side = fitted_side(cell_work(runner), wanted_side, len(runner.start), work=work)
    return map_basins(runner, view, side, shrunk=side < wanted_side)


def _map(scene: Scene, run: int, size: tuple[int, float]) -> Basins:
    from_anywhere = replace(scene.rule_runner(run), start=scene.view[::2])  # the same map, wherever the start is
    with blame(f"runs.{run}"):
        return _kept_map(from_anywhere, scene.view, *size)


@operation("shown/basins", queue="heavy")
def shown_basins(
    scene: Scene, *, pane: Annotated[int, Field(ge=0, le=1)] = 0, detail: Detail = 0, theme: ThemeName = "light"
) -> ShownBasins:
    """The map in one pane. A target has the same colour in the coarse map and the fine one, and in both panes."""
    runs = mapped_runs(scene)
    if pane >= len(runs):
        raise InputError("no_map", field="show.map")
    found = _map(scene, runs[pane], _FINE if detail else _COARSE)
    colors = target_colors(found, earlier=[_map(scene, run, _COARSE) for run in runs[: pane + 1]])
    shares, members = dict.fromkeys(range(len(found.targets)), 0.0), Counter(target.group for target in found.targets)
    for target in found.targets:
        shares[target.group] += target.share
    basins = [
        Basin(found.targets[first], curve=members[first] > 1, share=share, color=f"basin{colors[first]}")
        for first, share in shares.items()
        if share
    ]
    title, color = run_titles(scene)[runs[pane]], f"run{run_colors(scene)[runs[pane]]}"
    layers = basin_layers(found, colors, frame_of(scene), pane=pane, title=title, color=color)
    return ShownBasins(
        x=found.x,
        y=found.y,
        basins=sorted(basins, key=lambda basin: -basin.share),
        failed=found.failed,
        unsettled=found.unsettled,
        shrunk=found.shrunk,
        final=detail > 0,
        drawing=drawing(scene, layers, theme),
    )
