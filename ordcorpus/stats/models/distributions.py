"""The discrete distributions, each for x = 1, 2, ..., with y = x − 1. A new one is one entry here.

Wimmer, G. & Altmann, G. (1999). Thesaurus of univariate discrete probability distributions.
Essen: Stamm.
"""

import math
from bisect import bisect_left
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import optimize, special
from scipy.special import gammaln, xlog1py, xlogy

from ordcorpus.stats.models import zipf_mandelbrot
from ordcorpus.stats.models.estimation import FRACTION, POSITIVE, REAL, FitError, Range
from ordcorpus.stats.models.long_sums import log_total, weighted_classes
from ordcorpus.stats.models.moments import moments
from ordcorpus.util.arrays import Floats

Guess = Sequence[float]


@dataclass(frozen=True)
class Distribution:
    """A discrete distribution.

    Its functions take and give parameters in the order of `ranges`, with n last.
    """

    name: str
    ranges: Mapping[str, Range]
    log_chance: Callable[..., Floats]
    """ln P(x), from x and the parameters. It must be smooth between the whole numbers."""
    guesses: Callable[[float, float], Sequence[Guess]]
    """Where searches start, from the mean and variance of y."""
    by_moments: Callable[[float, float], Guess] | None = None
    by_likelihood: Callable[[Floats], Guess] | None = None
    """The maximum likelihood estimate from the counts, where it has a way of its own."""
    needs: Callable[[float, float], None] = lambda mean, variance: None
    """Refuses a mean and variance of y that the model cannot have."""
    n_from: Callable[[Floats], int] | None = None
    """For a model with a last class: its parameter n, from the counts."""
    last_after_n: int = 0
    """The last class is n plus this."""
    is_ranked: bool = False
    """Whether it ends at the table's last row, and so suits a list of the first ranks too."""


def _rising(base: float, y: Floats) -> Floats:
    """ln (base)_y. For a large base, Stirling's series keeps the digits that a difference loses."""
    if base < 100:
        return gammaln(base + y) - gammaln(base)
    end = base + y
    rest = (1 / end - 1 / base) / 12 - (end**-3.0 - base**-3.0) / 360
    return (end - 0.5) * np.log1p(y / base) + y * (np.log(base) - 1) + rest


def _poisson(x: Floats, mean: float) -> Floats:
    return xlogy(x - 1, mean) - mean - gammaln(x)


def _singh_poisson(x: Floats, theta: float, alpha: float) -> Floats:
    first = np.log(max(1 + alpha * np.expm1(-theta), 0))
    return np.where(x == 1, first, np.log(alpha) + _poisson(x, theta))


def _singh_poisson_by_moments(mean: float, variance: float) -> Guess:
    theta = variance / mean + mean - 1
    if theta < 1e-9:
        raise FitError("it needs a class above the second")
    return theta, mean / theta


def _singh_poisson_by_likelihood(counts: Floats) -> Guess:
    """Đuraš & Stadlober (2010): the model has the data's mean and first class."""
    if not counts[2:].any():
        raise FitError("it needs a class above the second")
    later = counts[1:].sum()
    their_mean = np.arange(len(counts)) @ counts / later
    theta = optimize.brentq(lambda t: t / -math.expm1(-t) - their_mean, 1e-300, their_mean + 1)
    return theta, later / counts.sum() / -math.expm1(-theta)


def _dacey_poisson_by_moments(mean: float, variance: float) -> Guess:
    alpha = math.sqrt(max(mean - variance, 0))
    return mean - alpha, alpha


def _hyper_poisson(x: Floats, a: float, b: float) -> Floats:
    # ₁F₁(1; b; a) overflows for large a, where the incomplete gamma function takes over.
    if a < b:
        total = np.log(special.hyp1f1(1, b, a))
    else:
        rest = a + (1 - b) * np.log(a) + gammaln(b) + np.log(special.gammainc(b, a))
        total = np.logaddexp(0, rest)
    return (x - 1) * np.log(a) - _rising(b, x - 1) - total


def _binomial(x: Floats, p: float, n: int) -> Floats:
    ways = gammaln(n + 1) - gammaln(x) - gammaln(n + 2 - x)
    return ways + xlogy(x - 1, p) + xlog1py(n + 1 - x, -p)


def _likeliest_trials(counts: Floats) -> int:
    """The binomial's n: the likelihood, with p = mean/n, rises up to it and falls after it."""
    mean, variance = moments(counts)[:2]
    _less_dispersed(mean - 1, variance * (1 + 1e-9))
    x, weights = weighted_classes(counts)

    def is_past_peak(n: int) -> bool:
        here, after = (weights @ _binomial(x, (mean - 1) / trials, trials) for trials in (n, n + 1))
        return bool(after <= here)

    trials = range(int(np.flatnonzero(counts)[-1]), 100 * len(counts) + 1000)
    if not is_past_peak(trials[-1]):
        raise FitError("the fit does not converge: n grows without end, as in the Poisson model")
    return trials[bisect_left(trials, True, key=is_past_peak)]


def _negative_hypergeometric(x: Floats, k: float, m: float, n: int) -> Floats:
    ways = gammaln(n + 1) - gammaln(x) - gammaln(n + 2 - x)
    return ways + _rising(m, x - 1) + _rising(k - m, n + 1 - x) - _rising(k, np.array(n))


