"""How long words and sentences are."""

from typing import Annotated

import numpy as np

from ordcorpus.analyses.counting.grouped_tokens import GroupedRegions, GroupedTokens
from ordcorpus.analyses.framework.definition import Help, Per, TableKind, Topic, analysis
from ordcorpus.analyses.laws.corpus_word_length import NOT_A_WORD, CorpusWordMeasurer
from ordcorpus.analyses.laws.distributions import length_summaries, length_table
from ordcorpus.analyses.laws.genre_map import GenreMap
from ordcorpus.analyses.laws.length_hits import UNITS_OF_A_LENGTH, WORDS_OF_A_LENGTH
from ordcorpus.analyses.laws.points import PointsTable
from ordcorpus.analyses.laws.units import MeasuredUnits, UnitSizes, plain_unit
from ordcorpus.analyses.laws.word_length import (
    Lang,
    LanguageOptions,
    LanguageVariant,
    OwnRules,
    SpellingsOption,
    Unit,
    Vowelless,
    shortest,
)
from ordcorpus.errors import UsageError, counted
from ordcorpus.language.syllables import UNMEASURED
from ordcorpus.results.column_text import SHEET_ROWS
from ordcorpus.search.matches import Matches
from ordcorpus.search.subcorpus import Scope, Subcorpus
from ordcorpus.util.arrays import Ints, changes
from ordcorpus.util.tally import Packing, Tally, added, tally


def count_word_lengths(
    texts: GroupedTokens, measurer: CorpusWordMeasurer, forms: str | None = None
) -> Tally:
    """Words by group, document, length and, if it is named, the rank of an attribute's value."""

    def partial(piece: GroupedRegions) -> Tally:
        keys = [piece.token_texts(), measurer.tokens(piece.segment, piece.regions) - NOT_A_WORD]
        keys += [texts.form_ranks(piece, forms)] if forms else []
        packing = Packing(max(int(key.max(initial=0)) for key in keys) + 1, len(keys))
        counts = tally(packing.pack(keys))
        counts = counts[packing.unpack(counts.keys)[1] > 0]
        owners, lengths, *ranks = packing.unpack(counts.keys)
        return Tally(
            [*piece.owners(owners), lengths + NOT_A_WORD, *ranks], counts.counts, counts.examples
        )

    return added(texts.map(partial), 4 if forms else 3)


def measured(
    texts: GroupedTokens, measurer: CorpusWordMeasurer, counts: Tally, least: int
) -> tuple[Tally, tuple[str, ...]]:
    """The words that count, and notes on the others."""
    lengths = counts.keys[2]
    odd, empty, rest = (
        int(counts.counts[mask].sum())
        for mask in (lengths == UNMEASURED, lengths == 0, lengths > 0)
    )
    joined = f"Joined to their neighbours: {counted(empty, 'word')} without a syllable."
    notes = measurer.notes(texts, odd, empty + rest)
    return counts[lengths >= least], (*notes, joined) if least and empty else notes


