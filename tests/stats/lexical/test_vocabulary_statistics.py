"""Spectra, LNRE models and richness, against published values and plain loops."""

import json
import math
from collections import Counter
from itertools import combinations
from random import Random

import numpy as np
import pyarrow as pa
import pytest
from rapidfuzz.distance import OSA

from ordcorpus.analyses.lexical.twin_score import twin_score
from ordcorpus.errors import UsageError
from ordcorpus.stats.lexical import lnre, richness
from ordcorpus.stats.lexical.interpolation import (
    growth_exponent,
    interpolated_class,
    interpolated_types,
)
from ordcorpus.stats.lexical.spectra import (
    Spectra,
    pareto_continuous,
    pareto_discrete,
    pareto_regression,
    zipf_regimes,
    zipf_slope,
)
from ordcorpus.util.arrays import encode
from tests.support.paths import TEST_DATA

CASES = json.loads((TEST_DATA / "quality.json").read_text("utf-8"))


def zipf_pareto(given, m, Vm):
    spectra = Spectra.single(m, Vm)
    return {
        "zipf_slope": zipf_slope(spectra)[0][0],
        "pareto_ml_continuous": pareto_continuous(spectra)[0],
        "pareto_regression": pareto_regression(spectra)[0],
    }


def growth_regression(given, m, Vm):
    spectra = Spectra.single(m, Vm)
    found = {"N": spectra.tokens[0], "V": spectra.types[0]}
    sizes = [*range(given["step"], found["N"], given["step"]), found["N"]]
    curves = {"observed": given["observed_V"], "binomial": interpolated_types(m, Vm, sizes)}
    for name, types in curves.items():
        found[f"{name}_exponent"], found[f"{name}_intercept"] = growth_exponent(sizes, types)
    return found


def discrete_power_law(given, m, Vm):
    law = pareto_discrete(Spectra.single(m, Vm), given.get("xmin"))
    return dict(zip(("alpha", "xmin", "n_tail", "ks"), np.ravel(law), strict=True))


def binomial_interpolation(given, m, Vm):
    classes = {f"EV{k}": interpolated_class(k, m, Vm, given["at"]) for k in (1, 2)}
    return {"EV": interpolated_types(m, Vm, given["at"]), **classes}


def lnre_fit(name, given, m, Vm):
    fit = lnre.fit(name, m, Vm)
    expected = {"EV": fit.model.types(given["at"]), "EV1": fit.model.spectrum(1, given["at"])}
    return fit.model.parameters | expected | {"X2": fit.X2, "df": fit.df, "S": fit.model.population}


def twins(words):
    forms, codes = encode(pa.array(words))
    return twin_score(codes, forms)


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["id"])
def test_reference_cases(case):
    given, (method, *model) = case["input"], case["method"].split("/")
    if method == "twin_score":
        found = {"score": twins(given["tokens"].split())}
    else:
        methods = (zipf_pareto, growth_regression, discrete_power_law, binomial_interpolation)
        compute = ({own.__name__: own for own in methods} | {"lnre": lnre_fit})[method]
        found = compute(*model, given, given["spectrum"]["m"], given["spectrum"]["Vm"])
    for name, tolerance in case["tolerance"].items():
        if tolerance is not None:
            assert found[name] == pytest.approx(case["recomputed"][name], abs=tolerance), name


@pytest.mark.parametrize("case", [c for c in CASES if "lnre" in c["method"]], ids=lambda c: c["id"])
def test_expectations_at_zipfrs_parameters(case):
    values, at = case["recomputed"], case["input"]["at"]
    names = values.keys() & {"alpha", "A", "B", "gamma", "b", "c"}
    model = lnre.MODELS[case["method"][5:]](**{name: values[name] for name in names})
    assert model.types(at) == pytest.approx(values["EV"], rel=1e-6)
    assert model.spectrum(1, at) == pytest.approx(values["EV1"], rel=1e-6)


@pytest.mark.parametrize(
    "model", [lnre.FiniteZipfMandelbrot(0.6, 1e-6, 0.01), lnre.Gigp(-0.6, 0.02, 0.01)]
)
def test_a_models_whole_spectrum_adds_up_and_gives_the_model_back(model):
    m = np.arange(1, 20_000)
    Vm = model.spectrum(m, 50_000)
    assert (m @ Vm, Vm.sum()) == pytest.approx((50_000, model.types(50_000)), rel=1e-3)
    assert lnre.fit(model.name, m, Vm).model.parameters == pytest.approx(model.parameters, rel=0.02)


@pytest.mark.parametrize("name", lnre.MODELS)
def test_a_spectrum_of_hapaxes_alone_is_refused(name):
    with pytest.raises(UsageError, match="different frequencies"):
        lnre.fit(name, [1], [40])


def text(seed, size):
    return (np.random.default_rng(seed).zipf(1.4, size) % 1000).tolist()


