"""The relevance indices, from tables and from tagged text."""

import json

import pytest

import ordcorpus
from ordcorpus.errors import UsageError
from tests.support.helpers import rows
from tests.support.paths import ROOT

CASES = json.loads((ROOT / "tests/data/variation.json").read_text(encoding="utf-8"))
TAGGED = """<doc id="a" genre="news">
Faces\tface\tfront
face\tface\tlook
face\tface\t_
look\tlook\tlook
mien\tmien\tlook
.\t.\t_
</doc>
<doc id="b" genre="fiction">
face\tface\tlook
looks\tlook\tlook
looks\tlook\tsee
look\tlook\t
</doc>
"""


@pytest.fixture(scope="module")
def tagged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("senses")
    (folder / "tagged.vrt").write_text(TAGGED, encoding="utf-8")
    corpus = ordcorpus.open(folder / "tagged.ordc", create=True)
    corpus.add(folder / "tagged.vrt", columns="word,lemma,sense")
    return corpus


@pytest.mark.parametrize(
    "case", [c for c in CASES if c["method"] == "synset_relevance"], ids=lambda case: case["id"]
)
def test_published_indices(case):
    given = case["input"]
    listed = [
        (word, f"s{number}", count, given["totals"][word])
        for number, synset in enumerate(given["synsets"])
        for word, count in synset.items()
    ]
    columns = zip(("word", "sense", "frequency", "total"), zip(*listed, strict=True), strict=True)
    result = ordcorpus.table(dict(columns)).senses(word=given["word"], alpha=given["alpha"])
    found = result.table.sort_by("sense").to_pydict()
    for name, column in {"a": "sense_total", "WI": "wi", "SI": "si", "GI": "gi"}.items():
        assert found[column] == pytest.approx(case["recomputed"][name], abs=case["tolerance"][name])
    assert rows(result.side("words"), "ci") == [pytest.approx(case["recomputed"]["CI"], abs=1e-6)]


def test_untagged_uses_count_in_a_words_total(tagged):
    assert rows(tagged.senses(word="Face"), "sense", "frequency", "wi", "si", "ci") == [
        ("look", 2, 2 / 4, 2 / 5, 3 / 4),
        ("front", 1, 1 / 4, 1, 3 / 4),
    ]
    assert rows(tagged.where(genre="fiction").senses(word="face"), "wi", "si") == [(1, 1 / 2)]


def test_synonyms_are_ranked_by_precision_or_by_recall(tagged):
    assert rows(tagged.senses(expand="face"), "word", "gi") == [("mien", 0.6), ("look", 0.45)]
    assert rows(tagged.senses(expand="face", alpha=0), "word") == ["look", "mien"]
    assert rows(tagged.run("synset-relevance", expand="face"), "word") == ["mien", "look"]


def test_a_sheet_with_a_row_for_each_use(run, write):
    sheet = write("uses.csv", "My senses\n\nСлово;Синсет\nлицо;1\nлицо;\nлик;1\nлицо;1\n")
    found = json.loads(run("senses", sheet, "--format", "json").stdout)
    assert [(row["word"], row["wi"], row["si"]) for row in found] == [
        ("лицо", 2 / 3, 2 / 3),
        ("лик", 1, 1 / 3),
    ]


def test_headings_and_words_in_any_letter_case():
    columns = {"WORD": ["Lice", "lice"], "Sense": ["x", "y"], "FREQUENCY": [3, 1], "Total": [8, 8]}
    assert rows(ordcorpus.table(columns).senses(), "wi", "ci") == [(3 / 8, 0.5), (1 / 8, 0.5)]


def test_a_zero_denominator_leaves_the_index_empty():
    columns = {"word": ["a", "b"], "sense": ["x", "y"], "frequency": [0, 0], "total": [0, 4]}
    assert rows(ordcorpus.table(columns).senses(), "wi", "si") == [(None, None), (0, None)]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ({"frequency": [3, 4], "total": [6, 6]}, "7 uses in its rows, but a total of 6"),
        ({"frequency": [3, 4], "total": [8, 9]}, "two different values of total"),
        ({"frequency": [3, -1]}, "must be a count, but row 2"),
        ({"frequency": ["3", "many"]}, 'row 2 of the data has "many"'),
        ({"n": [3, 4]}, 'if "n" holds the counts'),
        ({"word": ["a", None]}, "row 2 of the data has no word"),
        ({"word": [f"w{n}" for n in range(30)], "sense": [1] * 30}, "number each word's own"),
    ],
)
def test_tables_that_would_mislead_are_refused(columns, message):
    with pytest.raises(UsageError, match=message):
        ordcorpus.table({"word": ["a", "a"], "sense": ["x", "y"]} | columns).senses()
