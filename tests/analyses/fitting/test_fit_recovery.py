"""Every model finds the parameters that made its data. The formulas here are written anew."""

import math
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from scipy import optimize, special, stats

import ordcorpus
from ordcorpus.analyses.fitting.families import FAMILIES
from ordcorpus.stats.models import zipf_mandelbrot
from ordcorpus.stats.models.curves import fit_curve
from ordcorpus.stats.models.distribution_fits import fit_distribution, pooled
from ordcorpus.stats.models.distributions import DISTRIBUTIONS
from ordcorpus.stats.models.estimation import FitError
from ordcorpus.stats.models.long_sums import classes_up_to, weighted_classes

Y = np.arange(120)
X = Y + 1
po = stats.poisson.pmf
WEIGHTS = {
    "poisson": ({"lambda": 1.7}, po(Y, 1.7)),
    "singh-poisson": ({"theta": 1.6, "alpha": 0.8}, 0.8 * po(Y, 1.6) + 0.2 * (Y == 0)),
    "dacey-poisson": ({"lambda": 1.1, "alpha": 0.6}, 0.4 * po(Y, 1.1) + 0.6 * po(Y - 1, 1.1)),
    "hyper-poisson": ({"a": 2.5, "b": 1.8}, 2.5**Y / special.poch(1.8, Y)),
    "negative-binomial": ({"k": 2.5, "p": 0.4}, stats.nbinom.pmf(Y, 2.5, 0.4)),
    "binomial": ({"p": 0.35, "n": 9}, stats.binom.pmf(Y, 9, 0.35)),
    "geometric": ({"p": 0.3}, stats.geom.pmf(X, 0.3)),
    "shenton-skees-geometric": ({"p": 0.6, "a": 0.8}, 0.4**Y * (1 + 0.8 * (X - 1 / 0.6))),
    "hyper-pascal": (
        {"k": 2, "m": 0.5, "q": 0.5},
        special.poch(2, Y) / special.poch(0.5, Y) * 0.5**Y,
    ),
    "good": ({"a": 0.7, "p": 0.8}, 0.8**X / X**0.7),
    "right-truncated-zeta": ({"a": 1.1, "n": 120}, X**-1.1),
    "zipf-mandelbrot": ({"a": 1.3, "b": 2.7, "n": 120}, (X + 2.7) ** -1.3),
    "negative-hypergeometric": (
        {"K": 3, "M": 0.7, "n": 29},
        stats.betabinom.pmf(Y[:30], 29, 0.7, 2.3),
    ),
}
WAYS = [(name, way) for name in WEIGHTS for way in ("ml", "min_chi2")]
WAYS += [(name, "moments") for name in WEIGHTS if DISTRIBUTIONS[name].by_moments]


def drawn(name, size, seed):
    weights = WEIGHTS[name][1]
    return np.random.default_rng(seed).multinomial(size, weights / weights.sum())


def fitted(model, x, y, **options):
    return next(iter(ordcorpus.table({"x": x, "y": y}).fit(model, **options)))


def assert_recovered(row, truth):
    for name, value in truth.items():
        error = row.get(f"se_{name}") or 0
        assert abs(row[name] - value) <= 4 * error + 1e-9, name
        assert error < 0.1 * abs(value), name


@pytest.mark.parametrize(("name", "estimator"), WAYS)
def test_distribution(name, estimator):
    counts = drawn(name, 300_000, 5)
    row = fitted(name, X[: len(counts)], counts, estimator=estimator)
    assert_recovered(row, WEIGHTS[name][0])
    assert row["P"] > 0.001


@pytest.mark.parametrize("name", ["singh-poisson", "binomial", "good", "zipf-mandelbrot"])
def test_all_puts_the_true_distribution_first(name):
    assert fitted("all", X, drawn(name, 300_000, 6))["model"] == name


