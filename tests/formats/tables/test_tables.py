"""Users' own tables, as people save them."""

import gzip
import random
import re

import pyarrow as pa
import pytest
import xlsxwriter

import ordcorpus
from ordcorpus import Result, SourceError


@pytest.fixture
def read(tmp_path):
    def read(text, name="table.csv", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return ordcorpus.table(tmp_path / name).to_arrow().to_pydict()

    return read


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1,3.18\n2,2.5\n3,2\n",
        "x;y\r\n1;3,18\r\n2;2,5\r\n3;2\r\n",
        "x\ty\r1\t3,18\r2\t2,5\r3\t2",
        '"x","y"\n"1","3,18"\n"2","2,5"\n"3","2"\n',
        "sep=;\nx;y\n1;3,18\n2;2,5\n3;2\n",
        "x, y\n1, 3.18\n2, 2.5\n3, 2\n",
        "x y\n1 3,18\n2 2,5\n3 2\n",
        "  x     y\n---  ----\n  1  3.18\n  2  2.50\n  3  2.00\n",
        "Table 2, Serbian prose\n\nx,y\n1,3.18\n\n2,2.5\n3,2\n,\n",
        "Table 2;\nFrom 2010; see text\nx;y\n1;3,18\n2;2,5\n3;2\nTotal;7,68\nSource: my count;\n",
        ";;\n;x;y;\n;1;3,18;\n;2;2,5;\n;3;2;\n",
        '"","x","y"\n"1",1,3.18\n"2",2,2.5\n"3",3,2\n',
        ",x,y\n0,1,3.18\n1,2,2.5\n2,3,2.0\n",
        "x,y\n1,3.18e0\nx,y\n2,25e-1\n3,2.\n",
        "\ufeffx,y\n１,３.１８\n２,２.５\n３,２\n",
    ],
)
def test_one_table_however_it_was_saved(read, text):
    assert read(text) == {"x": [1, 2, 3], "y": [3.18, 2.5, 2]}


@pytest.mark.parametrize(
    "text",
    [
        "1 815\n2 319\n3 152\n",
        "Czech verbs, table 1\n   1   815\n   2   319\n   3   152\n",
        "1,815\n2,319\n3,152\n",
        "Czech verbs\n1;815\n2;319\n3;152\n",
        "# my counts\n1\t815\n2\t319\n3\t152",
    ],
)
def test_without_a_header_the_first_row_is_data(read, text):
    assert read(text, "data.dat") == {"column_1": [1, 2, 3], "column_2": [815, 319, 152]}


def test_decimal_commas_in_every_column_and_no_header(read):
    assert read("1,5;3,125\n2,5;2,250\n") == {"column_1": [1.5, 2.5], "column_2": [3.125, 2.25]}


def test_a_plain_list_of_numbers(read):
    assert read("11\n9\n9\n") == {"column_1": [11, 9, 9]}
    assert read("frequency\n11\n9\n9\n") == {"frequency": [11, 9, 9]}


def test_headings_with_blanks_in_a_table_parted_by_blanks(read):
    assert read("word length   word forms\n1  8\n2  3\n") == {
        "word length": [1, 2],
        "word forms": [8, 3],
    }


def test_words_stay_as_they_are_spelled(read):
    table = read("document,The,the,Ёж,it's,1990,item\n007,1,2,3,4,5,6\n12,0,0,0,0,0,0\n")
    assert list(table) == ["document", "The", "the", "Ёж", "it's", "1990", "item"]
    assert (table["document"], table["item"]) == (["007", "12"], [6, 0])
    words = ["the", "NA", "-", "?", "nan", "7", "total"]
    assert read("".join(f"{word}\t5\n" for word in words))["column_1"] == words


def test_years_as_headings(read):
    assert read("word,1990,2000\nну,1,2\nвот,3,4\n")["2000"] == [2, 4]
    assert read(",1990,2000\nну,1,2\nвот,3,4\n")["1990"] == [1, 3]
    assert read("Variant,1990,2000,2010\nну,1,2,3\nвот,3,4,9\n")["2010"] == [3, 9]


