"""Showing results, and reading every format back with another program's reader."""

import csv
import io
import json
import os
import random
import subprocess
import sys
import unicodedata
from dataclasses import replace
from datetime import date, datetime

import openpyxl
import pandas
import pyarrow as pa
import pyarrow.parquet
import pytest
from lxml import html
from openpyxl.utils.escape import unescape

from ordcorpus.errors import UsageError
from ordcorpus.results.chart import Chart
from ordcorpus.results.result import Result
from ordcorpus.store.location import locate
from tests.support.waiting import child_process

TEXTS = [
    "ёж",
    "走れメロス",
    'a,"b";\t\\',
    "x\r\ny\rz",
    "\x1b[31m\x01",
    "<r>&</r>",
    "007",
    " ",
    None,
]
FORMULAS = ["=1+1", "+A1", "-то", "@x", " =A1", "{=A1}"]
MIXED = Result(
    pa.table(
        {
            "слово": TEXTS,
            "n": [*range(-1, 7), None],
            "x": [1.0, 0.1 + 0.2, 1e-9, -2e22, *[None] * 5],
            "day": [date(2009, 3, 21), *[None] * 8],
        }
    ),
    tables={"speakers": pa.table({"speaker": ["И1"]})},
    provenance={"query": '="ну"', "where": ["пол=Ж"]},
)


def written(result, format):
    file = io.BytesIO()
    result.write(file, format)
    return file.getvalue()


def delimited(result, format="csv"):
    text = io.StringIO(written(result, format).decode(), newline="")
    return list(csv.reader(text, delimiter="," if format == "csv" else "\t", strict=True))


def workbook(result):
    return openpyxl.load_workbook(io.BytesIO(written(result, "xlsx")))


def screen_width(text):
    wide = sum(unicodedata.east_asian_width(char) in "WF" for char in text)
    return len(text) + wide - sum(bool(unicodedata.combining(char)) for char in text)


@pytest.mark.parametrize("format", ["csv", "tsv"])
def test_delimited_text_reads_back(format):
    heading, *lines = delimited(MIXED, format)
    assert heading == ["слово", "n", "x", "day"]
    assert [line[0] for line in lines] == [text or "" for text in TEXTS]
    assert lines[0] == ["ёж", "-1", "1.0", "2009-03-21"]
    assert [float(line[2]) for line in lines[:4]] == [1.0, 0.1 + 0.2, 1e-9, -2e22]
    assert lines[-1] == ["", "", "", ""]


