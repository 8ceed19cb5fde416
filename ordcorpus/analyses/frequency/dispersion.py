"""How evenly words or hits are spread."""

from dataclasses import replace
from typing import Annotated, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.counting.groups import per_million
from ordcorpus.analyses.counting.hit_tallies import count_hits
from ordcorpus.analyses.counting.items import Items
from ordcorpus.analyses.counting.listed_hits import are_among, in_groups, labels_as_text, tokens_of
from ordcorpus.analyses.counting.ranking import best_and_commonest, contenders, scores
from ordcorpus.analyses.counting.tagsets import pos_test
from ordcorpus.analyses.counting.tier_attributes import with_tier
from ordcorpus.analyses.framework.definition import (
    AllTokens,
    Help,
    Limit,
    ListedPos,
    MinFrequency,
    TableKind,
    Topic,
    analysis,
)
from ordcorpus.analyses.framework.drilldown import Drilldown, Options, RowKey
from ordcorpus.analyses.frequency.corpus_parts import CorpusParts
from ordcorpus.analyses.frequency.dispersion_sums import fold_spreads
from ordcorpus.errors import UsageError, counted
from ordcorpus.messages import advise
from ordcorpus.results.chart import Chart
from ordcorpus.results.result import Result
from ordcorpus.search.match.nfa import Spans
from ordcorpus.search.matches import Matches
from ordcorpus.search.refining import weight
from ordcorpus.search.subcorpus import Scope, Subcorpus
from ordcorpus.stats.dispersion import (
    Gaps,
    average_reduced_frequency,
    evenness,
    gaps_between,
    gaps_within,
    part_sums,
)
from ordcorpus.util.arrays import NO_INTS, Floats, Ints, as_numpy, as_table, scalar, strings, take

MOST_CHUNKS = 1_000_000

_AXES = {
    "range": "range (parts that hold it)",
    "juilland_d": "Juilland's D (1 is even)",
    "dp": "DP (0 is even)",
    "arf": "average reduced frequency",
}


def _items(subcorpus: Subcorpus, by: str | None, pos: str | None, all_tokens: bool) -> Items:
    only = pos_test(subcorpus.index, pos) if pos else None
    return Items(with_tier(subcorpus, by or "lc"), by or "lc", all_tokens=all_tokens, only=only)


def _row_hits(
    subject: Subcorpus | Matches,
    row: RowKey,
    *,
    by: str | None,
    pos: str | None,
    parts: str | None,
    chunks: int | None,
    all_tokens: bool,
    **_: object,
) -> Matches:
    if not isinstance(subject, Matches):
        return tokens_of(_items(subject, by, pos, all_tokens), row.text("item"))
    division = CorpusParts.of(subject.subcorpus, parts, chunks, all_tokens=all_tokens)
    is_wanted = division.sizes > 0
    if "part" in row:
        is_wanted &= are_among(division.labels, [row.label("part")])
    if not chunks:
        return in_groups(subject, division.field, labels_as_text(division.labels.filter(is_wanted)))
    hits = subject.in_text()[0]

    def rows(scope: Scope) -> Ints:
        places, _ = division.places(scope, hits.spans(scope).starts)
        return np.flatnonzero(is_wanted[division.chunk_at(places)])

    return hits.only(rows)


def _describe(row: RowKey, options: Options) -> str:
    if "part" in row:
        return f"the part “{row.text('part') or 'unknown'}”"
    return f"“{row.text('item')}”"


@analysis(
    topic=Topic.WORDS,
    gives=TableKind.FREQUENCIES,
    drilldown=Drilldown(_row_hits, _describe, ("item", "part"), sides=("parts",)),
)
def dispersion(
    subject: Subcorpus | Matches,
    *,
    by: Annotated[str | None, Help("Without a query: the attribute to count, if not lc.")] = None,
    parts: Annotated[
        str | None, Help("Take a field's values or bins as the parts, not the documents.")
    ] = None,
    chunks: Annotated[
        int | None, Help("Take this many stretches of equal size as the parts.", 2, MOST_CHUNKS)
    ] = None,
    sort: Annotated[
        Literal["frequency", "range", "juilland_d", "dp", "arf"],
        Help("Put the highest first or, with dp, the lowest."),
    ] = "frequency",
    pos: ListedPos = None,
    min_frequency: MinFrequency = 1,
    all_tokens: AllTokens = False,
    limit: Limit = None,
) -> Result:
    """Measure how evenly each word, or a query's hits, are spread: range, D, DP and ARF.

    Example:
        >>> [spread] = corpus.where(language="en").search("from time to time").dispersion()
        >>> spread["frequency"], spread["range"]
        (8, 6)
    """
    if parts and chunks:
        raise UsageError("give parts or chunks, not both")
    subcorpus = subject.subcorpus if isinstance(subject, Matches) else subject
    subcorpus = with_tier(subcorpus, by or "lc")
    division = CorpusParts.of(subcorpus, parts, chunks, all_tokens=all_tokens)
    if not isinstance(subject, Matches):
        items = _items(subcorpus, by, pos, all_tokens)
        result = _of_words(items, division, sort, min_frequency, limit)
    elif pos:
        raise UsageError(advise("{pos} is for lists of all words; put the class in the query"))
    elif by is None:
        result = _of_hits(subject, division).head(limit)
    else:
        raise UsageError("by is for a list of all words; a query's hits are measured together")
    provenance = {
        **result.provenance,
        "parts": "chunks" if chunks else division.field,
        "number_of_parts": int(np.count_nonzero(division.sizes)),
    }
    return replace(result, provenance=provenance, notes=(*result.notes, *division.notes()))


