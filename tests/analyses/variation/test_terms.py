"""Terms and their patterns by period, and curves of change."""

import json
import sys
from collections import Counter
from itertools import combinations
from math import comb, exp

import numpy as np
import pytest

import ordcorpus
from ordcorpus.errors import UsageError
from ordcorpus.stats.lexical import itemsets
from ordcorpus.stats.models.beta_mixture import beta_curve, explained, rescaled
from tests.support.helpers import rows
from tests.support.paths import ROOT

CASES = json.loads((ROOT / "tests/data/variation.json").read_text(encoding="utf-8"))
DATED = {
    "a": (1990, "The red cat saw a dog. Dog and fish."),
    "b": (1991, "A red cat and the fish. Of 12 owls. The dog."),
    "c": (2000, "The fish and the owls."),
    "d": (2001, "The owls. The bat. It is so."),
    "e": ("", "The red cat."),
}
TAGS = {"red": "JJ", "saw": "VBD", "is": "VBZ", "12": "CD", ".": "."}
TAGS |= dict.fromkeys(["cat", "dog", "fish", "owls", "bat"], "NN")


def imported(folder, name, text, **options):
    (folder / name).write_text(text, encoding="utf-8")
    corpus = ordcorpus.open(folder / f"{name}.ordc", create=True)
    assert corpus.add(folder / name, **options).ok
    return corpus


@pytest.fixture(scope="module")
def dated(tmp_path_factory):
    lines = []
    for name, (year, text) in DATED.items():
        words = text.replace(".", " .").split()
        tokens = [f"{word}\t{TAGS.get(word.lower(), 'DT')}" for word in words]
        lines += [f'<doc id="{name}" year="{year}">', *tokens, "</doc>"]
    folder = tmp_path_factory.mktemp("dated")
    return imported(folder, "dated.vrt", "\n".join(lines), columns="word,pos")


def test_terms_per_sentence_by_period(dated):
    result = dated.run("term-rate", periods=2)
    assert rows(result, "period", "documents", "sentences", "terms", "distinct_terms") == [
        ("1990–1991", 2, 5, 8, 4),
        ("2000–2001", 2, 4, 4, 3),
    ]
    assert rows(result, "k") == pytest.approx(
        [(2 * 4 + 3 * 4) / (4 + 9), (1 * 2 + 3 * 2) / (1 + 9)]
    )
    assert "Left out: 1 sentence without year." in result.notes
    assert rows(result.side("terms"), "term", "frequency", "documents")[:4] == [
        ("dog", 3, 2),
        ("fish", 2, 2),
        ("red cat", 2, 2),
        ("owls", 1, 1),
    ]
    assert dated.terms(per="year:decade").plot().axes[0].lines[0].get_ydata().tolist() == [1.6, 1]


def test_the_user_may_say_what_a_term_is(dated, write):
    def listed(**options):
        return rows(dated.where(document="a").terms(**options).side("terms"), "term")

    assert listed(pos="NN|VBD") == ["dog", "cat saw", "fish"]
    assert listed(breaks=write("breaks.txt", "Red\ndog\n")) == ["cat", "fish"]
    assert listed(min_words=2) == ["red cat"]


@pytest.mark.parametrize(
    ("text", "language", "terms"),
    [
        ("The old mill of the king isn't in 3 towns.", None, ["king", "old mill", "town"]),
        ("Он быстро читал новые книги о войне.", "ru", ["война", "новый книга"]),
        ("私は自然言語処理の本を三度読んだ。", "ja", ["本", "自然言語処理"]),
    ],
)
def test_terms_in_three_languages(tmp_path, text, language, terms):
    corpus = imported(tmp_path, "text.txt", text, lang=language)
    assert rows(corpus.terms().side("terms"), "term") == terms


def test_untagged_english_is_cut_at_its_function_words(tmp_path):
    text = "The old mill of the king isn't in 3 towns."
    corpus = imported(tmp_path, "text.txt", text, tagger="none")
    assert rows(corpus.terms().side("terms"), "term") == ["king", "old mill", "towns"]


def test_untagged_text_in_another_language_is_refused(tmp_path):
    with pytest.raises(UsageError, match="`breaks`"):
        imported(tmp_path, "text.txt", "Der alte Mann liest ein neues Buch.").terms()


def test_patterns_by_size_and_period(dated):
    result = dated.run("term-patterns", periods=2)
    assert rows(result, "patterns") == [3, 3, 1, 1, 0, 0]
    assert rows(result, "maximal") == [0, 0, 1, 1, 0, 0]
    assert rows(result.side("maximal"), "pattern") == ["dog; fish; red cat", "owls"]
    assert len(result.plot().axes[0].get_legend().get_texts()) == 2
    cut = dated.term_patterns(per="year", periods=2, max_size=2)
    assert rows(cut, "maximal") == [0, 0, 1, 0]
    assert "Patterns of over 2 terms exist in 1990–1991, so" in cut.notes[-1]


def test_too_many_overlaps_are_refused(dated, monkeypatch):
    monkeypatch.setattr(sys.modules["ordcorpus.analyses.variation.term_patterns"], "MOST_STEPS", 10)
    with pytest.raises(UsageError, match="too many ways"):
        dated.term_patterns()


