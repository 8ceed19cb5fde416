"""The measures, against a published vector and two other implementations."""

from math import log2

import numpy as np
import pandas
import pytest
from association_measures import measures
from scipy.stats import chi2_contingency

from ordcorpus.stats.association import Contingency, score
from ordcorpus.stats.tally import Packing, merged, tally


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
