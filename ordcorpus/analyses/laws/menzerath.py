"""The size of constituents against the size of what they make up."""

from typing import Annotated, Any

import numpy as np

from ordcorpus.analyses.counting.grouped_tokens import GroupedRegions, GroupedTokens
from ordcorpus.analyses.counting.token_hits import first_tokens, tokens_counted
from ordcorpus.analyses.framework.definition import (
    Help,
    MinFrequency,
    Per,
    TableKind,
    Topic,
    analysis,
)
from ordcorpus.analyses.framework.drilldown import Drilldown, RowKey
from ordcorpus.analyses.laws.corpus_word_length import NOT_A_WORD, CorpusWordMeasurer
from ordcorpus.analyses.laws.length_hits import describe_length
from ordcorpus.analyses.laws.lengths import measured
from ordcorpus.analyses.laws.points import PointsTable
from ordcorpus.analyses.laws.units import (
    MeasuredUnits,
    UnitSizes,
    inside,
    plain_unit,
    seconds,
    stretches_named,
)
from ordcorpus.analyses.laws.word_length import (
    WORD_UNITS,
    Lang,
    LanguageOptions,
    LanguageVariant,
    OwnRules,
    SpellingsOption,
    Vowelless,
)
from ordcorpus.errors import UsageError
from ordcorpus.messages import edited, join_messages
from ordcorpus.search.matches import Matches
from ordcorpus.search.spans.stretches import Stretches, TokenRanges
from ordcorpus.search.subcorpus import Scope, Subcorpus
from ordcorpus.util.arrays import NO_INTS, Floats, Ints, Mask
from ordcorpus.util.tally import Tally, added, group_numbers, tally

_Sums = tuple[Ints, Ints, Ints, Floats]
"""By group and number of constituents: how many constructs there are, and their total size."""

_MICROSECONDS = 1e6
_RANKS = {"words": 2, "syllables": 1}


class _Words:
    """Words as constructs. Those that are measured in seconds always count as tokens."""

    def __init__(
        self, texts: GroupedTokens, parts: str, unit: str, language: LanguageOptions, tokens: bool
    ) -> None:
        self._texts, self._unit = texts, unit
        self._measurer = CorpusWordMeasurer(texts, parts, language)
        self._inner = None if unit == "seconds" else CorpusWordMeasurer(texts, unit, language)
        self._tokens = tokens or self._inner is None
        self.provenance = self._measurer.provenance()

    def _measures(self, piece: GroupedRegions) -> tuple[Ints, Ints]:
        """Each token's number of constituents, and its size, or 0 if that is not known."""
        lengths = self._measurer.tokens(piece.segment, piece.regions)
        if self._inner:
            return lengths, np.maximum(self._inner.tokens(piece.segment, piece.regions), 0)
        at = piece.regions.positions()
        times = seconds(TokenRanges(piece.segment, starts=at, ends=at + 1)) * _MICROSECONDS
        return lengths, np.rint(np.nan_to_num(times)).astype(np.int64)

    def sums(self) -> tuple[_Sums, tuple[str, ...]]:
        texts, tokens = self._texts, self._tokens

        def partial(piece: GroupedRegions) -> Tally:
            lengths, sizes = self._measures(piece)
            keys = [piece.spread(piece.groups), sizes, lengths - NOT_A_WORD]
            counted = tally(keys if tokens else [*keys, texts.form_ranks(piece, "lc")])
            counted.keys[2][:] += NOT_A_WORD
            return counted[counted.keys[2] != NOT_A_WORD]

        every = added(texts.map(partial), 3 if tokens else 4)
        words, notes = measured(texts, self._measurer, every, 1)
        notes = tuple(
            edited(note, lambda text: text.replace("Joined to their neighbours", "Left out"))
            for note in notes
        )
        unsized = int(words.counts[words.keys[1] == 0].sum())
        words = words[words.keys[1] > 0]
        groups, sizes, lengths = words.keys[:3]
        counts = words.counts if tokens else np.ones(len(words), np.int64)
        totals = sizes * counts / (1 if self._inner else _MICROSECONDS)
        return (groups, lengths, counts, totals), notes + _unsized(unsized, self._unit)

    def of_row(self, row: RowKey) -> Matches:
        texts, length = self._texts, row.number("length")

        def types(piece: GroupedRegions) -> tuple[Mask, list[Ints]]:
            lengths, sizes = self._measures(piece)
            return (lengths == length) & (sizes > 0), [sizes, texts.form_ranks(piece, "lc")]

        name = f"words of length {length}"
        if self._tokens:
            return tokens_counted(texts, row, name, lambda piece: types(piece)[0])
        return first_tokens(texts, row, name, types)


