"""What shapes syllables have."""

from typing import Annotated, Any, Literal, NamedTuple

import numpy as np
import pyarrow.compute as pc

from ordcorpus.analyses.counting.grouped_tokens import GroupedTokens
from ordcorpus.analyses.counting.listed_hits import describe_group
from ordcorpus.analyses.framework.definition import Help, Per, TableKind, Topic, analysis
from ordcorpus.analyses.framework.drilldown import Drilldown, Options, RowKey
from ordcorpus.analyses.laws.corpus_word_length import CorpusWordMeasurer
from ordcorpus.analyses.laws.spelled_words import counted_parts, spelled_words, words_holding
from ordcorpus.analyses.laws.word_length import (
    Lang,
    LanguageOptions,
    LanguageVariant,
    OwnRules,
    SpellingsOption,
)
from ordcorpus.errors import UsageError
from ordcorpus.language.phonemes import Syllabifier, Symbols
from ordcorpus.messages import advise
from ordcorpus.results.chart import Chart
from ordcorpus.results.result import Result
from ordcorpus.search.matches import Matches
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.util.arrays import Ints, as_numpy, edges_of, encode, strings
from ordcorpus.util.tally import tally


class _Syllables(NamedTuple):
    """Word `i` has the syllables `numbers[edges[i]:edges[i + 1]]`."""

    described: list[tuple[str, int, int]]
    """Each distinct one's phonemes, and how many stand before and after its nucleus."""
    numbers: Ints
    edges: Ints

    @classmethod
    def of(cls, symbols: Symbols, onsets: str, vowels: str | None) -> "_Syllables":
        nuclei = [name.strip() for name in vowels.split(",")] if vowels else None
        divider = Syllabifier(symbols, nuclei, by_initials=onsets == "initial")
        divided = divider.syllables()
        keys, numbers = encode(divided.flatten())
        edges = edges_of(as_numpy(pc.list_value_length(divided).fill_null(0)))
        return cls([divider.described(key) for key in keys.to_pylist()], numbers, edges)


def _shape(onset: int, coda: int) -> str:
    return "C" * onset + "V" + "C" * coda


def _row_hits(subject: Subcorpus | Matches, row: RowKey, **options: Any) -> Matches:
    texts = GroupedTokens(subject, options["per"])
    measurer = CorpusWordMeasurer(texts, "phonemes", LanguageOptions.among(options))
    spelled = spelled_words(texts, measurer)
    described, numbers, edges = _Syllables.of(spelled.symbols, options["onsets"], options["vowels"])
    if "syllable" in row:
        fits = [syllable == row.text("syllable") for syllable, _, _ in described]
    else:
        fits = [_shape(onset, coda) == row.text("shape") for _, onset, coda in described]
    return words_holding(texts, measurer, row, spelled, edges, np.array(fits, bool)[numbers])


def _describe(row: RowKey, options: Options) -> str:
    syllable = row.text("syllable") or row.text("shape")
    return f"the syllable “{syllable}”{describe_group(row, options)}"


@analysis(
    topic=Topic.LAWS,
    gives=TableKind.NUMBERS,
    drilldown=Drilldown(
        _row_hits,
        _describe,
        ("shape", "syllable"),
        group_is_first=True,
        sides=("syllables",),
        counts=("frequency", "tokens"),
    ),
)
def syllable_types(
    subject: Subcorpus | Matches,
    *,
    per: Per = None,
    onsets: Annotated[
        Literal["sonority", "initial"],
        Help("A syllable may start with consonants of rising sonority, or with a word's first."),
    ] = "sonority",
    vowels: Annotated[
        str | None,
        Help("The nuclei, separated by commas, if they are not IPA, Cyrillic or ARPAbet."),
    ] = None,
    lang: Lang = None,
    variant: LanguageVariant = None,
    rules: OwnRules = None,
    spellings: SpellingsOption = None,
) -> Result:
    """Count the distinct syllables with each number of consonants before and after the nucleus.

    Example:
        >>> shapes = corpus.where(language="ru").syllable_types()
        >>> {row["shape"]: row["types"] for row in shapes.head(3)}
        {'V': 5, 'VC': 12, 'VCC': 1}
    """
    texts = GroupedTokens(subject, per)
    measurer = CorpusWordMeasurer(
        texts, "phonemes", LanguageOptions(lang, variant, rules, spellings)
    )
    _, symbols, words, notes = spelled_words(texts, measurer)
    described, numbers, edges = _Syllables.of(symbols, onsets, vowels)
    if len(words) and not described:
        raise UsageError(advise("no phoneme is known to be a vowel; name them with {vowels}"))
    order = sorted(range(len(described)), key=described.__getitem__)
    before, after = (np.array([described[row][n] for row in order], np.int64) for n in (1, 2))
    ranked = counted_parts(words, edges, np.argsort(order)[numbers])
    cells = [ranked.groups, before[ranked.items], after[ranked.items]]
    types = tally(cells)
    groups, onset, coda = types.keys
    shapes = strings(list(map(_shape, onset, coda)))
    columns = {"onset": onset, "coda": coda, "types": types.counts, "shape": shapes}
    table = texts.table(groups, columns | {"tokens": tally(cells, ranked.counts).counts})
    listed = ranked.table(texts, "syllable", strings([described[row][0] for row in order]))
    return Result(
        table,
        {"syllables": listed.append_column("onset", [cells[1]]).append_column("coda", [cells[2]])},
        measurer.provenance(),
        notes,
        chart=Chart((*table.column_names[:-5], "shape"), "types", "distinct syllables"),
    )
