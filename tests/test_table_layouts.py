"""Tables as they are pasted: their headers, totals, labels and direction."""

import numpy as np
import pytest

from saddlescope import InputError, read_table
from test_tables import XY, series

UNNAMED = {"Column 1": [1, 2, 3], "Column 2": [2.1, 3.9, 6.2]}


@pytest.mark.parametrize(
    "text",
    [
        "# x y\n1 2.1\n2 3.9\n3 6.2",
        "#x y\n1 2.1\n# run 2\n2 3.9\n3 6.2",
        "# made on 2 May\n# x,y\n1,2.1\n2,3.9\n3,6.2",
        "Data: y x\n2.1E0 1E0\n3.9E0 2E0\n6.2E0 3E0",
        "Model: 2 Parameters\n b1 = 500 250 2.3E+02 2.7E+00\nFreedom: 12\n\nData:  y  x\n 2.1 1\n 3.9 2\n 6.2 3",
        "x y state\n1 1 2.1 treated\n2 2 3.9 treated\n3 3 6.2 treated",
        "   x   y\n0   1  2.1\n1   2  3.9\n2   3  6.2\n\n[3 rows x 2 columns]",
        "    x   y\n17   1  2.1\n4   2  3.9\n9   3  6.2",
        "    x   y\nMazda RX4 Wag 1  2.1\nValiant  2  3.9\nFiat Uno 3  6.2",
        "city x y\nNew York 1 2.1\nParis 2 3.9\nRio de Janeiro 3 6.2",
        ",x,y\n0,1,2.1\n1,2,3.9\n2,3,6.2",
        '"","x","y"\n"1",1,2.1\n"2",2,3.9\n"3",3,6.2',
        "My data\nx y\n1 2.1\n2 3.9\n3 6.2",
        "x,y\ncm,kg\n1,2.1\n2,3.9\n3,6.2",
        "x = np.array([1, 2, 3])\ny = np.array([2.1, 3.9, 6.2])",
        "import numpy as np\nx = np.array([[1], [2], [3]], dtype=float)  # 3 rows\ny = [2.1,\n 3.9, 6.2]\nlr = 0.1",
        "x = torch.tensor([1., 2., 3.]).reshape(-1, 1); y = torch.Tensor([2.1, 3.9, 6.2])",
        "x <- c(1, 2, 3)\ny <- c(2.1, 3.9, 6.2)",
        "d <- data.frame(x = c(1,2,3), y = c(2.1,3.9,6.2))",
        "x = [1 2 3]';\ny = [2.1; 3.9; 6.2];",
        "df = pd.DataFrame({'x': [1, 2, 3], 'y': [2.1, 3.9, 6.2]})",
        '[{"x": 1, "y": 2.1}, {"x": 2, "y": 3.9}, {"x": 3, "y": 6.2}]',
        "x: 1, 2, 3\ny: 2.1, 3.9, 6.2",
        "x：1、2、3\ny：2.1、3.9、6.2",
        "(x, y): (1, 2.1), (2, 3.9), (3, 6.2)",
        "x,1,2,3\ny,2.1,3.9,6.2",
        "x\t1\t2\t3\ny\t2,1\t3,9\t6,2",
        "| x | 1 | 2 | 3 |\n|---|---|---|---|\n| y | 2.1 | 3.9 | 6.2 |",
        "| x | y |\n|--:|--:|\n| 1 | 2.1 |\n| 2 | 3.9 |\n| 3 | 6.2 |",
        "x & y \\\\ \\hline\n1 & 2.1 \\\\\n2 & 3.9 \\\\\n3 & 6.2 \\\\",
        "x y\n1,0 2,1\n2,0 3,9\n3,0 6,2",
        "x；y\n1；2.1\n2；3.9\n3；6.2",
        "x，y\n1,2.1\n2，3.9\n3， 6.2",
        "## x y\n## 1 1 2.1\n## 2 2 3.9\n## 3 3 6.2",
        "# A tibble: 3 × 2\n      x     y\n  <dbl> <dbl>\n1     1   2.1\n2     2   3.9\n3     3   6.2",
        "T =\n\n  3×2 table\n\n    x    y\n    _    ___\n\n    1    2.1\n    2    3.9\n    3    6.2",
        "    +-------+\n    | x   y |\n    |-------|\n 1. | 1 2.1 |\n 2. | 2 3.9 |\n 3. | 3 6.2 |\n    +-------+",
        "shape: (3, 2)\n┌─┬─┐\n│ x ┆ y │\n│ -- ┆ -- │\n│ i64 ┆ f64 │\n╞══╪══╡\n│ 1 ┆ 2.1 │\n│ 2 ┆ 3.9 │\n│ 3 ┆ 6.2 │",
        "              x    y\nMazda RX4 Wag 1  2.1\nDatsun 710    2  3.9\nValiant       3  6.2",
        "> x\n[1] 1 2 3\n> y\n[1] 2.1 3.9\n[3] 6.2",
        "x = 1, 2,3\ny = 2.1,3.9, 6.2",
        "x,y\n1 s,2.1 m\n2 s,3.9 m\n3 s,6.2 m",
        "x,y\n1月,21×10^-1\n2月,3.9×10⁰\n3月,0.62 x 10^1",
        "x,y\n1,2.1\n2,3.9\n3,6.2\n\nu,v\n7,8\n9,9",
        "x,y\r\n1,2.1\r\n2,3.9\r\n3,6.2\r\n\x1a",
        "x\ty\n1 2.1\n2\t3.9\n3  \t6.2",
    ],
)
def test_a_table_as_it_is_pasted_gives_its_series_under_their_names(text):
    assert series(text) == XY
    table = read_table(text.encode())
    assert [table.columns[i].name for i in (table.x, table.y)] == ["x", "y"]


