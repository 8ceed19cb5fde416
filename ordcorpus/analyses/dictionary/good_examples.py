"""Scoring sentences as a dictionary's examples, after GDEX (Kilgarriff and others 2008)."""

import numpy as np
import pyarrow.compute as pc

from ordcorpus.analyses.counting.items import NOT_COUNTED, Items
from ordcorpus.analyses.counting.tagsets import Tagset
from ordcorpus.analyses.dictionary.examples import MOST_FAULTS
from ordcorpus.index.regions import Regions
from ordcorpus.search.subcorpus import Scope, Subcorpus
from ordcorpus.util.arrays import Ints, Mask, as_mask, edges_of, take
from ordcorpus.util.tally import group_numbers

WHOLE_SENTENCE = 100
"""The most tokens on each side of an example's phrase."""

_SHORTEST, _LONGEST = 7, 20
_RARE_PER_MILLION, _RARE_AT_LEAST = 2, 3
_EXACT_FAULTS = 20


class ExampleJudge:
    """Counts each sentence's faults. `docs/dictionary.md` lists them."""

    def __init__(self, subcorpus: Subcorpus, rules: Tagset | None) -> None:
        self._words, self._rules = Items(subcorpus, "lc"), rules
        self._frequencies, total, _ = self._words.marginals()
        self._rare_below = max(_RARE_AT_LEAST, _RARE_PER_MILLION * total / 1e6)

    def __call__(self, scope: Scope, starts: Ints, ends: Ints) -> Ints:
        segment, numbers = scope.segment, group_numbers([starts, ends])
        firsts = np.unique(numbers, return_index=True)[1]
        sentences = Regions(starts[firsts], ends[firsts])
        token_types, tokens = np.unique(
            segment.stream.take(sentences.positions()), return_inverse=True
        )
        index, codes = self._words.subcorpus.index, self._words.codes(segment, token_types)
        spellings = take(index.vocabulary("word").values, segment.ids("word")[token_types])

        def fit(pattern: str) -> Mask:
            return as_mask(pc.match_substring_regex(spellings, pattern))

        def are(name: str) -> Mask:
            if self._rules is None:
                return np.zeros(len(token_types), bool)
            return self._rules.token_types(name, segment)[token_types]

        is_word, is_stop = codes != NOT_COUNTED, fit("^[.!?。！？]$")
        anywhere = np.select(
            [
                fit(r"[\d@/_]") | (~is_word & ~is_stop & ~fit("^[,、]$")),
                is_word & (self._frequencies[codes] < self._rare_below),
                are("name") | are("pronoun") | ~(is_word | is_stop),
            ],
            [3, 2, 1],
        )
        at_start = np.select(
            [fit(r"^\p{Ll}") | ~is_word, are("link") | are("particle") & fit(r"^\p{Lo}")], [4, 2]
        )
        edges, lengths = edges_of(sentences.lengths), sentences.lengths
        faults = np.diff(edges_of(anywhere[tokens])[edges])
        filled = np.flatnonzero(lengths)
        faults[filled] += at_start[tokens[edges[filled]]]
        faults[filled] += np.where(is_stop[tokens[edges[filled + 1] - 1]], 0, 4)
        faults += 2 * np.maximum(_SHORTEST - lengths, 0) + np.maximum(lengths - _LONGEST, 0) // 2
        # A key has little room, and among bad sentences a rough order will do.
        coarse = np.minimum(faults, _EXACT_FAULTS + (faults - _EXACT_FAULTS).clip(0) // 6)
        return np.minimum(coarse, MOST_FAULTS)[numbers]
