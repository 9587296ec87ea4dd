"""What the canvases hold, read from their pixels and from the calls that write on them."""

import re
from itertools import combinations, pairwise, product
from urllib.parse import quote

import numpy as np
import pytest
from playwright.sync_api import expect

from chromium import painted, pixel, settle, state, until
from saddlescope.lessons import LESSONS
from saddlescope.plots.style import THEMES

LAPTOP = {"viewport": {"width": 1366, "height": 650}}
PHONE = {"viewport": {"width": 375, "height": 740}, "has_touch": True, "is_mobile": True}
SIXTEEN = "?f=himmelblau&start=0,0&steps=12" + "".join(f"&run=momentum:lr=0.00{i + 1:02}5" for i in range(16))
# Each text of a redrawing, with the box of its ink and the number of the marks' pixels in that box.
WRITTEN = """async () => {
    const { state, set } = await import(document.querySelector("[href$='core/store.js']").href);
    const pane = document.getElementById(state.sight ? "solid" : "pane"), texts = [];
    const [pen, marks] = [".labels", ".marks"].map((name) => pane.querySelector(name).getContext("2d"));
    pen.fillText = (text, x, y) => {
        const ink = pen.measureText(text);
        texts.push({ text, box: [x - ink.actualBoundingBoxLeft, y - ink.actualBoundingBoxAscent,
            x + ink.actualBoundingBoxRight, y + ink.actualBoundingBoxDescent] });
    };
    set({ show: { ...state.show } });
    await new Promise(requestAnimationFrame);
    delete pen.fillText;
    return [...new Map(texts.map((one) => [JSON.stringify(one), one])).values()].map(({ text, box }) => {
        const [left, top, right, bottom] = box;
        const { data } = marks.getImageData(left, top, right - left, bottom - top);
        const isMark = (i) => data[i + 3] === 255 && Math.min(...data.slice(i, i + 3)) < 200;
        return { text, box, covered: data.filter((_, i) => i % 4 === 0 && isMark(i)).length };
    });
}"""


def rgb(color):
    return list(bytes.fromhex(color[1:7]))


def overlap(a, b):
    return a[0] < b[2] and b[0] < a[2] and a[1] < b[3] and b[1] < a[3]


def clear_labels(page):
    """Their texts, once it is checked that none covers another or is cut off."""
    labels = page.evaluate(WRITTEN)
    solid = page.locator("#solid").bounding_box()
    box = {"left": 0, "top": 0} | solid if solid else state(page, "state.geometry")
    key = (
        None
        if solid
        else {"left": 0, "top": 0, "width": page.locator("#pane").bounding_box()["width"], "height": box["top"]}
    )
    for label in labels:
        left, top, right, bottom = label["box"]
        room = key if key and bottom < box["top"] else box
        assert room["left"] - 2 <= left < right <= room["left"] + room["width"] + 2, label
        assert room["top"] - 2 <= top < bottom <= room["top"] + room["height"] + 2, label
    assert not [(a, b) for a, b in combinations(labels, 2) if overlap(a["box"], b["box"])]
    return labels


@pytest.mark.parametrize("theme", THEMES)
def test_a_pixel_of_the_ground_has_the_colour_of_its_loss(visit, theme):
    page = visit(f"?f={quote('x^3-3x+y^2+xy/2')}&view=-3,2,-1,3&run=none", color_scheme=theme)
    x0, x1, y0, y1 = state(page, "state.geometry.view")
    x, y = np.random.default_rng(0).uniform((x0, y0), (x1, y1), (600, 2)).T
    levels = np.array(state(page, "state.ground.levels"))
    index = np.interp(x**3 - 3 * x + y**2 + x * y / 2, levels, 1 + np.arange(len(levels)))
    between_lines = abs(index % 1 - 0.5) < 0.2
    wanted = np.array([rgb(band) for band in THEMES[theme].bands()])[index[between_lines].astype(int)]
    right = (painted(page, "under", np.c_[x, y][between_lines])[:, :3] == wanted).all(axis=1)
    assert len(right) > 150 and right.mean() > 0.97  # on a steep slope a line is wider than the gap


