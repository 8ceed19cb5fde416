"""A table is not stored, so its transcripts are made again of the tiers that the index has."""

from bisect import bisect_left, bisect_right
from collections.abc import Collection, Iterator
from typing import Any

from ordcorpus.index.index import Index
from ordcorpus.index.segment import Segment
from ordcorpus.model.codes import CODES_ROLE
from ordcorpus.model.document import Annotation, Document, Tier, TierRole
from ordcorpus.util.arrays import as_numpy

_TIER_COLUMNS = ("name", "kind", "participant", "role")
_ANNOTATION_COLUMNS = ("tier", "parent", "value", "start_time", "end_time", "timing")


class IndexedRows:
    def __init__(self, index: Index, names: Collection[str]) -> None:
        listed = index.catalogue.documents["name"].to_pylist()
        self._places = {
            listed[row]: (segment, number)
            for segment in index.segments
            for number, row in enumerate(index.catalogue.document_rows(segment.document_ids))
            if row >= 0 and listed[row] in names
        }

    def __contains__(self, name: str) -> bool:
        return name in self._places

    def document(self, name: str) -> Document:
        """Without the tiers of codes, which no transcript has."""
        tiers: dict[int, Tier] = {}
        for row, (title, kind, who, role) in _rows(*self._places[name], "tiers", _TIER_COLUMNS):
            if role != CODES_ROLE:
                said: TierRole = "speech" if kind == "interval" else "other"
                tiers[row] = Tier(title, kind, participant=who, role=said)
        annotations: dict[int, tuple[Tier, Annotation]] = {}
        rows = _rows(*self._places[name], "annotations", _ANNOTATION_COLUMNS)
        for row, (number, parent, *values) in rows:
            if tier := tiers.get(number):
                tier.annotations.append(annotation := Annotation(*values))
                annotations[row] = tier, annotation
                if parent is not None:
                    tier.parent, annotation.parent = annotations[parent]
        return Document([tier for tier in tiers.values() if tier.annotations])


def _rows(
    segment: Segment, document: int, name: str, columns: Collection[str]
) -> Iterator[tuple[int, tuple[Any, ...]]]:
    """A document's rows of a table, each with its place in the segment."""
    table = segment.table(name)
    owners = as_numpy(table["document_id"])
    first, end = bisect_left(owners, document), bisect_right(owners, document)
    own = table.select(list(columns)).slice(first, end - first)
    return enumerate(zip(*(column.to_pylist() for column in own.columns), strict=True), first)
