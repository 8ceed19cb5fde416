"""Whatever stops a change, the corpus is wholly as before or wholly as after, and works on.

ORDCORPUS_FAULTS sets how many random moments each test tries.
"""

import errno
import io
import multiprocessing
import os
import re
import shutil
import sys
import time
from contextlib import suppress
from random import Random

import psycopg
import pytest
import sqlalchemy as sa

import ordcorpus
from ordcorpus.errors import OrdcorpusError
from ordcorpus.ingest.pipeline import ImportRequest, import_files
from ordcorpus.ingest.readers.reading import Sizes
from ordcorpus.store import connect
from ordcorpus.store.location import Folder, locate
from ordcorpus.store.scrubbing import needs_scrubbing
from tests.support.helpers import one_after_another, rows, textgrid
from tests.support.stored_formats import restore
from tests.support.waiting import PATIENCE, join, received

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs fork and resource limits")

MOMENTS = int(os.environ.get("ORDCORPUS_FAULTS", "2"))
SIZES = Sizes(partition_tokens=3000, block_bytes=8000)
CHANGES = {
    "first import": lambda corpus, files: corpus.add(files / "old", sizes=SIZES),
    "import": lambda corpus, files: corpus.add(files / "more", sizes=SIZES),
    "replacement": lambda corpus, files: corpus.add(files / "new", replace=True, sizes=SIZES),
    "removal": lambda corpus, files: corpus.remove("text0", "text2", "speech"),
    "merge": lambda corpus, files: import_files(
        corpus._location,
        ImportRequest([files / "stale" / "speech.TextGrid"], author="anna", is_upload=True),
    ),
    "restore": lambda corpus, files: corpus.restore("speech", 1),
    "retag": lambda corpus, files: corpus.retag(corrections=files / "corrections.csv"),
    "move and prune": lambda corpus, files: corpus.add(files / "moved", prune=True),
    "sheet": lambda corpus, files: corpus.add(metadata=files / "sheet.csv"),
    "index": lambda corpus, files: corpus.freq(),
}


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder, random = tmp_path_factory.mktemp("files"), Random(1)
    for name, prefix in (("old", ""), ("new", ""), ("more", "more-")):
        (folder / name).mkdir()
        words = [f"{name}{number}" for number in range(300)]
        for number in range(3):
            text = " ".join(random.choices([*words, "."], k=2000))
            (folder / name / f"{prefix}text{number}.txt").write_text(text)
        speech = textgrid({"Ann": one_after_another(*random.choices(words, k=40))})
        (folder / name / f"{prefix}speech.TextGrid").write_text(speech)
    first, second = re.findall(r'"old\d+"', speech := (folder / "old/speech.TextGrid").read_text())[
        :2
    ]
    for name, label in (("corrected", first), ("stale", second)):
        (folder / name).mkdir()
        (folder / name / "speech.TextGrid").write_text(speech.replace(label, f'"{name}"', 1))
    (folder / "sheet.csv").write_text("document,year\ntext0,1999\nspeech,2009\n")
    (folder / "corrections.csv").write_text("form,lemma\nold1,first\nold2,second\n")
    (folder / "next.txt").write_text("afterwards")
    return folder


@pytest.fixture(scope="module")
def processes():
    context = multiprocessing.get_context("forkserver")
    libraries = ["alembic.command", "alembic.op", "duckdb_sqlalchemy", "filelock", "pandas"]
    context.set_forkserver_preload([__name__, "ordcorpus.ingest.pipeline", *libraries])
    return context


def change(name, target, files, cache, pipe, largest_file=None):
    """In a process of its own. It says when it starts, and then how it went."""
    import resource

    os.environ["ORDCORPUS_CACHE"] = cache
    if largest_file:
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    pipe.send("started")
    try:
        CHANGES[name](ordcorpus.Corpus(locate(target)), files)
    except OrdcorpusError as error:
        pipe.send(f"refused: {error}")
    else:
        pipe.send("done")


def contents(target):
    """By the index and by the store."""
    if locate(target).stamp() is None:
        return [[]] * 5
    corpus = ordcorpus.open(target)
    statement = "SELECT document, position, word, lemma FROM token ORDER BY 1, 2"
    versions = rows(corpus.history(), "document", "version", "action", "words")
    answers = (corpus.freq(), corpus.annotations(), corpus.documents(), corpus.sql(statement))
    return [*map(rows, answers), versions]


def is_scrubbed(target):
    with connect.transaction(locate(target)) as database:
        return not needs_scrubbing(database)


def moments(name, seconds):
    """One in each equal stretch of a change."""
    random = Random(name)
    return [(n + random.random()) / MOMENTS * seconds for n in range(MOMENTS)]


