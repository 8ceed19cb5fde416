"""Whole documents as rows, and splits in which every set has every genre."""

import json
import random
from collections import Counter

import pyarrow.parquet as pq
import pytest

import ordcorpus
from ordcorpus.errors import UsageError
from ordcorpus.export.datasets import units
from tests.support.helpers import eaf


@pytest.fixture
def corpus(tmp_path):
    return ordcorpus.open(tmp_path / "c.ordc", create=True)


def exported(subject, folder, **options):
    subject.export(folder, to="parquet", unit="documents", **options)
    return {path.stem: pq.read_table(path).to_pylist() for path in folder.glob("*.parquet")}


def test_a_document_is_a_row(corpus, write, tmp_path, monkeypatch):
    monkeypatch.setattr(units, "PIECE_TOKENS", 5)
    tiers = {
        "Ann": [(0, 1, "we went [laugh] home"), (4, 5, "it rained")],
        "Bob": [(2, 3, "so did we")],
    }
    corpus.add(write("talk.eaf", eaf(tiers, {"Ann": "Ann", "Bob": "Bob"})))
    corpus.add([{"id": "story", "text": "It rained. We stayed in.", "year": 2009}])
    story, talk = exported(corpus, tmp_path / "all")["documents"]
    assert (story["text"], story["words"], story["year"]) == ("It rained.\nWe stayed in.", 5, 2009)
    assert (talk["id"], talk["text"]) == ("talk", "we went home\nso did we\nit rained")
    [anns] = exported(corpus.where(speaker="Ann"), tmp_path / "ann")["documents"]
    assert (anns["raw_text"], anns["words"]) == ("we went [laugh] home\nit rained", 5)
    assert exported(corpus.search("stayed"), tmp_path / "hits")["documents"] == [story]
    corpus.export(tmp_path / "lines", to="text", unit="documents")
    assert (tmp_path / "lines" / "corpus.txt").read_text("utf-8").splitlines() == [
        "It rained. We stayed in.",
        "we went home so did we it rained",
    ]


@pytest.mark.parametrize("seed", range(3))
def test_every_set_has_every_genre(corpus, tmp_path, seed):
    chance = random.Random(seed)
    sizes = {f"g{number}": chance.randint(10, 30) for number in range(15)} | {"rare": 2}
    corpus.add(
        {"text": "word " * chance.randint(5, 15), "genre": genre}
        for genre, size in sizes.items()
        for _ in range(size)
    )
    sets = exported(corpus, tmp_path / "out", split="80/10/10", stratify="genre", seed=seed)
    words = {name: Counter() for name in sets}
    for name, rows in sets.items():
        for row in rows:
            words[name][row["genre"]] += row["words"]
    assert {name: len(genres) for name, genres in words.items()} == {
        "train": 16,
        "dev": 15,
        "test": 16,
    }
    assert len({row["id"] for rows in sets.values() for row in rows}) == sum(sizes.values())
    for genre in list(sizes)[:-1]:
        assert 0.7 < words["train"][genre] / sum(of_set[genre] for of_set in words.values()) < 0.9
    manifest = json.loads((tmp_path / "out" / "manifest.json").read_bytes())
    assert "Not every set has 1 value of genre" in " ".join(manifest["notes"])


def test_a_speaker_stays_in_one_set_of_a_stratified_split(corpus, tmp_path):
    corpus.add([{"text": "so it is", "author": n // 2, "genre": n // 2 % 3} for n in range(60)])
    sets = exported(corpus, tmp_path / "out", split="80/20", split_by="author", stratify="genre")
    assert not {row["author"] for row in sets["train"]} & {row["author"] for row in sets["test"]}
    assert Counter(row["genre"] for row in sets["test"]) == {0: 4, 1: 4, 2: 4}


def test_a_cell_is_measured_as_excel_does(corpus, tmp_path):
    corpus.add([{"text": "\U00020b9f " * 11_000}], lang="xx")
    with pytest.raises(UsageError, match="32,999 characters as Excel counts"):
        corpus.export(tmp_path / "out", to="xlsx", unit="documents")
