"""`verify` finds damage, and `copy` loses nothing."""

import os
from itertools import pairwise

import pytest
import sqlalchemy as sa

import ordcorpus
from ordcorpus.errors import StoreError, UsageError
from ordcorpus.ingest.readers.reading import Sizes
from ordcorpus.store.connect import transaction
from ordcorpus.store.location import locate
from tests.support.helpers import one_after_another, rows, stored_rows, textgrid
from tests.support.paths import ROOT

SOUND = [("store", "ok"), ("index", "ok")]


def verdicts(corpus):
    return rows(corpus.verify(), "checked", "status")


def meddle(target, statement):
    with transaction(locate(target), write=True) as database:
        database.execute(sa.text(statement))


@pytest.fixture
def small(corpus, write):
    speech = textgrid({"Ann": one_after_another("ну вот", "да")})
    corpus.add(write("a.TextGrid", speech), write("b.txt", "One two. Three."))
    return corpus


@pytest.mark.slow
def test_a_copy_has_every_row_and_goes_back_again(new_target, tmp_path, write, monkeypatch):
    monkeypatch.setattr("ordcorpus.store.copying._TOKENS_AT_A_TIME", 300)
    monkeypatch.setattr("ordcorpus.store.copying._FILE_BYTES_AT_A_TIME", 3000)
    places = [tmp_path / "first.ordc", new_target(), tmp_path / "last.ordc"]
    corpus = ordcorpus.open(places[0], create=True)
    sizes = Sizes(partition_tokens=500, block_bytes=2000)
    for folder in sorted((ROOT / "sample_data").glob("[a-z]*/")):
        corpus.add(folder, importer="ord" if folder.name == "ord" else None, sizes=sizes)
    parsed = "# text = Cats\n1\tCats\tcat\tNOUN\tNNS\t_\t0\troot\t_\t_\n\n"
    corpus.add(write("t.conllu", parsed), metadata=write("m.csv", "document,date\nt,1867-02-09\n"))
    corpus.remove(rows(corpus.documents(), "document")[1])
    before = stored_rows(places[0])
    assert len(before["parts"]) > 2
    assert before["file_pieces"]
    for source, target in pairwise(places):
        report = ordcorpus.open(source).copy(target)
        assert dict(rows(report)) == {name: len(own) for name, own in before.items()}
        assert stored_rows(target) == before
        assert list(ordcorpus.open(target).freq()) == list(corpus.freq())
    assert [verdicts(ordcorpus.open(place)) for place in places] == [SOUND] * 3


def test_a_copy_takes_corrections(small, tmp_path, write):
    small.copy(tmp_path / "copy.ordc")
    copy = ordcorpus.open(tmp_path / "copy.ordc")
    assert rows(copy.add(write("b.txt", "Four.")), "status") == ["replaced"]
    assert [len(own.search("four")) for own in (small, copy)] == [0, 1]


def test_a_copy_overwrites_nothing(small, target, new_target, write):
    other = new_target()
    ordcorpus.open(other, create=True).add(write("c.txt", "mine"))
    for taken in (target, other, write("own/notes.txt", "mine").parent):
        with pytest.raises(UsageError, match=r"already|is not a corpus"):
            small.copy(taken)
    with pytest.raises(UsageError, match="whole corpus"):
        small.where(document="b").copy(new_target())
    assert rows(ordcorpus.open(other).freq(), "item") == ["mine"]


def test_an_empty_corpus_is_copied_and_verified(corpus, tmp_path):
    corpus.copy(tmp_path / "copy.ordc")
    assert verdicts(corpus) == verdicts(ordcorpus.open(tmp_path / "copy.ordc")) == SOUND


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        (
            "DELETE FROM sentences WHERE number = 1 AND speaker IS NULL",
            "tokens in b is 3, and was 5",
        ),
        ("DELETE FROM entries WHERE word = 'two'", "lost some of its entries"),
        ("DELETE FROM annotations WHERE value = 'да'", "annotations in a is 1, and was 2"),
        ("DELETE FROM file_pieces", "copy of a.TextGrid is not the file"),
        ("UPDATE sentences SET document_id = 9 WHERE speaker IS NULL", "2 rows whose document_id"),
        ("UPDATE documents SET name = 'a'", "documents.name is repeated: a"),
    ],
)
def test_a_damaged_store_is_reported(small, target, run, statement, message):
    index = {path.name for path in locate(target).index_folder.iterdir()}
    meddle(target, statement)
    outcome = run("verify", target)
    assert (outcome.exit_code, message in outcome.stdout) == (1, True), outcome.stdout
    assert {path.name for path in locate(target).index_folder.iterdir()} == index


def test_an_index_is_not_built_from_a_store_that_lost_words(small, target, tmp_path):
    meddle(target, "DELETE FROM entries WHERE word = 'two'")
    with pytest.raises(StoreError, match="damaged"):
        ordcorpus.open(target, index=tmp_path / "new").freq()


def test_an_index_that_differs_from_the_store_is_rebuilt(small, target):
    meddle(target, "UPDATE entries SET word = 'too', lc = 'too' WHERE word = 'two'")
    assert verdicts(small) == [("store", "ok"), ("index", "rebuilt")]
    assert (len(small.search("too")), verdicts(small)) == (1, SOUND)


def test_damage_that_leaves_size_and_time_alone_is_found(small, target):
    [path] = (p for p in locate(target).index_folder.glob("*.arrow") if b"Three" in p.read_bytes())
    stat = path.stat()
    path.write_bytes(path.read_bytes().replace(b"Three", b"Tyree"))
    os.utime(path, ns=(stat.st_atime_ns, stat.st_mtime_ns))
    assert verdicts(small) == [("store", "ok"), ("index", "rebuilt")]
    assert len(small.search('"Three"')) == 1
