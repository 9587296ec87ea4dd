"""Rows of cells, whatever kind of file they came from."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import zip_longest

import polars as pl

from saddlescope import limits
from saddlescope.errors import InputError
from saddlescope.tables.table import Mark
from saddlescope.text import Message

Row = list[str]
"""Stripped cells, up to the last that isn't empty."""
HEADROOM = 100
"""Rows beyond the limit that titles and headers may take."""
MOST_CELLS = 8_000_000
MOST_COLUMNS = 200


@dataclass(frozen=True)
class Sheet:
    top: list[Row]
    """The first rows, which are enough to tell the layout."""
    blocks: tuple[Callable[[], pl.DataFrame], ...] = ()
    """If there are more rows than those: each call gives the next part of all of them."""
    most_rows: int = 0
    """In those blocks."""
    separator: str = ""
    """A space for any run of blanks, with which an empty cell can't be seen."""
    mark: Mark | None = None
    """Where the kind of file settles it."""
    notes: tuple[Message, ...] = ()
    listed: bool = False
    """It was written as lists, so its columns are known to be its series."""

    def swapped(self) -> "Sheet":
        """With its rows as columns."""
        if self.blocks:
            raise too_wide()
        columns = zip_longest(*filter(None, self.top), fillvalue="")
        return replace(self, top=[trimmed(list(column)) for column in columns], separator=self.separator.strip())

    @cached_property
    def block_makers(self) -> tuple[Callable[[], pl.DataFrame], ...]:
        """Of every row, in a small sheet too."""
        return self.blocks or (cache(lambda: frame_of(self.top, max(map(len, self.top)))),)


def trimmed(cells: list[str]) -> Row:
    row = [cell.strip() for cell in cells]
    while row and not row[-1]:
        row.pop()
    return row


def frame_of(rows: list[Row], width: int) -> pl.DataFrame:
    columns = [*zip_longest(*rows), *[(None,) * len(rows)] * width][:width]
    return pl.DataFrame([pl.Series(str(i), cells, pl.String) for i, cells in enumerate(columns)]).select(
        pl.all().replace("", None)
    )


def too_wide() -> InputError:
    return InputError("table_too_wide", limit=MOST_COLUMNS)


def too_large() -> InputError:
    return InputError("table_too_large", rows=limits.ROWS, cells=MOST_CELLS)


def check_size(rows: int, columns: int) -> None:
    """Before the cells are made. There may be a column of labels, and rows of titles, beside the most numbers."""
    if rows > limits.ROWS + HEADROOM or (rows - HEADROOM) * (columns - 1) > MOST_CELLS:
        raise too_large()
