"""The moments of a distribution, Ord's criteria, and the Monte Carlo check of a fitted model."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ordcorpus.util.arrays import Floats

_PRINTED_SAMPLES = 100
_DRAWN_AT_ONCE = 1000


class Moments(NamedTuple):
    """The mean, and the central moments divided by N."""

    m1: float
    m2: float
    m3: float
    m4: float


def moments(counts: ArrayLike, x: ArrayLike | None = None) -> Moments:
    """The moments of the classes `x`, or of 1, 2, ...

    >>> moments([1, 2, 1])
    Moments(m1=2.0, m2=0.5, m3=0.0, m4=0.5)
    """
    shares = np.asarray(counts, float) / np.sum(np.asarray(counts, float))
    classes = np.arange(1, len(shares) + 1) if x is None else np.asarray(x, float)
    mean = float(shares @ classes)
    away = classes - mean
    squares = shares * away * away
    return Moments(mean, float(squares.sum()), float(squares @ away), float(squares @ away**2))


def ord_criteria(counts: ArrayLike, x: ArrayLike | None = None) -> tuple[float, float]:
    """I = m2/m1 and S = m3/m2, each NaN if it is undefined. For ranked data, x is the rank.

    Ord, J. K. (1972). Families of frequency distributions. London: Griffin.

    >>> ord_criteria([3, 1])
    (0.15, 0.5)
    """
    if not np.any(np.asarray(counts)):
        return np.nan, np.nan
    m1, m2, m3, _ = moments(counts, x)
    return m2 / m1 if m1 else np.nan, m3 / m2 if m2 else np.nan


class MomentCheck(NamedTuple):
    moment: str
    observed: float
    expected: float
    P: float
    """Twice the share of the samples that lie beyond the observed value, on its side."""
    P_t_test: float
    """The printed test, on 100 samples. It also rejects most data that the model itself made."""
    P_shapiro: float
    """Whether those 100 values are normal, as the t test assumes."""


def check_moments(
    counts: Floats, x: Floats, chances: Floats, samples: int, seed: int, shift: float = 0
) -> list[MomentCheck]:
    """Set the mean and variance of `counts` among those of samples from a model's `chances` of x.

    `shift` is added to all classes.

    Mačutek, J. (2010). Rank-frequency distributions: a pitfall to be avoided. In Grzybek, Kelih &
    Mačutek (eds.), Text and Language. Wien: Praesens.
    """
    from scipy import stats

    x, chances = x[chances > 0] + shift, chances[chances > 0] / chances.sum()
    model, size = moments(chances, x), round(counts.sum())
    seen = moments(counts, np.arange(1, len(counts) + 1) + shift)
    generator, powers = np.random.default_rng(seed), np.vander(x - model.m1, 3, True)[:, 1:]
    sums = [
        generator.multinomial(size, chances, min(_DRAWN_AT_ONCE, samples - done)) @ powers
        for done in range(0, samples, _DRAWN_AT_ONCE)
    ]
    first, second = np.vstack(sums).T / size

    def check(name: str, observed: float, expected: float, drawn: Floats) -> MomentCheck:
        ties = np.isclose(drawn, observed, rtol=1e-12, atol=0)
        beyond = min(np.sum((drawn < observed) | ties), np.sum((drawn > observed) | ties))
        few = drawn[:_PRINTED_SAMPLES]
        printed = stats.ttest_1samp(few, observed).pvalue, stats.shapiro(few).pvalue
        # The data count as one more sample, so that no finite simulation claims P = 0.
        return MomentCheck(
            name, observed, expected, min(1, 2 * (beyond + 1) / (samples + 1)), *printed
        )

    return [
        check("mean", seen.m1, model.m1, model.m1 + first),
        check("variance", seen.m2, model.m2, second - first**2),
    ]
