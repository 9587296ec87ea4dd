"""The screen, 3D, PNG, SVG, HTML and the Python figure show the same layers."""

import base64
import json
import re
from fractions import Fraction
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np
import pytest

import saddlescope
from chromium import settle, state, until
from helpers import html_figure, layers_of
from saddlescope.lessons import LESSONS

RECORDED = "&run=recorded&x2=2,1,0.5&y2=-2,-1,0&label2=mine"
KINDS = {
    "two maps": "?f=himmelblau&tab=maps&map=basins&versus=3&step=40",
    "curves and fields": "?f=two_weights&layers=arrows,curvature,undecided&at=0,0",
    "a flat region": "?f=relu(x)^2*(1%2By^2)&run=gd&run=adam&hidden2=1",
    "one parameter": "?f=w^4-w^2&run=gd&map=basins&tab=inspect&follow=1&step=2",
    "a batch and its step": "?set=outliers&run=momentum:batch=5&tab=step&step=7&lang=zh",
    "a line search in the flow": "?f=booth&run=bfgs&layers=flow&tab=step&step=2",
    "a run that leaps far": "?f=x^4%2By^4&start=2,1&run=gd:lr=10&run=gd:lr=1e5",
    "steps far to either side": "?f=bowl&run=recorded&x1=1,1e7,-1e8,0.5,2&y1=1,0.5,-2,-1,1e9",
    "a recorded run": f"?f=bowl&run=gd{RECORDED}&focus=1&tab=step&step=1",
}
FEWEST_KEPT = 800
ON_SCREEN = """[0, 1].slice(0, state.rival ? 2 : 1).flatMap((pane) => paneLayers(pane).map((layer) => [pane, layer]))"""
INK = """([pane, points]) => {
    const { xaxis, yaxis } = document.getElementById("ground")._fullLayout;
    const canvases = [...document.querySelectorAll(`#${pane ? "twin" : "pane"} canvas:not(.under)`)];
    return points.filter(([x, y]) => canvases.some((canvas) => canvas.getContext("2d")
        .getImageData(xaxis._offset + xaxis.l2p(x) - 14, yaxis._offset + yaxis.l2p(y) - 14, 28, 28).data.some(Boolean)
    )).length;
}"""
PIXELS = """async ([bytes, points]) => {
    const image = await createImageBitmap(new Blob([Uint8Array.from(atob(bytes), (c) => c.charCodeAt(0))]));
    const c = new OffscreenCanvas(image.width, image.height).getContext("2d");
    c.drawImage(image, 0, 0);
    return [image.width, points.map(([x, y]) => [...c.getImageData(x, y, 1, 1).data.slice(0, 3)])];
}"""


def download(page, title):
    page.click("[popovertarget=download-menu]")
    with page.expect_download() as saved:
        page.click(f"#download-menu >> text={title}")
    return saved.value.path().read_bytes()


def places(layer, step):
    """The x and y that a layer of the screen should have in a figure."""
    if layer["kind"] == "trail":
        return [(layer["samples"][axis] or layer["samples"]["loss"])[: step + 1] for axis in "xy"]
    if layer["kind"] == "label":
        return [[layer["x"]], [layer["y"]]]
    return [layer["x"], layer["y"]] if "x" in layer else None


def crossings(line, view, farthest=np.inf):
    """Where each segment comes into the view and leaves it, in exact arithmetic and as shares of the view."""
    found = []
    for ends in pairwise((line.T - view[::2]) / np.subtract(view[1::2], view[::2])):
        if not np.isfinite(ends).all() or np.abs(ends).max(axis=1).min() > farthest:
            continue
        a, b = (np.array([Fraction(part) for part in end]) for end in ends)
        shares = [0, 1, *((edge - a[i]) / (b[i] - a[i]) for i in (0, 1) for edge in (0, 1) if a[i] != b[i])]
        stops = [a + share * (b - a) for share in sorted(shares) if 0 <= share <= 1]
        if inside := [stop for stop in stops if all(0 <= part <= 1 for part in stop)]:
            found.append([*inside[0], *inside[-1]])
    return np.array(found, float).reshape(-1, 4)


