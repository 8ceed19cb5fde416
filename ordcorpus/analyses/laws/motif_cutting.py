"""Cutting texts into motifs of word lengths, frequencies or durations."""

from collections.abc import Callable
from typing import Annotated, Literal, NamedTuple

import numpy as np

from ordcorpus.analyses.counting.grouped_tokens import GroupedRegions, GroupedTokens
from ordcorpus.analyses.counting.items import Items
from ordcorpus.analyses.counting.listed_hits import token_ranges
from ordcorpus.analyses.framework.definition import Help
from ordcorpus.analyses.laws.corpus_word_length import NOT_A_WORD, CorpusWordMeasurer
from ordcorpus.analyses.laws.units import MeasuredUnits, seconds
from ordcorpus.analyses.laws.word_length import (
    LanguageOptions,
    shortest,
)
from ordcorpus.errors import UsageError
from ordcorpus.index.segment import Segment
from ordcorpus.language.syllables import UNMEASURED
from ordcorpus.messages import advise
from ordcorpus.search.spans.stretches import Stretches, TokenRanges
from ordcorpus.search.subcorpus import Scope
from ordcorpus.stats.lexical.motifs import Motifs, frequencies_in_texts
from ordcorpus.util.arrays import (
    Floats,
    Ints,
    Mask,
    changes,
    gather,
)

Order = Annotated[
    Literal["non_decreasing", "non_increasing"], Help("How a motif's values follow each other.")
]
MotifDirection = Annotated[
    Literal["forward", "backward"], Help("Read texts from the start or the end.")
]
MotifBoundary = Annotated[
    Literal["none", "sentence", "punctuation"], Help("Where motifs must end, besides turns.")
]


class MotifOptions(NamedTuple):
    """How sequences are cut."""

    order: str
    direction: str
    boundary: str

    def motifs(self, values: Ints, texts: Ints, breaks: Mask) -> Motifs:
        falling, backward = self.order == "non_increasing", self.direction == "backward"
        return Motifs.of(values, texts, breaks, falling=falling, backward=backward)

    def stretches(self, texts: GroupedTokens, segment: Segment) -> Ints:
        """For each token and one past the last, a number that changes at every boundary."""
        begins = np.zeros(len(segment) + 1, bool)
        begins[(segment.turns if self.boundary == "none" else segment.sentences).starts] = True
        if self.boundary == "punctuation":
            begins[1:] |= gather(~texts.index.word_types(segment), segment.stream)
        return np.cumsum(begins, dtype=np.int32)


def valued(values: Ints, stretches: Ints, least: int) -> tuple[Ints, Mask]:
    """The rows that have a value, and which of them follow a boundary or an unknown value."""
    rows = np.flatnonzero(values >= least)
    unknown = np.flatnonzero(values == UNMEASURED)
    breaks = changes(stretches.take(rows))
    following = np.searchsorted(rows, unknown)
    breaks[following[following < len(rows)]] = True
    return rows, breaks


def frequencies_of(
    texts: GroupedTokens, piece: GroupedRegions, by: str, overall: Ints | None = None
) -> Ints:
    """Each word's frequency in its text or, if they are given by rank, `overall`."""
    ranks = texts.form_ranks(piece, by)
    words = gather(texts.index.word_types(piece.segment), piece.token_types())
    if overall is None:
        frequencies = frequencies_in_texts(ranks * words, piece.token_texts())
    else:
        frequencies = gather(overall, ranks)
    return np.where(words, np.where(ranks > 0, frequencies, UNMEASURED), NOT_A_WORD)


class ValueSequence(NamedTuple):
    values: Ints
    texts: Ints
    stretches: Ints
    groups: Ints
    """Each text's."""
    spans: Callable[[Ints, Ints], Stretches]
    """The hits for runs of values, given the first and the last of each."""


