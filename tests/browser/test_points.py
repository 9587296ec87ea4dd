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
    click_at(page, *state(page, "state.points.pointers[0].at"))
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


def test_resetting_the_view_after_a_pan_frames_the_answer_again(visit):
    page = visit(f"?f={quote('(x-50)^2+(y-40)^2')}&tab=points")
    framed, pane = state(page, "state.scene.view"), page.locator("#pane").bounding_box()
    page.mouse.move(pane["x"] + 0.7 * pane["width"], pane["y"] + 0.7 * pane["height"])
    page.mouse.down()
    page.mouse.move(pane["x"] + 0.2 * pane["width"], pane["y"] + 0.3 * pane["height"], steps=5)
    page.mouse.up()
    until(page, "state.points.found.outside.length === 1")
    page.click("[aria-label='Reset the view']")
    until(page, "state.points.found.points.length === 1")
    assert state(page, "state.scene.view") == framed


def test_a_curve_is_chosen_from_the_list(visit):
    page = visit(f"?f={quote('(1-xy)^2')}&tab=points")
    page.click(".curves button")
    settle(page)
    assert "on a curve of minima" in page.inner_text(".pinned")
    assert page.get_attribute(".curves button", "aria-pressed") == "true"


def test_the_leaderboard_explains_what_has_no_number(visit):
    page = visit(f"?f=saddle&run=gd&run=rule&rule2={quote('theta -= 9*g')}&steps=400&tab=maps")
    page.click("text=Tune all")
    until(page, "state.race")
    assert "diverged" in page.inner_text("#leaderboard")
    note = page.inner_text("#leaderboard ~ .note")
    assert "A dash" in note and "without lr" in note