def test_a_lone_column_loses_no_empty_row(tmp_path):
    Result(pa.table({"a": ["ёж", None, " ", "b"]})).save(tmp_path / "r.csv")
    assert (tmp_path / "r.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert list(pandas.read_csv(tmp_path / "r.csv")["a"].fillna("")) == ["ёж", "", " ", "b"]


def test_json_reads_back():
    expected = [{**row, "day": row["day"] and "2009-03-21"} for row in MIXED]
    assert json.loads(written(MIXED, "json")) == expected
    odd = pa.table({'"': [float("-inf")], "list": [[float("nan"), 1.0]], "flag": [True]})
    assert json.loads(written(Result(odd), "json")) == [
        {'"': None, "list": [None, 1.0], "flag": True}
    ]


def test_random_text_survives_across_batches(monkeypatch):
    monkeypatch.setattr("ordcorpus.results.column_text._ROWS_AT_A_TIME", 3)
    generator = random.Random(4)
    texts = ["".join(generator.choices("aя語😀\"\\,;' \t\n\r\0", k=n % 4)) for n in range(300)]
    result = Result(pa.table({"a": texts, "b": texts[::-1]})[1:])
    pairs = [list(pair) for pair in zip(texts, texts[::-1], strict=True)][1:]
    assert delimited(result)[1:] == delimited(result, "tsv")[1:] == pairs
    assert [list(row.values()) for row in json.loads(written(result, "json"))] == pairs
    assert len(written(result, "table").decode().splitlines()) == 2 + len(pairs)


def test_parquet_keeps_types_and_provenance():
    table = pyarrow.parquet.read_table(io.BytesIO(written(MIXED.head(2), "parquet")))
    assert table.equals(MIXED.table[:2])
    assert json.loads(table.schema.metadata[b"ordcorpus"]) == {**MIXED.provenance, "rows": "2 of 9"}


def test_xlsx_keeps_types_side_tables_and_provenance():
    book = workbook(MIXED)
    assert book.sheetnames == ["result", "speakers", "provenance"]
    _, *lines = book["result"].values
    assert [unescape(line[0]) for line in lines] == TEXTS[:-1]
    assert lines[0] == ("ёж", -1, 1, datetime(2009, 3, 21))
    assert list(book["provenance"].values)[1:] == [("query", '="ну"'), ("where", '["пол=Ж"]')]


def test_what_excel_cannot_hold_as_a_number_is_text():
    result = Result(pa.table({"id": [10**17 + 1], "x": [float("-inf")], "day": [date(1828, 9, 9)]}))
    assert list(workbook(result).active.values)[1] == ("100000000000000001", "-inf", "1828-09-09")


@pytest.mark.parametrize("kind", [pa.string(), pa.large_string(), pa.dictionary("int8", "string")])
def test_no_cell_is_a_formula(kind, caplog):
    result = Result(pa.table({"=name": pa.array([*FORMULAS, "-", "-5"], kind)}))
    cells = [cell for [cell] in workbook(result).active]
    assert [cell.value for cell in cells] == ["=name", *FORMULAS, "-", "-5"]
    assert {cell.data_type for cell in cells} == {"s"}
    guarded = ["'=name", "'=1+1", "'+A1", "'-то", "'@x", "' =A1", "{=A1}", "-", "-5"]
    assert [cell for [cell] in delimited(result)] == guarded
    assert "6 cells" in caplog.text


def test_an_empty_result_keeps_its_headings():
    empty = Result(MIXED.table[:0])
    assert delimited(empty) == [["слово", "n", "x", "day"]]
    assert json.loads(written(empty, "json")) == []
    assert list(workbook(empty).active.values) == [("слово", "n", "x", "day")]
    assert pandas.read_parquet(io.BytesIO(written(empty, "parquet"))).shape == (0, 4)
    assert written(empty, "table").decode() == "слово  n  x  day\n-----  -  -  ---\n"
    assert "<th" in empty._repr_html_()


def test_a_failed_save_leaves_the_old_file(write):
    path = write("r.xlsx", "old")
    with pytest.raises(UsageError, match="a cell holds 32,767"):
        Result(pa.table({"a": ["x" * 40_000]})).save(path)
    with pytest.raises(UsageError, match="do not fit on a sheet"):
        Result(pa.table({"a": pa.nulls(2**20)})).save(path)
    assert path.read_text() == "old"
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such permissions")
def test_a_private_file_stays_private(write):
    path = write("r.csv", "old")
    path.chmod(0o600)
    MIXED.save(path)
    assert path.stat().st_mode & 0o777 == 0o600


def test_columns_line_up_in_any_script():
    words = ["word", "за\u0301мок", "走れメロス", "ｶﾅ", "a\nb\x1b"]
    text = written(Result(pa.table({"item": words, "n": [1, 22, 3, 4, 5]})), "table").decode()
    assert [screen_width(line) for line in text.splitlines()] == [14] * 7
    assert "\x1b" not in text


@pytest.mark.parametrize("width", [60, 79, 119])
@pytest.mark.parametrize("context", ["слово ", "言葉"])
def test_a_concordance_fits_the_screen_and_says_what_it_left_out(width, context):
    line = {"document": "recordings/2009/ordS01-02", "speaker": "S01", "start": 1234.5}
    line |= {"end": 1235.0, "left": context * 20 + "L", "match": "ну", "right": "R" + context * 20}
    result = Result(pa.Table.from_pylist([line | {"position": 12, "timing": "aligned"}]))
    text, [note] = result.view(width)
    assert max(map(screen_width, text.splitlines())) <= width
    assert f"{context}L  ну     R{context.strip()}" in text
    assert "S01-02" in text
    assert "long text (…), " in note
    assert "position" in note
    assert line["left"] in written(result, "table").decode()


def test_a_narrow_screen_drops_a_listings_last_columns_but_none_of_sql():
    table = pa.table({"document": ["a"], "words": [1], "year": [1914], "title": ["x" * 30]})
    text, notes = Result(table, last_needed_column="words").view(30)
    assert text.splitlines()[0].split() == ["document", "words", "year"]
    assert notes == ["Left out to fit the screen: title."]
    assert Result(table, verbatim=True).view(30)[1] == []


def test_empty_columns_are_hidden_only_in_a_view_and_never_from_sql():
    result = Result(pa.table({"speaker": pa.nulls(1, "string"), "value": ["a"]}))
    assert repr(result).split()[0] == "value"
    assert repr(replace(result, verbatim=True)).split()[0] == "speaker"
    assert written(result, "table").split()[0] == b"speaker"


def test_a_notebook_shows_text_as_text_and_says_when_rows_are_left_out():
    markup = "<script>alert(1)</script> &amp;"
    page = html.fromstring(Result(pa.table({markup: [markup] * 60}), notes=(markup,))._repr_html_())
    assert page.xpath("//th/text() | //td/text()") == [markup] * 51
    assert page.xpath("//p/text()") == [markup, "Showing 50 of 60 rows."]


def test_a_plot_has_a_labelled_bar_for_each_row():
    table = pa.table({"item": ["ёж", "$\\x$", None, "d"], "score": [2.5, float("-inf"), None, 1]})
    figure = Result(table, chart=Chart(("item",), "score", "score")).plot(top=3)
    [axes] = figure.axes
    assert [label.get_text() for label in axes.get_yticklabels()] == ["ёж", "$\\x$", "(no value)"]
    assert [bar.get_width() for bar in axes.patches] == [2.5, 0, 0]
    assert figure.get_suptitle() == "first 3 of 4 rows"
    assert figure._repr_png_().startswith(b"\x89PNG")


def test_saving_never_overwrites_a_source_or_the_corpus(run, target, write, tmp_path):
    text, sheet = write("texts/a.txt", "one two"), write("m.csv", "file,year\na,1914\n")
    assert run("import", target, text.parent, "--dry-run", "-o", text).exit_code == 2
    assert run("import", target, text, "--metadata", sheet, "-o", sheet).exit_code == 2
    assert run("import", target, text).exit_code == 0
    location = locate(target)
    for path in text, location.index_folder / "manifest.json", tmp_path / "store.duckdb":
        assert run("freq", target, "--format", "csv", "-o", path).exit_code == 2
    assert run("remove", target, "a", "-o", text).exit_code == 2
    with pytest.raises(UsageError, match="is a source of this corpus"):
        replace(MIXED, location=location).save(text)
    assert (text.read_text(), sheet.read_text()) == ("one two", "file,year\na,1914\n")
    older = write("freq.csv", "an older result")
    assert run("freq", target, "-o", older).exit_code == 0
    assert list(pandas.read_csv(older)["item"]) == ["one", "two"]


def test_a_pipe_that_closes_early_ends_quietly(run, write, tmp_path):
    run("import", tmp_path / "c.ordc", write("a.txt", "One word. " * 20_000))
    command = [sys.executable, "-m", "ordcorpus", "kwic", tmp_path / "c.ordc", "word"]
    with child_process(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"document")
        process.stdout.close()
        assert process.stderr.read() == b""
