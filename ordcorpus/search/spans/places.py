"""Where hits lie in their documents, as the end of their ids says it: t40-42, a7."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.search.spans.stretches import Annotations, Pauses, Stretches, TokenRanges
from ordcorpus.util.arrays import Ints, as_arrow, flat, scalar


def joined_text(*pieces: Any) -> pa.Array:
    """Each piece is a constant text, or a column of any kind."""
    texts = (scalar(p) if isinstance(p, str) else as_arrow(p).cast(pa.string()) for p in pieces)
    return flat(pc.binary_join_element_wise(*texts, scalar("")))


def places(hits: Stretches) -> pa.Array:
    """A hit on a code lies where the hit lay that was coded. A whole document has no place."""
    segment = hits.segment
    if isinstance(hits, TokenRanges):
        return token_places(hits)
    if isinstance(hits, Annotations):
        firsts = segment.annotation_numbers("document_id").searchsorted(hits.documents)
        return pc.coalesce(hits.column("coded_place"), joined_text("a", hits.annotations - firsts))
    if isinstance(hits, Pauses):
        return joined_text("p", np.rint(1000 * hits.start_times).astype(np.int64))
    return pa.repeat(scalar(""), len(hits))


def plain_places(by_segment: Sequence[Stretches]) -> pa.Array:
    """Those of runs of tokens, without their labels."""
    edges = np.hstack([np.array([hits.starts, hits.ends]) - _firsts(hits) for hits in by_segment])
    return joined_text("t", edges[0], "-", edges[1])


def _firsts(hits: Stretches) -> Ints:
    return hits.segment.documents.starts[hits.documents]


def token_places(hits: Stretches) -> pa.Array:
    firsts, pieces = _firsts(hits), [plain_places([hits])]
    for tokens in partners(hits):
        partner = joined_text("+", tokens - firsts)
        pieces.append(pc.if_else(as_arrow(tokens >= 0), partner, scalar("")))
    return joined_text(*pieces)


def partners(hits: Stretches) -> Ints:
    """A row for each label: the labelled tokens outside each hit, in order and once, or else -1."""
    marks = np.array(list(hits.marks.values()), np.int64).reshape(len(hits.marks), len(hits))
    marks[(marks >= hits.starts) & (marks < hits.ends)] = -1
    marks.sort(axis=0)
    marks[1:][marks[1:] == marks[:-1]] = -1
    return marks[(marks >= 0).any(axis=1)]
