"""The one error that bad input raises."""

from collections.abc import Iterator
from contextlib import contextmanager

from saddlescope.text import Message


class InputError(ValueError):
    """Input that can't be used. `code` names the entry `error.<code>` of the text catalog."""

    def __init__(
        self, code: str, /, *, field: str | None = None, position: int | None = None, **values: object
    ) -> None:
        super().__init__(code)
        self.code = code
        self.field = field
        self.position = position
        self.message = Message(f"error.{code}", **values)

    def __str__(self) -> str:
        return str(self.message)


@contextmanager
def blame(field: str) -> Iterator[None]:
    """Name the field that errors in this block come from. Nested blocks give a path: `runs.0.rule`."""
    try:
        yield
    except InputError as error:
        error.field = f"{field}.{error.field}" if error.field else field
        raise
