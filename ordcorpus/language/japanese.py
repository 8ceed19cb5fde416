"""Japanese text to tokens, by MeCab with IPAdic."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.language.mecab_features import ATTRIBUTES, attributes, feature_table, split_features
from ordcorpus.language.tokeniser import Tokens, with_spaces
from ordcorpus.language.words import SPACES, compose_kana, with_spelling_attributes
from ordcorpus.model.arrays import as_numpy, cut_text, edges_of, encode, strings

# MeCab gives up on very long input, and slows down long before that.
_LONGEST = 2000
_PIECES_AT_ONCE = 200
_BREAKS = SPACES.replace(" ", "").replace("\u3000", "")
_PIECE = re.compile(
    rf"([^{_BREAKS}]{{1,{_LONGEST}}}+(?![^{_BREAKS}])"
    rf"|[^{_BREAKS}]{{1,{_LONGEST}}}[。！？]"
    rf"|[^{_BREAKS}]{{1,{_LONGEST}}}[、 \u3000]"
    rf"|[^{_BREAKS}]{{0,{_LONGEST}}})([{_BREAKS}]*)"
)
# Each token's length in bytes with the spaces before it, its surface form and its features.
_FORMAT = r'"%pL\\t%m\\t%H\\n"'
_END = r'"0\\t\\tEOS"'


@cache
def _tagger() -> Any:
    import fugashi
    import ipadic

    return fugashi.GenericTagger(f"{ipadic.MECAB_ARGS} -F {_FORMAT} -U {_FORMAT} -E {_END}")


@cache
def analyser_field() -> dict[str, str]:
    """The document field that says which MeCab and which dictionary found the words."""
    import ctypes
    from importlib.metadata import version

    import fugashi

    # fugashi does not pass MeCab's own version on, and on Windows it cannot be reached.
    name, ask = "MeCab", getattr(ctypes.CDLL(fugashi.fugashi.__file__), "mecab_version", None)
    if ask:
        ask.restype = ctypes.c_char_p
        name += f" {ask().decode()}"
    words = _tagger().dictionary_info[0]["size"]
    dictionary = f"IPAdic (ipadic {version('ipadic')}, {words:,} entries)"
    return {"analyser": f"{name} (fugashi {version('fugashi')}) with {dictionary}"}


def segment(texts: Sequence[str]) -> Tokens:
    """Split texts, none of which starts with white space."""
    texts = [compose_kana(text) for text in texts]
    pieces = [piece for text in texts for piece in _PIECE.findall(text)]
    lines, line_ids = encode(pa.chunked_array(_output_lines(pieces), pa.string()))
    fields = [line.split("\t", 2) for line in lines.to_pylist()]
    words = [surface.strip(SPACES) for _, surface, _ in fields]

    # Byte offsets tell which white space followed each token.
    advance = np.array([int(length) for length, _, _ in fields], np.int64)[line_ids]
    piece_ends = np.flatnonzero(advance == 0)
    piece_starts = edges_of([len((piece + space).encode()) for piece, space in pieces])[:-1]
    advanced = edges_of(advance)
    firsts = np.append(0, piece_ends[:-1] + 1)
    ends = advanced[1:] + np.repeat(piece_starts - advanced[firsts], piece_ends + 1 - firsts)
    trailing = [len(surface[len(surface.rstrip(SPACES)) :].encode()) for _, surface, _ in fields]
    sizes = as_numpy(pc.binary_length(strings(words)))
    kept = sizes[line_ids] > 0
    line_ids = line_ids[kept]
    ends = ends[kept] - np.array(trailing, np.int64)[line_ids]
    starts = ends - sizes[line_ids]

    encoded = [text.encode() for text in texts]
    text_edges = edges_of([len(text) for text in encoded])
    token_edges = np.append(np.column_stack([starts, ends]), text_edges[-1])
    tokens_and_spaces = cut_text(b"".join(encoded), token_edges)
    spaces, space_ids = encode(tokens_and_spaces.take(np.arange(1, 2 * len(ends), 2)))
    lexicon = with_spelling_attributes(feature_table(words, [row[2] for row in fields]))
    entries, stream = with_spaces(lexicon, line_ids, spaces, space_ids)
    return Tokens(entries, stream, np.searchsorted(starts, text_edges))


def _output_lines(pieces: list[tuple[str, str]]) -> Iterator[pa.Array]:
    """MeCab's output is 25 times the size of its input, so little of it is Python text at once."""
    parse = _tagger().parse
    for start in range(0, len(pieces), _PIECES_AT_ONCE):
        output = strings([parse(piece) for piece, _ in pieces[start : start + _PIECES_AT_ONCE]])
        yield pc.split_pattern(output, "\n").flatten()


def last_piece_start(text: str) -> int:
    """A place near the end of a long line where MeCab starts afresh, however the line goes on."""
    starts = [piece.start() for piece in _PIECE.finditer(text)]
    settled = (start for start in reversed(starts) if start + _LONGEST < len(text))
    return next((start for start in settled if text[start] not in SPACES), 0)


def morphemes(text: str) -> list[tuple[str, dict[str, str | None]]]:
    """Split a short stretch without white space: each surface form and its attributes."""
    found = []
    for piece, _ in _PIECE.findall(compose_kana(text)):
        for line in _tagger().parse(piece).split("\n")[:-1]:
            _, surface, features = line.split("\t", 2)
            values = attributes(surface, split_features(features))
            found.append((surface, dict(zip(ATTRIBUTES, values, strict=True), features=features)))
    return found
