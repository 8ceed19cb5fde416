"""The vocabulary of a text's first n tokens: as it was, and as it would be after shuffling."""

import numpy as np
from numpy.typing import ArrayLike

from ordcorpus.errors import UsageError
from ordcorpus.stats.lexical.richness import previous_places
from ordcorpus.util.arrays import Floats, Ints

_SIZES_AT_ONCE = 256


def observed_growth(tokens: Ints, sizes: Ints) -> tuple[Ints, Ints]:
    """V and V1 after each of `sizes` tokens.

    >>> [curve.tolist() for curve in observed_growth(np.array([5, 6, 5, 5]), np.array([2, 4]))]
    [[2, 2], [2, 1]]
    """
    previous = previous_places(tokens)
    is_first = previous < 0
    types, repeated = (
        np.flatnonzero(mask).searchsorted(sizes)
        for mask in (is_first, ~is_first & is_first[previous])
    )
    return types, types - repeated


def interpolated_types(m: ArrayLike, Vm: ArrayLike, sizes: ArrayLike) -> Floats:
    """E[V(n)] = V - Σ Vm (1 - n/N)^m (Baayen 2001).

    >>> interpolated_types([1, 2], [2, 1], [2, 4]).tolist()
    [1.75, 3.0]
    """
    return np.sum(Vm) - interpolated_class(0, m, Vm, sizes)


def interpolated_class(k: int, m: ArrayLike, Vm: ArrayLike, sizes: ArrayLike) -> Floats:
    """E[Vk(n)] = Σ Vm binom(m, k) p^k (1 - p)^(m - k), where p = n/N."""
    m, Vm = np.asarray(m, float), np.asarray(Vm, float)
    shares = np.asarray(sizes, float) / (m @ Vm)
    if (shares > 1 + 1e-12).any():
        raise UsageError("interpolation cannot go beyond the text's own size; a model can")
    m, ways = m[m >= k], Vm[m >= k]
    for taken in range(k):
        ways = ways * (m - taken) / (taken + 1)

    def expected(p: Floats) -> Floats:
        # A type that is expected this often has a chance below 1e-40 to occur just k times.
        felt = m * p.min(initial=1) < 100 + 10 * k
        return p**k * ((1 - p[:, None]) ** (m[felt] - k) @ ways[felt])

    blocks = np.split(shares.clip(0, 1), range(_SIZES_AT_ONCE, len(shares), _SIZES_AT_ONCE))
    return np.concatenate(list(map(expected, blocks)))


def growth_exponent(sizes: ArrayLike, types: ArrayLike) -> tuple[float, float]:
    """10 to the slope of a straight line through unlogged V and n, and that line's intercept.

    This is van de Camp's (2008) measure, and not Heaps' exponent.
    """
    x, y = np.asarray(sizes, float), np.asarray(types, float)
    if len(x) < 2:
        return np.nan, np.nan
    slope = (x - x.mean()) @ y / np.square(x - x.mean()).sum()
    return float(10**slope), float(y.mean() - slope * x.mean())
