"""Misspellings that recur so often that they pass for words.

A real word keeps company of its own. A habitual misspelling stands wherever its right form does, so
that form's neighbours foretell its neighbours better than its own other tokens do.
"""

import numpy as np

from ordcorpus.analyses.quality.spelling.features import KeyCounts, SpellingFeatures
from ordcorpus.util.arrays import Floats, Ints, Mask, sorted_unique

_LEAST_FREQUENCY = 4
_LEAST_RATIO = 5
_COMMONEST = 30
_DOUBT = 1.0
"""In log odds. An inflected form may well share its neighbours too."""
_WITH_RECURRENCE = (0.2, 0.3)
"""From chance to certainty: the share of the commonest words that have such a companion."""
_SURE, _WITH_A_SURE_ONE = 2.0, (0.25, 0.35)
"""In a short Russian text, он has она and по has под, but few such pairs reach these log odds."""


def recurrence_chances(evidence: SpellingFeatures, sources: Ints, suspected: Mask) -> Floats:
    """For each type, the chance that it is a habitual misspelling of its source, unless that is -1.

    Any text has a few such pairs, so they count only if many of its commonest words have one
    that is not `suspected` already, and many have a sure one.
    """
    frequencies = evidence.frequencies
    asked = (sources >= 0) & (frequencies >= _LEAST_FREQUENCY)
    asked &= frequencies[sources] >= _LEAST_RATIO * frequencies
    left, right = (_log_odds(evidence, sources, asked, side) for side in (1, -1))
    odds = np.where(asked, left + right - _DOUBT, -np.inf)
    commonest = np.argsort(-frequencies, kind="stable")[:_COMMONEST]

    def widespread(companions: Mask, shares: tuple[float, float]) -> float:
        return float(np.interp(np.isin(commonest, sources[companions]).mean(), shares, (0, 1)))

    belief = min(
        widespread((odds > 0) & ~suspected, _WITH_RECURRENCE),
        widespread(odds > _SURE, _WITH_A_SURE_ONE),
    )
    return belief * (0.5 + 0.5 * np.tanh(odds / 2))


def _log_odds(evidence: SpellingFeatures, sources: Ints, asked: Mask, side: int) -> Floats:
    """The log odds of a type's neighbours on one side: its source's model against its own.

    Both are smoothed as by Witten & Bell (1991), and its own leaves out the token in question.
    """
    types, frequencies = evidence.types, evidence.frequencies
    size, neighbours = len(frequencies), np.roll(types, side)
    keys = (types * size + neighbours)[evidence.judged]
    pairs, variety = KeyCounts(keys), np.bincount(sorted_unique(keys) // size, minlength=size)
    tokens = evidence.judged & asked[types]
    words, beside = types[tokens], neighbours[tokens]

    def foretold(by: Ints, left_out: int, otherwise: Floats) -> Floats:
        seen = pairs[by * size + beside] - left_out
        return (seen + variety[by] * otherwise) / (frequencies[by] - left_out + variety[by])

    anywhere = np.bincount(types)[beside] / len(types)
    by_source = foretold(sources[words], 0, anywhere)
    by_itself = foretold(words, 1, (anywhere + by_source) / 2)
    return np.bincount(words, np.log(by_source / by_itself), size).astype(np.float64)
