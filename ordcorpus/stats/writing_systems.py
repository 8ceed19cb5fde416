"""Measures of a script. Rovenchak, A. & Vydrin, V. (2010), in Text and Language."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ordcorpus.util.arrays import Floats, Ints, changes

SCORES = {"points": 1, "lines": 2, "arcs": 3, "continuous": 1, "crisp": 2, "crossings": 3}
"""What each stroke and each join adds to a character's complexity."""


class RunsTest(NamedTuple):
    E: float
    runs: int
    n1: int
    n2: int
    mean_runs: float
    sd_runs: float
    z: float


def runs_test(complexities: Ints) -> RunsTest:
    """Whether characters are spread evenly over the complexities from the least to the greatest.

    The classes below (n1) and above (n2) the mean size E form runs; those at E are dropped.
    z = (|runs - mean| - 0.5) / sd, and is NaN if the number of runs cannot vary.
    """
    classes = np.bincount(complexities - complexities.min())
    expected = len(complexities) / len(classes)
    above = classes[classes != expected] > expected
    n, n2, runs = len(above), int(above.sum()), int(changes(above).sum())
    pairs = 2 * (n - n2) * n2
    if pairs <= n:
        return RunsTest(expected, runs, n - n2, n2, math.nan, math.nan, math.nan)
    mean, sd = 1 + pairs / n, math.sqrt(pairs * (pairs - n) / (n**2 * (n - 1)))
    return RunsTest(expected, runs, n - n2, n2, mean, sd, (abs(runs - mean) - 0.5) / sd)


def uncertainty(spellings: ArrayLike, phonemes: ArrayLike) -> float:
    """U = Σ f·log2(k) / Σ f, where f phonemes have k spellings.

    >>> uncertainty([1, 4], [3, 1])
    0.5
    """
    return float(np.average(np.log2(spellings), weights=np.asarray(phonemes)))


def pearson(x: Floats | Ints, y: Floats | Ints) -> float:
    """Pearson's correlation coefficient, or NaN if either side does not vary."""
    return float(np.corrcoef(x, y)[0, 1]) if np.ptp(x) and np.ptp(y) else math.nan
