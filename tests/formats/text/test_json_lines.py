"""JSON Lines: a document on each line."""

import gzip
import json
import random

import pytest

from tests.support.helpers import rows
from tests.support.text_helpers import JAPANESE, RUSSIAN, random_text, read


def lines(*objects, **options):
    return "".join(json.dumps(each, **options) + "\n" for each in objects)


def test_keys_become_fields_to_select_by(corpus, write):
    text = lines(
        {"id": "x", "text": "A cat.", "year": 2001, "at": "2001-05-06T07:08:09Z"},
        {"id": 12345678901234567890, "text": RUSSIAN, "year": 2010, "at": None},
        {"text": "A cat and a cat.", "year": 1999},
    )
    assert corpus.add(write("news.jsonl.gz", gzip.compress(text.encode()))).ok
    assert rows(corpus.documents(), "document", "language", "year") == [
        ("12345678901234567890", "ru", 2010),
        ("news#3", "en", 1999),
        ("x", None, 2001),
    ]
    assert len(corpus.where("year<2000").search("cat")) == 2
    assert len(corpus.where("at>=2001-05-06").search("cat")) == 1
    assert len(corpus.search('[lemma="гулять"]')) == 1


def test_html_in_a_text_is_not_counted(write):
    post = lines({"text": "Fish &amp; <b>chips</b><br />I <3 it"})
    assert read(write("a.jsonl", post)).document.text == "Fish & chips\nI <3 it"


def test_nested_keys_and_lists(write):
    record = {
        "metadata": {"url": "u", "Genre": "inner"},
        "Content": ["One.", "Two."],
        "genre": "outer",
        "user": {"name": "Ann", "verified": True},
        "tags": ["a", "b"],
        "links": [{"to": 1.50}, {"to": 2}],
    }
    document = read(write("a.jsonl", lines(record))).document
    assert document.text == "One.\nTwo."
    assert document.fields == {
        "url": "u",
        "genre": "outer",
        "metadata.genre": "inner",
        "user.name": "Ann",
        "user.verified": "true",
        "tags": "a; b",
        "links.to": "1.5; 2",
    }


def test_an_importer_file_names_other_keys(write):
    own = 'extends = "jsonl"\n[keys]\ntext = ["post.Words"]\nname = ["n"]\nfields = ["by"]'
    path = write("a.jsonl", lines({"post": {"words": "Hi."}, "n": "p1", "by": "Ann", "x": 1}))
    document = read(path, importer=write("own.toml", own)).document
    assert (document.text, document.row["name"], document.fields) == ("Hi.", "p1", {"by": "Ann"})


@pytest.mark.parametrize("name", ["a.jsonl", "a.NDJSON", "a.txt"])
@pytest.mark.parametrize(("encoding", "end"), [("utf-8-sig", "\r\n"), ("utf-16", "\r\n\r\n")])
def test_as_windows_saves_it(write, name, encoding, end):
    text = lines({"text": RUSSIAN}, {"text": JAPANESE}, ensure_ascii=False).replace("\n", end)
    assert [d.text for d in read(write(name, text, encoding)).documents] == [RUSSIAN, JAPANESE]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ('{"text": "cut', "not one whole JSON object on a line: Unterminated string"),
        ('["text"]', "must hold one object"),
        ('{"words": "a"}', "is here, but words"),
        ('{"text": "a", "b": ' + "[" * 5000, "nested too deep"),
        (json.dumps({"text": "a", **{f"k{n}": 1 for n in range(201)}}), "over 200 fields"),
    ],
    ids=range(5),
)
def test_a_bad_line_refuses_the_file(write, line, cause):
    refusal = read(write("a.jsonl", f'{{"text": "a"}}\n\n{line}\n')).refusal
    assert refusal.startswith("line 3: ")
    assert cause in refusal


def test_what_no_database_holds_is_replaced_and_reported(write):
    reading = read(write("a.jsonl", lines({"text": "a\0b \ud83d 👍"})))
    assert reading.document.text == "a\ufffdb \ufffd 👍"
    assert "line 1" in reading.notes


def test_an_empty_file_has_no_documents(corpus, write):
    assert rows(corpus.add(write("a.jsonl", "\n")), "message") == ["0 words in 0 documents"]


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("sizes", [{}, {"block_bytes": 900}])
def test_each_text_keeps_its_own_name_and_fields(write, seed, sizes):
    rng = random.Random(seed)
    texts = [random_text(rng, rng.choice(["latin", "cyrillic", "japanese"])) for _ in range(30)]
    records = [{"id": f"d{n}", "text": text, "n": n} for n, text in enumerate(texts)]
    documents = read(write("a.jsonl", lines(*records, ensure_ascii=False)), **sizes).documents
    found = {d.row["name"]: (d.text, d.fields["n"]) for d in documents}
    assert found == {f"d{n}": (text, str(n)) for n, text in enumerate(texts)}
