"""Japanese text to tokens, by MeCab with IPAdic."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.language.mecab import analyse
from ordcorpus.language.mecab_features import ATTRIBUTES, attributes, ipadic_table, split_features
from ordcorpus.language.tokeniser import Tokens, with_spaces
from ordcorpus.language.words import SPACES, compose_kana, with_spelling_attributes
from ordcorpus.util.arrays import (
    Ints,
    as_numpy,
    changes,
    cut_lines,
    edges_of,
    encode,
    gather,
    strings,
)

# MeCab gives up on very long input, and slows down long before that.
_LONGEST = 2000
_CHARACTERS_AT_ONCE = 60_000
_BREAKS = SPACES.replace(" ", "").replace("\u3000", "")
_PIECE = re.compile(
    rf"([^{_BREAKS}]{{1,{_LONGEST}}}+(?![^{_BREAKS}])"
    rf"|[^{_BREAKS}]{{1,{_LONGEST}}}[。！？]"
    rf"|[^{_BREAKS}]{{1,{_LONGEST}}}[、 \u3000]"
    rf"|[^{_BREAKS}]{{0,{_LONGEST}}})([{_BREAKS}]*)"
)
_RARE_BREAKS = _BREAKS.replace("\n", "").replace("\r", "")
_IS_SPACE = np.isin(np.arange(ord(max(SPACES)) + 2), list(map(ord, SPACES)))


def segment(texts: Sequence[str]) -> Tokens:
    """Split texts, none of which starts with white space."""
    texts = [compose_kana(text) for text in texts]
    lines, line_ids = _output([piece for text in texts for piece in _pieces(text)])
    cells = pc.split_pattern(pc.if_else(pc.equal(lines, "EOS"), "\t", lines), "\t", max_splits=1)
    words = pc.utf8_trim(pc.list_element(cells, 0), SPACES)

    # MeCab leaves out some white space and nothing else, so the rest lines up with the text.
    sizes = as_numpy(pc.utf8_length(words)) - as_numpy(pc.count_substring(words, "\u3000"))
    line_ids = line_ids[gather(sizes > 0, line_ids)]
    edges = edges_of(gather(sizes, line_ids))
    solid_edges, spaces, space_ids = _spaces(texts, edges[1:])

    lexicon = with_spelling_attributes(ipadic_table(words, pc.list_element(cells, 1)))
    token_types, stream = with_spaces(lexicon, line_ids, spaces, space_ids)
    return Tokens(token_types, stream, np.searchsorted(edges, solid_edges))


def _pieces(text: str) -> Iterator[str]:
    """What MeCab is given, one at a time: lines, or parts of those that are long."""
    plain = not any(space in text for space in _RARE_BREAKS)
    for line in text.replace("\r", "\n").split("\n"):
        if plain and len(line) <= _LONGEST:
            if line:
                yield line
        else:
            yield from (piece for piece, _ in _PIECE.findall(line))


def _output(pieces: list[str]) -> tuple[pa.Array, Ints]:
    """The distinct lines that MeCab writes, and their order."""
    runs = [encode(cut_lines(run)) for run in _output_runs(pieces or [""])]
    distinct, numbers = encode(pa.concat_arrays([lines for lines, _ in runs]))
    firsts = edges_of([len(lines) for lines, _ in runs])
    order = [gather(numbers[first:], ids) for (_, ids), first in zip(runs, firsts, strict=False)]
    return pc.ascii_rtrim(distinct, "\n"), np.concatenate(order)


def _output_runs(pieces: list[str]) -> Iterator[bytes]:
    """MeCab's output is 20 times the size of its input, so little of it is held at once."""
    rounds = edges_of(list(map(len, pieces))) // _CHARACTERS_AT_ONCE
    for start, end in pairwise([*np.flatnonzero(changes(rounds[:-1])).tolist(), len(pieces)]):
        yield analyse(pieces[start:end])


def _spaces(texts: list[str], token_ends: Ints) -> tuple[Ints, pa.Array, Ints]:
    """The texts' edges; the distinct stretches of white space, and the one after each token.

    Edges and ends count only the characters that are not white space.
    """
    text = "".join(texts)
    codes = np.frombuffer(text.encode("utf-32-le"), "<u4")
    blanks = np.flatnonzero(_IS_SPACE.take(codes, mode="clip"))
    places = blanks - np.arange(len(blanks))
    firsts = np.flatnonzero(changes(places))
    # White space inside a token is part of its word.
    tokens = np.searchsorted(token_ends, places[firsts])
    follows = token_ends[tokens] == places[firsts]
    starts, lengths = blanks[firsts][follows], np.diff(firsts, append=len(blanks))[follows]
    gaps = (text[i : i + n] for i, n in zip(starts.tolist(), lengths.tolist(), strict=True))
    spaces, numbers = encode(strings(["", *gaps]))
    rows = np.zeros(len(token_ends), np.int32)
    rows[tokens[follows]] = numbers[1:]
    text_edges = edges_of(list(map(len, texts)))
    return text_edges - np.searchsorted(blanks, text_edges), spaces, rows


def last_piece_start(text: str) -> int:
    """A place near the end of a long line where MeCab starts afresh, however the line goes on."""
    starts = [piece.start() for piece in _PIECE.finditer(text)]
    settled = (start for start in reversed(starts) if start + _LONGEST < len(text))
    return next((start for start in settled if text[start] not in SPACES), 0)


def morphemes(text: str) -> list[tuple[str, dict[str, str | None]]]:
    """Split a short stretch without white space: each surface form and its attributes."""
    analysed = []
    for piece in _pieces(compose_kana(text)):
        for line in analyse([piece]).decode().split("\n")[:-2]:
            surface, features = line.split("\t", 1)
            values = attributes(surface, split_features(features))
            analysed.append(
                (surface, dict(zip(ATTRIBUTES, values, strict=True), features=features))
            )
    return analysed
