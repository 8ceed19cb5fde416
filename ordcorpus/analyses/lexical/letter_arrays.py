"""The letters of many words in one array, so that words are compared without a Python loop."""

from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from rapidfuzz.process import cpdist

from ordcorpus.util.arrays import Floats, Ints, as_numpy, edges_of, encode

LONGEST = 40
"""Letters after this many are not looked at."""

_BASE = 0x9E3779B97F4A7C15
_POWERS = np.array([pow(_BASE, n, 2**64) for n in range(LONGEST + 1)], np.uint64)
_INVERSES = np.array([pow(_BASE, -n, 2**64) for n in range(LONGEST + 1)], np.uint64)
_CODE_POINTS = 1 << 21


def first_match(keys: Ints, known: Ints) -> Ints:
    """Where each key first stands in `known`, or -1."""
    return as_numpy(pc.index_in(pa.array(keys), pa.array(known)).fill_null(-1))


def numbered(keys: Ints) -> Ints:
    return encode(pa.array(keys))[1]


class LetterArrays:
    """A string's key is a polynomial in its letters, so a part's key follows from running sums."""

    def __init__(self, forms: pa.Array) -> None:
        self.words = np.array(pc.utf8_slice_codeunits(forms, 0, LONGEST).to_pylist(), object)
        self.lengths = np.minimum(as_numpy(pc.utf8_length(forms)), LONGEST).astype(np.int64)
        self.letters = np.frombuffer("".join(self.words).encode("utf-32-le"), np.uint32)
        self._edges = edges_of(self.lengths)
        self.owners = np.repeat(np.arange(len(forms)), self.lengths)
        """The word of each letter."""
        self.places = np.arange(len(self.letters)) - self._edges[self.owners]
        self._sums = np.append(np.uint64(0), np.cumsum(self.letters * _POWERS[self.places]))
        self.keys = np.diff(self._sums[self._edges])

    def __len__(self) -> int:
        return len(self.lengths)

    def part(self, words: Ints, start: Ints | int, end: Ints) -> Ints:
        """The keys of `word[start:end]`."""
        firsts = self._edges[words]
        return (self._sums[firsts + end] - self._sums[firsts + start]) * _INVERSES[start]

    def compared(self, first: Ints, second: Ints, scorer: Any) -> Ints:
        """One of RapidFuzz's measures, for each pair of words."""
        return cpdist(self.words[first], self.words[second], scorer=scorer, dtype=np.int64)

    def joined(self, first: Ints, second: Ints) -> Ints:
        return self.keys[first] + self.keys[second] * _POWERS[self.lengths[first]]

    @cached_property
    def heads(self) -> Ints:
        """For each letter, the key of what stands before it in its word."""
        return self.part(self.owners, 0, self.places)

    @cached_property
    def tails(self) -> Ints:
        """For each letter, the key of its word from there on."""
        return self.part(self.owners, self.places, self.lengths[self.owners])

    def without(self, gap: int) -> tuple[Ints, Ints]:
        """Every way to drop `gap` neighbouring letters and leave some: the words, and the keys."""
        lengths = self.lengths[self.owners]
        at = np.flatnonzero((self.places + gap <= lengths) & (lengths > gap))
        words, places = self.owners[at], self.places[at]
        rest = self.part(words, places + gap, lengths[at])
        return words, self.heads[at] + rest * _POWERS[places]

    @cached_property
    def _grams(self) -> tuple[Ints, list[Ints]]:
        """For each letter and each word's end: the word, and numbers for what ends there.

        These are the letter, the one before, both, the two before, and all three.
        """
        owners = np.repeat(np.arange(len(self)), self.lengths + 1)
        last = np.zeros(len(owners), np.int64)
        last[np.arange(len(self.letters)) + self.owners] = self.letters
        before = np.roll(last, 1)
        two_before = np.roll(before, 1) * (before > 0) * _CODE_POINTS + before
        grams = last, before, before * _CODE_POINTS + last, two_before
        return owners, [numbered(keys) for keys in (*grams, two_before * _CODE_POINTS + last)]

    def surprise(self, teachers: np.ndarray) -> tuple[Floats, Floats]:
        """Each word's total and greatest -ln P of a letter after the two before it.

        The probabilities come from the words that are marked in `teachers`, without the word
        itself.
        """
        owners, grams = self._grams
        weights = teachers[owners].astype(np.float32)
        letter, one, pair, two, triple = (
            np.bincount(numbers, weights).astype(np.float32)[numbers] - weights for numbers in grams
        )
        chance = (letter + 0.1) / (weights.sum() + 10)
        chance = (pair + 5 * chance) / (one + 5)
        surprises = -np.log((triple + 5 * chance) / (two + 5))
        firsts = edges_of(self.lengths + 1)[:-1]
        return np.add.reduceat(surprises, firsts), np.maximum.reduceat(surprises, firsts)
