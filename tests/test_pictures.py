"""The figure's layers, against what they should show. The browser's test_same_pictures holds the page to them."""

import base64
import csv
import io
import json

import numpy as np
import pytest

import saddlescope
from helpers import html_figure, layers_of
from saddlescope import Scene, from_link
from saddlescope.api.exports import to_json
from saddlescope.api.pictures import picture
from saddlescope.api.shown.ground import FINEST, ground_grid
from saddlescope.api.shown.maps import shown_basins
from saddlescope.api.steps import trace
from saddlescope.lessons import LESSONS
from saddlescope.surfaces.grids import shaded_grid

PAGES = [f"?lesson={name}&page={i + 1}" for name, pages in LESSONS.items() for i in range(len(pages))]


def drawn(link, **options):
    return json.loads(to_json(picture(from_link(link), **options)))


@pytest.mark.parametrize("link", PAGES)
def test_plotly_accepts_every_lesson_page_and_3d_loses_no_layer(link):
    names = layers_of(drawn(link)).keys()
    for animate in (False, True):
        assert layers_of(saddlescope.figure(from_link(link), animate=animate).to_dict()).keys() == names
    assert layers_of(drawn(f"{link}&plot=3d")).keys() == names


def test_a_batch_has_its_contours_and_minimum_in_every_frame():
    link = "?x=0,1,2,3&y=1,3,4,9&view=-9,9,-9,9&run=gd:lr=0.01,batch=2&shuffle=0&steps=4&tab=fit"
    figure = drawn(link, animate=True)
    minima = [layers_of(frame)["batch minimum", 0] for frame in figure["frames"]]
    fits = {0: (2, 1), 1: (2, 1), 2: (5, -6), 3: (2, 1), 4: (5, -6)}  # the lines through rows 1, 2 and rows 3, 4
    np.testing.assert_allclose([(each["x"][0], each["y"][0]) for each in minima], list(fits.values()), atol=1e-6)
    assert len(layers_of(figure)["batch", 0]["x"]) > 100


def test_two_maps_stand_side_by_side_in_one_set_of_colours():
    link = "?f=himmelblau&map=basins&versus=3"
    layers = layers_of(drawn(link))
    assert [key for key in layers if key[0].startswith("run")] == [("run 1", 0), ("run 4", 1)]
    assert layers["basins", 0]["z"] != layers["basins", 1]["z"]
    colors = [
        {round(each.target.x, 3): each.color for each in shown_basins(from_link(link), pane=pane, detail=detail).basins}
        for pane in (0, 1)
        for detail in (0, 2)
    ]
    assert len(set(colors[0].values())) == 4 and all(colors[0].items() <= other.items() for other in colors)


def test_a_figure_points_to_a_run_that_left_and_names_unlike_scales():
    link = "?f=y^2-x&view=-3,3,-3,3&start=0,0&run=gd:lr=1"
    exits = [
        [trace for trace in drawn(f"{link}&step={step}")["data"] if trace.get("name") == "exit of run 1"]
        for step in (2, 9)
    ]
    assert not exits[0] and (exits[1][0]["x"][1], exits[1][0]["y"][1]) == pytest.approx((2.95, 0), abs=0.05)
    assert "subtitle" not in drawn(link)["layout"]["title"]
    assert drawn(f"{link}&scales=free")["layout"]["title"]["subtitle"]["text"] == "The scales differ"


def test_the_bars_ticks_differ_however_close_they_are():
    texts = drawn("?f=1e16%2Bx%2By")["data"][0]["colorbar"]["ticktext"]
    assert len(set(texts)) == len(texts) > 1


def test_a_link_that_reveals_a_lessons_answer_hides_nothing():
    assert [from_link(f"?lesson=descent&page=3{more}").show.exercise for more in ("", "&revealed=1")] == [True, False]


def test_a_flat_region_is_shaded():
    flat = layers_of(drawn("?f=relu(x)^2*(1%2By^2)&view=-2,2,-1,1&run=none"))["flat", 0]
    x = np.array(flat["x"], float)
    assert (flat["fill"], np.nanmin(x), np.nanmax(x)) == ("toself", -2, pytest.approx(0, abs=0.02))


