"""What is reported of the lengths of words and sentences."""

import numpy as np
from numpy.typing import ArrayLike

from ordcorpus.util.arrays import Floats, Ints


def ratio(above: ArrayLike, below: ArrayLike) -> Floats:
    """The quotients, with NaN where there is nothing to divide by."""
    divisor = np.asarray(below, float)
    return np.asarray(above, float) / np.where(divisor > 0, divisor, np.nan)


def dispersion_quotient(m1: ArrayLike, m2: ArrayLike) -> Floats:
    """d = m2 / (m1 - 1), which is 1 for the displaced Poisson distribution. NaN for m1 <= 1."""
    return ratio(m2, np.asarray(m1) - 1)


def length_parameters(
    lengths: Ints, counts: Ints | None = None, texts: Ints | None = None, size: int = 1
) -> dict[str, Floats]:
    """For each of `size` texts: the mean m1, the variance m2, d, and the shares p4 and p5.

    Buk, S., Humenchyk, O., Mal'tseva, L. & Rovenchak, A. (2010), in Text and Language.

    >>> {name: x.item() for name, x in length_parameters(np.array([1, 1, 2, 4])).items()}
    {'m1': 2.0, 'm2': 1.5, 'd': 1.5, 'p4': 0.25, 'p5': 0.0}
    """
    owners = np.zeros(len(lengths), np.int64) if texts is None else texts
    weights = np.ones(len(lengths)) if counts is None else counts

    def mean(values: ArrayLike) -> Floats:
        totals = np.bincount(owners, weights * np.asarray(values, float), size)
        return ratio(totals, np.bincount(owners, weights, size))

    m1 = mean(lengths)
    m2 = mean((lengths - m1[owners]) ** 2)
    shares = {"p4": mean(lengths == 4), "p5": mean(lengths == 5)}
    return {"m1": m1, "m2": m2, "d": dispersion_quotient(m1, m2), **shares}


def flesch(
    word_length: ArrayLike, sentence_length: ArrayLike, constant: float, a: float, b: float
) -> Floats:
    """Reading ease, K - a·WoL - b·SeL, unclamped. Higher is easier."""
    return constant - a * np.asarray(word_length) - b * np.asarray(sentence_length)


def tuldava(word_length: ArrayLike, sentence_length: ArrayLike) -> Floats:
    """Text difficulty, WoL·ln(SeL), for any language. Higher is harder."""
    return np.asarray(word_length) * np.log(sentence_length)


def means_by_group(values: Floats, groups: Ints) -> Floats:
    """Each group's plain mean of the values that are not NaN."""
    known = ~np.isnan(values)
    return ratio(np.bincount(groups, np.where(known, values, 0)), np.bincount(groups, known))
