"""Stock Firefox and WebKitGTK on a virtual screen, driven by Selenium."""

import base64
import json
import os
import shutil
import subprocess
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.actions.action_builder import ActionBuilder
from selenium.webdriver.common.by import By
from selenium.webdriver.common.proxy import Proxy
from selenium.webdriver.support.expected_conditions import visibility_of_any_elements_located
from selenium.webdriver.support.wait import WebDriverWait

from chromium import settle, state, until

WATCH = Path(__file__).with_name("watch.js").read_bytes()
FINGER, MOUSE = 1, 6
"""Firefox's flags for a coarse pointer, and for a fine one that hovers."""


class Relay(BaseHTTPRequestHandler):
    """Passes every request to the test server, whatever its host. It adds watch.js, and can hold replies back."""

    def do_GET(self):
        path = urlsplit(self.path)._replace(scheme="", netloc="").geturl()
        status, headers, body = 200, {"content-type": "text/javascript"}, WATCH
        if path != "/watch.js":
            sent = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            reply = self.server.client.request(self.command, path, content=sent, headers=self.headers.items())
            status, headers, body = reply.status_code, reply.headers, reply.content
        if headers.get("content-type", "").startswith("text/html"):
            body = body.replace(b"<head>", b'<head><script src="watch.js"></script>')
        if path.startswith("/api/"):
            time.sleep(next(self.server.delays, 0))
        with suppress(ConnectionError):  # the page drops requests that it no longer needs
            self.send_response(status)
            for name in {"content-type", "content-security-policy", "cache-control"} & set(headers):
                self.send_header(name, headers[name])
            self.send_header("content-length", len(body))
            self.end_headers()
            self.wfile.write(body)

    do_POST = do_GET

    def log_message(self, *_):
        pass


class RelayServer(ThreadingHTTPServer):
    request_queue_size = 128  # the page asks for all its modules at once
    delays = iter(())


@contextmanager
def relaying(client):
    with RelayServer(("127.0.0.1", 0), Relay) as relay:
        relay.client = client
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        yield relay
        relay.shutdown()


def program(*names):
    path = next(filter(None, map(shutil.which, names)), None)
    if not path:
        (pytest.fail if os.environ.get("REQUIRE_ENGINES") else pytest.skip)(f"{names[0]} is not on the PATH")
    return path


