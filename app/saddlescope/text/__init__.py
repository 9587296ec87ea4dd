"""Every sentence that a user reads: one catalog per language, each a folder of TOML files."""

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, Literal

from pydantic_core import core_schema

Language = Literal["en", "zh"]

language: ContextVar[Language] = ContextVar("language", default="en")


def _flatten(table: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, str]]:
    for key, value in table.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{key}.")
        else:
            yield prefix + key, value


@cache
def catalog(lang: Language) -> dict[str, str]:
    """All entries of one language, by dotted key."""
    files = sorted((Path(__file__).parent / lang).glob("*.toml"))
    return dict(entry for file in files for entry in _flatten(tomllib.loads(file.read_text("utf-8"))))


def spell(value: object, digits: int = 5) -> str:
    """A value as a sentence writes it. A tuple is a place, which has been rounded as far as it may be."""
    if isinstance(value, float):
        return re.sub(r"e\+?(-?)0*", r"e\1", f"{value + 0.0:.{digits}g}").replace("-", "−")
    if isinstance(value, int):
        return f"{value:,}"
    if isinstance(value, tuple):
        parts = [
            spell(part, next(n for n in range(digits, 18) if n == 17 or float(f"{part:.{n}g}") == part))
            for part in value
        ]
        return f"({', '.join(parts)})" if len(parts) > 1 else parts[0]
    return str(value)


class Message:
    """A catalog entry and its values. It becomes a sentence, in the current language, when it is read."""

    def __init__(self, key: str, /, **values: object) -> None:
        self.key = key
        self.values = values

    def __str__(self) -> str:
        values = {name: spell(value) for name, value in self.values.items()}
        return catalog(language.get())[self.key].format_map(values)

    def __repr__(self) -> str:
        return repr(str(self))

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: object) -> core_schema.CoreSchema:
        return core_schema.str_schema()