@analysis(topic=Topic.LAWS, gives=TableKind.NUMBERS, drilldown=WORDS_OF_A_LENGTH)
def word_lengths(
    subject: Subcorpus | Matches,
    *,
    unit: Unit = "syllables",
    per: Per = None,
    by: Annotated[str, Help("The attribute to measure: word or lemma.")] = "word",
    types: Annotated[bool, Help("Count each distinct word once.")] = False,
    vowelless: Vowelless = "join",
    lang: Lang = None,
    variant: LanguageVariant = None,
    rules: OwnRules = None,
    spellings: SpellingsOption = None,
) -> PointsTable:
    """Count the words of each length, and give m1, m2, d, p4 and p5 in side tables.

    Example:
        >>> lengths = corpus.where(language="ru").word_lengths(unit="syllables")
        >>> {row["length"]: row["frequency"] for row in lengths.head(3)}
        {1: 1107, 2: 604, 3: 264}
    """
    texts = GroupedTokens(subject, per)
    measurer = CorpusWordMeasurer(texts, unit, LanguageOptions(lang, variant, rules, spellings), by)
    forms = ("lc" if by == "word" else by) if types else None
    counts, notes = measured(
        texts, measurer, count_word_lengths(texts, measurer, forms), shortest(vowelless)
    )
    noun = "types" if types else "words"
    in_texts = tally(counts.keys[:3]) if types else counts
    if types:
        groups, _, lengths, _ = counts.keys
        tables = length_summaries(texts, in_texts, noun)
        # A word of several texts is still one type of their group.
        groups, lengths, _ = tally([groups, lengths, counts.keys[3]]).keys
        counts = tally([groups, np.zeros_like(groups), lengths])
        tables["summary"] = length_summaries(texts, counts, noun)["summary"]
    else:
        tables = length_summaries(texts, counts, noun)
    groups, documents, lengths = in_texts.keys
    by_length = {"length": lengths, "frequency": in_texts.counts}
    # A longer table would keep the whole result from being saved as a workbook.
    if len(groups) <= SHEET_ROWS:
        tables["text_lengths"] = texts.table(groups, texts.named(documents) | by_length)
    genre_map = GenreMap(tables["texts"], tables["means"], unit)
    return PointsTable(
        length_table(texts, counts.keys[0], counts.keys[2], counts.counts),
        tables,
        measurer.provenance(),
        notes,
        x="length",
        y="share" if per else "frequency",
        x_label=f"{unit} per word",
        y_label=f"share of the {noun}" if per else noun,
        side_drawings={"texts": genre_map, "means": genre_map},
    )


def count_unit_lengths(texts: GroupedTokens, of: str, unit: str, sizes: UnitSizes) -> Tally:
    """Sentences or the like, by group, document and length. One that is not known has -1."""
    units, size = MeasuredUnits(texts, of), sizes.of(unit)

    def partial(scope: Scope) -> Tally:
        stretches, groups, documents = units.in_scope(scope)
        lengths = np.nan_to_num(size(scope, stretches), nan=UNMEASURED).astype(np.int64)
        return tally([groups, documents, lengths])

    counts = added(list(texts.subcorpus.map(partial)), 3)
    return counts[counts.keys[2] != 0]


@analysis(topic=Topic.LAWS, gives=TableKind.NUMBERS, drilldown=UNITS_OF_A_LENGTH)
def sentence_lengths(
    subject: Subcorpus | Matches,
    *,
    unit: Annotated[str, Help("words, syllables, letters, ..., or a structure or tier.")] = "words",
    of: Annotated[str, Help("Measure turns, or another structure or tier, instead.")] = "sentence",
    per: Per = None,
    vowelless: Vowelless = "keep",
    lang: Lang = None,
    variant: LanguageVariant = None,
    rules: OwnRules = None,
    spellings: SpellingsOption = None,
) -> PointsTable:
    """Count the sentences of each length. With a query, those that hold a hit.

    Example:
        >>> lengths = corpus.where(document="soup").sentence_lengths()
        >>> sum(row["frequency"] for row in lengths)
        15
    """
    if plain_unit(unit) == "seconds":
        raise UsageError("lengths are whole numbers; for seconds, use durations or timing")
    texts = GroupedTokens(subject, per)
    sizes = UnitSizes(texts, LanguageOptions(lang, variant, rules, spellings), vowelless)
    counts = count_unit_lengths(texts, of, unit, sizes)
    odd = counts.keys[2] == UNMEASURED
    note = f"Left out: {counts.counts[odd].sum():,} with a word whose {unit} are not known."
    counts = counts[~odd]
    return PointsTable(
        length_table(texts, counts.keys[0], counts.keys[2], counts.counts),
        length_summaries(texts, counts, "count"),
        sizes.provenance,
        (note,) if odd.any() else (),
        x="length",
        y="share" if per else "frequency",
        x_label=f"{unit} per {of}",
    )


def by_text(counts: Tally) -> tuple[Ints, Ints, Ints, Ints]:
    """Each text's group and document, how many lengths it has, and their sum."""
    groups, documents, lengths = counts.keys
    firsts = np.flatnonzero(changes(groups) | changes(documents))
    numbers, sums = (
        np.add.reduceat(values, firsts) for values in (counts.counts, counts.counts * lengths)
    )
    return groups[firsts], documents[firsts], numbers, sums