class MotifCutter:
    """Cuts each scope into motifs, as the options of `motifs` say."""

    def __init__(
        self,
        texts: GroupedTokens,
        reading: MotifOptions,
        language: LanguageOptions,
        *,
        of: str,
        second: str | None,
        unit: str,
        by: str,
        tier: str | None,
        step: int,
        vowelless: str,
    ) -> None:
        if tier and of != "duration":
            raise UsageError(advise("a tier gives durations, so add {of}", of="duration"))
        self.measurer = CorpusWordMeasurer(texts, unit, language) if of == "length" else None
        self._reading, self._second = reading, second
        self._least = shortest(vowelless) if self.measurer else 0
        if tier:
            self._sequence = _on_tier(texts, tier, reading, step)
        else:
            values = _word_values(texts, of, self.measurer, by, step)
            self._sequence = _of_words(texts, values, reading)

    def in_scope(self, scope: Scope) -> tuple[ValueSequence, Ints, Motifs, Ints]:
        """The sequence, its valued rows as they are read, its motifs, and their starts there."""
        run = self._sequence(scope)
        rows, breaks = valued(run.values, run.stretches, self._least)
        cut = self._reading.motifs(run.values.take(rows), run.texts.take(rows), breaks)
        rows = rows[::-1] if self._reading.direction == "backward" else rows
        if not self._second:
            return run, rows, cut, cut.starts
        over = cut.over_lengths() if self._second == "length" else cut.over_frequencies()
        return run, rows, over, cut.starts[over.starts]


def _word_values(
    texts: GroupedTokens, of: str, measurer: CorpusWordMeasurer | None, by: str, step: int
) -> Callable[[GroupedRegions], Ints]:
    if measurer:
        return lambda piece: measurer.tokens(piece.segment, piece.regions)
    if of != "duration":
        items = Items(texts.subcorpus, by)
        overall = items.frequencies() if of == "corpus_frequency" else None
        return lambda piece: frequencies_of(texts, piece, by, overall)

    def durations(piece: GroupedRegions) -> Ints:
        segment, at = piece.segment, piece.regions.positions()
        steps = _rounded(seconds(TokenRanges(segment, starts=at, ends=at + 1)), step)
        return np.where(texts.index.word_types(segment)[segment.stream[at]], steps, NOT_A_WORD)

    return durations


def _rounded(lengths: Floats, step: int) -> Ints:
    """Halves go up, and the error of a subtraction does not decide which are halves."""
    steps = np.floor(np.round(lengths * 1000 / step, 6) + 0.5)
    return np.nan_to_num(steps * step, nan=UNMEASURED).astype(np.int64)


def _of_words(
    texts: GroupedTokens, values: Callable[[GroupedRegions], Ints], reading: MotifOptions
) -> Callable[[Scope], ValueSequence]:
    def sequence(scope: Scope) -> ValueSequence:
        piece = texts.in_scope(scope)
        stretches = reading.stretches(texts, scope.segment).take(piece.regions.positions())

        def spans(firsts: Ints, lasts: Ints) -> Stretches:
            positions = piece.regions.positions()
            return token_ranges(scope, positions[firsts], positions[lasts] + 1)

        groups = piece.groups[piece.firsts]
        return ValueSequence(values(piece), piece.token_texts(), stretches, groups, spans)

    return sequence


def _on_tier(
    texts: GroupedTokens, tier: str, reading: MotifOptions, step: int
) -> Callable[[Scope], ValueSequence]:
    units = MeasuredUnits(texts, tier)

    def sequence(scope: Scope) -> ValueSequence:
        annotations, groups, documents = units.in_scope(scope)
        order = np.lexsort((annotations.start_times, annotations.speakers, documents, groups))
        annotations, groups = annotations[order], groups[order]
        firsts = changes(groups) | changes(documents[order])
        stretches = reading.stretches(texts, scope.segment)[annotations.starts]
        stretches = np.cumsum(changes(stretches) | changes(annotations.speakers))
        values = _rounded(seconds(annotations), step)
        return ValueSequence(
            values,
            np.cumsum(firsts) - 1,
            stretches,
            groups[firsts],
            lambda first, _: annotations[first],
        )

    return sequence