@pytest.mark.parametrize(
    "text",
    [
        "(1, 2.1)\n(2, 3.9)\n(3, 6.2)",
        "The points (1,2.1), (2,3.9) and (3,6.2).",
        "（1，2.1）（2，3.9）（3，6.2）",
        "[[1, 2.1], [2, 3.9], [3, 6.2]]",
        "array([[1. , 2.1],\n       [2. , 3.9],\n       [3. , 6.2]])",
        "[[1.  2.1]\n [2.  3.9]\n [3.  6.2]]",
        "{{1, 2.1}, {2, 3.9}, {3, 6.2}}",
        "[1 2.1; 2 3.9; 3 6.2]",
        "1,0 2,1\n2,0 3,9\n3,0 6,2",
        "1, 2.1\n2, 3.9\n3, 6.2",
    ],
)
def test_pairs_without_names_are_two_columns(text):
    assert series(text) == UNNAMED


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("Country,2019,2020\nA,1,2.1\nB,2,3.9\nC,3,6.2", ["2019", "2020"]),
        ("GDP by year\nCountry 2015 2020\nA 1 2.1\nB 2 3.9\nC 3 6.2", ["2015", "2020"]),
        (",0,1\n0,1,2.1\n1,2,3.9\n2,3,6.2", ["0", "1"]),
        ("   0    1\n0  1  2.1\n1  2  3.9\n2  3  6.2", ["0", "1"]),
        (",10,50\nA,1,2.1\nB,2,3.9\nC,3,6.2", ["10", "50"]),
        ("years of work   pay\n1   2.1\n2   3.9\n3   6.2", ["years of work", "pay"]),
        ("time (s) speed (m/s)\n1 2.1\n2 3.9\n3 6.2", ["time (s)", "speed (m/s)"]),
        (
            "   sepal length (cm)  sepal width\n0   1   2.1\n1   2   3.9\n2   3   6.2",
            ["sepal length (cm)", "sepal width"],
        ),
        ("Hours studied 1 2 3\nExam score 2.1 3.9 6.2", ["Hours studied", "Exam score"]),
        ('[{"min t": 1, "max t": 2.1}, {"min t": 2, "max t": 3.9}, {"min t": 3, "max t": 6.2}]', ["min t", "max t"]),
        ("Country,1990,2020\nA,1,2.1\nB,2,3.9\nC,3,6.2", ["1990", "2020"]),
        ("|x|,y\n1,2.1\n2,3.9\n3,6.2", ["|x|", "y"]),
        ("cat\tdate\n1\t2.1\n2\t3.9\n3\t6.2", ["cat", "date"]),
        ("years of work pay\n1 2.1\n2 3.9\n3 6.2", ["Column 1", "Column 2"]),
    ],
)
def test_a_header_is_told_by_the_rows_under_it(text, names):
    assert series(text) == dict(zip(names, XY.values(), strict=True))


