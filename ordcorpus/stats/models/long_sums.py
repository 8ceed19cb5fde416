"""Sums of smooth functions over very many classes, from a few thousand terms.

Near its ends a sum is taken class by class. Further in, each run of classes, a fiftieth as long
as its distance from the nearer end, becomes two points with the run's weight, mean and variance.
For powers and exponentials the relative error is below 1e-9.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ordcorpus.util.arrays import Floats

_EXACT = 256
_GROWTH = 1.02
_FIRST_TERMS = np.arange(1.0, 97)
_RUN_ENDS = np.append(
    np.arange(_EXACT), np.round(_EXACT * _GROWTH ** np.arange(1250))
)  # up to 10¹³


class Quadrature(NamedTuple):
    """Σ f(x) over the classes is `weights @ f(x)`."""

    x: Floats
    weights: Floats


def weighted_classes(counts: Floats) -> Quadrature:
    """The quadrature points for sums in which class x = 1, 2, ...

    is taken `counts[x - 1]` times.
    """
    edges = _edges(len(counts)).astype(np.int64)
    offsets = np.arange(len(counts)) - np.repeat(edges[:-1], np.diff(edges))
    sums = np.array([np.add.reduceat(counts * offsets**power, edges[:-1]) for power in range(3)])
    weights, first, second = sums[:, sums[0] > 0]
    means = first / weights
    return _paired(edges[:-1][sums[0] > 0] + 1 + means, second / weights - means**2, weights)


@lru_cache(16)
def classes_up_to(last: int | None) -> Quadrature:
    """The quadrature points for sums over x = 1 ... `last`, or without an end.

    >>> x, weights = classes_up_to(10**6)
    >>> len(x) < 3000, round(weights @ x)
    (True, 500000500000)
    """
    edges = _RUN_ENDS if last is None else _edges(last)
    widths = np.diff(edges)
    return _paired(edges[:-1] + (widths + 1) / 2, (widths**2 - 1) / 12, widths)


def log_total(log_term: Callable[[Floats], Floats], last: int | None = None) -> float:
    """ln Σ exp(log_term(x)), over x = 1 ... `last`, or without an end."""
    if last is None:
        terms = log_term(_FIRST_TERMS)
        if terms[-1] < min((top := terms.max()) - 45, terms[-2] - 0.05):
            return top + np.log(np.exp(terms - top).sum())
    x, weights = classes_up_to(last)
    terms = log_term(x)
    return terms.max() + np.log(weights @ np.exp(terms - terms.max()))


def _edges(last: int) -> Floats:
    half = _RUN_ENDS[: np.searchsorted(_RUN_ENDS, last / 2, "right")]
    return np.union1d(half, last - half)


def _paired(means: Floats, variances: Floats, weights: Floats) -> Quadrature:
    wide = variances > 1e-9
    spreads = np.sqrt(variances * wide)
    halves = np.where(wide, weights / 2, weights)
    return Quadrature(
        np.append(means - spreads, (means + spreads)[wide]), np.append(halves, halves[wide])
    )
