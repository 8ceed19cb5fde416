"""Agreement between two annotators, against hand counts, a paper and brute force."""

import json
from functools import cache
from random import Random

import pytest
from click.testing import CliRunner

from ordcorpus.checks.agreement import agreement
from ordcorpus.cli.checks import agreement_command
from ordcorpus.errors import UsageError
from ordcorpus.stats.agreement import cohens_kappa, matched_boundaries, word_errors
from tests.support.helpers import eaf, rows, textgrid
from tests.support.paths import ROOT

A = {"words": [(0, 1, "a"), (1, 2, "b"), (3, 4, "a"), (5, 6, "b"), (7, 8, "c")]}
B = {"Words": [(0.02, 1, "a"), (1, 2.1, "b"), (3, 4, "b"), (5, 6, "b")]}


def test_kappa_of_cohens_own_example():
    """Table 2 in Cohen (1960): 140 of 200 agree, where 82 would by chance."""
    table = [[88, 14, 18], [10, 40, 10], [2, 6, 12]]
    pairs = {(str(i), str(j)): n for i, row in enumerate(table) for j, n in enumerate(row)}
    assert cohens_kappa(pairs) == pytest.approx(0.492, abs=0.0005)
    assert cohens_kappa({}) is cohens_kappa({("a", "a"): 5}) is None


def test_boundaries_are_matched_as_by_trying_every_way():
    def most(first, second):
        if not first:
            return 0
        near = [n for n, time in enumerate(second) if abs(time - first[0]) <= 2]
        taken = [1 + most(first[1:], second[:n] + second[n + 1 :]) for n in near]
        return max([most(first[1:], second), *taken])

    chance = Random(1)
    for _ in range(300):
        first, second = (chance.sample(range(15), chance.randrange(7)) for _ in "ab")
        assert matched_boundaries(first, second, 2) == most(first, second)


def test_word_errors_follow_the_definition():
    @cache
    def edits(a, b):
        if not (a and b):
            return len(a) + len(b)
        return min(edits(a[1:], b) + 1, edits(a, b[1:]) + 1, edits(a[1:], b[1:]) + (a[0] != b[0]))

    chance = Random(2)
    for longest in [8] * 200 + [150] * 2:
        a, b = (tuple(chance.choices(["я", "ну", "да"], k=chance.randrange(longest))) for _ in "ab")
        assert word_errors(a, b) == edits(a, b)


def test_two_files_by_hand(write):
    result = agreement(write("one.eaf", eaf(A)), write("two.TextGrid", textgrid(B)))
    # A has 9 boundaries and B 7, of which only 2.1 has no match.
    assert rows(result, "tier", "precision", "recall", "f1") == [("words", 6 / 7, 6 / 9, 12 / 16)]
    # 3 of 4 pairs agree, and chance is (2*1 + 2*3) / 16. With "c" it is 3 of 5, and 8 / 25.
    assert rows(result, "kappa", "kappa_all", "wer") == [(0.5, 7 / 17, 2 / 5)]
    assert rows(result.side("differences"), "start", "difference", "label_a", "label_b") == [
        (1, "boundary", "b", "b"),
        (3, "label", "a", "b"),
        (7, "only in A", "c", None),
    ]


def test_folders_are_paired_by_name_and_pooled(write, tmp_path):
    write("a/x.eaf", eaf(A | {"notes": [(0, 1, "hm")]})), write("b/x.TextGrid", textgrid(B))
    write("a/y.eaf", eaf(A)), write("b/y.eaf", eaf(A)), write("b/z.eaf", eaf(A))
    result = agreement(tmp_path / "a", tmp_path / "b", tolerance=0.1)
    assert rows(result, "tier", "precision", "recall", "wer") == [("words", 1, 16 / 18, 2 / 10)]
    assert rows(result.side("documents"), "document", "wer") == [("x", 0.4), ("y", 0)]
    assert "only B has: z." in result.notes[0] and "only A has: notes." in result.notes[1]
    with pytest.raises(UsageError, match="Both have: words"):
        agreement(tmp_path / "a", tmp_path / "b", tier="notes")
    with pytest.raises(UsageError, match="another name"):
        result.save(tmp_path / "b/y.eaf", "csv")


def test_marks_case_and_division_are_no_word_errors(write):
    a = write("a.eaf", eaf({"Frase": [(0, 4, "Ну / *П как бы да //")], "Voice": [(0, 4, "*Л")]}))
    b = write("b.eaf", eaf({"Frase": [(0, 1, "ну ?"), (1, 4, "как_бы нет")], "Voice": []}))
    words = [str(a), str(b), "--as", "ord", "--format", "json"]
    phrases, voice = json.loads(CliRunner().invoke(agreement_command, words).stdout)
    assert (phrases["words_a"], phrases["word_errors"]) == (3, 1)
    assert (voice["wer"], voice["precision"], voice["recall"]) == (None, None, 0)


def test_the_samples_agree_with_themselves():
    result = agreement(*[ROOT / "sample_data" / "ord"] * 2, importer="ord")
    assert len(result.side("differences")) == 0
    assert set(rows(result, "precision", "recall", "word_errors")) == {(1, 1, 0)}