def test_a_table_of_labels_alone(read):
    assert read("Atlas\nplace,potato\nA,spud\nB,tater\n") == {
        "place": ["A", "B"],
        "potato": ["spud", "tater"],
    }


def test_thousands_percentages_and_missing_values(read):
    table = read("x;n;share;p\n1;3 017;12,5%;NA\n2;#N/A;50%;1,5e-05\n3;12;;0,5\n")
    assert table["n"] == [3017, None, 12]
    assert table["share"] == [0.125, 0.5, None]
    assert table["p"] == [None, 1.5e-5, 0.5]


@pytest.mark.parametrize("encoding", ["cp1251", "utf-16"])
def test_excels_encodings(read, encoding):
    text = "длина слова в слогах;частота словоформ\n1;815\n2;319\n"
    assert list(read(text, encoding=encoding)) == ["длина слова в слогах", "частота словоформ"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x,y\n1,815\n\n2,3l9\n3,152\n", 'line 4: y: "3l9" is not a number'),
        ("x,y\n1,many\n2,319\n3,152\n", 'line 2: y: "many" is not a number'),
        ("word,frequency\nи,about 1200\nдом,3\nкот,2\n", 'line 2: frequency: "about 1200" is not'),
        ("word,frequency\nи,many\nдом,3\nкот,2\n", 'line 2: frequency: "many" is not'),
        ("Wort;Anzahl\nund;ca. 90\nHaus;3\nEi;2\n", 'line 2: Anzahl: "ca. 90" is not'),
        ("x;y\n1;1.200\n2;850\n3;20\n", "line 2: y: 1.200 may be 1200"),
        ("1,many\n2,319\n3,152\n", 'line 1: column_2: "many" is not a number'),
        ("x,y\nl,815\n2,319\n3,152\n", 'line 2: x: "l" is not a number'),
        ("l,815\n2,319\n3,152\n4,7\n", 'line 1: column_1: "l" is not a number'),
        ("x,y\n1,815\n2,319\n3+,152\n", 'line 4: x: "3\\+" is not a number'),
        ("x;y\n1;2,5\n2;2.25\n3;2,1\n", 'line 3: y: "2.25" is not a number like'),
        ("x,y\n1,3,017\n2,319\n3,152\n", 'line 2: "017" stands in column 3'),
        ('x,y\n1,"3,017"\n2,319\n', "line 2: y: 3,017 may be 3.017 or 3017"),
        ("1 815\n2\n3 152\n4 73\n", "line 2: this row has 1 cell"),
        ("x,x\n1,2\n", 'line 1: two columns are headed "x"'),
        ("x,y\n", "no rows under the headings"),
        ("\n\n", "no table in it"),
    ],
)
def test_a_bad_table_is_refused_by_its_line(read, text, message):
    with pytest.raises(SourceError, match=rf"table\.csv: .*{message}"):
        read(text)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.json", '[{"x": 1},\n{"x" 2}]', "line 2: not JSON"),
        ("t.json", '{"x": [1]}', "a list of rows"),
        ("t.json", '[{"x": 1}, {"x": "two"}]', 'row 2 has the text "two"'),
        ("t.parquet", "x,y", "not a Parquet file"),
        ("t.xlsx", "x,y", "not a spreadsheet"),
    ],
)
def test_other_formats_say_what_is_wrong(read, name, text, message):
    with pytest.raises(SourceError, match=message):
        read(text, name)


@pytest.mark.parametrize("extension", ["csv", "tsv", "xlsx", "json", "parquet"])
def test_our_own_output_comes_back(tmp_path, extension):
    chance = random.Random(3)
    items = ["1", "2", "3", "10", "007", "-ка", "=1+1", 'a "b"', "a;b", "1,5", "NA", "?", "猫"]
    columns = {
        "rank": list(range(1, 14)),
        "item": items,
        "frequency": [chance.randrange(10**9) for _ in items],
        "-ся": [None, *(round(chance.uniform(-5, 5), 6) for _ in items[1:])],
        "decade": ["1850–1859"] * 12 + [None],
    }
    Result(pa.table(columns), provenance={"per": "date:decade"}).save(tmp_path / f"t.{extension}")
    table = ordcorpus.table(tmp_path / f"t.{extension}")
    assert table.to_arrow().to_pydict() == columns
    assert table.notes == ()


