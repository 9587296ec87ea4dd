"""The page's state code, without a browser. PAGES sets the number of seeds."""

import json
import os
import re
import subprocess
from pathlib import Path

import playwright
import pytest

from helpers import ROOT

NODE = next((Path(playwright.__file__).parent / "driver").glob("node*"))
LINKS = ["?f=himmelblau&steps=40", "?set=outliers&run=gd:batch=4&run=adam&steps=30&tab=fit", "?lesson=descent&page=3"]
STORIES = re.findall(r'async "(.*)"\(', (ROOT / "tests" / "state" / "stories.js").read_text("utf-8"))


def node(script, *arguments):
    done = subprocess.run(
        [NODE, ROOT / "tests" / "state" / script, *arguments], capture_output=True, text=True, timeout=120
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def page(address, link, *seed):
    return json.loads(node("page.js", address, link, *seed))


@pytest.mark.parametrize("story", STORIES)
def test_no_edit_is_lost_or_misplaced(address, story):
    node("stories.js", address, story)


@pytest.mark.parametrize("seed", range(int(os.environ.get("PAGES", "18"))))
def test_once_quiet_the_page_equals_a_fresh_one_from_its_link(address, seed):
    used = page(address, LINKS[seed // 3 % len(LINKS)], str(seed))
    fresh = page(address, used["shown"]["link"])
    assert used["shown"] == fresh["shown"], used["actions"]
    assert (used["copied"], used["busy"]) == (address + used["shown"]["link"], []), used["actions"]
    for box, fresh_box in zip(used["boxes"], fresh["boxes"], strict=True):
        assert box["refused"] or box == fresh_box, used["actions"]
