"""One short example for each row of a table, chosen while the rows are counted."""

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.counting.items import all_spelled
from ordcorpus.index.regions import Regions
from ordcorpus.index.vocabulary import MISSING
from ordcorpus.results.column_text import joined
from ordcorpus.search.match.nfa import Spans
from ordcorpus.search.matches import Matches, surroundings
from ordcorpus.search.subcorpus import Scope, Subcorpus
from ordcorpus.util.arrays import Ints, changes, flat, strings, take

_BEST_LENGTH = 12
_CONTEXT = 8
_PIECES = pa.schema(dict.fromkeys(("document", "left", "match", "right"), pa.string()))
_ROW_BITS, _DOCUMENT_BITS, _WORST = 28, 30, 31
_FAULTS = np.abs(np.arange(_BEST_LENGTH + 2 * _WORST + 1) - _BEST_LENGTH) // 2 << (
    _DOCUMENT_BITS + _ROW_BITS
)
"""The leading bits of a key, by the length of the sentence."""


def example_keys(subcorpus: Subcorpus, scope: Scope, spans: Spans, lengths: Ints) -> Ints:
    """A number for each hit, given the lengths of their sentences. The least is the best example.

    That is a sentence of about a dozen tokens, and then the first in the order of documents.
    """
    segment = scope.segment
    numbers = segment.document_ids.take(segment.documents.last_started(spans.starts))
    keys = _FAULTS.take(lengths, mode="clip")
    keys |= subcorpus.index.catalogue.document_rows(numbers) << _ROW_BITS
    keys |= np.arange(len(keys))
    return keys


def example_pieces(
    hits: Matches, keys: Ints, before: Ints, after: Ints, context: int = _CONTEXT
) -> pa.Table:
    """Each example's document and text. `match` takes in so many tokens before and after the hit.

    The pieces keep the spaces between them.
    """
    subcorpus, index = hits.subcorpus, hits.subcorpus.index
    documents = (keys >> _ROW_BITS) & ((1 << _DOCUMENT_BITS) - 1)
    if not len(keys):
        return pa.Table.from_batches([], _PIECES)
    numbers, rows = subcorpus.document_scopes[documents], keys & ((1 << _ROW_BITS) - 1)
    order = np.lexsort((rows, numbers))
    firsts = np.flatnonzero(changes(numbers[order]))
    wanted = {
        subcorpus.scopes[numbers[same_scope[0]]]: rows[same_scope]
        for same_scope in np.split(order, firsts[1:])
    }

    def located(scope: Scope) -> Ints | None:
        if scope not in wanted:
            return None
        spans = Spans(*(edges[wanted[scope]] for edges in hits.spans(scope)))
        return np.array([*spans, *surroundings(scope, spans, "sentence")])

    shares = [share for share in subcorpus.map(located, lambda: 0) if share is not None]
    starts, ends, floors, ceilings = np.hstack(shares)
    starts, ends = starts - before[order], ends + after[order]
    first, last = np.maximum(starts - context, floors), np.minimum(ends + context, ceilings)
    # Each example's three pieces follow each other.
    edges = np.column_stack([first, starts, ends, last])
    runs, spaces = [], []
    for scope, bounds in zip(wanted, np.split(edges, firsts[1:]), strict=True):
        segment = scope.segment
        runs.append((segment, Regions(bounds[:, :3].ravel(), bounds[:, 1:].ravel())))
        spaces.append(segment.ids("space")[segment.stream[bounds[:, 1:3] - 1]])
    gaps = (np.concatenate(spaces) != MISSING) & (edges[:, ::2] < edges[:, 1::2])
    pieces, lines = all_spelled(subcorpus, runs), np.argsort(order)
    marks = strings(["", " ", "…"])
    left, match, right = (take(pieces, 3 * lines + n) for n in range(3))
    cut_before, gap_before, gap_after, cut_after = (
        take(marks, mark * mask[lines])
        for mark, mask in (
            (2, first > floors),
            (1, gaps[:, 0]),
            (1, gaps[:, 1]),
            (2, last < ceilings),
        )
    )
    columns = [
        take(flat(index.catalogue.documents["name"]), documents),
        joined(cut_before, left, gap_before),
        match,
        joined(gap_after, right, cut_after),
    ]
    return pa.table(columns, schema=_PIECES)


def bracketed(pieces: pa.Table) -> pa.Array:
    return flat(joined(pieces["left"], "[", pieces["match"], "]", pieces["right"]))
