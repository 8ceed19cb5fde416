"""How well a word stands for a sense.

Obradović, Krstev & Vitas (2010), on the relevance of a wordnet's synonyms.
"""

from typing import NamedTuple

import numpy as np

from ordcorpus.util.arrays import Floats, Ints


class Relevance(NamedTuple):
    """Each has a value for every pair of a word and a sense. A zero denominator gives NaN."""

    sense_totals: Ints
    wi: Floats
    si: Floats
    gi: Floats
    ci: Floats


def relevance(words: Ints, senses: Ints, counts: Ints, totals: Ints, alpha: float) -> Relevance:
    """Score pairs of a word and a sense, given their counts and each word's total.

        WI = count / word's total          GI = alpha·WI + (1 − alpha)·SI
        SI = count / sense's total         CI = word's counts in all senses / word's total

    >>> scores = relevance(*np.array([[0, 1], [0, 0], [1, 3], [2, 12]]), alpha=0.5)
    >>> scores.wi.tolist(), scores.si.tolist()
    ([0.5, 0.25], [0.25, 0.75])
    """
    sense_totals = np.bincount(senses, counts).astype(np.int64)[senses]
    with np.errstate(invalid="ignore"):
        wi, si = counts / totals[words], counts / sense_totals
        ci = np.bincount(words, counts)[words] / totals[words]
    return Relevance(sense_totals, wi, si, alpha * wi + (1 - alpha) * si, ci)
