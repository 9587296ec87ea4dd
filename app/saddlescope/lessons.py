"""The table of lessons, read from `lessons.toml`."""

import tomllib
from pathlib import Path
from typing import Any

LESSONS: dict[str, list[dict[str, Any]]] = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))


def lesson_entry(name: str | None, page: int) -> dict[str, Any] | None:
    """What the table says of a lesson's page, counted from 1, if there is such a page."""
    pages = LESSONS.get(name or "", [])
    return pages[page - 1] if 1 <= page <= len(pages) else None
