"""Scores of words and texts by their sounds. The ratings are invented, and model-written."""

import json

import numpy as np
import pytest

import ordcorpus
from ordcorpus.analyses.variation.sound_letters import SOUND_LETTERS
from ordcorpus.errors import UsageError
from tests.support.helpers import rows
from tests.support.paths import ROOT

CASES = json.loads((ROOT / "tests/data/variation.json").read_text(encoding="utf-8"))
RATINGS = """letter,frequency,stressed_frequency,good,large
м,0.02,,2,1
м',0.01,,5,1
а,0.04,0.01,1,1
я,0.04,0.02,3,1
ё,0.02,,4,1
ч,0.04,,4,1
"""


def scores(ratings, *words):
    return ordcorpus.table({"word": words}).phonosemantics(ratings=ratings, scale="good")


def test_the_reference_word(write):
    [case] = [case for case in CASES if case["method"] == "phonosemantic_word"]
    given = zip("парк", case["input"]["frequencies"], case["input"]["ratings"], strict=True)
    lines = [f"{letter},{often},{often},{rating}" for letter, often, rating in given]
    ratings = write("ratings.csv", "\n".join(["letter,frequency,stressed,good", *lines]))
    assert rows(scores(ratings, "парк"), "good") == [pytest.approx(case["recomputed"]["F"])]


@pytest.mark.parametrize(
    ("word", "weights", "ratings", "stress"),
    [
        ("Ма́ма", [8, 8, 2, 1], [2, 1, 2, 1], "known"),
        ("мама'", [8, 1, 2, 8], [2, 1, 2, 1], "known"),
        ("мама", [8, 1, 2, 1], [2, 1, 2, 1], "unknown"),
        ("мяч", [16, 4, 1], [5, 3, 4], "known"),
        ("амь", [8, 1], [1, 5], "known"),
        ("мъя", [4, 2], [2, 3], "known"),
        ("чамё", [4, 1, 4, 4], [4, 1, 5, 4], "known"),
    ],
)
def test_softness_and_stress(write, word, weights, ratings, stress):
    # The next word starts with a softening letter, which must not reach this one.
    found = scores(write("ratings.csv", RATINGS), "ам", "ям", word)
    assert rows(found, "good")[0] == pytest.approx((16 * 1 + 1 * 2) / 17)
    assert rows(found, "good", "stress")[2] == (
        pytest.approx(np.average(ratings, weights=weights)),
        stress,
    )


def test_the_bars_run_from_the_neutral_middle_towards_either_pole(write):
    [axes] = scores(write("ratings.csv", RATINGS), "а", "ч", "John").plot().axes
    assert [(bar.get_x(), bar.get_width()) for bar in axes.containers[0]] == [
        (3, -2),
        (3, 1),
        (3, 0),
    ]
    assert [text.get_text() for text in axes.texts] == ["1.00", "4.00", "no score"]


def test_pseudowords_are_drawn_by_their_scores_on_the_profiles_first_scale(write):
    ratings = ordcorpus.table(write("ratings.csv", RATINGS))
    found = ratings.pseudowords(profile=["good=2", "large=1"], number=3)
    [axes] = found.plot().axes
    assert [3 + bar.get_width() for bar in axes.containers[0]] == pytest.approx(rows(found, "good"))


def test_a_text_is_the_mean_of_the_words_that_have_scores(tmp_path, write):
    corpus = ordcorpus.open(tmp_path / "texts.ordc", create=True)
    corpus.add([write("a.txt", "Мяч, мяч, ма́ма, кот, cat."), write("b.txt", "cat")])
    result = corpus.run("phonosemantics", ratings=write("ratings.csv", RATINGS))
    assert rows(result, "document", "words", "scored", "good") == [
        ("a", 5, 3, pytest.approx((2 * 96 / 21 + 29 / 19) / 3)),
        ("b", 1, 0, None),
    ]
    cause = "they are not single Russian words, or need a rating of о, к, т"
    assert f"No score for 3 words: {cause}." in result.notes


def test_ratings_as_russian_excel_saves_them(write):
    saved = RATINGS.replace(",", ";").replace(".", ",").replace("м'", "МЬ")
    saved = saved.replace("letter;frequency;stressed_frequency", "Буква;Частота;Ударная частота")
    saved = "\n".join(";".join(line.split(";")[::-1]) + ";прим" for line in saved.splitlines())
    saved = saved.replace("прим", "Примечание", 1)
    assert rows(scores(write("ratings.csv", saved), "мяч"), "good") == [pytest.approx(96 / 21)]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("ч,", "m,", 'row 6 of the data has "m", which is no Russian'),
        ("ч,", "м,", "an earlier row has too"),
        (",5,", ",7,", "м' has 7 for good"),
        (",5,", ",,", "row 2 of the data has nothing"),
        ("0.01,,", "0,,", "needs a frequency above 0"),
        ("stressed_frequency", "other", "one called stressed_frequency"),
    ],
)
def test_wrong_ratings_are_refused(write, old, new, message):
    with pytest.raises(UsageError, match=message):
        scores(write("ratings.csv", RATINGS.replace(old, new)), "мяч")


def test_pseudowords_have_the_profile(write):
    random = np.random.default_rng(1)
    lines = [
        f"{letter},{random.uniform(0.01, 0.05):.4f},," + ",".join(random.choice(list("12345"), 2))
        for letter in SOUND_LETTERS
    ]
    path = write("ratings.csv", "\n".join([RATINGS.split()[0], *lines]))
    invented = ordcorpus.table(path).pseudowords(profile=["good=1,8", "Large=4"])
    words = rows(invented, "word")
    assert len(set(words)) == 20
    assert {(len(word), word.count("\u0301")) for word in words} == {(7, 1)}
    again = ordcorpus.table(invented).phonosemantics(ratings=path)
    assert np.array(rows(again, "good", "large")) == pytest.approx(
        np.tile([1.8, 4], (20, 1)), abs=0.1
    )
    with pytest.raises(UsageError, match='as in profile="good=2"'):
        ordcorpus.table(path).pseudowords()
