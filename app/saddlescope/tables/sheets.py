"""A file's bytes as rows of cells: delimited text, or an xlsx workbook."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Any, NamedTuple

from charset_normalizer import from_bytes

from saddlescope import limits
from saddlescope.errors import InputError
from saddlescope.tables.cells import is_number
from saddlescope.work import Cancelled, checkpoint

Row = Sequence[object]
HEADROOM = 50
"""Rows beyond the limit that titles and headers may take."""
MOST_CELLS = 8_000_000
WORKBOOK_MB = 128


class Sheet(NamedTuple):
    rows: list[Row]
    separator: str = ""
    name: str | None = None
    """Given where a workbook has other sheets too."""


def _bounded(rows: Iterable[Row]) -> list[Row]:
    kept: list[Row] = []
    source, cells = iter(rows), 0
    while chunk := list(islice(source, 500)):
        checkpoint()
        kept += chunk
        cells += sum(map(len, chunk))
        if len(kept) > 2 * limits.ROWS + HEADROOM or cells > MOST_CELLS:
            raise InputError("table_too_large", rows=limits.ROWS, cells=MOST_CELLS)
    return kept


def _workbook(content: bytes) -> Sheet:
    import openpyxl  # slow to import, and seldom needed

    try:
        if sum(member.file_size for member in zipfile.ZipFile(io.BytesIO(content)).infolist()) > WORKBOOK_MB << 20:
            raise InputError("workbook_too_large", limit=WORKBOOK_MB)
        sheets = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True).worksheets
        found: list[tuple[int, int, Any]] = []
        for sheet in [sheet for sheet in sheets if sheet.sheet_state == "visible"][:20]:
            sheet.reset_dimensions()
            numbers = sum(map(is_number, (c for row in islice(sheet.values, 30) for c in row[:100])))
            found.append((min(numbers, 6), -len(found), sheet))
        sheet = max(found)[2]
        return Sheet(_bounded(sheet.values), name=sheet.title if len(sheets) > 1 else None)
    except (InputError, Cancelled):
        raise
    except Exception:  # a damaged file fails in any part of the zip and XML readers
        raise InputError("not_a_table") from None


def _split(lines: Iterable[str], separator: str) -> Iterable[list[str]]:
    if separator == " ":
        lines = map(str.strip, lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=separator != "\t")


def _separator(text: str) -> str:
    """The one that cuts most lines into the same number of cells. Commas and spaces also occur in numbers."""
    lines = [line for line in text[:100_000].splitlines()[:300] if line.strip()]

    def fit(separator: str) -> float:
        widths = Counter(len(row) for row in _split(lines, separator) if len(row) > 1 and any(map(is_number, row)))
        return max(widths.values(), default=0) * {",": 0.7, " ": 0.5, "，": 0.7}.get(separator, 1)

    best = max("\t;|,， ", key=fit)
    one_column = len(lines) > 1 and best not in lines[0] and not is_number(lines[0]) and all(map(is_number, lines[1:]))
    return "\t" if one_column and best in ", " and len(lines[0].split()) == 1 else best


def read_sheet(content: bytes) -> Sheet:
    if content.startswith(b"PK\x03\x04"):
        return _workbook(content)
    if max(content.count(b"\n"), content.count(b"\r")) > limits.ROWS + HEADROOM:
        raise InputError("table_too_large", rows=limits.ROWS, cells=MOST_CELLS)
    readings = from_bytes(content, cp_isolation=["utf_8", "utf_16", "gb18030", "cp1252"], threshold=1.0)
    # Among digits, a lone sign such as − looks like noise to the ranking. Valid UTF-8 is no accident.
    decoded = min(readings, key=lambda reading: reading.encoding != "utf_8", default=None)
    if decoded is None or "\0" in (text := str(decoded)):
        raise InputError("not_a_table")
    try:
        separator = _separator(text := re.sub(r"\Asep=.\s*\n", "\n", text))
        if re.search(r"(?:^|[\r\n])[^\r\n]{100000}", text):  # one such line is millions of cells
            raise InputError("table_too_large", rows=limits.ROWS, cells=MOST_CELLS)
        return Sheet(_bounded(_split(io.StringIO(text, newline=None), separator)), separator)
    except csv.Error:
        raise InputError("not_a_table") from None
