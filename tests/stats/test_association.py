"""The measures, against a published vector and two other implementations."""

import subprocess
import sys
from math import log2

import numpy as np
import pandas
import pytest
from association_measures import measures
from scipy.stats import beta, chi2_contingency, power_divergence

from ordcorpus.errors import UsageError
from ordcorpus.stats.association import Contingency, score
from ordcorpus.util.tally import Packing, merged, tally
from tests.support.helpers import rows
from tests.support.waiting import PATIENCE


def table_of(o11, o12, o21, o22):
    return Contingency.of(o11, o11 + o12, o11 + o21, o11 + o12 + o21 + o22)


@pytest.mark.parametrize(
    ("measure", "expected"),
    [
        ("mi", 2.324357),
        ("mi3", 2.324357 + 2 * log2(2)),
        ("t", 1.131847),
        ("z", 2.533018),
        ("log_likelihood", 3.879126),
        ("log_ratio", 2.941240),
        ("delta_p", 2 / 15334 - 3 / 176664),
        ("delta_p_reverse", 0.320143),
        ("log_dice", 14 + log2(4 / (15334 + 5))),
        ("frequency", 2),
    ],
)
def test_the_reference_vector(measure, expected):
    assert score(measure, table_of(2, 15332, 3, 176661)) == pytest.approx(expected, abs=1e-6)


def test_random_tables_against_association_measures_and_scipy():
    cells = np.random.default_rng(0).integers(1, [50, 5000, 900, 10**7], (200, 4))
    frame = pandas.DataFrame(cells, columns=["O11", "O12", "O21", "O22"])
    names = {"z": "z_score", "t": "t_score", "dice": "dice", "log_likelihood": "log_likelihood"}
    theirs = measures.score(frame, [*names.values(), "mutual_information"])
    table = table_of(*cells.T)
    for ours, name in names.items():
        assert score(ours, table) == pytest.approx(theirs[name].to_numpy(), abs=1e-5)
    assert score("mi", table) / log2(10) == pytest.approx(theirs["mutual_information"], abs=1e-5)
    g2 = [chi2_contingency(c.reshape(2, 2), False, "log-likelihood")[0] for c in cells]
    assert abs(score("log_likelihood", table)) == pytest.approx(g2, abs=1e-6)


def sparse_tables():
    """Many have a zero in the first column, and the rows' sizes differ either way."""
    random = np.random.default_rng(1)
    cells = (random.random((400, 4)) ** [5, 1, 5, 1] * [300, 10**5, 900, 10**5]).astype(int)
    cells = cells[cells[:, 0] + cells[:, 2] > 0]
    return cells, pandas.DataFrame(cells, columns=["O11", "O12", "O21", "O22"])


@pytest.mark.parametrize(
    ("ours", "name", "options"),
    [
        ("delta_p_reverse", "liddell", {}),
        ("log_likelihood", "log_likelihood", {}),
        ("log_ratio", "log_ratio", {"disc": 0.5, "discounting": "Hardie2014"}),
        ("log_ratio_walter", "log_ratio", {"disc": 0.5}),
        ("lrc", "conservative_log_ratio", {"alpha": 0.01, "vocab": 500}),
    ],
)
def test_tables_with_zeros_against_association_measures(ours, name, options):
    cells, frame = sparse_tables()
    theirs = measures.score(frame, [name], **options)[name].to_numpy()
    assert min(theirs) < 0 < max(theirs)
    found = score(ours, table_of(*cells.T), alpha=0.01, comparisons=500)
    assert found == pytest.approx(theirs, abs=1e-5)


def test_keyness_measures_against_scipy_and_by_hand():
    cells, _ = sparse_tables()
    table = table_of(*cells.T)
    expected = np.array([table.r1, table.r2]) * table.c1 / table.n
    two_terms = power_divergence(cells[:, ::2].T, expected, lambda_="log-likelihood")[0]
    assert abs(score("log_likelihood_two_term", table)) == pytest.approx(two_terms, abs=1e-6)
    # 200 against 25 per million.
    assert score("simple_maths", table_of(2, 9998, 1, 39999), smoothing=10) == pytest.approx(6)