def check_line(drawn, wanted, view, name):
    """A figure can't hold a point that is very far, but the segments to and from it must cross the view as they do."""
    reach = 1e3 * np.subtract(view[1::2], view[::2])[:, None]
    far, far_drawn = ((abs(line - np.array(view[::2])[:, None]) > reach).any(axis=0) for line in (wanted, drawn))
    if not far.any():
        np.testing.assert_allclose(drawn, wanted, rtol=1e-9, err_msg=name)
        return
    near, near_drawn = (
        line[:, ~out & ~np.isnan(line).any(axis=0)] for line, out in ((wanted, far), (drawn, far_drawn))
    )
    np.testing.assert_allclose(near_drawn, near, rtol=1e-9, err_msg=name)
    seen = crossings(drawn, view)
    for some, among in ((seen, crossings(wanted, view)), (crossings(wanted, view, farthest=1e9), seen)):
        assert all((abs(among - one).max(axis=1) < 1e-3).any() for one in some), name


def check_thinned(drawn, samples, path, step):
    """Each form keeps its own choice of a long run's steps. They must be the run's, in order, from end to end."""
    whole = np.array([path.x, path.y])[:, : step + 1]
    kept = [each for each in samples["steps"] or range(step + 1) if each <= step]
    np.testing.assert_allclose(np.array([samples["x"], samples["y"]])[:, : len(kept)], whole[:, kept], atol=1e-9)
    gaps = abs(drawn[:, :, None] - whole[:, None]).max(axis=0)
    steps = gaps.argmin(axis=1)
    assert gaps.min(axis=1).max() < 1e-9 and (np.diff(steps) > 0).all() and steps[[0, -1]].tolist() == [0, step]


def check_against_the_screen(figure, screen, step, scene):
    traces, layout = layers_of(figure), figure["layout"]
    assert traces.keys() == screen.keys()
    for key, layer in screen.items():
        if layer["kind"] == "image":
            assert traces[key]["z"] == layer["cells"]
        elif wanted := places(layer, step):
            drawn, wanted = np.array([traces[key]["x"], traces[key]["y"]], float), np.array(wanted, float)
            if layer["kind"] == "trail" and scene.steps > FEWEST_KEPT and len(scene.axes) == 2:
                check_thinned(drawn, layer["samples"], saddlescope.paths(scene)[layer["run"]], step)
            elif layer["kind"] in ("trail", "lines") and "range" in layout.get("yaxis", {}):
                check_line(drawn, wanted, [*layout["xaxis"]["range"], *layout["yaxis"]["range"]], key[0])
            else:
                np.testing.assert_allclose(drawn, wanted, rtol=1e-9, err_msg=key[0])


def check_every_form(page):
    page.mouse.move(0, 0)
    settle(page)
    screen = {(layer["name"], pane): layer for pane, layer in state(page, ON_SCREEN)}
    scene, step = saddlescope.from_link(page.url), state(page, "playhead()")
    assert screen
    extent = state(page, "state.geometry.view") if page.is_visible("#ground") and len(scene.axes) == 2 else None

    with page.expect_response("**/api/picture") as reply:
        svg = ElementTree.fromstring(download(page, "SVG"))
    figure = reply.value.json()
    check_against_the_screen(figure, screen, step, scene)
    groups = [group.get("class", "").split()[:2] for group in svg.iter()]
    assert groups.count(["trace", "scatter"]) == sum(t["type"] == "scatter" and bool(t["x"]) for t in figure["data"])
    assert groups.count(["hm"]) == sum(layer["kind"] == "image" for layer in screen.values())

    check_against_the_screen(html_figure(saddlescope.export(scene, "html", extent=extent)), screen, step, scene)
    assert layers_of(saddlescope.figure(scene, extent=extent).to_dict()).keys() == screen.keys()

    if page.is_visible("#ground"):
        x0, x1, y0, y1 = state(page, "state.geometry.view")
        for (name, pane), layer in screen.items():
            points = np.array(places(layer, step) or [[], []], float).T
            points = points[((points > (x0, y0)) & (points < (x1, y1))).all(axis=1)][:20].tolist()
            assert (name, pane) == ("start", 0) or page.evaluate(INK, [pane, points]) == len(points), name
    return screen