def _of_words(items: Items, parts: CorpusParts, sort: str, least: int, limit: int | None) -> Result:
    frequencies = items.frequencies()
    codes = np.flatnonzero(frequencies[: items.others] >= max(least, 1))
    available = len(codes)
    if sort == "frequency":
        codes = codes[contenders(frequencies[codes], limit)]
    frequencies = frequencies[codes]
    drawn = "dp" if sort == "frequency" else sort

    def ranked(spread: Floats, arf: Floats) -> Result:
        measures = evenness(spread, frequencies, parts.sizes[parts.sizes > 0])._asdict()
        columns = {"frequency": frequencies, **measures, "arf": arf}
        merits = -columns[sort] if sort == "dp" else columns[sort]
        rows = best_and_commonest(merits, frequencies, limit)
        return Result(
            _table(
                items.values(codes[rows]), {name: column[rows] for name, column in columns.items()}
            ),
            provenance={"by": items.by},
            available=available,
            chart=Chart(("item",), drawn, _AXES[drawn]),
        )

    return replace(fold_spreads(items, parts, codes, frequencies, ranked), notes=items.notes())


def _of_hits(hits: Matches, parts: CorpusParts) -> Result:
    arf, in_chunks = _along_the_line(hits.in_text()[0], parts)
    counts = in_chunks if parts.chunks else _in_parts(hits, parts)
    filled = np.flatnonzero(parts.sizes)
    counts, sizes = counts[filled], parts.sizes[filled]
    frequency, present = counts.sum(keepdims=True), np.flatnonzero(counts)
    sums = part_sums(present * 0, counts[present], sizes[present], frequency, parts.total)
    columns = {"frequency": frequency, **evenness(sums, frequency, sizes)._asdict(), "arf": arf}
    each = {
        "part": take(parts.labels, filled),
        f"{parts.unit}s": sizes,
        "hits": counts,
        "per_million": per_million(counts * weight(hits), sizes),
    }
    notes = []
    if (excess := int(frequency[0]) - hits.total) < 0:
        notes.append(f"Left out: {counted(-excess, 'hit')} where there are no {parts.unit}s.")
    elif excess:
        notes.append(f"A hit that has several values of {parts.field} counts in each part.")
    axis = f"hits per million {parts.unit}s"
    return Result(
        _table(strings([hits.query]), columns),
        {"parts": as_table(each)},
        notes=tuple(notes),
        chart=Chart(("part",), "per_million", axis, table="parts", widths=f"{parts.unit}s"),
    )


def _in_parts(hits: Matches, parts: CorpusParts) -> Ints:
    """The hits in each part, as `count` gives them."""
    groups, hit_counts, *_ = count_hits(hits, None, parts.field)
    counts = np.zeros(len(groups) + 1, np.int64)
    counts[hit_counts.groups] = hit_counts.frequencies
    ours, theirs = (labels.cast(pa.string()) for labels in (parts.labels, groups.labels))
    return counts[as_numpy(pc.index_in(ours, theirs).fill_null(scalar(np.int32(-1))))]


def _along_the_line(hits: Matches, parts: CorpusParts) -> tuple[Floats, Ints]:
    """The hits' ARF, and their number in each chunk. A hit stands where it starts."""
    frequency = np.array([hits.total])

    def partial(scope: Scope, spans: Spans) -> tuple[Gaps, Ints]:
        places, regions = parts.places(scope, spans.starts)
        rows = np.argsort(regions, kind="stable")
        places, skipped = places[rows], parts.on_line[scope].skipped[regions[rows]]
        chunks = parts.chunk_at(places) if parts.chunks else NO_INTS
        gaps = gaps_within(places * 0, places, skipped, frequency, parts.total)
        return gaps, np.bincount(chunks, minlength=parts.chunks or 0)

    def merge(shares: list[tuple[Gaps, Ints]]) -> tuple[Gaps, Ints]:
        sums = sum((gaps.sums for gaps, _ in shares), np.zeros((2, 1)))
        stretches = np.hstack([np.empty((3, 0), np.int64), *(g.stretches for g, _ in shares)])
        in_chunks = sum((counts for _, counts in shares), np.zeros(parts.chunks or 0, np.int64))
        return Gaps(sums, stretches), in_chunks

    def finish(whole: tuple[Gaps, Ints]) -> tuple[Floats, Ints]:
        (sums, stretches), in_chunks = whole
        between = gaps_between(stretches[:, np.lexsort(stretches[::-1])], frequency, parts.total)
        return average_reduced_frequency(sums + between, frequency, parts.total), in_chunks

    arf, in_chunks = hits.fold(partial, merge, finish)
    return arf if parts.total else np.array([np.nan]), in_chunks


def _table(items: pa.Array, columns: dict[str, np.ndarray]) -> pa.Table:
    numbers = {
        n: scores(column) if column.dtype.kind == "f" else column for n, column in columns.items()
    }
    return as_table({"item": items, **numbers})
