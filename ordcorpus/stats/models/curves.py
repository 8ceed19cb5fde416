"""The curve laws, fitted by unweighted least squares on the original scale.

A new curve is one entry in `_ALL`. Regressions on logarithms only say where searches start.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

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
    UnidentifiedParameterError,
    Values,
    determination,
)
from ordcorpus.stats.models.regression import line
from ordcorpus.util.arrays import Floats

Guesses = Sequence[Sequence[float]]


@dataclass(frozen=True)
class Curve:
    """A curve law. Its functions take and give parameters in the order of `ranges`."""

    name: str
    ranges: Mapping[str, Range]
    formula: Callable[..., Floats]
    guesses: Callable[[Floats, Floats], Guesses]
    rates: Mapping[str, int] = field(default_factory=dict)
    """For parameters that multiply a power of x: that power."""
    holds: Callable[[Floats, Floats], Values] = lambda x, y: {}
    """The parameters that are read from the data or given, and not fitted."""
    is_power: bool = False
    """Whether x must be above 0."""
    is_change: bool = False
    """Whether x is a time, counted from the first, and C a ceiling."""


@dataclass(frozen=True)
class CurveFit(Fit):
    predict: Callable[[ArrayLike], Floats] = field(kw_only=True)


def _log_regression(y: Floats, *terms: Floats) -> Guesses:
    """ln y = ln A + Σ coefficient·term, plainly and weighted as the original scale weighs it."""
    kept = y > 0
    design = np.column_stack([np.ones(len(y)), *terms])[kept]
    solutions = (
        np.linalg.lstsq(design * weights[:, None], np.log(y[kept]) * weights)[0]
        for weights in (y[kept], np.ones(kept.sum()))
    )
    return [[np.exp(first), *rest] for first, *rest in solutions]


def _power(x: Floats, a: float, b: float) -> Floats:
    return np.exp(np.log(a) + b * np.log(x))


def _power_exponential(x: Floats, factor: float, power: float, decay: float) -> Floats:
    return np.exp(np.log(factor) + power * np.log(x) - decay * x)


def _at_one(x: Floats, y: Floats) -> Values:
    if not np.any(x == 1):
        raise FitError("it needs the value at x = 1")
    return {"a": float(y[x == 1].mean())}


def _change(t: Floats, ceiling: float, a: float, b: float, c: float = 0) -> Floats:
    return ceiling * special.expit(b * t - c * t**2 - np.log(a))


def _change_guesses(t: Floats, y: Floats, *terms: Floats) -> Guesses:
    guesses = []
    for ceiling in y.max() * np.array([1.02, 1.3, 3]):
        shares = np.clip(y / ceiling, 0.005, 0.995)
        guesses += [[ceiling, *guess] for guess in _log_regression(1 / shares - 1, -t, *terms)[1:]]
    return guesses


def _reversal_guesses(t: Floats, y: Floats) -> Guesses:
    """Data that level off have a local best on either side of c = 0."""
    ceiling, a, b = _change_guesses(t, y)[0]
    middle = np.clip(np.log(a) / b, t.max() / 10, t.max())
    # Each of these passes half the ceiling when the plain curve does, and as steeply.
    bends = np.array([-0.5, -0.15, 0, 0.15, 0.5]) * b / middle
    bent = [[ceiling, np.exp((b + c * middle) * middle), b + 2 * c * middle, c] for c in bends]
    return [*_change_guesses(t, y, t**2), *bent]


_MENZERATH = Curve(
    "menzerath",
    {"a": POSITIVE, "b": REAL},
    _power,
    lambda x, y: _log_regression(y, np.log(x)),
    is_power=True,
)
_PIOTROWSKI = Curve(
    "piotrowski",
    {"C": POSITIVE, "a": POSITIVE, "b": REAL},
    _change,
    _change_guesses,
    rates={"b": 1},
    is_change=True,
)
_ALL = (
    _MENZERATH,
    Curve(
        "menzerath-full",
        {"a": POSITIVE, "b": REAL, "c": REAL},
        _power_exponential,
        lambda x, y: _log_regression(y, np.log(x), -x),
        rates={"c": 1},
        is_power=True,
    ),
    replace(_MENZERATH, name="menzerath-fixed-a", holds=_at_one),
    replace(_MENZERATH, name="menzerath-kelih", holds=_at_one),
    replace(_MENZERATH, name="arens-altmann"),
    Curve(
        "power-exponential",
        {"C": POSITIVE, "a": REAL, "b": REAL},
        _power_exponential,
        lambda x, y: _log_regression(y, np.log(x), -x),
        rates={"b": 1},
        is_power=True,
    ),
    Curve(
        "rank-exponential",
        {"a": POSITIVE, "b": POSITIVE},
        lambda x, a, b: 1 + a * np.exp(-b * x),
        lambda x, y: [*_log_regression(y - 1, -x)[:1], [y.max(), 0.5 / x.min()]],
        is_power=True,
    ),
    _PIOTROWSKI,
    replace(_PIOTROWSKI, name="piotrowski-complete", holds=lambda t, y: {"C": 1}),
    replace(
        _PIOTROWSKI,
        name="piotrowski-reversible",
        ranges={**_PIOTROWSKI.ranges, "c": REAL},
        guesses=_reversal_guesses,
        rates={"b": 1, "c": 2},
    ),
    Curve(
        "linear",
        {"slope": REAL, "intercept": REAL},
        lambda x, slope, intercept: slope * x + intercept,
        lambda x, y: [line(x, y)[:2]],
    ),
)
CURVES = {curve.name: curve for curve in _ALL}


def fit_curve(
    name: str,
    x: ArrayLike,
    y: ArrayLike,
    *,
    fixed: Mapping[str, float] | None = None,
    shares: bool | None = None,
) -> CurveFit:
    """Fit a curve in `CURVES` to the points. Its `predict` takes x as it was given.

    Piotrowski's C stays at or below 1 for `shares`, which values from 0 to 1 are taken to be.

    >>> fitted = fit_curve("menzerath", [1, 4, 16], [8, 4, 2]).parameters
    >>> round(fitted["a"], 6), round(fitted["b"], 6)
    (8.0, -0.5)
    """
    curve, x, y = CURVES[name], np.asarray(x, float), np.asarray(y, float)
    if len(np.unique(x)) < 2:
        raise FitError("it needs at least two different values of x")
    if curve.is_power and x.min() <= 0:
        raise FitError(f"it needs x above 0, and the table has {x.min():g}")
    if np.ptp(y) == 0:
        raise FitError(f"every y is {y[0]:g}, so there is nothing to explain")
    held = {**curve.holds(x, y), **(fixed or {})}
    if name == "menzerath-kelih":
        held.setdefault("b", 0.6528 - 0.2869 * held["a"])
    with np.errstate(all="ignore"):
        if not curve.is_change:
            return _fitted(curve, x, y, held)
        return _fitted_change(curve, x, y, held, y.max() <= 1 if shares is None else shares)


def _fitted_change(curve: Curve, x: Floats, y: Floats, held: Values, shares: bool) -> CurveFit:
    if y.min() < 0:
        raise FitError(f"it needs y of 0 or more, and the table has {y.min():g}")
    if curve.name == "piotrowski-complete" and held["C"] == 1 and not shares:
        raise FitError("it needs shares from 0 to 1; for percentages, fix C=100")
    if "C" in held:
        return _fitted(curve, x, y, held)
    if not shares:
        try:
            return _fitted(curve, x, y, held)
        except UnidentifiedParameterError as error:
            advice = (
                ". They show no ceiling; if you know one, fix C" if "C" in error.parameters else ""
            )
            raise FitError(error.message + advice) from None
    with suppress(FitError):
        if (fit := _fitted(curve, x, y, held)).parameters["C"] <= 1:
            return fit
    fit = _fitted(curve, x, y, {**held, "C": 1}, also_estimated=1)
    return replace(fit, notes=("C is held at 1, which no share can pass.",))


def _fitted(curve: Curve, x: Floats, y: Floats, held: Values, also_estimated: int = 0) -> CurveFit:
    origin = float(x.min()) if curve.is_change else 0
    x, size = x - origin, float(np.linalg.norm(y))
    units = {name: np.abs(x).max() ** -float(power) for name, power in curve.rates.items()}
    if curve.name == "linear":
        units = {"slope": size / np.abs(x).max(), "intercept": size}
    ranges = {
        name: replace(allowed, unit=units.get(name, 1)) for name, allowed in curve.ranges.items()
    }
    search = Search(ranges, held)
    df = len(x) - len(search.free)
    if df < 1 or len(np.unique(x)) < len(search.free):
        needed = len(search.free) + 1
        raise FitError(f"it needs at least {needed} points, and has {len(np.unique(x))}")

    def residuals(values: Values) -> Floats:
        return (curve.formula(x, *values.values()) - y) / size

    point = search.least_squares(residuals, search.starts(curve.guesses(x, y)))
    values = search.checked(search.values(point))
    misfit = float(np.sum(residuals(values) ** 2))
    errors = search.spread(residuals, point)
    expected = curve.formula(x, *values.values())
    estimated = len(search.free) + also_estimated + (curve.holds is _at_one)
    # Below rounding, a smaller error is no reason to prefer a curve.
    variance = max(misfit, 1e-24) * size**2 / len(x)
    statistics = {
        "R2": determination(y, expected),
        "AIC": len(x) * (math.log(2 * math.pi * variance) + 1) + 2 * (estimated + 1),
    }
    if curve.name == "linear" and not held:
        statistics["P"] = line(x, y).P
    if curve.is_change:
        statistics["origin"] = origin
        if "c" not in values:
            statistics["midpoint"] = origin + math.log(values["a"]) / values["b"]
        elif values["c"]:
            statistics["turning_point"] = origin + values["b"] / (2 * values["c"])
    return CurveFit(
        values,
        {name: error * math.sqrt(misfit / df) for name, error in errors.items()},
        statistics,
        expected,
        predict=lambda at: curve.formula(np.asarray(at, float) - origin, *values.values()),
    )


def pooled_means(x: Floats, y: Floats, size: int) -> tuple[Floats, Floats]:
    """The means of each `size` points in order of x. A remainder joins the last group.

    >>> [m.tolist() for m in pooled_means(np.array([5.0, 1, 2, 3, 4]), np.arange(5.0), 2)]
    [[1.5, 4.0], [1.5, 2.3333333333333335]]
    """
    order = np.lexsort((y, x))
    groups = np.minimum(np.arange(len(x)) // size, max(len(x) // size - 1, 0))
    sizes = np.bincount(groups)
    return np.bincount(groups, x[order]) / sizes, np.bincount(groups, y[order]) / sizes
