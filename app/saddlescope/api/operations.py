"""Checking a function's arguments by its signature, and the register of functions that are also routes."""

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, cached_property, wraps
from typing import Annotated, Any, Literal, ParamSpec, TypeVar

from pydantic import Field, create_model

from saddlescope import limits
from saddlescope.errors import InputError
from saddlescope.scene import Scene, Spec, read, resolve
from saddlescope.scene.parts import Checked

P = ParamSpec("P")
T = TypeVar("T")
Queue = Literal["quick", "search", "heavy"]

Side = Annotated[int, Field(ge=2, le=limits.SIDE, description="Cells along each axis.")]
Work = Annotated[float | None, Field(gt=0, description="Shrink the side to fit this many operations.")]
Thin = Annotated[int | None, Field(ge=100, le=100_000, description="Send at most this many steps of a run.")]
Around = Annotated[int | None, Field(ge=0, le=limits.STEPS, description="With `thin`: keep every step near this one.")]
StepNumber = Annotated[int, Field(ge=1, le=limits.STEPS)]


@cache
def options_model(function: Callable[..., Any]) -> type[Checked]:
    """The function's parameters other than its scene or spec, as a model that checks them."""
    fields: dict[str, Any] = {
        name: (option.annotation, ... if option.default is option.empty else option.default)
        for name, option in inspect.signature(function).parameters.items()
        if name not in ("scene", "spec")
    }
    return create_model("Options", __base__=Checked, **fields)


def as_scene(given: object) -> Scene:
    if isinstance(given, Scene):
        return given
    if not isinstance(given, Mapping | Spec):
        raise InputError("not_a_scene", field="scene")
    return resolve(read(Spec, given))


def checked(function: Callable[P, T]) -> Callable[P, T]:
    """Give a caller in Python the checks that a request gets, with the same InputError."""
    signature = inspect.signature(function)
    scene_is_enough = all(
        name == "scene" or each.default is not each.empty for name, each in signature.parameters.items()
    )

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        if scene_is_enough and len(args) == 1 and not kwargs and isinstance(args[0], Scene):
            return function(*args, **kwargs)  # a short run would notice the time of the checks
        given = signature.bind(*args, **kwargs).arguments
        subject: dict[str, Any] = {"scene": as_scene(given.pop("scene"))} if "scene" in given else {}
        subject |= {"spec": read(Spec, given.pop("spec"))} if "spec" in given else {}
        unchecked: Callable[..., T] = function
        return unchecked(**subject, **dict(read(options_model(function), given)))

    return call


@dataclass(frozen=True)
class Operation:
    """A function served at /api/<name>. The body is its scene or spec, if it takes one, with its options beside."""

    name: str
    function: Callable[..., Any]
    queue: Queue

    @cached_property
    def subject(self) -> Literal["scene", "spec"] | None:
        parameters = inspect.signature(self.function).parameters
        return "scene" if "scene" in parameters else "spec" if "spec" in parameters else None

    @cached_property
    def method(self) -> str:
        return "POST" if inspect.signature(self.function).parameters else "GET"

    def answer(self, body: dict[str, Any]) -> object:
        """Check the body, resolve its scene, and call the function."""
        model = options_model(self.function)
        if self.subject is None:
            return self.function(**dict(read(model, body)))
        options = read(model, {name: value for name, value in body.items() if name in model.model_fields})
        spec = read(Spec, {name: value for name, value in body.items() if name not in model.model_fields})
        return self.function(resolve(spec) if self.subject == "scene" else spec, **dict(options))


OPERATIONS: list[Operation] = []


def operation(name: str, *, queue: Queue = "quick") -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Serve a function, and check it in Python. With a queue of its own, a map or a search never holds up a drag."""

    def register(function: Callable[P, T]) -> Callable[P, T]:
        OPERATIONS.append(Operation(name, function, queue))
        return checked(function)

    return register
