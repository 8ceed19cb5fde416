"""The benchmarks' own workings, at toy size. Nothing here asserts a time."""

import gzip
import time
from collections import Counter
from itertools import pairwise
from random import Random
from unittest.mock import Mock

import pytest
from click.testing import CliRunner

import ordcorpus
from benchmarks.features.questions import questions
from benchmarks.generator import write_generated
from benchmarks.peers import command, conc, jobs, targets
from benchmarks.peers.comparing import Pairing
from benchmarks.peers.drawing import Drawer
from benchmarks.peers.jobs import Job
from benchmarks.peers.ours import Ours
from benchmarks.peers.timing import EngineError, KeptTimings, Timing, Worker
from benchmarks.verticals import COLUMNS, END_MARK, read_vertical, token_line, write_vertical
from ordcorpus.analyses.framework.registry import every_analysis

TAG_PATTERNS = ["DT JJ NN VB DT NN IN DT NN", "DT NN VB IN DT JJ JJ NN", "NN IN NN VB DT NN IN NN"]


def toy_documents():
    chance = Random(0)

    def line(tag):
        rank = int(chance.paretovariate(0.4 if tag in ("NN", "JJ") else 2))
        word = tag.lower() + "".join("abcdefghij"[int(digit)] for digit in str(rank))
        return token_line(word, tag, word.upper())

    for number in range(30):
        sentences = [list(map(line, chance.choice(TAG_PATTERNS).split())) for _ in range(12)]
        yield ("news", "talk")[number % 2], sentences


@pytest.fixture
def folder(tmp_path):
    write_vertical(tmp_path / "english.vrt", toy_documents())
    return tmp_path


@pytest.fixture
def model(folder):
    return read_vertical(folder / "english.vrt")


def sentences_of(text, attribute):
    values = text.token_types[attribute].take(text.stream).to_pylist()
    return [" ".join(values[start:end]) for start, end in pairwise(text.edges)]


def test_a_vertical_reads_back_as_it_was_written(model):
    written = [sentence for _, sentences in toy_documents() for sentence in sentences]
    assert sentences_of(model, "word") == [
        " ".join(line.split("\t")[0] for line in sentence) for sentence in written
    ]
    assert model.genres == ["news", "talk"] * 15


def test_the_generator_follows_its_seed_packed_or_not(folder, model):
    for name, seed in (("a.vrt", 1), ("b.vrt.gz", 1), ("c.vrt", 2)):
        write_generated(folder / name, model, 5000, seed)
    first = (folder / "a.vrt").read_bytes()
    assert first == gzip.decompress((folder / "b.vrt.gz").read_bytes())
    assert first != (folder / "c.vrt").read_bytes()


def test_generated_text_keeps_the_grammar_and_outgrows_the_vocabulary(folder, model):
    write_generated(folder / "made.vrt", model, 30_000)
    made = read_vertical(folder / "made.vrt")
    assert 30_000 <= len(made.stream) + len(made.genres) < 30_200
    assert set(sentences_of(made, "pos")) == set(TAG_PATTERNS)
    assert len(made.token_types) > 2 * len(model.token_types)
    ends = (folder / "made.vrt").read_text(encoding="utf-8").count(f"{END_MARK}\n</s>\n</text>\n")
    assert ends == len(made.genres)


def test_a_sample_of_a_long_file_holds_only_its_own_tokens(folder, model):
    write_generated(folder / "made.vrt", model, 30_000)
    whole, sample = (read_vertical(folder / "made.vrt", most) for most in (None, 100_000))
    assert 0 < len(sample.stream) < len(whole.stream) / 2
    assert set(sentences_of(sample, "word")) <= set(sentences_of(whole, "word"))


def test_a_seed_draws_the_same_queries_evenly_from_every_group(model):
    drawn = Drawer(model, 1).searches(66)
    assert drawn == Drawer(model, 1).searches(66) != Drawer(model, 2).searches(66)
    assert list(Counter(task.group for task in drawn).values()) == [6] * 11