def test_the_ground_outside_the_domain_stays_clear(visit):
    page = visit(f"?f={quote('sqrt(4-x^2-y^2)+sqrt(x^2+y^2-1)')}&view=-3,3,-3,3")
    places = [(0, 0), (1.5, 0), (0, -1.9), (2.5, 0), (-2.9, 2.9)]
    assert painted(page, "under", places)[:, 3].tolist() == [0, 255, 255, 0, 0]


@pytest.mark.parametrize("link", ["?f=rosenbrock", "?f=himmelblau", "?f=hills", "?set=houses"])
def test_the_colour_bar_has_round_ticks(visit, link):
    ticks = visit(link, **LAPTOP).locator(".colorbar span")
    digits = [re.sub(r"e.*|\D", "", text).strip("0") for text in ticks.all_text_contents()]
    assert len(digits) >= 4 and max(map(len, digits)) <= 2


@pytest.mark.parametrize("screen", [LAPTOP, PHONE], ids=["laptop", "phone"])
@pytest.mark.parametrize(
    "link", ["?f=saddle", "?f=monkey_saddle", "?f=himmelblau&present=1", "?f=rastrigin", "?f=rastrigin&present=1"]
)
def test_labels_cover_no_label_and_no_mark(visit, link, screen):
    page = visit(link, **screen)
    for key in ("End", "Home", "ArrowRight", "Shift+ArrowRight"):
        page.keyboard.press(key)
        settle(page)
        labels = clear_labels(page)
        assert labels and not [label for label in labels if label["covered"]]


@pytest.mark.parametrize(
    ("link", "screen", "keyed"),
    [("present=1", LAPTOP, False), ("map=basins", LAPTOP, True), ("lang=zh", PHONE, True), ("present=1", PHONE, True)],
)
def test_names_stand_beside_a_dense_field_or_in_a_key_above_it(visit, link, screen, keyed):
    page = visit(f"?f=rastrigin&step=100&{link}", **screen)
    geometry, boxes = state(page, "state.geometry"), {label["text"]: label["box"] for label in clear_labels(page)}
    start = "起点" if "zh" in link else "start"
    names = ["x →", "↑ y", start, *state(page, "paneLayers(0).filter(({run}) => run >= 0).map(({legend}) => legend)")]
    assert len(names) > 3 and {boxes[name][3] < geometry["top"] for name in names} == {keyed}
    page.keyboard.press("Home")
    settle(page)
    assert state(page, "state.geometry") == geometry


def test_a_run_that_never_began_has_only_its_name(visit):
    page = visit("?f=log(x)%2By^2&view=-3,3,-3,3&start=-1,1&run=gd")
    assert {label["text"] for label in clear_labels(page)} == {"Gradient descent", "start", "x →", "↑ y"}


def test_long_ticks_stand_level_and_apart(visit):
    ticks = visit("?f=bowl&view=1,1.000000001,1,1.000000001", **LAPTOP).locator("#ground .xtick text").all()
    boxes = [tick.bounding_box() for tick in ticks]
    assert len(boxes) > 1 and all(box["height"] < 20 for box in boxes)
    assert all(a["x"] + a["width"] < b["x"] for a, b in pairwise(boxes))


@pytest.mark.parametrize("link", ["?f=saddle", "?f=bowl&steps=2000", "?plot=3d", SIXTEEN])
def test_every_run_is_named_in_a_crowd(visit, link):
    page = visit(link, **LAPTOP)
    texts = {label["text"] for label in clear_labels(page)}
    assert set(state(page, "trails().map(({legend}) => legend)")) <= texts


@pytest.mark.parametrize("lesson", LESSONS)
def test_labels_in_lessons(visit, lesson):
    page = visit(f"?lesson={lesson}", **LAPTOP)
    for number in range(1, len(LESSONS[lesson]) + 1):
        until(page, f"state.lesson?.asked.page === {number}")
        page.mouse.move(0, 0)
        settle(page)
        assert page.is_hidden("#plot") or clear_labels(page)
        page.click("text='Next'", force=True)


