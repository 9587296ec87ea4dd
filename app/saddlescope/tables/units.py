"""Columns whose numbers all have one unit after them, such as 4.9 m or 2018年."""

import re
from collections import Counter
from dataclasses import replace
from itertools import zip_longest

from saddlescope.tables.sheets import MOST_COLUMNS, Sheet
from saddlescope.text import Message

WITH_UNIT = r"^([-+−]?[0-9][0-9.,]{0,30}) ?((?:[^\W\d_]|[°℃])[^\s\d,;]{0,7})$"
_MOST = 0.9


def without_units(sheet: Sheet) -> Sheet:
    """Only where a column has no other unit: 5 km beside 300 m is no number."""
    if sheet.blocks or max(map(len, sheet.top), default=0) > MOST_COLUMNS:
        return sheet
    rows, notes = [row.copy() for row in sheet.top], list(sheet.notes)
    for column, cells in enumerate(zip_longest(*sheet.top, fillvalue="")):
        matches = {i: match for i, cell in enumerate(cells) if (match := re.match(WITH_UNIT, cell))}
        units = Counter(match[2] for match in matches.values())
        with_digits = sum(cell[:1].isdigit() for cell in cells)
        if len(units) == 1 and len(matches) > 1 and len(matches) >= _MOST * with_digits and "元" not in units:
            for i, match in matches.items():
                rows[i][column] = match[1]
            notes.append(Message("table.unit", unit=next(iter(units)), number=column + 1))
    return replace(sheet, top=rows, notes=tuple(notes))
