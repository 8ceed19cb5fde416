"""A message names an option in the terms of the interface that asked."""

import ast
import json
import pickle
import re
from contextlib import closing
from string import Formatter

import pytest
from lxml import html

import ordcorpus
from ordcorpus import QueryError, SourceError, UsageError
from ordcorpus.cli.main import cli
from ordcorpus.messages import COMMAND_LINE, PYTHON, advise, command, flag, give, join_messages
from ordcorpus.service.pages.wording import PAGE, UPLOAD_PAGE
from ordcorpus.service.wording import API, API_UPLOAD
from tests.support.paths import ROOT
from tests.support.serving import SAMPLES, service  # noqa: F401

FLAG = re.compile(r"(?<![\w-])--[a-z]")
SPELL_FLAGS = (
    "cli/",
    "manual/",
    "messages.py",
    "api/generate.py",
    "language/tagging/training.py",
    "language/tagging/english_building.py",
)
"""The command line, its reference and wording, and scripts that are or run other programs."""


def library_modules():
    for path in sorted((ROOT / "ordcorpus").rglob("*.py")):
        name = path.relative_to(ROOT / "ordcorpus").as_posix()
        if not name.startswith(SPELL_FLAGS):
            yield name, ast.parse(path.read_text("utf-8"))


def lines_with_flags(module):
    nodes = list(ast.walk(module))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    for node in nodes:
        if isinstance(node, ast.JoinedStr):
            text = "".join(p.value if isinstance(p, ast.Constant) else "x" for p in node.values)
        elif isinstance(node, ast.Constant) and node not in docstrings:
            text = node.value
        else:
            continue
        if isinstance(text, str) and FLAG.search(text):
            yield node.lineno


def test_no_library_module_spells_a_flag():
    by_hand = '"""Says --by."""\nraise E("use --by")\nnote = f"give --{name}"\ndashes = "--"'
    assert sorted(lines_with_flags(ast.parse(by_hand))) == [2, 3]
    places = {f"{name}:{n}" for name, tree in library_modules() for n in lines_with_flags(tree)}
    assert not places, "name the option with ordcorpus.messages.advise"


def test_advice_names_real_options_and_holds_no_users_text():
    commands = (cli.get_command(None, name) for name in cli.list_commands(None))
    flags = {flag for each in commands for parameter in each.params for flag in parameter.opts}
    calls = [
        (f"{name}:{node.lineno}", node)
        for name, tree in library_modules()
        for node in ast.walk(tree)
        if isinstance(node, ast.Call) and getattr(node.func, "id", None) == "advise"
    ]
    assert len(calls) > 100
    for place, call in calls:
        assert isinstance(call.args[0], ast.Constant), place
        names = {name for _, name, _, _ in Formatter().parse(call.args[0].value) if name}
        assert set(map(flag, names)) <= flags, place
        assert {keyword.arg for keyword in call.keywords} <= names, place


@pytest.mark.parametrize(
    ("message", "spellings"),
    [
        (advise("{by}", by="word"), ['by="word"', "--by word", "by=word", "“Count by” word"]),
        (advise("{up_to}"), ["`up_to`", "--up-to", "`up_to`", "“Up to”"]),
        (advise("{raw}", raw=True), ["raw=True", "--raw", "raw=true", "“Raw”"]),
        (advise("{pool:study}", pool=1), ["pool=1", "--set pool=1", "pool=1", "“Pool” 1"]),
        (
            advise("{importer:import}", importer="ord"),
            ['importer="ord"', "--as ord", "--as ord", "--as ord in a terminal"],
        ),
        (command("verify"), ["verify()", *["ordcorpus verify"] * 3]),
        (
            advise("{where:quoted}", where="age!=?"),
            ['where("age!=?")', '--where "age!=?"', "where=age!=?", "“Subcorpus” age!=?"],
        ),
    ],
)
def test_each_interface_has_its_spelling(message, spellings):
    assert message == spellings[0]
    assert [wording(message) for wording in (PYTHON, COMMAND_LINE, API, PAGE)] == spellings


def test_an_upload_is_answered_with_parameters_or_buttons():
    assert API_UPLOAD(give("prefer", "file")) == "give prefer=file"
    assert UPLOAD_PAGE(give("replace")) == "press “Replace the document”"


def test_references_survive_joining_and_pickling():
    message = join_messages("; ", ["--by {by} is text", "so " + advise("use {by}", by="lc") + "."])
    for error in (
        UsageError(message),
        SourceError("a", message, 1),
        QueryError("b", "c", 0, 1, message),
    ):
        sent = pickle.loads(pickle.dumps(error))
        assert COMMAND_LINE(sent.message).endswith("--by {by} is text; so use --by lc.")
        assert API(sent.message).endswith("--by {by} is text; so use by=lc.")


def page_text(running, view, **parameters):
    with closing(running.browser()) as browser:
        page = html.fromstring(browser.get(f"/corpus/speech/{view}", params=parameters).text)
    return " ".join(page.xpath("//main")[0].text_content().split())


