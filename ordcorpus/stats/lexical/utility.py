"""Králík's hierarchy of utility. Králík, J. (2010), in Text and Language."""

import math
from typing import NamedTuple

import numpy as np

from ordcorpus.stats.models.regression import line
from ordcorpus.stats.writing_systems import pearson
from ordcorpus.util.arrays import Floats, Ints


class Hierarchy(NamedTuple):
    levels: Floats
    """The least frequency of each class: 1, α, α², ..."""
    sizes: Ints
    mu: float
    beta: float
    B: float
    R2: float


def classes_of(frequencies: Ints, alpha: float) -> tuple[Floats, Ints]:
    """The levels, and each frequency's class among them."""
    levels = float(alpha) ** np.arange(int(math.log(frequencies.max(initial=1), alpha)) + 2)
    return levels, np.searchsorted(levels, frequencies, "right") - 1


def hierarchy(frequencies: Ints, alpha: float = 2) -> Hierarchy:
    """Class the types by frequency, and regress ln(size) on the number of each filled class.

    The slope is ln μ and the intercept ln B; β = ln μ / ln α. All are NaN below three classes.

    >>> levels = hierarchy(np.array([1, 1, 1, 1, 2, 3, 4]))
    >>> levels.sizes.tolist(), round(levels.mu, 6), round(levels.beta, 6)
    ([4, 2, 1], 0.5, -1.0)
    """
    levels, classes = classes_of(frequencies, alpha)
    sizes = np.bincount(classes)
    levels, filled = levels[: len(sizes)], np.flatnonzero(sizes)
    if len(filled) < 3:
        return Hierarchy(levels, sizes, *[math.nan] * 4)
    logs = np.log(sizes[filled])
    slope, intercept, *_ = line(filled, logs)
    beta, explained = slope / math.log(alpha), pearson(filled, logs) ** 2
    return Hierarchy(levels, sizes, math.exp(slope), beta, math.exp(intercept), explained)
