import re

import numpy as np
import pytest
from playwright.sync_api import expect

import saddlescope
from chromium import pixel, settle, state, until


def test_the_inspector_explains_a_saddle_and_escapes_it(visit):
    page = visit("?f=two_weights&start=1,-1&run=gd:lr=0.1&tab=inspect&layers=arrows,curvature,undecided")
    expect(page.locator(".verdict")).to_contain_text("saddle (0, 0)")
    page.mouse.click(*pixel(page, 0, 0))
    expect(page.locator(".why")).to_contain_text("One eigenvalue is negative and one positive")
    for key, presses, reading in (("ArrowLeft", 9, "−2"), ("ArrowRight", 18, "2")):
        for _ in range(presses):
            page.press(".dial svg", key)
        expect(page.locator("#bending")).to_have_text(f"vᵀHv = {reading}")
    page.click("text='Escape'")
    expect(page.locator(".verdict")).to_contain_text("Settled at the minimum")


def test_removing_adams_bias_correction(visit):
    page = visit("?f=w^2/2&start=1&run=adam:lr=0.1&tab=step&step=1")
    expect(page.locator("#step-lines")).to_contain_text("=0.9")
    page.click(".run .title")
    page.click("text=Edit the rule")
    rule = page.input_value("#box-rule-0")
    page.fill("#box-rule-0", rule.replace("v/(1 - beta2^t)", "v/(1 -"))
    expect(page.locator(".run mark")).to_have_text("(")
    page.fill("#box-rule-0", rule.replace("v/(1 - beta2^t)", "v + 0*k"))
    expect(page.locator("#step-lines")).to_contain_text("=−2.16228")
    expect(page.locator("#slider-k-0")).to_be_visible()
    expect(page).to_have_url(re.compile("rule1=m"))


def test_a_million_steps_are_exact_on_demand(visit):
    link = "?f=rosenbrock&run=gd:lr=0.00001&steps=1000000&tab=step&step=765432"
    page, exact = visit(link), saddlescope.paths(saddlescope.from_link(link))[0].x
    sent = state(page, "paths()[0]")
    assert len(sent["x"]) < 3000 and sent["x"][sent["steps"].index(765432)] == exact[765432]
    page.click("text=Table of all steps")
    page.evaluate("document.getElementById('steps-table').scrollTop = 1e9")
    expect(page.locator("#steps-table tr").last).to_contain_text(f"1,000,000{exact[-1]:.8g}")


def test_dragging_an_outlier_moves_mse_but_not_mae(visit):
    def slope_after_drag(loss):
        page = visit(f"?x=1,2,3,4,5&y=1,2,3,4,20&view=-2,8,-12,6&loss={loss}&tab=fit")
        box = page.locator("#fit").bounding_box()
        x, y = box["x"] + 48 + (box["width"] - 66) * 11 / 12, box["y"] + 8 + (box["height"] - 28) / 6
        page.mouse.move(x, y)
        page.mouse.down()
        page.mouse.move(x, y + 60, steps=4)
        page.mouse.up()
        settle(page)
        assert state(page, "state.scene.data.y.length") == 5
        return state(page, "state.points.found.points[0].x")

    assert 2 < slope_after_drag("mse") < 3
    assert slope_after_drag("mae") == pytest.approx(1, abs=1e-6)


