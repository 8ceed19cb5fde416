"""One frequency list, saved in many ways, reads the same through every command that takes it."""

import csv
import io

import openpyxl
import pytest

import ordcorpus
from ordcorpus.formats.tables.frequency_list import read_frequency_list
from tests.support.helpers import rows

COUNTS = {"the": 12_000, '"': 1200, "of": 250, '"so': 37, "total": 4, "café": 2, 'so"': 1}
TOKENS, TYPES = 13_494, 7


def lines(pattern, thousands=""):
    spelled = [(word, f"{count:,}".replace(",", thousands)) for word, count in COUNTS.items()]
    return "".join(
        pattern.format(word, count, n) + "\n" for n, (word, count) in enumerate(spelled, 1)
    )


def from_excel(delimiter, thousands):
    text = io.StringIO()
    spelled = [line.split("\t") for line in lines("{}\t{}", thousands).splitlines()]
    csv.writer(text, delimiter=delimiter).writerows([("Word", "Frequency"), *spelled])
    return text.getvalue()


SAVED = {
    "plain.tsv": "word\tfrequency\n" + lines("{}\t{}"),
    "commas.tsv": "word\tfreq\n" + lines("{}\t{}", ","),
    "points.tsv": "Wort\tFreq.\n" + lines("{}\t{}", "."),
    "spaces.tsv": "Слово\tЧастотность\n" + lines("{}\t{}", "\u00a0"),
    "no_header.tsv": lines("{}\t{}", ","),
    "titled.tsv": "My list, 2024\n\nword\tcount\n" + lines("{}\t{}", ",") + "Total\t13,494\n",
    "total_first.tsv": "Total tokens\t13494\n" + lines("{}\t{}"),
    "antconc.txt": "#Word Types: 7\n#Word Tokens: 13494\n" + lines("{2}\t{1}\t{0}\t"),
    "blanks.txt": lines("{} {}"),
    "uniq.txt": lines("{1:>7} {0}"),
    "english.csv": from_excel(",", ","),
    "german.csv": from_excel(";", "."),
    "declared.csv": "sep=;\r\n" + from_excel(";", " "),
    "unicode.txt": from_excel("\t", ","),
    "zipfr.tfl": "k\tf\ttype\n" + lines("{2}\t{1}\t{0}"),
    "workbook.xlsx": None,
}


@pytest.fixture(params=SAVED)
def path(request, write, tmp_path):
    if text := SAVED[name := request.param]:
        return write(name, text, "utf-16" if name == "unicode.txt" else "utf-8")
    book = openpyxl.Workbook()
    for row in ["My list"], ["Word", "Occurrences"], *COUNTS.items(), [None, TOKENS]:
        book.active.append(row)
    book.save(tmp_path / name)
    return tmp_path / name


def test_as_a_reference_for_keywords(path):
    listed = read_frequency_list(path)
    assert (dict(zip(listed.items, listed.counts, strict=True)), listed.size) == (COUNTS, TOKENS)


def test_as_a_table(path):
    table = ordcorpus.table(path)
    columns = table.to_arrow().to_pydict().values()
    assert list(COUNTS) in columns and list(COUNTS.values()) in columns
    assert rows(table.vocabulary(), "tokens", "types") == [(TOKENS, TYPES)]
    assert rows(table.spectrum(), "m", "Vm") == [(count, 1) for count in sorted(COUNTS.values())]
    clean = ordcorpus.table({"word": list(COUNTS), "frequency": list(COUNTS.values())})
    assert table.utility().to_arrow() == clean.utility().to_arrow()
    assert rows(table.fit("zipf-mandelbrot"), "X2") == rows(clean.fit("zipf-mandelbrot"), "X2")


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        ("8.167 1.492 2", [8.167, 1.492, 2]),
        ("3,125 0,5 2", [3.125, 0.5, 2]),
        ("6.000 3", [6000, 3]),
    ],
)
def test_relative_frequencies_are_not_taken_for_thousands(write, cells, numbers):
    text = "letter;frequency\n" + "".join(f"x;{cell}\n" for cell in cells.split())
    assert rows(ordcorpus.table(write("a.csv", text)), "frequency") == numbers


@pytest.mark.parametrize("text", ["n,9,1\na,2,3\nb,1,0\n", "a,5,0\nb,4,0\nTotal Eclipse,3,1\n"])
def test_a_name_that_looks_like_a_total_is_kept(write, text):
    assert len(ordcorpus.table(write("a.csv", "name,x,y\n" + text))) == 3


def test_a_remark_under_a_list_is_no_word(write):
    listed = read_frequency_list(write("a.csv", "word,freq\nthe,6\nof,1\nEnd of list\n"))
    assert (listed.items, listed.size) == (["the", "of"], 7)


def test_numbers_as_programs_write_them_may_have_gaps(write):
    table = ordcorpus.table(write("a.csv", "x,y\n1,.5\n2,NA\n3,2.\n4,1e-5\n5,#DIV/0!\n"))
    assert rows(table, "y") == [0.5, None, 2, 1e-5, None]


def test_a_first_row_without_its_number_is_no_title(write):
    table = ordcorpus.table(write("a.tsv", "the\tNA\nof\t30\nin\t1\n"))
    assert rows(table, "column_1", "column_2") == [("the", None), ("of", 30), ("in", 1)]
