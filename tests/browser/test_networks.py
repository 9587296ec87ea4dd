"""Networks and further parameters in the page."""

import numpy as np
import pytest
from playwright.sync_api import expect

import saddlescope
from chromium import pixel, settle, state, until

SPIRALS = "?set=spirals&holdout=0.2&steps=150&run=adam:lr=0.02&run=gd:lr=0.5"


def link_of(page):
    until(page, "state.link && !state.progress.link")
    return page.url


def test_a_network_from_the_gallery_to_its_link(visit):
    page = visit()
    page.click("#chooser")
    page.click("[data-name=xor]")
    until(page, "state.learning && state.spectrum")
    settle(page)
    page.fill("#box-layers", "6，3")
    until(page, "state.info.parameters === 47")
    page.select_option("select[aria-label=Plane]", "between")
    until(page, "state.paths?.plane.barrier !== null && state.spectrum")
    settle(page)
    scene = saddlescope.from_link(link_of(page))
    assert (scene.network.hidden, scene.plane, scene.holdout, scene.view) == ((6, 3), "between", 0.2, ())
    assert state(page, "paths()[0].x") == pytest.approx(saddlescope.paths(scene)[0].x, abs=1e-9)
    assert not state(page, "paneLayers(0).filter(({ kind, symbol }) => kind === 'marks' && symbol !== 'start')")
    expect(page.locator("#held")).to_contain_text("holds")
    expect(page.locator("#spectrum")).to_contain_text("of 47 are positive")
    expect(page.locator("#tabs button[aria-pressed]")).to_have_text(["Network"])


def test_the_panel_follows_the_playhead_and_the_pointer(visit):
    page = visit(SPIRALS + "&step=40")
    (path, _), loss = saddlescope.paths(saddlescope.from_link(SPIRALS)), "state.learning.scores[0].loss"
    assert state(page, loss) == pytest.approx(path.loss[40])
    page.click("#transport button >> nth=2")
    expect(page.locator("#learning-step")).to_have_text("at step 41")
    assert state(page, loss) == pytest.approx(path.loss[41])
    page.mouse.click(*pixel(page, 0, 0))
    page.mouse.move(*pixel(page, 0.5, 0.5))
    expect(page.locator("#learning-step")).to_contain_text("pointer")
    assert state(page, "state.scene.start") == []


def test_a_zoomed_view_stays_until_it_is_reset(visit):
    page = visit(SPIRALS)
    usual = state(page, "state.paths.plane.view")
    page.click("[aria-label='Zoom in']")
    assert np.ptp(until(page, "state.scene.view.length && state.scene.view")[:2]) < 0.7 * np.ptp(usual[:2])
    page.click("[aria-label='Reset the view']")
    until(page, "!state.scene.view.length")


def test_long_training_shows_its_progress_and_stops(visit):
    page = visit(SPIRALS)
    page.fill("#box-steps", "25000")
    until(page, "state.training?.share > 0")
    page.click("#training >> text=Stop")
    expect(page.locator("#training")).to_contain_text("stopped")
    until(page, "!Object.keys(state.progress).length")
    page.fill("#box-steps", "20")
    until(page, "paths()[0]?.x.length === 21")
    expect(page.locator("#training")).to_be_empty()


def test_a_rule_that_cant_scale_is_refused_by_name(visit):
    page = visit(SPIRALS + "&network=30,30")
    page.click("[popovertarget=add-menu]")
    page.click("#add-menu >> text=BFGS")
    expect(page.locator("#notices")).to_contain_text("BFGS can't run on 1,082 parameters")
    assert state(page, "state.scene.runs.length") == 2


def test_runs_that_cant_scale_give_way_when_a_network_is_chosen(visit):
    page = visit("?f=beale&run=nelder_mead&chart=gap")
    page.click("#chooser")
    page.click("[data-name=circles]")
    until(page, "state.scene.network && paths().length === 4")
    expect(page.locator("#notices")).to_contain_text("keeps a triangle")
    assert state(page, "state.show.chart") == "loss"


