"""Running text to tokens, by Unicode category, with no Python object for each token."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import regex

from ordcorpus.language.words import SPACES, TOKEN_PATTERN, with_spelling_attributes
from ordcorpus.model.batch import with_columns
from ordcorpus.util.arrays import (
    Ints,
    as_mask,
    as_numpy,
    cut_text,
    edges_of,
    encode,
    gather,
    ranges,
    sorted_unique,
    strings,
)

_TOKEN = regex.compile(TOKEN_PATTERN)
_IS_ASCII_SPACE = bytes(chr(byte) in SPACES and byte < 128 for byte in range(256))


class Tokens(NamedTuple):
    """Token `i` is row `stream[i]` of `token_types`; text `t` starts at token `edges[t]`.

    A type's `space` is the white space after the word, so tokens give back their text.
    """

    token_types: pa.Table
    stream: Ints
    edges: Ints


def tokenise(texts: Sequence[str], *, at_spaces_only: bool = False) -> Tokens:
    """Split texts, none of which starts with white space."""
    encoded = [text.encode() for text in texts]
    text_edges = edges_of([len(text) for text in encoded])
    chunks, chunk_stream, chunk_edges = _chunks(b"".join(encoded), text_edges)
    trimmed = pc.utf8_rtrim(chunks, SPACES)
    spaces = pc.extract_regex(chunks, f"(?P<space>[{SPACES}]*)$").field("space")
    if at_spaces_only:
        token_types = with_spelling_attributes(pa.table({"word": trimmed, "space": spaces}))
        return Tokens(token_types, chunk_stream, np.searchsorted(chunk_edges, text_edges))

    words, word_ids, inner_spaces, counts = _split_chunks(trimmed)
    spaces, space_ids = encode(pa.concat_arrays([inner_spaces, spaces]))
    piece_spaces = space_ids[: len(word_ids)].copy()
    firsts = edges_of(counts)
    piece_spaces[firsts[1:] - 1] = space_ids[len(word_ids) :]
    lexicon = with_spelling_attributes(pa.table({"word": words}))
    token_types, piece_types = with_spaces(lexicon, word_ids, spaces, piece_spaces)

    lengths = gather(counts, chunk_stream)
    stream = piece_types[ranges(gather(firsts, chunk_stream), lengths)]
    return Tokens(token_types, stream, edges_of(lengths)[np.searchsorted(chunk_edges, text_edges)])


def _chunks(data: bytes, text_edges: Ints) -> tuple[pa.Array, Ints, Ints]:
    """Cut after each run of white space: the distinct chunks, their order, and their edges."""
    is_space = np.frombuffer(data.translate(_IS_ASCII_SPACE), bool)
    edges = sorted_unique(np.flatnonzero(is_space[:-1] > is_space[1:]) + 1, text_edges)
    chunks, stream = encode(cut_text(data, edges))
    # White space beyond ASCII, at a chunk's start, belongs to the chunk before.
    stray = as_mask(pc.match_substring_regex(chunks, f"^[{SPACES}]"))
    if stray.any():
        edges = edges[np.append(~stray[stream], True)]
        chunks, stream = encode(cut_text(data, edges))
    return chunks, stream, edges


def _split_chunks(chunks: pa.Array) -> tuple[pa.Array, Ints, pa.Array, Ints]:
    """The distinct words in some chunks; each piece's word and space; each chunk's piece count."""
    distinct, numbers = encode(chunks)
    # Most chunks are one word, and need no closer look.
    simple = as_mask(pc.utf8_is_alpha(distinct))
    mixed = distinct.filter(~simple).to_pylist()
    token_lists = [_TOKEN.findall(chunk) for chunk in mixed]
    pieces = strings(list(chain.from_iterable(token_lists)))
    spaces = strings(list(chain.from_iterable(map(_spaces_after, mixed, token_lists))))
    words, word_ids = encode(pa.concat_arrays([pieces, distinct.filter(simple)]))
    spaces = pa.concat_arrays([spaces, pa.repeat("", int(simple.sum()))])

    counts, firsts = np.ones(len(distinct), np.int64), len(pieces) + np.cumsum(simple) - 1
    counts[~simple] = list(map(len, token_lists))
    firsts[~simple] = edges_of(counts[~simple])[:-1]
    rows = ranges(firsts[numbers], counts[numbers])
    return words, word_ids[rows], spaces.take(rows), counts[numbers]


def _spaces_after(chunk: str, pieces: list[str]) -> list[str]:
    """A chunk may hold white space beyond ASCII, such as no-break spaces."""
    unspaced = chunk.isascii() or sum(map(len, pieces)) == len(chunk)
    return [""] * len(pieces) if unspaced else _TOKEN.split(chunk)[1:]


def with_spaces(
    lexicon: pa.Table, rows: Ints, spaces: pa.Array, space_rows: Ints
) -> tuple[pa.Table, Ints]:
    """Pair words with the white space after them: the distinct pairs, and each token's pair."""
    kinds_of_space = max(len(spaces), 1)
    pairs, stream = encode(pa.array(rows.astype(np.int64) * kinds_of_space + space_rows))
    word_rows, pair_spaces = np.divmod(as_numpy(pairs), kinds_of_space)
    return with_columns(lexicon.take(word_rows), space=spaces.take(pair_spaces)), stream
