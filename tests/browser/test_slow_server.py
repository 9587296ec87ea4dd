"""Boxes, picture and link agree when every reply is late. tests/test_page_state.py tries the same at random."""

import re

import pytest
from playwright.sync_api import expect

import saddlescope
from chromium import pixel, settle, state, until


@pytest.fixture
def visit_slowly(visit):
    def visit_slowly(link, **options):
        page = visit(link, permissions=["clipboard-read", "clipboard-write"], **options)
        network = page.context.new_cdp_session(page)
        network.send("Network.enable")
        delay = {"offline": False, "latency": 200, "downloadThroughput": -1, "uploadThroughput": -1}
        network.send("Network.emulateNetworkConditions", delay)
        return page

    return visit_slowly


def linked(page):
    """The scene of the address bar, once the page is quiet."""
    settle(page)
    return saddlescope.from_link(page.url)


def retype(page, box, text, delay=0):
    page.click(f"#box-{box}")
    page.keyboard.press("Control+a")
    page.keyboard.type(text, delay=delay)


def test_results_keep_arriving_during_playback_and_end_up_current(visit_slowly):
    page = visit_slowly("?f=bowl&run=gd", reduced_motion="no-preference")
    page.click("#chooser")
    page.click(".tile[data-name=outliers]")
    for _ in range(3):
        seen = until(page, "state.playing && state.fit && JSON.stringify(state.fit.asked.points)")
        until(page, f"state.playing && JSON.stringify(state.fit.asked.points) !== '{seen}'")
    page.click("#tab-step")
    until(page, "state.playing && state.step && state.batch")
    page.keyboard.press(" ")
    step = linked(page).show.step
    assert state(page, "[state.step.step.step, state.batch.asked.step]") == [step, step]


def test_a_click_on_the_plot_takes_the_keys_from_a_box(visit_slowly):
    page = visit_slowly("?f=himmelblau&run=gd")
    retype(page, "start0", "3\n")
    page.mouse.click(*pixel(page, 1, -2))
    start = linked(page).start
    assert start == pytest.approx((1, -2), abs=0.05) and float(page.input_value("#box-start0")) == start[0]

    retype(page, "lr-0", "0.02")
    page.mouse.click(*pixel(page, 1, 1))
    scene = linked(page)
    assert (scene.runs[0].params["lr"], state(page, "paths()[0].x")) == (0.02, saddlescope.paths(scene)[0].x.tolist())

    retype(page, "lr-0", "0.01")
    page.mouse.move(*pixel(page, 2, -3))
    page.mouse.down()
    page.mouse.move(*pixel(page, 0, -3), steps=4)
    page.mouse.up()
    page.keyboard.press("Control+z")
    assert (linked(page).view, page.input_value("#box-lr-0")) == (scene.view, "0.01")
    page.keyboard.press("Control+z")
    assert (linked(page).runs[0].params["lr"], page.input_value("#box-lr-0")) == (0.02, "0.02")

    page.click("#box-f")
    page.keyboard.press("Control+End")
    page.keyboard.type("+1")
    page.mouse.click(*pixel(page, 1, -2))
    page.keyboard.press(" ")
    until(page, "state.playing")
    assert page.input_value("#box-f").endswith("+1")


def test_nothing_typed_is_lost_to_the_next_click(visit_slowly):
    page = visit_slowly("?f=bowl&run=gd&run=adam&run=lion&steps=50")
    retype(page, "lr-0", "0.123")
    page.click("text=Copy link")
    expect(page.locator(".toast")).to_be_visible()
    assert "gd:lr=0.123" in page.evaluate("navigator.clipboard.readText()")
    retype(page, "lr-0", "0.2")
    page.click("[aria-label='Hide Adam']")
    retype(page, "lr-1", "0.3")
    page.click("[aria-label='Remove Lion']")
    assert [(run.params["lr"], run.hidden) for run in linked(page).runs] == [(0.2, False), (0.3, True)]
    page.keyboard.press("End")
    retype(page, "steps", "80\n")
    assert linked(page).show.step == state(page, "playhead()") == 80


