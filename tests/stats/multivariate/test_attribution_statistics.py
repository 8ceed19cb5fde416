"""The statistics behind attribution, against published cases and brute force."""

import json
import random
import zlib
from collections import Counter
from itertools import combinations, permutations
from statistics import mean
from typing import get_args

import numpy as np
import pytest
from pytest import approx
from sklearn import metrics

from ordcorpus.analyses.stylometry.features.ngrams import character_ngrams
from ordcorpus.stats.multivariate.confusion import Confusion
from ordcorpus.stats.multivariate.distances import DELTAS, Scaling, delta_terms, distances
from ordcorpus.stats.multivariate.markov import surprisals
from ordcorpus.stats.multivariate.substrings import Suffixes, c_measure, r_measure
from ordcorpus.stats.multivariate.verification import (
    Verdict,
    entropic_distances,
    ngram_distances,
    verdict,
)
from tests.support.paths import ROOT

CASES = {c["id"]: c for c in json.loads((ROOT / "tests/data/attribution.json").read_bytes())}


def check(case, found):
    assert found.keys() == case["recomputed"].keys()
    for name, expected in case["recomputed"].items():
        assert found[name] == approx(expected, abs=case["tolerance"][name]), name


def test_the_deltas_are_stylos():
    case = CASES["delta"]
    shares = np.array(case["input"]["counts"]) / case["input"]["text_length"]
    check(case, {delta: distances(shares, delta)[0] for delta in DELTAS})


@pytest.mark.parametrize("delta", DELTAS)
def test_a_deltas_terms_add_up_and_a_constant_column_changes_nothing(delta):
    values = np.random.default_rng(1).random((6, 4))
    z, found = Scaling.of(values).z_scores(values), distances(values, delta)
    terms = delta_terms(z[[0] * 6], z, delta)
    assert terms.sum(axis=1) + (delta == "cosine") == approx(found[0])
    # 0.1 + 0.2 is not quite 0.3.
    assert distances(np.insert(values, 1, [0.3, 0.1 + 0.2] * 3, axis=1), delta) == approx(found)


@pytest.mark.parametrize("name", [name for name in CASES if name.startswith("confusion")])
def test_published_confusion_matrices(name):
    found = Confusion(np.array(CASES[name]["input"]["rows_true_columns_predicted"]))
    measures = {"precision": found.precision, "F": found.f, "fp_rate": found.false_positive_rate}
    overall = {"accuracy": found.accuracy, "kappa": found.kappa, "macro_F": found.macro(found.f)}
    weighted = {f"weighted_{name}": found.weighted(own) for name, own in measures.items()}
    check(CASES[name], {"recall": found.recall, **measures, **overall, **weighted})


def test_a_class_that_is_never_predicted_scores_as_in_scikit_learn():
    true, predicted = np.random.default_rng(2).integers(0, [[4], [3]], (2, 50))
    found = Confusion.of(true, predicted, 4)
    expected = metrics.precision_recall_fscore_support(
        true, predicted, average="macro", zero_division=0
    )
    assert list(map(found.macro, (found.precision, found.recall, found.f))) == approx(expected[:3])


def test_khmelevs_scores():
    given = CASES["markov-letters"]["input"]
    pairs = character_ngrams([*given["authors"].values(), given["text"]], 2)
    every = np.arange(pairs.counts.shape[1])
    *authors, text = pairs.counts.dense(every)
    found = {
        name: surprisals(np.array(authors), pairs.symbols(every)[0], 3, added) @ text / text.sum()
        for name, added in (("skip_unseen", 0), ("add_half", 0.5))
    }
    check(CASES["markov-letters"], found)


def matches(text, references):
    suffixes = Suffixes([text, *references])
    return suffixes.longest_matches(np.arange(suffixes.edges[-1]) > len(text))[: len(text)]


def test_the_r_and_c_measures():
    case = CASES["r-and-c-measure"]
    found = matches(**case["input"])
    shared = [c_measure(found, k) * (len(found) - k + 1) for k in range(1, 8)]
    check(case, {"Q": found, "R": r_measure(found), "C_k_1_to_7": shared})


@pytest.mark.parametrize("alphabet", ["a", "ab", "аб в", "日本語😀"])
def test_the_suffix_array_finds_what_searching_finds(alphabet):
    chance = random.Random(alphabet)
    for _ in range(40):
        text, *others = ("".join(chance.choices(alphabet, k=chance.randrange(90))) for _ in "abc")
        others += [text[: chance.randrange(90)]] * chance.randrange(3)
        expected = [
            max(n for n in range(len(text) - i + 1) if any(text[i : i + n] in o for o in others))
            for i in range(len(text))
        ]
        assert matches(text, others).tolist() == expected


def test_the_ngram_distance():
    given = CASES["ngram-distance"]["input"]
    cells = character_ngrams([given["a"], given["b"]], given["n"]).counts
    for to in (0, 1):
        found = ngram_distances(cells.rows, cells.items, cells.counts, 2, to)
        check(CASES["ngram-distance"], {"D": found[1 - to]})
        assert found[to] == 0


def test_the_verdicts_on_tertullian():
    case, found = CASES["verification-tertullian"], {}
    for group, key in (("genuine", "genuine"), ("other", "other_authors")):
        for test, indices in zip(
            case["input"]["columns"], zip(*case["input"][key], strict=True), strict=True
        ):
            verdicts = Counter(map(verdict, indices))
            found[f"{group}_{test}"] = [verdicts[name] for name in get_args(Verdict)]
    check(case, found)


def test_the_entropic_distance_is_that_of_compressing_each_pair_afresh():
    def cost(x, y):
        pieces = (y[start : start + 450] for start in range(0, len(y) - 449, 450))
        return mean(len(zlib.compress(x + p)) - len(zlib.compress(x)) for p in pieces) / 450

    def distance(one, other):
        (a, a2), (b, b2) = ((t[: len(t) // 2], t[len(t) // 2 :]) for t in (one, other))
        return (cost(a, b) - cost(b2, b)) / cost(b2, b) + (cost(b, a) - cost(a2, a)) / cost(a2, a)

    texts = [path.read_bytes() for path in sorted((ROOT / "sample_data/en").glob("*.txt"))]
    expected = np.array([[distance(text, texts[k]) for k in (1, 4)] for text in texts])
    assert entropic_distances(texts, np.array([1, 4])) == approx(expected)


@pytest.mark.parametrize("seed", range(12))
def test_the_measures_between_all_texts_are_those_of_plain_searching(seed):
    chance = random.Random(seed)
    texts = ["".join(chance.choices("abя ", k=chance.randint(4, 40))) for _ in range(4)]
    texts.append(texts[0])
    suffixes, length = Suffixes(texts), chance.randint(1, 4)
    by_c, by_r = suffixes.c_measures(length), suffixes.r_measures()
    for (row, reference), (column, text) in permutations(enumerate(texts), 2):
        pieces = [text[at : at + length] for at in range(len(text) - length + 1)]
        assert by_c[row, column] == approx(mean(piece in reference for piece in pieces))
        spans = combinations(range(len(text) + 1), 2)
        assert by_r[row, column] ** 2 == approx(mean(text[a:b] in reference for a, b in spans))
