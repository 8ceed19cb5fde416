"""What Windows and its shells do otherwise, as far as another system can show it."""

import errno

import pytest
from click.testing import CliRunner

import ordcorpus
from ordcorpus.cli.main import cli
from ordcorpus.model.paths import is_unfit_for_windows
from ordcorpus.results.result import Result
from tests.helpers import rows


@pytest.fixture
def home(tmp_path, monkeypatch):
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path))
    return tmp_path


def test_a_tilde_that_no_shell_expanded_is_the_home_folder(home, write, run, monkeypatch):
    write("a.txt", "one")
    write("about.csv", "document,genre\na,note\n")
    monkeypatch.chdir(write("elsewhere/b.txt", "").parent)
    done = run("import", "~/c.ordc", "~/a.txt", "--metadata", "~/about.csv", "--index", "~/index")
    assert done.exit_code == 0, done.output
    assert rows(ordcorpus.open(home / "c.ordc", index=home / "index").documents(), "genre") == [
        "note"
    ]
    assert [path.name for path in (home / "elsewhere").iterdir()] == ["b.txt"]


def test_a_source_that_was_named_with_a_tilde_is_not_overwritten(home, write):
    corpus = ordcorpus.open(home / "c.ordc", create=True)
    corpus.add(write("a.txt", "one one two"))
    reference = write("reference.csv", "word,frequency\none,1\ntwo,50\n")
    with pytest.raises(ordcorpus.UsageError, match="a source of this result"):
        corpus.keywords(reference="~/reference.csv").save(reference)


def test_a_quoted_path_that_ended_in_a_backslash_is_explained(run, monkeypatch):
    monkeypatch.setattr("ordcorpus.cli.parameter_types.ON_WINDOWS", True)
    # This is what a program receives of: check ".\my files\" --as ord
    refused = run("check", '.\\my files" --as ord')
    assert refused.exit_code == 2
    assert "must not end in \\" in refused.stderr


@pytest.mark.parametrize(
    "name", ["nul.csv", "Aux.tar.csv", "com1.csv", "con .csv", "a:b.csv", "why?.csv", "a.csv."]
)
def test_a_result_is_not_saved_under_a_name_that_windows_would_lose(name, tmp_path, monkeypatch):
    monkeypatch.setattr("ordcorpus.results.replacing.ON_WINDOWS", True)
    with pytest.raises(ordcorpus.UsageError, match="Windows does not let a file be called"):
        ordcorpus.table({"x": [1]}).save(tmp_path / name, "csv")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["null.csv", "com.csv", "com10.csv", "my aux.csv", "ну, вот.csv"])
def test_names_that_only_look_reserved_are_fit(name):
    assert not is_unfit_for_windows(name)


def test_a_reader_that_leaves_the_pipe_is_no_error_to_report(run, monkeypatch):
    def refuse(*_):
        raise OSError(errno.EINVAL, "Invalid argument")

    monkeypatch.setattr(Result, "write", refuse)
    assert run("run").stderr == ""


def test_a_piped_password_in_a_code_page_is_refused(tmp_path):
    words = ["user", "add", "anna", "--accounts", str(tmp_path / "accounts")]
    refused = CliRunner().invoke(cli, words, input="очень длинный пароль\r\n".encode("cp866"))
    assert refused.exit_code == 2
    assert "must be in UTF-8" in refused.stderr
