"""Cells of a table as numbers, in the ways that people and spreadsheets spell them."""

import math
import re
import unicodedata
from collections.abc import Iterable
from typing import Literal

Mark = Literal["point", "comma"]
"""The decimal mark."""

_MISSING = {"", "-", "--", "–", "—", "?", ".", "na", "n/a", "#n/a", "nan", "null", "none", "nil", "无"}
_ORNAMENTS = re.compile(r"[$€£¥₹元\u200b-\u200f\ufeff]|^'|^=(?=\")|\"")


def _pattern(decimal: str, group: str) -> re.Pattern[str]:
    whole = rf"[1-9]\d{{0,2}}(?:[{group} '’]\d{{2,3}})*[{group} '’]\d{{3}}|\d+"
    return re.compile(rf"[-+]?(?:(?:{whole})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[-+]?\d+)?", re.ASCII)


_SPELLINGS: dict[Mark, re.Pattern[str]] = {"point": _pattern(".", ","), "comma": _pattern(",", ".")}
_PLAIN = {"point": str.maketrans("", "", ", '’"), "comma": str.maketrans(",", ".", ". '’")}


def is_missing(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and cell.strip().lower() in _MISSING)


def as_number(cell: object, mark: Mark) -> float | None:
    if isinstance(cell, int | float):
        return float(cell) if abs(cell) < 1e308 else None
    if not isinstance(cell, str):
        return None
    text = _ORNAMENTS.sub("", unicodedata.normalize("NFKC", cell)).strip().lower().replace("−", "-")
    if text.endswith("-") or (text[:1], text[-1:]) == ("(", ")"):  # as accountants write a negative
        text = "-" + text.strip("()-")
    digits = text.removesuffix("%").strip()
    if not _SPELLINGS[mark].fullmatch(digits):
        return None
    value = float(digits.translate(_PLAIN[mark])) / (100 if text.endswith("%") else 1)
    return value if math.isfinite(value) else None


def is_number(cell: object) -> bool:
    return as_number(cell, "point") is not None or as_number(cell, "comma") is not None


def marks_shown(cells: Iterable[object]) -> tuple[dict[Mark, str], str | None]:
    """A cell that proves each decimal mark, and one like 1,234 that the two marks read differently."""
    proofs: dict[Mark, str] = {}
    doubtful = None
    for cell in cells:
        if isinstance(cell, str) and ("," in cell or "." in cell):
            point, comma = as_number(cell, "point"), as_number(cell, "comma")
            if point is not None and comma is not None:
                doubtful = cell if point != comma and (not doubtful or "," in cell) else doubtful
            elif point is not None or comma is not None:
                proofs.setdefault("point" if comma is None else "comma", cell)
    return proofs, doubtful
