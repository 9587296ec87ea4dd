"""Tables that are written as code or as in a textbook: named lists, pairs in brackets, and records."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import zip_longest

from saddlescope.errors import InputError
from saddlescope.tables.cells import are_numbers, as_cells, shown
from saddlescope.tables.sheets import Row, Sheet

_MAKERS = r"(?:\w+\.)*(?:array|asarray|[A-Za-z]*[tT]ensor|Series|DataFrame|list|mat|matrix|constant)\s*\(\s*"
_LIST = re.compile(
    rf"""(?:(?<!\w)(?P<name>[^\W\d][\w.]{{0,60}})["']?\s*(?:=|<-|:)\s*|\A\s*)(?:{_MAKERS})?c?(?=[\[({{])"""
)
_BRACKET = re.compile(r"[\[({]|[\])}]")
_INNERMOST = re.compile(r"[\[({]([^\[\](){}]*)[\])}]")
_CELL = re.compile(r""""([^"]*)"|'([^']*)'|([^\s,;]+)""")
_FIELD = re.compile(r"""(?:["']([^"']{1,60})["']|(?<!\w)(\w{1,60})) *: *["']?([^,"']*)""")
_COMPUTED = re.compile(
    r"(?m)^ *(\w{1,60}) *(?:=|<-).{0,60}?(?:\b(?:arange|linspace|range|seq)\(|\d:\d|\[ *[-.\d]+[, ] *[-.\d])"
)
_PRINTED_VECTOR = re.compile(r"(?m)^> *(\w{1,60})\n *\[1\]")
_SERIES = re.compile(r"\s*([^\W\d][^:=,;\t]{0,60}?)\s*[:=]\s*([-+.\d][-+.,;\d\seE]*)")
_ARITHMETIC = re.compile(r"[)' ]*(?:[*/^+-]|\.[*/^])")

Columns = list[tuple[str, Row]]


def _cells(text: str) -> Row:
    return ["".join(groups) for groups in _CELL.findall(text) if groups[2] != "..."]


def _closings(text: str) -> dict[int, int]:
    """For each opening bracket, the place after the one that closes it."""
    closings, unclosed = {}, []
    for bracket in _BRACKET.finditer(text):
        if bracket[0] in "[({":
            unclosed.append(bracket.start())
        elif unclosed:
            closings[unclosed.pop()] = bracket.end()
    return closings


def _as_columns(name: str, rows: list[Row]) -> Columns:
    """One row is one series. So is a column of single cells."""
    if len(rows) == 1:
        return [(name, rows[0])]
    if len(set(map(len, rows))) > 1:
        raise InputError("uneven_lists", lengths=", ".join(map(str, sorted(set(map(len, rows)))[:6])))
    columns = [list(column) for column in zip(*rows, strict=True)]
    return [(name if len(columns) == 1 else name and f"{name}{i}", cells) for i, cells in enumerate(columns, 1)]


def _named_lists(text: str) -> Iterator[tuple[str, Row]]:
    closings, done = _closings(text), 0
    for match in _LIST.finditer(text):
        end = closings.get(match.end())
        if end is None or match.start() < done or re.compile("[=:]").search(text, match.end(), end):
            continue  # one with names inside is a frame or a dictionary, whose own lists come next
        name, done = match["name"] or "", end
        groups = _INNERMOST.findall(text, match.end(), end)
        if len(groups) == 1 and (";" in groups[0] or "," not in groups[0]):  # as MATLAB writes a matrix
            groups = re.split(r"[;\n]", re.sub(r"\.\.\.\s*", " ", groups[0]))
        rows = [row for group in groups if (row := _cells(group))]
        if sum(map(len, rows)) > 1 and name != "columns":
            if _ARITHMETIC.match(text, end):
                raise InputError("computed_list", name=shown(name))
            printed = "," not in text[match.end() : end] and ";" not in text[match.end() : end]
            wrapped = printed and len(rows[-1]) < len(rows[0]) and len(_INNERMOST.findall(text, match.end(), end)) == 1
            yield from _as_columns(name, [[cell for row in rows for cell in row]] if wrapped else rows)


def _series(text: str) -> Columns:
    """Lines such as `x: 1, 2, 3`."""
    matches = [_SERIES.fullmatch(line) for line in text.splitlines() if line.strip()]
    columns = []
    for match in filter(None, matches):
        numbers = match[2].strip(" ,;")
        between = ";" if ";" in numbers else r"\s+" if re.search(r"\d\s", numbers) else ","
        columns.append((match[1], [cell.strip() for cell in re.split(between, numbers)]))
    return [column for column in columns if len(column[1]) > 1]


def _pairs(text: str) -> Columns:
    """(1, 6), (2, 5), with any words before them; or records such as {"x": 1, "y": 6}."""
    groups = _INNERMOST.findall(text)
    records = [{quoted or bare: value for quoted, bare, value in _FIELD.findall(group)} for group in groups]
    if len(groups) > 1 and all(records):
        return [(name, [record.get(name, "").strip() for record in records]) for name in records[0]]
    rows = [[cell.strip() for cell in group.split(";")] if ";" in group else _cells(group) for group in groups]
    rows = [row for row in rows if len(row) > 1]
    between = re.sub(_INNERMOST, "", text[text.find(groups[0]) - 1 :]) if len(rows) > 1 else ""
    if len(rows) < 2 or re.search(r"(?<!\w)\d", between):
        return []
    in_cells = "\n" in between.rstrip() and re.search(r'[\t;"|]', between)
    if in_cells and are_numbers(as_cells([f"({group})" for group in groups])).all():  # as accountants write a loss
        return []
    before = _cells(text[: text.find(groups[0])].rpartition("\n")[0])
    names = rows.pop(0) if not are_numbers(as_cells(rows[0])).any() else before
    columns = _as_columns("", rows)
    named = len(names) == len(columns) and all(name.isidentifier() for name in names)
    return [(names[i] if named else "", cells) for i, (_, cells) in enumerate(columns)]


def read_snippet(text: str) -> Sheet | None:
    """None unless such lists hold most of the text's numbers."""
    text = unicodedata.normalize("NFKC", text).replace("、", ",")
    text = re.sub(r"(?m)(?:^|(?<=[\s;]))(?:#|//|% ).*", "", text)
    if _PRINTED_VECTOR.search(text):  # R's console
        text = re.sub(r"\n *\[\d+\]", " ", _PRINTED_VECTOR.sub(r"\1:", text))
    digits = len(re.findall(r"\d", text))
    for read in (_named_lists, _series, _pairs):
        columns = [(name, cells) for name, cells in read(text)]
        computed = [name for name in _COMPUTED.findall(text) if not any(own.startswith(name) for own, _ in columns)]
        if read is _named_lists and computed and len(columns) < 2:
            raise InputError("computed_list", name=computed[0])
        held = sum(len(re.findall(r"\d", "".join(cells))) for _, cells in columns)
        if held > digits / 2 and (len(columns) > 1 or (read is _named_lists and len(_INNERMOST.findall(text)) == 1)):
            if len({len(cells) for _, cells in columns}) > 1:
                lengths = ", ".join(f"{shown(name)}: {len(cells)}" for name, cells in columns[:6])
                raise InputError("uneven_lists", lengths=lengths)
            names = [name for name, _ in columns]
            rows = [list(row) for row in zip_longest(*(cells for _, cells in columns))]
            return Sheet([names, *rows] if any(names) else rows, separator=",", listed=True)
    return None
