"""Japanese text to tokens, by MeCab with IPAdic."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.language.mecab_features import ATTRIBUTES, attributes, ipadic_table, split_features
from ordcorpus.language.tokeniser import Tokens, with_spaces
from ordcorpus.language.words import SPACES, compose_kana, with_spelling_attributes
from ordcorpus.model.arrays import (
    Ints,
    as_numpy,
    changes,
    cut_text,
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
# Each token with the spaces before it, and its features.
_FORMAT = r'"%M\\t%H\\n"'
_END = r'"\\tEOS"'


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
    lines, line_ids = _output([piece for piece, _ in pieces])
    cells = pc.split_pattern(lines, "\t", max_splits=1)
    surfaces, features = pc.list_element(cells, 0), pc.list_element(cells, 1)
    words = pc.utf8_trim(surfaces, SPACES)
    lengths, to_word_end, sizes = (
        as_numpy(pc.utf8_length(column))
        for column in (surfaces, pc.utf8_rtrim(surfaces, SPACES), words)
    )

    # Each line covers some of the text, and an EOS all that is left before the next piece.
    covered = gather(lengths, line_ids).copy()
    piece_ends = np.flatnonzero(covered == 0)
    by_tokens = np.add.reduceat(covered, np.append(0, piece_ends[:-1] + 1))
    covered[piece_ends] = [len(piece) + len(space) for piece, space in pieces] - by_tokens
    kept = gather(sizes > 0, line_ids)
    line_ids = line_ids[kept]
    ends = np.cumsum(covered, dtype=np.int32)[kept] - gather(lengths - to_word_end, line_ids)
    starts = ends - gather(sizes, line_ids)

    lexicon = with_spelling_attributes(ipadic_table(words, features))
    entries, stream = with_spaces(lexicon, line_ids, *_spaces("".join(texts), starts, ends))
    return Tokens(entries, stream, np.searchsorted(starts, edges_of(list(map(len, texts)))))


def _output(pieces: list[str]) -> tuple[pa.Array, Ints]:
    """The distinct lines that MeCab writes, and their order."""
    runs = [encode(_utf16_lines(run)) for run in _output_runs(pieces)]
    distinct, numbers = encode(pa.concat_arrays([lines for lines, _ in runs]))
    firsts = edges_of([len(lines) for lines, _ in runs])
    order = [gather(numbers[first:], ids) for (_, ids), first in zip(runs, firsts, strict=False)]
    text = b"".join(distinct.to_pylist()).decode("utf-16-le")
    return pc.split_pattern(strings([text[:-1]]), "\n").flatten(), np.concatenate(order)


def _output_runs(pieces: list[str]) -> Iterator[str]:
    """MeCab's output is 20 times the size of its input, so little of it is held at once."""
    parse = _tagger().parse
    rounds = edges_of(list(map(len, pieces))) // _CHARACTERS_AT_ONCE
    for start, end in pairwise([*np.flatnonzero(changes(rounds[:-1])).tolist(), len(pieces)]):
        yield "\n".join([*map(parse, pieces[start:end]), ""])


def _utf16_lines(text: str) -> pa.Array:
    """Python holds Japanese text much as UTF-16, and takes far longer to make UTF-8 of it."""
    data = text.encode("utf-16-le")
    edges = np.append(0, 2 * np.flatnonzero(np.frombuffer(data, "<u2") == ord("\n")) + 2)
    return cut_text(data, edges).view(pa.binary())


def _spaces(text: str, starts: Ints, ends: Ints) -> tuple[pa.Array, Ints]:
    """The distinct stretches of white space, and the one after each token. Few tokens have any."""
    next_starts = np.append(starts[1:], np.int32(len(text)))[: len(starts)]
    spaced = np.flatnonzero(ends < next_starts)
    edges = zip(ends[spaced].tolist(), next_starts[spaced].tolist(), strict=True)
    spaces, numbers = encode(strings(["", *(text[start:end] for start, end in edges)]))
    rows = np.zeros(len(starts), np.int32)
    rows[spaced] = numbers[1:]
    return spaces, rows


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
            surface, features = line.split("\t", 1)
            values = attributes(surface, split_features(features))
            found.append((surface, dict(zip(ATTRIBUTES, values, strict=True), features=features)))
    return found
