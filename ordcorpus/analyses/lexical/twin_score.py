"""The twin score: rare words that stand where a commoner word, one edit away, is known to."""

import numpy as np
import pyarrow as pa
from rapidfuzz.distance import OSA

from ordcorpus.analyses.lexical.letter_arrays import LetterArrays, first_match
from ordcorpus.util.arrays import Ints, edges_of, encode, ranges, sorted_unique
from ordcorpus.util.tally import stable_order

_COMMONER = 10
_LEAST_FIT = 0.7


def twin_score(codes: Ints, forms: pa.Array) -> float:
    """100 X / (X + Y), or NaN.

    Y counts the tokens whose trigram recurs, and X those whose trigram occurs with a twin instead.
    """
    if len(codes) < 3:
        return np.nan
    present, types = encode(pa.array(codes))
    size, frequencies = len(present), np.bincount(types)
    middles = types[1:-1].astype(np.int64)
    frames = encode(pa.array(types[:-2].astype(np.int64) * size + types[2:]))[1].astype(np.int64)
    trigrams, numbers = encode(pa.array(frames * size + middles))
    repeated = np.bincount(middles, np.bincount(numbers)[numbers] > 1, size)

    rare, common = _twins(LetterArrays(forms.take(present)), frequencies)
    edges = edges_of(np.bincount(middles, minlength=size))
    sizes = np.diff(edges)[rare]
    pairs, tokens = np.repeat(np.arange(len(rare)), sizes), ranges(edges[rare], sizes)
    keys = frames[stable_order(middles)][tokens] * size + common[pairs]
    shared = np.bincount(pairs, first_match(keys, trigrams.to_numpy()) >= 0, len(rare))
    kept = shared / frequencies[rare] >= _LEAST_FIT * repeated[common] / frequencies[common]
    most = np.zeros(size)
    np.maximum.at(most, rare[kept], shared[kept])
    total = most.sum() + repeated.sum()
    return float(100 * most.sum() / total) if total else np.nan


def _twins(spellings: LetterArrays, frequencies: Ints) -> tuple[Ints, Ints]:
    whole = np.arange(len(spellings)), spellings.keys
    words, keys = map(np.concatenate, zip(whole, spellings.without(1), strict=True))
    every = pa.table({"key": keys, "rare": words})
    frequent = every.filter(frequencies[words] >= _COMMONER).rename_columns(["key", "common"])
    joined = every.join(frequent, "key", join_type="inner")
    pairs = sorted_unique(joined["rare"].to_numpy() * len(spellings) + joined["common"].to_numpy())
    # Single letters have no shortened form to meet in.
    letters = np.flatnonzero(spellings.lengths == 1)
    common_letters = letters[frequencies[letters] >= _COMMONER]
    pairs = np.append(pairs, letters[:, None] * len(spellings) + common_letters)
    rare, common = np.divmod(pairs, len(spellings))
    kept = frequencies[common] >= _COMMONER * frequencies[rare]
    kept[kept] = spellings.compared(rare[kept], common[kept], OSA.distance) == 1
    return rare[kept], common[kept]