def test_runs_keep_their_own_while_others_go(visit_slowly):
    runs = "run=gd&run=lion&run=momentum&schedule3=0.9^t&run=rule:lr=0.1&rule4=theta-=lr*g&run=adam"
    page = visit_slowly(f"?f=himmelblau&{runs}&tab=maps&map=basins&versus=4")
    page.click("#fold-rail")
    page.click(".run .title >> nth=3")
    page.fill("#box-rule-3", "theta -= lr*(g +")
    page.dblclick("[aria-label='Remove Gradient descent']", delay=250)
    scene = linked(page)
    assert [run.optimizer for run in scene.runs] == ["lion", "momentum", None, "adam"]
    assert (scene.show.focus, scene.show.versus) == (2, 3)
    expect(page.locator("#box-rule-2")).to_have_value("theta -= lr*(g +")
    page.click(".run .title >> nth=1")
    page.click("text=More settings")
    page.fill("#box-schedule-1", "")
    until(page, "state.scene.runs[1].schedule === null")
    assert linked(page).runs[1].schedule is None


def test_a_changed_lesson_says_so_to_whoever_opens_its_link(visit_slowly, visit):
    page = visit_slowly("?lesson=descent&page=3")
    page.click("text=Show the answer")
    expect(page.locator(".lesson")).not_to_contain_text("original")
    retype(page, "lr-0", "0.5\n")
    settle(page)
    shared = visit("?" + page.url.partition("?")[2])
    for each in (page, shared):
        expect(each.locator(".lesson")).to_contain_text("You have changed the scene")
        expect(each.locator(".answer")).to_contain_text("For the original scene")


def test_a_typo_leaves_the_scene_as_it_was_and_a_view_can_move_past_itself(visit_slowly):
    page = visit_slowly("?f=x^2%2B3y^2%2Bsin(x)&view=-6,6,-1,1&run=gd:lr=0.07")
    before = linked(page)
    retype(page, "f", "x^2+3y^2+sni(x)", delay=260)
    expect(page.locator("#surface .problem")).to_contain_text("Did you mean sin")
    until(page, "state.scene.f === 'x^2+3y^2+sin(x)'")
    assert linked(page) == before
    expect(page.locator("[aria-label=Undo]")).to_be_disabled()
    page.fill("#box-f", "x^2+3y^2+cos(x)")
    page.click("text=View and axes")
    retype(page, "view0", "7")
    page.keyboard.press("Tab")
    expect(page.locator("#box-view1")).to_have_value("19")
    page.keyboard.type("12\n")
    assert linked(page).model_dump() == before.model_dump() | {"f": "x^2+3y^2+cos(x)", "view": (7, 12, -1, 1)}


def test_back_and_forward_go_through_the_scenes(visit_slowly):
    page = visit_slowly("?f=booth&run=gd")
    retype(page, "lr-0", "0.01")
    page.click("#chooser")
    page.click(".tile[data-name=beale]")
    page.click("text=Lessons")
    page.click("text=2. Gradient descent")
    page.click("text='Next'")
    expect(page).to_have_url(re.compile("page=2"))
    for _ in range(2):
        page.go_back()
    assert linked(page).f == "beale" and not page.is_visible(".lesson")
    page.go_back()
    assert (linked(page).f, page.input_value("#box-lr-0")) == ("booth", "0.01")
    page.reload()
    settle(page)
    page.go_forward()
    until(page, "state.scene?.f === 'beale'")


def test_a_dropped_csv_becomes_runs(visit_slowly):
    made = saddlescope.Scene(f="himmelblau", steps=500, runs=[{"optimizer": "lion", "params": {"lr": 0.02}}])
    page = visit_slowly("?f=himmelblau&run=gd&steps=20")
    drop = """(text) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], "steps.csv"));
        dispatchEvent(new DragEvent("drop", { dataTransfer }));
    }"""
    page.evaluate(drop, saddlescope.export(made, "csv").decode())
    expect(page.locator("dialog")).to_contain_text("at step 500")
    page.click("text=Add as runs: 1")
    (path,) = saddlescope.paths(made)
    expect(page.locator(".verdict").last).to_have_text(path.reason)
    expect(page.locator(".position")).to_have_text("step 500 / 500")
    assert list(linked(page).runs[1].recorded.x) == path.x.tolist() == state(page, "paths()[1].x")
