"""Imports on a real Dask scheduler and worker processes, on loopback."""

import gzip
import json
import os
import pickle
from random import Random

import pytest

import ordcorpus
from ordcorpus.errors import StoreError
from ordcorpus.ingest import pipeline
from ordcorpus.ingest.parallel import scheduling
from ordcorpus.ingest.readers.reading import Sizes
from tests.support import oracle
from tests.support.dask_cluster import running_cluster
from tests.support.helpers import eaf, one_after_another, rows
from tests.support.waiting import PATIENCE

SIZES = Sizes(partition_tokens=500, block_bytes=2000, parallel_from_bytes=1 << 30)


@pytest.fixture(scope="module")
def client(tmp_path_factory):
    with running_cluster(tmp_path_factory.mktemp("dask")) as client:
        yield client


@pytest.fixture
def files(write):
    """Small files, large ones for a worker each, one to be spread in blocks, and a bad one."""
    random = Random(3)

    def vertical(name, documents):
        made = (oracle.random_document(random, f"{name}{n}", "cyrillic") for n in range(documents))
        return "".join(map(oracle.as_vertical, made))

    def prose(words, space, lines):
        return "".join(space.join(random.choices(words, k=7)) + "\n" for _ in range(lines))

    for number in range(6):
        write(f"in/ru{number}.txt", prose(["кошки", "спали", "дома", "."], " ", 9))
    write("in/ja.txt", prose(["猫が", "好きだ", "犬を", "見た。"], "", 200))
    write("in/talk.eaf", eaf({"Anna": one_after_another("ну вот", "да")}))
    write("in/a.vrt", vertical("a", 8))
    write("in/b.vrt.gz", gzip.compress(vertical("b", 8).encode()))
    write("in/bad.vrt", vertical("c", 8) + "</s>\n")
    return write("in/huge.vrt", vertical("d", 80)).parent


def imported(place, files, client=None):
    corpus = ordcorpus.open(place, create=True, client=client)
    report = corpus.add(files, columns=oracle.COLUMNS, sizes=SIZES)
    tables = {"token": "document, position", "documents": "id", "entries": "part_id, id"}
    stored = [
        rows(corpus.sql(f"SELECT * FROM {name} ORDER BY {by}")) for name, by in tables.items()
    ]
    return rows(report), stored, rows(corpus.freq(by="lemma"))


def test_the_corpus_equals_that_of_one_process(new_target, files, client, monkeypatch):
    report, *_ = alone = imported(new_target(), files)
    assert [status for _, status, _ in report] == ["refused"] + ["imported"] * 11
    # Workers are other processes, which this does not reach.
    for name in (
        "language.japanese.analyse",
        "ingest.readers.running_text.tokenise",
        "formats.tagged.lines.cut_lines",
    ):
        monkeypatch.setattr(f"ordcorpus.{name}", None)
    assert imported(new_target(), files, client) == alone


def arm_workers(client, marker, function):
    """The first worker to get through this function dies, with its work undelivered."""

    def arm():
        work = getattr(scheduling, function)

        def fatal(*arguments):
            outcome = work(*arguments)
            try:
                marker.touch(exist_ok=False)
            except FileExistsError:
                return outcome
            os._exit(1)

        setattr(scheduling, function, fatal)

    client.wait_for_workers(2, timeout=PATIENCE)
    client.run(arm)


@pytest.mark.slow
@pytest.mark.parametrize("function", ["read_large", "_opened"])
def test_a_worker_may_die_halfway(new_target, files, client, tmp_path, function):
    arm_workers(client, tmp_path / "died", function)
    assert imported(new_target(), files, client) == imported(new_target(), files)
    assert (tmp_path / "died").exists()


@pytest.mark.slow
def test_a_file_that_a_worker_cannot_see_stops_the_import(target, write, client, monkeypatch):
    corpus, plan = ordcorpus.open(target, create=True, client=client), pipeline.name_sources
    corpus.add(write("old.txt", "old"))
    seen, unseen = write("seen.txt", "new"), write("unseen.txt", "local")

    def plan_and_hide(*arguments):
        unseen.unlink()
        return plan(*arguments)

    monkeypatch.setattr(pipeline, "name_sources", plan_and_hide)
    with pytest.raises(StoreError, match=r"(?s)a worker on .*unseen\.txt.*shared storage"):
        corpus.add(seen, unseen)
    assert rows(corpus.freq(), "item") == ["old"]


def test_workers_are_not_told_the_password(postgresql_server, files, client, monkeypatch, tmp_path):
    import psycopg

    with psycopg.connect(postgresql_server + "postgres", autocommit=True) as connection:
        connection.execute("CREATE DATABASE guarded")
    url, sent, submit = postgresql_server.replace("@", ":sesame@") + "guarded", [], client.submit

    def recorded(work, *arguments, **options):
        sent.append(pickle.dumps((work, arguments, options)))
        return submit(work, *arguments, **options)

    monkeypatch.setattr(client, "submit", recorded)
    corpus = ordcorpus.open(url, create=True, client=client)
    corpus.add(files, columns=oracle.COLUMNS, sizes=SIZES)
    assert b"ru0.txt" in b"".join(sent)
    assert b"sesame" not in b"".join(sent)


def test_the_command_line_takes_an_address(tmp_path, write, client, run):
    place, file = tmp_path / "new.ordc", write("a.txt", "one two two")
    address = ["--cluster", client.scheduler.address, "--format=json"]
    for more in (["--dry-run"], []):
        [row] = json.loads(run("import", place, file, *address, *more).stdout)
        assert (row["status"], place.exists()) == ("imported", not more)
    assert rows(ordcorpus.open(place).freq(), "item", "frequency") == [("two", 2), ("one", 1)]
    assert all(path.is_file() for path in (place / "index").iterdir())
