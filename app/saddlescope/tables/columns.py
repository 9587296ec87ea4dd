"""The columns of a user's table, and an account of everything that was left out."""

from bisect import bisect_right
from dataclasses import dataclass
from functools import lru_cache
from typing import get_args

import numpy as np
import polars as pl

from saddlescope import limits
from saddlescope.arrays import Floats, Integers
from saddlescope.errors import InputError
from saddlescope.tables.cells import MISSING, SAMPLE, are_missing, are_numbers, as_cells, as_numbers, marks_shown, shown
from saddlescope.tables.classes import as_classes, as_many_classes
from saddlescope.tables.dates import are_dates, as_days
from saddlescope.tables.files import read_sheet
from saddlescope.tables.headings import are_of_steps, counts_rows, likeliest_pair
from saddlescope.tables.layout import Layout, Top
from saddlescope.tables.scan import first_number, scan
from saddlescope.tables.sheets import MOST_CELLS, MOST_COLUMNS, Sheet, too_large, too_wide
from saddlescope.tables.table import Choices, Column, Heading, Line, LineRole, Reading, Table
from saddlescope.tables.totals import summary_rows
from saddlescope.text import Message

_ROLES: tuple[LineRole, ...] = get_args(LineRole)
_DATA, _HEADER, _TITLE, _TOTAL, _NO_NUMBER, _UNEVEN, _OTHER_TABLE, _DROPPED, _BLANK = range(len(_ROLES) + 1)
_LISTED_LINES, _LISTED_CELLS = 500, 10_000
_MOST_SUBTOTALS = 200


@dataclass(frozen=True)
class Labelled:
    table: Table
    labels: dict[str, pl.Series]
    """The columns of words, by name."""


def _indices(numbers: tuple[int, ...], count: int) -> list[int]:
    return [number - 1 for number in numbers if 1 <= number <= count]


def _numbers_the_rows(sheet: Sheet, layout: Layout, sample: pl.Series) -> bool:
    """Whether the first column is the index that R and pandas put there."""
    unnamed = len(layout.titles) > 2 and layout.titles[0] in ("", "Unnamed: 0")
    whole = unnamed and all(cell.isdigit() for cell in sample.filter(are_numbers(sample)))
    return whole and (sheet.separator == " " or counts_rows(as_numbers(sample, "point")))


def _numeric_columns(sheet: Sheet, layout: Layout, samples: list[pl.Series], choices: Choices) -> list[int]:
    """Those that hold mostly numbers, and those that the user says do."""
    columns = []
    for i, sample in enumerate(samples):
        numbers = int(are_numbers(sample).sum())
        others = int((~are_missing(sample)).sum()) - numbers
        mostly = numbers > 0 and numbers >= others - 1 and (numbers > 1 or others < 2)
        stray = sheet.separator == " " and i >= layout.length
        usual = mostly and not stray and not (i == 0 and _numbers_the_rows(sheet, layout, sample))
        if (numbers and i + 1 in choices.numbers) or (usual and i + 1 not in choices.labels):
            columns.append(i)
    return columns