def test_sixteen_runs_have_sixteen_looks(visit):
    looks = state(visit(SIXTEEN), "trails().map(({color, dash}) => [color, dash])")
    for theme in THEMES.values():
        for (a, dash), (b, other_dash) in combinations(looks, 2):
            distance = np.linalg.norm(np.subtract(rgb(theme.colors[a]), rgb(theme.colors[b])))
            assert distance > 40 or dash != other_dash, (a, b)


def test_a_run_that_leaves_is_pointed_to_where_it_left(visit):
    page = visit(f"?f={quote('y^2-x')}&view=-3,3,-3,3&start=0,0&run=gd:lr=1&color1=1&steps=100")
    edge = state(page, "state.geometry.view[1]")
    beside_the_line = painted(page, "paths", [(edge - 0.17, 0.035), (edge - 0.17, -0.035), (edge - 0.6, 0.035)])
    assert [color.tolist() == [*rgb(THEMES["light"].colors["run1"]), 255] for color in beside_the_line] == [1, 1, 0]


def test_the_first_picture_and_a_drag_need_no_plotly(browser, address):
    page = browser.new_context(reduced_motion="reduce").new_page()
    held = []
    page.route("**/plotly.min.js", lambda route: held.append(route))
    page.goto(f"{address}?f=bowl&run=gd")
    until(page, "state.paths && state.points")
    has_ink = "(canvas) => canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean)"
    assert all(page.eval_on_selector(f"#pane .{name}", has_ink) for name in ("under", "paths", "marks", "labels"))
    page.click("#pane", position={"x": 200, "y": 100})
    settled_start = until(page, "paths()[0].x[0] === state.scene.start[0] && state.canUndo && state.scene.start")
    (request,) = held
    request.abort()
    page.unroute("**/plotly.min.js")
    expect(page.locator("#ground .xtick text").first).to_be_visible()
    pane = page.locator("#pane").bounding_box()
    assert pixel(page, *settled_start) == pytest.approx((pane["x"] + 200, pane["y"] + 100), abs=1.5)
    page.context.close()


def test_the_page_says_that_it_waits_for_plotly_and_when_it_gives_up(browser, address):
    page = browser.new_context(reduced_motion="reduce").new_page()
    page.route("**/plotly.min.js", lambda route: route.abort())
    page.goto(f"{address}?f=bowl&plot=3d")
    expect(page.locator("#waiting")).to_be_visible()
    expect(page.locator(".notice")).to_contain_text("could not be loaded")
    expect(page.locator("script[src$='plotly.min.js'], #waiting:visible")).to_have_count(0)
    page.unroute("**/plotly.min.js")
    page.click(".notice button")
    expect(page.locator("#space canvas").first).to_be_visible()
    page.context.close()


def inked(page, canvas, places):
    """Whether one of the canvases over the relief has ink at each x, y and loss."""
    return state(
        page,
        f"""{np.asarray(places, float).tolist()}.map((place) => {{
            const [x, y] = state.sight.pixelAt(state.sight.sharesOf(...place));
            const pen = document.querySelector("#solid .{canvas}").getContext("2d");
            return pen.getImageData(x - 1, y - 1, 3, 3).data.some(Boolean);
        }})""",
    )


BOWL_3D = f"?f={quote('x^2+y^2')}&view=-1,1,-1,1&plot=3d"


@pytest.mark.parametrize("camera", ["", "&camera=0,0,2"])
def test_paths_and_marks_are_painted_in_3d(visit, camera):
    page = visit(f"{BOWL_3D}&start=0.8,0.8&run=gd:lr=0.1&steps=3{camera}")
    steps = [(x, x, 2 * x**2) for x in 0.8 ** np.arange(1, 4)]
    assert inked(page, "paths", [*steps, (-0.5, 0.5, 0.5)]) == [True, True, True, False]
    assert inked(page, "marks", [(0, 0, 0), steps[0], steps[1]]) == [True, True, False]


