"""Fitting a discrete distribution to the counts of x = 1, 2, ..., and judging the fit."""

import math
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from ordcorpus.stats.models.distributions import DISTRIBUTIONS, Distribution
from ordcorpus.stats.models.estimation import WALL, Fit, FitError, Search, Values, determination
from ordcorpus.stats.models.long_sums import Quadrature, classes_up_to, weighted_classes
from ordcorpus.stats.models.moments import moments
from ordcorpus.util.arrays import Floats, Ints

MOST_EMPTY_CLASSES = 5_000_000

_MOST_ROUNDS = 20
_TRIALS_TRIED = 25


@dataclass(frozen=True)
class DistributionFit(Fit):
    """`expected` runs to the last class, which holds the model's whole upper tail."""

    starts: Ints = field(kw_only=True)
    """Where each pooled group begins in `expected`."""
    chances: Quadrature = field(kw_only=True)
    """The whole model, to draw samples from."""


def pooled(expected: Floats, least: float) -> Ints:
    """Where groups begin, if classes merge from the left until they expect `least`.

    What is left over joins the last group.

    >>> pooled(np.array([0.5, 3, 2, 0.6, 0.6, 0.2]), 1).tolist()
    [0, 2, 3]
    """
    before = np.append(0, np.cumsum(expected))
    ends = np.searchsorted(before, before[:-1] + least * (1 - 1e-9))
    widths = np.maximum(ends - np.arange(len(ends)), 1)
    last = np.searchsorted(ends, len(ends), "right")
    # A long list of ranks has few widths, so groups are laid a whole run of one width at a time.
    run_ends = np.append(np.flatnonzero(np.diff(widths[:last])) + 1, last)
    runs, start = [], 0
    while start < last:
        end = run_ends[np.searchsorted(run_ends, start, "right")]
        runs.append(np.arange(start, end, widths[start]))
        start = runs[-1][-1] + widths[start]
    return np.concatenate(runs or [np.zeros(1, np.int64)])


def fit_distribution(
    name: str,
    counts: ArrayLike,
    *,
    estimator: str = "ml",
    fixed: Mapping[str, float] | None = None,
    min_expected: float = 1,
) -> DistributionFit:
    """Fit by "ml", "min_chi2" or "moments". The counts include those of empty classes.

    X² is taken over pooled groups, and df = groups − 1 − parameters, n and fixed ones included.

    >>> round(fit_distribution("geometric", [6, 2, 2]).parameters["p"], 3)
    0.625
    """
    model, held = DISTRIBUTIONS[name], dict(fixed or {})
    observed = np.asarray(counts, float)
    if np.count_nonzero(observed) < 2:
        raise FitError("it needs counts in at least two classes")
    observed = observed if model.is_ranked else observed[: np.flatnonzero(observed)[-1] + 1]
    given_n = held.pop("n", None) if model.n_from else None
    search = Search(model.ranges, held, WALL)
    if len(observed) <= len(search.free):
        raise FitError(f"it needs at least {len(search.free) + 1} classes")

    def fitted(n: int | None) -> DistributionFit:
        class_counts = observed
        if n is not None and model.is_ranked:
            # The whole inventory counts, whether or not the table lists its empty classes.
            last = n + model.last_after_n
            class_counts = np.pad(observed[:last], (0, max(last - len(observed), 0)))
        return _Problem(model, class_counts, search, n, min_expected).solve(estimator)

    with np.errstate(all="ignore"):
        if model.n_from is None:
            return fitted(None)
        least = int(np.flatnonzero(observed)[-1]) + 1 - model.last_after_n
        if given_n is not None:
            most = least + MOST_EMPTY_CLASSES
            if not least <= given_n <= most or given_n % 1:
                allowed = f"from {least:,} to {most:,}"
                raise FitError(f"n must be a whole number {allowed}, not {given_n:g}")
            return fitted(int(given_n))
        n = model.n_from(observed)
        fits = [fitted(n)]
        if estimator == "min_chi2" and not model.is_ranked:
            for other in range(max(least, n - _TRIALS_TRIED), n + _TRIALS_TRIED):
                with suppress(FitError):
                    fits.append(fitted(other))
        return min(fits, key=lambda fit: fit.statistics["X2"] or 0)