def test_the_slice_moves_with_the_run_and_inspect_has_the_third_eigenvalue(visit):
    page = visit("?f=x^2%2By^2-z^2&const.z=0.1&start=1,1&run=gd:lr=0.1&steps=10&at=0,0")
    page.click("#train-z")
    until(page, "state.paths?.asked.train.length")
    settle(page)
    assert state(page, "state.ground.asked.constants.z") == pytest.approx(0.1 * 1.2**10)
    page.locator("#scrubber").fill("5")
    expect(page.locator("#slice")).to_contain_text("z = 0.249")
    expect(page.locator(".eigenvalues > div")).to_contain_text(["λ₁ = −2", "λ₂ = 2", "λ₃ = 2"])
    assert state(page, "state.points") is None


def paste(page, text):
    page.click("#chooser")
    page.click("text=Your table…")
    page.fill("#pasted", text)


def test_a_table_of_flowers_trains_a_network_on_its_species(visit):
    page, random = visit(), np.random.RandomState(0)
    rows = [
        [*(random.normal(i % 3, 0.2, 3) * [1, 10, 100]).round(2), ["rose", "Iris", "lily"][i % 3]] for i in range(60)
    ]
    paste(page, "petal,leaf,stem,species\n" + "\n".join(",".join(map(str, row)) for row in rows))
    page.click("text=Predict “species” (3 classes)")
    expect(page.locator("dialog")).to_contain_text("0 = iris, 1 = lily, 2 = rose")
    expect(page.locator(".reading .use")).to_have_text(["x1", "x2", "x3", "y"])
    page.click("dialog .primary")
    until(page, "state.learning")
    settle(page)
    assert state(page, "state.learning.prediction.kind") == "confusion"
    assert state(page, "state.learning.scores.map((score) => score.test_accuracy)") == [1] * 4


def test_a_table_of_two_features_gets_its_linear_fit(visit):
    page = visit()
    paste(
        page,
        "area,rooms,price\n" + "\n".join(f"{a},{r},{3 * a + 10 * r + 5}" for a, r in [(4, 1), (6, 3), (9, 2), (5, 4)]),
    )
    page.select_option("dialog select[aria-label=x]", "0")
    page.select_option("dialog select[aria-label=y]", "2")
    page.click("#further-inputs >> text=rooms")
    page.click("dialog .primary")
    expect(page.locator("#best .math")).to_have_text("price=3·area+10·rooms+5")


def test_held_out_contours_lie_over_a_fit(visit):
    page = visit("?set=houses&standardize=1")
    page.select_option("select[aria-label='Held out']", "0.3")
    until(page, "paneLayers(0).some(({ name }) => name === 'held out') && paths()[0]?.test_loss")


def test_on_a_phone_the_panel_is_within_the_screen(visit):
    page = visit(SPIRALS, viewport={"width": 360, "height": 700}, has_touch=True, is_mobile=True)
    page.locator("#scores >> text=Gradient descent").tap()
    until(page, "state.learning.asked.show.focus === 1")
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_show_opens_a_grid_that_no_link_can_hold(visit):
    ticks = np.linspace(-1, 1, 201)
    loss = np.hypot(*np.meshgrid(ticks, ticks)) + np.random.RandomState(0).rand(201, 201) / 1e4
    said = {
        "grid": {"x": ticks, "y": ticks, "loss": loss, "eigenvalues": [3]},
        "runs": [{"recorded": {"x": [0.6, 0], "y": [0.8, 0]}}],
    }
    base, _, query = saddlescope.show(said, browser=False, wait=False).partition("?")
    page = visit(f"?{query}", base=base)
    assert query.startswith("kept=") and state(page, "paths()[0].loss") == pytest.approx([1, 0], abs=1e-3)
    expect(page.locator("#top")).to_contain_text("3")
    page.click("text=3D")
    until(page, "state.sight")
    page.click("#chooser")
    page.click("[data-name=bowl]")
    until(page, "state.scene.f === 'bowl' && paths().length === 4")
