"""The ground that a window shows around a scene's view: it is drawn, and changes no number."""

import numpy as np
import pytest

from saddlescope import Scene
from saddlescope.api.exports import to_json
from saddlescope.api.shown.ground import ground_grid, refined_grid
from saddlescope.api.shown.points import shown_points
from saddlescope.surfaces.levels import COUNT


def twice_as_wide(scene):
    x0, x1, y0, y1 = scene.view
    return (1.5 * x0 - 0.5 * x1, 1.5 * x1 - 0.5 * x0, y0, y1)


def layers(shown):
    return {layer.name: layer for layer in shown.drawing.layers}


def test_points_there_are_marked_but_not_counted_and_pointers_stand_at_its_edge():
    scene = Scene(f="x^4/4-16x^3/3+73x^2/2-90x+y^2", view=(0, 3, -2, 2))
    alone, wide = shown_points(scene), shown_points(scene, extent=(-3, 6, -2, 2))
    assert to_json(alone.found) == to_json(wide.found)
    assert [len(each.pointers) for each in (alone, wide)] == [2, 1]
    assert "saddle points" in layers(wide).keys() - layers(alone).keys()
    assert wide.pointers[0].at[0] == pytest.approx(5.9, abs=0.05) and wide.pointers[0].to[0] > 6


@pytest.mark.parametrize(
    ("f", "goes_on"),
    [("rastrigin", True), ("sin(x)+y^2", True), ("bowl", False), ("himmelblau", False), ("hills", False)],
)
def test_the_view_is_outlined_where_its_points_go_on_beyond_it(f, goes_on):
    scene = Scene(f=f)
    listed = Scene(f=f, show={"inspector": True})
    outlines = [
        layers(shown_points(each, extent=twice_as_wide(scene))).keys() & {"view", "margin label"}
        for each in (scene, listed)
    ]
    assert outlines == ([{"view", "margin label"}] * 2 if goes_on else [set(), {"view"}])
    assert "view" not in layers(shown_points(listed))


def test_curves_go_on_there():
    shown = shown_points(Scene(f="(1-xy)^2", view=(-2, 2, -2, 2)), extent=(-5, 5, -2, 2))
    assert np.nanmax(layers(shown)["minimum curves"].x) > 4.9
    assert max(curve.x.max() for curve in shown.found.curves) < 2.1


@pytest.mark.parametrize("size", [80, 131, 180])
@pytest.mark.parametrize("f", ["x*log(x)+y*log(y)", "sqrt(x+1)+y^2+x^2", "bowl"])
def test_levels_go_on_there_and_make_no_wall(f, size):
    scene = Scene(f=f)
    grid, levels, *_ = refined_grid(scene, scene.surface, 2, twice_as_wide(scene), size)
    index = levels.index(grid.loss)[size // 2, 2 * size // 3 :]
    rises = abs(np.diff(index))
    assert np.ptp(index[grid.x[2 * size // 3 :] > scene.view[1]]) > 3 and rises.max() < 2 * rises[:4].max()


@pytest.mark.parametrize("scene", [{"f": "beale"}, {"f": "himmelblau", "view": (-2, 8, -3, 7)}])
def test_steep_walls_leave_levels_for_the_valleys(scene):
    scene = Scene(**scene)
    levels = ground_grid(scene, 2, twice_as_wide(scene))[1]
    assert levels.index(np.median(ground_grid(scene, 2)[0].loss)) > 0.25 * COUNT and levels.loss(2) < 20
