"""The page in headless Chromium, without a GPU, on the cores that also run the server."""

import statistics
from functools import partial
from urllib.parse import quote

import numpy as np
from benchmarks.timing import once, row
from playwright.sync_api import Browser, Page
from tests.chromium import chromium, pixel, settle, until
from tests.helpers import reference, serving

EIGHT = "".join(
    f"&run={name}" for name in ("gd", "momentum", "nesterov", "rmsprop", "adam", "adagrad", "nadam", "adabelief")
)
NETWORKS: dict[str, dict[str, float] | None] = {
    "on loopback": None,
    "at 10 Mbit/s and 20 ms": {"latency": 20, "downloadThroughput": 1.25e6, "uploadThroughput": 1.25e6},
}
_FIRST_FRAMES = """addEventListener("DOMContentLoaded", async () => {
    const { state, effect } = await import(document.querySelector("[href$='store.js']").href);
    window.firsts = {};
    const note = (name) => requestAnimationFrame(() =>
        scheduler.postTask(() => { firsts[name] ??= performance.now(); }, { priority: "user-blocking" }));
    effect(() => state.ground && state.paths && note("picture"));
    effect(() => state.hasPlotly && note("axes"));
})"""
_WATCH = """async ([type, key]) => {
    const { state, effect } = await import(document.querySelector("[href$='store.js']").href);
    let began = 0;
    const waits = [];
    window.waits = waits;
    addEventListener(type, (event) => { began = event.timeStamp; }, true);
    effect(() => {
        const since = key.split(" ").every((name) => state[name] && !state[name].waiting) && began;
        const note = () => waits.push(performance.now() - since);
        if (since) requestAnimationFrame(() => scheduler.postTask(note, { priority: "user-blocking" }));
        if (since) began = 0;
    });
}"""
_PASTE = "(box, text) => Object.assign(box, { value: text }).dispatchEvent(new InputEvent('input'))"
_FRAMES = """() => new Promise((resolve) => {
    const times = [];
    requestAnimationFrame(function count(now) {
        times.push(now);
        if (now - times[0] < 7000) requestAnimationFrame(count);
        else resolve(1000 * (times.length - 1) / (now - times[0]));
    });
})"""


def empty_page(browser: Browser) -> Page:
    for context in browser.contexts:
        context.close()
    return browser.new_context(viewport={"width": 1366, "height": 768}, reduced_motion="reduce").new_page()


def opened(browser: Browser, address: str) -> Page:
    page = empty_page(browser)
    page.goto(address)
    settle(page)
    return page


def first_picture(title: str, browser: Browser, address: str, network: dict[str, float] | None) -> None:
    """From the navigation to the end of the frame that has the ground and the paths, and to Plotly's axes."""
    times = []
    for _ in range(7):
        page = empty_page(browser)
        if network:
            page.context.new_cdp_session(page).send("Network.emulateNetworkConditions", {"offline": False} | network)
        page.add_init_script(_FIRST_FRAMES)
        page.goto(address, wait_until="commit")
        page.wait_for_timeout(1_500)  # asking the page would slow it
        settle(page)
        times.append(page.evaluate("[firsts.picture, firsts.axes]"))
    picture, axes = np.median(times, axis=0).tolist()
    row(f"first picture with an empty cache, {title}: median ms", picture, "with its axes", axes)


def report(title: str, page: Page) -> None:
    """From the event to the end of the first frame that shows its result."""
    waits = page.evaluate("waits")
    row(f"{title}: median ms", statistics.median(waits), "slowest", float(max(waits)))


def drag(title: str, page: Page) -> None:
    page.evaluate(_WATCH, ["pointermove", "paths"])
    page.hover("#start-handle")
    page.mouse.down()
    x, y = pixel(page, 0.5, 0.5)
    for i in range(40):
        page.mouse.move(x + 3 * i, y - 2 * i)
        page.wait_for_timeout(120)
    report(f"dragging the start, {title}", page)


def typed_formulas(browser: Browser, key: str) -> None:
    with serving() as (address, _):  # one that has seen none of them
        page = opened(browser, address)
        page.evaluate(_WATCH, ["input", key])
        for case in reference("own_problems.json")["no_view"]:
            page.fill("#box-f", case["f"])
            page.wait_for_timeout(1_000)
        report(f"a typed textbook formula's {key}", page)


