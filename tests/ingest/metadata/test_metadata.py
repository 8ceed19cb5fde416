"""Matching sheets with documents and speakers, and keeping what they say."""

import random
import re
from datetime import date
from pathlib import Path

import pytest

from ordcorpus.errors import SourceError, UsageError
from ordcorpus.index.catalogue import Appearances
from ordcorpus.ingest.metadata.row_matching import match_documents, match_speakers
from tests.support.helpers import eaf, rows


@pytest.fixture
def documents(write):
    def match(text, *names):
        files = {name: [Path("/texts") / f"{name}.txt"] for name in names}
        return match_documents(write("sheet.csv", text), None, files, ())

    return match


@pytest.fixture
def speakers(write):
    return lambda text, *pairs: match_speakers(write("sheet.csv", text), None, pairs)


def recording(*codes):
    """Each speaker says two words."""
    tiers = {code: [(number, number + 1, "ну вот")] for number, code in enumerate(codes)}
    return eaf(tiers, {code: code for code in codes})


@pytest.mark.parametrize("key", ["Kokoro", "kokoro.TXT", "texts\\kokoro.txt", "./kokoro"])
def test_a_row_may_name_a_document_or_its_file(documents, key):
    assert documents(f"Work,year\n{key},1914\n", "kokoro").values == {("kokoro", "year"): "1914"}


def test_rows_and_documents_that_match_nothing_are_reported(documents):
    matched = documents("file,year\na,1\n\nlost,2\n,3\n", "a", "b")
    assert matched.unmatched == [(4, "lost"), (5, "")]
    assert "lost (line 4)" in matched.message
    assert "no row for b" in matched.message


def test_codes_that_a_spreadsheet_turned_into_numbers_still_match(documents, speakers):
    assert documents("file,year\n7,1914\n", "007").values == {("007", "year"): "1914"}
    assert speakers("code,age\n7.0,41\n", ("a", "007")).values == {("007", "*", "age"): "41"}
    assert documents("file,year\n7,1914\n", "007", "07").unmatched == [(2, "7")]


def test_a_column_of_numbers_is_not_taken_for_the_speakers_codes(speakers):
    matched = speakers("speaker,children\nS8,1\nS9,2\n", ("a", "1"), ("a", "2"))
    assert matched.unmatched == [(2, "S8"), (3, "S9")]


def test_repeated_rows_must_agree(speakers):
    matched = speakers("speaker,sex,age\nS1,F,\ns1,f,41\n", ("a", "S1"))
    assert matched.values == {("S1", "*", "sex"): "F", ("S1", "*", "age"): "41"}
    with pytest.raises(SourceError, match="line 3: S1 has two rows, and sex is F or M"):
        speakers("speaker,sex\nS1,F\nS1,M\n", ("a", "S1"))


def test_the_report_says_what_kept_a_column_from_being_typed(documents):
    text = "file,age,day,sex\na,41,21.03.09,F\nb,about 30,22.03.09,n/a\nc,29,23.03.09,M\n"
    message = documents(text, "a", "b", "c").message
    assert 'age stays text: "about 30" (line 3) is not a number' in message
    assert 'day stays text: "21.03.09" (line 2) does not say its century' in message
    assert "sex: took n/a as missing" in message


def test_a_row_of_units_does_not_make_numbers_text(documents):
    assert documents("file;length\n;min\na;1,5\n", "a").values == {("a", "length"): "1.5"}


def test_a_speaker_sheet_may_list_files_or_count_them(speakers):
    listed = speakers('speaker,files,age\nM1,"a.eaf, b.wav",41\n', ("a", "M1"), ("b", "M1"))
    assert listed.values == {("M1", "a", "age"): "41", ("M1", "b", "age"): "41"}
    counted = speakers("speaker,episodes\nM1,2\n", ("a", "M1"))
    assert counted.values == {("M1", "*", "episodes"): "2"}


def test_patterns_find_what_a_regular_expression_finds():
    generator = random.Random(2)

    def word(letters):
        return "".join(generator.choices(letters, k=generator.randint(1, 4)))

    pairs = [(word("aбБ?["), word("X")) for _ in range(200)]
    appearances = Appearances(pairs)
    for _ in range(300):
        pattern, code = word("aб?[**"), word("X")
        regex = re.compile(".*".join(map(re.escape, pattern.split("*"))), re.IGNORECASE)
        expected = [
            n for n, (name, who) in enumerate(pairs) if who == code and regex.fullmatch(name)
        ]
        assert sorted(appearances.rows(code, pattern)) == expected


def test_a_documents_values_through_its_life(corpus, write):
    a, b = write("a.txt", "one two"), write("b.txt", "three")
    corpus.add(a, b)

    def described():
        return rows(corpus.documents(), "document", "year", "day")

    sheet = write("m.csv", "file;Year;Day\na;1914;21.03.2009\nb;1915;\nc;1;\n")
    assert rows(corpus.add(metadata=sheet).side("unmatched"), "line", "key") == [(4, "c")]
    assert described() == [("a", 1914, date(2009, 3, 21)), ("b", 1915, None)]

    corpus.add(metadata=write("m.csv", "file;Year;Day\na;1920;\nb;1915;22.03.2009\n"))
    corpus.add(write("a.txt", "one two corrected"))
    assert described() == [("a", 1920, None), ("b", 1915, date(2009, 3, 22))]

    assert not corpus.add(metadata=write("m.csv", "file;Year\na;1\na;2\n")).ok
    corpus.remove("a")
    corpus.add(a)
    assert described() == [("a", None, None), ("b", 1915, date(2009, 3, 22))]
    stored = corpus.sql("SELECT number, date FROM document_fields ORDER BY field")
    assert rows(stored) == [(None, date(2009, 3, 22)), (1915, None)]


def test_local_codes_and_a_field_that_documents_and_speakers_share(corpus, write):
    files = [write(f"{name}.eaf", recording("S1", "M1")) for name in ("d1", "d1-2", "d2")]
    people = "speaker,document,age,town\nS1,,50,Tver\nM1,*,20,\nM1,D1*,30,\nM1,d1.eaf,40,\n"
    corpus.add(
        files, speakers=write("s.csv", people), metadata=write("m.csv", "file,town\nd2,Tver\n")
    )
    for age, document in (20, "d2"), (30, "d1-2"), (40, "d1"):
        assert rows(corpus.where(age=age).documents(), "document", "words") == [(document, 2)]
    with pytest.raises(UsageError, match=r"document\.town or speaker\.town"):
        corpus.where(town="Tver")
    assert rows(corpus.where("speaker.town=tver").documents(), "words") == [2, 2, 2]
    assert rows(corpus.where("document.town=tver").documents(), "words") == [4]


def test_a_speakers_row_waits_for_the_recording_and_can_be_corrected(corpus, write):
    corpus.add(speakers=write("s.csv", "speaker,age,sex\ns1,41,F\n2,29,f\n"))
    corpus.add(write("a.eaf", recording("S1", "02")))
    assert rows(corpus.search("ну").count(per="sex"), "sex", "hits") == [("F", 2)]
    corpus.add(speakers=write("more.csv", "speaker,age\ns1,\n2,30\n"))
    listed = rows(corpus.info().side("speakers"), "speaker", "age", "sex")
    assert listed == [("02", 30, "f"), ("S1", None, "F")]
