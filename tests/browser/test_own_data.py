"""From a pasted table to its fit."""

import pytest
from playwright.sync_api import expect

from chromium import settle, state, swipe, until

YEARS = "Report\nplace,year,sales\nA,2010,3\nB,2011,9\nC,2012,14\nD,2013,22\nSumme,8046,48"


def paste(page, text):
    page.click("#chooser")
    page.click("text=Your table…")
    page.fill("#pasted", text)
    page.wait_for_selector(".reading")


def use(page):
    page.click("dialog .primary")
    until(page, "!state.dialog && state.best")
    settle(page)


def test_a_pasted_table_gets_its_equation_and_the_cure_works(visit):
    page = visit()
    paste(page, YEARS)
    use(page)
    expect(page.locator("#best .math")).to_have_text("sales=6.2·year−12459.3")
    expect(page.locator("#advice")).to_contain_text("condition number is 1.3e13")
    page.click("#advice >> text=Standardise x")
    expect(page.locator("#best .math")).to_have_count(3)
    until(page, "state.advice && !state.advice.reason")
    settle(page)
    assert state(page, "paths()[0].loss.at(-1)") == pytest.approx(0.45, rel=0.02)


def test_each_part_of_the_reading_is_one_click_to_change(visit):
    page = visit()
    paste(page, YEARS)
    rows, button = page.locator(".reading tbody tr"), page.locator("dialog .primary")
    assert [row.get_attribute("data-role") for row in rows.all()] == ["title", "header", *["data"] * 4, "total"]
    page.click("[aria-label='Use line 7']")
    expect(button).to_have_text("Use these 5 rows")
    page.click("[aria-label='Use line 3']")
    expect(button).to_have_text("Use these 4 rows")
    rows.nth(3).locator(".as-header").click()
    expect(page.locator(".reading th b")).to_have_text(["B", "2011", "9"])
    page.click(".reading th >> text=2011")
    expect(page.locator("dialog .problem")).to_contain_text("two columns")
    page.fill("#pasted", "a,1,2\nb,3,5")
    expect(page.locator(".reading th b")).to_have_text(["Column 1", "Column 2", "Column 3"])
    page.click("text=Swap rows and columns")
    expect(page.locator(".reading th b")).to_have_text(["a", "b"])
    page.select_option("dialog [aria-label=x]", "1")
    use(page)
    assert state(page, "[state.scene.data.x, state.scene.data.y]") == [[3, 5], [1, 2]]


def test_a_new_table_keeps_the_loss_and_standardise_or_says_so(visit):
    page = visit("?x=1,2,3&y=0,1,0&loss=cross_entropy&standardize=1&tab=fit")
    paste(page, "late,balance\nNo,729.5\nYes,1487.0\nNo,817.2")
    use(page)
    assert state(page, "[state.scene.loss, state.scene.data.standardize]") == ["cross_entropy", True]
    expect(page.locator("#best")).to_contain_text("P(late = Yes)")
    expect(page.locator("#outcome")).to_contain_text("classes can be separated")
    paste(page, YEARS)
    use(page)
    assert state(page, "[state.scene.loss, state.scene.data.standardize]") == ["mse", True]
    expect(page.locator(".notice")).to_contain_text("The loss is now the MSE")


def test_the_loss_of_dates_is_not_rounded_away(visit):
    page = visit("?x=20240101,20240102,20240103,20240105&y=5,7,8,12&tab=fit")
    expect(page.locator("#best")).to_contain_text("Loss 0.071429")
    page.click("#tab-points")
    expect(page.locator("#lowest")).to_contain_text("0.071429")


def test_a_typed_model_is_framed(visit):
    page = visit("?x=0.05,0.1,0.2,0.4,0.8,1.6,3.2&y=21,37,61,88,117,136,151&tab=fit")
    page.fill("#box-model", "Vmax*x/(Km+x)")
    expect(page.locator("#best")).to_contain_text("(167.07, 0.35167)")
    page.fill("#box-model", "Vmax*x/(Km+x)/100")
    expect(page.locator("#best")).to_contain_text("(16707, 0.35167)")
    until(page, "state.points?.found.points[0]?.x > 16000")


def test_a_finger_scrolls_over_the_chart_and_a_tap_adds_a_row(visit):
    page = visit("?x=1,2,3&y=1,2,4&tab=fit", viewport={"width": 390, "height": 700}, has_touch=True, is_mobile=True)
    chart = page.locator("#fit")
    chart.scroll_into_view_if_needed()
    box = chart.bounding_box()
    swipe(page, box["x"] + 100, box["y"] + 60, down=-80)
    assert chart.bounding_box()["y"] < box["y"] - 30
    assert state(page, "state.scene.data.y") == [1, 2, 4]
    box = chart.bounding_box()
    swipe(page, box["x"] + 48 + (box["width"] - 66) * 11 / 12, box["y"] + 8 + (box["height"] - 28) / 6, down=60)
    assert chart.bounding_box()["y"] == box["y"]
    assert 2 < state(page, "state.scene.data.y[2]") < 3.5
    chart.tap(position={"x": 100, "y": 60})
    until(page, "state.scene.data.y.length === 4")
