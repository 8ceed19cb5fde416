import inspect
import os
from itertools import count
from uuid import uuid4

import psycopg
import pytest
from click.testing import CliRunner

import ordcorpus
from ordcorpus.cli.main import cli
from ordcorpus.messages import COMMAND_LINE, Message
from tests.support.paths import ROOT
from tests.support.postgresql import find_programs, running_server
from tests.support.quick import quick_subset


def pytest_addoption(parser):
    parser.addoption(
        "--quick", action="store_true", help="Run the doctests and a test of each file."
    )


def pytest_configure(config):
    config.addinivalue_line("markers", "slow: takes seconds, so --quick leaves it out")


def pytest_collection_modifyitems(config, items):
    if config.getoption("quick"):
        chosen = quick_subset(items)
        config.hook.pytest_deselected(items=list(set(items) - set(chosen)))
        items[:] = chosen


def missing(what):
    """Skip a test, unless the run was promised to be complete."""
    if os.environ.get("ORDCORPUS_REQUIRE_ALL"):
        pytest.fail(what)
    pytest.skip(what)


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ORDCORPUS_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.mktemp("data")))
        yield


@pytest.fixture(scope="session", autouse=True)
def _references_are_kept():
    """In an f-string, a message's options would reach every interface in Python's terms."""

    def formatted(value, specification):
        text = value if isinstance(value, str) else value.message
        caller = inspect.currentframe().f_back.f_globals["__name__"]
        has_references = COMMAND_LINE(text) != text
        if has_references and caller.startswith("ordcorpus."):
            pytest.fail(f"{caller} puts a message into an f-string; use + instead: {text!r}")
        return str.__format__(text, specification)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Message, "__format__", formatted)
        patch.setattr(ordcorpus.OrdcorpusError, "__format__", formatted)
        yield


@pytest.fixture(scope="session")
def real_corpora():
    """Other people's files, which are read in place and never copied into the project."""
    folder = ROOT.parent / "shared" / "corpora"
    if not folder.is_dir():
        is_optional = os.environ.get("ORDCORPUS_REAL_CORPORA") == "optional"
        give_up = pytest.skip if is_optional else missing
        give_up("the real corpora are not in ../shared/corpora: see docs/contributing.md")
    return folder


@pytest.fixture(scope="session")
def postgresql_server():
    if (programs := find_programs()) is None:
        missing("install PostgreSQL (on Debian: apt-get install postgresql)")
    with running_server(programs) as url:
        yield url


@pytest.fixture(scope="session", params=["duckdb", "postgresql"])
def new_target(request, tmp_path_factory):
    """Gives places for new corpora. A test that uses it runs on both databases."""
    if request.param == "duckdb":
        return lambda: str(tmp_path_factory.mktemp("corpus") / "test.ordc")
    server = request.getfixturevalue("postgresql_server")

    def new_database():
        name = f"test_{uuid4().hex}"
        with psycopg.connect(server + "postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return server + name

    return new_database


@pytest.fixture
def target(new_target):
    return new_target()


@pytest.fixture
def corpus(target):
    """An empty corpus, on each database in turn."""
    return ordcorpus.open(target, create=True)


@pytest.fixture
def write(tmp_path):
    """Writes a file under the test's folder, and gives its path."""

    def write_file(name, content, encoding="utf-8"):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return path

    return write_file


@pytest.fixture
def make_corpus(corpus, write):
    """Imports each text as a document: text1, text2, ..."""
    numbers = count(1)

    def make(*texts, extension="txt", **options):
        paths = [write(f"text{next(numbers)}.{extension}", text) for text in texts]
        report = corpus.add(paths, **options)
        assert report.ok, report
        return corpus

    return make


@pytest.fixture
def run():
    """Runs a command line in this process."""
    return lambda *words: CliRunner().invoke(cli, list(map(str, words)), catch_exceptions=False)
