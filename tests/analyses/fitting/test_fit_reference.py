"""Published fits, each put through `fit` as a user would put it."""

import json

import numpy as np
import pytest

import ordcorpus
from ordcorpus.stats.models.distributions import DISTRIBUTIONS
from ordcorpus.stats.models.saturation import harmony
from tests.support.paths import TEST_DATA

FILE = TEST_DATA / "fitting.json"
CASES = json.loads(FILE.read_text(encoding="utf-8"))["cases"]


def fitted(model, x, y, **options):
    return ordcorpus.table({"x": x, "y": y}).fit(model, **options)


def counted(model, given, **options):
    return fitted(model, range(1, len(given["freq"]) + 1), given["freq"], **options)


def held(given, *names):
    return [f"{name}={given[name]}" for name in names if name in given]


def first(result):
    return {**next(iter(result)), "expected": result.tables["expected"]["expected"].to_pylist()}


def distribution(model, estimator, given):
    estimator = {"evaluate": "ml", "mm": "moments"}.get(estimator, estimator)
    fixed, least = held(given, "a", "p", "K", "M", "n"), given.get("min_expected", 1)
    return first(counted(model, given, estimator=estimator, fixed=fixed, min_expected=least))


def both_estimators(given):
    by_moments, likeliest = (distribution("singh-poisson", own, given) for own in ("mm", "ml"))
    return likeliest | {
        f"{name}_{estimator}": row[name]
        for estimator, row in (("mm", by_moments), ("ml", likeliest))
        for name in ("alpha", "theta")
    }


def chances(model, given):
    own = DISTRIBUTIONS[model.replace("_", "-")]
    return np.exp(own.log_chance(np.arange(1.0, 6), *(given[name] for name in own.ranges)))


def singh_poisson_rows(given):
    rows = [chances("singh-poisson", {**given, "alpha": alpha}) for alpha in given["alpha"]]
    most = DISTRIBUTIONS["singh-poisson"].ranges["alpha"].top(given)
    return {"rows": [[*row, 1 - row.sum()] for row in rows], "alpha_max": most}


def singh_poisson_simulation(given):
    generator, model = np.random.default_rng(1), DISTRIBUTIONS["singh-poisson"]
    later = np.exp(model.log_chance(np.arange(1.0, 30), given["theta"], given["alpha"]))
    estimates = []
    for counts in generator.multinomial(given["N"], later, given["replicates"]).astype(float):
        y = np.repeat(np.arange(len(counts)), counts.astype(int))
        pairs = model.by_moments(y.mean(), y.var()), model.by_likelihood(counts)
        estimates.append([value for theta, alpha in pairs for value in (alpha, theta)])
    return {"mean": np.mean(estimates, axis=0), "sd": np.std(estimates, axis=0, ddof=1)}


def moment_check(given):
    options = {"check_moments": True, "simulations": given.get("replicates_direct", 100)}
    result = counted("right-truncated-zeta", given, fixed=held(given, "a", "n"), **options)
    found = {}
    for row in result.side("moments"):
        name = row["moment"]
        found |= {name: row["observed"], f"model_{name}": row["expected"]}
        found |= {f"direct_p_{name}": row["P"], f"t_test_rejects_{name}": row["P_t_test"] < 0.01}
    return found


def slopes(given):
    names = ["one"] * len(given["x1"]) + ["other"] * len(given["x2"])
    columns = {"text": names, "x": given["x1"] + given["x2"], "y": given["y1"] + given["y2"]}
    return next(iter(ordcorpus.table(columns).fit("menzerath").side("slopes")))


def curve(model, given):
    return first(fitted(model, given["x"], given["y"], fixed=held(given, "a")))


def weibull(given):
    options = {"fixed": held(given, "k"), "forecast": given.get("forecast_x", ())}
    row = first(fitted("weibull", given["x"], given["y"], **options))
    return row | {
        "fitted": row["expected"],
        "forecast": [row[f"forecast_{size}"] for size in options["forecast"]],
    }


def nine_functions(given):
    rows = list(fitted("all", given["x"], given["y"]))
    assert len(rows) == 9
    numbered = {row["function"]: row for row in rows}
    found = {name: [numbered.get(n, {}).get(name) for n in range(1, 10)] for name in ("R2", "k")}
    return found | {"best": rows[0]["function"]}


def harmony_ratios(given):
    found = harmony(**given)
    return found | {
        "sum": found["additive_ratio"] * found["k_s"],
        "upper_ratio": found["ratio"],
        "lower_ratio": found["k_s"] / found["k_min"],
        "golden_lower": found["golden_k_min"],
    }


def syllables(model, estimator, given):
    cells = np.array(given["counts_onset_by_coda"])
    onset, coda = np.indices(cells.shape)
    table = ordcorpus.table({"onset": onset.ravel(), "coda": coda.ravel(), "types": cells.ravel()})
    estimator = {"ratio": "ratios", "ls": "least_squares"}.get(estimator, estimator)
    row = first(table.fit(model, estimator=estimator, max_index=given["max_index"]))
    if estimator == "ratios":
        weighted = first(table.fit(model, estimator="weighted_ratios"))
        row |= {name: weighted[name] for name in ("alpha", "beta")}
        row |= {f"{name}_weighted": weighted[name] for name in ("e", "expected")}
    return row


METHODS = {
    "moments": moment_check,
    "monte_carlo_moment_check": moment_check,
    "ord_criteria": lambda given: first(counted("geometric", given)),
    "singh_poisson/pmf": singh_poisson_rows,
    "singh_poisson/simulation": singh_poisson_simulation,
    "singh_poisson/mm_and_ml": both_estimators,
    "power_exponential": lambda given: curve("power-exponential", given),
    "rank_exponential": lambda given: first(
        counted("rank-exponential", {"freq": given["freq_by_rank"]})
    ),
    "menzerath/power": lambda given: curve("menzerath", given),
    "menzerath/fixed_a": lambda given: curve("menzerath-fixed-a", given),
    "menzerath/b_from_a": lambda given: curve("menzerath-kelih", given),
    "linear_regression": lambda given: curve("linear", given),
    "slope_difference_t": slopes,
    "growth/weibull": weibull,
    "growth/weibull_fixed_k": weibull,
    "growth/all_nine": nine_functions,
    "harmony": harmony_ratios,
}


@pytest.mark.parametrize("case", CASES, ids=[case["id"] for case in CASES])
def test_published_case(case):
    method, given = case["method"], case["input"]
    model, _, estimator = method.partition("/")
    if method in METHODS:
        found = METHODS[method](given)
    elif estimator == "pmf":
        found = {"pmf": chances(model, given)}
    elif "counts_onset_by_coda" in given:
        found = syllables(model, estimator, given)
    else:
        found = distribution(model, estimator, given)
    for name, wanted in case["recomputed"].items():
        ours, theirs = (np.array(own, float).ravel() for own in (found[name], wanted))
        near = np.abs(ours - theirs) <= np.array(case["tolerance"][name], float)
        assert (near | (np.isnan(ours) & np.isnan(theirs))).all(), (name, ours, theirs)


def test_a_search_over_n_finds_sanadas_better_binomial():
    [case] = (case for case in CASES if case["id"] == "binomial-motif-types-i")
    row = first(counted("binomial", case["input"], estimator="min_chi2"))
    assert (row["n"], round(row["X2"], 2)) == (12, 2.16)
