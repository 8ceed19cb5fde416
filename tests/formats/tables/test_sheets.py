"""Sheets, as people save them."""

import random
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest

from ordcorpus.errors import SourceError
from ordcorpus.formats.tables.columns import standard_column
from ordcorpus.formats.tables.numbers import AmbiguousValueError
from ordcorpus.formats.tables.sheet import read_sheet

KEYS = ("speaker", "код", "話者")
CLEAN = {"speaker": ["S1", "S2"], "age": ["41", "29"], "height": ["1.65", "1.8"]}


def read(path):
    sheet = read_sheet(path, KEYS)
    return {name: sheet.values(name) for name in sheet.columns}


@pytest.mark.parametrize(
    "text",
    [
        "speaker,age,height\nS1,41,1.65\nS2,29,1.8",
        "\ufeffSpeaker;AGE;Height\r\nS1;41;1,65\r\nS2;29;1,8\r\n",
        "speaker\tage\theight\rS1\t41.0\t1.65\rS2\t29.0\t1.8\r",
        "sep=;\nspeaker;age;height\nS1;41;1,65\nS2;29;1,8\n",
        "Speakers, 2009;;\n;;\nspeaker;age;height\n;;\nS1;41;1,65\n\nS2;29;1,8\n;;\n",
        "Project,ORD\n\nspeaker,age,height\nS1,41,1.65\nS2,29,1.8\n",
        'speaker, age, height,,\n S1 , 41, "1,65",,\nS2, 29, "1,8",,\n',
        "speaker,age,height\nS1,41,1.65\nspeaker,age,height\nS2,29,1.8\n",
        "speaker,age,height\nS1,４１,１．６５\nS2,2.90E+01,1.8\n",
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(write, text):
    assert read(write("s.csv", text)) == CLEAN


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("код;пол\nИ1;Ж\nИ2;М\n", "cp1251"),
        ("код;пол;город\nS1;жен;Москва\n", "cp1251"),
        ("話者;性別\nA;女\nB;男\n", "cp932"),
        ("speaker;name\nA;Zoë\nB;José\n", "cp1252"),
        ("код;пол\nИ1;Ж\n", "utf-16"),
    ],
)
def test_short_sheets_in_windows_encodings(write, text, encoding):
    headings, *rows = (line.split(";") for line in text.splitlines())
    expected = {name: [row[number] for row in rows] for number, name in enumerate(headings)}
    assert read(write("s.csv", text, encoding)) == expected


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1 200,5", "−3", "н/д", "#DIV/0!", "不明"], ["1200.5", "-3", "", "", ""]),
        (["1,200.5", "1,234"], ["1200.5", "1234"]),
        (["007", "12"], ["007", "12"]),
        (["21.03.2009", "1.2.2009 г."], ["2009-03-21", "2009-02-01"]),
        (["3/21/2009", "1/2/2009 12:00:00 AM"], ["2009-03-21", "2009-01-02"]),
        (["21 марта 2009 года", "March 2nd, 2009"], ["2009-03-21", "2009-03-02"]),
        (["2009年3月21日", "2009/3/2"], ["2009-03-21", "2009-03-02"]),
        (["21.03.2009 9:05", "2009-03-22T00:00:00"], ["2009-03-21 09:05:00", "2009-03-22"]),
        (["2:30 PM", "12:05 am"], ["14:30:00", "00:05:00"]),
        (["21.03.09", "01.02.48"], ["21.03.09", "01.02.48"]),
        (["F", "N/A", "NA", "-", "?"], ["F", "", "", "", ""]),
        (["higher", "none"], ["higher", "none"]),
        (["EU", "NA"], ["EU", "NA"]),
        (["+", "-"], ["+", "-"]),
    ],
)
def test_values_get_one_spelling(cells, expected):
    assert standard_column(cells) == expected