@pytest.mark.parametrize(
    ("name", "estimator"),
    [("singh-poisson", "ml"), ("singh-poisson", "moments"), ("negative-binomial", "ml")],
)
def test_standard_errors_are_the_scatter_of_the_estimates(name, estimator):
    fits = [fit_distribution(name, drawn(name, 3000, n), estimator=estimator) for n in range(100)]
    for parameter in fits[0].errors:
        scatter = np.std([own.parameters[parameter] for own in fits])
        assert np.mean([own.errors[parameter] for own in fits]) == pytest.approx(scatter, rel=0.2)


def test_poissons_error_and_aic_by_hand():
    fit = fit_distribution("poisson", [30, 40, 20, 10])
    assert fit.errors["lambda"] == pytest.approx(math.sqrt(1.1 / 100))
    likelihood = stats.poisson.logpmf(range(4), 1.1) @ [30, 40, 20, 10]
    assert fit.statistics["AIC"] == pytest.approx(2 - 2 * likelihood)


@pytest.mark.parametrize("seed", range(12))
def test_any_small_table_gives_a_sound_fit_or_a_reason(seed):
    generator = np.random.default_rng(seed)
    counts = generator.poisson(generator.lognormal(2, 2, generator.integers(2, 9)))
    for name, model in DISTRIBUTIONS.items():
        try:
            fit = fit_distribution(name, counts)
        except FitError:
            continue
        assert fit.expected.sum() == pytest.approx(counts.sum())
        assert np.isfinite([*fit.parameters.values(), *fit.errors.values()]).all()
        for parameter in model.ranges:
            for factor in (0.99, 1.01):
                moved = {**fit.parameters, parameter: fit.parameters[parameter] * factor}
                if all(own.holds(moved[key], moved) for key, own in model.ranges.items()):
                    nearby = fit_distribution(name, counts, fixed=moved).statistics["AIC"]
                    assert nearby >= fit.statistics["AIC"] - 1e-6, (name, parameter)


@pytest.mark.parametrize("seed", range(5))
def test_pooling_against_a_plain_loop(seed):
    expected = np.random.default_rng(seed).exponential(1.5, 60)
    starts, gathered = [0], 0
    for at, value in enumerate(expected):
        gathered += value
        if gathered >= 2:
            starts, gathered = [*starts, at + 1], 0
    assert pooled(expected, 2).tolist() == starts[:-1]


def test_long_sums_agree_with_every_term():
    ranks = np.arange(1.0, 200_001)
    counts = np.floor(1e6 / ranks**1.1)
    x, weights = weighted_classes(counts)
    assert weights @ np.log(x + 2) == pytest.approx(counts @ np.log(ranks + 2), rel=1e-9)
    x, weights = classes_up_to(200_000)
    assert weights @ x**-1.1 == pytest.approx(np.sum(ranks**-1.1), rel=1e-9)
    x, weights = classes_up_to(None)
    assert weights @ x**-2.0 == pytest.approx(math.pi**2 / 6, rel=1e-9)


T = np.arange(1.0, 41)
CURVES = {
    "menzerath": ({"a": 3.1, "b": -0.22}, 3.1 * T**-0.22),
    "menzerath-full": ({"a": 3, "b": -0.4, "c": -0.02}, 3 * T**-0.4 * np.exp(0.02 * T)),
    "menzerath-fixed-a": ({"b": -0.22}, 3.1 * T**-0.22),
    "menzerath-kelih": ({"a": 3, "b": -0.2079}, 3 * T**-0.2079),
    "arens-altmann": ({"a": 1.2, "b": 0.15}, 1.2 * T**0.15),
    "power-exponential": ({"C": 900, "a": 2.5, "b": 0.3}, 900 * T**2.5 * np.exp(-0.3 * T)),
    "rank-exponential": ({"a": 700, "b": 0.2}, 1 + 700 * np.exp(-0.2 * T)),
    "linear": ({"slope": -0.3, "intercept": 20}, 20 - 0.3 * T),
    "piotrowski": ({"C": 340, "a": 60, "b": 0.25}, 340 / (1 + 60 * np.exp(-0.25 * (T - 1)))),
    "piotrowski-complete": ({"a": 0.05, "b": -0.2}, 1 / (1 + 0.05 * np.exp(0.2 * (T - 1)))),
    "piotrowski-reversible": (
        {"C": 0.8, "a": 90, "b": 0.7, "c": 0.018},
        0.8 / (1 + 90 * np.exp(-0.7 * (T - 1) + 0.018 * (T - 1) ** 2)),
    ),
}