@pytest.mark.parametrize("seed", [1, 2])
def test_every_drawn_job_runs_and_most_searches_find_something(folder, model, seed):
    corpus = ordcorpus.open(folder / "toy.ordc", create=True)
    corpus.add(folder / "english.vrt", columns=COLUMNS)
    ours, drawer = Ours(folder / "toy.ordc"), Drawer(model, seed)
    tasks = [*drawer.searches(33), *drawer.pages(11), *drawer.counts()]
    answers = [ours.prepared(job)() for job in {a.ours for task in tasks for a in task.attempts}]
    assert sum(answer.startswith("0 ") for answer in answers) < len(answers) / 3


class Miscounter:
    """A peer that finds one hit whatever it is asked, or misbehaves on request."""

    name, needs = "CWB", "nothing"

    @staticmethod
    def version():
        return "0"

    @staticmethod
    def build_commands(vertical, folder):
        return []

    def __init__(self, folder):
        pass

    def prepared(self, job):
        def work():
            if job.query == "hang":
                time.sleep(600)
            if job.query == "fail":
                raise ValueError("no such query")
            return jobs.hits_answer(1)

        return work


@pytest.fixture
def run(folder, monkeypatch):
    monkeypatch.setattr(conc, "version", lambda: None)
    monkeypatch.setattr(command, "compile_package", lambda: None)

    def invoke(*sections):
        options = [str(folder), "--corpus", "generated", "--tokens", "5000", "--seed", "1"]
        options += ["--searches", "4", "--rows", *(f"--only={name}" for name in sections)]
        return CliRunner().invoke(command.main, options, catch_exceptions=False)

    return invoke


def test_without_peers_it_says_so_and_times_ours_alone(run, monkeypatch):
    for peer in command.PEERS:
        monkeypatch.setattr(peer, "version", lambda: None)
    result = run("import", "disk", "searches", "growth")
    assert result.exit_code == 0
    for expected in ("CWB was not found", "Manatee was not found", "conc was not found"):
        assert expected in result.stdout
    assert result.stdout.count(" hits | ") == 4
    assert "bytes a token" in result.stdout
    assert "× faster" not in result.stdout


def test_a_disagreement_in_counts_is_reported_and_fails_the_run(run, monkeypatch):
    monkeypatch.setattr(command, "PEERS", (Miscounter,))
    result = run("searches")
    assert result.exit_code == 1
    assert "CWB has 1 hits, and ordcorpus" in result.stdout
    assert "all agree | **missed**" in result.stdout


def test_a_peer_that_overruns_is_a_lower_bound_and_one_that_fails_is_no_time(tmp_path):
    worker = Worker(Miscounter, tmp_path)
    assert worker.timed(Job("search", "hang"), 0.05) == Timing(0.05, None)
    with pytest.raises(EngineError, match="CWB failed: no such query"):
        worker.timed(Job("search", "fail"), 60)


def test_peers_times_are_used_again_only_on_request(tmp_path):
    def seconds(now, reuse):
        kept = KeptTimings(tmp_path / "kept.json", reuse=reuse)
        return kept.get("job", lambda: Timing(now, "")).seconds

    assert [seconds(1, True), seconds(2, True), seconds(3, False), seconds(4, True)] == [1, 1, 3, 3]


def pairing(their_ms, our_ms, answer=""):
    return Pairing("CWB", Timing(their_ms / 1000, answer), Timing(our_ms / 1000, ""), "collocates")


@pytest.mark.parametrize(
    ("judge", "pairings", "met"),
    [
        (targets.searches, [(40, 10), (640, 10), (1, 1.9)], [True, True, True]),
        (targets.searches, [(40, 10), (490, 10), (1, 2.1)], [False, True, False]),
        (targets.searches, [(20, 11), (1000, 1)], [True, False]),
        (targets.pages, [(1, 1.9), (30, 29)], [True]),
        (targets.pages, [(1, 2.1)], [False]),
        (targets.counts, [(290, 10), (1, 1.5)], [False, True]),
        (targets.counts, [(290, 10, None)], [None]),
        (targets.counts, [(310, 10, None)], [True]),
    ],
)
def test_verdicts(judge, pairings, met):
    assert [verdict.met for verdict in judge([pairing(*own) for own in pairings])] == met


def test_every_analysis_has_a_question_to_time():
    assert questions(Mock()).keys() == {a.command for a in every_analysis().values()}