def test_in_3d_each_segment_ends_at_the_rim(visit):
    page = visit(f"{BOWL_3D}&run=recorded&x1=-0.8,0,0.8&y1=0,-5,0&run=recorded&x2=-3,3&y2=0.8,0.8")
    left, right = np.array([(-0.8, 0, 0.64), (-0.64, -1, 1.41)]), np.array([(0.64, -1, 1.41), (0.8, 0, 0.64)])
    places = [left.mean(axis=0), right.mean(axis=0), (0, 0.8, 1.64), (left[1] + right[1]) / 2]
    assert inked(page, "paths", places) == [True, True, True, False]


def test_in_3d_nothing_floats_beyond_the_relief_and_runs_there_keep_their_names(visit):
    page = visit(f"{BOWL_3D}&start=1.2,0&run=gd:lr=0.0001&run=momentum:lr=3,start=0.5,0.5&steps=5")
    assert inked(page, "marks", [(1.2, 0, 1.44)]) == [False]
    texts = {label["text"] for label in clear_labels(page)}
    assert {"Gradient descent", "Momentum"} <= texts and "start" not in texts


@pytest.mark.parametrize("link", ["?f=sqrt(-1-x^2-y^2)&plot=3d", "?f=5e307*x%2By&view=-3,3,-3,3&plot=3d_log"])
def test_3d_outlives_a_surface_that_it_cannot_draw(visit, link):
    page = visit(link)
    page.press("#space", "ArrowLeft")
    page.fill("#surface textarea", "x^2+y^2")
    until(page, "state.points?.found.points.length === 1")
    settle(page)
    assert inked(page, "marks", [(0, 0, 0)]) == [True]


def test_a_new_surfaces_runs_wait_for_its_relief(visit):
    page, held = visit("?f=bowl&plot=3d"), []
    page.route("**/shown/ground", lambda route: held.append(route))
    state(page, "(await module('core/visits')).choose({f: 'beale'})")
    until(page, "state.paths?.asked.f === 'beale'")
    assert state(page, "state.sight") is None
    held[0].continue_()
    until(page, "state.sight")


def test_the_relief_is_large_and_whole(visit):
    page = visit(f"?f={quote('1/(x^2+y^2)')}&plot=3d", **LAPTOP)
    corners = np.array(state(page, f"{[list(each) for each in product((0, 1), repeat=3)]}.map(state.sight.pixelAt)"))
    room = [page.locator("#solid").bounding_box()[side] for side in ("width", "height")]
    assert (corners > 0).all() and (corners < np.subtract(room, 15)).all()
    assert (np.ptp(corners, axis=0) / room > (0.55, 0.88)).all()


@pytest.mark.parametrize("shown", ["plot=3d", "plot=3d_log&camera=1.2,0.4,1.9"])
def test_marks_in_3d_stand_where_plotly_would_draw_them(visit, shown):
    page = visit(f"?f=himmelblau&run=none&{shown}")
    gaps = state(
        page,
        """state.points.found.points.map(({x, y, loss}) => {
            const space = document.getElementById("space"), scene = space._fullLayout.scene._scene;
            const { model, view, projection } = scene.glplot.cameraParams;
            const place = [x, y, loss - space.layout.meta.floor]
                .map((value, i) => scene.fullSceneLayout[`${"xyz"[i]}axis`].d2l(value) * scene.dataScale[i]);
            const seen = [model, view, projection]
                .reduce((point, matrix) => new DOMMatrix([...matrix]).transformPoint(point), new DOMPoint(...place));
            const [across, down] = state.sight.pixelAt(state.sight.sharesOf(x, y, loss));
            return Math.hypot(across - (1 + seen.x / seen.w) * space.clientWidth / 2,
                down - (1 - seen.y / seen.w) * space.clientHeight / 2);
        })""",
    )
    assert len(gaps) == 9 and max(gaps) < 1