@pytest.mark.parametrize("name", CURVES)
def test_curve(name):
    truth, y = CURVES[name]
    noise = np.random.default_rng(2).normal(0, y.max() / 500, len(y)) * (T > 1)
    x = T + 1800 * name.startswith("piotrowski")
    assert_recovered(fitted(name, x, np.abs(y + noise), pool=1), truth)


def test_a_curves_errors_agree_with_scipys():
    y = CURVES["power-exponential"][1] * np.random.default_rng(1).lognormal(0, 0.1, len(T))
    _, covariance = optimize.curve_fit(
        lambda x, c, a, b: c * x**a * np.exp(-b * x), T, y, (900, 2.5, 0.3)
    )
    errors = fit_curve("power-exponential", T, y).errors
    assert list(errors.values()) == pytest.approx(np.sqrt(np.diag(covariance)), rel=1e-3)


N = np.arange(1, 31) * 5000.0
GROWTH = {
    "power-difference": (3e5, 0.35, lambda k, a, b: k - a / N**b),
    "weibull": (1.2e-4, 0.8, lambda k, a, b: k * (1 - np.exp(-a * N**b))),
    "log-power-difference": (9e6, 3, lambda k, a, b: k - a / np.log(N) ** b),
    "frechet": (90, 0.45, lambda k, a, b: k * np.exp(-a / N**b)),
    "gompertz": (2.2, 2.5e-5, lambda k, a, b: k * np.exp(-a * np.exp(-b * N))),
    "log-frechet": (9000, 4, lambda k, a, b: k * np.exp(-a / np.log(N) ** b)),
    "power-logistic": (2e4, 0.9, lambda k, a, b: k / (1 + a / N**b)),
    "logistic": (5, 3e-5, lambda k, a, b: k / (1 + a * np.exp(-b * N))),
    "log-power-logistic": (2e8, 8, lambda k, a, b: k / (1 + a / np.log(N) ** b)),
}


@pytest.mark.parametrize("name", GROWTH)
def test_growth_function(name):
    a, b, formula = GROWTH[name]
    row = fitted("all", N, np.round(formula(17_000, a, b)))
    assert row["model"] == name
    assert (row["k"], row["a"], row["b"]) == pytest.approx((17_000, a, b), rel=0.02)


ONSET, CODA = np.divmod(np.arange(16), 4)
FACTORIALS = special.factorial(ONSET), special.factorial(CODA)
SYLLABLES = {
    "zornig-altmann": (
        {"a": 6, "b": 2.5, "k": 3.5, "m": 4},
        6**ONSET * 2.5**CODA / FACTORIALS[0] ** 3.5 / FACTORIALS[1] ** 4,
    ),
    "negative-binomial-2d": (
        {"a": 2, "b": 1.5, "c": 0.5, "d": 0.3},
        stats.nbinom.pmf(ONSET, 2, 0.5) * stats.nbinom.pmf(CODA, 1.5, 0.7),
    ),
}


@pytest.mark.parametrize("estimator", ["ml", "least_squares"])
@pytest.mark.parametrize("name", SYLLABLES)
def test_syllable_model(name, estimator):
    truth, weights = SYLLABLES[name]
    counts = np.random.default_rng(4).multinomial(3_000_000, weights / weights.sum())
    table = ordcorpus.table({"onset": ONSET, "coda": CODA, "types": counts})
    [row] = table.fit(name, estimator=estimator)
    assert {key: row[key] for key in truth} == pytest.approx(truth, rel=0.03)


