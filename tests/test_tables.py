import io
import zipfile
from datetime import date

import numpy as np
import openpyxl
import pytest

from saddlescope import InputError, read_table

AREAS, PRICES = [42.5, 55, 163], [1180.25, -1710, 1260000]
PLAIN = "面积,价格\n42.5,1180.25\n55,-1710\n163,1260000\n"
XY = {"x": [1, 2, 3], "y": [2.1, 3.9, 6.2]}


def workbook(rows, before=()):
    book = openpyxl.Workbook()
    for row in before:
        book.active.append(row)
    sheet = book.create_sheet("Data") if before else book.active
    for row in rows:
        sheet.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


FILES = {
    **{encoding: PLAIN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "gbk", "utf-16")},
    "tabs and CRLF": PLAIN.replace(",", "\t").replace("\n", "\r\n").encode(),
    "spaces": PLAIN.replace(",", "   ").encode(),
    "decimal commas": "sep=;\n面积;价格\n42,5;1.180,25\n55;-1.710\n163;1.260.000\n".encode(),
    "thousands": '面积,价格\n42.5,"¥1,180.25"\n55,"(1,710)"\n163,"1,260,000"\n'.encode(),
    "title, gaps and total": "Sales report,2024,\n\n名,面积,价格\n,,\n"
    "a,42.5,1180.25\n\nb,55,−1710\nc,163,1260000\n"
    "Total,260.5,9\n".encode(),
    "dates": "日期,面积,价格\n2024-01-02,42.5,1180.25\n03.01.2024,55,-1710\n1/4/24,163,1260000\n".encode(),
    "xlsx": workbook(
        [
            ["Title"],
            [],
            ["日期", "面积", "价格"],
            *([date(2024, 1, 2), *row] for row in zip(AREAS, PRICES, strict=True)),
        ],
        [["Notes"]],
    ),
}


@pytest.mark.parametrize("name", FILES)
def test_ordinary_files_just_work(name):
    assert {column.name: column.values.tolist() for column in read_table(FILES[name]).columns} == {
        "面积": AREAS,
        "价格": PRICES,
    }


@pytest.mark.parametrize(
    ("header", "encoding"),
    [
        ("房价,广告费", "gbk"),
        ("año,y", "cp1252"),
        ("温度,销量", "gbk"),
        ("学习时间,成绩", "gbk"),
        ("Größe,€", "cp1252"),
        ("Größe,€", "utf-8"),
        ("x,y", "utf-8"),
    ],
)
def test_a_short_file_keeps_its_names(header, encoding):
    assert ",".join(column.name for column in read_table(f"{header}\n1,2\n".encode(encoding)).columns) == header


@pytest.mark.parametrize(("cell", "value"), [("−8", -8), ("€8", 8), ("８", 8), ("1\u00a0234", 1234)])
def test_a_lone_sign_in_utf8_is_not_taken_for_another_encoding(cell, value):
    assert read_table(f"x,y\n1,2.5\n2,4.25\n3,1500.5\n4,{cell}\n".encode()).columns[1].values[-1] == value


def test_without_a_header_no_row_is_lost():
    assert [column.values.tolist() for column in read_table(b"1,2\n3,4\n").columns] == [[1, 3], [2, 4]]


def test_what_is_left_out_is_said():
    table = read_table(b"name,x,y\nA,1,2\nB,,3\nC,4,5o\nD,5,6\nE,6,7\nsee above,,\n")
    np.testing.assert_array_equal(
        [column.values for column in table.columns], [[1, np.nan, 4, 5, 6], [2, 3, np.nan, 6, 7]]
    )
    assert all(part in " ".join(map(str, table.notes)) for part in ("“name”", "line 7", "“5o” at line 4"))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"x\ty\n1\t1,234\n2\t2,500\n", "1,234|2,500"),
        (b"x;y\n1;1.234\n", "thousands"),
        (b"x;y\n1;1,5\n2;2.5\n", "mixes"),
        (b"x,y\n1,2\n3,1,500\n4,5\n", "Line 3"),
        (b"a,b\nc,d\n", "no column"),
        (b"", "no column"),
        (b"\x89PNG\0\0\1\xff" * 9, "not a CSV|no column"),
        (b"PK\x03\x04broken", "not a CSV"),
        (b"1,2\n" * 1_000_100, "1,000,000"),
    ],
    ids=range(9),
)
def test_what_is_ambiguous_or_unusable_is_named(content, words):
    with pytest.raises(InputError, match=words):
        read_table(content)


def test_the_user_settles_an_ambiguous_mark():
    assert [read_table(b"x\ty\n1\t1,234\n", mark).columns[1].values[0] for mark in ("point", "comma")] == [1234, 1.234]


def test_a_workbook_that_expands_hugely_is_refused():
    with zipfile.ZipFile(file := io.BytesIO(workbook([[1, 2]])), "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/padding.xml", b" " * (129 << 20))
    with pytest.raises(InputError, match="128 MB"):
        read_table(file.getvalue())


def series(content, **choices):
    table = read_table(content.encode() if isinstance(content, str) else content, **choices)
    return {column.name: column.values.tolist() for column in table.columns}


def test_a_label_that_looks_like_a_number_leaves_a_workbook_readable():
    assert series(workbook([["lot", "x"], ["A", 1.5], ["1,200", 2], ["B", 3], ["C", 4]]))["x"] == [1.5, 2, 3, 4]


def rewritten(content, name, old, new):
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(file := io.BytesIO(), "w") as target:
        for member in source.namelist():
            part = source.read(member)
            assert member != name or old in part
            target.writestr(member, part.replace(old, new) if member == name else part)
    return file.getvalue()


def test_a_workbook_with_odd_styles_is_read():
    content = workbook([["x", "y"], *zip(*XY.values(), strict=True)])
    assert series(rewritten(content, "xl/styles.xml", b"</fills>", b"<fill/></fills>")) == XY


def test_formulas_without_values_are_named():
    table = read_table(workbook([["x", "y"], [1, "=A2*2"], [2, "=A3*2"]]))
    assert all(part in " ".join(map(str, table.notes)) for part in ("formulas with no stored values", "“y”"))


def test_a_workbook_keeps_its_numbers_beside_ones_stored_as_text():
    rows = [["x", "y"], *([i + 0.125, f"{i},5"] for i in range(1_200))]
    assert series(workbook(rows)) == {"x": [i + 0.125 for i in range(1_200)], "y": [i + 0.5 for i in range(1_200)]}


def test_a_stray_cell_far_away_is_refused_before_room_is_made_for_it():
    content = rewritten(workbook([[1, 2], [3, 4]]), "xl/worksheets/sheet1.xml", b'r="B2"', b'r="CU999999"')
    with pytest.raises(InputError, match="past the limit"):
        read_table(content)


def test_several_words_are_classes_only_on_request():
    text = b"a,kind\n1,rose\n2,Iris\n3,lily\n4,iris\n5,\n6,rose\n7,Lily\n"
    assert [column.name for column in read_table(text).columns] == ["a"]
    values = read_table(text, numbers=[2]).columns[1].values
    assert np.array_equal(values, [2, 0, 1, 0, np.nan, 2, 1], equal_nan=True)