def test_brackets_in_cells_are_losses_and_not_pairs():
    assert series("Quarter\tLoss\nQ1\t(1,100.50)\nQ2\t(2,300.25)") == {"Loss": [-1100.5, -2300.25]}
    assert series("a;b\n(1,5);(2,5)\n(3,5);(4,5)") == {"a": [-1.5, -3.5], "b": [-2.5, -4.5]}


def test_an_empty_first_cell_between_bars_moves_nothing():
    assert series("a|b|c\n|2|3\n4|5|6\n7|8|10")["b"] == [2, 5, 8]


def test_dates_are_days_where_a_fit_needs_them():
    text = "price,day,n\n5,2024-02-28,1\n6,2024/3/1,1\n9,2024-03-01 18:00,2"
    assert list(series(text)) == ["price", "n"] and series(text, numbers=[2])["day"] == [0, 2, 2.75]
    table = read_table(text.encode(), labels=[3])
    assert [table.columns[i].name for i in (table.x, table.y)] == ["day", "price"]


def test_a_long_file_is_forgiven_what_a_short_one_is():
    for count in (10, 1_500):
        text = "x,y,note\n" + '1,2,"a, b"\n' * count + '3,4,5" pipe\n5,6,,,\n7,8,a,see above\n' + "1,2,\n" * 30
        assert series(text)["x"][count : count + 3] == [3, 5, 7]


def test_years_head_columns_of_any_size():
    assert list(series("Country,2019,2020\nA,1200,1500\nB,2100,2600\nC,1800,1900")) == ["2019", "2020"]
    assert list(series("Country,2020\nA,512\nB,26\nC,3.7")) == ["2020"]


def test_cells_that_could_be_misread():
    assert series("x y\n10 120,5\n20 240,1\n30 355,8")["y"] == [120.5, 240.1, 355.8]
    assert series("x,y\n10 120,5\n20 240,1\n30 355,8")["x"] == [10120, 20240, 30355]
    np.testing.assert_array_equal(series("x,y\n1,10²\n2,10⁻³\n3,12.5¹")["y"], [100, 0.001, np.nan])
    assert "y" not in series("x,y\n" + "1,3k\n" * 12 + "2,900")


def test_years_that_are_data_stay_data():
    assert series("Jan,2000\nFeb,12500\nMar,13100")["Column 2"] == [2000, 12500, 13100]
    assert series("2000,2010\n3500,3620\n5000,5100")["Column 1"] == [2000, 3500, 5000]
    assert series("year,q1,q2,q3,q4\nFY21,1,2,3,4\nFY22,4,5,7,8\nFY23,5,6,8,9")["q1"] == [1, 4, 5]
    assert series("Alice,1950\nBob,850\nCy,3100")["Column 2"] == [1950, 850, 3100]
    assert series("2018 2019 2020 2021\n12 19 29 37")["Column 2"] == [12, 19, 29, 37]
    assert series("Ada,1990,1995\nBo,1984,2001\nCy,2002,2004")["Column 2"] == [1990, 1984, 2002]
    assert series("2000,5\n2001,6\n2002,8")["Column 1"] == [2000, 2001, 2002]
    assert series("Year,2019,2020,2021\nSales,5,6,8") == {"Year": [2019, 2020, 2021], "Sales": [5, 6, 8]}


