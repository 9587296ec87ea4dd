from playwright.sync_api import expect

from chromium import pixel, settle, state, until


def test_a_pause_in_typing_keeps_the_axis(visit):
    page = visit("?f=w^2/2&start=1&run=gd")
    page.fill("#box-f", "w^2/2+s")
    expect(page.locator("#slider-constant-s")).to_be_visible()
    page.fill("#box-f", "w^2/2+sin(w)")
    until(page, "state.scene.f === 'w^2/2+sin(w)'")
    assert state(page, "[state.scene.axes, state.scene.constants, state.scene.start]") == [["w"], {}, [1]]


def test_a_click_during_typing_is_kept(visit):
    page = visit("?f=x^2+y^2&run=gd")
    place = pixel(page, 1, 1)
    page.fill("#box-f", "x^2+y^2+a")
    page.mouse.click(*place)
    until(page, "'a' in state.scene.constants")
    assert abs(state(page, "state.scene.start[0]") - 1) < 0.05


def test_each_drag_is_one_undo(visit):
    page = visit("?f=himmelblau&run=gd")
    for place in ((1, 1), (-2, 2)):
        page.hover("#start-handle")
        page.mouse.down()
        page.mouse.move(*pixel(page, *place), steps=4)
        page.mouse.up()
    page.click("[aria-label=Undo]")
    assert abs(state(page, "state.scene.start[0]") - 1) < 0.05


def test_undo_brings_back_the_lesson_page_and_the_view(visit):
    page = visit("?lesson=momentum")
    expect(page.locator("[aria-label=Undo]")).to_be_disabled()
    page.click("text='Next'")
    until(page, "state.show.page === 2")
    page.click("[aria-label=Undo]")
    expect(page.locator(".lesson")).to_contain_text("1 / 4")
    page.fill("#box-f", "sin(u)*cos(v)")
    until(page, "state.scene.axes[0] === 'u'")
    page.click("[aria-label=Undo]")
    page.fill("#box-f", "x^4-2x^2+0.5x+1")
    until(page, "state.scene.f.endsWith('+1')")
    assert state(page, "[state.scene.view, state.scene.runs[0].params.lr]") == [[-1.9, 1.9], 0.01]


def test_a_slice_and_back_changes_nothing(visit):
    page = visit("?f=x^4-a*x^2+y^2&const.a=3&view=-3,3,-1,1&start=0.5,0.7&run=gd")
    before = state(page, "state.scene")
    page.click("text=View and axes")
    page.select_option("[aria-label=Axes]", "1")
    until(page, "state.scene.axes.length === 1")
    page.select_option("[aria-label=Axes]", "two")
    until(page, "state.scene.axes.length === 2")
    assert state(page, "state.scene") == before


def test_a_refused_choice_is_taken_back_and_every_optimizer_can_be_added(visit):
    page = visit("?set=houses&run=gd")
    page.select_option("select[aria-label=Loss]", "cross_entropy")
    expect(page.locator(".notice")).to_contain_text("between 0 and 1")
    expect(page.locator("select[aria-label=Loss]")).to_have_value("mse")
    page.click("text=+ Add")
    page.click("text=My rule…")
    expect(page.locator("#box-rule-1")).to_be_visible()
    settle(page)
    expect(page.locator(".notice")).to_have_count(0)
