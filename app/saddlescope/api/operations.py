"""The register of functions that are also routes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class Operation:
    """`function(scene, *, option=...)`, served as POST /api/<name> with the options beside the scene."""

    name: str
    function: Callable[..., Any]
    heavy: bool


OPERATIONS: list[Operation] = []


def operation(name: str, *, heavy: bool = False) -> Callable[[F], F]:
    """Serve a function. Heavy ones wait in their own queue, so that they never hold up a drag."""

    def register(function: F) -> F:
        OPERATIONS.append(Operation(name, function, heavy))
        return function

    return register