def power_law_types(alpha, least, most):
    """Even quantiles of the density π^(−alpha − 1), as many as make the chances sum to 1."""
    low, high = most**-alpha, least**-alpha
    types = round((high - low) / alpha * (1 - alpha) / (most ** (1 - alpha) - least ** (1 - alpha)))
    return (low + (high - low) * (np.arange(types) + 0.5) / types) ** (-1 / alpha)


def inverse_gaussian_types(gamma, b, c):
    density = stats.geninvgauss(gamma, b, scale=b * c / 2)
    return density.rvs(round(1 / density.mean()), random_state=1)


SPECTRA = {
    "zm": ({"alpha": 0.4, "B": 1e-4}, lambda: power_law_types(0.4, 1e-9, 1e-4)),
    "fzm": ({"alpha": 0.6, "A": 5e-7, "B": 1e-4}, lambda: power_law_types(0.6, 5e-7, 1e-4)),
    "gigp": ({"gamma": -0.5, "b": 0.3, "c": 4e-5}, lambda: inverse_gaussian_types(-0.5, 0.3, 4e-5)),
}


@pytest.mark.parametrize("name", SPECTRA)
def test_spectrum(name):
    truth, chances = SPECTRA[name]
    counts = np.random.default_rng(1).poisson(1e6 * chances())
    row = fitted(name, *np.unique(counts[counts > 0], return_counts=True))
    assert {key: row[key] for key in truth} == pytest.approx(truth, rel=0.1)


beta = partial(stats.beta.pdf, T / T.max())
PATTERNS = {
    "beta": ({"a": 3, "b": 6}, beta(3, 6)),
    "beta-mixture": (
        {"p": 0.6, "a1": 4, "b1": 16, "a2": 12, "b2": 6},
        0.6 * beta(4, 16) + 0.4 * beta(12, 6),
    ),
}


@pytest.mark.parametrize("name", PATTERNS)
def test_pattern(name):
    truth, density = PATTERNS[name]
    row = fitted(name, T, np.random.default_rng(1).poisson(20_000 * density))
    assert {key: row[key] for key in truth} == pytest.approx(truth, rel=0.05)


def test_no_model_lacks_such_a_test():
    tested = {*WEIGHTS, *CURVES, *GROWTH, *SYLLABLES, *SPECTRA, *PATTERNS}
    assert tested == {model for family in FAMILIES.values() for model in family.models}


def test_zipf_mandelbrot_for_many_lists_is_what_the_general_search_finds(monkeypatch):
    searched = replace(DISTRIBUTIONS["zipf-mandelbrot"], by_likelihood=None)
    monkeypatch.setitem(DISTRIBUTIONS, "searched", searched)
    monkeypatch.setattr(zipf_mandelbrot, "_RANKS_AT_A_TIME", 500)
    chance, lists = np.random.default_rng(5), [[], [4], [4, 1], [1] * 9, [3, 1, 1, 1], [8, 4, 2, 1]]
    for ranks in chance.choice([4, 30, 1500], 40):
        weights = (np.arange(ranks) + np.exp(chance.uniform(-2, 4))) ** -chance.uniform(0.3, 2.5)
        counts = chance.multinomial(chance.choice([40, 10**5]), weights / weights.sum())
        lists.append(sorted(counts[counts > 0], reverse=True))

    def fitted(model, counts):
        try:
            parameters = fit_distribution(model, counts).parameters
        except FitError:
            return [math.nan] * 2
        return [parameters["a"], parameters["b"]]

    expected = np.array([fitted("searched", own) for own in lists])
    assert 6 <= np.isnan(expected[:, 0]).sum() < 25
    together = zipf_mandelbrot.likeliest_of_each(
        np.concatenate(lists), np.array([*map(len, lists)])
    )
    for found in together, np.array([fitted("zipf-mandelbrot", own) for own in lists]):
        assert found == pytest.approx(expected, rel=1e-4, abs=1e-5, nan_ok=True)
