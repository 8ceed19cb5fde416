"""One short example for each row of a table, chosen while the rows are counted."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.items import spelled
from ordcorpus.index.regions import Regions
from ordcorpus.index.vocabulary import MISSING
from ordcorpus.model.arrays import Ints, flat
from ordcorpus.search.fields import document_rows, documents_at
from ordcorpus.search.matcher import Spans
from ordcorpus.search.matches import Matches, surroundings
from ordcorpus.search.selection import Scope, Selection

_BEST_LENGTH = 12
_CONTEXT = 8
_PIECES = pa.schema(dict.fromkeys(("document", "left", "match", "right"), pa.string()))
_ROW_BITS, _DOCUMENT_BITS, _WORST = 28, 30, 31


def example_keys(selection: Selection, scope: Scope, spans: Spans, lengths: Ints) -> Ints:
    """A number for each hit, given the lengths of their sentences. The least is the best example.

    That is a sentence of about a dozen tokens, and then the first in the order of documents.
    """
    faults = np.minimum(np.abs(lengths - _BEST_LENGTH) >> 1, _WORST).astype(np.int64)
    documents = documents_at(selection.index, scope.segment, spans.starts)
    return (faults << _DOCUMENT_BITS | documents) << _ROW_BITS | np.arange(len(documents))


def example_pieces(
    hits: Matches, keys: Ints, before: Ints, after: Ints, context: int = _CONTEXT
) -> pa.Table:
    """Each example's document and text. `match` takes in so many tokens before and after the hit.

    The pieces keep the spaces between them.
    """
    selection, index = hits.selection, hits.selection.index
    documents = (keys >> _ROW_BITS) & ((1 << _DOCUMENT_BITS) - 1)
    tables, order = [_PIECES.empty_table()], [keys[:0]]
    for scope in selection.scopes:
        segment = scope.segment
        own = np.flatnonzero(np.isin(documents, document_rows(index, segment)))
        if not len(own):
            continue
        rows = keys[own] & ((1 << _ROW_BITS) - 1)
        own, rows = own[np.argsort(rows)], np.sort(rows)
        spans = Spans(*(edges[rows] for edges in hits.spans(scope)))
        floors, ceilings = surroundings(scope, spans, "sentence")
        starts, ends = spans.starts - before[own], spans.ends + after[own]
        first, last = np.maximum(starts - context, floors), np.minimum(ends + context, ceilings)
        spaces = segment.ids("space")
        gap_before = (first < starts) & (spaces[segment.stream[starts - 1]] != MISSING)
        gap_after = (ends < last) & (spaces[segment.stream[ends - 1]] != MISSING)
        left, match, right = (
            spelled(selection, segment, Regions(*edges))
            for edges in ((first, starts), (starts, ends), (ends, last))
        )
        columns = [
            flat(index.catalogue.documents["name"]).take(documents[own]),
            _joined(pc.if_else(first > floors, "…", ""), left, pc.if_else(gap_before, " ", "")),
            match,
            _joined(pc.if_else(gap_after, " ", ""), right, pc.if_else(last < ceilings, "…", "")),
        ]
        tables.append(pa.table(columns, schema=_PIECES))
        order.append(own)
    return pa.concat_tables(tables).take(np.argsort(np.concatenate(order)))


def bracketed(pieces: pa.Table) -> pa.Array:
    return flat(_joined(pieces["left"], "[", pieces["match"], "]", pieces["right"]))


def _joined(*pieces: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*pieces, "")
