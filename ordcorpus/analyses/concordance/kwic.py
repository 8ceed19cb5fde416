"""Hits in their context."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.counting.forms import check_form, forms, labels_at, tiers_named
from ordcorpus.analyses.counting.items import Items, all_spelled
from ordcorpus.analyses.framework.definition import Help, Limit, Topic, analysis
from ordcorpus.errors import UsageError
from ordcorpus.index.regions import Regions
from ordcorpus.results.deferred import deferred
from ordcorpus.results.result import SHOWN_ROWS, Result
from ordcorpus.search.cql.ast import TARGET
from ordcorpus.search.fields import document_rows
from ordcorpus.search.matches import Matches, context_bounds
from ordcorpus.search.ordering import opening
from ordcorpus.search.spans.stretches import Stretches, TokenRanges
from ordcorpus.search.subcorpus import Selection
from ordcorpus.util.arrays import NO_INTS, Ints, as_numpy, edges_of, flat

_PLACES = ("left", "match", "right")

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


@analysis(topic=Topic.WORDS, title="Search", own_page="search", first_options=(), runs_unasked=True)
def kwic(
    hits: Matches,
    *,
    context: Annotated[int, Help("Tokens to show on each side.", most=1000)] = 7,
    sort: Annotated[
        str, Help("Order by document, left, match, right, target, or a form such as lemma@-1.")
    ] = "document",
    tier: Annotated[Sequence[str], Help("Add a column with this tier's labels at each hit.")] = (),
    page: Annotated[int | None, Help("Give this page of `limit` lines, or of 50.", least=1)] = None,
    limit: Limit = None,
) -> Result:
    """Show each hit with the words around it, within its speaker's turn."""
    columns = {name: tiers_named(hits.selection.index, name) for name in tier}
    if sort not in ("document", *_PLACES):
        sort = f"lc@{TARGET}" if sort == TARGET else sort
        try:
            check_form(hits.selection.index, sort)
        except UsageError as error:
            raise UsageError(
                "sort is document, left, match, right or a form: " + str(error)
            ) from None
    size = SHOWN_ROWS if page and limit is None else limit
    first = (page - 1) * size if page and size else 0
    if sort == "document" and size is not None:
        found = opening(hits, first + size)
    else:
        found = [own for own in map(hits.stretches, hits.selection.scopes) if len(own)]
    index = hits.selection.index
    documents = [document_rows(index, own.segment)[own.documents] for own in found]
    keys = [np.concatenate([NO_INTS, *documents])]
    if sort != "document" and found:
        keys += list(_sort_keys(hits.selection, found, sort)[::-1])
    rows = np.lexsort(keys)[first:][:size]
    targets = f"word@{TARGET}" if any(TARGET in own.marks for own in found) else None
    table = _lines(hits.selection, found, rows, context, targets, columns)
    return Result(table, available=deferred(lambda: hits.total))


def _sort_keys(selection: Selection, found: list[Stretches], sort: str) -> Ints:
    """For every hit, the codes of the tokens that it is sorted by, nearest first."""
    if sort not in _PLACES or (sort == "match" and not isinstance(found[0], TokenRanges)):
        shown = [forms(selection, own, "lc" if sort == "match" else sort) for own in found]
        return as_numpy(pc.rank(pa.concat_arrays(shown), tiebreaker="dense"))[None, :]
    items = Items(selection, "lc", all_tokens=True)

    def keys(own: Stretches) -> Ints:
        segment = own.segment
        floors, ceilings = context_bounds(segment, own, "turn")
        if not len(segment):
            return np.zeros((_SORTED_TOKENS, len(floors)), np.int32)
        first, step, room = {
            "left": (own.starts - 1, -1, own.starts - floors),
            "match": (own.starts, 1, own.ends - own.starts),
            "right": (own.ends, 1, ceilings - own.ends),
        }[sort]
        steps = np.arange(_SORTED_TOKENS)[:, None]
        entries = segment.stream.take(first + step * steps, mode="clip")
        return items.codes(segment)[entries] * (steps < room)

    return np.hstack(list(map(keys, found)))


def _lines(
    selection: Selection,
    found: list[Stretches],
    rows: Ints,
    context: int,
    targets: str | None,
    tiers: Mapping[str, list[str]],
) -> pa.Table:
    """Lines for some of the hits, which are numbered through the segments in turn."""
    added = {f"tier_{n}" if n in (*_LINES.names, TARGET) else n: own for n, own in tiers.items()}
    names = [*[TARGET] * bool(targets), *added]
    schema = pa.schema([*_LINES, *((name, pa.string()) for name in names)])
    edges = edges_of(list(map(len, found)))
    pieces = []
    step = max(_LINES_AT_A_TIME // max(context // 10, 1), 1)
    for first in range(0, len(rows), step):
        wanted = rows[first : first + step]
        ordered = np.sort(wanted)
        cuts = np.searchsorted(ordered, edges)
        some = [
            own[ordered[cuts[n] : cuts[n + 1]] - edges[n]]
            for n, own in enumerate(found)
            if cuts[n + 1] > cuts[n]
        ]
        columns = _columns(selection, some, context)
        if targets:
            columns.append(pa.chunked_array([forms(selection, own, targets) for own in some]))
        columns += [pa.chunked_array([labels_at(own, t) for own in some]) for t in added.values()]
        pieces.append(pa.table(columns, schema=schema).take(np.searchsorted(ordered, wanted)))
    return pa.concat_tables(pieces) if pieces else schema.empty_table()


def _columns(selection: Selection, found: list[Stretches], context: int) -> list[Any]:
    """A page may draw on many segments, so all that can be is done once for them all."""
    index, runs, documents, positions = selection.index, [], [], []
    for own in found:
        segment, starts, ends = own.segment, own.starts, own.ends
        floors, ceilings = context_bounds(segment, own, "turn")
        lows, highs = np.maximum(starts - context, floors), np.minimum(ends + context, ceilings)
        # Other hits are spelled below, and may be as long as a document.
        last = ends if isinstance(own, TokenRanges) else starts
        edges = np.array([(lows, starts, ends), (starts, last, highs)])
        runs.append((segment, Regions(edges[0].T.ravel(), edges[1].T.ravel())))
        documents.append(index.catalogue.document_rows(segment.document_ids[own.documents]))
        positions.append(starts - segment.documents.starts[own.documents])
    texts = all_spelled(selection, runs)
    left, match, right = (texts.take(np.arange(n, len(texts), 3)) for n in range(3))
    if not isinstance(found[0], TokenRanges):
        match = pa.chunked_array([forms(selection, own, "word") for own in found])
    start, end, timing = _times(found, len(left))
    speakers = (
        own.speaker_codes() if own.segment.has_speakers else pa.nulls(len(own), pa.string())
        for own in found
    )
    return [
        flat(index.catalogue.documents["name"]).take(np.concatenate(documents)),
        pa.chunked_array(speakers),
        start,
        end,
        left,
        match,
        right,
        np.concatenate(positions),
        timing,
    ]


def _times(found: list[Stretches], count: int) -> tuple[pa.Array, ...]:
    if not any(own.segment.has_recordings for own in found):
        return tuple(pa.nulls(count, _LINES.field(n).type) for n in ("start", "end", "timing"))
    starts = np.concatenate([own.start_times for own in found])
    ends = np.concatenate([own.end_times for own in found])
    measured = np.concatenate([own.starts_measured & own.ends_measured for own in found])
    return (
        pa.array(starts, mask=np.isnan(starts)),
        pa.array(ends, mask=np.isnan(ends)),
        pa.array(np.where(measured, "aligned", "inherited"), mask=np.isnan(starts)),
    )