@dataclass(frozen=True)
class _Problem:
    model: Distribution
    counts: Floats
    search: Search
    n: int | None
    min_expected: float

    def solve(self, estimator: str) -> DistributionFit:
        if estimator == "moments":
            values, errors = self._by_moments()
        else:
            values = self._likeliest()
            if estimator == "min_chi2":
                values = self._least_chi_square(values)
            errors = self._errors(values)
        return self._judged(values, errors, estimator)

    def _log_chances(self, x: Floats, values: Values) -> Floats:
        return self.model.log_chance(x, *values.values(), *([] if self.n is None else [self.n]))

    def _support(self, values: Values) -> Quadrature:
        last = None if self.n is None else self.n + self.model.last_after_n
        x, widths = classes_up_to(last)
        chances = widths * np.exp(self._log_chances(x, values))
        return Quadrature(x[chances > 1e-30], chances[chances > 1e-30])

    def _expected(self, log_chances: Floats) -> Floats:
        expected = np.exp(log_chances)
        expected[-1] = max(1 - expected[:-1].sum(), expected[-1])
        return expected * self.counts.sum()

    def _named(self, estimates: ArrayLike) -> Values:
        return dict(zip(self.model.ranges, np.asarray(estimates), strict=True))

    def _likeliest(self) -> Values:
        if not self.search.free:
            return self.search.checked(self.search.values(np.empty(0)))
        if self.model.by_likelihood and not self.search.fixed:
            return self.search.checked(self._named(self.model.by_likelihood(self.counts)))
        m1, m2, *_ = moments(self.counts)
        if self.search.fixed:
            # With one parameter held, the others have a best value whatever the dispersion.
            starts = [np.full(len(self.search.free), start) for start in (0.5, -2.0, 3.0)]
        else:
            self.model.needs(m1 - 1, m2)
            starts = self.search.starts(self.model.guesses(m1 - 1, m2))
        x, shares = weighted_classes(self.counts / self.counts.sum())
        point = self.search.minimum(
            lambda trial: -float(shares @ self._log_chances(x, trial)), starts
        )
        return self.search.checked(self.search.values(point))

    def _by_moments(self) -> tuple[Values, Values]:
        estimate = self.model.by_moments
        if estimate is None or self.search.fixed:
            cause = "it has no moment estimator" + (" with fixed parameters" if estimate else "")
            raise FitError(f"{cause}; use ml or min_chi2")
        m1, m2, m3, m4 = moments(self.counts)
        self.model.needs(m1 - 1, m2)
        at = np.array([m1 - 1, m2])
        values = self.search.checked(self._named(estimate(*at)))
        steps = 1e-7 * np.diag(at)
        slopes = np.array([np.subtract(estimate(*(at + s)), estimate(*(at - s))) for s in steps])
        slopes /= 2e-7 * at[:, None]
        covariance = np.array([[m2, m3], [m3, m4 - m2**2]]) / self.counts.sum()
        errors = self._named(np.sqrt(np.diag(slopes.T @ covariance @ slopes)))
        return values, {} if self.search.edge_notes(values) else errors

    def _least_chi_square(self, values: Values) -> Values:
        """Minimise with the groups frozen, regroup, and go on until a grouping comes again."""
        x = np.arange(1.0, len(self.counts) + 1)

        def expected(trial: Values) -> Floats:
            return self._expected(self._log_chances(x, trial))

        def residuals(starts: Ints, trial: Values) -> Floats:
            return _residuals(self.counts, expected(trial), starts)

        tried: dict[bytes, Values] = {}
        starts = pooled(expected(values), self.min_expected)
        while starts.tobytes() not in tried and len(tried) < _MOST_ROUNDS:
            if len(starts) <= len(self.search.free):
                raise FitError("too few classes are left after pooling")
            point = self.search.least_squares(
                partial(residuals, starts), [self.search.start(values)]
            )
            tried[starts.tobytes()] = values = self.search.checked(self.search.values(point))
            before, starts = starts, pooled(expected(values), self.min_expected)
            if np.array_equal(before, starts):
                return values

        def chi_square(trial: Values) -> float:
            return float(np.sum(residuals(pooled(expected(trial), self.min_expected), trial) ** 2))

        return min(tried.values(), key=chi_square)

    def _errors(self, values: Values) -> Values:
        """Standard errors from Fisher's information, for minimum X² and maximum likelihood."""
        x, chances = self._support(values)
        roots = np.sqrt(chances / chances.sum())
        point = self.search.point(values)
        errors = self.search.spread(lambda trial: roots * self._log_chances(x, trial), point)
        return {name: error / math.sqrt(self.counts.sum()) for name, error in errors.items()}

    def _judged(self, values: Values, errors: Values, estimator: str) -> DistributionFit:
        counts, size = self.counts, self.counts.sum()
        log_chances = self._log_chances(np.arange(1.0, len(counts) + 1), values)
        expected = self._expected(log_chances)
        starts = pooled(expected, self.min_expected)
        chi_square = float(np.sum(_residuals(counts, expected, starts) ** 2))
        parameters = values | ({} if self.n is None else {"n": self.n})
        df = len(starts) - 1 - len(parameters)
        likelihood = float(counts[counts > 0] @ log_chances[counts > 0])
        statistics = {
            "X2": chi_square,
            "df": df if df >= 0 else None,
            "P": float(special.chdtrc(df, chi_square)) if df >= 1 else None,
            "C": chi_square / float(size),
            "R2": determination(counts, expected),
            "AIC": 2 * len(parameters) - 2 * likelihood if estimator == "ml" else None,
            "classes": len(starts),
        }
        notes = self.search.edge_notes(values)
        if self.search.fixed:
            notes += ("Fixed parameters count in df, like estimated ones.",)
        chances = self._support(values)
        return DistributionFit(
            parameters, errors, statistics, expected, notes, starts=starts, chances=chances
        )


def _residuals(counts: Floats, expected: Floats, starts: Ints) -> Floats:
    observed, expected = np.add.reduceat(counts, starts), np.add.reduceat(expected, starts)
    return (observed - expected) / np.sqrt(expected)
