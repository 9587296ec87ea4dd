"""The built-in optimizers, read from `optimizers.toml`."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from saddlescope.arrays import rounded
from saddlescope.formula.reader import read_formula
from saddlescope.optimize.rules import with_searches
from saddlescope.optimize.trajectory import Stability
from saddlescope.surfaces.formula_surface import tape_of
from saddlescope.surfaces.gallery import RACERS

SCHEDULES = {
    "step": "0.5^floor(4(t - 1)/steps)",
    "exponential": "exp(-3(t - 1)/steps)",
    "cosine": "(1 + cos(pi*(t - 1)/steps))/2",
    "warm_up": "min(1, 10t/steps)",
}


@dataclass(frozen=True)
class Optimizer:
    name: str
    rule: str
    params: Mapping[str, float]
    paper: str
    averages: Sequence[str] = ()
    rate: tuple[str, float] | None = None
    stable: str | None = None
    torch: str | None = None
    rare: bool = False

    def suggested_rate(self, rates: Sequence[float]) -> float | None:
        """`rates` are the surface's own, for RACERS."""
        if not self.rate:
            return self.params.get("lr")
        like, factor = self.rate
        return rounded(factor * rates[RACERS.index(like)], 6)

    def stability(self, params: Mapping[str, float]) -> Stability | None:
        """Known for some optimizers, while their momentum is in [0, 1)."""
        if not self.stable or not all(0 <= params[name] < 1 for name in self.params):
            return None
        product = tape_of(read_formula(self.stable, tuple(self.params)).graph).values(params)[0]
        return Stability(rate=params["lr"], product=float(product))


OPTIMIZERS = {
    name: Optimizer(name, **row | {"rule": with_searches(row["rule"])})
    for name, row in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")).items()
}
