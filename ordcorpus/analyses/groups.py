"""Dividing a selection by the values of a field."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.index.regions import Regions
from ordcorpus.model.arrays import NO_INTS, Ints, as_numpy, flat
from ordcorpus.model.values import typed
from ordcorpus.search.fields import documents_at, find_field
from ordcorpus.search.selection import Scope, Selection


@dataclass(frozen=True)
class Cells:
    """A segment's selected tokens, cut so that each region has one group and one document."""

    regions: Regions
    groups: Ints
    documents: Ints


class Groups:
    """Groups are numbered in the order of their values, and the one without a value is last."""

    def __init__(self, selection: Selection, per: str | None) -> None:
        self.per = per
        index = selection.index
        field = per and find_field(index, per)
        divided = {}
        for scope in selection.scopes:
            regions, values = (
                scope.segment.documents,
                pa.nulls(len(scope.segment.documents), "string"),
            )
            if field:
                regions, values = field.in_segment(index, scope.segment)
            regions, rows, _ = regions.overlaps(scope.regions or _whole(scope))
            divided[scope] = regions, values.take(rows)
        spellings = flat(pa.chunked_array([v for _, v in divided.values()], "string")).unique()
        spellings = spellings.sort() if field else pa.nulls(1, "string")
        # As with --where, F and f are one gender; but they are two speakers.
        is_name = field and field.name in ("document", "speaker")
        keys = spellings if is_name else pc.utf8_lower(spellings)
        labels = typed(spellings.take(pc.index_in(keys.unique(), keys)))
        order = pc.sort_indices(labels)
        self.labels = labels.take(order)
        numbers = pc.index_in(keys, keys.unique().take(order))
        self.cells = {
            scope: Cells(
                regions,
                as_numpy(numbers.take(pc.index_in(values, spellings))).astype(np.int64),
                documents_at(index, scope.segment, regions.starts),
            )
            for scope, (regions, values) in divided.items()
        }

    def __len__(self) -> int:
        return len(self.labels)

    def words(self) -> Ints:
        groups = np.concatenate([NO_INTS, *(cells.groups for cells in self.cells.values())])
        sizes = [scope.segment.words_in(cells.regions) for scope, cells in self.cells.items()]
        return np.bincount(groups, np.concatenate([NO_INTS, *sizes]), len(self)).astype(np.int64)

    def column(self, groups: Ints, taken: list[str]) -> dict[str, pa.Array]:
        """The column that names each row's group, if there are groups."""
        if self.per is None:
            return {}
        return {f"per_{self.per}" if self.per in taken else self.per: self.labels.take(groups)}


def _whole(scope: Scope) -> Regions:
    return Regions.between(np.array([0, len(scope.segment)]))


def per_million(counts: Ints, sizes: Ints) -> pa.Array:
    return pa.array(counts * 1e6 / np.maximum(sizes, 1), mask=sizes == 0)
