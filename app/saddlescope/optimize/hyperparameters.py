"""What a rule's parameters are for, and which values of them are worth trying."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from saddlescope.arrays import Finite
from saddlescope.cache import cached
from saddlescope.optimize.recognition import recognise
from saddlescope.optimize.rules import read_rule

REACH = 100
"""A range that is not fixed reaches this factor to either side of the usual value."""


@dataclass(frozen=True)
class Hyperparameter:
    name: str
    role: Literal["rate", "momentum", "guard", "other"] = "other"
    """A guard only keeps a division finite, or ends a run: it comes last, and a sweep doesn't choose it."""
    default: Finite | None = 0.5
    """None for a rate that the surface must suggest."""
    scale: Literal["linear", "log", "near_one"] = "linear"
    """How a slider spreads the values. `near_one` is logarithmic in the distance from 1."""
    range: tuple[Finite, Finite] | None = None
    """The values worth trying. None where only the present value can tell."""
    average: bool = False
    """It weighs a moving average, so a built-in optimizer takes it only from [0, 1)."""
    between: tuple[Finite, Finite] | None = None
    """A built-in optimizer takes it only from between these."""
    tuned: bool = False
    """A race tunes the rate and one momentum."""


_CONVENTIONAL = {
    spelling: Hyperparameter(name, **row)
    for name, row in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")).items()
    for spelling in (name, *row.pop("also", ()))
}


def _place(hyperparameter: Hyperparameter) -> tuple[bool, bool, str]:
    return hyperparameter.role != "rate", hyperparameter.role == "guard", hyperparameter.name


@cached(lambda described: 500 * len(described))
def hyperparameters_of(rule: str) -> tuple[Hyperparameter, ...]:
    """Those of a rule, the rate first. In a rule that is a built-in optimizer, each is what it is there."""
    known, described = recognise(rule), []
    for name in read_rule(rule).parameters:
        usual_name = known.names[name] if known else name
        usual = replace(_CONVENTIONAL.get(usual_name, Hyperparameter(name)), name=name)
        if known:
            optimizer = known.optimizer
            usual = replace(usual, default=optimizer.params.get(usual_name), average=usual_name in optimizer.averages)
        described.append(usual)
    described.sort(key=_place)
    tuned = {with_role(described, "rate"), with_role(described, "momentum")}
    return tuple(replace(each, tuned=each.name in tuned) for each in described)


def with_role(hyperparameters: Sequence[Hyperparameter], role: str) -> str | None:
    """The name of the first one that has the role."""
    return next((each.name for each in hyperparameters if each.role == role), None)


def suggested_rate(rule: str, rates: Sequence[float]) -> float | None:
    """The rate that suits a surface, given its `rates` for gallery.RACERS. None for a rule that is not known."""
    known = recognise(rule)
    return known.optimizer.suggested_rate(rates) if known else None


def on_surface(rule: str, rates: Sequence[float]) -> tuple[Hyperparameter, ...]:
    """As `hyperparameters_of`, with the rate's range around the one that suits the surface."""
    usual = suggested_rate(rule, rates)
    return tuple(
        replace(each, range=(usual / REACH, usual * REACH)) if usual and each.role == "rate" else each
        for each in hyperparameters_of(rule)
    )
