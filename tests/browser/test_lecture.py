import re
from urllib.parse import quote

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from chromium import settle, state, until
from saddlescope.lessons import LESSONS

HOSTILE = "<img src=x onerror=alert(1)>%{x}$a$"
CONTOUR_STAYS = """async () => {
    for (let frame = 0; frame < 15; frame++) {
        await new Promise(requestAnimationFrame);
        if (!document.querySelector(".contourlevel path")) return false;
    }
    return true;
}"""
PHONE = {"viewport": {"width": 375, "height": 740}, "has_touch": True, "is_mobile": True}


def test_a_clicker_takes_the_whole_lecture_in_chinese(visit):
    page = visit("?lesson=data&present=1", locale="zh-CN")
    for name, pages in LESSONS.items():
        for number in range(1, len(pages) + 1):
            until(page, f"state.lesson?.asked.lesson === '{name}' && state.lesson.asked.page === {number}")
            expect(page.locator(".answer")).to_have_count(0)
            page.keyboard.press("PageDown")
            expect(page.locator(".answer")).to_contain_text(re.compile("[一-鿿]"))
            assert state(page, "state.show.present && !Object.keys(state.failures).length")
            page.keyboard.press("PageDown")


def test_a_lessons_task_keeps_the_lesson_open(visit):
    page = visit("?lesson=two&page=3")
    page.click("text='Standardise x'")
    expect(page.locator(".verdict")).to_contain_text("Settled at the minimum")
    page.click(".lesson >> text=Reset")
    until(page, "!state.scene.data.standardize")


def test_switching_language_keeps_the_scene(visit):
    page = visit("?f=two_weights&start=1,-1&run=gd:lr=0.1")
    page.click("text=中文")
    expect(page.locator(".run")).to_contain_text(re.compile(r"梯度下降.*鞍点 \(0, 0\)"))
    expect(page).to_have_url(re.compile("start=1,-1.*lang=zh"))
    assert page.get_attribute("html", "lang") == "zh-Hans"


def test_an_exercise_hides_its_answers(visit):
    page = visit("?f=two_weights&start=1,-1&run=gd:lr=0.1&exercise=1&step=2&at=0,0")
    page.keyboard.press("End")
    assert state(page, "playhead()") == 2
    words = "".join(map(page.inner_text, ("#runs ul", "#tab-body", "#toolbar", "#plot", "#caption")))
    assert not re.search("saddle|Settled|minim", words)
    page.click("text=Show the answer")
    expect(page.locator(".verdict")).to_contain_text("saddle")


def test_3d_turns_during_playback(visit):
    page = visit("?f=himmelblau&plot=3d_log&steps=600", reduced_motion="no-preference")
    until(page, "state.sight && playhead() > 2")
    eye = "document.getElementById('space')._fullLayout.scene._scene.getCamera().eye.x"
    before = state(page, eye)
    page.mouse.move(600, 300)
    page.mouse.down()
    page.mouse.move(760, 300, steps=8)
    page.mouse.up()
    trails = "document.querySelector('#solid .paths').toDataURL()"
    if not state(page, "state.playing"):  # a slow machine may have taken all that time to turn
        page.click("#play")
    until(page, f"{trails} !== {state(page, trails)!r}")
    assert abs(state(page, eye) - before) > 0.3


def test_exports_hold_the_paths_and_keep_text_as_text(visit, browser, tmp_path):
    page = visit(f"?f=booth&run=adam:lr=0.5&label1={quote(HOSTILE)}")
    expect(page.locator(".run b")).to_have_text(HOSTILE)
    for title, name in (("Picture (SVG)", "a.svg"), ("Offline animation (HTML)", "a.html")):
        page.click("[popovertarget=download-menu]")
        with page.expect_download() as saved:
            page.click(f"text={title}")
        saved.value.save_as(tmp_path / name)
    offline = browser.new_context(offline=True).new_page()
    for name in ("a.svg", "a.html"):
        offline.goto((tmp_path / name).as_uri())
        expect(offline.locator(".legendtext").first).to_have_text(HOSTILE)
        assert offline.locator("img").count() == 0
    assert offline.evaluate(CONTOUR_STAYS)
    expect(offline.locator(".scatterlayer .trace").first.locator(".point")).to_have_count(151, timeout=60_000)
    offline.context.close()


def test_the_qr_code_warns_about_a_local_address(visit):
    page = visit()
    page.click("[popovertarget=share-menu]")
    page.click("text=QR code")
    expect(page.locator("dialog")).to_contain_text("Phones can't reach this address")
    expect(page.locator("svg.qr")).to_be_visible()


def test_an_embedded_page_shows_only_the_plot(visit):
    page = visit("?f=beale&embed=1")
    assert [page.is_visible(part) for part in ("#ground", "#play", "#rail", "header")] == [True, True, False, False]


@pytest.mark.parametrize(
    ("link", "options"),
    [
        ("?at=0,2&lang=zh", PHONE | {"color_scheme": "dark"}),
        ("?f=two_weights&at=0,0&tab=inspect", {}),
        ("?set=houses&run=adam:batch=4&tab=step&step=3&chart=both", {"color_scheme": "dark"}),
        ("?lesson=adam&page=3", PHONE),
        ("?set=outliers&tab=maps&map=sweep", {}),
    ],
)
def test_it_fits_the_screen_and_axe_finds_nothing_serious(visit, link, options):
    page = visit(link, **options)
    page.click(".run .title >> nth=0")
    page.click("text=/More settings|更多设置/")
    settle(page)
    assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]
    found = Axe().run(page).response["violations"]
    assert not [(one["id"], one["nodes"][0]["html"][:200]) for one in found if one["impact"] in ("serious", "critical")]
