"""The tokens of a chunk, which is what stands between two spaces of running text."""

import re
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from ordcorpus.language.counting_forms import (
    CLITIC_PATTERN,
    DIVISION_PATTERN,
    IDLE_JOINERS_PATTERN,
    INVISIBLE,
    JOINERS,
)
from ordcorpus.language.words import (
    ADDRESS_PATTERN,
    BEFORE_ADDRESS,
    TOKEN_PATTERN,
)
from ordcorpus.util.arrays import Ints, as_mask, edges_of, strings

Pieces = tuple[list[str], list[str]]
"""Some tokens, and the white space after each."""

_CASED = r"[\p{Lu}\p{Ll}]"
# The last dot may be missing, and a row of dots stays whole.
_ABBREVIATION = (
    rf"(?:Ph\.D|[BM]\.Sc|LL\.[BDM]|{_CASED}(?:\.{_CASED})+)(?:\.(?!\.)|(?![\p{{L}}\p{{M}}\p{{N}}]))"
)
_PLAIN_TOKEN = regex.compile(TOKEN_PATTERN)
_TOKEN = regex.compile(f"{ADDRESS_PATTERN}|{BEFORE_ADDRESS}|{_ABBREVIATION}|{TOKEN_PATTERN}")

_INTRICATE = rf"[{INVISIBLE}{JOINERS}\r\n\f`´@！-～]|[\pL\pN][.‘][\pL\pN]|://"
# Thai, Lao, Burmese and Khmer have no other sign between their words.
_PARTING = re.compile("(?<=[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff])\u200b")
_UNSEEN = re.compile(f"{DIVISION_PATTERN}|[{INVISIBLE}]|{IDLE_JOINERS_PATTERN}")
_APOSTROPHE = re.compile(rf"(?={CLITIC_PATTERN}).|(?<=\w)‘(?=\w)")
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) not in "，："}


class SplitChunks(NamedTuple):
    """Chunk `i` has `counts[i]` of the `words`, from `firsts[i]` on, each with its space."""

    words: pa.Array
    spaces: pa.Array
    firsts: Ints
    counts: Ints


def split_chunks(chunks: pa.Array, *, plainly: bool) -> SplitChunks:
    """With `plainly`, nothing but `TOKEN_PATTERN` counts."""
    # Most chunks are one word, or a word and one sign, and need no closer look.
    is_word = as_mask(pc.utf8_is_alpha(chunks))
    heads, signs = pc.utf8_slice_codeunits(chunks, 0, -1), pc.utf8_slice_codeunits(chunks, -1)
    is_pair = as_mask(pc.and_(pc.utf8_is_alpha(heads), pc.is_in(signs, strings(list(",.;:!?")))))
    pairs = pa.concat_arrays([heads.filter(is_pair), signs.filter(is_pair)])
    pairs = pairs.take(np.arange(len(pairs)).reshape(2, -1).T.ravel())
    is_other = ~is_word & ~is_pair
    words, spaces, other_counts = _one_by_one(chunks.filter(is_other), plainly)

    counts, firsts = np.where(is_pair, 2, 1), np.zeros(len(chunks), np.int64)
    counts[is_other] = other_counts
    order = np.concatenate([np.flatnonzero(kind) for kind in (is_other, is_pair, is_word)])
    firsts[order] = edges_of(counts[order])[:-1]
    words = pa.concat_arrays([words, pairs, chunks.filter(is_word)])
    spaces = pa.concat_arrays([spaces, pa.repeat("", len(words) - len(spaces))])
    return SplitChunks(words, spaces, firsts, counts)


def _one_by_one(chunks: pa.Array, plainly: bool) -> tuple[pa.Array, pa.Array, list[int]]:
    is_intricate = as_mask(pc.match_substring_regex(chunks, _INTRICATE)).tolist()
    words, spaces, counts = [], [], []
    for chunk, intricate in zip(chunks.to_pylist(), is_intricate, strict=True):
        pieces, gaps = _as_seen(chunk) if intricate and not plainly else _plainly(chunk)
        words += pieces
        spaces += gaps
        counts.append(len(pieces))
    return strings(words), strings(spaces), counts


def _plainly(chunk: str) -> Pieces:
    words = _PLAIN_TOKEN.findall(chunk)
    # A chunk may hold white space beyond ASCII, such as no-break spaces.
    unspaced = chunk.isascii() or sum(map(len, words)) == len(chunk)
    return words, [""] * len(words) if unspaced else _PLAIN_TOKEN.split(chunk)[1:]


def _as_seen(chunk: str) -> Pieces:
    """Split what a reader sees. The rest stays inside its token, or else joins the white space."""
    plain = _PARTING.sub(" ", chunk.translate(_NARROW))
    unseen = {place for match in _UNSEEN.finditer(plain) for place in range(*match.span())}
    places = [place for place in range(len(chunk)) if place not in unseen]
    tokens = _TOKEN.finditer(_APOSTROPHE.sub("'", "".join(map(plain.__getitem__, places))))
    spans = [(places[token.start()], places[token.end() - 1] + 1) for token in tokens]
    nexts = [*(start for start, _ in spans[1:]), len(chunk)]
    return (
        [chunk[start:end] for start, end in spans],
        [chunk[end:following] for (_, end), following in zip(spans, nexts, strict=True)],
    )
