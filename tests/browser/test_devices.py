"""Fingers, clickers, and browsers that allow less than Chromium does."""

import numpy as np
import pytest
from playwright.sync_api import expect

from chromium import CLASSROOM, painted, pixel, settle, state, swipe, touch, until

PHONE = {"viewport": {"width": 375, "height": 740}, "has_touch": True, "is_mobile": True}
# As in WebKit, copying works only while the click is being handled.
ONLY_IN_A_CLICK = """() => {
    const inClick = () => window.event?.type === "click";
    const { execCommand } = document, write = navigator.clipboard?.write;
    document.execCommand = (name) => inClick() && execCommand.call(document, name);
    const guarded = (items) => inClick() ? write.call(navigator.clipboard, items) : Promise.reject();
    if (write) navigator.clipboard.write = guarded;
}"""


def pasted(page):
    page.evaluate("document.body.append(Object.assign(document.createElement('textarea'), {id: 'paste'}))")
    page.press("#paste", "Control+V")
    text = page.input_value("#paste")
    page.evaluate("document.getElementById('paste').remove()")
    return text


@pytest.mark.parametrize("still", [False, True])
def test_two_fingers_zoom_and_leave_the_start(visit, still):
    page = visit("?f=himmelblau", **PHONE)
    spreads = [
        [(140, 260), (140 + gap, 260)] if still else [(200 - gap / 2, 260), (200 + gap / 2, 260)]
        for gap in (60, 90, 120)
    ]
    touch(page, spreads[0][:1], *spreads)
    until(page, "Math.abs(state.scene.view[3] - state.scene.view[2] - 5) < 0.05")
    assert state(page, "state.scene.start") == [-0.3, -4.6]


@pytest.mark.parametrize(
    ("control", "value"),
    [("#slider-lr-0", "state.scene.runs[0].params.lr"), ("#scrubber", "playhead()"), ("#charts canvas", "playhead()")],
)
def test_scrolling_changes_nothing_but_a_drag_and_a_tap_do(visit, control, value):
    page = visit("?step=20", **PHONE)

    def place(share):
        box = page.locator(control).bounding_box()
        return box["x"] + share * box["width"], box["y"] + box["height"] / 2

    page.locator(control).scroll_into_view_if_needed()
    before, (x, y) = state(page, value), place(0.8)
    swipe(page, x, y, across=4, down=-80)
    assert place(0.8)[1] < y - 30 and state(page, value) == before
    swipe(page, *place(0.6), across=20)
    dragged = state(page, value)
    assert dragged > before
    touch(page, [place(0.3)])
    assert state(page, value) < dragged


def test_escape_closes_a_menu_first_and_a_clicker_works_from_a_box(visit):
    page = visit("?f=bowl&present=1&step=3")
    page.click("text=Layers")
    page.keyboard.press("Escape")
    assert state(page, "state.show.present") and not page.is_visible("#layer-menu")
    page.click("#fold-rail")
    page.click("#box-steps")
    page.keyboard.press("PageDown")
    until(page, "playhead() === 4")
    page.click("#caption")
    page.keyboard.press("Escape")
    assert not state(page, "state.show.present")


@pytest.mark.parametrize("host", ["127.0.0.1", CLASSROOM])
def test_copying_needs_no_second_chance_after_a_wait(visit, address, host):
    page = visit("?f=bowl", base=address.replace("127.0.0.1", host))
    page.evaluate(ONLY_IN_A_CLICK)
    page.click("text=Copy link")
    expect(page.locator(".toast")).to_have_text("Link copied")
    assert pasted(page) == page.url
    page.click("[popovertarget=share-menu]")
    page.click("text=Copy as PyTorch")
    if host == CLASSROOM:  # there is no clipboard to give a promise to
        page.click("dialog .primary")
    expect(page.locator(".toast")).to_have_text("Copied")
    assert pasted(page).startswith("import torch\n\ntorch.set_default_dtype")


def test_wechat_gets_the_picture_or_is_told_what_to_do(visit):
    page = visit("?f=bowl", user_agent="Mozilla/5.0 (iPhone) Mobile MicroMessenger/8.0")
    page.click("[popovertarget=download-menu]")
    page.click("text=Picture (PNG)")
    until(page, "document.querySelector('dialog img')?.naturalWidth === 2800")
    page.keyboard.press("Escape")
    page.click("[popovertarget=download-menu]")
    page.click("text=All steps (CSV)")
    expect(page.locator("dialog")).to_contain_text("Open in browser")
    assert not page.is_visible("#outdated")


def test_a_diverging_run_is_drawn_only_where_its_steps_lie(visit):
    page = visit("?f=x^4%2By^4&view=-3,3,-3,3&start=2,2&run=gd:lr=10&tab=inspect&follow=1")
    settle(page)
    across = np.arange(-29, 30) / 10
    inked = across[painted(page, "paths", [(x, -1) for x in across])[:, 3] > 0]
    assert -1 in inked and abs(inked + 1).max() < 0.15


def test_a_closed_card_shows_what_changes_its_path_and_the_camera_is_reset(visit):
    page = visit("?f=bowl&plot=3d&camera=1,1,2&run=gd:noise=0.3,clip=2&schedule1=0.9^t")
    expect(page.locator(".run .options")).to_contain_text("0.9^t")
    assert all(part in page.inner_text(".run .options") for part in ("0.3", "2"))
    page.click("[aria-label='Reset the view']")
    until(page, "state.show.camera === null")


def test_a_phone_keeps_the_plot_and_the_result_in_view(visit):
    page = visit("?f=himmelblau", **PHONE)
    page.locator("#slider-lr-2").scroll_into_view_if_needed()
    expect(page.locator("#plot")).to_be_in_viewport(ratio=1)
    page.locator("#tab-step").scroll_into_view_if_needed()
    before = page.locator("#tabs").bounding_box()["y"]
    page.tap("#tab-step")
    settle(page)
    assert page.locator("#tabs").bounding_box()["y"] == pytest.approx(before, abs=1)
    page.tap("#tab-points")
    page.evaluate("scrollTo(0, 0)")
    touch(page, [pixel(page, 3, 2)])
    expect(page.locator(".pinned")).to_contain_text("(3, 2)")
    for part in ("#plot", ".pinned"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)


def test_a_card_leaves_the_plot_of_a_lesson_free_and_leads_to_the_inspector(visit):
    page = visit("?lesson=stalls", **PHONE)
    page.tap("text=Show the answer")
    settle(page)
    page.locator(".points tbody button").first.dispatch_event("click")
    expect(page.locator(".pinned")).to_be_visible()
    plot, card = page.locator("#plot").bounding_box(), page.locator(".pinned").bounding_box()
    assert 0 <= plot["y"] <= card["y"] - plot["height"] + 1
    page.tap("text=Look closer")
    for name in ("inspect", "points", "maps"):
        expect(page.locator(f"#tab-{name}")).to_be_in_viewport(ratio=0.9)
        page.tap(f"#tab-{name}")
        settle(page)
        assert page.locator("#tabs").bounding_box()["y"] >= plot["height"] - 1


@pytest.mark.parametrize("width", [360, 700, 768, 1024])
def test_the_top_bar_and_the_presenter_fit_any_width(visit, width):
    screen = {"viewport": {"width": width, "height": 900}}
    expect(visit("", **screen).get_by_text("Copy link")).to_be_in_viewport(ratio=1)
    assert visit("?lesson=descent&present=1", **screen).locator("#plot").bounding_box()["width"] > 0.6 * width