class _Reader:
    """Rows count from the top of the sheet, with its titles and empty rows."""

    def __init__(self, sheet: Sheet, layout: Layout, choices: Choices) -> None:
        self._sheet, self._layout, self._choices = sheet, layout, choices
        self._first = 0 if layout.header is None else layout.header + 1
        self._block = lru_cache(2)(lambda i: sheet.block_makers[i]())
        samples = [cells.slice(self._first).drop_nulls().head(SAMPLE) for cells in self._block(0)]
        titles = [*layout.titles, *[""] * len(samples)][: len(samples)]
        self._names = [shown(title) or str(Message("table.column", number=i)) for i, title in enumerate(titles, 1)]
        numeric = {i: self._names[i] for i in _numeric_columns(sheet, layout, samples, choices)}
        if not numeric:
            raise InputError("no_numbers")
        self._numeric = numeric
        marks = {mark for i in numeric for mark in marks_shown(samples[i])[0]}
        self._scan = scan(sheet, self._first, numeric, marks, choices.decimal or sheet.mark)
        self._refuse_ragged()
        self._roles = self._row_roles()
        self._kept = np.flatnonzero(self._roles == _DATA)
        if len(self._kept) > limits.ROWS or len(self._kept) * len(numeric) > MOST_CELLS:
            raise too_large()
        if not len(self._kept):
            raise InputError("no_numbers")

    def _cells(self, row: int) -> list[str]:
        block = bisect_right(self._scan.block_starts, row) - 1
        return [cell or "" for cell in self._block(block).row(int(row) - self._scan.block_starts[block])]

    def _label(self, row: int) -> str:
        """Its first words."""
        words = (cell for cell in self._cells(row) if any(map(str.isalpha, cell.strip("eE+-.0123456789"))))
        return next((cell for cell in words if cell.lower() not in MISSING), "")

    def _refuse_ragged(self) -> None:
        """A number past the last column shows that the cells before it have moved."""
        layout, lengths = self._layout, self._scan.lengths
        wanted = len(layout.titles) if len(layout.titles) > 1 else layout.length
        if self._sheet.separator in ("", " ") or (not layout.titles and (lengths > wanted).mean() > 0.3):
            return
        for column in range(wanted, len(self._names)):
            if (row := first_number(self._scan, column)) is not None:
                raise InputError("ragged_row", line=row + 1, found=int(lengths[row]), wanted=wanted)

    def _second_header(self, roles: Integers) -> int | None:
        """Below an empty row, other names over the same columns begin another table."""
        found, titles = self._scan, self._layout.titles
        wordy = np.logical_and.reduce(list(found.odd.values()))
        for row in (np.flatnonzero(wordy[1:] & (found.lengths[:-1] == 0)) + 1)[:_MOST_SUBTOTALS].tolist():
            between_rows = (roles[:row] == _DATA).any() and (roles[row:] == _DATA).any()
            names = {self._cells(row)[column] for column in found.odd}
            if between_rows and len(names) == len(found.odd) > 1 and self._cells(row)[: len(titles)] != titles:
                return int(row)
        return None

    def _row_roles(self) -> Integers:
        found, values = self._scan, list(self._scan.values.values())
        without_numbers = np.logical_and.reduce([np.isnan(column) for column in values]) | found.comments
        roles = np.where(without_numbers, np.uint8(_NO_NUMBER), np.uint8(_DATA))
        if self._sheet.separator == " ":
            roles[(roles == _DATA) & (found.lengths != self._layout.length)] = _UNEVEN
        if (row := self._second_header(roles)) is not None:
            roles[row:] = _OTHER_TABLE
        named = np.flatnonzero(found.named_totals & (roles == _DATA))[:_MOST_SUBTOTALS]
        with np.errstate(all="ignore"):
            roles[summary_rows(values, np.flatnonzero(roles == _DATA), self._label, named)] = _TOTAL
        roles[_indices(self._choices.keep, len(roles))] = _DATA
        roles[_indices(self._choices.drop, len(roles))] = _DROPPED
        roles[: self._first] = _TITLE
        roles[self._first - 1 : self._first] = _HEADER
        roles[found.lengths == 0] = _BLANK
        return roles

    def _row_notes(self) -> list[Message]:
        notes = [Message("table.misaligned", line=self._first)] if self._layout.misaligned else []
        if self._layout.titles and are_numbers(as_cells(self._layout.titles)).any():
            notes.append(Message("table.numeric_header", line=self._first))
        for role in (_TITLE, _TOTAL, _NO_NUMBER, _UNEVEN, _OTHER_TABLE):
            if len(rows := np.flatnonzero(self._roles == role)):
                notes.append(Message(f"table.{_ROLES[role]}", count=len(rows), line=int(rows[0]) + 1))
        return notes

    def _of_numbers(self, column: int) -> tuple[Heading, Floats | None, Message | None]:
        name, note = self._names[column], None
        if len(odd := self._kept[self._scan.odd[column][self._kept]]):
            cell = shown(self._cells(odd[0])[column])
            note = Message("table.odd_cells", count=len(odd), name=name, line=int(odd[0]) + 1, cell=cell)
        return Heading(column + 1, name, "numbers", True), self._scan.values.pop(column)[self._kept], note

    def _of_words(self, column: int, words: pl.Series) -> tuple[Heading, Floats | None, Message | None]:
        name, classes = self._names[column], as_classes(words)
        if classes and column + 1 not in self._choices.labels:
            note = Message("table.classes", name=name, zero=shown(classes.zero), one=shown(classes.one))
            return Heading(column + 1, name, "classes", True, shown(classes.one)), classes.values, note
        dated = are_dates(words)
        needed = len(self._numeric) < 2 and column + 1 not in self._choices.labels
        if dated and (needed or column + 1 in self._choices.numbers) and (days := as_days(words)):
            return (
                Heading(column + 1, name, "days", True),
                days.values,
                Message("table.days", name=name, since=days.since),
            )
        has_numbers = bool(are_numbers(words.drop_nulls().head(SAMPLE)).any())
        many = None if dated or has_numbers else as_many_classes(words)
        words_shown = [shown(word) for word in many[0]] if many else []
        if many and column + 1 in self._choices.numbers:
            listed = ", ".join(f"{i} = {word}" for i, word in enumerate(words_shown))
            note = Message("table.many_classes", name=name, classes=listed)
            return Heading(column + 1, name, "classes", True, classes=words_shown), many[1], note
        has_values = bool(classes or dated or has_numbers or many)
        note = Message("table.not_numeric" if words.count() else "table.empty_column", name=name)
        return Heading(column + 1, name, "labels", has_values, classes=words_shown or None), None, note

    def _listed_rows(self, most: int) -> Integers:
        rows = np.flatnonzero(self._roles != _BLANK)
        if len(rows) <= most:
            return rows
        left_out = rows[self._roles[rows] != _DATA]
        return np.unique(np.concatenate([rows[: most // 2], left_out[: most // 4], rows[-most // 4 :]]))

    def _line(self, row: int, headings: list[Heading]) -> Line:
        role, cells = self._roles[row], self._cells(row)
        columns = [heading.number - 1 for heading in headings]
        if role == _HEADER and self._layout.titles:
            cells = [*self._layout.titles, *[""] * len(cells)]
        if role != _DATA and any(cell for i, cell in enumerate(cells) if i not in columns):
            return Line(row + 1, _ROLES[role], [shown(" ".join(cells)), *[""] * (len(columns) - 1)])
        return Line(row + 1, _ROLES[role], [shown(cells[i]) for i in columns])

    def read(self, swapped: bool) -> Labelled:
        words = {i: cells.gather(self._kept) for i, cells in self._scan.words.items()}
        titled = {i for i, title in enumerate(self._layout.titles) if title}
        parts = [
            self._of_words(i, words[i]) if i in words else self._of_numbers(i)
            for i in range(len(self._names))
            if i not in words or i in titled or words[i].count()
        ]
        headings = [heading for heading, _, _ in parts]
        columns = [Column(heading.name, values) for heading, values, _ in parts if values is not None]
        notes = [*self._sheet.notes, *([Message("table.swapped")] if swapped else []), *self._row_notes()]
        notes += [note for _, _, note in parts if note]
        rows = self._listed_rows(min(_LISTED_LINES, _LISTED_CELLS // len(headings)))
        unlisted = int((self._roles != _BLANK).sum()) - len(rows)
        reading = Reading(swapped, headings, [self._line(row, headings) for row in rows.tolist()], unlisted)
        table = Table(columns, notes, *likeliest_pair(headings), are_of_steps(headings), reading)
        return Labelled(table, {self._names[i]: cells for i, cells in words.items() if cells.count()})


def read_columns(content: bytes, choices: Choices) -> Labelled:
    sheet = read_sheet(content, choices.decimal)
    top = Top(sheet)
    swapped = top.runs_across() if choices.swap is None else choices.swap
    if swapped:
        sheet = sheet.swapped()
        top = Top(sheet)
    if max(map(len, sheet.top)) > MOST_COLUMNS:
        raise too_wide()
    return _Reader(sheet, top.layout(choices.header), choices).read(swapped)
