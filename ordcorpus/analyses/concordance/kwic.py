"""Hits in their context."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Annotated, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.concordance.result import Concordance
from ordcorpus.analyses.concordance.shown_hits import ShownHits, at_rows
from ordcorpus.analyses.counting.columns import hit_column, label_heading
from ordcorpus.analyses.counting.forms import as_written, check_form, forms, labels_at, tiers_named
from ordcorpus.analyses.counting.hit_ids import ID, hit_ids
from ordcorpus.analyses.counting.items import Items, all_spelled, spelled
from ordcorpus.analyses.framework.definition import Help, Limit, Topic, analysis
from ordcorpus.analyses.framework.parameters import Columns
from ordcorpus.errors import UsageError
from ordcorpus.index.index import Index
from ordcorpus.index.regions import Regions
from ordcorpus.messages import advise
from ordcorpus.model.codes import CODES_SHOWN, SHOWN_CODE
from ordcorpus.results.deferred import deferred
from ordcorpus.results.result import SHOWN_ROWS
from ordcorpus.search.cql.ast import TARGET
from ordcorpus.search.matches import Matches, context_bounds
from ordcorpus.search.ordering import opening
from ordcorpus.search.plan.names import tiers_called
from ordcorpus.search.spans.places import joined_text
from ordcorpus.search.spans.stretches import Stretches, TokenRanges
from ordcorpus.search.spans.ties import words_of
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.util.arrays import NO_INTS, Ints, as_arrow, as_numpy, flat, scalar, take

_Column = Callable[[Stretches], pa.Array]

_WORD = "word"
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
    column: Columns = (),
    turns: Annotated[
        int | None, Help("Show who said what: this many turns on each side of the hit's.", most=20)
    ] = None,
    interlinear: Annotated[
        Sequence[str],
        Help(
            "Show glossed examples with these tiers as their lines, such as mb,ge; or auto.",
            metavar="TIERS",
        ),
    ] = (),
    translation: Annotated[
        Sequence[str],
        Help(
            "The tier of the examples' free translation, if its name does not tell; or none.",
            metavar="TIER",
        ),
    ] = (),
    page: Annotated[int | None, Help("Give this page of `limit` lines, or of 50.", least=1)] = None,
    limit: Limit = None,
) -> Concordance:
    """Show each hit with the words around it, within its speaker's turn.

    Example:
        >>> lines = corpus.search("from floor to ceiling").concordance(context=2)
        >>> [(row["left"], row["match"], row["right"]) for row in lines.head(1)]
        [('with windows', 'from floor to ceiling', ', and')]
    """
    if interlinear and turns is not None:
        raise UsageError(advise("{interlinear} and {turns} are two views; choose one"))
    if translation and not interlinear:
        raise UsageError(
            advise("{translation} is for examples; add {interlinear}", interlinear="auto")
        )
    tiers = {name: tiers_named(hits.subcorpus.index, name) for name in tier}
    if sort not in ("document", *_PLACES):
        sort = f"lc@{TARGET}" if sort == TARGET else sort
        try:
            check_form(hits.subcorpus.index, sort)
        except UsageError as error:
            raise UsageError(
                "sort is document, left, match, right or a form: " + error.message
            ) from None
    size = SHOWN_ROWS if page and limit is None else limit
    first = (page - 1) * size if page and size else 0
    if sort == "document" and size is not None:
        by_segment = opening(hits, first + size)
    else:
        by_segment = [part for part in map(hits.stretches, hits.scopes) if len(part)]
    index = hits.subcorpus.index
    documents = [
        index.catalogue.document_rows(part.segment.document_ids[part.documents])
        for part in by_segment
    ]
    keys = [np.concatenate([NO_INTS, *documents])]
    if sort != "document" and by_segment:
        keys += list(_sort_keys(hits.subcorpus, by_segment, sort)[::-1])
    rows = np.lexsort(keys)[first:][:size]
    ordered = np.sort(rows)
    shown = at_rows(by_segment, ordered)
    added = _added(hits.subcorpus, by_segment, shown, tiers, column)
    table = _lines(hits.subcorpus, by_segment, ordered, context)
    for name, cells in (added | _codes_shown(index, added) | {ID: hit_ids(index, shown)}).items():
        table = table.append_column(name, cells)
    is_in_order = bool((rows == ordered).all())
    lines = Concordance(
        table if is_in_order else take(table, np.searchsorted(ordered, rows)),
        available=deferred(lambda: hits.total),
        added_columns=tuple(added),
        first_number=first + 1,
    )
    if interlinear:
        from ordcorpus.analyses.concordance.interlinear import with_examples

        return with_examples(lines, ShownHits(index, by_segment, rows), interlinear, translation)
    if turns is not None:
        from ordcorpus.analyses.concordance.turns import with_turns

        return with_turns(lines, ShownHits(index, by_segment, rows), turns, context)
    return lines


def _added(
    subcorpus: Subcorpus,
    by_segment: list[Stretches],
    shown: list[Stretches],
    tiers: Mapping[str, list[str]],
    asked: Sequence[str],
) -> dict[str, pa.Array]:
    """The columns beyond those of every concordance, for the hits that are shown."""
    texts: dict[str, _Column] = {}
    for label in dict.fromkeys(label for part in by_segment for label in part.marks):
        texts[label_heading(label)] = partial(forms, subcorpus, by=f"word@{label}")
    if any(map(_label_words, by_segment)):
        texts[_WORD] = lambda part: spelled(subcorpus, part.segment, words_of(part))
    for name, names in tiers.items():
        heading = f"tier_{name}" if name in (*_LINES.names, ID, TARGET, *texts) else name
        texts[heading] = partial(labels_at, tiers=names)
    added = {
        heading: flat(pa.chunked_array(map(column, shown), pa.string()))
        for heading, column in texts.items()
    }
    for name in asked:
        if name not in ("document", "speaker", *added):
            heading = f"column_{name}" if name in (*_LINES.names, ID) else name
            added[heading] = hit_column(subcorpus, shown, name)
    return added


def _codes_shown(index: Index, added: Mapping[str, pa.Array]) -> dict[str, pa.Array]:
    before, between, after = SHOWN_CODE
    pieces = [
        joined_text(before + name + between, cells, after).fill_null(scalar(""))
        for name, cells in added.items()
        if index.code_tiers.intersection(tiers_called(index, name))
    ]
    return {CODES_SHOWN: joined_text(*pieces)} if pieces else {}


def _label_words(hits: Stretches) -> bool:
    """Whether some are glosses or the like, whose word is neither the match nor its context."""
    if hits.annotations is None:
        return False
    return bool((~hits.have_own_tokens() & (words_of(hits).lengths > 0)).any())


def _sort_keys(subcorpus: Subcorpus, by_segment: list[Stretches], sort: str) -> Ints:
    """For every hit, the codes of the tokens that it is sorted by, nearest first."""
    if sort not in _PLACES or (sort == "match" and not isinstance(by_segment[0], TokenRanges)):
        shown = [forms(subcorpus, part, "lc" if sort == "match" else sort) for part in by_segment]
        return as_numpy(pc.rank(pa.concat_arrays(shown), tiebreaker="dense"))[None, :]
    items = Items(subcorpus, "lc", all_tokens=True)

    def keys(part: Stretches) -> Ints:
        segment = part.segment
        floors, ceilings = context_bounds(segment, part, "turn")
        if not len(segment):
            return np.zeros((_SORTED_TOKENS, len(floors)), np.int32)
        first, step, room = {
            "left": (part.starts - 1, -1, part.starts - floors),
            "match": (part.starts, 1, part.ends - part.starts),
            "right": (part.ends, 1, ceilings - part.ends),
        }[sort]
        steps = np.arange(_SORTED_TOKENS)[:, None]
        token_types = segment.stream.take(first + step * steps, mode="clip")
        return items.codes(segment)[token_types] * (steps < room)

    return np.hstack(list(map(keys, by_segment)))


def _lines(subcorpus: Subcorpus, by_segment: list[Stretches], rows: Ints, context: int) -> pa.Table:
    """Lines for some of the hits, which are numbered through the segments in turn."""
    if not len(rows):
        return pa.table([pa.nulls(0, column.type) for column in _LINES], schema=_LINES)
    step = max(_LINES_AT_A_TIME // max(context // 10, 1), 1)
    pieces = (
        at_rows(by_segment, rows[first : first + step]) for first in range(0, len(rows), step)
    )
    return pa.concat_tables(
        pa.table(_columns(subcorpus, some, context), schema=_LINES) for some in pieces
    )


def _columns(subcorpus: Subcorpus, by_segment: list[Stretches], context: int) -> list[Any]:
    """A page may draw on many segments, so all that can be is done once for them all."""
    index, runs, documents, positions = subcorpus.index, [], [], []
    for part in by_segment:
        segment, starts, ends = part.segment, part.starts, part.ends
        floors, ceilings = context_bounds(segment, part, "turn")
        lows, highs = np.maximum(starts - context, floors), np.minimum(ends + context, ceilings)
        # Other hits are spelled below, and may be as long as a document.
        last = ends if isinstance(part, TokenRanges) else starts
        edges = np.array([(lows, starts, ends), (starts, last, highs)])
        runs.append((segment, Regions(edges[0].T.ravel(), edges[1].T.ravel())))
        documents.append(index.catalogue.document_rows(segment.document_ids[part.documents]))
        positions.append(starts - segment.documents.starts[part.documents])
    texts = all_spelled(subcorpus, runs)
    left, match, right = (take(texts, np.arange(n, len(texts), 3)) for n in range(3))
    if not isinstance(by_segment[0], TokenRanges):
        match = pa.chunked_array([as_written(subcorpus, part) for part in by_segment])
    start, end, timing = _times(by_segment, len(left))
    speakers = (
        part.speaker_codes() if part.segment.has_speakers else pa.nulls(len(part), pa.string())
        for part in by_segment
    )
    return [
        take(flat(index.catalogue.documents["name"]), np.concatenate(documents)),
        pa.chunked_array(speakers),
        start,
        end,
        left,
        match,
        right,
        as_arrow(np.concatenate(positions)),
        timing,
    ]


def _times(by_segment: list[Stretches], count: int) -> tuple[pa.Array, ...]:
    if not any(part.segment.has_recordings for part in by_segment):
        return tuple(pa.nulls(count, _LINES.field(n).type) for n in ("start", "end", "timing"))
    starts = np.concatenate([part.start_times for part in by_segment])
    ends = np.concatenate([part.end_times for part in by_segment])
    measured = np.concatenate([part.starts_measured & part.ends_measured for part in by_segment])
    return (
        as_arrow(starts, mask=np.isnan(starts)),
        as_arrow(ends, mask=np.isnan(ends)),
        pc.if_else(
            as_arrow(measured, mask=np.isnan(starts)), scalar("aligned"), scalar("inherited")
        ),
    )
