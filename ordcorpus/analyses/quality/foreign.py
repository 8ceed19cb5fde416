"""Passages in another language, told by the text itself and not by a dictionary.

Such a passage lacks the text's everyday words, most of its words occur nowhere else, and they are
spelt in another way. A list of names or a rare topic passes only the first two of these tests.
"""

import numpy as np
import pyarrow.compute as pc

from ordcorpus.analyses.counting.passage import Passage
from ordcorpus.analyses.lexical.letter_arrays import LetterArrays
from ordcorpus.analyses.quality.main_language import EVERYDAY_WORDS
from ordcorpus.util.arrays import Floats, Ints, Mask, as_mask, sorted_unique

SHORTEST = 80
"""In words."""

_WINDOW = 80
_PARTS = 30
_FEW_EVERYDAY = 0.62
_UNKNOWN_IF_FOREIGN = 0.7
_STRANGE_LETTERS = 0.45
_LEAST_SMALL_LETTERS = 0.4
_OWN_EVERYDAY = 0.12


def foreign_passages(passage: Passage, specimen: int = 0) -> list[tuple[int, int]]:
    """Ranges of tokens. The first `specimen` tokens show the main language, or else the most do."""
    lettered = as_mask(pc.match_substring_regex(passage.forms, r"^\pL"))
    tokens = np.flatnonzero(passage.is_word & lettered[passage.types])
    if len(tokens) < 10 * _WINDOW:
        return []
    words, size = passage.types[tokens], len(passage.forms)
    model = slice(int(tokens.searchsorted(specimen)) or None)
    everyday = np.isin(words, _everyday_words(words[model], size))
    shares = _around(everyday, _WINDOW)
    few = _FEW_EVERYDAY * np.median(shares[model])
    native = _around(shares < few, 2 * _WINDOW) == 0
    if native.all() or not native.any():
        return []

    frequencies = np.bincount(words[native], minlength=size)
    unknown = frequencies[words] <= native
    usual = np.clip(unknown[native].mean(), 0.02, 0.5)
    odds = np.log(
        np.where(unknown, _UNKNOWN_IF_FOREIGN / usual, (1 - _UNKNOWN_IF_FOREIGN) / (1 - usual))
    )
    small = ~passage.matches("word", r"^\p{Lu}")[tokens]
    candidates = [
        (start, end)
        for start, end in _stretches(odds - everyday * 0.5)
        if end - start >= SHORTEST
        and everyday[start:end].mean() < few
        and small[start:end].mean() >= _LEAST_SMALL_LETTERS
    ]
    if not candidates:
        return []

    spellings = LetterArrays(passage.forms)
    surprise = spellings.surprise(frequencies > 0)[0] / (spellings.lengths + 1)

    def strangeness(chosen: Ints) -> float:
        """The median, since a few words in another script would outweigh a whole glossary."""
        return float(np.median(surprise[chosen])) if len(chosen) else np.nan

    telling = unknown & small
    limit = strangeness(words[telling & native]) + _STRANGE_LETTERS
    # Rare native words beside a passage are unknown too, but their letters are not strange.
    odds += np.nan_to_num(surprise[words] - limit).clip(-1, 1) * unknown
    is_short = np.isin(spellings.lengths, (2, 3, 4))
    passages = []
    for start, end in candidates:
        telling_words = words[start:end][telling[start:end]]
        types, counts = np.unique(telling_words, return_counts=True)
        # French is spelt much like learned English, but it brings its own everyday words.
        particles = counts[is_short[types] & (counts > 1)]
        has_particles = len(particles) > 3 and particles.sum() >= _OWN_EVERYDAY * (end - start)
        first, after = _best_run(odds, start, end)
        if (has_particles or strangeness(types) > limit) and after - first >= SHORTEST:
            passages.append((int(tokens[first]), int(tokens[after - 1]) + 1))
    return passages


def _everyday_words(words: Ints, size: int) -> Ints:
    """The commonest of those in most parts of the text, so that no foreign passage supplies any."""
    parts = np.arange(len(words)) * _PARTS // len(words)
    spread = np.bincount(sorted_unique(parts * size + words) % size)
    return np.lexsort((-np.bincount(words), -np.minimum(spread, 0.7 * _PARTS)))[:EVERYDAY_WORDS]


def _around(values: Mask | Floats, window: int) -> Floats:
    """The mean of the window around each place, moved inwards at the ends."""
    sums = np.append(0, np.cumsum(values))
    means = (sums[window:] - sums[:-window]) / window
    return np.pad(means, (window // 2, (window - 1) // 2), "edge")


def _stretches(odds: Floats) -> list[tuple[int, int]]:
    """Where the odds are mostly above 0, with the ends that give the greatest sum."""
    likely = _around(odds, _WINDOW) > 0
    bridged = _around(likely, _WINDOW) > 0
    edges = np.flatnonzero(np.diff(bridged, prepend=False, append=False))
    return [_best_run(odds, start, end) for start, end in edges.reshape(-1, 2).tolist()]


def _best_run(odds: Floats, start: int, end: int) -> tuple[int, int]:
    sums = np.append(0, np.cumsum(odds[start:end]))
    last = int((sums - np.minimum.accumulate(sums)).argmax())
    return start + int(sums[: last + 1].argmin()), start + last
