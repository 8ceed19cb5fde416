"""An installation has every file, and the source folder does not get in its way."""

import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.support.paths import ROOT
from tests.support.waiting import PATIENCE

BESIDE_THE_PACKAGE = ("docs", "importers", "migrations", "queries", "sample_data")


def python(folder, *words):
    return subprocess.check_output(
        [sys.executable, "-X", "utf8", *words], cwd=folder, encoding="utf-8", timeout=PATIENCE
    )


def bundled_folders(folder):
    program = (
        "from ordcorpus.util.bundled import bundled_folder\n"
        f"for name in {BESIDE_THE_PACKAGE}: print(bundled_folder(name))"
    )
    return python(folder, "-c", program).splitlines()


@pytest.fixture
def source(tmp_path):
    """A copy, since a build leaves files behind."""
    litter = shutil.ignore_patterns("__pycache__", ".*")
    for folder in ("ordcorpus", *BESIDE_THE_PACKAGE):
        shutil.copytree(ROOT / folder, tmp_path / folder, ignore=litter)
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, tmp_path)
    return tmp_path


def test_a_wheel_holds_every_module_and_data_file_and_nothing_else(source):
    files = (path.relative_to(source) for path in source.glob("*/**/*") if path.is_file())
    wanted = {"ordcorpus/" + path.as_posix().removeprefix("ordcorpus/") for path in files}
    assert {"ordcorpus/importers/ord.toml", "ordcorpus/search/cql/grammar.lark"} < wanted
    (source / "sample_data" / "__pycache__").mkdir()
    (source / "sample_data" / "__pycache__" / "stale.pyc").touch()

    python(source, "-c", "from setuptools.build_meta import build_wheel; build_wheel('dist')")
    [wheel] = source.glob("dist/*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert {name for name in archive.namelist() if ".dist-info/" not in name} == wanted
        archive.extractall(installed := source / "installed")
    assert bundled_folders(installed) == [
        str(installed / "ordcorpus" / name) for name in BESIDE_THE_PACKAGE
    ]


def test_python_started_in_the_source_folder_finds_the_data_there(source):
    found = bundled_folders(source)
    assert found == [str(source / name) for name in BESIDE_THE_PACKAGE]
