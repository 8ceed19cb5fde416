"""The relevance of words to their senses, and synonyms for expanding a query."""

from collections.abc import Sequence
from typing import Annotated

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.counting.items import Items
from ordcorpus.analyses.counting.listed_hits import tokens_of
from ordcorpus.analyses.counting.ranking import ranked, scores
from ordcorpus.analyses.framework.definition import (
    By,
    Help,
    MinFrequency,
    TableKind,
    Topic,
    analysis,
)
from ordcorpus.analyses.framework.drilldown import Drilldown, Options, RowKey
from ordcorpus.analyses.framework.table_input import InputTable
from ordcorpus.analyses.variation.sense_counts import (
    SenseCounts,
    sense_attribute,
    senses_in_corpus,
    senses_in_table,
)
from ordcorpus.errors import UsageError, listing
from ordcorpus.language.counting_forms import counting_form, counting_forms
from ordcorpus.results.chart import Chart
from ordcorpus.results.result import Result
from ordcorpus.search.matches import Matches
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.stats.relevance import relevance
from ordcorpus.util.arrays import Mask, as_mask, strings

_ENOUGH_WORDS = 20


def _row_hits(
    subcorpus: Subcorpus, row: RowKey, *, by: str, sense: str | None, **_: object
) -> Matches:
    words, word = Items(subcorpus, by), row.text("word")
    if "sense" not in row:
        return tokens_of(words, word)
    attribute = sense_attribute(subcorpus, sense)
    tag = subcorpus.index.vocabulary(attribute).find(row.text("sense"))
    return tokens_of(words, word, among=lambda segment: segment.ids(attribute) == tag)


def _describe(row: RowKey, _: Options) -> str:
    sense = f" in the sense “{row.text('sense')}”" if "sense" in row else ""
    return f"the word “{row.text('word')}”{sense}"


@analysis(
    topic=Topic.VARIATION,
    gives=TableKind.SENSES,
    takes=(TableKind.SENSES,),
    drilldown=Drilldown(
        _row_hits,
        _describe,
        ("word", "sense"),
        sides=("words",),
        counts=("frequency", "word_total"),
    ),
)
def senses(
    subject: Subcorpus | InputTable,
    *,
    sense: Annotated[
        str | None, Help("The attribute or column that names synsets, if not sense or synset.")
    ] = None,
    by: By = "lemma",
    word: Annotated[Sequence[str], Help("Give only this word's senses.", metavar="WORD")] = (),
    expand: Annotated[
        Sequence[str], Help("Rank this word's synonyms, to add to a query.", metavar="WORD")
    ] = (),
    alpha: Annotated[float, Help("The weight of WI in GI; SI has the rest.", most=1)] = 0.5,
    min_frequency: MinFrequency = 0,
) -> Result:
    """Score how well each word stands for each of its senses, from sense tags or their counts.

    WI is the sense's share of the word, SI the word's share of the sense, GI their weighted
    mean, and CI the share of the word that has any sense.

    Example:
        >>> uses = {"word": ["face"] * 2, "sense": ["front", "confront"], "frequency": [6, 2]}
        >>> {row["sense"]: row["wi"] for row in ordcorpus.table(uses).senses()}
        {'front': 0.75, 'confront': 0.25}
    """
    if word and expand:
        raise UsageError("give either word or expand")
    read = senses_in_table if isinstance(subject, InputTable) else senses_in_corpus
    tagged = read(subject, by, sense)  # type: ignore[arg-type]
    notes = (*tagged.notes, *_doubts(tagged))
    indices = relevance(tagged.words, tagged.senses, tagged.counts, tagged.totals, alpha)
    pairs = pa.table(
        {
            "word": tagged.word_names.take(tagged.words),
            "sense": tagged.sense_names.take(tagged.senses),
            "frequency": tagged.counts,
            **{name: scores(getattr(indices, name)) for name in ("wi", "si", "gi", "ci")},
            "word_total": tagged.totals[tagged.words],
            "sense_total": indices.sense_totals,
        }
    )
    chosen = _rows_of(tagged, word or expand)
    tables = {"words": _coverage(pairs.filter(chosen))}
    frequent = tagged.counts >= min_frequency
    if not expand:
        table = ranked(pairs.filter(chosen & frequent), ["frequency"], ["word", "sense"], None)
        return Result(table, tables, notes=notes, chart=Chart(("word", "sense"), "gi", "GI"))
    # A synonym matters most in the senses in which the word itself is commonest.
    uses = np.bincount(tagged.senses, tagged.counts * chosen).astype(np.int64)[tagged.senses]
    synonyms = np.isin(tagged.senses, tagged.senses[chosen]) & ~chosen & frequent
    pairs = pairs.append_column("query_frequency", pa.array(uses)).filter(synonyms)
    if not len(pairs):
        notes += (f"No other word shares a sense with {listing(expand)}.",)
    keys = [("query_frequency", "descending"), ("sense", "ascending"), ("gi", "descending")]
    table = pairs.sort_by([*keys, ("word", "ascending")])
    return Result(table, tables, notes=notes, chart=Chart(("sense", "word"), "gi", "GI"))


def _rows_of(tagged: SenseCounts, words: Sequence[str]) -> Mask:
    if not words:
        return np.ones(len(tagged.words), bool)
    folded = counting_forms(tagged.word_names).take(tagged.words)
    for word in words:
        if not pc.any(pc.equal(folded, counting_form(word))).as_py():
            raise UsageError(f'the word "{word}" has no sense here. Give its dictionary form.')
    return as_mask(pc.is_in(folded, strings(list(map(counting_form, words)))))


def _coverage(pairs: pa.Table) -> pa.Table:
    sums = [("word_total", "max"), ("frequency", "sum"), ("sense", "count"), ("ci", "max")]
    words = pairs.group_by("word").aggregate(sums).select(["word", *map("_".join, sums)])
    words = words.rename_columns(["word", "word_total", "tagged", "senses", "ci"])
    return ranked(words, ["word_total"], ["word"], None)


def _doubts(tagged: SenseCounts) -> tuple[str, ...]:
    """Tags that number each word's own senses would make synonyms of all first senses."""
    members, words = np.bincount(tagged.senses), len(np.unique(tagged.words))
    if words < _ENOUGH_WORDS:
        return ()
    commonest = tagged.sense_names[int(members.argmax())].as_py()
    if 2 * members.max() > words:
        raise UsageError(
            f'{members.max():,} of {words:,} words have the sense "{commonest}", so the tags seem '
            "to number each word's own senses, or to mark its lack of one. Synonyms must share "
            "one tag, such as their synset's number, and a word without a sense must have none."
        )
    if members.max() == 1:
        return ("No two words share a sense, so SI is always 1. Tag synsets, not sense keys.",)
    return ()
