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


def test_rare_optimizers_are_folded_away(visit):
    page = visit("?f=bowl&run=gd")
    page.click("text=+ Add")
    expect(page.locator("#add-menu >> text='Lion'")).to_be_hidden()
    page.click("text=More optimizers")
    page.click("#add-menu >> text='Lion'")
    until(page, "state.scene.runs[1]?.optimizer === 'lion'")
