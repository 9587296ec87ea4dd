"""A user's table as it was read, and what the user can say about the reading."""

from dataclasses import dataclass
from typing import Literal

from saddlescope.arrays import Floats
from saddlescope.text import Message

Mark = Literal["point", "comma"]
"""The decimal mark."""
LineRole = Literal["data", "header", "title", "total", "no_number", "uneven", "other_table", "dropped"]
ColumnRole = Literal["numbers", "classes", "days", "labels"]


@dataclass(frozen=True, kw_only=True)
class Choices:
    """What is None or empty is worked out from the table. Lines and columns count from 1, after any swap."""

    decimal: Mark | None = None
    swap: bool | None = None
    header: int | None = None
    """0 for none."""
    keep: tuple[int, ...] = ()
    drop: tuple[int, ...] = ()
    numbers: tuple[int, ...] = ()
    labels: tuple[int, ...] = ()


@dataclass(frozen=True)
class Column:
    name: str
    values: Floats


@dataclass(frozen=True)
class Heading:
    number: int
    name: str
    role: ColumnRole
    has_values: bool
    """Whether it can be read as numbers, as classes or as days."""
    one: str | None = None
    """Of two classes, the word that is 1."""
    classes: list[str] | None = None
    """Its words, if it has more than two. They are read only on request."""


@dataclass(frozen=True)
class Line:
    number: int
    role: LineRole
    cells: list[str]
    """One for each heading, as they were written."""


@dataclass(frozen=True)
class Reading:
    """How the file was understood, for the user to check."""

    swapped: bool
    headings: list[Heading]
    """Of every column that isn't empty."""
    lines: list[Line]
    """All of a small table. Of a large one, its two ends and the first that were left out."""
    unlisted: int


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    """Those of numbers; of two words, as 0 and 1; and of dates, as days, where they are needed or asked for."""
    notes: list[Message]
    x: int
    y: int
    """The likeliest columns for a fit, from 0."""
    of_steps: bool
    """Whether its headings are those of a run's steps, and not of data to fit."""
    reading: Reading
