"""The one way to divide a subject's tokens into groups and texts, and to put them in order.

A text is one group's share of one document. Reading order is by group, document name and position.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.counting.bins import grouping_field
from ordcorpus.analyses.counting.groups import Groups, distinct
from ordcorpus.errors import UsageError
from ordcorpus.index.regions import Regions
from ordcorpus.index.segment import Segment
from ordcorpus.search.matches import Matches
from ordcorpus.search.membership import any_in, values_of
from ordcorpus.search.spans.stretches import Stretches
from ordcorpus.search.subcorpus import Partial, Scope, Subcorpus
from ordcorpus.util.arrays import (
    NO_INTS,
    Ints,
    Mask,
    as_arrow,
    changes,
    edges_of,
    flat,
    gather,
    sorted_unique,
    take,
)


@dataclass(frozen=True)
class GroupedRegions:
    """One segment's tokens, as regions that each lie in one group and one document."""

    segment: Segment
    regions: Regions
    groups: Ints
    documents: Ints

    def __getitem__(self, rows: Ints | Mask) -> "GroupedRegions":
        columns = self.regions[rows], self.groups[rows], self.documents[rows]
        return GroupedRegions(self.segment, *columns)

    def token_types(self) -> Ints:
        """Each token's type."""
        return self.segment.types_in(self.regions)

    def words(self) -> Ints:
        """How many words each region holds."""
        return self.segment.words_in(self.regions).astype(np.int64)

    def region_at(self, positions: Ints) -> Ints:
        """The last region to start at or before each position; -1 if none does."""
        order = np.argsort(self.regions.starts)
        return np.append(order, -1)[self.regions[order].last_started(positions)]

    @cached_property
    def firsts(self) -> Mask:
        """The regions that begin a text."""
        return changes(self.groups) | changes(self.documents)

    def spread(self, values: Ints) -> Ints:
        """Each token's value, given each region's."""
        return np.repeat(values.astype(np.int32), self.regions.lengths)

    def token_texts(self) -> Ints:
        return self.spread(np.cumsum(self.firsts) - 1)

    def owners(self, texts: Ints) -> list[Ints]:
        """The group and the document of some texts."""
        return [self.groups[self.firsts][texts], self.documents[self.firsts][texts]]


class GroupedTokens:
    """A subcorpus's tokens, or those of some hits, by the values of a field."""

    def __init__(
        self,
        subject: Subcorpus | Matches,
        per: str | None,
        *,
        sentences: bool = False,
        disjoint: bool = False,
    ) -> None:
        """With `sentences`, a hit stands for the whole sentences that it lies in.

        With `disjoint`, a field that puts a token in two groups is refused.
        """
        self._sentences, self._disjoint = sentences, disjoint
        self.hits = subject if isinstance(subject, Matches) else None
        self.subcorpus = subject.subcorpus if isinstance(subject, Matches) else subject
        self.index = self.subcorpus.index
        self.groups = Groups(self.subcorpus, per)

    def in_hits(self, scope: Scope) -> Regions | None:
        """The hits' tokens. One that lies in two hits is taken once."""
        if self.hits is None:
            return None
        spans = self.hits.spans(scope)
        order = np.argsort(spans.starts, kind="stable")
        covered = Regions.covering(spans.starts[order], spans.ends[order])
        return sentences_of(scope.segment, covered) if self._sentences else covered

    def in_scope(self, scope: Scope, *, by_group: bool = True) -> GroupedRegions:
        """The selected regions in reading order or, unless `by_group`, by document and position."""
        cells = self.groups.cells(scope)
        regions, groups, documents = cells.regions, cells.groups, cells.documents
        if self._disjoint and (regions.starts[1:] < regions.ends[:-1]).any():
            raise UsageError(
                f"parts must not overlap, but some tokens have two values of {self.groups.per}, "
                "because one structure lies inside another. Choose another field."
            )
        if (hits := self.in_hits(scope)) is not None:
            regions, rows, _ = regions.overlaps(hits)
            groups, documents = groups[rows], documents[rows]
        piece = GroupedRegions(scope.segment, regions, groups, documents)
        return piece[reading_order([piece], by_group=by_group)]

    def map(self, partial: Callable[[GroupedRegions], Partial]) -> list[Partial]:
        return list(self.subcorpus.map(lambda scope: partial(self.in_scope(scope))))

    def form_ranks(self, piece: GroupedRegions, attribute: str) -> Ints:
        ranks = gather(self.index.vocabulary(attribute).ranks, piece.segment.ids(attribute))
        return gather(ranks, piece.token_types())

    def table(self, groups: Ints, columns: Mapping[str, Any]) -> pa.Table:
        """A table with the groups' names first, and NaN as an empty cell."""
        return table_of(self.groups.column(groups, list(columns)) | dict(columns))

    def named(self, documents: Ints) -> dict[str, pa.Array]:
        """The column that names each text's document, unless its group does."""
        if self.groups.heading == "document":
            return {}
        return {"document": take(flat(self.index.catalogue.documents["name"]), documents)}


