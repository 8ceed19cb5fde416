"""Progress on a real terminal, and Ctrl-C typed into it."""

import os
import select
import shutil
import sys
import time
from contextlib import suppress

import psutil
import pytest

import ordcorpus
from ordcorpus.ingest.readers.reading import Sizes
from tests.support.helpers import rows

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs a pseudo-terminal")

# The command stalls after one call of a function, so that Ctrl-C always finds it there.
COMMAND = """
import fcntl, pkgutil, signal, sys, termios, time
from ordcorpus.cli.main import main

fcntl.ioctl(0, termios.TIOCSCTTY)
# Tests that run as a background job inherit an ignored Ctrl-C.
signal.signal(signal.SIGINT, signal.default_int_handler)
owner, _, name = sys.argv.pop(1).rpartition(".")
owner = pkgutil.resolve_name("ordcorpus." + owner)
work = getattr(owner, name)

def stalling(*arguments):
    outcome = work(*arguments)
    time.sleep(0.3)
    print("stalled", flush=True)
    time.sleep(2 if name == "_publish" else 60)
    return outcome

setattr(owner, name, stalling)
main()
"""


@pytest.fixture
def interrupted(tmp_path):
    """Runs a command until it stalls, and types Ctrl-C: its exit status, and what it showed."""
    temporary = tmp_path / "temporary"
    temporary.mkdir()

    def run(function, *words):
        ours, theirs = os.openpty()
        process = psutil.Popen(
            [sys.executable, "-c", COMMAND, function, *map(str, words)],
            **dict.fromkeys(("stdin", "stdout", "stderr"), theirs),
            env={**os.environ, "TERM": "xterm", "TMPDIR": str(temporary)},
            start_new_session=True,
        )
        os.close(theirs)
        shown, family, deadline = b"", [], time.monotonic() + 50
        # Reading fails once the last process has let go of the terminal.
        with suppress(OSError):
            while select.select([ours], [], [], max(deadline - time.monotonic(), 0))[0]:
                if not (more := os.read(ours, 4096)):
                    break
                shown += more
                if b"stalled" in shown and not family:
                    family = [process, *process.children(recursive=True)]
                    os.write(ours, b"\x03")
        status = process.wait(10)
        os.close(ours)
        screen = shown.decode()
        assert family, screen
        assert not [member for member in family if is_alive(member)]
        assert "Traceback" not in screen
        assert "Warning" not in screen
        assert screen.rfind("\x1b[?25h") > screen.rfind("\x1b[?25l"), "the cursor stays hidden"
        assert not list(temporary.iterdir())
        return status, screen

    return run


def is_alive(process):
    with suppress(psutil.NoSuchProcess, psutil.TimeoutExpired):
        process.wait(0.5)
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def contents(folder):
    return sorted(path.name for path in folder.rglob("*"))


@pytest.mark.parametrize(
    ("function", "bar"),
    [
        ("ingest.parallel.workers.Workers._start", "Comparing"),
        ("ingest.readers.reading._spool", "Comparing"),
        ("ingest.loading.Loader._add", "Importing"),
        ("index.building.IndexBuilder.finish", "Indexing"),
    ],
)
def test_a_stopped_import_leaves_the_corpus_as_it_was(
    target, write, tmp_path, interrupted, function, bar
):
    index = tmp_path / "index"
    corpus = ordcorpus.open(target, create=True, index=index)
    corpus.add(write("a.txt", "old"))
    before, huge = contents(index), write("a.txt", "A new line of text.\n" * 250_000)
    status, screen = interrupted(function, "import", target, huge, "--index", index)
    assert (status, bar in screen, contents(index)) == (130, True, before)
    assert rows(corpus.freq(), "item") == rows(corpus.sql("SELECT word FROM token"), "word")
    assert rows(corpus.freq(), "item") == ["old"]


def test_a_stopped_first_import_leaves_nothing(write, tmp_path, interrupted):
    place, file = tmp_path / "new.ordc", write("a.txt", "one")
    status, _ = interrupted("index.building.IndexBuilder.finish", "import", place, file)
    assert (status, place.exists()) == (130, False)


def test_an_import_that_has_committed_finishes(write, tmp_path, interrupted):
    place, file = tmp_path / "new.ordc", write("a.txt", "one")
    status, _ = interrupted("index.publishing._publish", "import", place, file)
    assert (status, rows(ordcorpus.open(place).freq(), "item")) == (0, ["one"])


@pytest.fixture
def place(write, tmp_path):
    corpus = ordcorpus.open(tmp_path / "two.ordc", create=True)
    for name in ("one", "two"):
        corpus.add(write(f"{name}.txt", name), sizes=Sizes(partition_tokens=1))
    return tmp_path / "two.ordc"


def test_a_stopped_rebuild_leaves_no_files(place, interrupted):
    shutil.rmtree(place / "index")
    status, screen = interrupted("index.building.IndexBuilder.add", "freq", place)
    assert (status, "Indexing" in screen) == (130, True)
    assert set(contents(place / "index")) <= {"lock"}
    assert rows(ordcorpus.open(place).freq(), "item") == ["one", "two"]


def test_a_stopped_export_leaves_no_files(place, tmp_path, interrupted):
    out = tmp_path / "out"
    status, screen = interrupted(
        "export.datasets.writing._Dataset.write", "export", place, out, "--to=csv"
    )
    assert (status, "Exporting" in screen, out.exists()) == (130, True, False)
