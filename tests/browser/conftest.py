import pytest
from playwright.sync_api import expect

from chromium import chromium, settle

expect.set_options(timeout=15_000)
# The browser's own remarks on a refused request, and on software rendering.
HARMLESS = ("Failed to load resource", "GL Driver Message", "willReadFrequently")


@pytest.fixture(scope="session")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def visit(browser, address):
    """Opens a link in a new browser profile. A console warning or a request to another host fails the test."""
    complaints, contexts = [], []

    def visit(link="", base=address, **options):
        usual = {"viewport": {"width": 1366, "height": 768}, "reduced_motion": "reduce", "locale": "en-GB"}
        contexts.append(browser.new_context(**usual | options))
        page = contexts[-1].new_page()
        page.on("console", lambda message: message.type in ("warning", "error") and complaints.append(message.text))
        page.on("pageerror", lambda error: complaints.append(error.stack))
        page.on(
            "request",
            lambda request: request.url.startswith((base, "data:", "blob:")) or complaints.append(request.url),
        )
        page.goto(base + link)
        settle(page)
        return page

    yield visit
    for context in contexts:
        context.close()
    assert not [text for text in complaints if not any(part in text for part in HARMLESS)]
