"""The numeric columns of a user's table, and a note on everything that was left out."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from saddlescope import limits
from saddlescope.arrays import Floats
from saddlescope.errors import InputError
from saddlescope.tables.cells import Mark, as_number, is_missing, is_number, marks_shown
from saddlescope.tables.headings import meaning
from saddlescope.tables.sheets import HEADROOM, MOST_CELLS, Row, read_sheet
from saddlescope.text import Message
from saddlescope.work import checkpoint

_TOTALS = {"total", "totals", "grand total", "subtotal", "sum", "mean", "average", "合计", "总计", "小计", "平均"}
_SWAP_MARKS = str.maketrans(",.", ".,")
_SAMPLE = 1_000
MOST_COLUMNS = 200


@dataclass(frozen=True)
class Column:
    name: str
    values: Floats


@dataclass(frozen=True)
class Table:
    columns: list[Column]
    notes: list[Message]
    of_steps: bool
    """Whether its headings are those of a run's steps, and not of data to fit."""
    labels: dict[str, list[str]]
    """The columns of words, by name. Empty unless they were asked for."""


def _cell(row: Row, column: int) -> object:
    return row[column] if column < len(row) else None


def _shown(cell: object) -> str:
    return " ".join(str(cell).split())[:60]


def _numeric_columns(rows: Sequence[Row]) -> list[int]:
    """Those that hold mostly numbers, from the first row with any onwards."""
    first = next((i for i, row in enumerate(rows) if any(map(is_number, row))), len(rows))
    columns = []
    for column in range(max(map(len, rows), default=0)):
        cells = [cell for row in rows[first:] if not is_missing(cell := _cell(row, column))]
        numbers = sum(map(is_number, cells))
        if numbers and numbers >= (len(cells) - 1) / 2 and (numbers > 1 or len(rows) - first < 3):
            columns.append(column)
    return columns


def _numbers_its_columns(rows: Sequence[Row]) -> bool:
    """As pandas heads columns without names: 0, 1, … after a blank, or above numbers that all have a decimal point."""
    top, *below = rows[:_SAMPLE]
    indexed = top[0] == ""
    counts = list(top[indexed:]) == [str(i) for i in range(len(top) - indexed)] and len(top) > 1
    return counts and bool(below) and (indexed or all(re.search("[.e]", str(cell)) for row in below for cell in row))


def _header(rows: Sequence[Row], columns: list[int]) -> int | None:
    """The fullest row of words before the numbers begin. A title above it has fewer cells."""
    if _numbers_its_columns(rows):
        return 0
    candidates: list[tuple[int, int, int]] = []
    numeric = 0
    for i, row in enumerate(rows[:HEADROOM]):
        cells = [cell for column in columns if not is_missing(cell := _cell(row, column))]
        words = sum(not is_number(cell) for cell in cells)
        if words and (words == len(cells) or not candidates) and numeric < 2:
            candidates.append((words, sum(not is_missing(cell) for cell in row), -i))
        numeric += (len(cells) > words) + (not words and len(cells) == len(columns) > 1)
    return -max(candidates)[2] if candidates else None


def _is_total(row: Row) -> bool:
    return any(isinstance(cell, str) and cell.strip(" :：").lower() in _TOTALS for cell in row[:2])


def _mark(name: str, cells: Sequence[object], elsewhere: set[Mark], separator: str) -> Mark:
    proofs, doubtful = marks_shown(cells)
    if len(proofs) == 2:
        raise InputError("mixed_marks", name=name, point=_shown(proofs["point"]), comma=_shown(proofs["comma"]))
    if proofs or len(elsewhere) == 1:
        return next(iter(proofs or elsewhere))
    if doubtful and separator != "," and (separator == ";" or "," in doubtful):
        raise InputError("ambiguous_mark", field="decimal", name=name, cell=_shown(doubtful))
    return "point"


def _plain(cells: Sequence[object], mark: Mark) -> Floats | None:
    """Most files need no look at single cells."""
    with suppress(ValueError, TypeError, OverflowError):
        swapped = cells if mark == "point" else [str(cell).translate(_SWAP_MARKS) for cell in cells]
        values = np.array(swapped, float)
        return np.where(np.isfinite(values), values, np.nan)
    return None


