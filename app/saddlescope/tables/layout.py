"""Where a table begins, which row is its header, and whether its series run across. The first rows tell."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from saddlescope.arrays import Mask
from saddlescope.errors import InputError
from saddlescope.tables.cells import SAMPLE, are_missing, are_numbers, as_cells
from saddlescope.tables.sheets import Row, Sheet

_WORDY_ROWS = 3
"""The header is among so many rows of words above the numbers."""
_UNIT = re.compile(
    r"[(\[（].*[)\]）]|(%|°[CF]?|℃|[kcmµμn]?[mgsLlVANJW]|min|h|Hz|k?Pa|mol|USD|EUR|[万亿]?[元人]|岁)(/\w+)?"
)
_YEAR = re.compile(r"(19|20|21)\d\d(\.0)?")
_LARGE = re.compile(r"\d{3}.*")
_CORNER = re.compile(
    r"(country|region|state|province|city|company|product|item)( name)?|name|国家|地区|省份|城市|名称|项目",
    re.IGNORECASE,
)
_LONGEST_YEAR_STEP = 10
_TIME = re.compile(r"(years?|time|年份?|时间)\W*", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    header: int | None
    titles: Row
    """The header's cells, each over its own column."""
    length: int
    """The number of cells in a usual row."""
    misaligned: bool = False
    """There is no telling which of the header's words belong to which column."""


