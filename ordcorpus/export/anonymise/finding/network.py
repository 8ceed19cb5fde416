"""How likely each word is to be a personal name, by a small network that sees its neighbours.

`benchmarks/anonymising_model` fits the weights, and must be run again if the clues change.
"""

from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from scipy.sparse import csr_array, hstack
from scipy.special import expit

from ordcorpus.export.anonymise.finding.lexicons import Entry
from ordcorpus.export.anonymise.finding.pieces import CASELESS, LOWER, TITLE, UPPER, Pieces
from ordcorpus.export.anonymise.finding.tagging import tags_in_context
from ordcorpus.util.arrays import Floats, Ints, as_numpy, edges_of, encode, strings

WEIGHTS = Path(__file__).with_name("weights.npz")

_REACH = 3
_BEYOND_THE_WORDS = "^(word|part|here|listed-best|guessed|addressed|level|sense|cluster|used-[gsc])"
_CASES = {LOWER: "lower", TITLE: "title", UPPER: "upper", CASELESS: "caseless"}


def candidates(pieces: Pieces) -> Ints:
    """All words but the common ones that are no one's name, and are not written like one."""
    # A Japanese name that MeCab does not know falls apart into single letters.
    is_unmarked = (pieces.cases == CASELESS) & (pieces.sizes > 1) & ~pieces.are_addressed
    is_plain = (is_unmarked | (pieces.cases == LOWER)) & pieces.are_common & ~pieces.are_listed
    return np.flatnonzero(pieces.are_words & (~is_plain | pieces.are_used_as_names))


def clue_matrix(pieces: Pieces, rows: Ints) -> tuple[csr_array, pa.Array]:
    """Which clues lie at each distance from some pieces, and a name for each column."""
    tag_clues, tags = tags_in_context(pieces)
    lists = [*map(_word_clues, pieces.words, pieces.tags, pieces.entries), ["edge"], *tag_clues]
    edge = len(pieces.words)
    clues, numbers = encode(strings([clue for listed in lists for clue in listed]))
    by_word = csr_array(
        (np.ones(len(numbers), np.float32), numbers, edges_of(list(map(len, lists))))
    )
    settings = _settings(pieces)
    by_place = np.column_stack(list(settings.values()))
    clues = pa.concat_arrays([clues, strings(list(settings))])
    blocks, names = [], []
    for distance in range(-_REACH, _REACH + 1):
        others = np.clip(rows + distance, 0, len(pieces.stream) - 1)
        inside = (others == rows + distance) & (pieces.texts[others] == pieces.texts[rows])
        words = by_word[np.where(inside, pieces.stream[others], edge)]
        words += by_word[edge + 1 + np.where(inside, tags[others], 0)]
        places = csr_array(by_place[others] & inside[:, None], dtype=np.float32)
        unseen = {0: "^$", _REACH: _BEYOND_THE_WORDS}.get(abs(distance), "^(part|here)")
        seen = np.flatnonzero(~pc.match_substring_regex(clues, unseen).to_numpy(False))
        blocks.append(hstack([words, places], format="csr")[:, seen])
        names.append(pc.binary_join_element_wise(f"{distance:+}", clues.take(seen), " "))
    return hstack(blocks, format="csr"), pa.concat_arrays(names)


def _word_clues(word: str, tag: str, entry: Entry) -> list[str]:
    lower, is_short = word.lower(), len(word) < 3
    if "japanese" in entry.classes:
        parts = [f"part-first={word[0]}", f"part-last={word[-1]}"]
    else:
        parts = [f"part-last={lower[-size:]}" for size in (1, 2, 3, 4) if size < len(lower)]
        parts += [f"part-first={lower[:2]}", f"part-length={min(len(word), 10)}"]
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
        "here-no-capitals": cased & (pieces.share(pieces.texts, capitals, cased) == 0),
        "here-headline": cased & (in_text > 0.6),
        "here-caseless": cased & (pieces.share(pieces.documents, capitals, cased) < 0.004),
        "here-also-lower": capitals & (np.bincount(pieces.forms, lower)[pieces.forms] > 0),
        "here-also-inside": (first | lower)
        & (np.bincount(pieces.forms, capitals & ~first)[pieces.forms] > 0),
    }


@cache
def _weights() -> tuple[pa.Array, dict[str, np.ndarray]]:
    with np.load(WEIGHTS) as file:
        layers = dict(file)
    layers["hidden"] = layers["hidden"].astype(np.float32) * layers["scale"]
    return strings(layers["clues"].tobytes().decode().split("\0")), layers


def likelihoods(pieces: Pieces) -> Floats:
    """From 0 to 1, for every piece."""
    likelihood = np.zeros(len(pieces.stream))
    if len(rows := candidates(pieces)):
        clues, layers = _weights()
        matrix, names = clue_matrix(pieces, rows)
        places = as_numpy(pc.index_in(names, clues).fill_null(-1))
        hidden = matrix[:, places >= 0] @ layers["hidden"][places[places >= 0]]
        scores = np.maximum(hidden + layers["hidden_bias"], 0) @ layers["output"]
        likelihood[rows] = expit(scores + layers["output_bias"])
    return likelihood