def _numbers(name: str, cells: Sequence[object], marks: set[Mark], separator: str) -> Floats:
    """`marks` are the decimal marks that the top of the file shows."""
    usual: set[Mark] = marks or ({"point"} if separator != ";" else set())
    numbers = _plain(cells, *usual) if len(usual) == 1 else None
    if numbers is None:
        mark = _mark(name, cells, marks, separator)
        numbers = np.array([as_number(cell, mark) for cell in cells], float)
    return numbers


def read_columns(content: bytes, decimal: Mark | None, *, with_labels: bool) -> Table:
    """`decimal` settles a file in which 1,234 could be either a thousand or one."""
    if len(content) > limits.FILE_MB << 20:
        raise InputError("file_too_large", limit=limits.FILE_MB)
    sheet = read_sheet(content)
    lines = [i for i, row in enumerate(sheet.rows) if any(cell is not None and str(cell).strip() for cell in row)]
    lines = [i for i in lines if not str(sheet.rows[i][0]).startswith("# ") or i < HEADROOM]
    rows = [sheet.rows[i] for i in lines]
    if max(map(len, rows), default=0) > MOST_COLUMNS:
        raise InputError("table_too_wide", limit=MOST_COLUMNS)
    columns = _numeric_columns(rows[:_SAMPLE])
    if not columns:
        raise InputError("no_numbers")
    header = _header(rows, columns)
    first = 0 if header is None else header + 1
    titles = () if header is None else rows[header]
    if titles and titles[0] in ("#", "%") and len(titles) > len(rows[-1]):  # a header in a comment, as numpy writes it
        titles = titles[1:]
    names = {
        c: _shown(title)
        if (title := _cell(titles, c)) not in (None, "")
        else str(Message("table.column", number=c + 1))
        for c in range(max(map(len, rows)))
    }
    notes = [Message("table.sheet", name=_shown(sheet.name))] if sheet.name else []
    notes += [Message("table.title", count=header)] if header else []
    lines, rows = lines[first:], rows[first:]
    if len(rows) > limits.ROWS or len(rows) * len(columns) > MOST_CELLS:
        raise InputError("table_too_large", rows=limits.ROWS, cells=MOST_CELLS)
    if sheet.separator and len(titles) > 1:
        for line, row in zip(lines, rows, strict=True):
            if len(row) > len(titles) and any(map(is_number, row[len(titles) :])):
                raise InputError("ragged_row", line=line + 1, found=len(row), wanted=len(titles))
    wordy = [c for c in names if c not in columns and any(not is_missing(_cell(row, c)) for row in rows[:_SAMPLE])]
    notes += [Message("table.not_numeric", name=names[column]) for column in wordy]
    elsewhere = {mark for c in columns for mark in marks_shown(_cell(row, c) for row in rows[:_SAMPLE])[0]}
    values = np.empty((len(columns), len(rows)))
    for out, column in zip(values, columns, strict=True):
        checkpoint()
        cells = [_cell(row, column) for row in rows]
        out[:] = _numbers(names[column], cells, {decimal} if decimal else elsewhere, sheet.separator)
    summary = [i for i in range(max(0, len(rows) - 3), len(rows)) if _is_total(rows[i])]
    kept = np.asarray(~np.isnan(values).all(axis=0))
    kept[summary] = False
    if not kept.any():
        raise InputError("no_numbers")
    if not kept.all():
        notes.append(Message("table.rows_left_out", count=int((~kept).sum()), line=lines[np.argmin(kept)] + 1))
    for out, column in zip(values, columns, strict=True):
        if odd := [i for i in np.flatnonzero(np.isnan(out) & kept) if not is_missing(_cell(rows[i], column))]:
            cell = _shown(rows[odd[0]][column])
            notes.append(
                Message("table.odd_cells", count=len(odd), name=names[column], line=lines[odd[0]] + 1, cell=cell)
            )
    meanings = [meaning(names[column]) for column in columns]
    labels = (
        {names[c]: [str(_cell(rows[i], c) or "").strip()[:200] for i in np.flatnonzero(kept)] for c in wordy}
        if with_labels
        else {}
    )
    return Table(
        columns=[Column(names[c], out[kept]) for c, out in zip(columns, values, strict=True)],
        notes=notes,
        of_steps="step" in meanings and len(meanings) > 2 and None in meanings,
        labels=labels,
    )
