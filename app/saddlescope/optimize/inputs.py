"""The names by which a rule's graph reads what a run gives it."""

from typing import NamedTuple

from saddlescope.formula.graph import Node, named

STEP, SCHEDULE, CLIP, NOISE = map(named, ("@t", "@schedule", "@clip", "@noise"))
DRAWS = named("@draw0"), named("@draw1")


def parameter(name: str) -> Node:
    return named(f"@param.{name}")


STEPPING = parameter("steps") >= STEP
"""False in the pass after the last step, which only looks at the end point."""


class Method(NamedTuple):
    """What decides a run's code. Its numbers are arguments, so a slider never recompiles."""

    rule: str
    scheduled: bool = False
    clipped: bool = False
    noisy: bool = False

    @staticmethod
    def of(rule: str, schedule: str | None, clip: float | None, noise: float) -> "Method":
        return Method(rule, scheduled=schedule is not None, clipped=clip is not None, noisy=noise > 0)
