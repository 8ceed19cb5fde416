"""Nine curves on which a vocabulary y nears a limit k as the text x grows.

Each is a line, z = ln a − b·u, in its own scales z(y, k) and u(x).

Martynenko, G. (2010). Measuring lexical richness and its harmony. In Grzybek, Kelih & Mačutek
(eds.), Text and Language. Wien: Praesens.
"""

import math
from collections.abc import Callable, Mapping
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import optimize

from ordcorpus.stats.models.curves import CurveFit
from ordcorpus.stats.models.estimation import POSITIVE, FitError, Search, determination
from ordcorpus.stats.models.regression import line
from ordcorpus.util.arrays import Floats

GOLDEN_RATIO = (1 + math.sqrt(5)) / 2
_FARTHEST = 100
_HEADROOMS = np.log(np.geomspace(1e-7, _FARTHEST - 1, 100))
"""The values of ln(k / max y − 1) that are scanned."""


class SaturationCurve(NamedTuple):
    z: Callable[[Floats, float], Floats]
    y: Callable[[Floats, float], Floats]
    """From e^z and k."""


_DIFFERENCE = SaturationCurve(lambda y, k: np.log(k - y), lambda w, k: k - w)
_WEIBULL = SaturationCurve(lambda y, k: np.log(-np.log1p(-y / k)), lambda w, k: -k * np.expm1(-w))
_EXPONENTIAL = SaturationCurve(lambda y, k: np.log(np.log(k / y)), lambda w, k: k * np.exp(-w))
_LOGISTIC = SaturationCurve(lambda y, k: np.log(k / y - 1), lambda w, k: k / (1 + w))


def _log_log(x: Floats) -> Floats:
    return np.log(np.log(x))


GROWTH_FUNCTIONS: dict[str, tuple[SaturationCurve, Callable[[Floats], Floats]]] = {
    "power-difference": (_DIFFERENCE, np.log),
    "weibull": (_WEIBULL, lambda x: -np.log(x)),
    "log-power-difference": (_DIFFERENCE, _log_log),
    "frechet": (_EXPONENTIAL, np.log),
    "gompertz": (_EXPONENTIAL, np.positive),
    "log-frechet": (_EXPONENTIAL, _log_log),
    "power-logistic": (_LOGISTIC, np.log),
    "logistic": (_LOGISTIC, np.positive),
    "log-power-logistic": (_LOGISTIC, _log_log),
}
"""In Martynenko's order."""


def fit_growth(
    name: str, x: ArrayLike, y: ArrayLike, *, fixed: Mapping[str, float] | None = None
) -> CurveFit:
    """For each k, regress z on u; take the k with the least squared error in y."""
    (shape, scale), x, y = GROWTH_FUNCTIONS[name], np.asarray(x, float), np.asarray(y, float)
    k = Search({"k": POSITIVE}, fixed or {}).fixed.get("k")
    if len(np.unique(x)) < (needed := 4 if k is None else 3):
        raise FitError(f"it needs at least {needed} points, and has {len(np.unique(x))}")
    if x.min() <= 1 or y.min() <= 0:
        raise FitError("it needs more than one token, and some types, at every point")
    if line(x, y).slope <= 0:
        raise FitError("it needs a y that grows with x")
    u = scale(x)

    def curve(k: float, at: Floats = u) -> Floats:
        slope, intercept, *_ = line(u, shape.z(y, k))
        return shape.y(np.exp(intercept + slope * at), k)

    def misfit(headroom: float) -> float:
        return float(np.sum((y - curve(y.max() * (1 + math.exp(headroom)))) ** 2))

    if k is None:
        best = int(np.argmin([misfit(headroom) for headroom in _HEADROOMS]))
        around = _HEADROOMS[max(best - 1, 0) : best + 2][[0, -1]]
        headroom = optimize.minimize_scalar(misfit, bounds=around, options={"xatol": 1e-9}).x
        if headroom > _HEADROOMS[-1] - 1e-3:
            raise FitError(f"it finds no asymptote below {_FARTHEST} times the largest y")
        if headroom < _HEADROOMS[0] + 1e-3:
            raise FitError("it finds no asymptote above the largest y")
        k = float(y.max() * (1 + math.exp(headroom)))
    elif k <= y.max():
        raise FitError(f"k must be above the largest y, {y.max():g}")
    limit = k
    slope, intercept, *_ = line(u, shape.z(y, limit))
    return CurveFit(
        {"k": limit, "a": float(np.exp(intercept)), "b": -slope},
        {},
        {"R2": determination(y, curve(limit)), "function": list(GROWTH_FUNCTIONS).index(name) + 1},
        curve(limit),
        predict=lambda at: curve(limit, scale(np.asarray(at, float))),
    )


def harmony(k_min: float, k_max: float) -> dict[str, float]:
    """The ratios that Martynenko sets beside the golden one. They describe, and test nothing.

    >>> indices = harmony(100, 400)
    >>> indices["k_s"], indices["ratio"], indices["additive_ratio"]
    (200.0, 2.0, 1.5)
    """
    middle = math.sqrt(k_min * k_max)
    return {
        "k_min": k_min,
        "k_max": k_max,
        "k_s": middle,
        "ratio": k_max / middle,
        "additive_ratio": (k_min + middle) / middle,
        "golden_ratio": GOLDEN_RATIO,
        "golden_k_min": middle / GOLDEN_RATIO,
    }
