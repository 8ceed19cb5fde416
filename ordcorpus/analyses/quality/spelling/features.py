"""What a text says about whether each of its word types is a wrong form of another."""

from functools import cached_property
from typing import NamedTuple

import numpy as np
import pyarrow.compute as pc
from rapidfuzz.distance import OSA, Postfix, Prefix

from ordcorpus.analyses.counting.passage import Passage
from ordcorpus.analyses.counting.word_counts import ranks_in_groups
from ordcorpus.analyses.lexical.letter_arrays import LetterArrays, first_match, numbered
from ordcorpus.util.arrays import Floats, Ints, Mask, as_mask, edges_of, ranges, sorted_unique
from ordcorpus.util.tally import stable_order

_CANDIDATES = 3
_CONTEXTS = 25
"""So many of a type's tokens stand for all of them."""
_COST_OF_AN_EDIT = 4
_ODD_SIGN = r"^[\^{}\\|~`¬■•]$"
_JOINING_SIGN = r"^(?:[—–…/_*]|-+|\.+)$"
_SCRIPTS = (r"\p{Latin}", r"\p{Cyrillic}", r"\p{Greek}")

FeatureColumns = dict[str, Floats]


class Sources(NamedTuple):
    """For each type, what it would be a wrong form of, or -1."""

    edited: Ints
    first_half: Ints
    second_half: Ints


def broken_words(passage: Passage) -> Mask:
    """The hyphens of the words that are divided at the end of a line."""
    hyphen = passage.matches("word", "^[-‐¬\u00ad]$") & passage.matches("space", "[\r\n]")
    after_word = np.roll(passage.is_word & ~passage.is_spaced, 1)
    return hyphen & after_word & np.roll(passage.matches("word", r"^\p{Ll}"), -1)


class KeyCounts:
    def __init__(self, keys: Ints) -> None:
        self._keys, counts = np.unique(keys, return_counts=True)
        self._counts = np.append(counts, 0)

    def __getitem__(self, keys: Ints) -> Ints:
        return self._counts[first_match(keys, self._keys)]