PEOPLE = "姓名,身高,体重\n甲,170,65\n乙,160,50\n丙,180,80\n丁,175,70\n"


@pytest.mark.parametrize(
    "rest",
    [
        "总和,685,265",
        "平均值,171.25,66.25",
        "Summe,685,265",
        "Yhteensä,685,265\nKeskiarvo,171.3,66.3",
        ",685,265",
        "Total,685,265\nMin,160,50\nMax,180,80\nSD,8.54,12.5",
        "Min,160,50\nMax,180,80\nMittelwert,171.25,66.25",
        "Total,685,\nSource: a survey",
    ],
)
def test_a_summary_is_told_by_its_arithmetic(rest):
    assert series(PEOPLE + rest) == {"身高": [170, 160, 180, 175], "体重": [65, 50, 80, 70]}
    assert "line 6" in " ".join(map(str, read_table((PEOPLE + rest).encode()).notes))


@pytest.mark.parametrize(
    ("text", "count"),
    [
        (PEOPLE + "Max,172,71", 5),
        (PEOPLE + "戊,171,66", 5),
        (PEOPLE + "戊,180,80", 5),
        ("1,1\n2,2\n3,3", 3),
        ("n,x,y\nA,1.2,2\nB,2,4\nC,3,7\nD,7,9\nRazem,13.2,22\nŚrednia,3.3,5.5", 4),
        ("n,x,y,rate\nA,10,2,0.2\nB,20,5,0.25\nC,30,9,0.3\nD,70,7,0.1\nRazem,130,23,0.177", 4),
        ("n,x,y\nA,10.4,2.3\nB,20.3,5.4\nC,30.4,9.4\nD,70.1,7.2\nAll regions,131.3,24.2", 4),
        ("n;x;y\nAnn;8;8\nBo;5;10\nCy;8;3\nDi;9;1\nEd;2;8\nRazem;32;30", 5),
        ("name,age\nAnn,12\nBo,9\nCy,10\nMax,12", 4),
        ("x,y\n1,2\n2,4\n3,7\n\nn.d.,n.d.\n4,8\n5,11", 5),
        ("0,0\n25,125\n50,250\n75,375", 4),
        ("100,150\n200,250\n300,400", 3),
        ("h,w,age\n170,60,30\n180,80,41\n160,55,25\n175,70,33\n171,NA,NA", 5),
        ("a,x,y\nA,1,20\nB,2,31\nN Total,3,51\nC,4,10\nD,5,15\nS Total,9,25\nGrand Total,12,76", 4),
        ("a,x,y\nShell,1,20\nBP,2,31\nTotal Energies,4,9", 3),
        ("1,2\n2,4\n3,6\n6,12", 4),
        ("1.25,2.5\n3.75,7.5\n2.5,5.0", 3),
        ("grade,x,y\ngood,1,5\naverage,2,9\npoor,7,1\naverage,4,4", 4),
        ("a,x,y\nA,1,20\nB,2,30\nSubtotal,3,50\nC,4,10\nD,5,15\nSubtotal,9,25\nTotal,12,75", 4),
        ("地区,x,y\n全国,685,265\n甲,170,65\n乙,160,50\n丙,180,80\n丁,175,70", 4),
    ],
)
def test_only_summaries_are_left_out(text, count):
    assert len(read_table(text.encode()).columns[-1].values) == count


def test_random_rows_are_never_taken_for_summaries():
    random = np.random.RandomState(0)
    for _ in range(150):
        rows = random.normal(50, 10, (random.randint(3, 12), 2)).round(random.randint(3))
        text = "name,a,b\n" + "".join(f"p{i},{a},{b}\n" for i, (a, b) in enumerate(rows))
        assert series(text)["a"] == rows[:, 0].tolist()


