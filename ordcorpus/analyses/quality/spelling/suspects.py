"""A passage's error rate, with the words behind it and what they were probably meant to be."""

from functools import partial
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.counting.passage import Passage
from ordcorpus.analyses.quality.spelling.classifier import calibrated, clue_matrix
from ordcorpus.analyses.quality.spelling.features import FeatureColumns, Sources, SpellingFeatures
from ordcorpus.analyses.quality.spelling.recurring import recurrence_chances
from ordcorpus.language.words import JAPANESE_LETTERS
from ordcorpus.util.arrays import Floats, Ints, Mask, encode

_SUSPECT = 0.5
_BURST, _PAGES = 7, 3000
_MALFORMED_IN_SCANS = 0.05
_HIDDEN_IN_SCANS = 2.0
"""True to estimated errors: the geometric mean of four real scans, named in docs/quality.md."""
_UNSPACED = rf"[{JAPANESE_LETTERS}\p{{Thai}}\p{{Lao}}\p{{Khmer}}\p{{Myanmar}}]"


class ErrorEstimate(NamedTuple):
    percent: float
    is_scan: bool
    """Whether the rate was raised for the errors that a scan hides."""
    chances: Floats
    """For each token, its share in the estimated number of errors."""
    malformed: Mask
    suspects: Ints
    """The tokens that are more likely wrong than right."""
    columns: dict[str, pa.Array]
    """For each suspect: word, likely and chance."""


def is_alphabetic(passage: Passage) -> bool:
    """Where an analyser cuts the words, a wrong letter makes other words and no misspelling."""
    return 2 * passage.matches("word", _UNSPACED).sum() < passage.is_word.sum()


def judged(passage: Passage) -> ErrorEstimate:
    evidence, network = SpellingFeatures(passage), calibrated()
    clues, sources = evidence.clues()
    # Russian may write ё as е, so neither spelling is a wrong form of the other.
    plain = encode(pc.replace_substring(passage.forms, "ё", "е"))[1]
    is_variant = (sources.edited >= 0) & (plain[sources.edited] == plain)
    rows = np.flatnonzero((evidence.frequencies > 0) & ~is_variant)
    of_types = np.zeros(len(passage.forms))
    matrix, words = clue_matrix(clues, network.clues, rows), int(passage.is_word.sum())
    judge = partial(network.judge, matrix, evidence.frequencies[rows], words)
    percent, of_types[rows] = judge()
    near = np.where(clues["one_edit"], sources.edited, -1)
    if (recurring := recurrence_chances(evidence, near, of_types >= _SUSPECT)).any():
        percent, of_types[rows] = judge(recurring[rows])
    chances = of_types[passage.types] * evidence.judged
    tokens = np.flatnonzero(chances >= _SUSPECT)
    columns = {
        "word": passage.forms.take(passage.types[tokens]),
        "likely": _likely(passage, evidence, clues, sources, tokens),
        "chance": pa.array(chances[tokens]),
    }
    malformed = evidence.malformed
    factor = scan_factor(chances[passage.is_word] >= _SUSPECT, int(malformed.sum()))
    factor = 1 + (factor - 1) * _past_recognising(evidence, clues, passage.types[tokens])
    shares = chances * network.scale * factor
    return ErrorEstimate(min(percent * factor, 100), factor > 1, shares, malformed, tokens, columns)


def scan_factor(suspect: Mask, malformed: int) -> float:
    """OCR errors come in bursts, where words are unrecognisable and have lost their context.

    They are known by malformed words, and by suspects that stand together oftener than their
    density in the pages around explains.
    """
    places = np.flatnonzero(suspect)

    def pairs(least: int, most: int) -> int:
        return int(
            (places.searchsorted(places + most + 1) - places.searchsorted(places + least)).sum()
        )

    # Neighbours are left out, since they may be the pieces of one word.
    close, around = pairs(2, 1 + _BURST), pairs(2, 1 + _PAGES)
    if not close or malformed < _MALFORMED_IN_SCANS * len(places):
        return 1
    # The last words of the text have fewer words after them.
    expected = around * _BURST / (_PAGES * (1 - _PAGES / (2 * max(len(suspect), _PAGES))))
    surely = (close - 2 * close**0.5) / expected
    return float(np.interp(surely, (1.05, 1.25), (1, _HIDDEN_IN_SCANS)))


def _past_recognising(evidence: SpellingFeatures, clues: FeatureColumns, suspects: Ints) -> float:
    """How much the errors look like OCR errors: 0 if nearly all are one edit from a known word.

    Shorter words always are, and the right forms of longer ones are often not in the text.
    """
    telling = suspects[np.isin(evidence.spellings.lengths[suspects], range(4, 8))]
    near = clues["one_edit"][telling].mean() if len(telling) else 1
    return float(np.interp(near, (0.7, 0.8), (1, 0)))


def _likely(
    passage: Passage,
    evidence: SpellingFeatures,
    clues: FeatureColumns,
    sources: Sources,
    tokens: Ints,
) -> pa.Array:
    """Each token's correction: as a misspelling, split or join, whichever fits best; or null."""
    types, (wholes, odds) = passage.types[tokens], evidence.wholes

    def spelled(numbers: Ints) -> pa.Array:
        return passage.forms.take(pa.array(numbers, mask=numbers < 0))

    def clue(name: str) -> Floats:
        return clues[name][types]

    edit = np.log(evidence.frequencies[sources.edited[types]] + 1) + clue("fit")
    is_close = clue("one_edit") | (clue("two_edits") & (clue("length") > np.log1p(3)))
    support = [
        np.zeros(len(tokens)),
        np.where(is_close, edit + 3 * clue("one_edit"), -np.inf),
        np.where((wholes[tokens] >= 0) & (clue("half") >= 0.5), 12 + odds[tokens], -np.inf),
        np.where(
            clue("seen_apart") > 0, 3 + 2 * clue("seen_apart") + 2 * clue("shorter_half"), -np.inf
        ),
    ]
    halves = (spelled(half[types]) for half in (sources.first_half, sources.second_half))
    choices = [spelled(sources.edited[types]), spelled(wholes[tokens])]
    choices.append(pc.binary_join_element_wise(*halves, " "))
    return pc.choose(np.argmax(support, 0), pa.nulls(len(tokens), pa.string()), *choices)
