"""The size of constituents against the size of what they make up."""

from typing import Annotated, Any

import numpy as np

from ordcorpus.analyses.counting.grouped_tokens import GroupedRegions, GroupedTokens
from ordcorpus.analyses.framework.definition import (
    Help,
    MinFrequency,
    Per,
    TableKind,
    Topic,
    analysis,
)
from ordcorpus.analyses.laws.corpus_word_length import NOT_A_WORD, CorpusWordMeasurer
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
from ordcorpus.search.spans.stretches import TokenRanges
from ordcorpus.search.subcorpus import Scope, Subcorpus
from ordcorpus.util.arrays import NO_INTS, Floats, Ints
from ordcorpus.util.tally import Tally, added, group_numbers, tally

_Sums = tuple[Ints, Ints, Ints, Floats]
"""By group and number of constituents: how many constructs there are, and their total size."""

_MICROSECONDS = 1e6
_RANKS = {"words": 2, "syllables": 1}


@analysis(topic=Topic.LAWS, gives=TableKind.NUMBERS, title="Menzerath's law")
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
    of_words = plain_unit(construct) == "words"
    constituent = constituent or ("syllables" if of_words else "words")
    unit = unit or {"words": "syllables"}.get(plain_unit(constituent) or "", "letters")
    parts, small = plain_unit(constituent), plain_unit(unit)
    if parts == "seconds" or (
        parts and small and (parts == small or _RANKS.get(small, 0) > _RANKS.get(parts, 0))
    ):
        raise UsageError(f"{constituent} cannot be measured in {unit}; name a smaller unit")
    if of_words:
        if parts not in WORD_UNITS or small not in (*WORD_UNITS, "seconds"):
            raise UsageError(
                f"a word has {', '.join(WORD_UNITS)} and seconds. For the annotations inside it, "
                "name the tier of words as the construct, such as <words>."
            )
        measurer = CorpusWordMeasurer(texts, parts or "", language)
        inner = None if small == "seconds" else CorpusWordMeasurer(texts, small or "", language)
        sums, notes = _in_words(texts, measurer, inner, tokens=tokens or inner is None)
        provenance = measurer.provenance()
    else:
        sizes = UnitSizes(texts, language, vowelless)
        sums, notes = _in_stretches(texts, construct, constituent, unit, sizes)
        provenance = sizes.provenance
    groups, lengths, counts, totals = _summed(*sums)
    if notes and not len(counts):
        raise UsageError(join_messages(" ", [f"no {construct} can be measured in {unit}.", *notes]))
    kept = counts >= min_frequency
    columns = {"length": lengths, "mean_size": totals / (lengths * counts), "frequency": counts}
    return PointsTable(
        texts.table(groups[kept], {name: column[kept] for name, column in columns.items()}),
        provenance={"constituent": constituent, "unit": unit, **provenance},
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


def _in_words(
    texts: GroupedTokens,
    measurer: CorpusWordMeasurer,
    inner: CorpusWordMeasurer | None,
    *,
    tokens: bool,
) -> tuple[_Sums, tuple[str, ...]]:
    """Without an `inner` measurer, words are measured in seconds."""

    def partial(piece: GroupedRegions) -> Tally:
        lengths = measurer.tokens(piece.segment, piece.regions)
        if inner:
            sizes = inner.tokens(piece.segment, piece.regions)
        else:
            at = piece.regions.positions()
            times = seconds(TokenRanges(piece.segment, starts=at, ends=at + 1)) * _MICROSECONDS
            sizes = np.rint(np.nan_to_num(times)).astype(np.int64)
        keys = [piece.spread(piece.groups), np.maximum(sizes, 0), lengths - NOT_A_WORD]
        counted = tally(keys if tokens else [*keys, texts.form_ranks(piece, "lc")])
        counted.keys[2][:] += NOT_A_WORD
        return counted[counted.keys[2] != NOT_A_WORD]

    words, notes = measured(texts, measurer, added(texts.map(partial), 3 if tokens else 4), 1)
    notes = tuple(
        edited(note, lambda text: text.replace("Joined to their neighbours", "Left out"))
        for note in notes
    )
    unsized = int(words.counts[words.keys[1] == 0].sum())
    words = words[words.keys[1] > 0]
    groups, sizes, lengths = words.keys[:3]
    counts = words.counts if tokens else np.ones(len(words), np.int64)
    totals = sizes * counts / (1 if inner else _MICROSECONDS)
    return (groups, lengths, counts, totals), notes + _unsized(
        unsized, inner.unit if inner else "seconds"
    )


def _in_stretches(
    texts: GroupedTokens, construct: str, constituent: str, unit: str, sizes: UnitSizes
) -> tuple[_Sums, tuple[str, ...]]:
    units, size = MeasuredUnits(texts, construct), sizes.of(unit)
    parts = None if plain_unit(constituent) else stretches_named(texts.subcorpus, constituent)
    number = sizes.of(constituent)

    def partial(scope: Scope) -> tuple[_Sums, int]:
        constructs, groups, _ = units.in_scope(scope)
        if parts is None:
            lengths, totals = number(scope, constructs), size(scope, constructs)
        else:
            constituents = parts.stretches(scope)
            lengths, totals = inside(constructs, constituents, size(scope, constituents))
        known = (lengths > 0) & (totals > 0)
        ones = np.ones(known.sum(), np.int64)
        sums = _summed(groups[known], lengths[known].astype(np.int64), ones, totals[known])
        return sums, int(np.count_nonzero(~known & (lengths != 0)))

    shares = list(texts.subcorpus.map(partial))
    columns: list[Any] = [
        np.concatenate([NO_INTS, *(sums[n] for sums, _ in shares)]) for n in range(4)
    ]
    groups, lengths, counts, totals = columns
    return (groups, lengths, counts, totals), _unsized(sum(odd for _, odd in shares), unit)


def _unsized(number: int, unit: str) -> tuple[str, ...]:
    return (f"Left out: {number:,} whose size in {unit} is not known.",) if number else ()
