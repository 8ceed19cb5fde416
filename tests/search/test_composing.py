"""Queries made from the parts that a form gives."""

from random import Random

import pytest

import ordcorpus
from ordcorpus.errors import UsageError
from ordcorpus.search.cql.composing import QueryParts, WordPart
from tests.support.helpers import eaf, rows

TESTS = {
    "is": str.__eq__,
    "is not": str.__ne__,
    "starts with": str.startswith,
    "ends with": str.endswith,
    "contains": str.__contains__,
}


def typed(random):
    return "".join(random.choices("ab.*?(\\\"'[|", k=random.randint(1, 3)))


def test_what_is_typed_is_taken_letter_for_letter(tmp_path):
    random = Random(5)
    tokens = [(typed(random), random.choice(["NOUN", "VERB"])) for _ in range(400)]
    lines = [f"{n}\t{form}\t{form}\t{pos}" + "\t_" * 6 for n, (form, pos) in enumerate(tokens, 1)]
    (tmp_path / "a.conllu").write_text("\n".join(lines) + "\n\n", encoding="utf-8")
    corpus = ordcorpus.open(tmp_path / "c.ordc", create=True)
    corpus.add(tmp_path / "a.conllu")
    for _ in range(60):
        test, value, pos = random.choice([*TESTS]), typed(random), random.choice(["", "NOUN"])
        query = QueryParts(words=[WordPart("word", test, value, pos)]).cql()
        expected = sum(TESTS[test](form, value) and pos in ("", tag) for form, tag in tokens)
        assert len(corpus.search(query)) == expected, query


@pytest.fixture(scope="module")
def talk(tmp_path_factory):
    folder = tmp_path_factory.mktemp("talk")
    tiers = {
        "Ann": [(0, 2, "Are you coming?"), (6, 8, "you are late"), (9, 10, "Why?")],
        "Bob": [(1.5, 3, "yes I am"), (8.1, 8.6, "sorry")],
        "Hand (left)": [(0, 2, "waves (twice)"), (6, 8, "points")],
    }
    (folder / "a.eaf").write_text(eaf(tiers, {"Ann": "Ann", "Bob": "Bob"}), encoding="utf-8")
    corpus = ordcorpus.open(folder / "c.ordc", create=True)
    corpus.add(folder / "a.eaf")
    return corpus


YOU, QUESTION = WordPart(value="You"), WordPart(value="?")


@pytest.mark.parametrize(
    ("parts", "starts"),
    [
        (QueryParts(words=[YOU]), ["you", "you"]),
        (QueryParts(words=[WordPart(), YOU, WordPart(value="late")]), []),
        (QueryParts(words=[YOU, WordPart(value="late", gap=1)]), ["you"]),
        (QueryParts(words=[YOU, WordPart(), WordPart(value="late")]), ["you"]),
        (QueryParts("turns", [QUESTION]), ["Are", "Why"]),
        (QueryParts("turns", [QUESTION], overlaps=True), ["Are"]),
        (QueryParts(words=[YOU], tier="Hand (left)", label="(twice"), ["you"]),
        (QueryParts("annotations", [WordPart(value="late")], tier="Hand (left)"), ["you"]),
        (QueryParts("turns", pause_before=1000), ["you"]),
        (QueryParts("turns", pause_after=1000), ["yes"]),
    ],
)
def test_hand_counted_queries(talk, parts, starts):
    lines = rows(talk.search(parts.cql()).freq(by="word@match"), "item", "frequency")
    assert sorted(word for word, times in lines for _ in range(times)) == starts


@pytest.mark.parametrize(
    ("parts", "advice"),
    [
        (QueryParts(words=[WordPart(value="you are")]), "a row of its own"),
        (QueryParts("annotations"), "choose the tier"),
        (QueryParts(label="waves"), "choose the tier"),
    ],
)
def test_parts_that_make_no_query(parts, advice):
    with pytest.raises(UsageError, match=advice):
        parts.cql()
