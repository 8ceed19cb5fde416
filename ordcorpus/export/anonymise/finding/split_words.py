"""Names that a tokeniser took for several tokens: Ма(:)ша in a plain text, or S M I T H."""

from collections.abc import Iterator
from itertools import accumulate

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.export.anonymise.finding.lexicons import entry_of
from ordcorpus.export.anonymise.finding.plain_spelling import SIGNED_WORD, is_one_word
from ordcorpus.util.arrays import Mask, as_mask, changes

_MOST_PARTS, _FEWEST_LETTERS, _MOST_LETTERS = 16, 4, 20


def rejoined(tokens: pa.Array, spaced: Mask) -> tuple[pa.Array, Mask]:
    """The tokens without the signs inside such names, and which of them a space follows.

    An empty token, such as a pause, parts its neighbours unless they make one name.
    """
    is_silent = as_mask(pc.equal(tokens, ""))
    is_word = as_mask(pc.match_substring_regex(tokens, r"^[\p{Lu}\p{Ll}]+$"))
    is_inner = np.zeros(len(tokens), bool)
    for first, last in (
        *_signed_words(tokens, spaced, is_word),
        *_spelled_names(tokens, is_word & as_mask(pc.equal(pc.utf8_length(tokens), 1))),
    ):
        is_inner[first:last] = True
    spaced = (spaced | np.append(is_silent[1:], False)) & ~is_silent & ~is_inner
    return pc.if_else(is_inner & ~is_word, "", tokens), spaced


def end_initials(tokens: pa.Array, spaced: Mask) -> Mask:
    """The full stops of а. с. пушкин, which in lower case are taken for the ends of sentences."""
    is_letter = as_mask(pc.match_substring_regex(tokens, r"^\p{Ll}$")) & ~spaced
    is_pronoun = as_mask(pc.is_in(tokens, pa.array(["я", "i"])))
    is_initial = is_letter & (~is_pronoun | np.roll(is_letter, 2) | np.roll(is_letter, -2))
    return as_mask(pc.equal(tokens, ".")) & np.roll(is_initial, 1)


def _signed_words(tokens: pa.Array, spaced: Mask, is_word: Mask) -> Iterator[tuple[int, int]]:
    is_sign = as_mask(pc.match_substring_regex(tokens, r"^(?:$|[^\pL\pN,.'’-])")) & ~spaced
    for first in np.flatnonzero((is_word & ~spaced)[:-1] & is_sign[1:]).tolist():
        count = np.append(spaced[first : first + _MOST_PARTS], True).argmax() + 1
        parts = [token or ":" for token in tokens.slice(first, count).to_pylist()]
        if (signed := SIGNED_WORD.match("".join(parts))) and is_one_word(signed[0]):
            yield first, first + sum(end < signed.end() for end in accumulate(map(len, parts)))


def _spelled_names(tokens: pa.Array, is_letter: Mask) -> Iterator[tuple[int, int]]:
    """The first letter or the last may be a word of its own: I, a, и, в."""
    edges = np.append(np.flatnonzero(changes(is_letter)), len(tokens))
    is_run = is_letter[edges[:-1]] & (np.diff(edges) >= _FEWEST_LETTERS)
    is_run &= np.diff(edges) <= _MOST_LETTERS
    for start, end in zip(edges[:-1][is_run].tolist(), edges[1:][is_run].tolist(), strict=True):
        for first, stop in ((start, end), (start + 1, end), (start, end - 1)):
            word = "".join(tokens[first:stop].to_pylist())
            if len(word) >= _FEWEST_LETTERS and entry_of(word).is_listed:
                yield first, stop - 1
                break
