"""Features that are no counts: a text's lengths, motifs and richness of vocabulary."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import numpy as np

from ordcorpus.analyses.counting.grouped_tokens import GroupedRegions, GroupedTokens
from ordcorpus.analyses.laws.corpus_word_length import CorpusWordMeasurer
from ordcorpus.analyses.laws.motif_attributes import attributes, blocks_of_texts
from ordcorpus.analyses.laws.motif_cutting import valued
from ordcorpus.analyses.laws.word_length import LanguageOptions
from ordcorpus.analyses.stylometry.features.words import CodedWords
from ordcorpus.language.syllables import UNMEASURED
from ordcorpus.stats.lexical import richness
from ordcorpus.stats.lexical.lengths import length_parameters, ratio
from ordcorpus.stats.lexical.motifs import Motifs, frequencies_in_texts
from ordcorpus.util.arrays import Floats, Ints, edges_of

_OF_FREQUENCIES: dict[str, Callable[[Ints], float]] = {
    "ttr": richness.type_token_ratio,
    "repeat_rate": richness.repeat_rate,
    "yules_k": richness.yules_k,
    "entropy": richness.entropy,
    "h_point": richness.h_point,
}
_OF_TOKENS: dict[str, Callable[[Ints], float]] = {"mattr": richness.mattr, "mtld": richness.mtld}
_FITTED = ("A7", "A8", "A10", "A11")

GROUPS = {
    "lengths": ("letters_per_word", "words_per_sentence"),
    "syllables": ("m1", "m2", "d", "p4", "p5"),
    "motifs": tuple(f"A{number}" for number in range(1, 12)),
    "richness": (*_OF_FREQUENCIES, *_OF_TOKENS),
}
MEASURES = tuple(name for group in GROUPS.values() for name in group)
FOLLOWING_LENGTH = ("ttr", "entropy", "h_point", *GROUPS["motifs"])


class Measures:
    """A row's value is NaN where it is too short to have one."""

    def __init__(self, words: CodedWords, lang: str | None, notes: list[str]) -> None:
        self._words, self._rows, self._lang, self._notes = words, words.rows, lang, notes

    def of(self, names: Sequence[str]) -> dict[str, Floats]:
        makers = (self._lengths, self._word_lengths, self._motifs, self._richness)
        columns: dict[str, Floats] = {}
        for group, make in zip(GROUPS.values(), makers, strict=True):
            if wanted := [name for name in names if name in group]:
                columns |= make(wanted)
        return {name: columns[name] for name in names}

    def _lengths(self, _: list[str]) -> dict[str, Floats]:
        rows = self._rows
        means = ratio(rows.letters, rows.words), ratio(rows.words, rows.sentences)
        return dict(zip(GROUPS["lengths"], means, strict=True))

    def _word_lengths(self, names: list[str]) -> dict[str, Floats]:
        parameters = (length_parameters(lengths[lengths > 0]) for lengths in self._syllables)
        return _columns(names, [{name: row[name].item() for name in names} for row in parameters])

    def _motifs(self, names: list[str]) -> dict[str, Floats]:
        overall = np.bincount(np.concatenate(self._tokens))
        fitted = any(name in _FITTED for name in names)

        def of_rows(first: int, after: int) -> dict[str, Floats]:
            tokens, texts = _end_to_end(self._tokens[first:after])
            syllables, spoken = _end_to_end(self._syllables[first:after])
            places, breaks = valued(syllables, spoken, 1)
            lengths = Motifs.of(syllables[places], spoken[places], breaks)
            in_text = Motifs.of(frequencies_in_texts(tokens, texts), texts)
            in_all = Motifs.of(overall[tokens], texts)
            return attributes(lengths, in_text, in_all, after - first, fitted=fitted)

        sizes = np.array([len(tokens) for tokens in self._tokens])
        blocks = [of_rows(first, after) for first, after in blocks_of_texts(edges_of(sizes))]
        columns = {name: np.concatenate([block[name] for block in blocks]) for name in names}
        return {name: np.where(sizes > 0, column, np.nan) for name, column in columns.items()}

    def _richness(self, names: list[str]) -> dict[str, Floats]:
        def measured(tokens: Ints) -> dict[str, float]:
            frequencies = np.unique(tokens, return_counts=True)[1]
            return {
                name: _OF_TOKENS[name](tokens)
                if name in _OF_TOKENS
                else _OF_FREQUENCIES[name](frequencies)
                for name in names
            }

        return _columns(names, [measured(tokens) if len(tokens) else {} for tokens in self._tokens])

    @cached_property
    def _tokens(self) -> list[Ints]:
        return self._words.sequences()

    @cached_property
    def _syllables(self) -> list[Ints]:
        """The length of each row's tokens, or less than 1 for those that have none."""
        texts = GroupedTokens(self._rows.subcorpus, None)
        measurer = CorpusWordMeasurer(texts, "syllables", LanguageOptions(self._lang))

        def of_regions(piece: GroupedRegions) -> list[Ints]:
            lengths = measurer.tokens(piece.segment, piece.regions)
            return np.split(lengths, edges_of(piece.regions.lengths)[1:])[:-1]

        lengths = [
            np.concatenate(row_pieces) for row_pieces in self._rows.in_reading_order(of_regions)
        ]
        unknown = sum(int(np.count_nonzero(row == UNMEASURED)) for row in lengths)
        self._notes += measurer.notes(texts, unknown, int(self._rows.words.sum()) - unknown)
        return lengths


def _end_to_end(rows: list[Ints]) -> tuple[Ints, Ints]:
    """The rows' values in one array, and the row of each."""
    owners = np.repeat(np.arange(len(rows), dtype=np.int32), [len(row) for row in rows])
    return np.concatenate(rows), owners


def _columns(names: list[str], rows: Sequence[Mapping[str, float]]) -> dict[str, Floats]:
    return {name: np.array([row.get(name, np.nan) for row in rows]) for name in names}
