"""The built-in optimizers, read from `optimizers.toml`."""

import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from saddlescope.errors import InputError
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

    def suggested_rate(self, rates: Sequence[float]) -> float:
        """`rates` are the surface's own, for RACERS."""
        if not self.rate:
            return self.params["lr"]
        like, factor = self.rate
        return float(f"{factor * rates[RACERS.index(like)]:.6g}")

    def check(self, params: Mapping[str, float]) -> None:
        for name, value in params.items():
            if name in self.averages and not 0 <= value < 1:
                raise InputError("not_an_average", field=f"params.{name}", name=name, value=value)
            if name == "eps" and value < 0:
                raise InputError("negative", field=f"params.{name}", name=name, value=value)


OPTIMIZERS = {
    name: Optimizer(name, **row)
    for name, row in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")).items()
}
BY_RULE = {optimizer.rule: optimizer for optimizer in OPTIMIZERS.values()}