def test_a_workbook_with_a_title_and_a_margin(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write("A1", "Word lengths")
        for row, cells in enumerate([("Длина", "Доля"), (1, 0.125), (2, 1.125), (3, "0,5")], 2):
            sheet.write_row(row, 1, cells)
    with pytest.raises(SourceError, match='line 6: Доля: "0,5" is not a number like'):
        ordcorpus.table(tmp_path / "t.xlsx")
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        sheet.write("A1", "Word lengths")
        for row, cells in enumerate([("Длина", "Доля"), (1, 0.125), (2, 1.125)], 2):
            sheet.write_row(row, 1, cells)
    table = ordcorpus.table(tmp_path / "t.xlsx").to_arrow()
    assert table.to_pydict() == {"Длина": [1, 2], "Доля": [0.125, 1.125]}


def test_zipfr_files_and_packed_tables(read, tmp_path):
    assert read("m\tVm\n1\t20\n2\t5\n", "t.spc") == {"m": [1, 2], "Vm": [20, 5]}
    assert read("N\tV\n10\t8\n20\t13\n", "t.vgc") == {"tokens": [10, 20], "types": [8, 13]}
    assert read("k\tf\ttype\n1\t9\tthe\n", "t.tfl")["frequency"] == [9]
    (tmp_path / "t.csv.gz").write_bytes(gzip.compress(b"x,y\n1,2\n"))
    assert list(ordcorpus.table(tmp_path / "t.csv.gz")) == [{"x": 1, "y": 2}]


def test_a_row_of_units_and_a_closing_remark_are_no_data(read):
    text = "genre,x,y\n,syllables,words\nprose,1,8\nprose,2,3\nverse,1,5\nSource: my count,,\n"
    assert read(text) == {"genre": ["prose", "prose", "verse"], "x": [1, 2, 1], "y": [8, 3, 5]}


def test_a_cover_sheet_is_passed_over_and_numbers_may_be_typed_as_text(tmp_path, read):
    with xlsxwriter.Workbook(tmp_path / "t.xlsx") as workbook:
        workbook.add_worksheet("About").write_column("A1", ["My counts", "Made in March"])
        sheet = workbook.add_worksheet("Data")
        for row, cells in enumerate([("x", "y"), ("1", "2,5"), ("2", "3,125")]):
            sheet.write_row(row, 0, cells)
    table = ordcorpus.table(tmp_path / "t.xlsx")
    assert table.to_arrow().to_pydict() == {"x": [1, 2], "y": [2.5, 3.125]}
    assert table.notes == ('read the worksheet "Data" alone',)
    assert read('[{"word": "7", "y": "2.5"}]', "t.json") == {"word": ["7"], "y": [2.5]}


def test_a_title_as_wide_as_the_table_and_a_row_of_units_are_reported(tmp_path):
    (tmp_path / "t.csv").write_text("Lengths,Chekhov\nx,y\n(syll.),(tokens)\n1,8\n2,3\n")
    table = ordcorpus.table(tmp_path / "t.csv")
    assert table.to_arrow().to_pydict() == {"x": [1, 2], "y": [8, 3]}
    assert [re.search(r"line \d", note)[0] for note in table.notes] == ["line 2", "line 3"]


@pytest.mark.parametrize("label", ["", "Total words", "Всего слов"])
def test_a_sum_under_a_word_list_is_no_word(read, label):
    text = f"word,frequency\nи,12\nдом,3\nкот,2\n{label},"
    assert read(text + "17\n")["frequency"] == [12, 3, 2]
    assert read(text + "16\n")["frequency"] == [12, 3, 2, 16]


def test_what_only_looks_like_a_sum_or_a_thousand_is_kept(read):
    assert read("genre,x,y\nprose,1,8\n,2,3\n,3,1\n")["y"] == [8, 3, 1]
    assert read("x,y\n1,3.125\n2,3\n3,2\n")["y"] == [3.125, 3, 2]
