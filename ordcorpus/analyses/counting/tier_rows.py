"""A subcorpus's annotations on one tier, with their groups and the labels beside them."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.index.segment import Segment
from ordcorpus.search.fields import Field, document_rows
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.util.arrays import Ints, as_arrow, as_mask, as_numpy, changes, flat, scalar, take


class TierRows:
    """The selected, labelled annotations of some tiers in one segment."""

    def __init__(self, subcorpus: Subcorpus, segment: Segment, tiers: list[str]) -> None:
        self._subcorpus, self._segment = subcorpus, segment
        self._every = segment.table("annotations")
        self.rows = segment.annotations_on(tiers)
        kept = subcorpus.documents[self._documents()]
        self.rows = self.rows[kept]
        if subcorpus.speakers is not None:
            self.rows = self.rows[np.append(subcorpus.speakers, False)[self._speakers()]]
        for field, wanted in subcorpus.structure_filters:
            self.rows = self.rows[as_mask(pc.is_in(self.values_of(field), wanted))]

    def column(self, name: str) -> pa.Array:
        return flat(take(self._every[name], self.rows))

    def _documents(self) -> Ints:
        rows = document_rows(self._subcorpus.index, self._segment)
        return rows[as_numpy(self.column("document_id"))]

    def _speakers(self) -> Ints:
        catalogue = self._subcorpus.index.catalogue
        return catalogue.speaker_rows(self._documents(), self.column("speaker"))

    def seconds(self) -> pa.Array:
        """Each annotation's length; null for a point, and unless both edges were measured."""
        lengths = pc.subtract(self.column("end_time"), self.column("start_time"))
        measured = pc.and_(self.column("start_measured"), self.column("end_measured"))
        return pc.if_else(pc.and_(measured, pc.greater(lengths, scalar(0))), lengths, pa.NA)

    def values_of(self, field: Field) -> pa.Array:
        """A field of each one's document, of its speaker, or of the first token said in it."""
        if field.column is not None:
            rows = self._documents() if field.level == "document" else self._speakers()
            return field.column.take(as_arrow(rows, mask=rows < 0))
        regions, values = field.in_segment(self._subcorpus.index, self._segment)
        firsts, ends = (as_numpy(self.column(f"near_{edge}")) for edge in ("start", "end"))
        rows = np.searchsorted(regions.starts, firsts, side="right") - 1
        outside = (firsts == ends) | (firsts >= np.append(regions.ends, 0)[rows])
        return values.take(as_arrow(rows, mask=outside))

    def labels_on(self, tiers: list[str]) -> pa.Array:
        """Each annotation's label on another tier: by association, or by having the same edges."""
        theirs = self._segment.annotations_on(tiers)
        places = self._places(theirs)
        # Where two labels have one place, neither is surely the one that is meant.
        order = as_numpy(pc.sort_indices(places))
        differs = changes(as_numpy(take(places, order).dictionary_encode().indices))
        alone = order[differs & np.roll(differs, -1)]
        partners = pc.index_in(self._places(self.rows), take(places, alone))
        return flat(take(self._every["value"], theirs[alone]).take(partners))

    def _places(self, rows: Ints) -> pa.Array:
        """Keys that are equal for annotations that label one and the same thing."""
        rows = as_numpy(self._every["node"])[rows]
        anchors = take(self._every, rows)
        edges = (
            pc.round(pc.multiply(anchors[edge], scalar(1000))).cast(pa.string())
            for edge in ("start_time", "end_time")
        )
        owner = anchors["document_id"].cast(pa.string()), anchors["speaker"].fill_null(scalar(""))
        by_time = pc.binary_join_element_wise(*owner, *edges, scalar(" "))
        is_aligned = pc.equal(anchors["timing"], scalar("aligned"))
        return flat(pc.if_else(is_aligned, by_time, as_arrow(rows).cast(pa.string())))
