"""Columns whose numbers all have one unit after them, such as 4.9 m or 2018年."""

import re
from dataclasses import replace
from itertools import zip_longest

from saddlescope.tables.cells import are_numbers, as_cells
from saddlescope.tables.sheets import MOST_COLUMNS, Sheet
from saddlescope.text import Message

WITH_UNIT = r"^([-+−]?[0-9][0-9.,]{0,30}) ?((?:[^\W\d_]|[°℃])[^\s\d,;]{0,7})$"


def _unit(cells: tuple[str, ...]) -> str | None:
    """Only if the column has nothing else: 5 km beside 300 m, or 5k beside 900, is no number."""
    begun = [cell for cell in cells if re.match(r"[-+−.]?\d", cell)]
    matches = [re.match(WITH_UNIT, cell) for cell in begun]
    units = {match[2] if match else None for match in matches}
    return units.pop() if len(units) == 1 and len(begun) > 1 else None


def without_units(sheet: Sheet) -> Sheet:
    """A table that has two columns of plain numbers stays as it is, since 1A and 2A may be labels."""
    if sheet.blocks or max(map(len, sheet.top), default=0) > MOST_COLUMNS:
        return sheet
    columns = list(zip_longest(*sheet.top, fillvalue=""))
    units = {i: unit for i, cells in enumerate(columns) if (unit := _unit(cells)) and unit != "元"}
    if not units or sum(are_numbers(as_cells(cells)).sum() > 1 for cells in columns) > 1:
        return sheet
    rows = [[re.sub(WITH_UNIT, r"\1", cell) if i in units else cell for i, cell in enumerate(row)] for row in sheet.top]
    notes = [Message("table.unit", unit=unit, number=i + 1) for i, unit in units.items()]
    return replace(sheet, top=rows, notes=(*sheet.notes, *notes))
