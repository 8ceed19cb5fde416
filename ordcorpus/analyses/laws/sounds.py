"""How often letters and phonemes occur."""

from dataclasses import replace
from typing import Annotated, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.counting.grouped_tokens import GroupedRegions, GroupedTokens
from ordcorpus.analyses.counting.listed_hits import are_among, describe_group
from ordcorpus.analyses.framework.definition import Help, Per, TableKind, Topic, analysis
from ordcorpus.analyses.framework.drilldown import Drilldown, Options, RowKey
from ordcorpus.analyses.laws.corpus_word_length import CorpusWordMeasurer
from ordcorpus.analyses.laws.distributions import Ranked
from ordcorpus.analyses.laws.spelled_words import (
    PartialWordCounts,
    counted_parts,
    merged_shares,
    spelled_words,
    words_holding,
)
from ordcorpus.analyses.laws.units import MeasuredUnits
from ordcorpus.analyses.laws.word_length import (
    Lang,
    LanguageOptions,
    LanguageVariant,
    OwnRules,
    SpellingsOption,
)
from ordcorpus.errors import UsageError
from ordcorpus.index.vocabulary import composed_values
from ordcorpus.results.chart import Chart
from ordcorpus.results.result import Result
from ordcorpus.search.matches import Matches
from ordcorpus.search.spans.stretches import Stretches
from ordcorpus.search.subcorpus import Scope, Subcorpus
from ordcorpus.stats.lexical.lengths import means_by_group
from ordcorpus.util.arrays import NO_INTS, Floats, Ints, Mask, as_numpy, edges_of, encode, strings
from ordcorpus.util.tally import tally

_NO_PHONES = ("sil", "sp", "spn", "pau", "h#", "<eps>", "<sil>", "<p:>", "<usb>", "<nib>")
"""What forced aligners put on a tier of phones besides them."""

PairOption = Annotated[
    str | None, Help("The two whose difference is s12, such as o,a.", metavar="A,B")
]


def _counted(
    texts: GroupedTokens, measurer: CorpusWordMeasurer, heading: str, pair: list[str]
) -> Result:
    _, symbols, words, notes = spelled_words(texts, measurer)
    order = np.argsort(symbols.names) if symbols.names else NO_INTS
    ranked = counted_parts(words, symbols.edges, np.argsort(order)[symbols.numbers])
    names = strings(symbols.names).take(order)
    result = _ranking(texts, ranked, names, heading, pair, measurer.provenance(), notes)
    if not pair:
        return result
    return replace(result, tables={**result.tables, **_s12_of_texts(texts, measurer, pair)})


def _s12_of_texts(
    texts: GroupedTokens, measurer: CorpusWordMeasurer, pair: list[str]
) -> dict[str, pa.Table]:
    def partial(piece: GroupedRegions) -> Floats:
        types = measurer.types(piece.segment, piece.token_types())
        symbols, owners = measurer.symbols(types.words), piece.token_texts()
        signs = np.array([(name == pair[0]) - (name == pair[1]) for name in symbols.names], int)
        differences = np.diff(edges_of(signs[symbols.numbers])[symbols.edges])
        above, below = (
            np.bincount(owners, np.append(per_type, 0)[types.numbers])
            for per_type in (differences, np.diff(symbols.edges))
        )
        filled = np.flatnonzero(below)
        return np.array([*piece.owners(filled), above[filled] / below[filled]])

    scored = np.hstack([np.empty((3, 0)), *texts.map(partial)])
    scored = scored[:, np.lexsort(scored[1::-1])]
    (groups, documents), s12 = scored[:2].astype(np.int64), scored[2]
    filled, sizes = np.unique(groups, return_counts=True)
    return {
        "texts": texts.table(groups, texts.named(documents) | {"s12": s12}),
        "means": texts.table(filled, {"texts": sizes, "s12": means_by_group(s12, groups)[filled]}),
    }


def _ranking(
    texts: GroupedTokens,
    ranked: Ranked,
    names: pa.Array,
    heading: str,
    pair: list[str],
    provenance: dict[str, Any],
    notes: tuple[str, ...],
) -> Result:
    if pair:
        items = [pc.index(names, name).as_py() for name in pair]
        signs = 1 * (ranked.items == items[0]) - (ranked.items == items[1])
        notes += tuple(
            f's12: "{n}" does not occur.' for n, i in zip(pair, items, strict=True) if i < 0
        )
    else:
        signs = 1 * (ranked.ranks == 1) - (ranked.ranks == 2)
    s12 = np.bincount(ranked.groups, signs * ranked.shares)[ranked.filled]
    table = ranked.table(texts, heading, names)
    return Result(
        table,
        {"summary": texts.table(ranked.filled, ranked.sizes() | {"s12": s12})},
        provenance | {"pair": ",".join(pair) or "ranks 1 and 2"},
        notes,
        chart=Chart((*table.column_names[:-4], heading), "frequency", "frequency"),
    )


