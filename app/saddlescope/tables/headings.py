"""What the headings of a table of steps mean."""

import re
from typing import Literal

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