@contextmanager
def launched(device, relay, folder):
    """The relay is the browser's proxy, which gives the page a plain-HTTP name and keeps the browser off the net."""
    os.environ.update(SE_OFFLINE="true", SE_AVOID_STATS="true")
    engine, _, phone = device.partition("-")
    if engine == "firefox":
        browser, service, path = webdriver.Firefox, webdriver.FirefoxService, program("geckodriver")
        options = webdriver.FirefoxOptions()
        options.binary_location = program("firefox-esr", "firefox")
        options.set_preference("browser.download.folderList", 2)
        options.set_preference("browser.download.dir", str(folder))
        options.set_preference("browser.download.alwaysOpenPanel", False)
        options.set_preference("dom.w3c_touch_events.enabled", 1)
        options.set_preference("ui.primaryPointerCapabilities", FINGER if phone else MOUSE)
    else:
        browser, service, path = webdriver.WebKitGTK, webdriver.WebKitGTKService, program("WebKitWebDriver")
        options = webdriver.WebKitGTKOptions()
    options.proxy = Proxy(dict.fromkeys(("httpProxy", "sslProxy"), f"127.0.0.1:{relay.server_port}"))
    command = [program("Xvfb"), "-displayfd", "1", "-screen", "0", "1600x1200x24", "-nolisten", "tcp"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as screen:
        try:
            display = {"DISPLAY": f":{screen.stdout.readline().strip()}", "GDK_BACKEND": "x11"}
            environment = os.environ | display | {"HOME": str(folder), "LANGUAGE": "en"}
            with browser(options=options, service=service(path, env=environment)) as driver:
                driver.implicitly_wait(15)
                driver.set_window_size(500 if phone else 1366, 900)  # Firefox's window gets no narrower
                yield Page(engine, driver, relay, folder)
        finally:
            screen.terminate()


class Page:
    """`evaluate` and `wait_for_timeout` are named as in Playwright, so that `state`, `until` and `settle` take it."""

    def __init__(self, engine, driver, relay, folder):
        self.engine, self.driver, self.relay, self.folder = engine, driver, relay, folder

    def evaluate(self, function, *arguments):
        # As text, because geckodriver changes the last digit of some numbers.
        script = f"return Promise.resolve(({function})(...arguments)).then((value) => JSON.stringify(value ?? null))"
        return json.loads(self.driver.execute_script(script, *arguments))

    def wait_for_timeout(self, milliseconds):
        time.sleep(milliseconds / 1000)

    def open(self, link="", host="127.0.0.1"):
        self.driver.get(f"http://{host}:{self.relay.server_port}/{link}")
        settle(self)

    def find(self, selector):
        return self.driver.find_element(By.CSS_SELECTOR, selector)

    def says(self, selector, words):
        until(self, f"document.querySelector({selector!r})?.textContent.includes({words!r})")

    def click(self, words):
        """The visible button with these words."""
        named = By.XPATH, f"//button[contains(., '{words}') or @aria-label='{words}']"
        self.wait(lambda: visibility_of_any_elements_located(named)(self.driver))[0].click()

    def wait(self, condition):
        return WebDriverWait(self.driver, 20, 0.05).until(lambda _: condition())

    def actions(self):
        return ActionChains(self.driver, duration=0)

    def press(self, *keys):
        self.actions().send_keys(*keys).perform()

    def control(self, key):
        self.actions().key_down(Keys.CONTROL).send_keys(key).key_up(Keys.CONTROL).perform()

    def retype(self, selector, text):
        self.find(selector).click()
        self.control("a")
        self.press(text)

    def pixel(self, x, y):
        box, pane = state(self, "[state.geometry, document.getElementById('pane').getBoundingClientRect().toJSON()]")
        left, right, bottom, top = box["view"]
        return (
            round(pane["x"] + box["left"] + box["width"] * (x - left) / (right - left)),
            round(pane["y"] + box["top"] + box["height"] * (top - y) / (top - bottom)),
        )

    def place(self, selector, share=0.5):
        """The pixel at this share of an element's width."""
        box = self.evaluate("(element) => element.getBoundingClientRect().toJSON()", self.find(selector))
        return round(box["x"] + share * box["width"]), round(box["y"] + box["height"] / 2)

    def drag(self, *pixels):
        """With one pixel, it is a click."""
        actions = ActionBuilder(self.driver, duration=0)
        mouse = actions.pointer_action.move_to_location(*pixels[0]).pointer_down()
        for pixel in pixels[1:]:
            mouse.move_to_location(*pixel).pause(0.03)
        mouse.pointer_up()
        actions.perform()

    def touch(self, *strokes):
        """Each stroke is the pixels of one finger."""
        actions = ActionBuilder(self.driver)
        for number, ((x, y), *rest) in enumerate(strokes):
            finger = actions.add_pointer_input("touch", f"finger {number}")
            finger.create_pointer_move(0, x, y)
            finger.create_pointer_down(button=0)
            for x, y in rest:
                finger.create_pointer_move(30, x, y)
            finger.create_pointer_up(0)
        actions.perform()
        settle(self)

    @contextmanager
    def scratch_box(self, text=""):
        """The clipboard is reached only by keys, as a user does."""
        add = """(value) => {
            const box = Object.assign(document.createElement("textarea"), { id: "scratch", value });
            document.body.appendChild(box).style = "position: fixed; top: 0";
            box.focus();
            box.select();
        }"""
        self.evaluate(add, text)
        yield self.find("#scratch")
        self.evaluate("() => document.getElementById('scratch').remove()")

    def copy(self, text):
        with self.scratch_box(text):
            self.control("c")

    def pasted(self):
        with self.scratch_box() as box:
            self.control("v")
            return self.wait(lambda: box.get_property("value"))

    def downloaded(self, name):
        if self.engine == "webkit":
            return base64.b64decode(until(self, f"window.downloads[{name!r}]").partition(",")[2])
        file = self.folder / name
        return self.wait(lambda: file.exists() and not any(self.folder.glob("*.part")) and file.read_bytes())
