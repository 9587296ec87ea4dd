"""Cells as numbers, in the ways that people and spreadsheets spell them. A cell is stripped text, or null."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from saddlescope.arrays import Floats, Mask
from saddlescope.errors import InputError
from saddlescope.tables.table import Mark

SAMPLE = 1_000
"""So many rows or cells decide how the rest are read."""
MISSING = ["", "-", "--", "–", "—", "?", ".", "..", "na", "n/a", "#n/a", "<na>", "nan", "null", "none", "nil", "无"]
_CURRENCIES = "$€£¥₹₩₽元"
_ORNAMENTS = rf"[{_CURRENCIES}\u200b-\u200f\ufeff\"]|^'|^=\""
_MARKS: dict[Mark, tuple[str, str]] = {"point": (".", ","), "comma": (",", ".")}
OTHER_MARK: dict[Mark, Mark] = {"point": "comma", "comma": "point"}


def as_cells(texts: Sequence[str]) -> pl.Series:
    return pl.Series(values=texts, dtype=pl.String)


def shown(cell: str | None) -> str:
    return " ".join((cell or "").split())[:60]


def _have_digits(cells: pl.Series) -> Mask:
    return np.asarray(cells.str.contains("[0-9０-９]").fill_null(False).to_numpy())


def _bare(cells: pl.Series, mark: Mark) -> pl.Series:
    """Those with at most a currency sign beside their digits, as most are."""
    digits = cells.str.strip_chars(_CURRENCIES + " ")
    if mark == "comma":
        digits = digits.str.replace_many([".", ","], [",", "."])
    return digits.cast(pl.Float64, strict=False)


def _grouped(cells: pl.Series, mark: Mark) -> pl.Series:
    """Those with thousands separators too."""
    decimal, group = _MARKS[mark]
    whole = rf"[1-9][0-9]{{0,2}}(?:[{group} '’][0-9]{{2,3}})*[{group} '’][0-9]{{3}}|[0-9]+"
    spelling = rf"^[-+]?(?:(?:{whole})(?:[{decimal}][0-9]*)?|[{decimal}][0-9]+)(?:[eE][-+]?[0-9]+)?$"
    text = pl.first().str.strip_chars(_CURRENCIES + " ")
    digits = text.str.replace_many([group, " ", "'", "’", decimal], ["", "", "", "", "."])
    value = pl.when(text.str.contains(spelling)).then(digits.cast(pl.Float64, strict=False))
    return cells.to_frame().select(value).to_series()


def _dressed(cells: pl.Series, mark: Mark) -> pl.Series:
    """Those in wide digits, with a percent sign or a power of ten, or negative as accountants write it."""
    raised = cells.str.replace("([⁻⁺]?[⁰¹²³⁴-⁹]+)", "^$1").str.replace(r"^10\^", "1×10^")  # or 10² would be 102
    text = raised.str.normalize("NFKC").str.replace_all(_ORNAMENTS, "").str.replace_many(["−", "–"], ["-", "-"])
    text = text.str.strip_chars().str.replace(r" ?[×x*] ?10\^?\{?([-+]?[0-9]+)\}?$", "e$1")
    bracketed = text.str.starts_with("(") & text.str.ends_with(")")
    negative = bracketed | text.str.ends_with("-")
    text = text.str.strip_chars("()-").zip_with(negative, text)
    percent = text.str.ends_with("%")
    values = _grouped(text.str.strip_suffix("%"), mark)
    return values * (1 - 2 * negative.cast(pl.Int8)) / (1 + 99 * percent.cast(pl.Int8))


def as_numbers(cells: pl.Series, mark: Mark) -> Floats:
    """NaN for a cell that is no number. Each way of reading is slower than the last, and gets only what is left."""
    if not len(cells):
        return np.empty(0)
    values: Floats = _bare(cells, mark).to_numpy(writable=True)
    left = np.flatnonzero(np.isnan(values))
    left = left[_have_digits(cells.gather(left))]
    for read in (_grouped, _dressed):
        if len(left := left[np.isnan(values[left])]):
            values[left] = read(cells.gather(left), mark).to_numpy()
    values[np.isinf(values)] = np.nan
    return values


def are_numbers(cells: pl.Series) -> Mask:
    """With either decimal mark."""
    numbers: Mask = ~np.isnan(as_numbers(cells, "point"))
    left = ~numbers & _have_digits(cells)
    numbers[left] = ~np.isnan(as_numbers(cells.filter(left), "comma"))
    return numbers


def are_missing(cells: pl.Series) -> Mask:
    return np.asarray(cells.fill_null("").str.to_lowercase().is_in(MISSING).to_numpy())


def marks_shown(cells: pl.Series) -> tuple[dict[Mark, str], str | None]:
    """A cell that proves each decimal mark, and one like 1,234 that the two marks read differently."""
    marked = cells.to_frame().lazy().filter(pl.first().str.contains_any([",", "."])).head(SAMPLE).collect().to_series()
    values = {mark: as_numbers(marked, mark) for mark in _MARKS}
    proofs = {}
    for mark, other in OTHER_MARK.items():
        if len(only := marked.filter(~np.isnan(values[mark]) & np.isnan(values[other]))):
            proofs[mark] = only[0]
    doubtful = marked.filter(abs(values["point"] - values["comma"]) > 0).to_list()
    return proofs, max(doubtful, key=lambda cell: "," in cell, default=None)


def mark_of(name: str, cells: pl.Series, elsewhere: set[Mark], separator: str) -> Mark:
    """From the column's own cells; or else from the marks that the table's other columns prove."""
    proofs, doubtful = marks_shown(cells)
    if proofs or len(elsewhere) == 1:
        return next(iter(proofs or elsewhere))
    if doubtful and separator != "," and (separator == ";" or "," in doubtful):
        raise InputError("ambiguous_mark", field="decimal", name=name, cell=shown(doubtful))
    return "point"
