"""How a word sounds on a scale, from ratings of its sounds (Zhuravlev 1974)."""

import numpy as np

from ordcorpus.util.arrays import Floats, Ints, Mask, edges_of

FIRST_WEIGHT = 4
STRESSED_WEIGHT = 2


def sound_weights(frequencies: Floats, stressed: Mask, lengths: Ints) -> Floats:
    """The weight of each sound in some words, which are laid end to end and are not empty.

        k = the word's highest frequency / the sound's, times 4 if first, times 2 if stressed

    >>> sound_weights(np.array([0.1, 0.2]), np.array([False, True]), np.array([2])).tolist()
    [8.0, 2.0]
    """
    firsts = edges_of(lengths)[:-1]
    weights = np.repeat(np.maximum.reduceat(frequencies, firsts), lengths) / frequencies
    weights[firsts] *= FIRST_WEIGHT
    weights[stressed] *= STRESSED_WEIGHT
    return weights


def word_scores(ratings: Floats, sounds: Ints, weights: Floats, lengths: Ints) -> Floats:
    """Words × scales: the weighted means of their `sounds`, which are rows of `ratings`."""
    from scipy.sparse import csr_array

    words = csr_array((weights, sounds, edges_of(lengths)), shape=(len(lengths), len(ratings)))
    return (words @ ratings) / words.sum(axis=1)[:, None]
