"""Hits in their context."""

from typing import Annotated, Literal

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.definition import Help, Limit, analysis
from ordcorpus.analyses.items import Items, spelled
from ordcorpus.index.regions import Regions
from ordcorpus.model.arrays import NO_INTS, Ints, as_mask, edges_of, flat, run_of
from ordcorpus.results.result import SHOWN_ROWS, Result
from ordcorpus.search.fields import documents_at
from ordcorpus.search.matcher import Spans
from ordcorpus.search.matches import Matches, surroundings
from ordcorpus.search.selection import Boundary, Scope, Selection

Sort = Literal["document", "left", "match", "right"]

_SORTED_TOKENS = 5
_LINES_AT_A_TIME = 50_000
_LINES = pa.schema(
    {
        "document": pa.string(),
        "speaker": pa.string(),
        "start": pa.float64(),
        "end": pa.float64(),
        "left": pa.string(),
        "match": pa.string(),
        "right": pa.string(),
        "position": pa.int64(),
        "timing": pa.string(),
    }
)


@analysis
def kwic(
    hits: Matches,
    *,
    context: Annotated[int, Help("Tokens to show on each side.", most=1000)] = 7,
    sort: Annotated[Sort, Help("Order by document, or by the words at that place.")] = "document",
    sample: Annotated[int | None, Help("Take this many hits at random.")] = None,
    seed: Annotated[int, Help("The same seed gives the same sample.")] = 0,
    page: Annotated[int | None, Help("Give this page of `limit` lines, or of 50.", least=1)] = None,
    limit: Limit = None,
) -> Result:
    """Show each hit with the words around it, within its speaker's turn."""
    index = hits.selection.index
    documents = [documents_at(index, s.segment, spans.starts) for s, spans in hits.spans.items()]
    rows = np.argsort(np.concatenate([NO_INTS, *documents]), kind="stable")
    if sample is not None and sample < len(rows):
        rows = rows[np.sort(np.random.default_rng(seed).choice(len(rows), sample, replace=False))]
    if sort != "document" and len(rows):
        rows = rows[np.lexsort(_sort_keys(hits, sort)[::-1, rows])]
    size = SHOWN_ROWS if page and limit is None else limit
    first = (page - 1) * size if page and size else 0
    return Result(lines(hits, rows[first:][:size], context), available=len(rows))


def _sort_keys(hits: Matches, sort: Sort) -> Ints:
    """For every hit, the codes of the tokens that it is sorted by, nearest first."""
    items = Items(hits.selection, "lc", all_tokens=True)

    def partial(scope: Scope, spans: Spans) -> Ints:
        floors, ceilings = surroundings(scope, spans, "turn")
        first, step, room = {
            "left": (spans.starts - 1, -1, spans.starts - floors),
            "match": (spans.starts, 1, spans.ends - spans.starts),
            "right": (spans.ends, 1, ceilings - spans.ends),
        }[sort]
        steps = np.arange(_SORTED_TOKENS)[:, None]
        entries = scope.segment.stream.take(first + step * steps, mode="clip")
        return items.codes(scope.segment)[entries] * (steps < room)

    return np.hstack(list(hits.map(partial)))


def lines(hits: Matches, rows: Ints, context: int, boundary: Boundary = "turn") -> pa.Table:
    """Concordance lines for these hits, which are numbered through the segments in turn."""
    edges = edges_of([len(spans.starts) for spans in hits.spans.values()])
    pieces = [_LINES.empty_table()]
    step = max(_LINES_AT_A_TIME // max(context // 10, 1), 1)
    for first in range(0, len(rows), step):
        wanted = rows[first : first + step]
        ordered = np.sort(wanted)
        cuts = np.searchsorted(ordered, edges)
        tables = []
        for number, (scope, spans) in enumerate(hits.spans.items()):
            if len(own := ordered[cuts[number] : cuts[number + 1]] - edges[number]):
                chosen = Spans(spans.starts[own], spans.ends[own])
                tables.append(_lines(hits.selection, scope, chosen, context, boundary))
        pieces.append(pa.concat_tables(tables).take(np.searchsorted(ordered, wanted)))
    return pa.concat_tables(pieces)


def _lines(
    selection: Selection, scope: Scope, spans: Spans, context: int, boundary: Boundary
) -> pa.Table:
    segment, (starts, ends) = scope.segment, spans
    turns = segment.turns.last_started(starts)
    # Context is only shown, so it may go on outside the selection.
    floors, ceilings = surroundings(Scope(segment, None), spans, boundary)
    start_times = segment.times(starts, "start_times")
    measured = as_mask(segment.times(starts, "starts_measured")) & as_mask(
        segment.times(ends - 1, "ends_measured")
    )
    timing = pa.array(
        np.where(measured, "aligned", "inherited"), mask=as_mask(start_times.is_null())
    )
    names = flat(selection.index.catalogue.documents["name"])
    return pa.table(
        [
            names.take(documents_at(selection.index, segment, starts)),
            segment.turn_speakers.take(turns),
            start_times,
            segment.times(ends - 1, "end_times"),
            spelled(selection, segment, Regions(np.maximum(starts - context, floors), starts)),
            spelled(selection, segment, Regions(starts, ends)),
            spelled(selection, segment, Regions(ends, np.minimum(ends + context, ceilings))),
            starts - segment.documents.starts[run_of(segment.documents.starts, starts)],
            timing,
        ],
        schema=_LINES,
    )
