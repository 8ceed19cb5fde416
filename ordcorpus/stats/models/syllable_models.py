"""Models of how many syllables have i consonants before the nucleus and j after it.

Zörnig, P. & Altmann, G. (1993). A model for the distribution of syllable types. Glottometrika 14.
Obradović, I., Obuljen, A., Vitas, D., Krstev, C. & Radulović, V. (2010). Distribution of canonical
syllable types in Serbian. In Grzybek, Kelih & Mačutek (eds.), Text and Language. Wien: Praesens.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ordcorpus.stats.models.estimation import (
    POSITIVE,
    REAL,
    Fit,
    FitError,
    Range,
    Search,
    Values,
    determination,
)
from ordcorpus.util.arrays import Floats


@dataclass(frozen=True)
class SyllableModel:
    """Onset and coda are independent, and each has a rate and a shape."""

    ranges: Mapping[str, Range]
    """The onset's rate, the coda's rate, the onset's shape and the coda's shape."""
    log_term: Callable[[Floats, float, float], Floats]
    guess: Sequence[float]

    def log_chances(self, values: Values, size: int) -> Floats:
        i, parameters = np.arange(float(size)), list(values.values())
        terms = np.add.outer(
            self.log_term(i, *parameters[::2]), self.log_term(i, *parameters[1::2])
        )
        return terms - np.logaddexp.reduce(terms.ravel())


def _negative_binomial(i: Floats, a_times_c: float, c: float) -> Floats:
    """(a)_i·c^i/i! is Π(ac + tc)/i! over t < i, which holds the Poisson limit at c = 0."""
    return np.append(0, np.cumsum(np.log((a_times_c + i[:-1] * c) / i[1:])))


_FROM_ZERO = Range(0, closed=True)
SYLLABLE_MODELS = {
    "zornig-altmann": SyllableModel(
        {"a": POSITIVE, "b": POSITIVE, "k": REAL, "m": REAL},
        lambda i, a, k: i * np.log(a) - k * special.gammaln(i + 1),
        (2, 2, 2, 2),
    ),
    "negative-binomial-2d": SyllableModel(
        {"a_times_c": POSITIVE, "b_times_d": POSITIVE, "c": _FROM_ZERO, "d": _FROM_ZERO},
        _negative_binomial,
        (1, 1, 0.2, 0.2),
    ),
}


def fit_syllables(
    name: str,
    counts: ArrayLike,
    *,
    estimator: str = "ml",
    fixed: Mapping[str, float] | None = None,
) -> Fit:
    """Fit a square table, onsets down and codas across from 0, over whose cells P sums to 1.

    The estimators are "ml", "least_squares", "ratios" and "weighted_ratios".
    """
    model, cells = SYLLABLE_MODELS[name], np.asarray(counts, float)
    search, total = Search(model.ranges, fixed or {}, wall=21), cells.sum()
    for side, axis in (("onset", 1), ("coda", 0)):
        if np.count_nonzero(cells.sum(axis)) < 2:
            raise FitError(f"it needs syllables with at least two lengths of {side}")

    def log_chances(values: Values) -> Floats:
        return model.log_chances(values, len(cells)).ravel()

    if estimator.endswith("ratios"):
        if name != "zornig-altmann" or search.fixed:
            raise FitError("ratios estimate only zornig-altmann, with no parameter fixed")
        values = _by_ratios(cells)
        expected = total * np.exp(model.log_chances(values, len(cells)))
        weights = _weights(cells, values["b"]) if estimator == "weighted_ratios" else {}
        if weights:
            expected[1, 1] *= weights["beta"] / weights["alpha"]
            expected *= weights["alpha"]
        return Fit(values | weights, {}, _statistics(cells, expected), expected)
    shares, starts = cells.ravel() / total, search.starts([model.guess])
    with np.errstate(all="ignore"):
        if estimator == "ml":
            point = search.minimum(lambda trial: -shares @ log_chances(trial), starts)
        else:
            point = search.minimum(
                lambda trial: math.dist(np.exp(log_chances(trial)), shares), starts
            )
        values = search.checked(search.values(point))
        chances = np.exp(log_chances(values))
        errors = search.spread(lambda trial: np.sqrt(chances) * log_chances(trial), point)
    expected = total * chances.reshape(cells.shape)
    statistics = _statistics(cells, expected)
    if estimator == "ml":
        statistics["AIC"] = 2 * len(values) - 2 * float(cells.ravel() @ log_chances(values))
    errors = {
        parameter: error / math.sqrt(total)
        for parameter, error in errors.items()
        if estimator == "ml"
    }
    fit = Fit(values, errors, statistics, expected)
    return _in_printed_terms(fit) if "a_times_c" in values else fit


def _in_printed_terms(fit: Fit) -> Fit:
    values = fit.parameters
    shapes = {
        shape: values[f"{shape}_times_{rate}"] / values[rate]
        for shape, rate in ("ac", "bd")
        if values[rate]
    }
    notes = tuple(
        f"{shape} grows without end: the {side} is the Poisson limit, with {shape}_times_{rate}."
        for shape, rate, side in (("a", "c", "onset"), ("b", "d", "coda"))
        if shape not in shapes
    )
    return replace(fit, parameters=shapes | values, notes=notes)


def _by_ratios(cells: Floats) -> Values:
    _require(cells, (0, 0), (1, 0), (0, 1), (2, 0), (0, 2))
    a, b = float(cells[1, 0] / cells[0, 0]), float(cells[0, 1] / cells[0, 0])
    k, m = math.log2(a * cells[1, 0] / cells[2, 0]), math.log2(b * cells[0, 1] / cells[0, 2])
    return {"a": a, "b": b, "k": k, "m": m}


def _weights(cells: Floats, b: float) -> Values:
    alpha = float(1 + (cells[1, 0] * b - cells[1, 1]) / cells.sum())
    return {"alpha": alpha, "beta": float(alpha * cells[1, 1] / (cells[1, 0] * b))}


def _require(cells: Floats, *places: tuple[int, int]) -> None:
    for onset, coda in places:
        if max(onset, coda) >= len(cells) or not cells[onset, coda]:
            shape = "C" * onset + "V" + "C" * coda
            raise FitError(f"ratios need syllables of the type {shape}; use ml or least_squares")


def _statistics(cells: Floats, expected: Floats) -> dict[str, float | None]:
    error = float(np.sqrt(np.mean((cells - expected) ** 2)))
    share = 100 * error / float(cells.sum())
    return {"R2": determination(cells, expected), "e": error, "e_percent": share}