@pytest.mark.parametrize(
    ("zero", "one"), [("No", "Yes"), ("否", "是"), ("FALSE", "TRUE"), ("not admitted", "admitted"), ("cat", "dog")]
)
def test_a_column_of_two_words_is_the_target(zero, one):
    table = read_table(f"late,balance\n{one},1487\n{zero},729.5\n{zero.upper()},817.2".encode())
    assert table.columns[table.y].values.tolist() == [1, 0, 0] and table.columns[table.x].name == "balance"
    assert f"“{zero}” is 0" in str(table.notes[0])


def test_the_reading_is_shown_and_can_be_corrected():
    text = "Survey\n" + PEOPLE + "总和,685,265"
    reading = read_table(text.encode()).reading
    assert [line.role for line in reading.lines] == ["title", "header", *["data"] * 4, "total"]
    assert reading.lines[2].cells == ["甲", "170", "65"]
    assert [heading.role for heading in reading.headings] == ["labels", "numbers", "numbers"]
    assert series(text, keep=[7], drop=[3, 4], labels=[3]) == {"身高": [180, 175, 685]}
    assert series(text, header=4)["160"] == [180, 175]
    assert series("Country,2019,2020\nA,1,2", header=0)["Column 2"] == [2019, 1]
    assert series("x,1,2\ny,3,4", swap=True) == {"x": [1, 2], "y": [3, 4]}
    assert series("x,1,2,3\ny,3,4,5", swap=False)["Column 2"] == [1, 3]
    assert series(",x,y\n0,1,2\n1,2,3\n2,3,5", numbers=[1])["Column 1"] == [0, 1, 2]


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("x = [1, 2, 3]\ny = [4, 5]", "x: 3, y: 2"),
        ("x = np.array([1, 2, 3]) * 10\ny = [4, 5, 6]", "“x” is computed"),
        ("x = [1, 2, 3]\ny = np.log([4, 5, 6])", "“y” is computed"),
        ("x = 1:3;\ny = [4 5 6];", "“x” is computed"),
        ("x = np.arange(1, 4)\ny = [4, 5, 6]", "“x” is computed"),
        ("A =\n\n   1.0e+03 *\n\n    0.0010    1.2000\n    0.0020    2.5000", "format long g"),
        ('x,y,z\n1,2,"a\n3,4,b\n5,6,c', "quotation mark"),
        ("(1, 2), (3, 4, 5)", "differ in length"),
        ("x,y\n1,2,5\n2,3,5", "Line 2"),
        ("1,2\n3,1,500\n4,5\n6,7", "Line 2"),
        ("x,y\n" + "1,2\n" * 3_000 + "3,1,500\n" + "4,5\n" * 100, "Line 3,002"),
        ("x;y\n" + "1;2,5\n" * 3_000 + "3;2.5\n", "mixes"),
    ],
    ids=lambda value: value[:20],
)
def test_what_would_be_misread_is_refused(text, words):
    with pytest.raises(InputError, match=words):
        read_table(text.encode())


@pytest.mark.parametrize(
    ("header", "line"),
    [
        ("name,x,y", 'a {0}, "${1:,.2f}", {2}%'),
        ("name,x,y", '"two\nlines {0}",{1:.2f},{2}%'),
        ("x;y", "{1:.2f} €;{2}%"),
        ("  x   y", "  {0} {1:.2f}   {2}%"),
        ("name\tx\ty", '{0}" pipe\t{1:.2f}\t{2}%'),
    ],
)
def test_a_long_file_reads_as_a_short_one_does(header, line, monkeypatch):
    monkeypatch.setattr("saddlescope.tables.delimited._BLOCK_BYTES", 9_000)
    random = np.random.RandomState(1)
    x, y = random.randint(1, 10**7, 2_500) / 100, random.randint(-99, 99, 2_500)
    lines = [line.format(i, *row) for i, row in enumerate(zip(x, y, strict=True))]
    lines = [each.replace(".", ",") for each in lines] if ";" in line else lines
    for count in (20, 2_500):
        assert series("\r\n".join(["Report", "", header, *lines[:count], ""])) == {
            "x": x[:count].tolist(),
            "y": (y[:count] / 100).tolist(),
        }