@pytest.mark.parametrize("spelling", ["%d.%m.%Y", "%m/%d/%Y", "%d/%m/%Y", "%d-%b-%Y", "%B %d, %Y"])
def test_random_dates_are_read_rightly_or_refused(spelling):
    generator = random.Random(1)
    for _ in range(100):
        days = [date(1900, 1, 1) + timedelta(generator.randrange(50_000)) for _ in range(2)]
        cells = [day.strftime(spelling) for day in days]
        swappable = all(day.day <= 12 for day in days) and any(d.day != d.month for d in days)
        if "/" in spelling and swappable:
            with pytest.raises(AmbiguousValueError):
                standard_column(cells)
        else:
            assert standard_column(cells) == [day.isoformat() for day in days]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("speaker,born\nS1,01/02/2009\n", "line 2: born: 01/02/2009 may be 2009-01-02 or"),
        ("speaker;pay\nS1;1,234\n", "line 2: pay: 1,234 may be 1.234 or 1234"),
        ("speaker;pay;height\nS1;1.234;1,8\n", "line 2: pay: 1.234 may be 1.234 or 1234"),
        ("speaker,age,Age\nS1,1,2\n", 'line 1: two columns are headed "Age"'),
        ("speaker,town\nS1,Leeds\nS2,York, UK\n", 'line 3: "UK" stands in column 3'),
        ('speaker,town\nS1,"York\nS2,Leeds\n', "line 2: a quote opens here"),
        ("speaker,born\nS1,30762\n", "line 2: born: 30762 looks like Excel's number of a day"),
        ("speaker;a;b\nS1;1.914;1.200,5\n", "line 2: a: 1.914 may be 1.914 or 1914"),
        ("", "no header row"),
    ],
)
def test_what_is_ambiguous_or_broken_is_refused_with_its_place(write, text, message):
    with pytest.raises(SourceError, match=message):
        read(write("s.csv", text))


def test_a_workbook_with_a_cover_a_title_and_typed_cells(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Read me", "first"])
    page = book.create_sheet("Люди")
    page["B2"] = "Информанты"
    page.append([None, "Код", "Возраст", "Дата", "Начало", "Час"])
    page.append([None, 7.0, 41, date(2009, 3, 21), datetime(2009, 3, 21, 14, 30), time(9, 5)])
    page.append([None, "И2", 0.1 + 0.2, "22.03.2009", datetime(2009, 3, 22), "#N/A"])
    book.save(tmp_path / "s.xlsx")
    assert read(tmp_path / "s.xlsx") == {
        "код": ["7", "И2"],
        "возраст": ["41", "0.3"],
        "дата": ["2009-03-21", "2009-03-22"],
        "начало": ["2009-03-21 14:30:00", "2009-03-22"],
        "час": ["09:05:00", ""],
    }
    assert read_sheet(tmp_path / "s.xlsx", KEYS).lines == [4, 5]


@pytest.mark.parametrize(
    ("values", "encoding"),
    [
        *((values, "cp1251") for values in ("Ж М", "ж м", "СПб", "И1 И2", "жен муж")),
        *((values, "cp932") for values in ("女 男", "女性 男性", "たなか", "学生", "東京")),
    ],
)
@pytest.mark.parametrize("repeats", [1, 20])
def test_a_few_letters_are_never_read_as_other_letters(write, values, encoding, repeats):
    cells = values.split() * repeats
    lines = "".join(f"S{number};{cell}\r\n" for number, cell in enumerate(cells))
    path = write("s.csv", "speaker;x\r\n" + lines, encoding)
    assert read_sheet(path, KEYS, encoding).columns["x"] == cells
    try:
        assert read(path)["x"] == cells
    except SourceError as error:
        assert "too few letters to tell the encoding" in error.cause


def test_a_merged_cell_holds_for_all_its_rows(tmp_path):
    book = openpyxl.Workbook()
    for row in [], ["speaker", "town"], ["S1", "Tver"], ["S2"], ["S3"]:
        book.active.append([None, *row])
    book.active.merge_cells("C3:C4")
    book.save(tmp_path / "s.xlsx")
    assert read(tmp_path / "s.xlsx")["town"] == ["Tver", "Tver", ""]


def test_a_file_that_is_no_workbook_is_refused(write):
    with pytest.raises(SourceError, match="not a spreadsheet"):
        read(write("s.xlsx", "speaker,age\nS1,41\n"))