class Trials:
    def __init__(self, name, new_target, files, processes):
        self.name, self.new_target, self.files, self.processes = name, new_target, files, processes
        self.before = contents(self.prepared())
        target, process, pipe = self.started()
        start = time.monotonic()
        assert received(pipe, process) == "done"
        self.seconds = time.monotonic() - start
        join(process)
        self.after = contents(target)
        assert self.after != self.before or name == "index"

    def prepared(self):
        target = self.new_target()
        corpus = ordcorpus.Corpus(locate(target))
        if self.name == "move and prune":
            shutil.rmtree(self.files / "moved", ignore_errors=True)
            corpus.add(shutil.copytree(self.files / "old", self.files / "unmoved"), sizes=SIZES)
            moved = (self.files / "unmoved").rename(self.files / "moved")
            (moved / "text1.txt").replace(moved / "text0.txt")
        elif self.name != "first import":
            CHANGES["first import"](corpus, self.files)
        if self.name in ("merge", "restore"):
            corpus.add(self.files / "corrected")
        if self.name == "index":
            shutil.rmtree(locate(target).index_folder)
        return target

    def started(self, largest_file=None):
        target, (ours, theirs) = self.prepared(), self.processes.Pipe()
        cache = os.environ["ORDCORPUS_CACHE"]
        arguments = (self.name, target, self.files, cache, theirs, largest_file)
        process = self.processes.Process(target=change, args=arguments)
        process.start()
        theirs.close()
        assert received(ours, process) == "started"
        return target, process, ours

    def check(self, target, said=None):
        found = contents(target)
        assert found in ([self.after] if said == "done" else [self.before, self.after])
        if found == self.after and not (said or "").startswith("refused"):
            assert is_scrubbed(target)
        corpus = ordcorpus.Corpus(locate(target))
        assert corpus.add(self.files / "next.txt").ok
        assert is_scrubbed(target)
        assert len(corpus.search("afterwards")) == 1
        assert rows(corpus.verify(), "status") == ["ok", "ok"]


@pytest.fixture(scope="module", params=CHANGES)
def trials(request, new_target, files, processes):
    return Trials(request.param, new_target, files, processes)


def test_a_killed_change(trials):
    for moment in moments(trials.name, trials.seconds):
        target, process, _ = trials.started()
        time.sleep(moment)
        process.kill()
        join(process)
        trials.check(target)


def migrate(target, cache, pipe, largest_file):
    import resource

    os.environ["ORDCORPUS_CACHE"] = cache
    if largest_file:
        resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, largest_file))
    pipe.send("started")
    with suppress(OrdcorpusError):
        ordcorpus.open(target).sql("SELECT 1")


def progress_of_migration(target):
    """Read without migrating: the format, a new table, a dropped one, and some changed rows."""
    with connect._connect(locate(target), write=False) as database:
        tables = sa.inspect(database.connection).get_table_names()
        tiers = database.execute(sa.text("SELECT name FROM tiers")).scalars().all()
        return {
            connect._stored_format(database) != "0001",
            "versions" in tables,
            "speaker_fields" not in tables,
            "ordcorpus findings" not in tiers,
        }


def test_a_migration_that_is_killed_or_fills_the_disk(new_target, files, processes, monkeypatch):
    outcomes = []

    def run(seconds=None, largest_file=None):
        target, (ours, theirs) = new_target(), processes.Pipe()
        restore("0001-lived-in", target, monkeypatch, files)
        arguments = (target, os.environ["ORDCORPUS_CACHE"], theirs, largest_file)
        process = processes.Process(target=migrate, args=arguments)
        process.start()
        theirs.close()
        assert received(ours, process) == "started"
        start = time.monotonic()
        process.join(seconds or PATIENCE)
        taken = time.monotonic() - start
        process.kill()
        join(process)
        is_hindered = seconds or largest_file
        assert progress_of_migration(target) in ([{True}, {False}] if is_hindered else [{True}])
        outcomes.append(contents(target))
        assert outcomes[-1] == outcomes[0]
        assert rows(ordcorpus.open(target).verify(), "status") == ["ok", "ok"]
        assert progress_of_migration(target) == {True}
        return taken

    random = Random("migration")
    for moment in moments("migration", run()):
        run(seconds=moment)
        run(largest_file=int(2 ** random.uniform(7, 22)))
    assert len(outcomes[0][2]) == 6


def test_a_full_disk_or_a_lost_connection(trials):
    """A limit on a file's size stands in for a full disk."""
    random, outcomes = Random(trials.name), []
    for number, moment in enumerate(moments(trials.name, trials.seconds)):
        is_cut_off = number % 2 and not isinstance(locate(trials.new_target()), Folder)
        most = 100 if number == 0 else int(2 ** random.uniform(10, 22))
        target, process, pipe = trials.started(None if is_cut_off else most)
        if is_cut_off:
            time.sleep(moment)
            with psycopg.connect(target) as connection:
                connection.execute(
                    "SELECT pg_terminate_backend(pid) FROM pg_stat_activity "
                    "WHERE datname = current_database() AND pid <> pg_backend_pid()"
                )
        outcomes.append(received(pipe, process))
        join(process)
        trials.check(target, outcomes[-1])
    assert outcomes[0].startswith("refused")


def test_a_temporary_file_that_fails_when_it_is_flushed(target, files, monkeypatch):
    corpus = ordcorpus.open(target, create=True)
    corpus.add(files / "next.txt")

    class Full(io.BytesIO):
        def seek(self, *_):
            raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("tempfile.TemporaryFile", Full)
    with pytest.raises(OrdcorpusError, match=r"was not changed.*No space left"):
        corpus.add(files / "old", sizes=SIZES)
    assert rows(corpus.freq(), "item") == ["afterwards"]
