"""How much of the window the landscape gets, and at which scales."""

import re
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from chromium import pixel, settle, state, until
from saddlescope.lessons import LESSONS

LAPTOP = {"viewport": {"width": 1366, "height": 650}}
ZIGZAG = f"?f={quote('(x^2+10y^2)/2')}&view=-10,10,-2,2&start=10,1&run=gd:lr=0.18"


def landscape(page):
    """The box that Plotly pans."""
    return page.locator("#ground .nsewdrag").bounding_box()


def share_of_the_window(page):
    box = landscape(page)
    return box["width"] * box["height"] / (1366 * 650)


def stretch(page):
    """How much longer a unit is upwards than across."""
    (left, bottom), (right, top) = pixel(page, 0, 0), pixel(page, 1, 1)
    return (bottom - top) / (right - left)


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_the_first_screen_is_mostly_landscape(visit, lang):
    assert share_of_the_window(visit(f"?lang={lang}", **LAPTOP)) >= 0.4


@pytest.mark.parametrize("lesson", LESSONS)
def test_a_lesson_stands_beside_a_large_landscape(visit, lesson):
    page = visit(f"?lesson={lesson}", **LAPTOP)
    for number in range(1, len(LESSONS[lesson]) + 1):
        until(page, f"state.lesson?.asked.page === {number}")
        settle(page)
        if page.is_visible("#ground"):
            words = page.locator(".lesson").bounding_box()
            assert words["x"] + words["width"] <= landscape(page)["x"]
            assert share_of_the_window(page) >= 0.3, number
        page.click("text='Next'", force=True)


def test_the_inspector_opens_when_asked_and_both_panels_fold(visit):
    page = visit("?f=himmelblau", **LAPTOP)
    usual = landscape(page)["width"]
    expect(page.locator("#tab-body")).to_be_hidden()
    page.mouse.click(*pixel(page, 3, 2))
    expect(page.locator(".pinned")).to_contain_text("(3, 2)")
    page.click("#fold-inspector")
    expect(page.locator("#tab-body")).to_be_hidden()
    page.click("#tab-points")
    settle(page)
    shared = visit(f"?{page.url.partition('?')[2]}", **LAPTOP)
    expect(shared.locator("#statement")).to_be_visible()
    assert landscape(shared)["width"] < usual - 300
    page.click("#fold-inspector")
    page.click("#fold-rail")
    settle(page)
    assert landscape(page)["width"] > usual + 250
    assert state(page, "state.scene.view") == [-5, 5, -5, 5] and stretch(page) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("link", ["", "?lesson=descent", "?set=outliers&run=gd&tab=step"])
@pytest.mark.parametrize("handle", ["#start-handle", "#slider-lr-0"])
def test_the_plot_holds_still_in_a_drag(visit, link, handle):
    page = visit(link, **LAPTOP)
    before = landscape(page)
    page.hover(handle)
    page.mouse.down()
    for share in (0.5, 0.05, 0.95):
        page.mouse.move(before["x"] + share * before["width"] - 100, before["y"] + share * before["height"], steps=3)
        settle(page)
        assert landscape(page) == before
    page.mouse.up()
    settle(page)
    assert landscape(page) == before


def test_more_ground_keeps_one_scale_and_unlike_scales_are_named(visit):
    page = visit(ZIGZAG, **LAPTOP)
    assert stretch(page) == pytest.approx(1, abs=0.01) and share_of_the_window(page) >= 0.4
    expect(page.locator("#scales")).to_have_count(0)
    page.click("text=Layers")
    page.click("#layer-menu label >> nth=-1")
    expect(page).to_have_url(re.compile("scales=free"))
    settle(page)
    assert stretch(page) > 2
    page.keyboard.press("Escape")
    page.click("#scales")
    settle(page)
    assert stretch(page) == pytest.approx(1, abs=0.01)
    expect(visit(f"?f={quote('x^2+1e6y^2')}&view=-1,1,-0.001,0.001").locator("#scales")).to_contain_text("differ")


def test_two_maps_are_large_enough_to_read(visit):
    page = visit("?f=himmelblau&tab=maps&map=basins&versus=3", **LAPTOP)
    assert min(landscape(page)["width"], landscape(page)["height"]) > 400


