import re

import pytest

import saddlescope
from saddlescope.api.lessons import computed, lesson_page
from saddlescope.formula.evaluate import Tape
from saddlescope.formula.parser import ARITIES_WITH_JUMPS
from saddlescope.formula.reader import read_with
from saddlescope.lessons import LESSONS
from saddlescope.text import language

PAGES = [(name, number) for name, pages in LESSONS.items() for number in range(1, len(pages) + 1)]


def seeds_of(name, number):
    return range(5 if re.search("network=|set=digits", LESSONS[name][number - 1]["link"]) else 1)


@pytest.mark.parametrize(("name", "number", "seed"), [(*page, seed) for page in PAGES for seed in seeds_of(*page)])
def test_a_lesson_says_what_is_so(name, number, seed):
    page = LESSONS[name][number - 1]
    scene, values = computed(name, number, seed)
    assert page["claims"]
    for claim in page["claims"]:
        condition = read_with(claim, (), tuple(values), ARITIES_WITH_JUMPS).graph
        assert Tape([condition]).values(values)[0] == 1, (claim, values)
    if "verdicts" in page:
        assert [path.verdict for path in saddlescope.paths(scene)] == page["verdicts"]
    if "kinds" in page:
        assert [point.kind for point in saddlescope.critical_points(scene).points] == page["kinds"]


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_every_step_has_its_words_and_a_link_back_to_it(lang):
    token = language.set(lang)
    for name, number in PAGES:
        page = lesson_page(lesson=name, page=number)
        assert all("{" not in str(part) for part in (page.text, page.task, page.answer))
        shown = page.scene.show
        assert (shown.lesson, shown.page) == (name, number)
    language.reset(token)
