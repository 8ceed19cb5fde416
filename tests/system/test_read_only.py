"""A copy of a corpus answers though nothing in its folder can be written."""

import os
import shutil

import filelock
import pytest

import ordcorpus
from ordcorpus import StoreError
from tests.support.helpers import rows
from tests.support.stored_formats import restore


def state(folder):
    return {path: path.stat().st_mtime_ns for path in (folder, *folder.rglob("*"))}


@pytest.fixture
def read_only_copy(tmp_path, monkeypatch):
    """Permissions would not stop root, as whom the tests may run."""
    copy, acquire, access = tmp_path / "copy.ordc", filelock.FileLock.acquire, os.access

    def refuse(lock, *arguments, **options):
        if str(lock.lock_file).startswith(str(copy)):
            raise PermissionError(13, "Permission denied")
        return acquire(lock, *arguments, **options)

    monkeypatch.setattr(filelock.FileLock, "acquire", refuse)
    monkeypatch.setattr(
        os,
        "access",
        lambda path, mode, **options: (
            access(path, mode, **options) and not (mode & os.W_OK and str(copy) in str(path))
        ),
    )
    monkeypatch.setenv("ORDCORPUS_CACHE", str(tmp_path / "cache"))
    return lambda original: shutil.copytree(original, copy, copy_function=shutil.copyfile)


@pytest.mark.parametrize("damaged", [False, True])
def test_a_read_only_copy_answers(read_only_copy, tmp_path, write, damaged):
    ordcorpus.open(tmp_path / "c.ordc", create=True).add(write("a.txt", "one two one"))
    copy = read_only_copy(tmp_path / "c.ordc")
    if damaged:
        next(copy.glob("index/*.arrow")).write_bytes(b"")
    before, corpus = state(copy), ordcorpus.open(copy)
    assert rows(corpus.freq(), "item", "frequency") == [("one", 2), ("two", 1)]
    assert len(corpus.search("two")) == len(corpus.history()) == 1
    assert (tmp_path / "cache").exists() == damaged
    assert rows(corpus.verify(), "status") == ["ok", "differs" if damaged else "ok"]
    with pytest.raises(StoreError, match="read-only"):
        corpus.add(write("b.txt", "three"))
    assert state(copy) == before


def test_a_read_only_copy_of_an_older_format_answers(read_only_copy, tmp_path, monkeypatch):
    restore("0001", tmp_path / "c.ordc", monkeypatch)
    (tmp_path / "c.ordc" / "index").mkdir()
    copy = read_only_copy(tmp_path / "c.ordc")
    before = state(copy)
    for _ in range(2):
        corpus = ordcorpus.open(copy)
        assert len(corpus.where("age>=40").search("кошки спят")) == 1
        assert len(corpus.history()) == 3
    assert state(copy) == before