def test_a_link_gives_the_same_numbers_in_every_window(visit):
    link = "?f=sin(x)*sin(y)&view=0,3,0,3&run=gd&tab=points"
    wide, tall = visit(link, **LAPTOP), visit(link, viewport={"width": 1120, "height": 1000})
    assert state(wide, "state.geometry.view") != state(tall, "state.geometry.view")
    assert wide.inner_text("#inspector") == tall.inner_text("#inspector")
    expect(wide.locator("#lowest")).to_contain_text("Lowest in view: 0 at")


def test_the_view_is_outlined_only_beside_its_list_and_a_map_has_no_extra_ground(visit):
    page, outlined = visit("?f=himmelblau", **LAPTOP), "paneLayers(0).some(({name}) => name === 'view')"
    assert not state(page, outlined)
    page.click("#tab-points")
    until(page, outlined)
    mapped = visit("?f=himmelblau&map=basins", **LAPTOP)
    assert state(mapped, "[state.geometry.view, state.basins.asked.view]") == [[-5, 5, -5, 5]] * 2


def test_a_mark_in_the_extra_ground_stays_in_sight_when_it_is_clicked(visit):
    page = visit("?f=sin(x)%2Bcos(y)&view=-5,5,-5,5", **LAPTOP)
    page.mouse.click(*pixel(page, 7.854, -3.142))
    expect(page.locator(".pinned")).to_contain_text("7.854")
    settle(page)
    assert state(page, "state.geometry.view[1]") > 8


def test_gestures_leave_the_extra_ground_out_of_the_scene(visit):
    page = visit("?f=himmelblau", **LAPTOP)
    for _ in range(2):
        x = state(page, "state.scene.view[0]") + 4
        page.mouse.move(*pixel(page, x, 4))
        page.mouse.down()
        page.mouse.move(*pixel(page, x - 1, 4), steps=4)
        page.mouse.up()
        page.click("#fold-rail")
        settle(page)
    assert state(page, "state.scene.view") == pytest.approx([-3, 7, -5, 5], abs=0.1)
    page.mouse.move(*pixel(page, 0, 0))
    page.mouse.wheel(0, -300)
    x0, x1, y0, y1 = until(page, "state.scene.view[3] < 4.9 && state.scene.view")
    assert x1 - x0 == pytest.approx(y1 - y0, rel=0.01)


@pytest.mark.parametrize(
    "link", ["?lesson=adam&page=3&versus=0", "?f=himmelblau&tab=points", "?lesson=hessian&page=3&revealed=1"]
)
def test_the_inspectors_tables_are_whole(visit, link):
    tables = visit(link, **LAPTOP).locator("#tab-body .scroll")
    assert set(tables.evaluate_all("(all) => all.map((one) => one.scrollWidth <= one.clientWidth)")) == {True}


def test_a_point_takes_one_line(visit):
    rows = visit("?f=himmelblau&tab=points", **LAPTOP).locator(".points tbody tr").all()
    assert max(row.bounding_box()["height"] for row in rows) < 28


def test_two_maps_on_a_phone_are_no_strips(visit):
    box = landscape(visit("?lesson=adam&page=3&versus=0", viewport={"width": 390, "height": 664}))
    assert min(box["width"], box["height"]) > 220


@pytest.mark.parametrize("link", ["?f=himmelblau&at=3,2", "?lesson=adam&page=2&at=0,0"])
def test_a_phone_on_its_side_keeps_the_plot_in_view(visit, link):
    page = visit(link, viewport={"width": 844, "height": 340}, has_touch=True, is_mobile=True)
    for part in ("#slider-lr-0", "#tabs"):
        page.locator(part).scroll_into_view_if_needed()
        plot = page.locator("#plot").bounding_box()
        assert (plot["y"], plot["height"]) == (0, 340) and plot["width"] <= page.locator(part).bounding_box()["x"]


def test_a_tablet_shows_a_lessons_inspector_beside_its_plot(visit):
    page = visit("?lesson=data&page=3", viewport={"width": 768, "height": 1024})
    for part in ("#plot", "#tab-body"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)


def test_a_lessons_banner_reaches_the_edge(visit):
    page = visit("?lesson=momentum", **LAPTOP)
    state(page, "(await module('core/layout')).foldInspector()")
    page.click("#fold-rail")
    assert page.locator(".lesson").bounding_box()["width"] == 1366


def test_rare_optimizers_are_folded_away(visit):
    page = visit("?f=bowl&run=gd")
    page.click("text=+ Add")
    expect(page.locator("#add-menu >> text='Lion'")).to_be_hidden()
    page.click("text=More optimizers")
    page.click("#add-menu >> text='Lion'")
    until(page, "state.scene.runs[1]?.optimizer === 'lion'")
