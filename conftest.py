"""The examples in the public docstrings run where `ordcorpus demo` and `samples` have been run."""

import re
import shutil
from contextlib import chdir

import pytest
from click.testing import CliRunner

import ordcorpus
from ordcorpus.cli.main import cli

_PUBLIC_CALL = re.compile(r"\b(ord)?corpus\.\w+\(")


@pytest.fixture(scope="session")
def _demo_folder(tmp_path_factory: pytest.TempPathFactory) -> str:
    folder = tmp_path_factory.mktemp("demo")
    with chdir(folder):
        for command in ("demo", "samples"):
            outcome = CliRunner().invoke(cli, [command], catch_exceptions=False)
            assert outcome.exit_code == 0, outcome.output
    return str(folder)


@pytest.fixture(autouse=True)
def _example_setting(request: pytest.FixtureRequest) -> None:
    """Each gets a copy, since some change the corpus or save files."""
    if not isinstance(request.node, pytest.DoctestItem):
        return
    example = request.node.dtest
    if not any(_PUBLIC_CALL.search(line.source) for line in example.examples):
        return
    folder = request.getfixturevalue("tmp_path") / "example"
    shutil.copytree(request.getfixturevalue("_demo_folder"), folder)
    request.getfixturevalue("monkeypatch").chdir(folder)
    example.globs.update(ordcorpus=ordcorpus, corpus=ordcorpus.open("demo.ordc"))
