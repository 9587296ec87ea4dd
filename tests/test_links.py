import base64
import random
import re
import zlib
from urllib.parse import urlencode

import numpy as np
import pytest

import saddlescope
from helpers import ROOT, STEPPING, reference
from saddlescope import InputError, Scene, from_link, to_link
from saddlescope.link import open_link
from saddlescope.scene import parse_json, read


def random_scene(generator):
    def number():
        return generator.uniform(0.1, 1) * 10 ** generator.randint(-9, 20)

    def words():
        return "".join(generator.choices("a b+&=#%,:;_*~()<>\"'\\\n.鞍😀", k=generator.randint(1, 9)))

    rows = generator.choice([3, 600])
    surface = generator.choice(
        [
            {"f": "six_hump_camel"},
            {"f": "k*w_1^2 + sin w_2 + 1e+3", "constants": {"k": -number()}},
            {"data": {"set": "wave", "seed": 7, "standardize": True}, "shuffle": False},
            {
                "data": {"x": [number() for _ in range(rows)], "y": [number()] * rows, "names": [words(), words()]},
                "loss": "mae",
            },
        ]
    )
    options = {
        "label": words(),
        "start": (number(), -number()),
        "schedule": "1/(1 + t)",
        "clip": number(),
        "noise": number(),
        "hidden": True,
    }
    runs = [
        generator.choice(
            [
                {"optimizer": generator.choice([*STEPPING, "gd_armijo"])},
                {"rule": "m = g + m*noise # +\nθ -= lr*m", "params": {"noise": 0.5, "lr": number()}},
            ]
        )
        | dict(generator.sample(sorted(options.items()), 3))
        for _ in range(generator.randint(0, 4))
    ]
    show = {
        "step": 3,
        "at": (number(), 0),
        "layers": ["arrows", "flow", "undecided"],
        "log": False,
        "against": "evaluations",
        "exercise": True,
        "map": "sweep",
        "sweep": ["lr", "beta"],
    }
    return Scene(
        **surface,
        runs=runs,
        seed=generator.randrange(2**32),
        start=(number(), 1),
        lang=generator.choice([None, "zh"]),
        show=dict(generator.sample(sorted(show.items()), 3)),
    )


@pytest.mark.parametrize("seed", range(40))
def test_links_round_trip_and_survive_chat_programs(seed):
    scene = random_scene(random.Random(seed))
    link = to_link(scene)
    assert from_link(f"https://example.org/tools/{link}").model_dump() == scene.model_dump()
    assert re.fullmatch(r"\?v=1[&#][A-Za-z0-9%&=,:/.#-]*[A-Za-z0-9]", link)
    assert len(link.partition("#")[0]) <= 6000


def test_a_typed_link():
    scene = from_link(
        "/?f=himmelblau&view=-5,5,-5,5&start=0,0&steps=500&run=adam:lr=0.05&run=gd:lr=0.01&lang=zh&utm_source=x"
    )
    assert (scene.steps, scene.start, scene.lang) == (500, (0, 0), "zh")
    assert [run.params for run in scene.runs] == [{"lr": 0.05, "beta1": 0.9, "beta2": 0.999, "eps": 1e-8}, {"lr": 0.01}]


@pytest.mark.parametrize(
    "query",
    [
        "f=x^2+y^2",
        "f=【x】^2+{y}^2+｜0｜",
        "f=x^2%20+%20y^2",
        "f=x%5E2%2By%5E2",
        urlencode({"f": "x x + y * y"}),
        "f=(x+0)^2+abs+y^2",
    ],
)
def test_a_plus_between_operands_is_a_plus(query):
    assert saddlescope.probe(from_link(f"?{query}"), at=(2, 3)).loss == 13


def test_a_run_takes_its_options_inline():
    (run,) = from_link("?run=gd:lr=0.2,start=1,2,schedule=min(1,t/10),clip=3").runs
    assert (run.params, run.start, run.schedule, run.clip) == ({"lr": 0.2}, (1, 2), "min(1,t/10)", 3)


def test_a_damaged_link_keeps_what_it_can():
    link = "?f=a*x^2+y^2&view=1,0,0,1&start=1,2&steps=many&run=adam:lr=0.3,beta1=7&run=adma&run=gd:lr=0.2"
    with pytest.raises(InputError):
        from_link(link)
    opened = open_link(link)
    assert (opened.scene.start, [run.params["lr"] for run in opened.scene.runs]) == ((1, 2), [0.3, 0.2])
    assert all(word in " ".join(map(str, opened.problems)) for word in ("“a”", "view", "steps", "beta1", "adma"))
    broken = open_link("?f=x^2%2B&steps=7")
    assert (broken.draft, broken.scene.steps) == ("x^2+", 7)


def test_links_are_bounded():
    bomb = base64.b64encode(zlib.compress(b"f=x&" + b"a" * 40_000_000), b"-.").decode()
    with pytest.raises(InputError, match="expands"):
        from_link(f"?v=1#z={bomb}")
    with pytest.raises(InputError, match="cut off"):
        from_link(to_link(Scene(data={"x": np.arange(900) / 7, "y": np.arange(900)}))[:-50])
    with pytest.raises(InputError, match="scene file"):
        to_link(Scene(data=dict(zip("xy", np.random.default_rng(0).random((2, 9000)), strict=True))))
    with pytest.raises(InputError, match="format"):
        from_link("?v=2&f=bowl")


@pytest.mark.parametrize("case", reference("format1/cases.json"), ids=lambda case: case["name"])
def test_format_1_opens_with_its_numbers(case):
    file = ROOT / "tests" / "reference" / "format1" / f"{case['name']}.scene.json"
    scene = from_link(case["link"])
    assert read(Scene, parse_json(file.read_bytes())).model_dump() == scene.model_dump()
    ends = [[path.x[-1], path.loss[-1]] for path in saddlescope.paths(scene)]
    np.testing.assert_allclose(ends, case["ends"], rtol=1e-9)


def test_gallery_formulas_and_optimizers_in_links_keep_their_meaning():
    known = reference("format1/names.json")
    for name, loss in known["surfaces"].items():
        assert saddlescope.probe(Scene(f=name), at=(0.7, 1.3)).loss == pytest.approx(loss, rel=1e-12)
    for link, end in known["links"].items():
        assert saddlescope.paths(from_link(link))[0].x[-1] == pytest.approx(end, rel=1e-9)
