"""Python users, their editors and their type checkers see real methods."""

import inspect
import pickle
import pydoc
import subprocess
import sys

import pyarrow as pa
import pytest

import ordcorpus
from ordcorpus.analyses.framework import definition
from ordcorpus.analyses.framework.definition import Limit, Topic
from ordcorpus.analyses.framework.registry import every_analysis
from ordcorpus.analyses.framework.table_input import InputTable
from ordcorpus.api.generate import generated_files
from ordcorpus.api.generated.results import TableResult
from ordcorpus.search.matches import Matches
from ordcorpus.search.subcorpus import Subcorpus
from tests.support.waiting import PATIENCE

TEXT = "a a a a b b b c c d e f"


def analyses_of(holder):
    return {name for name in every_analysis() if hasattr(holder, name)}


def test_the_generated_files_are_up_to_date():
    stale = [
        path.name for path, source in generated_files().items() if path.read_text("utf-8") != source
    ]
    assert not stale, "run `make methods`, or: python -m ordcorpus.api.generate"


@pytest.mark.parametrize(
    ("holder", "subject"),
    [(ordcorpus.Corpus, Subcorpus), (ordcorpus.Hits, Matches), (TableResult, InputTable)],
)
def test_help_shows_the_analyses_that_take_the_object_and_no_other(holder, subject):
    fitting = {name: a for name, a in every_analysis().items() if subject in a.subjects}
    assert analyses_of(holder) == set(fitting)
    text = pydoc.render_doc(holder, renderer=pydoc.plaintext)
    assert "Help(" not in text
    for name, analysis in fitting.items():
        assert f"  {name}(" in text
        _, *parameters = inspect.signature(getattr(holder, name)).parameters.values()
        defaults = {parameter.name: parameter.default for parameter in analysis.parameters}
        assert {parameter.name: parameter.default for parameter in parameters} == defaults


def test_a_result_offers_only_what_fits_it(make_corpus):
    corpus = make_corpus(TEXT, TEXT + " g")
    assert analyses_of(corpus.search("a").concordance()) == set()
    assert analyses_of(corpus.word_lengths(unit="letters")) == {"fit"}
    assert analyses_of(corpus.overlap(substring=2)) == {"dendrogram", "explore"}
    assert {"fit", "spectrum", "vocabulary"} <= analyses_of(corpus.freq().head(3))
    assert not {"classify", "dendrogram"} & analyses_of(corpus.freq())
    assert {"classify", "dendrogram"} <= analyses_of(corpus.features())


def test_a_table_may_be_of_several_kinds(make_corpus):
    texts = ("The cat sat. The cat ran.", "The dog sat down.", "Yesterday everybody understood.")
    corpus = make_corpus(*texts, lang="en")
    following = corpus.search('"the"%c').count(by="lc@+1")
    assert [(row["m"], row["Vm"]) for row in following.spectrum()] == [(1, 1), (2, 1)]
    assert [(row["tokens"], row["types"]) for row in following.vocabulary()] == [(3, 2)]
    assert "classify" not in analyses_of(following)
    lengths = corpus.readability(per="document")
    assert len(lengths.explore(dimensions=2)) == len(lengths.readability()) == 3
    assert len(lengths.explore(dimensions=2).dendrogram()) == 3
    for table in corpus.timing(per="speaker"), corpus.vocabulary(per="document"), corpus.quality():
        assert {"fit", "dendrogram", "explore"} <= analyses_of(table)
    assert "phonosemantics" in analyses_of(corpus.search("cat").collocates())


def test_a_result_that_offers_analyses_keeps_its_picture():
    texts = {"text": list("abcd"), "author": list("xxyy"), "the": [1, 2, 8, 9], "of": [4, 1, 3, 2]}
    table = ordcorpus.table(texts)
    assert len(table.contrast(label="author").plot().axes) == 2
    assert table.explore().plot().axes[0].get_xlabel().startswith("PC1")


def test_a_table_that_its_limit_cuts_never_passes_as_whole(make_corpus):
    @definition.analysis(topic=Topic.WORDS)
    def letters(subcorpus: Subcorpus, *, limit: Limit = None) -> ordcorpus.Result:
        return ordcorpus.Result(pa.table({"item": list("abc"), "frequency": [3, 2, 1]})[:limit])

    subcorpus = make_corpus(TEXT)._subject()
    assert [letters(subcorpus, limit=limit).total for limit in (0, 2, 3, 4, None)] == [3] * 5
    with pytest.raises(ordcorpus.UsageError, match="only 2 of 3 rows"):
        ordcorpus.table(letters(subcorpus, limit=2)).spectrum()


def test_a_switch_may_be_one_or_zero(make_corpus):
    corpus = make_corpus("Yes, no.")
    assert [len(corpus.freq(all_tokens=switch)) for switch in (0, 1)] == [2, 4]
    with pytest.raises(ordcorpus.UsageError, match="must be a bool"):
        corpus.freq(all_tokens=2)


def test_any_result_can_be_made_a_table_and_keeps_its_origin(make_corpus):
    collocates = make_corpus(TEXT).search("d").collocates()
    with pytest.raises(AttributeError, match=r"ordcorpus\.table\(result\)\.spectrum\(\)"):
        collocates.spectrum()
    spectrum = ordcorpus.table(collocates).spectrum()
    # Around d: b b b c c on the left, e f on the right.
    assert [(row["m"], row["Vm"]) for row in spectrum] == [(1, 2), (2, 1), (3, 1)]
    assert spectrum.provenance["table of"] == "collocates"


@pytest.mark.parametrize("name", ["freq", "ngrams", "dispersion", "graphemes", "spectrum"])
def test_a_frequency_list_or_spectrum_is_taken_by_what_it_offers(make_corpus, name):
    result = getattr(make_corpus(TEXT, TEXT, lang="en"), name)()
    [measures] = pickle.loads(pickle.dumps(result)).vocabulary()
    assert measures["tokens"] == (22 if name == "ngrams" else 24)


def test_a_mistaken_call_gets_advice(make_corpus):
    corpus = make_corpus(TEXT)
    with pytest.raises(ordcorpus.UsageError, match='Did you mean "window"'):
        corpus.search("a").collocates(windw=3)
    with pytest.raises(ordcorpus.UsageError, match=r"a query goes to search\(\)"):
        corpus.freq("a")


def test_importing_the_package_loads_no_analysis():
    script = "import sys, ordcorpus; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True, timeout=PATIENCE)
    modules = {analysis.function.__module__ for analysis in every_analysis().values()}
    assert not modules.intersection(loaded.split())


def public_functions():
    members = [getattr(ordcorpus, name) for name in ordcorpus.__all__]
    for holder in (ordcorpus.Corpus, ordcorpus.Hits, TableResult):
        members += [getattr(holder, name) for name in dir(holder) if not name.startswith("_")]
    return [member for member in members if inspect.isfunction(member)]


def test_every_public_function_describes_its_arguments_and_has_an_example():
    """The examples are run as doctests."""
    lacking = []
    for function in public_functions():
        text = inspect.getdoc(function) or ""
        names = [name for name in inspect.signature(function).parameters if name != "self"]
        wanted = ["\nExample:\n    >>> ", *(f"{name}: " for name in names)]
        lacking += [(function.__qualname__, part) for part in wanted if part not in text]
    assert lacking == []