class _Stretches:
    """Sentences, other structures or annotations as constructs."""

    def __init__(
        self, texts: GroupedTokens, construct: str, constituent: str, unit: str, sizes: UnitSizes
    ) -> None:
        self._subcorpus, self._unit = texts.subcorpus, unit
        self._units, self._size = MeasuredUnits(texts, construct), sizes.of(unit)
        is_plain = plain_unit(constituent)
        self._parts = None if is_plain else stretches_named(texts.subcorpus, constituent)
        self._number = sizes.of(constituent)
        self.provenance = sizes.provenance

    def _measures(self, scope: Scope, constructs: Stretches) -> Floats:
        """Two rows: each one's number of constituents, and its size."""
        if self._parts is None:
            return np.array([self._number(scope, constructs), self._size(scope, constructs)])
        constituents = self._parts.stretches(scope)
        return inside(constructs, constituents, self._size(scope, constituents))

    def sums(self) -> tuple[_Sums, tuple[str, ...]]:
        def partial(scope: Scope) -> tuple[_Sums, int]:
            constructs, groups, _ = self._units.in_scope(scope)
            lengths, totals = self._measures(scope, constructs)
            known = (lengths > 0) & (totals > 0)
            ones = np.ones(known.sum(), np.int64)
            sums = _summed(groups[known], lengths[known].astype(np.int64), ones, totals[known])
            return sums, int(np.count_nonzero(~known & (lengths != 0)))

        shares = list(self._subcorpus.map(partial))
        columns: list[Any] = [
            np.concatenate([NO_INTS, *(sums[n] for sums, _ in shares)]) for n in range(4)
        ]
        groups, lengths, counts, totals = columns
        unsized = sum(odd for _, odd in shares)
        return (groups, lengths, counts, totals), _unsized(unsized, self._unit)

    def of_row(self, row: RowKey) -> Matches:
        def fits(scope: Scope, constructs: Stretches) -> Mask:
            lengths, totals = self._measures(scope, constructs)
            return (lengths == row.number("length")) & (totals > 0)

        return self._units.of_row(row, fits)


def _checked_units(construct: str, constituent: str | None, unit: str | None) -> tuple[str, str]:
    """The constituent and the unit, as given or by default."""
    of_words = plain_unit(construct) == "words"
    constituent = constituent or ("syllables" if of_words else "words")
    unit = unit or {"words": "syllables"}.get(plain_unit(constituent) or "", "letters")
    parts, small = plain_unit(constituent), plain_unit(unit)
    if parts == "seconds" or (
        parts and small and (parts == small or _RANKS.get(small, 0) > _RANKS.get(parts, 0))
    ):
        raise UsageError(f"{constituent} cannot be measured in {unit}; name a smaller unit")
    if of_words and (parts not in WORD_UNITS or small not in (*WORD_UNITS, "seconds")):
        raise UsageError(
            f"a word has {', '.join(WORD_UNITS)} and seconds. For the annotations inside it, "
            "name the tier of words as the construct, such as <words>."
        )
    return constituent, unit


def _constructs(
    texts: GroupedTokens,
    construct: str,
    constituent: str,
    unit: str,
    language: LanguageOptions,
    vowelless: str,
    tokens: bool,
) -> _Words | _Stretches:
    if plain_unit(construct) == "words":
        return _Words(
            texts, plain_unit(constituent) or "", plain_unit(unit) or "", language, tokens
        )
    return _Stretches(texts, construct, constituent, unit, UnitSizes(texts, language, vowelless))


def _row_hits(
    subject: Subcorpus | Matches, row: RowKey, *, construct: str, **options: Any
) -> Matches:
    texts, language = GroupedTokens(subject, options["per"]), LanguageOptions.among(options)
    units = _checked_units(construct, options["constituent"], options["unit"])
    counting = options["vowelless"], options["tokens"]
    return _constructs(texts, construct, *units, language, *counting).of_row(row)


@analysis(
    topic=Topic.LAWS,
    gives=TableKind.NUMBERS,
    title="Menzerath's law",
    drilldown=Drilldown(_row_hits, describe_length, ("length",), group_is_first=True),
)
def menzerath(
    subject: Subcorpus | Matches,
    *,
    construct: Annotated[str, Help("word, sentence, or another structure or tier.")] = "word",
    constituent: Annotated[
        str | None, Help("What it is made of: by default syllables of a word, or else words.")
    ] = None,
    unit: Annotated[
        str | None, Help("What a constituent is measured in: letters, seconds, a tier, ...")
    ] = None,
    tokens: Annotated[bool, Help("Count every occurrence of a word, not each word once.")] = False,
    per: Per = None,
    min_frequency: MinFrequency = 1,
    vowelless: Vowelless = "keep",
    lang: Lang = None,
    variant: LanguageVariant = None,
    rules: OwnRules = None,
    spellings: SpellingsOption = None,
) -> PointsTable:
    """For each size of a construct, give the mean size of its constituents.

    Example:
        >>> sizes = corpus.where(language="ru").menzerath()
        >>> {row["length"]: round(row["mean_size"], 1) for row in sizes.head(3)}
        {1: 3.0, 2: 2.5, 3: 2.3}
    """
    texts, language = GroupedTokens(subject, per), LanguageOptions(lang, variant, rules, spellings)
    constituent, unit = _checked_units(construct, constituent, unit)
    constructs = _constructs(texts, construct, constituent, unit, language, vowelless, tokens)
    sums, notes = constructs.sums()
    groups, lengths, counts, totals = _summed(*sums)
    if notes and not len(counts):
        raise UsageError(join_messages(" ", [f"no {construct} can be measured in {unit}.", *notes]))
    kept = counts >= min_frequency
    columns = {"length": lengths, "mean_size": totals / (lengths * counts), "frequency": counts}
    return PointsTable(
        texts.table(groups[kept], {name: column[kept] for name, column in columns.items()}),
        provenance={"constituent": constituent, "unit": unit, **constructs.provenance},
        notes=notes,
        x="length",
        y="mean_size",
        x_label=f"{constituent} per {construct}",
        y_label=f"mean {unit} of each",
    )


def _summed(groups: Ints, lengths: Ints, counts: Ints, totals: Floats) -> _Sums:
    summed = tally([groups, lengths], counts)
    sums = np.bincount(group_numbers([groups, lengths]), totals, len(summed))
    return summed.keys[0], summed.keys[1], summed.counts, sums.astype(float)


def _unsized(number: int, unit: str) -> tuple[str, ...]:
    return (f"Left out: {number:,} whose size in {unit} is not known.",) if number else ()
