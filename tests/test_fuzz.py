"""Mangled input is answered or refused with a message, and never crashes. FUZZ sets the number of tries."""

import os
import random

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings, strategies
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

import saddlescope
from saddlescope import InputError, Scene
from saddlescope.api.describe import describe
from saddlescope.api.exports import to_json
from saddlescope.api.paths import paths_reply
from saddlescope.api.pictures import picture
from saddlescope.api.steps import step
from saddlescope.lessons import LESSONS
from saddlescope.link import open_link
from saddlescope.optimize.optimizers import OPTIMIZERS
from saddlescope.scene import Spec, read, resolve
from test_formulas import SPELLINGS
from test_tables import FILES

TRIES = int(os.environ.get("FUZZ", "150"))
PIECES = [
    *"()|^*/+-,.=;:&%#\n xyt0",
    "1e308",
    "1e-320",
    "sin",
    "log",
    "sqrt",
    "min(",
    "²",
    "鞍",
    "\0",
    "theta",
    "grad(",
    "<",
]


def mangled(texts, seed):
    generator = random.Random(seed)
    for _ in range(TRIES):
        text = generator.choice(texts)
        for _ in range(generator.randint(1, 3)):
            at, other = generator.randint(0, len(text)), generator.choice(texts)
            piece = generator.choice([generator.choice(PIECES), other[generator.randint(0, len(other)) :][:12], ""])
            piece = piece.encode() if isinstance(text, bytes) and isinstance(piece, str) else piece
            text = text[:at] + piece + text[at + generator.choice([0, 0, 1, 3]) :]
        yield text


def formula(text):
    scene = resolve(read(Spec, {"f": text, "steps": 20, "runs": [{"optimizer": "gd"}]}), forgiving=True)
    return describe(scene), paths_reply(scene), saddlescope.critical_points(scene), picture(scene)


def rule(text):
    scene = resolve(read(Spec, {"f": "bowl", "steps": 9, "runs": [{"rule": text}]}), forgiving=True)
    return describe(scene), paths_reply(scene), step(scene, step=2)


@pytest.mark.parametrize(
    ("reader", "texts"),
    [
        (formula, list(SPELLINGS)),
        (rule, [optimizer.rule for optimizer in OPTIMIZERS.values()]),
        (open_link, ["?" + page["link"] for pages in LESSONS.values() for page in pages]),
        (saddlescope.read_table, list(FILES.values())),
    ],
    ids=["formula", "rule", "link", "table"],
)
def test_readers(reader, texts):
    answered = 0
    for text in mangled(texts, 0):
        try:
            answered += bool(to_json(reader(text)))
        except InputError as error:
            assert str(error)
        except Exception as error:
            raise AssertionError(f"crashed on {text!r}") from error
    assert answered > TRIES / 10


def test_the_api_keeps_to_its_description(address):
    checks = [schemathesis.checks.not_a_server_error, status_code_conformance, response_schema_conformance]
    operations = [
        result.ok() for result in schemathesis.openapi.from_url(f"{address}openapi.json").get_all_operations()
    ]
    assert len(operations) > 20
    for operation in operations:

        @given(operation.as_strategy(), strategies.booleans())
        @settings(
            max_examples=TRIES // 30,
            derandomize=True,
            database=None,
            deadline=None,
            suppress_health_check=list(HealthCheck),
            phases=[Phase.generate],
        )
        def check(case, mended):
            if mended and isinstance(case.body, dict):  # or hardly any request would get past the scene's checks
                case.body = {key: value for key, value in case.body.items() if key not in Scene.model_fields}
                case.body |= {"data": {"set": "outliers"}, "steps": 9}
            case.call_and_validate(base_url=address, checks=checks, timeout=60)

        check()
