"""What a table's columns are for, by their headings."""

import re
from typing import Literal

import numpy as np

from saddlescope.arrays import Floats
from saddlescope.tables.table import Heading

Meaning = Literal["run", "step", "loss", "other"]

_SPELLINGS: dict[Meaning, str] = {
    "run": r"run(id|name)?|optimi[sz]er|method|algorithm|label|优化器|方法|算法|轨迹",
    "step": r"(global)?steps?|n?it|n?iters?|iterations?|epochs?|步|步数|迭代(次数)?|轮次?",
    "loss": r"(train(ing)?)?loss|l|j|f|fx|fxy|func?|fval|cost|objective|损失(值|函数)?",
    "other": r"g(rad(ient)?)?norm|lr|learningrate|stepsize|(wall)?time|elapsed|seconds|n?fev|"
    r"(val|test)loss|(val|test|train)?acc(uracy)?|梯度范数|学习率",
}


def meaning(heading: str) -> Meaning | None:
    letters = re.sub(r"[\W_]", "", heading).lower()
    return next((name for name, spellings in _SPELLINGS.items() if re.fullmatch(spellings, letters)), None)


def counts_rows(values: Floats) -> bool:
    return bool(len(values) > 2 and values[0] in (0, 1) and (np.diff(values) == 1).all())


def are_of_steps(headings: list[Heading]) -> bool:
    meanings = [meaning(heading.name) for heading in headings if heading.role == "numbers"]
    return "step" in meanings and len(meanings) > 2 and None in meanings


def likeliest_pair(headings: list[Heading]) -> tuple[int, int]:
    """For x and y, among the columns that have values: those with these names, or else the last two.

    Classes are y if they come last, or if there is only one other column.
    """
    usable = [heading for heading in headings if heading.role != "labels"]
    stems = [re.split(r"[\W_]", heading.name.lower())[0] for heading in usable]
    numeric = [i for i, heading in enumerate(usable) if heading.role != "classes"]
    classes = [i for i in range(len(usable)) if i not in numeric]
    y = classes[0] if classes and len(numeric) == 1 else len(usable) - 1
    if "y" in stems:
        y = stems.index("y")
    elif y and (stems[y] == "x" or usable[y].role == "days"):
        y -= 1
    others = [i for i in numeric if i != y] or [i for i in classes if i != y] or [y]
    return next((i for i in others if stems[i] == "x"), others[-1]), y
