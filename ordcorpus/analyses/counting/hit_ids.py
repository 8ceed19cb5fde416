"""The column `id`, in the form that `model/hit_ids.py` explains and reads."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from ordcorpus.index.index import Index
from ordcorpus.search.spans.places import joined_text, places, plain_places
from ordcorpus.search.spans.stretches import Stretches, TokenRanges
from ordcorpus.util.arrays import flat, take

ID = "id"


def hit_ids(index: Index, by_segment: Sequence[Stretches]) -> pa.Array:
    """A page may draw on many segments, so its ids are spelled for them all at once."""
    if not by_segment:
        return pa.nulls(0, pa.string())
    rows = [index.catalogue.document_rows(h.segment.document_ids[h.documents]) for h in by_segment]
    documents = take(index.catalogue.identities, np.concatenate(rows))
    if all(isinstance(hits, TokenRanges) and not hits.marks for hits in by_segment):
        ends = [plain_places(by_segment)]
    else:
        ends = list(map(places, by_segment))
    spelled = flat(pa.chunked_array(ends, pa.string()))
    return joined_text("d", documents["permanent_id"], "v", documents["version"], spelled)