def _pair(text: str | None) -> list[str]:
    pair = [name.strip() for name in text.split(",")] if text else []
    if len(pair) not in (0, 2):
        raise UsageError(f'a pair is two names and a comma, such as o,a, not "{text}"')
    return pair


def _labels(phones: Stretches) -> tuple[pa.Array, Ints]:
    """The distinct labels, and each phone's number among them."""
    labels, numbers = encode(pc.utf8_trim_whitespace(phones.labels()))
    return composed_values(labels), numbers


def _drilldown(heading: str, unit: str) -> Drilldown:
    def find(subject: Subcorpus | Matches, row: RowKey, **options: Any) -> Matches:
        texts, wanted = GroupedTokens(subject, options["per"]), row.text(heading)

        def has_label(_: Scope, phones: Stretches) -> Mask:
            labels, numbers = _labels(phones)
            return are_among(labels, [wanted])[numbers]

        if tier := options.get("tier"):
            return MeasuredUnits(texts, tier).of_row(row, has_label)
        measurer = CorpusWordMeasurer(texts, unit, LanguageOptions.among(options))
        spelled = spelled_words(texts, measurer)
        symbols = spelled.symbols
        are_wanted = are_among(strings(symbols.names), [wanted])[symbols.numbers]
        return words_holding(texts, measurer, row, spelled, symbols.edges, are_wanted)

    def describe(row: RowKey, options: Options) -> str:
        return f"the {heading} “{row.text(heading)}”{describe_group(row, options)}"

    return Drilldown(find, describe, (heading,), group_is_first=True)


@analysis(
    topic=Topic.LAWS, gives=TableKind.FREQUENCIES, drilldown=_drilldown("grapheme", "letters")
)
def graphemes(
    subject: Subcorpus | Matches,
    *,
    per: Per = None,
    pair: PairOption = None,
    lang: Lang = None,
    rules: OwnRules = None,
) -> Result:
    """Rank the letters of words by frequency. A digraph of the language is one letter.

    Example:
        >>> [row["grapheme"] for row in corpus.where(language="en").graphemes().head(3)]
        ['e', 't', 'a']
    """
    texts = GroupedTokens(subject, per)
    measurer = CorpusWordMeasurer(texts, "letters", LanguageOptions(lang, rules=rules))
    return _counted(texts, measurer, "grapheme", _pair(pair))


@analysis(
    topic=Topic.LAWS, gives=TableKind.FREQUENCIES, drilldown=_drilldown("phoneme", "phonemes")
)
def phonemes(
    subject: Subcorpus | Matches,
    *,
    tier: Annotated[str | None, Help("Count this tier's labels instead of reading words.")] = None,
    per: Per = None,
    pair: PairOption = None,
    lang: Lang = None,
    variant: LanguageVariant = None,
    rules: OwnRules = None,
    spellings: SpellingsOption = None,
) -> Result:
    """Rank phonemes by frequency: those that words are spelled with, or a phone tier's.

    Example:
        >>> {row["phoneme"]: row["frequency"] for row in corpus.phonemes(tier="Phones").head(3)}
        {'k': 4, 'o': 4, 'a': 3}
    """
    texts = GroupedTokens(subject, per)
    if tier is None:
        measurer = CorpusWordMeasurer(
            texts, "phonemes", LanguageOptions(lang, variant, rules, spellings)
        )
        usual = measurer.rules.s12 if measurer.rules and not spellings else []
        return _counted(texts, measurer, "phoneme", _pair(pair) or usual)
    units = MeasuredUnits(texts, tier)

    def partial(scope: Scope) -> PartialWordCounts:
        phones, groups, _ = units.in_scope(scope)
        if phones.labels().null_count:
            raise UsageError(f'"{tier}" has no labels; name a tier')
        labels, numbers = _labels(phones)
        counted = tally([groups, numbers])
        return counted.keys[0], labels.take(counted.keys[1]), counted.counts

    groups, names, numbers, counts = merged_shares(list(texts.subcorpus.map(partial)))
    silent = as_numpy(pc.is_in(pc.utf8_lower(names), strings(_NO_PHONES)))
    kept = ~silent[numbers]
    note = f"Left out, as pauses or noise: {', '.join(names.filter(silent).to_pylist())}."
    ranked = Ranked(groups[kept], numbers[kept], counts[kept])
    notes = (note,) if silent.any() else ()
    return _ranking(texts, ranked, names, "phoneme", _pair(pair), {}, notes)
