"""--drop-duplicates."""

import json
import random

import numpy as np
import pytest

from ordcorpus.errors import UsageError
from ordcorpus.ingest import deduplication
from ordcorpus.ingest.readers.reading import Sizes
from tests.support.helpers import rows


def texts(corpus):
    found = {}
    statement = "SELECT document, word FROM token ORDER BY document, position"
    for document, word in rows(corpus.sql(statement), "document", "word"):
        found[document] = f"{found.get(document, '')} {word}".lstrip()
    return found


def dropped(report):
    [totals] = rows(report.side("duplicates"), "documents", "sentences")
    return totals


def test_nothing_is_dropped_unasked(make_corpus):
    assert len(make_corpus("One. One.", "One. One.").search("one")) == 4


def test_documents_are_equal_by_their_tokens(corpus, write):
    own = ["Мой кот. Мой кот.", "Мои\u0306  кот.\r\nМой кот.\n", "мой кот. Мой кот.", "", ""]
    paths = [write(f"{number}.txt", text) for number, text in enumerate(own)]
    report = corpus.add(paths, drop_duplicates="documents")
    assert rows(report, "status") == ["imported", "skipped", "imported", "imported", "imported"]
    assert dropped(report) == (1, 0)
    assert rows(corpus.documents(), "document", "words") == [("0", 4), ("2", 4), ("3", 0), ("4", 0)]


def test_the_command_says_how_many(run, target, write):
    paths = [write("a.txt", "A cat. A dog. A cat."), write("b.txt", "A dog. A cat.")]
    done = run("import", target, *paths, "--drop-duplicates", "sentences")
    assert "Duplicates dropped: 1 document and 1 sentence." in done.stderr
    assert "1 file imported, 1 file skipped" in done.stderr


def test_earlier_imports_count_and_a_file_s_old_version_does_not(corpus, write):
    corpus.add(write("a.txt", "A cat. A dog."), write("b.txt", "A hen."))
    report = corpus.add(write("b.txt", "A hen. A dog. A cow."), drop_duplicates="sentences")
    assert dropped(report) == (0, 1)
    assert texts(corpus) == {"a": "A cat . A dog .", "b": "A hen . A cow ."}


def test_importing_again_brings_back_what_lost_its_original(corpus, write):
    first, *others = [write(f"{n}.txt", t) for n, t in enumerate(["Cat.", "Cat.", "Dog.\nCat."])]
    for _ in range(2):
        assert dropped(corpus.add(first, others, drop_duplicates="sentences")) == (1, 1)
        assert texts(corpus) == {"0": "Cat .", "2": "Dog ."}
    corpus.remove("0")
    corpus.add(others[1], drop_duplicates="sentences")
    assert texts(corpus) == {"2": "Dog . Cat ."}


def test_a_dry_run_counts_too(corpus, write):
    corpus.add(write("a.txt", "A cat."))
    report = corpus.add(write("b.txt", "A cat. A hen."), drop_duplicates="sentences", dry_run=True)
    assert (dropped(report), list(texts(corpus))) == ((0, 1), ["a"])


def test_a_refused_file_makes_nothing_a_duplicate(corpus, write):
    bad, good = write("a.jsonl", '{"text": "A cat."}\n{'), write("b.jsonl", '{"text": "A cat."}')
    corpus.add(bad, good, drop_duplicates="documents", sizes=Sizes(block_bytes=5))
    assert texts(corpus) == {"b": "A cat ."}


def test_speech_keeps_its_repetitions(corpus, write):
    speech = '<u who="A">\n<s>\nyes\n</s>\n<s>\nyes\n</s>\n</u>\n'
    paths = [write("a.vrt", speech), write("b.vrt", speech), write("c.txt", "yes")]
    report = corpus.add(paths, drop_duplicates="sentences")
    assert (dropped(report), len(corpus.search("yes"))) == ((0, 0), 5)
    assert "speech keeps its repetitions" in rows(report, "message")[0]


def test_regions_close_up(corpus, write):
    sentences = [f'<s n="{n}">\n<np>\n{w}\n</np>\nran\n</s>\n' for n, w in enumerate("aabab")]
    sentences.append('<s n="5">\n<np kind="last">\nc\n</np>\nran\n</s>\n')
    corpus.add(write("a.vrt", f"<p>\n{''.join(sentences)}</p>\n"), drop_duplicates="sentences")
    assert rows(corpus.search("<np/>").kwic(), "match") == ["a", "b", "c"]
    assert rows(corpus.search('<np kind="last"/>').kwic(), "match") == ["c"]
    assert rows(corpus.search('<s n="2"/>').kwic(), "match") == ["b ran"]
    assert rows(corpus.search("<p/>").kwic(), "match") == ["a ran b ran c ran"]


def test_an_importer_file_may_spare_short_sentences(corpus, write):
    own = write("own.toml", 'extends = "text"\n[duplicates]\ndrop = "sentences"\nfewest_words = 2')
    corpus.add(write("a.txt", "Yes. A cat. Yes. A cat."), importer=own)
    assert texts(corpus) == {"a": "Yes . A cat . Yes ."}


def test_a_wrong_choice_is_refused(corpus, write):
    with pytest.raises(UsageError, match='"documents" or "sentences"'):
        corpus.add(write("a.txt", "A cat."), drop_duplicates=True)


@pytest.mark.parametrize(
    "sizes", [Sizes(), Sizes(partition_tokens=50, block_bytes=1000, parallel_from_bytes=0)]
)
def test_against_plain_sets(corpus, write, sizes):
    rng = random.Random(3)
    expected, seen = {}, set()
    for file in "abc":
        lines = []
        for number in range(60):
            own = [" ".join(rng.choices("wxyz", k=rng.randint(1, 4))) for _ in range(2)]
            lines.append(json.dumps({"id": f"{file}{number}", "text": "\n".join(own)}))
            if new := [sentence for sentence in dict.fromkeys(own) if sentence not in seen]:
                expected[f"{file}{number}"] = " ".join(new)
            seen.update(own)
        write(f"{file}/{file}.jsonl", "\n".join(lines))
    folder = write("x", "").parent
    for call in (["a", "b"], ["c"]):
        corpus.add([folder / name for name in call], drop_duplicates="sentences", sizes=sizes)
    assert texts(corpus) == expected


def test_hashes_that_wait_on_disk_are_still_found(monkeypatch):
    monkeypatch.setattr(deduplication, "_MOST_IN_MEMORY", 30)
    rng, ours, plain = random.Random(1), deduplication._Seen(), set()
    for _ in range(50):
        numbers = [rng.randrange(400) for _ in range(rng.randrange(20))]
        expected = [n in plain or n in numbers[:place] for place, n in enumerate(numbers)]
        assert ours.repeats(np.array(numbers, np.uint64)).tolist() == expected
        plain.update(numbers)
