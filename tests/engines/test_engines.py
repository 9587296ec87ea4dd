"""The main job in Firefox and WebKit. tests/browser goes into the details, in Chromium."""

import itertools
import struct
from base64 import b64encode
from colorsys import rgb_to_hsv
from contextlib import ExitStack
from functools import cache

import numpy as np
import pytest
from selenium.webdriver import Keys
from selenium.webdriver.common.actions.wheel_input import ScrollOrigin

import saddlescope
from chromium import CLASSROOM, settle, state, until
from engines.driver import launched, relaying
from helpers import path_of

PAUSED = "?f=himmelblau&run=gd:lr=0.004&step=0"
COLOURS = """async (png, places) => {
    const image = Object.assign(new Image(), { src: `data:image/png;base64,${png}` });
    await image.decode();
    const pen = new OffscreenCanvas(image.width, image.height).getContext("2d");
    pen.drawImage(image, 0, 0);
    return places.map(([x, y]) => [...pen.getImageData(x, y, 1, 1).data.slice(0, 3)]);
}"""


@pytest.fixture(scope="module")
def windows(client, tmp_path_factory):
    """Each is launched when a test first wants it."""
    with relaying(client) as relay, ExitStack() as stack:
        yield cache(lambda device: stack.enter_context(launched(device, relay, tmp_path_factory.mktemp(device))))


@pytest.fixture(params=["firefox", "webkit"])
def page(request, windows):
    """An error or a warning in the page fails the test."""
    page = windows(request.param)
    yield page
    page.relay.delays = iter(())
    page.actions().reset_actions()
    assert page.evaluate("() => window.complaints") == []


def on_touch_screens(*more):
    webkit = pytest.param("webkit", marks=pytest.mark.skip(reason="WebKitGTK's driver sends a touch as a mouse"))
    return pytest.mark.parametrize("page", ["firefox-phone", *more, webkit], indirect=True)


def linked(page):
    """The scene of the address bar, whose paths must be those of the page."""
    settle(page)
    scene = saddlescope.from_link(page.driver.current_url)
    assert state(page, "paths().map(({x, y}) => [x, y])") == [
        [path.x.tolist(), path.y.tolist()] for path in saddlescope.paths(scene)
    ]
    return scene


def line(start, end):
    return np.linspace(start, end, 5).round().astype(int).tolist()


def colours(page, places, png=None):
    """At pixels of a picture, or else of the screen."""
    return np.array(page.evaluate(COLOURS, b64encode(png or page.driver.get_screenshot_as_png()).decode(), places))