class Top:
    """The first rows of a sheet, with what kind each cell is."""

    def __init__(self, sheet: Sheet) -> None:
        self._sheet, self._spaced = sheet, sheet.separator == " "
        self._places = [i for i, row in enumerate(sheet.top[: SAMPLE + 1]) if row]
        self._rows = [sheet.top[i] for i in self._places]
        self._lengths = np.array([len(row) for row in self._rows], int)
        cells = as_cells([cell for row in self._rows for cell in row])
        numbers = are_numbers(cells)
        if not numbers.any():
            raise InputError("no_numbers")
        self._numbers, self._words = self._padded(numbers), self._padded(~numbers & ~are_missing(cells))
        patterns = Counter(row.tobytes() for row in self._numbers)
        self._columns = np.frombuffer(max(patterns, key=lambda row: patterns[row] * sum(row)), bool)
        """Where most rows have their numbers."""
        self._usual = np.flatnonzero((self._numbers == self._columns).all(axis=1))
        self._length: int = Counter(self._lengths[self._usual].tolist()).most_common(1)[0][0]

    def _padded(self, flags: Mask) -> Mask:
        matrix = np.zeros((len(self._rows), self._lengths.max()), bool)
        matrix[np.arange(matrix.shape[1]) < self._lengths[:, None]] = flags
        return matrix

    def _numbers_of(self, i: int) -> Row:
        return [cell for cell, is_number in zip(self._rows[i], self._numbers[i], strict=False) if is_number]

    def _holds_years(self, i: int) -> bool:
        """Years in order, above numbers that are nothing like years."""
        cells, below = self._numbers_of(i), range(i + 1, min(i + 30, len(self._rows)))
        if not (cells and below and all(map(_YEAR.fullmatch, cells))):
            return False
        steps = set(np.diff([int(cell[:4]) for cell in cells]).tolist())
        labelled = bool(self._words[i].any()) or not self._rows[i][0]
        one_way = all(step > 0 for step in steps) or all(step < 0 for step in steps)
        if not one_way or not (labelled or (steps and max(map(abs, steps)) <= _LONGEST_YEAR_STEP)):
            return False
        # The less the row says by itself, the more unlike it the others must be.
        telling = labelled and (steps or _CORNER.fullmatch(self._rows[i][0]))
        near = _YEAR if telling else _LARGE
        alike = [bool(near.fullmatch(cell)) for row in below for cell in self._numbers_of(row)]
        return bool(alike) and sum(alike) / len(alike) < (0.9 if len(cells) > 2 else 0.5 if steps else 0.01)

    def _counts_its_columns(self) -> bool:
        """As pandas heads columns without names: 0, 1, … beside an index, or above numbers with decimal points."""
        top, *below = self._rows
        indexed = top[0] == "" or (self._spaced and len(top) == self._length - 1)
        cells = top[1:] if top[0] == "" else top
        counts = cells == [str(i) for i in range(len(cells))] and len(top) > 1
        return counts and bool(below) and (indexed or all(re.search("[.e]", cell) for row in below for cell in row))

    def _worth_as_header(self, i: int) -> tuple[int, int, bool, int] | None:
        """The higher the likelier: with a word over each column, as wide as the rows, not units, and near them."""
        words, numbers = self._words[i] & self._columns, self._numbers[i] & self._columns
        leads = words.sum() == numbers.sum() and words[np.argmax(self._columns)]
        if not (words.any() and (words.sum() > numbers.sum() or leads or self._holds_years(i))):
            return None
        row = self._rows[i]
        misfit = abs(len(self._titles(row)) - self._length)
        return int(words.sum()), -misfit, not all(_UNIT.fullmatch(cell) for cell in row if cell), i

    @cached_property
    def _header(self) -> int | None:
        """Among the rows that aren't empty."""
        if self._counts_its_columns():
            return 0
        first = int(self._usual[0])
        under_a_numeric_title = first == 0 and len(self._usual) > 1 and self._words[1][self._columns].all()
        first = int(self._usual[1]) if under_a_numeric_title and self._columns.sum() > 1 else first
        wordy = np.flatnonzero(~(self._numbers[:first] & self._columns).any(axis=1))[-_WORDY_ROWS:]
        above = range(wordy[0] if len(wordy) == _WORDY_ROWS else 0, first)
        worths = {i: worth for i in above if (worth := self._worth_as_header(i))}
        labelled = bool(self._words[first + 1 :, 0].mean() > 0.9) if first + 1 < len(self._rows) else False
        if (labelled or not worths) and self._holds_years(first):
            return first
        if labelled and not worths and not self._rows[first][0]:  # an empty corner
            return first
        return max(worths, key=worths.__getitem__, default=None)

    def _has_row_names(self) -> bool:
        """Whether the first cells could be what R and pandas print before each row."""
        firsts = [self._rows[i][0] for i in self._usual[self._lengths[self._usual] == self._length]]
        whole = all(cell.isdigit() for cell in firsts) or not self._columns[0]
        return whole and len(set(firsts)) == len(firsts) and self._sheet.separator in (" ", "\t")

    def _titles(self, row: Row) -> Row:
        if len(row) > self._length and re.fullmatch(r"[#%/!;]+|.*[:：]", row[0]):  # a comment's mark, or Data:
            row = row[1:]
        row = [re.sub(r"^#+\s*(?=[^\W\d])(?!of )", "", row[0]), *row[1:]]
        if self._spaced and len(row) > self._length:
            row = re.sub(r"\n(?=[(\[（/])", " ", "\n".join(row)).split("\n")  # a unit belongs to the word before
        return ["", *row] if len(row) == self._length - 1 and row[0] and self._has_row_names() else row

    def layout(self, chosen: int | None) -> Layout:
        """`chosen` is the header's line from 1, or 0 for none, if the user has said."""
        found = None if self._header is None else self._places[self._header]
        header = found if chosen is None else chosen - 1 if chosen else None
        if header is not None and header not in self._places:
            raise InputError("no_such_line", field="header", line=header + 1)
        titles = [] if header is None else self._titles(self._sheet.top[header])
        if self._spaced and titles and len(titles) != self._length:
            return Layout(header, [], self._length, misaligned=True)
        return Layout(header, titles, self._length)

    def runs_across(self) -> bool:
        """Whether each row is a series: there are few of them, and they are long."""
        header, numbers = self._header, int(self._columns.sum())
        rows = [i for i in self._usual.tolist() if header is None or i > header]
        if self._sheet.blocks or self._sheet.listed or numbers < 3 or len(rows) >= numbers:
            return False
        if not all(self._words[i, 0] for i in rows):
            return len(self._usual) == 2 and numbers > 3 and (header is None or header in self._usual)
        if header is None:
            return len(rows) > 1
        names = [self._rows[i][0] for i in [header, *rows]]
        few = len(rows) == 1 if self._numbers[header].any() else len(rows) == 2 and numbers > 4
        years_across = self._numbers[header].any() and _TIME.fullmatch(names[0])
        return bool(few or years_across or {"x", "y"} <= {name.lower() for name in names} or names[0] in ("x", "X"))