def test_a_large_table_is_sent_once_and_travels_in_a_scene_file(visit, tmp_path):
    x = np.random.default_rng(0).uniform(0, 9, 20_000)
    (file := tmp_path / "t.csv").write_bytes(
        ("面积;<b>价格\n1;\n" + "".join(f"{a};{3 * a + 1}\n" for a in x).replace(".", ",")).encode("gbk")
    )
    page = visit()
    page.click("#chooser")
    page.click("text=Your table…")
    with page.expect_file_chooser() as chooser:
        page.click("text=Choose a file…")
    chooser.value.set_files(file)
    expect(page.locator("dialog")).to_contain_text("is empty: 1")
    page.click("text=Use these 20,000 rows")
    expect(page.locator("#tab-body h2")).to_have_text("<b>价格 against 面积")
    expect(page.locator(".notice")).to_contain_text("scene file")
    with page.expect_request("**/api/shown/paths") as asked:
        page.press("#start-handle", "ArrowUp")
    assert len(asked.value.post_data) < 2000
    page.click("[popovertarget=download-menu]")
    with page.expect_download() as saved:
        page.click("text=Save a scene file")
    saved.value.save_as(scene := tmp_path / "a.json")
    other = visit()
    with other.expect_file_chooser() as chooser:
        other.get_by_label("Open a scene file…").click()
    chooser.value.set_files(scene)
    until(other, "state.scene.data && Math.abs(state.points?.found.points[0].x - 3) < 1e-9")
    assert state(other, "state.scene.start") == state(page, "state.scene.start")


def test_batches(visit):
    page = visit("?set=classes&run=gd:lr=0.5,batch=8&tab=step&step=9&epochs=1")
    expect(page.locator("#tab-body")).to_contain_text("This step's batch of 8, in epoch 2")
    expect(page.locator(".position")).to_have_text("epoch 1.13 / 25")
    page.click("#tab-fit")
    page.click("text=Compare batch sizes")
    expect(page.locator("dialog")).to_contain_text("Held-out accuracy")


def test_a_hovered_path_ends_where_the_colour_says(visit):
    page = visit("?f=rastrigin&steps=400&focus=1&versus=3&tab=maps&map=basins")
    until(page, "state.basins?.x.length === 256 && state.rival")
    for x, y in ((1.3, 2.2), (-3.5, 0.6), (4.49, -4.51)):
        page.mouse.move(*pixel(page, x, y))
        hovered = "state.preview?.drawing.layers[0].samples"
        until(page, f"Math.abs({hovered}.x[0] - {x}) < 0.1")
        outcome = """(({x, y, basins, drawing: {layers: [{cells, palette}]}}, path) => [
            palette[cells[y.indexOf(path.y[0])][x.indexOf(path.x[0])]].color,
            basins.find(({target}) => Math.hypot(target.x - path.x.at(-1), target.y - path.y.at(-1)) < 0.16).color,
        ])"""  # critical points are 0.5 apart
        of_the_cell, of_the_end = state(page, f"{outcome}(state.basins, {hovered})")
        assert of_the_cell == of_the_end


def test_a_sweep_cell_and_a_tuning_apply_and_undo(visit):
    page = visit("?f=ravine&focus=1&tab=maps&map=sweep")
    before = state(page, "state.scene.runs")
    page.click("#sweep", position={"x": 200, "y": 140})
    assert state(page, "state.scene.runs[1].params.beta") == pytest.approx(0.5, abs=0.03)
    page.click(".segments >> text=Tune all")
    expect(page.locator("#leaderboard tbody tr")).to_have_count(4)
    page.click("text=Apply these settings")
    until(
        page,
        "paths().every((path) => path.loss.at(-1) <= state.race.goal)",
    )
    for _ in range(2):
        page.click("[aria-label=Undo]")
    assert state(page, "state.scene.runs") == before


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_every_example_in_the_help_runs(visit, lang):
    page = visit(f"?lang={lang}")
    page.get_by_label({"en": "Help", "zh": "帮助"}[lang]).click()
    expect(page.locator("dialog code")).to_have_count(20)
    assert "help_" not in page.inner_text("dialog")
    for formula in page.locator("#help-formulas code").all_inner_texts():
        assert len(saddlescope.Scene(f=formula, constants={"a": 1} if formula.startswith("a*") else {}).axes) == 2
    for rule in page.locator("#help-rules code").all_inner_texts():
        run = {"rule": rule, "params": {"lr": 0.1} if "lr" in rule else {}}
        (path,) = saddlescope.paths(saddlescope.Scene(f="x^2+y^2", start=(2, 1), runs=[run]))
        assert path.loss[1] < path.loss[0]