def test_the_hand_count_of_both_window_conventions(make_corpus):
    hits = make_corpus("x a x b").search("x")
    cells = "collocate", "frequency", "left", "right", "o12", "o21", "o22"
    assert rows(hits.collocates(window=1), *cells)[0] == ("a", 1, 1, 1, 1, 0, 0)
    per_hit = hits.collocates(window=1, windows="per-hit")
    assert rows(per_hit, *cells, "score")[0] == ("a", 2, 1, 1, 0, -1, 3, 14 + log2(4 / 3))
    assert per_hit.notes == ()
    for measure in "log_likelihood", "delta_p", "delta_p_reverse", "log_ratio_walter", "lrc":
        found = hits.collocates(window=1, windows="per_hit", measure=measure)
        assert rows(found, "collocate", "score")[1] == ("a", None)
        assert "No score for 1 collocate" in found.notes[0]


def test_once_per_hit_counts_a_word_once_in_each_window(make_corpus):
    hits = make_corpus("a a x a x b").search("x")
    found = hits.collocates(window=2, windows="once_per_hit")
    assert ("a", 2, 2, 1) in rows(found, "collocate", "frequency", "left", "right")
    with pytest.raises(UsageError, match="up to 100 tokens"):
        hits.collocates(left=101, windows="once_per_hit")


def test_lrc_corrects_for_every_word_in_the_windows(make_corpus):
    hits = make_corpus("X a. " * 30 + "X b. X c. " + "D d a d. " * 20).search("x")
    found = hits.collocates(measure="lrc", alpha=0.03, min_frequency=2)
    share = beta.ppf(0.03 / (2 * 3), 30, 20 + 1)
    assert rows(found, "score") == [pytest.approx(log2(80 / 32 * share / (1 - share)))]
    assert (found.provenance["alpha"], found.provenance["comparisons"]) == (0.03, 3)


def test_only_lrc_and_intervals_load_scipy(make_corpus, target):
    make_corpus("a b", "b c")
    script = (
        "import sys, ordcorpus; c = ordcorpus.open(sys.argv[1]); h = c.search('b');"
        "h.collocates(measure='log_likelihood'); h.count(per='document'); h.dispersion();"
        "c.where(document='text1').keywords(); print('scipy' in sys.modules)"
    )
    assert (
        subprocess.check_output([sys.executable, "-c", script, target], timeout=PATIENCE).strip()
        == b"False"
    )


def test_an_empty_cell_adds_nothing_to_log_likelihood():
    g2 = chi2_contingency([[3, 7], [0, 90]], False, "log-likelihood")[0]
    assert score("log_likelihood", table_of(3, 7, 0, 90)) == pytest.approx(g2)


def test_log_ratio_takes_a_zero_as_a_half():
    assert score("log_ratio", table_of(2, 8, 0, 10)) == pytest.approx(2)


def test_a_measure_that_is_undefined_gives_no_number():
    assert np.isnan(score("delta_p", table_of(2, 8, 0, 0)))


@pytest.mark.parametrize("base", [5, 2**21 + 1, 2**31, 2**40])
@pytest.mark.parametrize("width", [1, 3, 7])
def test_tallies_do_not_overflow_on_large_vocabularies(base, width):
    random = np.random.default_rng(width)
    tuples = random.choice([0, 1, base // 2, base - 1], (500, width))
    packing = Packing(base, width)
    found = merged(packing, [tally(packing.pack(list(part.T))) for part in np.split(tuples, 5)])
    distinct, counts = np.unique(tuples, axis=0, return_counts=True)
    assert np.column_stack(packing.unpack(found.keys)).tolist() == distinct.tolist()
    assert found.counts.tolist() == counts.tolist()
