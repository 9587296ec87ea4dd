"""An xlsx workbook's first sheet of numbers."""

import io
import zipfile
from collections.abc import Iterable
from itertools import islice

import polars as pl
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from saddlescope.errors import InputError
from saddlescope.tables.cells import SAMPLE, are_numbers, as_cells, mark_of, shown
from saddlescope.tables.sheets import MOST_COLUMNS, Row, Sheet, check_size, frame_of, too_wide, trimmed
from saddlescope.tables.table import Mark
from saddlescope.text import Message
from saddlescope.work import Cancelled, checkpoint

WORKBOOK_MB = 128
_MOST_SHEETS = 20
_ENOUGH_NUMBERS = 6
_FILLED_CELL = r"<(?:\w+:)?c(?:\s[^>]*[^/])?>"
_UNCOMPUTED = r"(?:</f>|<f\b[^>]*/>)(?:<v\s*/>|<v></v>)?</c>"


def _check_extent(xml: pl.Series) -> None:
    """The reader makes room for every cell up to the farthest, so one stray cell could take gigabytes."""
    cells = xml.str.extract_all(_FILLED_CELL).explode().drop_nulls()
    places = cells.str.extract_groups(r"""\br\s*=\s*["']([A-Za-z]+)([0-9]{1,9})""").struct.unnest()
    letters, numbers = places.to_series(0), places.to_series(1).cast(pl.Int64)
    rows = max(numbers.drop_nulls().unique().to_list(), default=0)
    columns = max((int(name, 36) for name in letters.drop_nulls().unique()), default=10)
    columns = sum((columns // 36**i % 36 - 9) * 26**i for i in range(4) if columns >= 36**i)
    if letters.null_count():  # cells may also be placed by their order alone
        each_row = xml.str.split("row>").explode()
        rows, columns = rows + len(each_row), columns + max(each_row.str.count_matches(_FILLED_CELL).to_list())
    check_size(rows, columns)


def _has_uncomputed_formulas(content: bytes) -> bool:
    """It also refuses a workbook that is too large to open."""
    archive, found = zipfile.ZipFile(io.BytesIO(content)), False
    if sum(member.file_size for member in archive.infolist()) > WORKBOOK_MB << 20:
        raise InputError("workbook_too_large", limit=WORKBOOK_MB)
    for member in archive.infolist():
        checkpoint()
        if b"sheetData" in (part := archive.read(member)):
            xml = pl.Series([part.decode(errors="replace")])
            _check_extent(xml)
            found |= bool(xml.str.contains(_UNCOMPUTED)[0])
    return found


def _text(cell: object, mark: Mark) -> str:
    if isinstance(cell, float):
        text = repr(cell).removesuffix(".0")
        return text if mark == "point" else text.replace(".", ",")
    return str(cell)


def _rows(sheet: CalamineSheet, mark: Mark) -> Iterable[Row]:
    return (trimmed([_text(cell, mark) for cell in row]) for row in sheet.iter_rows())


def _likeliest(book: CalamineWorkbook) -> CalamineSheet:
    """The first with a few numbers near its top; or else the one with most."""
    usable = (SheetTypeEnum.WorkSheet, SheetVisibleEnum.Visible)
    names = [each.name for each in book.sheets_metadata if (each.typ, each.visible) == usable][:_MOST_SHEETS]
    counts = {}
    for name in names:
        sheet = book.get_sheet_by_name(name, load_merged_cells=False)
        cells = [cell for row in islice(_rows(sheet, "point"), 200) for cell in row[:100]] if sheet.height else []
        counts[name] = int(are_numbers(as_cells(cells)).sum())
        if counts[name] >= _ENOUGH_NUMBERS:
            return sheet
    if not any(counts.values()):
        raise InputError("no_numbers")
    return book.get_sheet_by_name(max(counts, key=counts.__getitem__), load_merged_cells=False)


def _mark(sheet: CalamineSheet) -> Mark:
    """That of the first numeric column with a point or a comma in a number that was stored as text."""
    for column in islice(zip(*islice(sheet.iter_rows(), SAMPLE), strict=True), MOST_COLUMNS):
        texts = as_cells([cell.strip() for cell in column if isinstance(cell, str) and cell])
        numbers = texts.filter(are_numbers(texts))
        words = len(texts) - len(numbers)
        mostly = words - 1 <= sum(cell != "" for cell in column) - words
        if mostly and numbers.str.contains_any([",", "."]).any():
            return mark_of(shown(texts[0]), numbers, set(), "")
    return "point"


def read_workbook(content: bytes, decimal: Mark | None) -> Sheet:
    """Numbers become text, with the decimal mark of those that were stored as text."""
    try:
        uncomputed = _has_uncomputed_formulas(content)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheet = _likeliest(book)
    except (InputError, Cancelled):
        raise
    except Exception:  # a damaged file fails in any part of the zip and XML readers
        raise InputError("not_a_table") from None
    notes = [Message("table.sheet", name=shown(sheet.name))] if len(book.sheet_names) > 1 else []
    notes += [Message("table.uncomputed")] if uncomputed else []
    mark = decimal or _mark(sheet)
    rows = iter(_rows(sheet, mark))
    top = list(islice(rows, SAMPLE + 1))
    if len(top) <= SAMPLE:
        return Sheet(top, mark=mark, notes=tuple(notes))
    if sheet.width > MOST_COLUMNS:
        raise too_wide()
    blocks = [frame_of(top, sheet.width)]
    while block := list(islice(rows, SAMPLE)):
        checkpoint()
        blocks.append(frame_of(block, sheet.width))
    whole = pl.concat(blocks, rechunk=True)
    return Sheet(top, (lambda: whole,), whole.height, mark=mark, notes=tuple(notes))
