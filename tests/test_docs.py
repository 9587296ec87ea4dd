import re
import runpy

import pytest

from helpers import ROOT
from saddlescope.api.operations import OPERATIONS
from saddlescope.formula.parser import ARITIES
from saddlescope.limits import Budget
from saddlescope.optimize.optimizers import OPTIMIZERS
from saddlescope.optimize.reader import RULE_FUNCTIONS
from saddlescope.scene import Display, Scene
from saddlescope.surfaces.datasets import DATA_SETS
from saddlescope.surfaces.losses import LOSSES
from saddlescope.web.settings import Settings

PAGES = {file: file.read_text("utf-8") for file in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]}


@pytest.mark.parametrize("example", re.findall(r"```python\n(.*?)```", "".join(PAGES.values()), re.DOTALL), ids=len)
def test_examples_run(example, tmp_path):
    if "import torch" in example:
        pytest.importorskip("torch")
    (script := tmp_path / "example.py").write_text(example, "utf-8")
    assert "saddlescope" in runpy.run_path(str(script))


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("formulas", ARITIES),
        ("optimizers", [*OPTIMIZERS, *RULE_FUNCTIONS]),
        ("data", [*DATA_SETS, *LOSSES]),
        ("links", [*Scene.model_fields, *Display.model_fields]),
        ("api", [f"/api/{operation.name}" for operation in OPERATIONS]),
        ("deployment", [f"SADDLESCOPE_{name.upper()}" for name in (*Settings.model_fields, *Budget.model_fields)]),
    ],
)
def test_everything_that_has_a_name_is_documented(page, names):
    assert not [name for name in names if not re.search(rf"[` ]{name}[`(]", PAGES[ROOT / "docs" / f"{page}.md"])]


def test_links_between_pages_lead_somewhere():
    targets = [
        file.parent / name for file, text in PAGES.items() for name in re.findall(r"\]\((?!https:)([^)#]+)", text)
    ]
    assert targets and not [target for target in targets if not target.exists()]


def test_the_pages_reply_types_are_those_of_the_api():
    tool = runpy.run_path(str(ROOT / "tools" / "reply_types.py"))
    assert tool["TARGET"].read_text("utf-8") == tool["reply_types"](), "run tools/reply_types.py"
