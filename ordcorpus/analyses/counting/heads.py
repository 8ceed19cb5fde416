"""Dependency heads, which the store has and the index does not."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.index.segment import Segment
from ordcorpus.store import listings
from ordcorpus.store.database import Database
from ordcorpus.util.arrays import Ints, as_numpy, flat, ranges, sorted_unique


class Heads:
    def __init__(self, database: Database) -> None:
        self._database = database
        self.exist = listings.has_heads(database)

    def at(self, segment: Segment, positions: Ints) -> pa.Array:
        """The number of each token's head in its sentence: 0 for the root, and null if unknown."""
        if not self.exist or not len(positions):
            return pa.nulls(len(positions), pa.int32())
        sentences = segment.sentences
        starts = sentences.starts[sorted_unique(sentences.last_started(positions))]
        owners = segment.documents.last_started(starts)
        firsts = starts - segment.documents.starts[owners]
        ids = segment.document_ids[sorted_unique(owners)].tolist()
        stored = listings.heads(self._database, ids, int(firsts.min()), int(firsts.max()))
        documents = pc.index_in(stored["document_id"], pa.array(segment.document_ids, pa.int32()))
        starts = segment.documents.starts[as_numpy(documents)] + as_numpy(stored["first_token"])
        known = ranges(starts, as_numpy(pc.list_value_length(stored["heads"])))
        places = pc.index_in(pa.array(positions, pa.int64()), pa.array(known, pa.int64()))
        return flat(pc.list_flatten(stored["heads"])).take(places)

    def positions(self, segment: Segment, positions: Ints, heads: pa.Array) -> pa.Array:
        """Where those heads lie in the segment. A root has none."""
        starts = segment.sentences.starts[segment.sentences.last_started(positions)]
        return pc.add(pc.if_else(pc.greater(heads, 0), heads, None), starts.astype(np.int64) - 1)
