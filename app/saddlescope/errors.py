"""The one error that bad input raises."""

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


class blame:
    """Name the field that errors in this block come from. Nested blocks give a path: `runs.0.rule`."""

    def __init__(self, field: str) -> None:
        self.field = field

    def __enter__(self) -> None: ...

    def __exit__(self, _: object, error: object, __: object) -> None:
        if isinstance(error, InputError):
            error.field = f"{self.field}.{error.field}" if error.field else self.field
