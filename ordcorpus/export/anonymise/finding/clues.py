"""What the network is told of each piece.

`benchmarks/anonymising_model` fits the weights, and must be run again if the clues change.
"""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
from scipy.sparse import csr_array

from ordcorpus.export.anonymise.finding.lexicons import Entry
from ordcorpus.export.anonymise.finding.pieces import CASELESS, LOWER, TITLE, UPPER, Pieces
from ordcorpus.export.anonymise.finding.tagging import tags_in_context
from ordcorpus.util.arrays import Ints, Mask, edges_of, encode, strings

_CASES = {LOWER: "lower", TITLE: "title", UPPER: "upper", CASELESS: "caseless"}


class Clues(NamedTuple):
    names: pa.Array
    """Of the columns of `matrix`."""
    matrix: csr_array
    """A row for each distinct word, and then one for each distinct tag."""
    tags: Ints
    """The row of each piece's tag."""
    settings: Mask
    """A row for each piece."""


def clues_of(pieces: Pieces) -> Clues:
    tag_clues, tags = tags_in_context(pieces)
    lists = [*map(_word_clues, pieces.words, pieces.tags, pieces.entries), *tag_clues]
    names, numbers = encode(strings([clue for listed in lists for clue in listed]))
    matrix = csr_array(
        (np.ones(len(numbers), np.float32), numbers, edges_of(list(map(len, lists))))
    )
    settings = np.column_stack(list(_settings(pieces).values()))
    return Clues(names, matrix, len(pieces.words) + tags, settings)


def _word_clues(word: str, tag: str, entry: Entry) -> list[str]:
    lower, is_short = word.lower(), len(word) < 3
    if "japanese" in entry.classes:
        parts = [f"part-first={word[0]}", f"part-last={word[-1]}"]
        parts += [f"part={letter}" for letter in word if not entry.is_common]
    else:
        parts = [f"part-last={lower[-size:]}" for size in (1, 2, 3, 4) if size < len(lower)]
        parts += [f"part-first={lower[:2]}", f"part-length={min(len(word), 10)}"]
    if not entry.is_known:
        parts += [f"part={lower[start : start + 3]}" for start in range(min(len(word) - 2, 20))]
    return [
        *entry.classes,
        f"word={entry.headword}",
        *parts,
        *([f"letters={len(word)}"] if is_short and word.isalpha() else []),
        *(["possessive"] if tag == "'s" else []),
        *(["inner-capital"] if not word.isupper() and word[1:] != lower[1:] else []),
    ]


def _settings(pieces: Pieces) -> dict[str, np.ndarray]:
    """Clues from the way a piece is written, and from its text and its document."""
    capitals, first, lower = pieces.are_capitalised, pieces.are_first, pieces.cases == LOWER
    cased = capitals | lower
    # Transcribers often start a sentence in lower case, and then a capital there tells as much.
    opening = np.diff(pieces.texts, prepend=-1) > 0
    first = first & (pieces.share(pieces.documents, lower, cased & opening) < 0.6)
    in_text = pieces.share(pieces.texts, capitals, cased & ~first)
    touches = np.append(False, pieces.starts[1:] == pieces.ends[:-1])
    return {
        **{name: pieces.cases == case for case, name in _CASES.items()},
        "first-capital": capitals & first,
        "inside-capital": capitals & ~first,
        "touches": touches,
        "opens": opening,
        "closes": np.roll(opening, -1),
        "here-no-capitals": cased & (pieces.share(pieces.texts, capitals, cased) == 0),
        "here-headline": cased & (in_text > 0.6),
        "here-caseless": cased & (pieces.share(pieces.documents, capitals, cased) < 0.004),
        "here-also-lower": capitals & (np.bincount(pieces.forms, lower)[pieces.forms] > 0),
        "here-also-inside": (first | lower)
        & (np.bincount(pieces.forms, capitals & ~first)[pieces.forms] > 0),
    }