def test_interpolation_is_close_to_the_mean_of_all_samples():
    words = "aaaabbbccddefghijk"
    sizes = [len(set(sample)) for sample in combinations(words, 9)]
    expected = interpolated_types([1, 2, 3, 4], [7, 2, 1, 1], [9])
    assert expected == pytest.approx(np.mean(sizes), rel=0.02)
    with pytest.raises(UsageError, match="beyond"):
        interpolated_types([1], [5], [6])


@pytest.mark.parametrize("seed", range(5))
def test_richness_against_plain_loops(seed):
    words = text(seed, 400 + seed)
    ratios = [len(set(words[at : at + 50])) / 50 for at in range(len(words) - 49)]
    assert richness.mattr(words, 50) == pytest.approx(np.mean(ratios))

    def one_way(words):
        factors, run = 0, []
        for word in words:
            run.append(word)
            if len(set(run)) / len(run) <= 0.72:
                factors, run = factors + 1, []
        return len(words) / (factors + ((1 - len(set(run)) / len(run)) / 0.28 if run else 0))

    assert richness.mtld(words) == pytest.approx((one_way(words) + one_way(words[::-1])) / 2)
    sizes = [len(words) * n // 20 for n in range(1, 21)]
    slope = np.polyfit(np.log(sizes), np.log([len(set(words[:n])) for n in sizes]), 1)[0]
    assert richness.heaps_exponent(words) == pytest.approx(slope)


def test_too_short_a_text_has_no_measure():
    found = [richness.mattr([1, 2]), richness.mtld([1, 2]), richness.heaps_exponent([1])]
    assert all(map(math.isnan, [*found, richness.entropy([]), richness.mtld([])]))


def test_many_texts_at_once_measure_as_each_does_alone():
    texts = [text(1, 3000), [], text(2, 5), text(3, 8000)]
    every = Spectra.of_tokens(np.concatenate(texts).astype(int), np.array(list(map(len, texts))))
    for number in (0, 3):
        alone = Spectra.single(
            *zip(*sorted(Counter(Counter(texts[number]).values()).items()), strict=True)
        )
        for measure in (zipf_slope, zipf_regimes, pareto_discrete):
            assert np.array(measure(every))[:, number] == pytest.approx(np.ravel(measure(alone)))
    assert np.isnan(pareto_discrete(every).alpha[1:3]).all()


def test_two_regimes_against_trying_every_break():
    spectra = Spectra.of_tokens(np.array(text(4, 9000)), np.array([9000]))
    x, y = np.log(np.cumsum(spectra.Vm[::-1])), np.log(spectra.m[::-1])

    def lines(at):
        head, tail = (
            np.polyfit(x[own], y[own], 1, full=True) for own in (slice(at), slice(at, None))
        )
        return head[1][0] + tail[1][0], -head[0][0], -tail[0][0], math.exp(x[at - 1])

    assert np.ravel(zipf_regimes(spectra)) == pytest.approx(
        min(map(lines, range(3, len(x) - 2)))[1:]
    )


@pytest.mark.parametrize("seed", range(4))
def test_twin_score_against_its_definition(seed):
    types = ["a", "ab", "abc", "cb", "b", "ba", "bac", "acb", "abcc", "c", "bca"]
    words = Random(seed).choices(types, [60, 50, 40, 30, *[1] * 7], k=400)
    f, trigrams = Counter(words), Counter(zip(words, words[1:], words[2:], strict=False))
    rep = {u: sum(n for t, n in trigrams.items() if t[1] == u and n > 1) for u in f}
    total = 0
    for v in f:
        pairs = [u for u in f if OSA.distance(u, v) == 1 and f[u] >= 10 * f[v]]
        x = {
            u: sum(n for (a, b, c), n in trigrams.items() if b == v and (a, u, c) in trigrams)
            for u in pairs
        }
        total += max((x[u] for u in pairs if x[u] / f[v] >= 0.7 * rep[u] / f[u]), default=0)
    assert total and twins(words) == pytest.approx(100 * total / (total + sum(rep.values())))


@pytest.mark.parametrize("k", [0, 1, 5, 40])
def test_interpolation_loses_nothing_by_passing_over_common_types(k):
    from scipy.stats import binom

    m, Vm = np.array([1, 2, 5, 40, 90, 150, 700, 20_000]), np.array([900, 300, 80, 9, 5, 3, 2, 1])
    sizes = np.linspace(0, m @ Vm, 1500)
    expected = binom.pmf(k, m, sizes[:, None] / (m @ Vm)) @ Vm
    assert interpolated_class(k, m, Vm, sizes) == pytest.approx(expected, rel=1e-9, abs=1e-30)


def test_sums_within_a_text_are_not_disturbed_by_far_larger_ones():
    spectra = Spectra.of_tokens(np.array([0, 1, 1, 2, 2, 2, 0]), np.array([6, 1]))
    assert spectra.from_here(np.array([1, 2, 4, 1e30])).tolist() == [7, 6, 4, 1e30]