@pytest.mark.parametrize("few", [0, 512])
def test_itemsets_equal_those_found_by_listing(few, monkeypatch):
    monkeypatch.setattr(itemsets, "_FEW_DOCUMENTS", few)
    random = np.random.default_rng(few)
    for _ in range(60):
        held = random.random((random.integers(2, 9), 8)) < random.uniform(0.3, 0.9)
        support, largest = int(random.integers(2, 4)), int(random.integers(1, 9))
        every = (own for size in range(1, 9) for own in combinations(range(8), size))
        supports = {own: int(held[:, own].all(axis=1).sum()) for own in every}
        frequent = {own for own, count in supports.items() if count >= support}
        maximal = {a for a in frequent if not any(set(a) < set(b) for b in frequent)}
        found = itemsets.frequent_itemsets(*np.nonzero(held), support, largest, 10**6)
        sizes = Counter(map(len, frequent))
        assert found.counts == [sizes[size] for size in range(1, largest + 1)]
        assert sorted((tuple(own), count) for own, count in found.maximal) == sorted(
            (own, supports[own]) for own in maximal if len(own) <= largest
        )
        assert found.has_larger == (largest + 1 in sizes)


def test_twin_documents_are_counted_without_listing():
    found = itemsets.frequent_itemsets(*np.nonzero(np.ones((2, 500))), 2, 30, 100)
    assert found.counts == [comb(500, size) for size in range(1, 31)]


def cases(method):
    found = [case for case in CASES if case["method"] == method]
    return pytest.mark.parametrize("case", found, ids=[case["id"] for case in found])


@cases("beta_mixture/evaluate")
def test_printed_beta_parameters(case):
    counts, scale, *shapes = case["input"].values()
    shapes, y = shapes[1:] if shapes[0] == 1 else shapes, rescaled(np.array(counts))
    found = [explained(y, beta_curve(np.arange(n, n + 12) / 12, scale, *shapes)) for n in (1, 0)]
    assert found == pytest.approx(list(case["recomputed"].values()), abs=1e-6)


@cases("beta_mixture/fit")
def test_beta_fits(case):
    counts = np.array(case["input"]["patterns_by_size"], float)
    table = ordcorpus.table({"size": range(1, 13), "patterns": counts})
    [single], [mixed] = table.fit("beta"), table.fit("beta-mixture")
    found = {f"single_{name}": single[name] for name in ("A", "a", "b", "R2")}
    for name, value in (found | {"mixture_R2": mixed["R2"]}).items():
        assert value == pytest.approx(case["recomputed"][name], abs=case["tolerance"][name]), name
    assert mixed["R2"] > case["recomputed"]["mixture_R2"] - 1e-5


def test_piotrowskis_curve_for_a_query(tmp_path):
    lines = []
    for year in range(1900, 2001, 10):
        new = round(500 / (1 + exp(-0.1 * (year - 1950))))
        lines += [
            f'<doc id="{year}" year="{year}">',
            *["new"] * new,
            *["x"] * (1000 - new),
            "</doc>",
        ]
    corpus = imported(tmp_path, "change.vrt", "\n".join(lines))
    [fit] = corpus.run("change-curve", query="new", per="year")
    assert (fit["b"], fit["midpoint"], fit["C"]) == pytest.approx((0.1, 1950, 500_000), rel=0.005)


def test_curves_are_fitted_to_each_periods_patterns(tmp_path):
    shared = " . ".join("abcdefghijkl")
    texts = "".join(
        f'<doc id="{n}">\n' + shared.replace(" ", "\tNN\n") + "\tNN\n</doc>\n" for n in "xy"
    )
    result = imported(tmp_path, "twins.vrt", texts, columns="word,pos").term_patterns()
    counts = [comb(12, size) for size in range(1, 13)]
    assert rows(result, "patterns") == counts
    assert rows(result, "beta") == pytest.approx(counts, abs=0.03 * max(counts))
    # A binomial's counts are symmetrical.
    single, _ = result.side("fits")
    assert single["a"] == pytest.approx(single["b"], rel=0.01)


def test_terms_from_a_list_of_names(dated, tmp_path):
    (tmp_path / "names.txt").write_text("Red Cat\ncat\nDog\nred  cat\ndog dog\nunicorn\n")
    found = dated.terms(per="year", periods=2, names=tmp_path / "names.txt")
    assert rows(found, "sentences", "terms") == [(5, 5), (4, 0)]
    assert rows(found.side("terms"), "term", "frequency") == [("Dog", 3), ("Red Cat", 2)]
    assert "Not found, of 5 names: cat, dog dog, unicorn." in found.notes
    patterns = dated.term_patterns(per="year", periods=2, names=tmp_path / "names.txt")
    assert rows(patterns.side("maximal"), "pattern") == ["Dog; Red Cat"]
    with pytest.raises(UsageError, match="have no use"):
        dated.terms(names=tmp_path / "names.txt", pos="NN")


@pytest.mark.parametrize(
    ("text", "names", "by", "expected"),
    [
        ("Он ждал Анну Сергеевну. Пётр и Анна пришли.", "Анна Сергеевна|Анна|Петр", None, 3),
        ("夏目漱石と森鴎外を読む。", "夏目 漱石|森鴎外", None, 2),
        ("We saw IL-2 and NF-κB (p65) in a cell.", "IL-2|NF-κB (p65)|Ina", None, 2),
        ("Then Bill paid the bill.", "Bill", "word", 1),
    ],
)
def test_names_are_found_however_they_are_inflected_or_cut(tmp_path, text, names, by, expected):
    (tmp_path / "names.txt").write_text(names.replace("|", "\n"), encoding="utf-8")
    found = imported(tmp_path, "text.txt", text).terms(names=tmp_path / "names.txt", by=by)
    assert rows(found, "terms", "distinct_terms") == [(expected, expected)]


def test_a_limit_on_the_listed_patterns_does_not_keep_their_sizes_from_being_fitted(dated):
    patterns = dated.term_patterns(top=1)
    own = ordcorpus.table(patterns.table.select(["size", "patterns"]))
    fits = (table.fit("poisson", x="size", y="patterns") for table in (patterns, own))
    assert rows(next(fits), "N", "X2") == rows(next(fits), "N", "X2")
