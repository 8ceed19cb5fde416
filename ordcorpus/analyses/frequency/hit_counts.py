"""How often a query's hits occur."""

from typing import Annotated

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.counting.forms import form_parts
from ordcorpus.analyses.counting.groups import per_million
from ordcorpus.analyses.counting.hit_tallies import HitCounts, count_hits, hits_in_documents, summed
from ordcorpus.analyses.counting.listed_hits import (
    describe_group,
    describe_item,
    in_form,
    in_groups,
)
from ordcorpus.analyses.counting.ranking import best_first, scores
from ordcorpus.analyses.counting.sampling_units import SampledCounts
from ordcorpus.analyses.framework.definition import Help, Per, TableKind, Topic, analysis
from ordcorpus.analyses.framework.drilldown import Drilldown, Options, RowKey
from ordcorpus.analyses.frequency.cross_table import cross_table
from ordcorpus.errors import UsageError
from ordcorpus.messages import advise
from ordcorpus.results.chart import Chart
from ordcorpus.results.result import Result
from ordcorpus.search.matches import Matches
from ordcorpus.search.refining import weight
from ordcorpus.stats.intervals import FEWEST_WITH_HITS
from ordcorpus.util.arrays import Ints, as_numpy, as_table, flat, take
from ordcorpus.util.tally import Tally

_MOST_LINES = 6


def _row_hits(
    hits: Matches, row: RowKey, *, by: str | None, per: str | None, **_: object
) -> Matches:
    if by is not None:
        hits = in_form(hits, by, row.text("item"))
    return in_groups(hits, per, [row.label("group")]) if per else hits


def _describe(row: RowKey, options: Options) -> str:
    if options.get("by"):
        return describe_item(row, options)
    return "the hits" + describe_group(row, options)


def _group_column(options: Options) -> int:
    return 3 if options["by"] is None else 4


@analysis(
    topic=Topic.WORDS,
    gives=TableKind.FREQUENCIES,
    title="Count hits",
    drilldown=Drilldown(_row_hits, _describe, ("item",), _group_column, sides=("trends",)),
)
def count(
    hits: Matches,
    *,
    by: Annotated[
        str | None, Help("Count apart each form that the hits take in this attribute or tier.")
    ] = None,
    per: Per = None,
    confidence: Annotated[
        float | None,
        Help("Add confidence intervals at this level, such as 95.", most=100, exclusive=True),
    ] = None,
    sampled: Annotated[
        str, Help("With confidence: what was sampled, such as speaker.", metavar="FIELD")
    ] = "document",
    min_frequency: Annotated[int, Help("With by: leave out forms rarer than this.")] = 1,
) -> Result:
    """Count a query's hits, per million words, and the documents that hold them.

    Counted for each year or decade, they show a trend: diachronic change over time.

    Example:
        >>> counts = corpus.where(language="ru").search("ну").count(per="gender")
        >>> {row["gender"]: row["hits"] for row in counts}
        {'F': 60, 'M': 34}
    """
    level = _level(confidence, sampled)

    def cut(tallied: HitCounts) -> tuple[HitCounts, None]:
        """The commonest forms are drawn with their rare periods too."""
        kept = (tallied.frequencies >= min_frequency) | np.isin(tallied.items, _commonest(tallied))
        return tallied.only(np.flatnonzero(kept)), None

    clustering = None
    if level:
        groups, in_documents, forms = hits_in_documents(hits, by, per)
        tallied, clustering = (
            summed(in_documents),
            SampledCounts(hits, by, groups, in_documents, sampled),
        )
    else:
        groups, tallied, forms, _ = count_hits(hits, by, per, cut)
    words, scale = groups.words(), weight(hits)

    def table_of(group: Ints, form: Ints, counts: Ints, documents: Ints) -> pa.Table:
        columns = {
            "hits": counts,
            "per_million": per_million(counts * scale, words[group]),
            "documents": documents,
            **({} if by is None else {"item": take(forms, form)}),
        }
        added = {}
        if clustering:
            low, high = clustering.intervals(group, form, counts, level)
            low, high = 1e6 * scale * low, 1e6 * scale * high
            added = {"low": scores(low), "high": scores(high), "words": words[group]}
        return as_table(columns | groups.field_columns(group, [*columns, *added]) | added)

    def in_every_group(chosen: Ints) -> pa.Table:
        """A group without hits is a finding too."""
        keys = [np.tile(np.arange(len(groups)), len(chosen)), np.repeat(chosen, len(groups))]
        counts, documents = (Tally(tallied[:2], n, n[:0]).counts_of(keys) for n in tallied[2:4])
        return table_of(keys[0], keys[1], counts, documents)

    tables, places = {}, groups.axis()
    if by is None:
        table = in_every_group(np.zeros(1, np.int64))
    else:
        rows = tallied.ranking(min_frequency)
        table = table_of(*(column[rows] for column in tallied))
        if places:
            tables["trends"] = in_every_group(_commonest(tallied))
    headings = table.column_names[3 + (by is not None) : -3 if level else None]
    labels = tuple(headings) if by is None else (*headings, "item")
    variables = {name: flat(table[name]) for name in labels}
    if by and "," in by and not headings:
        variables = form_parts(by, variables["item"])
    if len(variables) > 1 and (by is None or min_frequency <= 1):
        heading = (headings or list(variables))[-1]
        across = variables.pop(heading)
        crossed = cross_table(variables, heading, across, as_numpy(table["hits"]))
        tables |= {} if crossed is None else {"cross": crossed}
    axis = "hits per million words"
    if level:
        axis += f", with {100 * level:g}% intervals"
    limits = ("low", "high") if level else None
    drawn = "trends" if "trends" in tables else None
    is_clustered = by is None and len(labels) > 1
    chart = Chart(labels, "per_million", axis, limits, places, drawn, is_clustered=is_clustered)
    notes: tuple[str, ...] = ()
    if level and table["low"].null_count > table["per_million"].null_count:
        notes = (
            f"No interval where one {sampled} has all the words, or where the hits lie in fewer "
            f"than {FEWEST_WITH_HITS} {sampled}s and in fewer than half: so few cannot show how "
            f"much the next {sampled} may differ.",
        )
    return Result(table, tables, notes=notes, chart=chart if labels else None)


def _commonest(tallied: HitCounts) -> Ints:
    return best_first(np.bincount(tallied.items, tallied.frequencies).astype(np.int64), _MOST_LINES)


def _level(confidence: float | None, sampled: str) -> float:
    """95 and 0.95 are the same level, and 0 stands for no intervals."""
    if confidence is None:
        if sampled != "document":
            raise UsageError(
                advise("sampled is for confidence intervals; add {confidence}", confidence=95)
            )
        return 0
    level = confidence if confidence < 1 else confidence / 100
    if level < 0.5:
        raise UsageError(f"confidence is a level such as 95 or 99, not {confidence:g}")
    return level
