"""Named surfaces. Each is formula text with a good first picture; nothing about it is computed here."""

import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from saddlescope.surfaces.surface import Point, View

RACERS = ("gd", "momentum", "rmsprop", "adam")


@dataclass(frozen=True)
class Entry:
    name: str
    group: str
    formula: str
    view: View
    start: Point
    steps: int
    rates: tuple[float, ...]
    """A learning rate for each of RACERS."""
    boxed: bool
    """The view is part of the problem: beyond it the loss is lower than the published optimum."""


def _entry(name: str, group: str, row: dict[str, Any]) -> Entry:
    view, start, rates = (tuple(row[key]) for key in ("view", "start", "lr"))
    return Entry(name, group, row["f"], view, start, row["steps"], rates, boxed=row.get("boxed", False))


GALLERY = {
    name: _entry(name, group, row)
    for group, rows in tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")).items()
    for name, row in rows.items()
}
OPENING = "hills"


def _letters(name: str) -> str:
    return re.sub(r"[\s_'’.–—-]|\bfunction\b", "", name.lower())


_BY_LETTERS = {_letters(name): entry for name, entry in GALLERY.items()}


def find(text: str) -> Entry | None:
    """`Goldstein-Price` and `goldstein_price` are one name."""
    return _BY_LETTERS.get(_letters(text))
