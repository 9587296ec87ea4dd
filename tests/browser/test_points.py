"""The Points and Inspect tabs, on formulas that come with nothing else."""

from urllib.parse import quote

from chromium import settle, state, until


def click_at(page, x, y):
    box, pane = state(page, "state.geometry"), page.locator("#pane").bounding_box()
    x0, x1, y0, y1 = box["view"]
    across, down = (x - x0) / (x1 - x0) * box["width"], (y1 - y) / (y1 - y0) * box["height"]
    page.mouse.click(pane["x"] + box["left"] + across, pane["y"] + box["top"] + down)
    settle(page)


def test_a_textbook_exercise_gets_its_whole_answer(visit):
    page = visit(f"?f={quote('x^3-36x+y^2')}&tab=points")
    assert page.inner_text("#statement") == "These 2 are all there are"
    page.click("text=(−2√3, 0)")
    assert "= −41.569" in page.inner_text("#second-test")


def test_a_point_beyond_the_view_is_one_click_away(visit):
    page = visit(f"?f={quote('(x-50)^2+y^2')}&view=-3,3,-3,3&tab=points")
    assert "(50, 0)" in page.inner_text("#outside")
    assert "2209 at (3, 0)" in page.inner_text("#lowest")
    click_at(page, *state(page, "state.points.pointers[0]"))
    until(page, "state.points.found.points.length === 1")
    assert state(page, "state.show.at") == [50, 0]


def test_a_click_snaps_to_a_curve_and_the_inspector_knows_it(visit):
    page = visit(f"?f={quote('(1-xy)^2')}&tab=inspect")
    click_at(page, 2.01, 0.52)
    x, y = state(page, "state.show.at")
    assert abs(x * y - 1) < 1e-12
    assert "on a curve of minima" in page.inner_text(".why")


def test_a_click_on_a_basin_shows_that_path(visit):
    page = visit("?f=himmelblau&run=gd:start=1,1:hidden=1&tab=maps&map=basins")
    assert state(page, "state.scene.runs[0].start") == [1, 1]
    click_at(page, -4, 4)
    assert state(page, "[state.scene.runs[0].start, state.scene.runs[0].hidden]") == [None, False]


def test_a_sweep_keeps_its_range_when_a_cell_is_picked(visit):
    rule = quote("theta -= lr*tanh(g)")
    page = visit(f"?f=booth&run=rule:lr=0.1&rule1={rule}&tab=maps&map=sweep")
    before = state(page, "state.sweep.over")
    page.click("#sweep", position={"x": 90, "y": 20})
    settle(page)
    assert state(page, "state.scene.runs[0].params.lr") != 0.1
    assert state(page, "state.sweep.over") == before