@pytest.mark.parametrize("lesson", LESSONS)
def test_on_every_lesson_page(visit, lesson):
    page = visit(f"?lesson={lesson}")
    for number in range(1, len(LESSONS[lesson]) + 1):
        until(page, f"state.show.page === {number}")
        check_every_form(page)
        if state(page, "state.show.exercise"):
            page.click("text=Show the answer")
            page.keyboard.press("End")
            check_every_form(page)
        page.click("text='Next'", force=True)


@pytest.mark.parametrize("link", KINDS.values(), ids=KINDS)
def test_on_every_kind_of_scene_and_in_3d(visit, link):
    page = visit(link)
    screen = check_every_form(page)
    if page.is_visible("text='3D'"):
        page.click("text='3D'")
        of_extra_ground = {"margin", "view", "margin label"}
        names = json.dumps(sorted({name for name, pane in screen if pane == 0} - of_extra_ground), ensure_ascii=False)
        in_3d = "(await module('plot/overlay')).solidTraces().map(({meta}) => meta.layer).sort()"
        until(page, f"state.sight && {in_3d}.join() === {names}.join()")


def test_the_png_has_the_maps_and_the_paths_where_they_belong(visit):
    page = visit("?f=x^4-2x^2%2By^2&view=-2,2,-2,2&start=0.5,1.8&run=gd:lr=0.02&color1=1&steps=200&map=basins")
    png = base64.b64encode(download(page, "PNG")).decode()
    svg = ElementTree.fromstring(download(page, "SVG"))
    across, down = (float(svg.find(".//*[@class='plotclip']/*").get(side)) for side in ("width", "height"))
    x0, x1, y0, y1 = state(page, "state.geometry.view")
    assert across / down == pytest.approx((x1 - x0) / (y1 - y0), rel=0.01)
    left, top = map(float, re.findall(r"[\d.]+", svg.find(".//*[@class='overplot']/*[@transform]").get("transform")))
    path = saddlescope.paths(saddlescope.from_link(page.url))[0]
    points = [(-1, -0.5), (1, -0.5), *zip(path.x[2:8], path.y[2:8], strict=True)]
    pixels = [
        (2.5 * (left + across * (x - x0) / (x1 - x0)), 2.5 * (top + down * (y1 - y) / (y1 - y0))) for x, y in points
    ]
    width, (west, east, *trail) = page.evaluate(PIXELS, [png, pixels])
    assert width == 2800 and trail == [[0xC4, 0x4E, 0x00]] * 6
    assert sorted([west[0] > west[2] + 40, east[0] > east[2] + 40]) == [False, True]  # one basin is blue, one orange


def test_the_turned_camera_is_in_the_link_and_in_the_exports(visit):
    page = visit("?f=bowl&plot=3d&run=none")
    eye = "document.getElementById('space')._fullLayout.scene._scene.getCamera().eye"
    usual = state(page, eye)
    page.press("#space", "ArrowLeft")
    settle(page)
    scene = saddlescope.from_link(page.url)
    on_screen = state(page, eye)
    with page.expect_response("**/api/picture") as reply:
        download(page, "PNG")
    for figure in (reply.value.json(), html_figure(download(page, "HTML")), saddlescope.figure(scene).to_dict()):
        assert figure["layout"]["scene"]["camera"]["eye"] == pytest.approx(on_screen, abs=1e-3)
    assert on_screen["x"] != pytest.approx(usual["x"], abs=0.05)