class GroupedStretches:
    """Whole hits by the values of a field. One that touches two groups is in both."""

    def __init__(self, hits: Matches, per: str | None) -> None:
        self._index = index = hits.subcorpus.index
        self._field = field = None if per is None else grouping_field(index, per)
        values = []
        if field and not hits.is_plain:
            # An annotation may be in a document, or of a speaker, that has no words.
            values = list(
                hits.map(
                    lambda scope, _: values_of(index, hits.stretches(scope), field)[1].unique()
                )
            )
        self.groups = Groups(hits.subcorpus, per, also=[distinct(values)])

    def memberships(self, stretches: Stretches) -> tuple[Ints, Ints]:
        """Each stretch's row, in order and once for each of its groups, and those groups."""
        if self._field is None:
            return np.arange(len(stretches)), np.zeros(len(stretches), np.int64)
        rows, values = values_of(self._index, stretches, self._field)
        size = len(self.groups)
        return np.divmod(sorted_unique(rows * size + self.groups.numbers(values)), size)


def reading_order(pieces: Sequence[GroupedRegions], *, by_group: bool = True) -> Ints:
    """What sorts the regions of several segments, laid end to end. Ties keep their order."""
    keys = [end_to_end([piece.documents for piece in pieces])]
    if by_group:
        keys.append(end_to_end([piece.groups for piece in pieces]))
    return np.lexsort(keys)


def offsets_in(order: Ints, sizes: Sequence[Ints]) -> list[Ints]:
    """Where each segment's regions start, if all are put in this order and have these sizes."""
    offsets: Ints = np.empty(len(order), np.int64)
    offsets[order] = edges_of(end_to_end(sizes)[order])[:-1]
    return np.split(offsets, edges_of(list(map(len, sizes)))[1:])[:-1]


def group_sizes(pieces: Sequence[GroupedRegions], sizes: Sequence[Ints], groups: int) -> Ints:
    """The sum, in each group, of its regions' sizes."""
    numbers = end_to_end([piece.groups for piece in pieces])
    return np.bincount(numbers, end_to_end(sizes), groups).astype(np.int64)


def end_to_end(arrays: Sequence[Ints]) -> Ints:
    return np.concatenate([NO_INTS, *arrays])


def table_of(columns: Mapping[str, Any]) -> pa.Table:
    return pa.table({name: _without_nan(values) for name, values in columns.items()})


def _without_nan(values: Any) -> pa.Array:
    if type(values) is np.ndarray and values.dtype.kind in "biuf":
        return as_arrow(values, mask=np.isnan(values))
    return values if isinstance(values, pa.Array) else pa.array(values, from_pandas=True)


def sentences_of(segment: Segment, regions: Regions) -> Regions:
    """The sentences that hold a part of some region."""
    every = segment.sentences
    return every[any_in(regions.overlaps(every)[2], len(every))]
