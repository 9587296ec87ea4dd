"""A real browser, for the tests and the benchmarks."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager

import numpy as np
from playwright.sync_api import sync_playwright

CLASSROOM = "classroom.test"
"""A name for this machine that, unlike localhost, the browser treats as plain HTTP."""
FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--enable-unsafe-swiftshader",
    "--no-proxy-server",
    f"--host-resolver-rules=MAP {CLASSROOM} 127.0.0.1",
]


@contextmanager
def chromium():
    """The one named by CHROMIUM or on the PATH; else Playwright's own, which is downloaded once."""
    names = (os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome")
    path = next(filter(None, map(shutil.which, names)), None)
    if not path:
        subprocess.run([sys.executable, "-m", "playwright", "install", "chromium"], check=True)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=path, args=FLAGS)
        yield browser
        browser.close()


def state(page, expression):
    """Evaluate JavaScript with the page's `state`, `playhead`, `paths` and `paneLayers` in scope."""
    return page.evaluate(
        f"""async () => {{
        const load = window.importAsPage ?? ((address) => import(address)); // see engines/watch.js
        const module = (name) => load(document.querySelector(`[href$='js/${{name}}.js']`).href);
        const {{ state }} = await module("core/store"), {{ playhead }} = await module("core/playback");
        const {{ isIdle }} = await module("core/turns");
        const {{ trails }} = await module("core/runs"), {{ paneLayers }} = await module("core/picture");
        const paths = () => trails().map(({{ samples }}) => samples);
        return {expression};
    }}"""
    )


def until(page, expression, seconds=20):
    for _ in range(seconds * 40):
        if value := state(page, expression):
            return value
        page.wait_for_timeout(25)
    raise TimeoutError(expression)


def settle(page):
    """Wait until the page has a picture and its axes, and no request is under way."""
    for _ in range(2):
        until(page, "state.ground && state.paths && state.hasPlotly && !Object.keys(state.progress).length && isIdle()")
        page.wait_for_timeout(60)


def touch(page, *frames):
    """Each frame lists the fingers that are down, as (x, y). They lift after the last."""
    screen = page.context.new_cdp_session(page)
    for i, fingers in enumerate(frames):
        kind = "touchMove" if i and len(fingers) == len(frames[i - 1]) else "touchStart"
        points = [{"x": x, "y": y, "id": number} for number, (x, y) in enumerate(fingers)]
        screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        page.wait_for_timeout(30)
    page.wait_for_timeout(150)  # or the page would glide on
    screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    settle(page)


def swipe(page, x, y, *, across=0, down=0):
    touch(page, *([(x + across * i / 8, y + down * i / 8)] for i in range(9)))


def pixel(page, x, y):
    """Where Plotly itself draws a point, so that the canvas is checked against it."""
    return page.evaluate(
        """([x, y]) => {
        const plot = document.getElementById("ground"), { xaxis, yaxis } = plot._fullLayout;
        const { left, top } = plot.getBoundingClientRect();
        return [left + xaxis._offset + xaxis.l2p(x), top + yaxis._offset + yaxis.l2p(y)];
    }""",
        [x, y],
    )


def painted(page, canvas, places, pane="pane"):
    """The red, green, blue and alpha that one of a pane's canvases has at places on Plotly's axes."""
    read = """([selector, places]) => {
        const { xaxis, yaxis } = document.getElementById("ground")._fullLayout;
        const canvas = document.querySelector(selector);
        const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        return places.map((place) => {
            const [x, y] = [xaxis, yaxis].map((axis, i) => devicePixelRatio * (axis._offset + axis.l2p(place[i])) | 0);
            return [...data.slice(4 * (y * canvas.width + x), 4 * (y * canvas.width + x + 1))];
        });
    }"""
    return np.array(page.evaluate(read, [f"#{pane} canvas.{canvas}", np.asarray(places, float).tolist()]))
