"""Features that are no counts: a text's lengths, motifs and richness of vocabulary."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import numpy as np

from ordcorpus.language.syllables import UNMEASURED
from ordcorpus.laws.corpus_ruler import CorpusRuler
from ordcorpus.laws.motif_attributes import attributes
from ordcorpus.laws.motifs import valued
from ordcorpus.laws.ruler import Language
from ordcorpus.laws.texts import Texts
from ordcorpus.model.arrays import Floats, Ints, edges_of
from ordcorpus.stats import richness
from ordcorpus.stats.lengths import length_parameters, ratio
from ordcorpus.stats.motifs import Motifs, frequencies_in_texts
from ordcorpus.stylometry.rows import Share
from ordcorpus.stylometry.words import Words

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

    def __init__(self, words: Words, lang: str | None, notes: list[str]) -> None:
        self._words, self._rows, self._lang, self._notes = words, words.rows, lang, notes

    def of(self, names: Sequence[str]) -> dict[str, Floats]:
        makers = (self._lengths, self._word_lengths, self._motifs, self._richness)
        found: dict[str, Floats] = {}
        for group, make in zip(GROUPS.values(), makers, strict=True):
            if wanted := [name for name in names if name in group]:
                found |= make(wanted)
        return {name: found[name] for name in names}

    def _lengths(self, _: list[str]) -> dict[str, Floats]:
        rows = self._rows
        means = ratio(rows.letters, rows.words), ratio(rows.words, rows.sentences)
        return dict(zip(GROUPS["lengths"], means, strict=True))

    def _word_lengths(self, names: list[str]) -> dict[str, Floats]:
        found = (length_parameters(own[own > 0]) for own in self._syllables)
        return _columns(names, [{name: own[name].item() for name in names} for own in found])

    def _motifs(self, names: list[str]) -> dict[str, Floats]:
        tokens, syllables = np.concatenate(self._tokens), np.concatenate(self._syllables)
        texts, spoken = _owners(self._tokens), _owners(self._syllables)
        places, breaks = valued(syllables, spoken, 1)
        found = attributes(
            Motifs.of(syllables[places], spoken[places], breaks),
            Motifs.of(frequencies_in_texts(tokens, texts), texts),
            Motifs.of(np.bincount(tokens)[tokens], texts),
            len(self._tokens),
            fitted=any(name in _FITTED for name in names),
        )
        is_filled = np.bincount(texts, minlength=len(self._tokens)) > 0
        return {name: np.where(is_filled, found[name], np.nan) for name in names}

    def _richness(self, names: list[str]) -> dict[str, Floats]:
        def measured(tokens: Ints) -> dict[str, float]:
            frequencies = np.unique(tokens, return_counts=True)[1]
            return {
                name: _OF_TOKENS[name](tokens)
                if name in _OF_TOKENS
                else _OF_FREQUENCIES[name](frequencies)
                for name in names
            }

        return _columns(names, [measured(own) if len(own) else {} for own in self._tokens])

    @cached_property
    def _tokens(self) -> list[Ints]:
        return self._words.sequences()

    @cached_property
    def _syllables(self) -> list[Ints]:
        """The length of each row's tokens, or less than 1 for those that have none."""
        texts = Texts(self._rows.selection, None)
        ruler = CorpusRuler(texts, "syllables", Language(self._lang))

        def pieces(share: Share) -> list[Ints]:
            lengths = ruler.tokens(share.scope.segment, share.regions)
            return np.split(lengths, edges_of(share.regions.lengths)[1:])[:-1]

        found = [np.concatenate(own) for own in self._rows.in_reading_order(pieces)]
        unknown = sum(int(np.count_nonzero(own == UNMEASURED)) for own in found)
        self._notes += ruler.notes(texts, unknown, int(self._rows.words.sum()) - unknown)
        return found


def _owners(rows: list[Ints]) -> Ints:
    return np.repeat(np.arange(len(rows), dtype=np.int32), [len(own) for own in rows])


def _columns(names: list[str], rows: Sequence[Mapping[str, float]]) -> dict[str, Floats]:
    return {name: np.array([row.get(name, np.nan) for row in rows]) for name in names}
