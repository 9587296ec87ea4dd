"""One pass over a sheet, block by block. The text of a large file's numbers is never held all at once."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from saddlescope.arrays import Floats, Integers, Mask
from saddlescope.errors import InputError
from saddlescope.tables.cells import OTHER_MARK, are_missing, are_numbers, as_numbers, mark_of, marks_shown, shown
from saddlescope.tables.sheets import Sheet
from saddlescope.tables.table import Mark
from saddlescope.tables.totals import SUBTOTAL_WORDS
from saddlescope.work import checkpoint, in_parallel


@dataclass
class Numbers:
    """A numeric column while it is read."""

    name: str
    values: Floats
    odd: Mask
    """Both have room for every row, and hold `count` so far."""
    mark: Mark | None
    """None until a cell has a point or a comma."""
    proof: str | None = None
    """A cell that can only be read with that mark."""
    count: int = 0

    def add(self, cells: pl.Series, elsewhere: set[Mark], separator: str) -> None:
        if self.mark is None and cells.str.contains_any([",", "."]).any():
            self.mark = mark_of(self.name, cells, elsewhere, separator)
        mark = self.mark or "point"
        if not self.count:
            self.proof = marks_shown(cells)[0].get(mark)
        values = as_numbers(cells, mark)
        odd = np.isnan(values) & cells.is_not_null().to_numpy()
        unread = cells.filter(odd)
        odd[odd] = ~are_missing(unread)
        others = unread.filter(~np.isnan(as_numbers(unread, OTHER_MARK[mark])))
        if len(others) and (own := self.proof or marks_shown(cells)[0].get(mark)):
            examples = {mark: shown(own), OTHER_MARK[mark]: shown(others[0])}
            raise InputError("mixed_marks", name=self.name, point=examples["point"], comma=examples["comma"])
        rows = slice(self.count, self.count + len(cells))
        self.values[rows], self.odd[rows], self.count = values, odd, rows.stop


@dataclass(frozen=True)
class Scan:
    """Each array has an entry for every row of the sheet. Dictionaries go by column."""

    values: dict[int, Floats]
    odd: dict[int, Mask]
    """Neither a number nor missing."""
    words: dict[int, pl.Series]
    lengths: Integers
    """Up to the last cell that isn't empty."""
    comments: Mask
    named_totals: Mask
    block_starts: list[int]


def _row_facts(block: pl.DataFrame) -> pl.DataFrame:
    ends = [pl.col(name).is_not_null().cast(pl.UInt8) * (i + 1) for i, name in enumerate(block.columns)]
    return block.select(
        lengths=pl.max_horizontal(ends),
        comments=(pl.first() == "#") | pl.first().str.starts_with("# "),
        named_totals=pl.any_horizontal(pl.col(block.columns[:2]).str.contains(SUBTOTAL_WORDS)),
    ).fill_null(False)


def scan(sheet: Sheet, first: int, numeric: dict[int, str], marks: set[Mark], given: Mark | None) -> Scan:
    """`numeric` has the names of the columns of numbers. Rows before `first` give no values.

    `marks` are the decimal marks that the first rows prove, and `given` is one that holds whatever they say.
    """
    room = sheet.most_rows or len(sheet.top)
    columns = {i: Numbers(name, np.empty(room), np.empty(room, bool), given) for i, name in numeric.items()}

    def add(task: tuple[Numbers, pl.Series]) -> None:
        task[0].add(task[1], marks, sheet.separator)

    words, facts, starts = [], [], [0]
    for make in sheet.block_makers:
        checkpoint()
        block = make()
        facts.append(_row_facts(block))
        if starts[-1] < first:
            block = block.select(pl.when(pl.int_range(pl.len()) >= first - starts[-1]).then(pl.all()))
        in_parallel(add, [(column, block.to_series(i)) for i, column in columns.items()])
        words.append({i: block.to_series(i) for i in range(block.width) if i not in columns})
        starts.append(starts[-1] + block.height)
    each_row = pl.concat(facts)
    return Scan(
        values={i: column.values[: column.count] for i, column in columns.items()},
        odd={i: column.odd[: column.count] for i, column in columns.items()},
        words={i: pl.concat([block[i] for block in words]) for i in words[0]},
        lengths=each_row["lengths"].to_numpy(),
        comments=each_row["comments"].to_numpy(),
        named_totals=each_row["named_totals"].to_numpy(),
        block_starts=starts,
    )


def first_number(found: Scan, column: int) -> int | None:
    """The first row in which a column holds a number."""
    numbers = ~np.isnan(found.values[column]) if column in found.values else are_numbers(found.words[column])
    return int(np.argmax(numbers)) if numbers.any() else None
