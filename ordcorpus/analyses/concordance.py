"""Hits in their context."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.definition import Help, Limit, analysis
from ordcorpus.analyses.forms import check_form, forms, labels_at, tiers_named
from ordcorpus.analyses.items import Items, spelled
from ordcorpus.errors import UsageError
from ordcorpus.index.regions import Regions
from ordcorpus.index.segment import Segment
from ordcorpus.model.arrays import NO_INTS, Ints, as_numpy, edges_of, flat
from ordcorpus.results.result import SHOWN_ROWS, Result
from ordcorpus.search.fields import document_rows
from ordcorpus.search.matcher import Spans
from ordcorpus.search.matches import Matches, context_bounds
from ordcorpus.search.selection import Boundary, Scope, Selection
from ordcorpus.search.stretches import Stretches
from ordcorpus.search.syntax import TARGET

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


@analysis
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
            raise UsageError(f"sort is document, left, match, right or a form: {error}") from None
    documents = [hits.documents(scope) for scope in hits.spans]
    rows = np.argsort(np.concatenate([NO_INTS, *documents]), kind="stable")
    if sort != "document" and len(rows):
        rows = rows[np.lexsort(_sort_keys(hits, sort)[::-1, rows])]
    size = SHOWN_ROWS if page and limit is None else limit
    first = (page - 1) * size if page and size else 0
    return Result(lines(hits, rows[first:][:size], context, tiers=columns), available=len(rows))


def _sort_keys(hits: Matches, sort: str) -> Ints:
    """For every hit, the codes of the tokens that it is sorted by, nearest first."""
    items = Items(hits.selection, "lc", all_tokens=True)
    if sort not in _PLACES or (hits.details and sort == "match"):
        by = "lc" if sort == "match" else sort
        shown = [forms(hits.selection, hits.stretches(scope), by) for scope in hits.spans]
        return as_numpy(pc.rank(pa.concat_arrays(shown), tiebreaker="dense"))[None, :]

    def partial(scope: Scope, spans: Spans) -> Ints:
        floors, ceilings = context_bounds(scope.segment, hits.stretches(scope), "turn")
        if not len(scope.segment):
            return np.zeros((_SORTED_TOKENS, len(floors)), np.int32)
        first, step, room = {
            "left": (spans.starts - 1, -1, spans.starts - floors),
            "match": (spans.starts, 1, spans.ends - spans.starts),
            "right": (spans.ends, 1, ceilings - spans.ends),
        }[sort]
        steps = np.arange(_SORTED_TOKENS)[:, None]
        entries = scope.segment.stream.take(first + step * steps, mode="clip")
        return items.codes(scope.segment)[entries] * (steps < room)

    return np.hstack(list(hits.map(partial)))


def lines(
    hits: Matches,
    rows: Ints,
    context: int,
    boundary: Boundary = "turn",
    tiers: Mapping[str, list[str]] | None = None,
) -> pa.Table:
    """Concordance lines for these hits, which are numbered through the segments in turn."""
    added = {
        f"tier_{n}" if n in (*_LINES.names, TARGET) else n: own for n, own in (tiers or {}).items()
    }
    targets = [TARGET] * any(TARGET in own.marks for own in (hits.details or {}).values())
    schema = pa.schema([*_LINES, *((name, pa.string()) for name in (*targets, *added))])
    edges = edges_of([len(spans.starts) for spans in hits.spans.values()])
    pieces = [schema.empty_table()]
    step = max(_LINES_AT_A_TIME // max(context // 10, 1), 1)
    for first in range(0, len(rows), step):
        wanted = rows[first : first + step]
        ordered = np.sort(wanted)
        cuts = np.searchsorted(ordered, edges)
        tables = []
        for number, scope in enumerate(hits.spans):
            if len(own := ordered[cuts[number] : cuts[number + 1]] - edges[number]):
                segment, found = scope.segment, hits.stretches(scope, own)
                columns = _columns(hits.selection, segment, found, context, boundary)
                columns += [forms(hits.selection, found, f"word@{label}") for label in targets]
                columns += [labels_at(found, names) for names in added.values()]
                tables.append(pa.table(columns, schema=schema))
        pieces.append(pa.concat_tables(tables).take(np.searchsorted(ordered, wanted)))
    return pa.concat_tables(pieces)


def _columns(
    selection: Selection, segment: Segment, found: Stretches, context: int, boundary: Boundary
) -> list[Any]:
    starts, ends = found.starts, found.ends
    floors, ceilings = context_bounds(segment, found, boundary)
    untimed = np.isnan(found.start_times)
    timing = np.where(found.starts_measured & found.ends_measured, "aligned", "inherited")
    names = flat(selection.index.catalogue.documents["name"])
    return [
        names.take(document_rows(selection.index, segment)[found.documents]),
        found.speaker_codes(),
        pa.array(found.start_times, mask=untimed),
        pa.array(found.end_times, mask=np.isnan(found.end_times)),
        spelled(selection, segment, Regions(np.maximum(starts - context, floors), starts)),
        forms(selection, found, "word"),
        spelled(selection, segment, Regions(ends, np.minimum(ends + context, ceilings))),
        starts - segment.documents.starts[found.documents],
        pa.array(timing, mask=untimed),
    ]
