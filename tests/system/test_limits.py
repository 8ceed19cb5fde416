"""Each refusal of docs/limits.md comes within a memory cap."""

import json
import os
import subprocess
import sys

import pyarrow as pa
import pytest
from pyarrow import parquet

from ordcorpus.errors import SourceError
from ordcorpus.formats.io import archives
from ordcorpus.formats.tables import user_table
from tests.support.past_limits import CASES, zipped
from tests.support.paths import ROOT
from tests.support.waiting import PATIENCE

# The cap also counts what threads and allocators merely reserve.
FRUGAL = {"OMP_NUM_THREADS": "1", "ARROW_DEFAULT_MEMORY_POOL": "system", "MALLOC_ARENA_MAX": "1"}


@pytest.fixture(scope="module")
def capped(tmp_path_factory):
    if sys.platform != "linux":
        pytest.skip("only Linux caps a process's memory")
    done = subprocess.run(
        [sys.executable, "-m", "tests.support.past_limits"],
        cwd=tmp_path_factory.mktemp("limits"),
        env=os.environ | FRUGAL | {"PYTHONPATH": str(ROOT)},
        capture_output=True,
        text=True,
        check=False,
        timeout=PATIENCE,
    )
    return dict(map(json.loads, done.stdout.splitlines())), done.stderr


@pytest.mark.parametrize("name", CASES)
def test_a_refusal_under_a_memory_cap(capped, name):
    answers, crash = capped
    assert name in answers, crash
    assert CASES[name][0] in answers[name]


def test_limits_whose_input_would_take_long_to_make(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "MOST_MEMBERS", 0)
    with pytest.raises(SourceError, match="0 files at most"):
        archives.members(zipped(tmp_path / "a.zip", 1))
    monkeypatch.setattr(user_table, "MOST_PARQUET_CELLS", 3)
    parquet.write_table(pa.table({"x": [1, 2], "y": [3, 4]}), tmp_path / "a.parquet")
    with pytest.raises(SourceError, match="2 rows of up to 2 cells"):
        user_table.read_table(tmp_path / "a.parquet")