def _in_proportion_to(log_term: Callable[..., Floats]) -> Callable[..., Floats]:
    return lambda x, *parameters: (
        log_term(x, *parameters) - log_total(lambda at: log_term(at, *parameters))
    )


def _zipf_mandelbrot(x: Floats, a: float, b: float, n: int) -> Floats:
    def log_term(at: Floats) -> Floats:
        return -a * np.log1p((at - 1) / (1 + b))

    return log_term(x) - log_total(log_term, n)


def _less_dispersed(mean: float, variance: float) -> None:
    if variance > mean:
        raise FitError(
            f"it needs a dispersion d below 1, and these data have {variance / mean:.3g}"
        )


def _more_dispersed(mean: float, variance: float) -> None:
    if variance <= mean * (1 + 1e-9):
        raise FitError(
            f"it needs a dispersion d above 1, and these data have {variance / mean:.3g}"
        )


def _negative_binomial_by_moments(mean: float, variance: float) -> Guess:
    return mean**2 / (variance - mean), mean / variance


_ALL = (
    Distribution(
        "poisson",
        {"lambda": POSITIVE},
        _poisson,
        lambda mean, variance: [[mean]],
        by_moments=lambda mean, variance: [mean],
        by_likelihood=lambda counts: [moments(counts).m1 - 1],
    ),
    Distribution(
        "singh-poisson",
        {
            "theta": POSITIVE,
            "alpha": Range(0, lambda parameters: -1 / np.expm1(-parameters["theta"]), True),
        },
        _singh_poisson,
        lambda mean, variance: [[mean, 1], [mean / 10, 1]],
        by_moments=_singh_poisson_by_moments,
        by_likelihood=_singh_poisson_by_likelihood,
    ),
    Distribution(
        "dacey-poisson",
        {"lambda": POSITIVE, "alpha": Range(0, 1, closed=True)},
        lambda x, mean, alpha: _poisson(x, mean) + np.log(1 - alpha + alpha * (x - 1) / mean),
        lambda mean, variance: [_dacey_poisson_by_moments(mean, variance), [mean, 0.5]],
        by_moments=_dacey_poisson_by_moments,
        needs=_less_dispersed,
    ),
    Distribution(
        "hyper-poisson",
        {"a": POSITIVE, "b": POSITIVE},
        _hyper_poisson,
        lambda mean, variance: [[mean, 1]],
    ),
    Distribution(
        "negative-binomial",
        {"k": POSITIVE, "p": FRACTION},
        lambda x, k, p: _rising(k, x - 1) - gammaln(x) + k * np.log(p) + xlog1py(x - 1, -p),
        lambda mean, variance: [_negative_binomial_by_moments(mean, variance)],
        by_moments=_negative_binomial_by_moments,
        needs=_more_dispersed,
    ),
    Distribution(
        "binomial",
        {"p": FRACTION},
        _binomial,
        lambda mean, variance: [[0.5]],
        n_from=_likeliest_trials,
        last_after_n=1,
    ),
    Distribution(
        "geometric",
        {"p": FRACTION},
        lambda x, p: np.log(p) + xlog1py(x - 1, -p),
        lambda mean, variance: [[1 / (1 + mean)]],
        by_moments=lambda mean, variance: [1 / (1 + mean)],
        by_likelihood=lambda counts: [1 / moments(counts).m1],
    ),
    Distribution(
        "shenton-skees-geometric",
        {
            "p": FRACTION,
            "a": Range(0, lambda parameters: parameters["p"] / (1 - parameters["p"]), closed=True),
        },
        lambda x, p, a: np.log(p * np.maximum(1 + a * (x - 1 / p), 0)) + xlog1py(x - 1, -p),
        lambda mean, variance: [
            [(1 + s) / (2 + mean), s * (1 + s) / (1 + mean)] for s in (0.3, 0.9)
        ],
    ),
    Distribution(
        "hyper-pascal",
        {"k": POSITIVE, "m": POSITIVE, "q": FRACTION},
        _in_proportion_to(lambda x, k, m, q: _rising(k, x - 1) - _rising(m, x - 1) + x * np.log(q)),
        lambda mean, variance: [[1, 1, mean / (1 + mean)]],
    ),
    Distribution(
        "good",
        {"a": REAL, "p": FRACTION},
        _in_proportion_to(lambda x, a, p: x * np.log(p) - a * np.log(x)),
        lambda mean, variance: [[0, mean / (1 + mean)]],
    ),
    Distribution(
        "right-truncated-zeta",
        {"a": REAL},
        lambda x, a, n: _zipf_mandelbrot(x, a, 0, n),
        lambda mean, variance: [[1]],
        n_from=len,
        is_ranked=True,
    ),
    Distribution(
        "zipf-mandelbrot",
        {"a": POSITIVE, "b": Range(-1)},
        _zipf_mandelbrot,
        lambda mean, variance: [[1, 1]],
        by_likelihood=lambda counts: zipf_mandelbrot.likeliest(counts).tolist(),
        n_from=len,
        is_ranked=True,
    ),
    Distribution(
        "negative-hypergeometric",
        {"K": POSITIVE, "M": Range(0, lambda parameters: parameters["K"])},
        _negative_hypergeometric,
        lambda mean, variance: [[3, 0.7]],
        n_from=lambda counts: len(counts) - 1,
        last_after_n=1,
        is_ranked=True,
    ),
)

DISTRIBUTIONS = {distribution.name: distribution for distribution in _ALL}