def api(running, name, **parameters):
    with closing(running.client()) as client:
        return client.get(f"/api/speech/{name}", params=parameters).json()


def test_one_error_through_every_interface(service, run):  # noqa: F811
    with pytest.raises(UsageError, match='use by="word", or'):
        service.corpus().freq(per="word")
    assert (
        "use --by word, or" in run("freq", service.corpus()._location.path, "--per", "word").stderr
    )
    assert "use by=word, or" in api(service, "freq", per="word")["error"]
    assert "use “Count by” word, or" in page_text(service, "frequencies", per="word")


def test_one_note_through_every_interface(service, run):  # noqa: F811
    one = "document=ordS03-02"
    assert "`chunks` makes" in " ".join(service.corpus().where(one).dispersion().notes)
    said = run("dispersion", service.corpus()._location.path, "--where", one).stderr
    assert "--chunks N makes" in said
    assert "`chunks` makes" in " ".join(api(service, "dispersion", where=one)["notes"])
    assert "“Chunks” makes" in page_text(service, "analyses/dispersion", where=one, run="1")


def test_python_gets_plain_strings(service):  # noqa: F811
    result = service.corpus().where("document=ordS03-02").dispersion()
    with pytest.raises(UsageError) as caught:
        service.corpus().freq(per="word")
    texts = [*result.notes, *result.head(1).notes, str(caught.value), *caught.value.args]
    assert {type(text) for text in texts} == {str}


def test_a_later_step_is_advised_with_its_prefix(service):  # noqa: F811
    chain = {"per": "speaker", "then": "dendrogram"}
    ignored = []
    while "error" in (
        followed := api(service, "timing", **chain, **{"dendrogram.ignore": ignored})
    ):
        [column] = re.findall(r"give dendrogram\.ignore=(\w+)", followed["error"])
        assert column not in ignored
        ignored.append(column)
    assert "articulation_rate" in ignored
    assert "`dendrogram.only` names those to use." in " ".join(followed["notes"])


def test_an_earlier_steps_note_keeps_its_options(service):  # noqa: F811
    answer = api(service, "dispersion", where="document=ordS03-02", then="spectrum")
    assert "`chunks` makes" in " ".join(answer["notes"])
    chain = {"where": "document=ordS03-02", "then": "fit", "fit.model": "zipf-mandelbrot"}
    chain |= {"fit.y": "frequency", "run": "1"}
    assert "“Chunks” makes" in page_text(service, "analyses/dispersion", **chain)


def test_the_cause_of_a_failed_fit_is_worded_too(service, run, write):  # noqa: F811
    table = write("means.csv", "x,y\n5,1.5\n9,1.8\n14,2.1\n20,2.2\n")
    assert "a smaller --pool," in run("fit", "arens-altmann", table).stderr
    chain = {"lang": "ru", "then": "fit", "fit.model": "arens-altmann"}
    assert "a smaller `fit.pool`," in api(service, "arens", **chain)["error"]
    assert "a smaller “Pool”," in page_text(service, "analyses/arens", **chain, run="1")


def test_a_page_shows_the_advice_on_a_wrong_query(service):  # noqa: F811
    assert 'Did you mean "lemma"?' in page_text(service, "search", query='[lema="x"]')


def test_a_page_offers_to_take_your_own_table(service):  # noqa: F811
    assert "Use your own table" in page_text(service, "analyses/vocabulary")


def test_a_users_text_is_never_reworded(service):  # noqa: F811
    assert 'field "a --by b"' in api(service, "freq", per="a --by b")["error"]
    assert 'field "a --by b"' in page_text(service, "frequencies", per="a --by b")
    with closing(service.client()) as client:
        sent = client.post("/api/speech/import", files={"file": ("my --new.txt", b"text")})
    assert sent.json()["error"].startswith("my --new.txt: ")


def test_a_reports_messages_are_reworded_and_its_file_names_are_not(write, tmp_path, run):
    odd, target = write("--by.odd", "text"), tmp_path / "new.ordc"
    [row] = pickle.loads(pickle.dumps(ordcorpus.open(target, create=True).add(odd)))
    assert row["message"].endswith('use importer="text"')
    [printed] = json.loads(run("import", target, odd, "--format", "json").stdout)
    assert printed["file"].endswith("--by.odd")
    assert printed["message"].endswith("use --as text")


def test_a_finding_is_mended_in_the_terms_of_the_interface(write, tmp_path, run):
    corpus = ordcorpus.open(tmp_path / "new.ordc", create=True)
    files = [SAMPLES / "ord" / "ordS03-02.eaf", write("text.txt", "Some words.")]
    corpus.add(files, metadata=write("sheet.csv", "document,genre\ntext,note\n"))
    assert any(row["mend"].endswith("again with `metadata`.") for row in corpus.check())
    for saved in tmp_path / "report.tsv", tmp_path / "report.html":
        run("check", tmp_path / "new.ordc", "-o", saved)
        assert "again with --metadata." in saved.read_text("utf-8")