def pasted_tables(browser: Browser, address: str) -> None:
    """Each replaces the table of a scene with a model that the server has compiled, and then gets a new model."""
    x = np.linspace(0.1, 20, 100)
    noise = np.random.RandomState(0).randn(len(x))
    cases = {
        "Vmax*x/(Km+x)": 170 * x / (2 + x),
        "a*exp(-k*x)": 900 * np.exp(-0.2 * x),
        "a*x^b": 3 * x**1.4,
        "b1*(1-exp(-b2*x))": 200 * (1 - np.exp(-0.3 * x)),
        "1/(1+exp(-k*(x-m)))*80": 80 / (1 + np.exp(9 - x)),
    }
    readings, fits, models = [], [], []
    for model, y in cases.items():
        page = opened(browser, f"{address}?x=1,2,3&y=1,2,4&model={quote(model)}&tab=fit")
        page.click("text=Replace…")
        page.wait_for_timeout(1_000)
        text = "".join(map("{:.3f}\t{:.2f}\n".format, x, y + noise))
        for event, key, times, act in (
            ("input", "upload", readings, partial(page.eval_on_selector, "#pasted", _PASTE, text)),
            ("click", "summary best", fits, partial(page.click, "dialog .primary")),
            ("input", "summary best", models, partial(page.fill, "#box-model", f"{model}*1.5")),
        ):
            page.evaluate(_WATCH, [event, key])
            act()
            page.wait_for_timeout(2_000)
            times.append(page.evaluate("waits.at(-1)"))
    for title, times in (("its reading", readings), ("its fit", fits), ("a new model's fit", models)):
        row(f"a pasted table of 100 rows, {title}: median ms", statistics.median(times), "slowest", float(max(times)))


def networks(browser: Browser, address: str) -> None:
    """From a choice to the frame that has the new paths and their first plane."""
    page = opened(browser, f"{address}?set=spirals&holdout=0.2")
    page.evaluate(_WATCH, ["keydown", "paths ground"])
    for layers in ("16, 12", "8, 8", "20, 16", "12, 12, 12", "24", "16, 14"):
        page.fill("#box-layers", layers)
        page.keyboard.press("Enter")
        page.wait_for_timeout(2_500)
    report("spirals, 4 runs x 500 steps: other layers", page)
    times = []
    for title in ("Nesterov", "AdaGrad", "AdamW"):
        page = opened(browser, f"{address}?set=spirals&holdout=0.2")
        page.click("[popovertarget=add-menu]")
        page.evaluate(_WATCH, ["click", "ground"])
        page.click(f"#add-menu >> text={title}")
        times.append(until(page, "waits[0]"))
    row("spirals: another optimizer, median ms", statistics.median(times), "slowest", max(times))


def main() -> None:
    with serving() as (address, _), chromium() as browser:
        opened(browser, address)
        for title, network in NETWORKS.items():
            first_picture(title, browser, address, network)
        drag("opening scene", opened(browser, address))
        drag("Rastrigin with its basin map", opened(browser, f"{address}?f=rastrigin&map=basins&tab=maps"))
        drag("60,000 rows, 4 full-batch runs", opened(browser, f"{address}?set=line&tab=fit"))
        drag("60,000 rows, batch 100", opened(browser, f"{address}?set=line&tab=fit&run=gd:batch=100&steps=600"))
        for title, query in (
            ("8 runs x 10,000 steps", f"f=rosenbrock&steps=10000{EIGHT}"),
            ("1 run x 1,000,000 steps with noise", "f=hills&steps=1000000&run=adam:lr=0.01,noise=1"),
            ("the step inspector", "tab=step&focus=3"),
            ("3D", "plot=3d"),
        ):
            page = opened(browser, f"{address}?{query}")
            page.click("#play")
            row(f"playback, {title}: frames a second", float(page.evaluate(_FRAMES)))
        page = opened(browser, f"{address}?run=adam:lr=0.4")
        page.click(".run .title")
        page.click("text=Edit the rule")
        rule = page.input_value("#box-rule-0")
        settle(page)
        page.evaluate(_WATCH, ["input", "paths"])
        for i in range(1, 12):
            page.fill("#box-rule-0", f"{rule}*0.{i}")
            page.wait_for_timeout(400)
        report("an edited rule", page)
        for key in ("ground", "points", "paths"):
            typed_formulas(browser, key)
        pasted_tables(browser, address)
        networks(browser, address)
        firsts = []
        for name in ("himmelblau", "rastrigin", "beale", "easom", "branin"):
            page = opened(browser, f"{address}?f={name}&tab=maps&focus=3")
            page.evaluate(_WATCH, ["click", "basins"])
            page.click(".segments >> text=Basins")
            firsts.append(until(page, "waits[0]"))
        row("first coarse map, from the open Maps tab: median ms", statistics.median(firsts), "slowest", max(firsts))
        for steps in (150, 100_000):
            page = opened(browser, f"{address}?steps={steps}")
            for kind in ("PNG", "SVG", "HTML", "CSV"):

                def save(page: Page = page, kind: str = kind) -> None:
                    page.click("[popovertarget=download-menu]")
                    with page.expect_download():
                        page.click(f"text=({kind})")

                row(f"{kind} of 4 runs x {steps:,} steps, ms", once(save))
