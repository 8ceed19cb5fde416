"""Terms per sentence, and the sets of terms that documents share, by period (Turenne 2010)."""

from typing import Annotated, Any

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.counting.listed_hits import are_among
from ordcorpus.analyses.counting.ranking import scores
from ordcorpus.analyses.counting.word_counts import ranks_in_groups
from ordcorpus.analyses.framework.definition import (
    Help,
    InputSource,
    Per,
    TableKind,
    Topic,
    analysis,
)
from ordcorpus.analyses.framework.drilldown import Drilldown, Options, RowKey
from ordcorpus.analyses.variation.periods import PeriodCount
from ordcorpus.analyses.variation.term_counts import TermCounts, count_terms
from ordcorpus.results.chart import Chart
from ordcorpus.results.result import Result
from ordcorpus.search.matches import Matches
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.util.tally import PAIRS, tally

TermsBy = Annotated[
    str | None, Help("The attribute that spells terms: lemma where there is one, or else lc.")
]
TermTags = Annotated[
    str | None,
    Help("The parts of speech that terms are made of, such as 'N.*|ADJ'.", metavar="TAGS"),
]
Breaks = Annotated[InputSource, Help("A file of words that end a term.")]
NameListOption = Annotated[InputSource, Help("A file of names, which are then the only terms.")]
MinWords = Annotated[int, Help("Leave out terms of fewer words.", least=1)]


def _row_hits(subcorpus: Subcorpus, row: RowKey, *, top: int, **options: Any) -> Matches:
    counts = count_terms(subcorpus, **options)
    texts = are_among(counts.periods, [row.label("period")])[counts.text_periods]
    if "document" in row:
        names = subcorpus.index.catalogue.documents["name"].take(counts.text_documents)
        texts &= are_among(names, [row.label("document")])
    if "term" not in row:
        return counts.occurrences(texts)
    # Japanese terms of different words may be spelled alike.
    uses = np.bincount(counts.terms, counts.counts * texts[counts.texts])
    alike = np.flatnonzero(uses == row.number("frequency"))
    alike = alike[are_among(counts.spelled(alike), [row.label("term")])]
    return counts.occurrences(texts, alike[row.number("namesakes") :][:1])


def _describe(row: RowKey, options: Options) -> str:
    what = f"the term “{row.text('term')}”" if "term" in row else "the terms"
    document = f" in {row.text('document')}" if "document" in row else ""
    return what + document + (f", period {row.text('period')}" if options.get("per") else "")


@analysis(
    topic=Topic.VARIATION,
    gives=(TableKind.NUMBERS, TableKind.FEATURE_MATRIX),
    drilldown=Drilldown(
        _row_hits,
        _describe,
        ("period", "term", "document", "frequency"),
        sides=("terms", "documents"),
        counts=("frequency", "terms"),
    ),
)
def terms(
    subcorpus: Subcorpus,
    *,
    per: Per = None,
    periods: PeriodCount = None,
    by: TermsBy = None,
    pos: TermTags = None,
    breaks: Breaks = None,
    names: NameListOption = None,
    min_words: MinWords = 1,
    top: Annotated[int, Help("List so many terms of each period in the side table.")] = 100,
) -> Result:
    """Count terms, which are runs of nouns and adjectives, per sentence in each period.

    With a list of names, those are the terms. `k` is the slope of terms = k·sentences through a
    period's documents.

    Example:
        >>> periods = corpus.where(language="ru").terms(per="episode")
        >>> {row["period"]: round(row["per_sentence"], 1) for row in periods}
        {'01': 0.7, '02': 0.6}
    """
    term_counts = count_terms(
        subcorpus,
        per=per,
        periods=periods,
        by=by,
        pos=pos,
        breaks=breaks,
        names=names,
        min_words=min_words,
    )
    sentences = term_counts.text_sentences.astype(float)
    uses = np.bincount(term_counts.texts, term_counts.counts, len(sentences))

    def summed(values: np.ndarray) -> np.ndarray:
        return np.bincount(term_counts.text_periods, values, len(term_counts.periods))

    documents = summed(np.ones(len(uses)))
    with np.errstate(invalid="ignore", divide="ignore"):
        rate, k = summed(uses) / summed(sentences), summed(uses * sentences) / summed(sentences**2)
        spread = summed((uses - (summed(uses) / documents)[term_counts.text_periods]) ** 2)
        r2 = 1 - summed((uses - k[term_counts.text_periods] * sentences) ** 2) / spread
    listed, distinct = _commonest(term_counts, top)
    table = {
        "period": term_counts.periods,
        "documents": documents.astype(np.int64),
        "sentences": summed(sentences).astype(np.int64),
        "terms": summed(uses).astype(np.int64),
        "distinct_terms": distinct,
        "per_sentence": scores(rate),
        "k": scores(k),
        "R2": scores(np.where(spread > 0, r2, np.nan)),
    }
    in_documents = {
        "period": term_counts.periods.take(term_counts.text_periods),
        "document": subcorpus.index.catalogue.documents["name"].take(term_counts.text_documents),
        "sentences": term_counts.text_sentences,
        "terms": uses.astype(np.int64),
    }
    return Result(
        pa.table(table),
        {"terms": listed, "documents": pa.table(in_documents)},
        provenance={"by": term_counts.items.by},
        notes=term_counts.notes,
        chart=Chart(("period",), "per_sentence", "terms per sentence", places=term_counts.places),
    )


def _commonest(term_counts: TermCounts, top: int) -> tuple[pa.Table, np.ndarray]:
    """Each period's commonest terms, and its number of distinct ones."""
    keys = PAIRS.pack([term_counts.text_periods[term_counts.texts], term_counts.terms])
    uses, documents = tally(keys, term_counts.counts), tally(keys)
    periods, terms = PAIRS.unpack(uses.keys)
    rows = np.lexsort((-uses.counts, periods))
    rows = rows[ranks_in_groups(periods[rows], uses.counts[rows], False) <= top]
    listed = {
        "period": term_counts.periods.take(periods[rows]),
        "term": term_counts.spelled(terms[rows]),
        "frequency": uses.counts[rows],
        "documents": documents.counts[rows],
    }
    return pa.table(listed), np.bincount(periods, minlength=len(term_counts.periods))
