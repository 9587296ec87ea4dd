import re

import numpy as np
import pytest
from playwright.sync_api import expect

import saddlescope
from chromium import CLASSROOM, painted, pixel, settle, state, until
from helpers import serving


def enter(page, field, text):
    page.fill(f"#box-{field}", text)
    page.press(f"#box-{field}", "Enter")


def test_it_opens_playing_and_the_keys_step(visit):
    page = visit(reduced_motion="no-preference")
    page.click("#tab-points")
    expect(page.locator("#statement")).to_contain_text("All 13 found")
    until(page, "state.playing && playhead() > 2")
    page.keyboard.press(" ")
    paused = state(page, "playhead()")
    for key in ("ArrowRight", "ArrowRight", "ArrowLeft"):
        page.keyboard.press(key)
    assert state(page, "[state.playing, playhead()]") == [False, paused + 1]
    expect(page).to_have_url(re.compile(f"step={paused + 1}"))


def test_type_drag_and_share_over_plain_http(visit, address):
    base = address.replace("127.0.0.1", CLASSROOM)
    page = visit("?tab=points", base=base)
    page.fill("#box-f", "")
    page.type("#box-f", "x^4 - 3xy + y^4 + sin(x)/5", delay=15)
    expect(page.locator("#surface .typeset")).to_contain_text("sin")
    expect(page.locator("#statement")).to_contain_text("All 3 found")
    settle(page)
    page.hover("#start-handle")
    page.mouse.down()
    page.mouse.move(*pixel(page, 1.5, -2), steps=5)
    until(page, "Math.abs(paths()[0].x[0] - 1.5) < 0.02 && Math.abs(paths()[0].y[0] + 2) < 0.02")
    page.mouse.up()
    settle(page)
    page.click("text=Copy link")
    expect(page.locator(".toast")).to_be_visible()
    page.click("#box-f")
    paths = state(page, "paths()")
    page.evaluate("document.body.append(Object.assign(document.createElement('input'), {id: 'paste'}))")
    page.press("#paste", "Control+V")
    link = page.input_value("#paste")
    assert not page.evaluate("isSecureContext") and link == page.url
    assert state(visit(link.removeprefix(base)), "paths()") == paths
    assert paths[3]["x"] == saddlescope.paths(saddlescope.from_link(link))[3].x.tolist()


def test_a_half_typed_formula_keeps_the_picture_and_an_input_method_fires_nothing(visit):
    page = visit("?f=booth")
    page.fill("#box-f", "x^2 + sni(y)")
    expect(page.locator("#surface .problem")).to_contain_text("Did you mean sin")
    expect(page.locator("#surface mark")).to_have_text("s")
    assert state(page, "[state.scene.f, state.points.found.points.length]") == ["booth", 1]
    page.fill("#box-f", "x^2")
    until(page, "state.scene.f === 'x^2'")
    keyboard = page.context.new_cdp_session(page)
    keyboard.send("Input.imeSetComposition", {"text": "+y", "selectionStart": 2, "selectionEnd": 2})
    page.wait_for_timeout(300)
    assert state(page, "state.scene.f") == "x^2"
    keyboard.send("Input.insertText", {"text": "＋y²"})
    until(page, "state.scene.f === 'x^2＋y²'")


def test_pan_zoom_hover_and_undo(visit):
    page = visit("?f=himmelblau&tab=points")
    page.mouse.move(*pixel(page, 1, 1))
    expect(page.locator(".readout")).to_contain_text(re.compile(r"Loss 10[5-7].*Gradient \(−4[56]"))
    page.mouse.down()
    page.mouse.move(*pixel(page, -4.5, 1), steps=6)
    page.mouse.up()
    until(page, "Math.abs(state.scene.view[0] - 0.5) < 0.1")
    expect(page.locator("#in-view")).to_contain_text("In this view: 3")
    page.mouse.wheel(0, -300)
    until(page, "state.scene.view[3] - state.scene.view[2] < 9.9")
    settle(page)
    page.mouse.click(*pixel(page, 3, 2))
    expect(page.locator(".pinned .entries")).to_have_text("74202034")
    while page.is_enabled("[aria-label=Undo]"):
        page.keyboard.press("Control+z")
    expect(page.locator("#statement")).to_contain_text("These 9 are all there are")
    handle = page.locator("#start-handle").bounding_box()
    assert (handle["x"] + 15, handle["y"] + 15) == pytest.approx(pixel(page, -0.3, -4.6), abs=1)
    page.keyboard.press("Control+Shift+z")
    until(page, "state.scene.view[0] > -4")


def test_runs_are_added_copied_hidden_and_removed(visit):
    page = visit("?f=bowl&run=gd")
    page.click("text=+ Add")
    page.click("#add-menu >> text='Adam'")
    page.click("text=Copy this run")
    expect(page.locator(".run b")).to_have_text(["Gradient descent", "Adam 1", "Adam 2"])
    enter(page, "beta1-2", "1")
    expect(page.locator(".run .problem")).to_contain_text("below 1")
    enter(page, "lr-0", "1,5")
    expect(page.locator(".verdict").first).to_contain_text("1.5 is above 2/λmax = 1")
    page.click("[aria-label='Hide Adam 1']")
    until(page, "state.scene.runs[1].hidden")
    page.click("[aria-label='Remove Gradient descent']")
    expect(page).to_have_url(re.compile(r"seed=0&.*run=adam.*hidden1=1&color1=3&run=adam"))


def test_a_constant_gets_a_slider(visit):
    page = visit("?f=x^4-x^2+y^2&tab=points")
    page.fill("#box-f", "x^4-a*x^2+y^2")
    expect(page.locator("#statement")).to_contain_text("These 3 are all there are")
    page.fill("#slider-constant-a", "0.2")
    expect(page.locator("#statement")).to_contain_text("This is the only one there is")


def test_a_damaged_link_says_so(visit):
    page = visit("?f=beale&steps=lots&run=adam:lr=0.3")
    expect(page.locator(".notice")).to_contain_text("“steps” must be a whole number")
    assert state(page, "[state.scene.f, state.scene.runs[0].params.lr]") == ["beale", 0.3]


def test_every_gallery_surface_opens(visit):
    page = visit()
    for name in state(page, "state.words.catalog.surfaces.map(({name}) => name)"):
        page.click("#chooser")
        if not page.is_visible(f".tile[data-name={name}]"):
            page.click("summary:has-text('More standard benchmarks')")
        page.click(f".tile[data-name={name}]")
        until(page, f"state.ground.asked.f === '{name}' && state.points?.found.points.length && state.paths")
        settle(page)
        x0, x1, y0, y1 = state(page, "state.geometry.view")
        diagonal = np.linspace((x0, y0), (x1, y1), 102)[1:-1]
        assert len(np.unique(painted(page, "under", diagonal), axis=0)) > 1, name


def test_the_page_outlives_its_server(visit):
    with serving() as (address, _):
        page = visit("?f=bowl", base=address)
    page.mouse.click(*pixel(page, 2, 2))
    expect(page.locator(".notice")).to_contain_text("can't be reached")
    with serving("--port", address.split(":")[2].strip("/")):
        until(page, "Math.abs(paths()[0].x[0] - 2) < 0.05")
        expect(page.locator(".notice")).to_have_count(0)
