"""How varied a vocabulary is.

`frequencies` has one positive count for each type. `tokens` has one whole number for each token,
the same for the same type. A measure that a text is too short for is NaN.
"""

import math

import numpy as np
from numpy.typing import ArrayLike

from ordcorpus.util.arrays import Ints
from ordcorpus.util.tally import stable_order

_BLOCK = 1 << 16
_HEAPS_POINTS = 20


def type_token_ratio(frequencies: ArrayLike) -> float:
    """V / N.

    >>> type_token_ratio([3, 1])
    0.5
    """
    counts = np.asarray(frequencies, float)
    return float(len(counts) / counts.sum()) if len(counts) else math.nan


def repeat_rate(frequencies: ArrayLike) -> float:
    """Σ p², the chance that two tokens drawn with replacement are one type (Herdan 1962).

    >>> repeat_rate([3, 1])
    0.625
    """
    counts = np.asarray(frequencies, float)
    return float(counts @ counts / counts.sum() ** 2) if len(counts) else math.nan


def yules_k(frequencies: ArrayLike) -> float:
    """10,000 (Σ f² - N) / N² (Yule 1944).

    >>> yules_k([3, 1])
    3750.0
    """
    counts = np.asarray(frequencies, float)
    return float(1e4 * (counts @ (counts - 1)) / counts.sum() ** 2) if len(counts) else math.nan


def entropy(frequencies: ArrayLike) -> float:
    """-Σ p log2 p, in bits (Shannon 1948).

    >>> entropy([2, 1, 1])
    1.5
    """
    counts = np.asarray(frequencies, float)
    return (
        float(counts @ np.log2(counts.sum() / counts) / counts.sum()) if len(counts) else math.nan
    )


def h_point(frequencies: ArrayLike) -> float:
    """Where frequency equals rank, on the line between two ranks if at none (Popescu 2009).

    Past the last rank, the frequency is 0.

    >>> h_point([5, 2, 1]), h_point([5, 4, 1])
    (2.0, 2.5)
    """
    counts = np.append(np.sort(np.asarray(frequencies, float))[::-1], 0)
    rank = int(np.count_nonzero(counts >= np.arange(1, len(counts) + 1)))
    if not rank:
        return math.nan
    return float(rank + (counts[rank - 1] - rank) / (counts[rank - 1] - counts[rank] + 1))


def previous_places(tokens: ArrayLike) -> Ints:
    """Where each token's type last occurred, or -1.

    >>> previous_places([7, 3, 7, 7]).tolist()
    [-1, -1, 0, 2]
    """
    types = np.asarray(tokens, np.int64)
    order = stable_order(types)
    ordered = types[order]
    previous = np.full(len(types), -1, np.int64)
    previous[order[1:]] = np.where(ordered[1:] == ordered[:-1], order[:-1], -1)
    return previous


def mattr(tokens: ArrayLike, window: int = 500) -> float:
    """The mean type-token ratio of every run of `window` tokens (Covington & McFall 2010).

    >>> mattr([1, 1, 2], window=2)
    0.75
    """
    previous = previous_places(tokens)
    if (windows := len(previous) - window + 1) < 1:
        return math.nan
    # A token adds a type to the windows that hold it and start after its type's last token.
    places = np.arange(len(previous))
    starts = np.minimum(places, windows - 1) - np.maximum(previous, places - window)
    return float(starts.clip(0).sum() / (windows * window))


def mtld(tokens: ArrayLike, threshold: float = 0.72) -> float:
    """The mean length of the runs that bring the type-token ratio down to `threshold`.

    It is the mean of reading forwards and backwards, and the last run counts for as much of the
    way as it has come (McCarthy & Jarvis 2010). It is NaN if no type is repeated.

    >>> mtld([1, 1, 2, 2])
    2.0
    """
    types = np.asarray(tokens)
    runs = [_runs(previous_places(direction), threshold) for direction in (types, types[::-1])]
    return sum(len(types) / run_count for run_count in runs) / 2 if all(runs) else math.nan


def _runs(previous: Ints, threshold: float) -> float:
    runs = start = types = 0
    for first in range(0, len(previous), _BLOCK):
        for end, before in enumerate(previous[first : first + _BLOCK].tolist(), first + 1):
            if before < start:
                types += 1
            elif types / (end - start) <= threshold:
                runs, start, types = runs + 1, end, 0
    return runs + ((1 - types / (len(previous) - start)) / (1 - threshold) if types else 0)


def heaps_exponent(tokens: ArrayLike) -> float:
    """The slope of ln V on ln N, read after each twentieth of the text (Heaps 1978).

    >>> round(heaps_exponent(range(100)), 6)
    1.0
    """
    types = np.cumsum(previous_places(tokens) < 0)
    if len(types) < _HEAPS_POINTS:
        return math.nan
    sizes = np.arange(1, _HEAPS_POINTS + 1) * len(types) // _HEAPS_POINTS
    x, y = np.log(sizes), np.log(types[sizes - 1])
    x -= x.mean()
    return float(x @ (y - y[0]) / (x @ x))
