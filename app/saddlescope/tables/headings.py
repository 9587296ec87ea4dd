"""What the headings of a table of steps mean."""

import re
from typing import Literal

Meaning = Literal["run", "step", "loss", "gradient"]

_SPELLINGS: dict[Meaning, str] = {
    "run": r"run(id|name)?|optimi[sz]er|method|algorithm|label|优化器|方法|算法|轨迹",
    "step": r"(global)?steps?|it|iters?|iterations?|epochs?|步|步数|迭代(次数)?|轮次?",
    "loss": r"(train(ing)?)?loss|l|j|f|fx|fxy|fun|fval|cost|objective|损失(值|函数)?",
    "gradient": r"g(rad(ient)?)?norm|梯度范数",
}


def meaning(heading: str) -> Meaning | None:
    letters = re.sub(r"[\W_]", "", heading).lower()
    return next((name for name, spellings in _SPELLINGS.items() if re.fullmatch(spellings, letters)), None)