def test_a_charted_lesson_exports_its_chart():
    scene = from_link("?lesson=averages&page=3")
    variables = trace(scene).variables
    figure = html_figure(saddlescope.export(scene, "html"))
    assert figure["layout"]["title"]["text"] == "Moving averages"
    rows = list(csv.DictReader(io.StringIO(saddlescope.export(scene, "csv").decode("utf-8-sig"))))
    for name in ("T", "v", "v_hat"):
        assert layers_of(figure)[name, 0]["y"] == variables[name][0].tolist() == [float(r[name]) for r in rows[1:]]


def test_an_exercise_keeps_its_points_and_gives_nothing_away():
    classify = layers_of(drawn("?lesson=hessian&page=3"))
    assert ([name for name, _ in classify], len(classify["unknown points", 0]["x"])) == (["unknown points", "start"], 9)
    assert not any(each["x"] for each in drawn("?lesson=averages&page=2")["data"])
    hidden = drawn("?f=two_weights&start=1,-1&run=gd:lr=0.1&exercise=1&step=2&map=basins&tab=step", animate=True)
    assert max(len(layers_of(frame)["run 1", 0]["x"]) for frame in hidden["frames"]) == 3
    assert not any(word in json.dumps(hidden) for word in ("saddle", "minim", "basins"))


@pytest.mark.parametrize("plot", ["3d", "3d_log"])
def test_in_3d_everything_lies_on_the_surface_and_the_camera_is_the_links(plot):
    figure = drawn(f"?f=x^2%2B3y^2%2B5&view=-2,2,-1,1&start=1.5,0.8&plot={plot}&camera=1,2,0.5&layers=arrows,curvature")
    assert figure["layout"]["scene"]["camera"]["eye"] == {"x": 1, "y": 2, "z": 0.5}
    layers, floor = layers_of(figure), figure["layout"]["meta"]["floor"]
    assert (floor > 4) == (plot == "3d_log") and layers["curvature", 0]["type"] == "mesh3d"
    for name, tolerance in (("run 1", 1e-12), ("minimum points", 1e-12), ("start", 1e-12), ("arrows", 0.005)):
        x, y, z, loss = (np.array(layers[name, 0][key], float) for key in ("x", "y", "z", "customdata"))
        assert np.nanmax(abs(loss - (x**2 + 3 * y**2 + 5))) < tolerance
        scale = np.log10 if plot == "3d_log" else np.positive
        lifts = (scale(z) - scale(loss - floor)) / np.ptp(figure["layout"]["scene"]["zaxis"]["range"])
        assert 0 < np.nanmin(lifts) <= np.nanmax(lifts) < 0.005


def test_the_relief_holds_the_losses():
    relief = saddlescope.figure(Scene(f="x*y^2", view=(0, 1, 2, 3), show={"plot": "3d"})).data[0]
    x, y, z = (np.frombuffer(base64.b64decode(relief[axis]["bdata"])) for axis in "xyz")
    np.testing.assert_allclose(z.reshape(len(y), len(x)), np.outer(y**2, x))


def test_the_taylor_contours_of_a_quadratic_are_the_grounds_own():
    scene = from_link("?f=x^2%2B3y^2&run=none&tab=inspect&at=1,1")
    lines = layers_of(drawn(saddlescope.to_link(scene)))["taylor", 0]
    x, y = (np.array([value for value in lines[axis] if value is not None]) for axis in "xy")
    index = ground_grid(scene, FINEST)[1].index(x**2 + 3 * y**2)
    assert len(x) > 100 and abs(index - index.round()).max() < 0.01


def test_any_surface_can_be_gridded_and_shaded():
    class Sampled:
        cache_key, dimension, point_work = "sampled", 2, 1.0

        def losses(self, points):
            return np.hypot(*points.T)

    grid, levels = shaded_grid(Sampled(), (0, 3, 0, 4), 5)
    assert (grid.loss[-1, -1], levels.losses[0], levels.losses[-1]) == (5, 0, 5)


@pytest.mark.parametrize("start", ["1,1", "-1,1"])
def test_an_exercise_whose_run_ends_early_still_has_a_picture(start):
    figure = drawn(f"?f=log(x)%2By^2&start={start}&run=gd:lr=2&tab=step&exercise=1&step=5", animate=True)
    assert (("move", 0) in layers_of(figure)) == (start == "1,1")