class SpellingFeatures:
    """Punctuation, numbers and words in another script are context, but are not judged."""

    def __init__(self, passage: Passage) -> None:
        self._passage, self.types = passage, passage.types
        self.spellings = LetterArrays(passage.forms)
        self._size = len(self.spellings)
        self._counts = np.bincount(self.types, minlength=self._size)
        scripts = np.array([self._forms_with(script) for script in _SCRIPTS])
        self._mixed = scripts.sum(0) > 1
        others = self._forms_with(r"\pL") & ~scripts.any(0)
        in_script = max([*scripts, others], key=lambda script: self._counts @ script)
        hyphens = broken_words(passage)
        self.judged = (
            passage.is_word & in_script[self.types] & ~np.roll(hyphens, 1) & ~np.roll(hyphens, -1)
        )
        """Which tokens are."""
        self.frequencies = np.bincount(self.types[self.judged], minlength=self._size)
        self._left, self._right = np.roll(self.types, 1), np.roll(self.types, -1)
        self._pairs = KeyCounts(self.types * self._size + self._right)

    def _forms_with(self, pattern: str) -> Mask:
        return as_mask(pc.match_substring_regex(self._passage.forms, pattern))

    def _mean(self, of_tokens: np.ndarray) -> Floats:
        sums = np.bincount(self.types, of_tokens * self.judged, self._size)
        return sums / np.maximum(self.frequencies, 1)

    def clues(self) -> tuple[FeatureColumns, Sources]:
        """Numbers for each type, by name."""
        total, worst = self.spellings.surprise(self.frequencies > 0)
        edits, edited = self._edits(total)
        joins, halves = self._joins()
        clues = {
            "text_size": np.full(self._size, np.log1p(self.frequencies.sum())),
            "frequency": np.log1p(self.frequencies),
            "hapax": self.frequencies == 1,
            "length": np.log1p(self.spellings.lengths),
            **self._letters(total, worst),
            **self._looks(),
            **edits,
            **joins,
            **self._splits(),
        }
        return clues, Sources(edited, *halves)

    def _letters(self, total: Floats, worst: Floats) -> FeatureColumns:
        spellings, settled = self.spellings, self.frequencies > 1
        steps = spellings.lengths + 1
        clues = {}
        for name, (summed, most) in (
            ("all", (total, worst)),
            ("settled", spellings.surprise(settled)),
        ):
            usual = summed[settled].sum() / max(steps[settled].sum(), 1)
            clues[f"surprise_among_{name}"] = summed - usual * steps
            clues[f"worst_letter_among_{name}"] = most
        # An inflected form shares nearly all its letters, from the start, with other words.
        for name, keys in ("start", spellings.heads), ("end", spellings.tails):
            numbers = numbered(keys)
            alone = np.bincount(numbers)[numbers] == 1
            clues[f"unshared_{name}"] = np.log1p(np.bincount(spellings.owners, alone, self._size))
        return clues

    def _looks(self) -> FeatureColumns:
        passage = self._passage
        tight, words = ~passage.is_spaced, passage.is_word
        odd = passage.matches("word", _ODD_SIGN)
        inner = ~words & tight & np.roll(tight & words, 1) & ~passage.matches("word", _JOINING_SIGN)
        return {
            "capital": self._mean(passage.matches("word", r"^\p{Lu}")),
            "inner_capital": self._mean(passage.matches("word", r"\p{Ll}\p{Lu}")),
            "odd_sign_after": self._mean(tight & np.roll(odd, -1)),
            "odd_sign_before": self._mean(np.roll(odd & tight, 1)),
            "sign_inside": self._mean(np.roll(inner, -1) & np.roll(words, -2) | np.roll(inner, 1)),
            "full_stop": self._mean(np.roll(passage.matches("word", r"^\.$"), -1)),
            "digit": self._forms_with(r"\d"),
            "number_first": self._forms_with(r"^\d\d|^\d+-"),
            "hyphen": self._forms_with("[-‐‑]"),
            "apostrophe": self._forms_with("['’]"),
            "mixed_scripts": self._mixed,
        }

    @property
    def malformed(self) -> Mask:
        """The tokens with a digit among letters, a capital after a small letter, or two scripts."""
        passage = self._passage
        odd = passage.matches("word", _ODD_SIGN)
        stray = ~passage.is_spaced & np.roll(odd, -1) | np.roll(odd & ~passage.is_spaced, 1)
        inside = passage.matches("word", r"\p{Ll}\p{Lu}|\p{Ll}\d|^\d\pL{3}")
        return passage.is_word & (stray | inside | self._mixed[self.types])

    def _neighbours(self) -> tuple[Ints, Ints, Ints]:
        """Types, the likeliest commoner types that are spelt like them, and the edits between."""
        spellings, frequencies = self.spellings, self.frequencies
        variants = [(np.arange(self._size), spellings.keys), *map(spellings.without, (1, 2))]

        def among(gaps: slice, least: int) -> tuple[Ints, Ints]:
            words, keys = map(np.concatenate, zip(*variants[gaps], strict=True))
            kept = frequencies[words] >= least
            return words[kept], keys[kept]

        pairs = []
        for asking, offering in (slice(3), slice(2)), (slice(2), slice(2, 3)):
            (words, keys), (sources, known) = among(asking, 1), among(offering, 2)
            commonest_first = stable_order(frequencies.max() - frequencies[sources])
            partners = first_match(keys, known[commonest_first])
            words, sources = words[partners >= 0], sources[commonest_first][partners[partners >= 0]]
            pairs.append((words * self._size + sources)[frequencies[sources] > frequencies[words]])
        words, sources = np.divmod(sorted_unique(*pairs), self._size)
        edits = self.spellings.compared(words, sources, OSA.distance)
        rows = np.lexsort((_COST_OF_AN_EDIT * edits - np.log(frequencies[sources]), words))
        rows = rows[ranks_in_groups(words[rows], rows, False) <= _CANDIDATES]
        return words[rows], sources[rows], edits[rows]

    @cached_property
    def _tokens_by_type(self) -> tuple[Ints, Ints]:
        """The judged tokens in order of type, and where each type's begin."""
        tokens = np.flatnonzero(self.judged)
        return tokens[stable_order(self.types[tokens])], edges_of(self.frequencies)

    def _fit(self, words: Ints, sources: Ints) -> Floats:
        """How well each source would fit where its word stands: a row for each measure.

        They are the log of seen to expected pairs on the left and on the right, and the shares of
        places where the source is seen with the left neighbour, the right one, and both.
        """
        ordered, edges = self._tokens_by_type
        sizes = np.minimum(self.frequencies[words], _CONTEXTS)
        rows = np.repeat(np.arange(len(words)), sizes)
        steps = ranges(np.zeros_like(sizes), sizes) * self.frequencies[words][rows] // sizes[rows]
        tokens, middle = ordered[edges[words][rows] + steps], sources[rows]
        left, right, itself = self._left[tokens], self._right[tokens], self.types[tokens] == middle
        seen = self._pairs[np.append(left * self._size + middle, middle * self._size + right)]
        seen = seen.reshape(2, -1) - itself
        expected = self._counts[[left, right]] * self._counts[middle] / len(self.types)
        triples = KeyCounts((self._left * self._size + self.types) * self._size + self._right)
        both = seen.all(0)
        keys = ((left * self._size + middle) * self._size + right)[both]
        both[both] = triples[keys] > itself[both]
        measures = [*np.log((seen + 0.3) / (expected + 0.3)), *(seen > 0), both]
        return np.array([np.bincount(rows, measure, len(words)) / sizes for measure in measures])

    def _edits(self, surprise: Floats) -> tuple[FeatureColumns, Ints]:
        frequencies, lengths = self.frequencies, self.spellings.lengths
        words, sources, edits = self._neighbours()
        repeated = np.flatnonzero(frequencies > 1)
        fits = self._fit(np.append(words, repeated), np.append(sources, repeated))
        own_fit = np.zeros((len(fits), self._size))
        fit, own_fit[:, repeated] = fits[:, : len(words)], fits[:, len(words) :]
        odds = np.log(frequencies[sources]) - _COST_OF_AN_EDIT * edits + fit[0] + fit[1]
        rows = np.lexsort((-odds, words))
        rows = rows[ranks_in_groups(words[rows], rows, False) == 1]
        words, sources, edits, fit = words[rows], sources[rows], edits[rows], fit[:, rows]

        start = self.spellings.compared(words, sources, Prefix.similarity)
        end = self.spellings.compared(words, sources, Postfix.similarity)
        end = np.minimum(end, np.minimum(lengths[words], lengths[sources]) - start)
        new, old = (
            self.spellings.part(types, start, lengths[types] - end) for types in (words, sources)
        )
        # A scanner makes one change in many words. So does grammar, but then the contexts differ.
        change = numbered((new * np.uint64(0x2545F4914F6CDD1D) + old) * np.uint64(2) + (end == 0))
        alike = np.bincount(change)[change] - 1

        def among_alike(values: Floats) -> Floats:
            return (np.bincount(change, values)[change] - values) / (alike + 2)

        ratio = np.log(frequencies[sources] / frequencies[words])
        shortfall = (fit - own_fit[:, sources])[:2].sum(0)
        raw_clues = {
            "one_edit": edits == 1,
            "two_edits": edits == 2,
            "source_ratio": ratio,
            "longer_than_source": lengths[words] - lengths[sources],
            "odder_than_source": surprise[words] - surprise[sources],
            "same_start": np.log1p(start),
            "same_end": np.log1p(end),
            "changed_last": end == 0,
            "fit": fit[0] + fit[1],
            "worse_fit": fit[:2].min(0),
            "seen_beside": fit[2] + fit[3],
            "seen_between": fit[4],
            "fit_shortfall": shortfall,
            "source_seen_beside": own_fit[2, sources] + own_fit[3, sources],
            "source_seen_between": own_fit[4, sources],
            "alike": np.log1p(alike),
            "alike_shortfall": among_alike(shortfall),
            "alike_ratio": among_alike(ratio),
            "alike_oddness": among_alike(surprise[words] - surprise[sources]),
        }
        clues = {name: self._spread(words, values) for name, values in raw_clues.items()}
        return clues | {"own_fit": own_fit[0] + own_fit[1]}, self._spread(words, sources, -1)

    def _spread(self, words: Ints, values: np.ndarray, others: int = 0) -> np.ndarray:
        spread = np.full(self._size, others, values.dtype)
        spread[words] = values
        return spread

    def _type_of(self, keys: Ints) -> Ints:
        known = np.flatnonzero(self.frequencies)
        return np.append(known, -1)[first_match(keys, self.spellings.keys[known])]

    def _joins(self) -> tuple[FeatureColumns, tuple[Ints, Ints]]:
        spellings, frequencies = self.spellings, self.frequencies
        first = self._type_of(spellings.heads)
        at = np.flatnonzero((first >= 0) & (frequencies[spellings.owners] > 0))
        second = self._type_of(spellings.tails[at])
        at, second = at[second >= 0], second[second >= 0]
        words, first = spellings.owners[at], first[at]
        seen = self._pairs[first * self._size + second]
        expected = frequencies[first] * frequencies[second] / len(self.types)
        rows = np.lexsort((-seen - expected, words))
        rows = rows[ranks_in_groups(words[rows], rows, False) == 1]
        words, first, second = words[rows], first[rows], second[rows]
        # A prefix or an ending begins or ends many words that are rightly written as one.
        first_uses, second_uses = (
            np.bincount(half)[half] / frequencies[half] for half in (first, second)
        )
        raw_clues = {
            "two_words": np.ones(len(words)),
            "seen_apart": np.log1p(seen[rows]),
            "expected_apart": np.log1p(1000 * expected[rows]),
            "shorter_half": np.log(spellings.lengths[[first, second]].min(0)),
            "affix": np.log1p(100 * np.maximum(first_uses, second_uses)),
        }
        clues = {name: self._spread(words, values) for name, values in raw_clues.items()}
        return clues, (self._spread(words, first, -1), self._spread(words, second, -1))

    @cached_property
    def wholes(self) -> tuple[Ints, Floats]:
        """For each token that is the rarer half of a known word: that word's type, or -1;
        and the log of how much commoner the word is than the pair.
        """
        types, right, frequencies = self.types, self._right, self.frequencies
        at = np.flatnonzero(self.judged[:-1] & self.judged[1:])
        whole = self._type_of(self.spellings.joined(types[at], right[at]))
        at, whole = at[whole >= 0], whole[whole >= 0]
        odds = np.log1p(frequencies[whole] / self._pairs[types[at] * self._size + right[at]])
        is_first = frequencies[types[at]] <= frequencies[right[at]]
        rows = np.argsort(odds, kind="stable")
        columns = np.full(len(types), -1), np.zeros(len(types))
        for column, values in zip(columns, (whole, odds), strict=True):
            column[(at + ~is_first)[rows]] = values[rows]
        return columns

    def _splits(self) -> FeatureColumns:
        whole, odds = self.wholes
        rarer = self.frequencies[self.types] <= 2
        beside_rare = np.roll(rarer & self.judged, 1) | np.roll(rarer & self.judged, -1)
        return {
            "half": self._mean(whole >= 0),
            "half_odds": self._mean(odds),
            "beside_half": self._mean(np.roll(odds, 1) + np.roll(odds, -1)),
            "beside_rare": self._mean(beside_rare),
        }
