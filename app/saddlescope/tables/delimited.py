"""Text in which a separator stands between the cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import NamedTuple

import numpy as np
import polars as pl

from saddlescope.arrays import Mask
from saddlescope.errors import InputError
from saddlescope.tables.cells import SAMPLE, are_numbers, as_cells
from saddlescope.tables.sheets import MOST_COLUMNS, Row, Sheet, check_size, frame_of, too_wide, trimmed
from saddlescope.tables.units import WITH_UNIT

_TRIAL_LINES, _TRIAL_BYTES = 300, 100_000
_BLOCK_BYTES = 4 << 20
_LINES_IN_A_CELL = 1_000
_TOP_CELLS = 500_000
_HEADED = 1.45
"""A header with as many cells as the rows makes a separator so much likelier."""
_UNIT = "\x1f"
_UNSPLIT = r"[0-9][,;，；、\t ]+[-+0-9]|[0-9][,;，；、]$"
"""Numbers that are still in one cell."""


class Separator(NamedTuple):
    signs: str
    """It is tried on a text that holds any of these."""
    trust: float
    """Commas and spaces also occur inside numbers and labels."""
    character: str
    rewrites: tuple[tuple[str, str], ...] = ()
    """Patterns and their replacements, after which `character` alone separates cells."""

    @property
    def kind(self) -> str:
        """As `Sheet.separator` has it."""
        return " " if self.character == _UNIT else self.character

    def applied(self, text: bytes) -> bytes:
        if not self.rewrites:
            padded = f'{self.character} "'.encode()
            return text.replace(padded, padded.replace(b" ", b"")) if b'"' in text else text
        whole = pl.Series([text]).cast(pl.String)
        for pattern, replacement in self.rewrites:
            whole = whole.str.replace_all(pattern, replacement)
        return bytes(whole.cast(pl.Binary)[0])


_MARGINS = (r"(?m)^[ \t\u3000]+|[ \t\u3000]+$", "")
_SEPARATORS = (
    Separator("\t", 1.0, "\t"),
    Separator(";", 1.0, ";"),
    Separator("；", 1.0, ";", (("；", ";"),)),
    Separator("|", 1.0, "|"),
    Separator("&", 0.9, "&", ((r"\\\\|\\(?:hline|(?:top|mid|bottom)rule)", ""),)),
    Separator(",", 0.7, ","),
    Separator("，、", 0.7, ",", (("[，、]", ","),)),
    Separator(" \t\u3000", 0.5, " ", (_MARGINS, (r"[ \t\u3000]{2,}|[\t\u3000]", " "))),
    Separator(" \t\u3000", 0.5, _UNIT, (_MARGINS, (r"[ \t\u3000]{2,}|[\t\u3000]", _UNIT))),
)


def _rows(text: bytes, separator: Separator) -> Iterator[list[str]]:
    lines = io.TextIOWrapper(io.BytesIO(text), "utf-8", newline="")
    return csv.reader(lines, delimiter=separator.character, skipinitialspace=separator.character != "\t")


def _first_lines(text: bytes, size: int) -> bytes:
    return text if len(text) <= size else text[: text.rfind(b"\n", 0, size) + 1]


def _per_row(flags: Mask, rows: list[Row]) -> list[Mask]:
    return np.split(flags, np.cumsum([len(row) for row in rows])[:-1])


def _score(text: bytes, separator: Separator) -> float:
    """By the number of lines that it cuts into equally many cells, with numbers among them."""
    rows = [[cell.strip() for cell in row] for row in islice(_rows(separator.applied(text), separator), _TRIAL_LINES)]
    rows = [row for row in rows if any(row)]
    if max(map(len, rows), default=0) < 2:
        return 0.0
    rows = _with_labels_joined(rows) if separator.character == " " else rows
    cells = as_cells([cell for row in rows for cell in row])
    numbers = are_numbers(cells) | cells.str.contains(WITH_UNIT).to_numpy()
    # 1,5 is a number between spaces, and 1 500 between tabs. But 1 500,5 is more likely two numbers, and so is "1, 5".
    loose = cells.str.contains(" |,$").to_numpy() & (separator.kind in ", ")
    unsplit = cells.str.contains(_UNSPLIT).to_numpy() & (loose | ~numbers)
    scores, headed, missed = Counter[int](), set(), False
    for above, row, own, doubts in zip(
        [[], *rows], rows, _per_row(numbers, rows), _per_row(unsplit, rows), strict=False
    ):
        if len(row) > 1 and own.any():
            if not scores[len(row)] and len(above) > 1 and len(row) - len(above) in (0, separator.kind == " "):
                headed.add(len(row))
            scores[len(row)] += 1 if doubts.any() else 2
        missed |= len(row) == 1 and bool(doubts[0])
    best = max((score * (_HEADED if width in headed else 1) for width, score in scores.items()), default=0)
    return separator.trust * (best - 2 * missed)


def _separator(text: bytes) -> Separator:
    trial = _first_lines(text, _TRIAL_BYTES) or text[:_TRIAL_BYTES].decode(errors="ignore").encode()
    possible = [each for each in _SEPARATORS if any(sign.encode() in trial for sign in each.signs)]
    scores = {each: _score(trial, each) for each in possible}
    if not any(scores.values()):
        return _SEPARATORS[0]
    best = max(scores, key=scores.__getitem__)
    # Under a header of one word, 1,5 and 1 234 are numbers.
    first, *rest = [line.strip() for line in trial.decode().split("\n")[:_TRIAL_LINES] if line.strip()] or [""]
    one_column = rest and not re.search(r"[\s,，、]", first) and best.kind in ", "
    if one_column and are_numbers(as_cells([first, *rest])).tolist() == [False] + [True] * len(rest):
        return _SEPARATORS[0]
    return best


def _with_labels_joined(rows: list[Row]) -> list[Row]:
    """Between spaces, New York is two cells and Paris one. First cells are joined if that evens the rows out."""
    numbers = _per_row(are_numbers(as_cells([cell for row in rows for cell in row])), rows)
    label_lengths = {i: int(np.argmax(own)) for i, own in enumerate(numbers) if own.any()}
    if max(label_lengths.values(), default=0) < 2:
        return rows
    rests = Counter(len(rows[i]) - length for i, length in label_lengths.items())
    rest = min(rests, key=lambda width: (-rests[width], width))
    widths = Counter(len(rows[i]) for i in label_lengths)
    width, count = widths.most_common(1)[0]
    headed = any(len(row) == width for i, row in enumerate(rows) if i not in label_lengths)
    if count > rests[rest] or (count == rests[rest] and headed):
        return rows
    # A label may hold a number too, as Datsun 710 does.
    joins = {i for i, length in label_lengths.items() if length and len(rows[i]) - length >= rest and numbers[i][-rest]}
    return [[" ".join(row[:-rest]), *row[-rest:]] if i in joins else row for i, row in enumerate(rows)]


def _top(text: bytes, separator: Separator) -> tuple[list[Row], int]:
    """The first rows, and the most cells in one, empty ones too."""
    rows, width, cells = [], 0, 0
    for row in islice(_rows(text, separator), SAMPLE + 1):
        rows.append(trimmed(row))
        width, cells = max(width, len(row)), cells + len(row)
        if cells > _TOP_CELLS:
            raise too_wide()
    return rows, width


def _refuse_unclosed_quote(text: bytes, last_row: Row) -> None:
    """It takes all that follows into one cell."""
    if last_row and "\n" in last_row[-1] and not text.rstrip().endswith(b'"'):
        raise InputError("stray_quote")


def _leniently(text: bytes, start: int, end: int, separator: Separator, width: int) -> pl.DataFrame:
    """A block that Polars finds malformed, by the rules of the first rows."""
    rows = [trimmed(row) for row in _rows(text[start:end], separator)]
    _refuse_unclosed_quote(text[start:end], rows[-1])
    for i, row in enumerate(rows):
        if len(row) > width and are_numbers(as_cells(row[width:])).any():
            raise InputError("ragged_row", line=text.count(b"\n", 0, start) + i + 1, found=len(row), wanted=width)
    return frame_of([row[:width] for row in rows], width)


def _cuts(text: bytes, quoted: bool) -> Iterator[tuple[int, int]]:
    """The bounds of blocks of whole rows."""
    start = 0
    while start < len(text):
        end = text.find(b"\n", start + _BLOCK_BYTES) + 1 or len(text)
        quotes = text.count(b'"', start, end) if quoted else 0
        for _ in range(_LINES_IN_A_CELL if quotes % 2 else 0):
            before, end = end, text.find(b"\n", end) + 1 or len(text)
            if text.count(b'"', before, end) % 2:
                break
        yield start, end
        start = end


def _blocks(text: bytes, separator: Separator, line_count: int, width: int) -> tuple[Callable[[], pl.DataFrame], ...]:
    last_lines = text[-_TRIAL_BYTES:].split(b"\n")[-20:]  # notes under a table may have more cells than it does
    width = max(width, _top(b"\n".join(last_lines[1:]), separator)[1])
    if width > MOST_COLUMNS:
        raise too_wide()
    check_size(line_count, width)
    starts = (b'\n"', f'{separator.character}"'.encode())
    quoted = b'"' in text and (text.startswith(b'"') or any(start in text for start in starts))

    def block(start: int, end: int) -> pl.DataFrame:
        try:
            cells = pl.read_csv(
                text[start:end],
                has_header=False,
                separator=separator.character,
                quote_char='"' if quoted else None,
                schema={str(i): pl.String for i in range(width)},
                missing_columns="insert",
                raise_if_empty=False,
            )
        except pl.exceptions.PolarsError:
            try:
                return _leniently(text, start, end, separator, width)
            except csv.Error:
                raise InputError("stray_quote") from None
        stripped = pl.all().str.strip_chars()
        return cells.select(pl.when(stripped != "").then(stripped))

    return tuple(partial(block, *bounds) for bounds in _cuts(text, quoted))


def read_delimited(text: bytes) -> Sheet:
    """`text` is UTF-8, and its lines end with a line feed."""
    line_count = text.count(b"\n") + 1
    check_size(line_count, 1)
    if len(text) > _BLOCK_BYTES and b"\n" not in text[:_BLOCK_BYTES]:
        raise too_wide()
    text = re.sub(rb"\Asep=.[ \t]*\n", b"\n", text[:20]) + text[20:] if text.startswith(b"sep=") else text
    try:
        separator = _separator(text)
        text = separator.applied(text)
        top, width = _top(text, separator)
        if len(top) > SAMPLE:
            return Sheet(top, _blocks(text, separator, line_count, width), line_count, separator.kind)
    except csv.Error:
        raise InputError("not_a_table") from None
    _refuse_unclosed_quote(text, top[-1] if top else [])
    return Sheet(_with_labels_joined(top) if separator.character == " " else top, separator=separator.kind)