def is_painted(page, centre, png=None):
    """Whether there are many shades around a pixel. A blank canvas has one."""
    places = [(centre[0] + x, centre[1] + y) for x in range(-150, 151, 20) for y in range(-150, 151, 20)]
    return len(np.unique(colours(page, places, png) // 4, axis=0)) > 8


def test_an_error_in_the_page_is_noticed(page):
    page.open(PAUSED)
    state(page, "(await module('core/store')).set({scene: null})")
    until(page, "window.complaints.some((text) => text.includes('TypeError'))")
    page.open(PAUSED)


def test_it_opens_playing_and_the_keys_step(page):
    page.open()
    until(page, "state.playing && playhead() > 2")
    page.press(" ")
    paused = until(page, "!state.playing && playhead()")
    page.press(Keys.RIGHT, Keys.RIGHT, Keys.LEFT)
    assert linked(page).show.step == state(page, "playhead()") == paused + 1
    assert not page.find("#outdated").is_displayed()
    page.find("#play").click()
    until(page, f"playhead() > {paused + 2}")


def test_a_typed_formula_gets_its_points_and_the_start_is_dragged(page):
    page.open(f"{PAUSED}&tab=points")
    page.retype("#box-f", "x^4 - 3xy + y^4 + sin(x)/5")
    page.says("#statement", "All 3 found")
    scene = linked(page)
    assert scene.f == "x^4 - 3xy + y^4 + sin(x)/5"
    assert state(page, "state.points.found.points.map(({x, y, kind}) => [x, y, kind])") == [
        pytest.approx([point.x, point.y, point.kind], abs=1e-12) for point in saddlescope.critical_points(scene).points
    ]
    assert is_painted(page, page.pixel(0, 0))
    page.drag(*line(page.place("#start-handle"), page.pixel(0.5, -1)))
    assert linked(page).start == pytest.approx((0.5, -1), abs=0.05)
    assert not state(page, "state.dragging")


def test_pan_zoom_select_and_undo(page):
    page.open(f"{PAUSED}&tab=points")
    until(page, "Boolean(document.getElementById('ground')._fullLayout)")
    before, grip, goal = linked(page), page.pixel(1, 1), page.pixel(-1, 0)
    page.drag(*line(grip, goal))
    until(page, f"state.scene.view[0] > {before.view[0]}")
    panned = linked(page)
    assert page.pixel(1, 1) == pytest.approx(goal, abs=2) and panned.start == before.start
    page.actions().scroll_from_origin(ScrollOrigin.from_viewport(*goal), 0, -120).perform()
    until(page, f"state.scene.view[3] - state.scene.view[2] < {0.99 * (panned.view[3] - panned.view[2])}")
    settle(page)
    assert page.pixel(1, 1) == pytest.approx(goal, abs=3)
    page.drag(page.pixel(3, 2))
    page.says(".pinned .entries", "74202034")
    assert linked(page).show.at == pytest.approx((3, 2))
    while state(page, "state.canUndo"):
        page.control("z")
        settle(page)
    assert linked(page).view == before.view


def test_a_slider_and_the_menus(page):
    page.open(PAUSED)
    before = linked(page).runs[0].params["lr"]
    page.drag(*line(page.place("#slider-lr-0", 0.4), page.place("#slider-lr-0", 0.1)))
    assert float(page.find("#box-lr-0").get_property("value")) == linked(page).runs[0].params["lr"] < before
    page.find("[popovertarget=add-menu]").click()
    page.click("Adam")
    assert [run.optimizer for run in linked(page).runs] == ["gd", "adam"]
    page.find("[popovertarget=layer-menu]").click()
    page.find("#layer-menu input").click()
    until(page, "paneLayers(0).some(({name}) => name === 'arrows')")
    page.press(Keys.ESCAPE)
    until(page, "!document.querySelector(':popover-open')")


@pytest.mark.parametrize("host", ["127.0.0.1", CLASSROOM])
def test_the_link_is_copied_at_once_and_after_a_late_reply(page, host):
    page.open(PAUSED, host)
    assert state(page, "isSecureContext") == (host != CLASSROOM)
    page.click("Copy link")
    page.says(".toast", "Link copied")
    assert page.pasted() == page.driver.current_url
    until(page, "!state.toast")
    page.relay.delays = itertools.repeat(0.7)
    page.retype("#box-lr-0", "0.0123")
    page.click("Copy link")
    until(page, "state.toast || state.dialog")
    if host == CLASSROOM and state(page, "state.dialog"):  # there is no clipboard to give a promise to
        page.find("dialog .primary").click()
    page.says(".toast", "opied")
    assert saddlescope.from_link(page.pasted()).runs[0].params["lr"] == 0.0123


def test_exports(page):
    page.open(PAUSED)
    page.find("[popovertarget=download-menu]").click()
    page.click("All steps (CSV)")
    assert page.downloaded("saddlescope.csv") == saddlescope.export(linked(page), "csv")
    page.find("[popovertarget=download-menu]").click()
    page.click("Picture (PNG)")
    picture = page.downloaded("saddlescope.png")
    assert struct.unpack(">I", picture[16:20]) == (2800,) and is_painted(page, (1400, 900), picture)


def test_a_pasted_table_gets_its_fit(page):
    page.open(PAUSED)
    page.copy("year\tsales\n2010\t3\n2011\t9\n2012\t14\n2013\t22")
    page.find("#chooser").click()
    page.click("Your table…")
    page.find("#pasted").click()
    page.control("v")
    page.click("Use these 4 rows")
    page.says("#best .math", "sales=6.2·year−12459.3")
    assert list(linked(page).data.y) == [3, 9, 14, 22]


def test_a_lesson_in_chinese(page, client):
    page.open("?lesson=descent&lang=zh")
    lesson = client.post("api/lesson", json={"lesson": "descent"}, headers={"Accept-Language": "zh"}).json()
    page.says(".lesson", lesson["task"])
    page.click("显示答案")
    page.says(".lesson .answer", lesson["answer"])
    page.click("下一页")
    until(page, "state.show.page === 2")
    assert state(page, "document.documentElement.lang") == "zh-Hans"


def test_a_basin_map_has_the_colour_of_where_a_start_ends(page):
    page.open(f"{PAUSED}&tab=maps&map=basins")
    until(page, "state.basins?.final")
    basins = state(page, "state.basins.basins")
    inks = state(page, "(await module('core/store')).setup.themes[state.theme].colors")
    hues = [rgb_to_hsv(*bytes.fromhex(inks[basin["color"]][1:]))[0] for basin in basins]
    for start in ((2, 3), (-2, 2), (-3, -2), (2.5, -3)):
        path = path_of("himmelblau", start, steps=500, lr=0.004)
        gaps = [np.hypot(basin["target"]["x"] - path.x[-1], basin["target"]["y"] - path.y[-1]) for basin in basins]
        (shown,) = colours(page, [page.pixel(*start)])
        assert rgb_to_hsv(*shown)[0] == pytest.approx(hues[np.argmin(gaps)], abs=0.04)


def test_3d_is_drawn_and_turns(page):
    page.open(PAUSED)
    if not state(page, "Boolean(document.createElement('canvas').getContext('webgl'))"):
        pytest.skip("there is no WebGL")
    page.click("3D")
    eye = "document.getElementById('space')._fullLayout?.scene?._scene?.getCamera().eye.x"
    before = until(page, eye)
    page.drag(*line(page.place("#space", 0.4), page.place("#space", 0.6)))
    until(page, f"state.show.camera && Math.abs({eye} - {before}) > 0.3")
    assert is_painted(page, page.place("#space"))


def test_nothing_is_lost_when_replies_are_late_and_out_of_order(page):
    page.open("?f=bowl&run=gd&run=adam&run=lion&steps=50&view=-3,3,-3,3&step=0")
    page.relay.delays = itertools.cycle([0.4, 0.05, 0.25])
    page.retype("#box-lr-0", "0.2")
    page.click("Hide Adam")
    page.retype("#box-lr-1", "0.3")
    page.click("Remove Lion")
    page.drag(page.pixel(1, -2))
    page.retype("#box-steps", "80\n")
    scene = linked(page)
    assert [(run.params["lr"], run.hidden) for run in scene.runs] == [(0.2, False), (0.3, True)]
    assert scene.steps == 80 and scene.start == pytest.approx((1, -2), abs=0.05)
    page.retype("#box-f", "x^2 + sni(y)")
    page.says("#surface .problem", "Did you mean sin")
    page.press(Keys.TAB)
    assert linked(page).model_dump() == scene.model_dump()


@on_touch_screens()
def test_a_finger_taps_and_drags(page):
    page.open(PAUSED)
    page.touch([page.pixel(1, -2)])
    assert linked(page).start == pytest.approx((1, -2), abs=0.1)
    page.touch(line(page.place("#start-handle"), page.pixel(-1, 1)))
    assert linked(page).start == pytest.approx((-1, 1), abs=0.1)
    page.touch([page.pixel(3, 2)])
    page.says(".pinned", "(3, 2)")


@on_touch_screens("firefox")  # a laptop may have a touch screen too
def test_two_fingers_zoom_and_leave_the_start(page):
    page.open(PAUSED)
    before, left, right = linked(page), page.pixel(-2, 0), page.pixel(2, 0)
    page.touch(line(page.pixel(-1, 0), left), line(page.pixel(1, 0), right))
    assert linked(page).start == before.start
    assert page.pixel(1, 0)[0] - page.pixel(-1, 0)[0] == pytest.approx(right[0] - left[0], abs=3)
    assert page.pixel(-1, 0) == pytest.approx(left, abs=3)
