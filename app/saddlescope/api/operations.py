"""The register of functions that are also routes."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, Literal, TypeVar

from pydantic import Field

from saddlescope import limits

F = TypeVar("F", bound=Callable[..., Any])
Lane = Literal["quick", "search", "heavy"]

Side = Annotated[int, Field(ge=2, le=limits.SIDE, description="Cells along each axis.")]
Work = Annotated[float | None, Field(gt=0, description="Shrink the side to fit this many operations.")]
Thin = Annotated[int | None, Field(ge=100, le=100_000, description="Send at most this many steps of a run.")]
StepNumber = Annotated[int, Field(ge=1, le=limits.STEPS)]


@dataclass(frozen=True)
class Operation:
    """`function(scene, *, option=...)`, served at /api/<name> with the options beside the scene, if it has one."""

    name: str
    function: Callable[..., Any]
    lane: Lane
    forgiving: bool

    @cached_property
    def takes_scene(self) -> bool:
        return "scene" in inspect.signature(self.function).parameters

    @cached_property
    def method(self) -> str:
        return "POST" if inspect.signature(self.function).parameters else "GET"


OPERATIONS: list[Operation] = []


def operation(name: str, *, lane: Lane = "quick", forgiving: bool = False) -> Callable[[F], F]:
    """Serve a function. Each lane has its own queue, so that a map or a search never holds up a drag."""

    def register(function: F) -> F:
        OPERATIONS.append(Operation(name, function, lane, forgiving))
        return function

    return register
