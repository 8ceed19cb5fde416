"""With next to no memory, counts go through files and in pieces, and come out the same."""

import tempfile

import pytest

import ordcorpus
from ordcorpus.analyses.counting import spill
from ordcorpus.analyses.dictionary import sequence_ranking
from ordcorpus.errors import StoreError
from ordcorpus.store.location import locate
from ordcorpus.util.resources import Resources
from tests.support import counting, oracle
from tests.support.helpers import rows


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    folder = tmp_path_factory.mktemp("files")
    return folder / "c.ordc", counting.fill(folder / "c.ordc", folder)


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    return tmp_path


def cramped(place, memory=12_000):
    return ordcorpus.Corpus(locate(place), Resources(memory))


@pytest.mark.parametrize("memory", [12_000, 90_000])
@pytest.mark.parametrize("name", counting.ANALYSES)
def test_a_small_budget_changes_no_answer(world, scratch, name, memory):
    expected = counting.answer(name, ordcorpus.open(world[0]))
    assert counting.answer(name, cramped(world[0], memory)) == counting.about(expected)
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("length", [1, 2, 3, 18])
def test_ngrams_merged_from_files_equal_the_oracles(world, scratch, monkeypatch, length):
    place, tokens = world
    opened, read = [], spill._Filed.read
    monkeypatch.setattr(spill._Filed, "read", lambda *own: opened.append(own) or read(*own))
    counts = oracle.ngrams(tokens, length=length, boundary="turn", skip_marks=True)
    listed = sorted(counts.items(), key=lambda item: (-item[1], item[0]))
    found = cramped(place, 3_000).ngrams(length=length, boundary="turn", skip_marks=True)
    assert rows(found) == [(oracle.phrase(words), n) for words, n in listed]
    assert opened


@pytest.mark.parametrize("measure", ["log_dice", "mi", "log_likelihood", "frequency"])
def test_rare_runs_that_were_set_aside_can_still_win(world, monkeypatch, measure):
    hits = ordcorpus.open(world[0]).search("вот")
    every = hits.sequences(raw=True, measure=measure)
    monkeypatch.setattr(sequence_ranking, "_CANDIDATES", 1)
    for limit in (1, 4, 30):
        first = hits.sequences(raw=True, measure=measure, limit=limit)
        assert (rows(first), first.total) == (rows(every)[:limit], len(every))


@pytest.mark.parametrize("ties", ["in_order", "mean"])
@pytest.mark.parametrize("per", [None, "speaker"])
def test_a_limit_gives_the_head_of_the_whole_list(world, scratch, ties, per):
    corpus = cramped(world[0])
    for subject in (corpus, corpus.where(speaker="B"), corpus.search('"ну" []')):
        options = {"by": "word", "per": per, "ties": ties, "min_frequency": 2}
        every = subject.freq(**options)
        for limit in (0, 1, 3, 7, 64, 65):
            first = subject.freq(**options, limit=limit)
            assert (rows(first), first.total) == (rows(every)[:limit], len(every))


def test_a_folder_that_cannot_be_written_is_named(world, tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "gone"))
    with pytest.raises(StoreError, match=r"cannot use the folder .*gone.*TMPDIR"):
        cramped(world[0]).ngrams()
