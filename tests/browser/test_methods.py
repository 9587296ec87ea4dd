"""Line searches and their kin in the page, and the convergence chart."""

import re
from urllib.parse import quote
from xml.etree import ElementTree

import pytest
from playwright.sync_api import expect

import saddlescope
from chromium import painted, settle, state, until


def test_bfgs_is_added_read_edited_and_shared(visit):
    page = visit("?f=rosenbrock&start=-1.2,1&run=none&steps=200")
    page.click("text=+ Add")
    page.click("#add-menu >> text='BFGS'")
    expect(page.locator(".verdict")).to_contain_text("Reached the minimum (1, 1)")
    expect(page.locator(".position")).to_contain_text(f"/ {state(page, 'paths()[0].x.length') - 1}")
    page.click("text=The functions that it calls")
    expect(page.locator("details .rule")).to_contain_text("at most 40")
    page.click("text=Edit the rule")
    rule = page.input_value("#box-rule-0")
    page.fill("#box-rule-0", rule.replace(", at most 40", ""))
    expect(page.locator(".run .problem")).to_contain_text("states its cap")
    page.fill("#box-rule-0", rule.replace("start H = I", "start H = I/500"))
    expect(page).to_have_url(re.compile("I/500|I%2F500"))
    settle(page)
    assert state(page, "paths()[0].x") == saddlescope.paths(saddlescope.from_link(page.url))[0].x.tolist()


def test_a_paused_line_search_shows_its_trials_and_conditions(visit):
    page = visit(f"?f={quote('x^2+3y^2')}&view=-5,5,-5,5&start=1,1&run=gd_armijo:lr=0.8&tab=step&step=1")
    expect(page.locator("#tab-body")).to_contain_text("Took α = 0.2. Points tried: 3.")
    expect(page.locator("#tab-body")).to_contain_text("Armijo")
    trials = [(1 - 2 * a, 1 - 6 * a) for a in (0.8, 0.4, 0.2)]
    assert painted(page, "marks", [*trials, (3, 3)])[:, 3].tolist() == [255, 255, 255, 0]
    page.click("text=Zoom to this step")
    until(page, "Math.abs(state.scene.view[2] + state.scene.view[3] + 4.24) < 0.1")


@pytest.mark.parametrize(
    ("run", "lang", "words"), [("trust_region:radius=1.5", "en", "rejected"), ("nelder_mead", "zh", "外收缩")]
)
def test_a_paused_step_is_named(visit, run, lang, words):
    page = visit(f"?f={quote('x^2-y^2+y^4/2')}&start=0,0&run={run}&tab=step&step=1&lang={lang}")
    expect(page.locator("#said")).to_have_text(words)


def test_the_chart_is_chosen_enlarged_shared_and_saved(visit):
    page = visit(f"?f={quote('(x^2+10y^2)/2+5')}&start=10,1&run=gd_exact&run=cg")
    strip = page.locator("#charts canvas").bounding_box()["height"]
    page.get_by_label("What the chart shows").select_option("distance")
    page.click("#enlarge-chart")
    expect(page.locator("#charts .key li")).to_have_text(
        [re.compile("linear, ×0.818 a step"), re.compile("exact at step 2")]
    )
    assert page.locator("#charts canvas").bounding_box()["height"] > 2.5 * strip
    page.get_by_label("What the chart runs against").select_option("evaluations")
    page.click("#charts >> text=log")
    settle(page)
    shown = saddlescope.from_link(page.url).show
    assert (shown.chart, shown.against, shown.log, shown.enlarged) == ("distance", "evaluations", False, True)
    with page.expect_download() as saved:
        page.click("#charts >> text=SVG")
    words = "".join(ElementTree.parse(saved.value.path()).getroot().itertext())
    assert all(part in words for part in ("Distance to the minimum", "evaluations", "×0.818"))
