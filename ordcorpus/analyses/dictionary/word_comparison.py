"""Two headwords' collocations side by side."""

from typing import Annotated

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.counting.distinct_sentences import DistinctSentences
from ordcorpus.analyses.counting.listed_hits import are_among
from ordcorpus.analyses.counting.ranking import best_and_commonest, scores
from ordcorpus.analyses.dictionary.examples import bracketed
from ordcorpus.analyses.dictionary.headwords import Distinct, Headword
from ordcorpus.analyses.dictionary.partners import Key
from ordcorpus.analyses.dictionary.sketch import Sketch, partner_finder
from ordcorpus.analyses.framework.definition import (
    Help,
    Limit,
    MinFrequency,
    TableKind,
    Topic,
    analysis,
)
from ordcorpus.analyses.framework.drilldown import Drilldown, Options, RowKey
from ordcorpus.errors import UsageError, counted
from ordcorpus.results.chart import Chart
from ordcorpus.results.result import Result
from ordcorpus.search.matches import Matches
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.stats.association import Contingency, score
from ordcorpus.util.arrays import Ints, as_arrow, as_table, strings, take
from ordcorpus.util.tally import group_numbers

_SIDES = ("first", "second")
_SIGNIFICANT = 3.84
"""G² at p = 0.05."""


class _Comparison:
    """A row for each collocation of either headword."""

    def __init__(self, subcorpus: Subcorpus, typed: tuple[str, str], *, distinct: bool) -> None:
        headwords = [Headword.looked_up(subcorpus, expression, raw=False) for expression in typed]
        if distinct:
            subcorpus = sentences = DistinctSentences(subcorpus)
            headwords = [headword.within(sentences) for headword in headwords]
        for expression, headword in zip(typed, headwords, strict=True):
            if not headword.hits.total:
                raise UsageError(f'"{expression}" has no hits')
        rules, others = (headword.rules for headword in headwords)
        if not (rules and others and rules.title == others.title):
            raise UsageError("both headwords need text with known parts of speech, of one tag set")
        self._finder, notes = partner_finder([headword.hits for headword in headwords], rules)
        self.subcorpus, self.notes = subcorpus, (*(n for h in headwords for n in h.notes), *notes)
        self.sketches = sketches = [Sketch(headword.hits, self._finder) for headword in headwords]

        keys = [np.append(*pair) for pair in zip(*(s.counts.key for s in sketches), strict=True)]
        numbers = group_numbers(keys)
        self.key = Key(*keys).only(np.unique(numbers, return_index=True)[1])
        self.counts = counts = np.zeros((2, len(self.key.words)), np.int64)
        owners = np.repeat([0, 1], [len(s.counts.frequencies) for s in sketches])
        counts[owners, numbers] = np.concatenate([s.counts.frequencies for s in sketches])
        self.sizes = sizes = [s.hits.total for s in sketches]
        table = Contingency.of(counts[0], sizes[0], counts.sum(axis=0), sum(sizes))
        self.scores = score("log_likelihood", table)

    def leanings(self, rows: Ints) -> Ints:
        """The headword that each leans to, which surely has it."""
        lacking = self.counts[:, rows] == 0
        return np.where(lacking[0], 1, np.where(lacking[1], 0, self.scores[rows] < 0))

    def group_names(self, rows: Ints) -> pa.Array:
        return self._finder.group_names(self.key.only(rows))

    def wordings(self, rows: Ints) -> list[pa.Array]:
        """The collocates, the phrases and the examples."""
        parts = [np.flatnonzero(self.leanings(rows) == number) for number in (0, 1)]
        worded = [
            sketch.wordings(self.key.only(rows[own]))
            for sketch, own in zip(self.sketches, parts, strict=True)
        ]
        order = np.argsort(np.concatenate(parts))
        pairs = zip(*((*w[:2], bracketed(w.examples)) for w in worded), strict=True)
        return [take(pa.concat_arrays(pair), order) for pair in pairs]


def _row_hits(
    subcorpus: Subcorpus, row: RowKey, *, first: str, second: str, distinct: bool, **_: object
) -> Matches:
    """Those of both headwords, unless the row names a side."""
    compared = _Comparison(subcorpus, (first, second), distinct=distinct)
    counts = np.array([row.number(side) for side in _SIDES])
    rows = np.flatnonzero(np.equal(compared.counts.T, counts).all(axis=1))
    rows = rows[are_among(compared.group_names(rows), [row.label("group")])]
    rows = rows[are_among(compared.wordings(rows)[0], [row.label("collocate")])]
    key = compared.key.only(rows[row.number("namesakes") :][:1])
    ones, others = (sketch.occurrences(key) for sketch in compared.sketches)
    if row.text("side") in _SIDES:
        return ones if row.text("side") == "first" else others
    return ones.changed(
        lambda scope: ones.stretches(scope).followed_by(others.stretches(scope)).in_order()
    )


def _describe(row: RowKey, options: Options) -> str:
    sides = [row.text("side")] if row.text("side") in _SIDES else _SIDES
    return f"“{row.text('collocate')}” with " + " or ".join(f"“{options.get(s)}”" for s in sides)


@analysis(
    topic=Topic.WORDS,
    title="Compare two words",
    gives=TableKind.SCORES,
    last_needed_column="phrase",
    drilldown=Drilldown(
        _row_hits, _describe, ("group", "collocate", *_SIDES), side_counts={s: s for s in _SIDES}
    ),
)
def compare_words(
    subcorpus: Subcorpus,
    first: Annotated[str, Help("A headword: plain words, or CQL.")],
    second: Annotated[str, Help("The headword to compare it with.")],
    *,
    distinct: Distinct = False,
    min_frequency: MinFrequency = 2,
    limit: Limit = None,
) -> Result:
    """Rank the collocations that tell two headwords apart.

    Example:
        >>> corpus.compare_words("力", "興味").table.column_names[:5]
        ['group', 'collocate', 'prefers', 'first', 'second']
    """
    typed = (first, second)
    compared = _Comparison(subcorpus, typed, distinct=distinct)
    counts, sizes, both = compared.counts, compared.sizes, compared.counts.sum(axis=0)
    listed = np.flatnonzero(both >= min_frequency)
    rows = listed[best_and_commonest(np.abs(compared.scores[listed]), both[listed], limit)]
    scored, leans_to = compared.scores[rows], compared.leanings(rows)
    collocates, phrases, examples = compared.wordings(rows)
    is_clear = as_arrow(np.abs(scored) >= _SIGNIFICANT)
    columns = {
        "group": compared.group_names(rows),
        "collocate": collocates,
        "prefers": pc.if_else(is_clear, take(strings(typed), leans_to), pa.NA),
        "first": counts[0, rows],
        "second": counts[1, rows],
        "score": scores(scored),
        "phrase": phrases,
        "example": examples,
    }
    sides = (
        f"first is {first}, with {counted(sizes[0], 'hit')}; second is {second}, with {sizes[1]:,}."
    )
    return Result(
        as_table(columns),
        provenance=compared.subcorpus.provenance()
        | {"queries": [s.hits.query for s in compared.sketches]},
        notes=(*compared.notes, f"The column {sides}"),
        available=len(listed),
        chart=Chart(("phrase",), "score", f"log-likelihood: {second} below 0, {first} above"),
    )
