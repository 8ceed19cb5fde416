"""A subject's tokens, by group and by text. A text is one group's share of one document."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.counting.groups import Groups
from ordcorpus.index.index import Index
from ordcorpus.index.regions import Regions
from ordcorpus.index.segment import Segment
from ordcorpus.model.kinds import COUNTED_KINDS
from ordcorpus.search.matches import Matches
from ordcorpus.search.membership import any_in
from ordcorpus.search.subcorpus import Partial, Scope, Selection
from ordcorpus.util.arrays import NO_INTS, Ints, Mask, as_mask, changes, flat, gather, strings
from ordcorpus.util.tally import Tally, tally


@dataclass(frozen=True)
class Piece:
    """What one segment holds, in order of group, document and position."""

    segment: Segment
    regions: Regions
    groups: Ints
    documents: Ints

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


class Texts:
    def __init__(
        self, subject: Selection | Matches, per: str | None, *, sentences: bool = False
    ) -> None:
        """With `sentences`, a hit stands for the whole sentences that it lies in."""
        self._sentences = sentences
        self.hits = subject if isinstance(subject, Matches) else None
        self.selection = subject.selection if isinstance(subject, Matches) else subject
        self.index = self.selection.index
        self.groups = Groups(self.selection, per)

    def in_hits(self, scope: Scope) -> Regions | None:
        """Their tokens. One that lies in two hits is taken once."""
        if self.hits is None:
            return None
        spans = self.hits.spans(scope)
        order = np.argsort(spans.starts, kind="stable")
        found = Regions.covering(spans.starts[order], spans.ends[order])
        return sentences_of(scope.segment, found) if self._sentences else found

    def piece(self, scope: Scope) -> Piece:
        cells = self.groups.cells(scope)
        regions = cells.regions
        rows: Ints = np.arange(len(regions))
        if (hits := self.in_hits(scope)) is not None:
            regions, rows, _ = regions.overlaps(hits)
        groups, documents = cells.groups[rows], cells.documents[rows]
        order = np.lexsort((regions.starts, documents, groups))
        return Piece(scope.segment, regions[order], groups[order], documents[order])

    def map(self, partial: Callable[[Piece], Partial]) -> list[Partial]:
        return list(self.selection.map(lambda scope: partial(self.piece(scope))))

    def languages(self) -> dict[str | None, list[str]]:
        """The names of the documents that have words here, by their recorded language."""

        def partial(piece: Piece) -> Ints:
            return np.unique(piece.documents[piece.segment.words_in(piece.regions) > 0])

        documents = np.concatenate([NO_INTS, *self.map(partial)])
        known = self.index.catalogue.document_fields.get("language")
        names = self.index.catalogue.documents["name"].take(documents).to_pylist()
        if known is None:
            return {None: names}
        found: dict[str | None, list[str]] = {}
        for language, name in zip(known.take(documents).to_pylist(), names, strict=True):
            found.setdefault(language, []).append(name)
        return found

    def table(self, groups: Ints, columns: Mapping[str, Any]) -> pa.Table:
        """With the groups' names first, and with NaN as an empty cell."""
        return table_of(self.groups.column(groups, list(columns)) | dict(columns))

    def named(self, documents: Ints) -> dict[str, pa.Array]:
        """The column that names each text's document, unless its group does."""
        if self.groups.heading == "document":
            return {}
        return {"document": flat(self.index.catalogue.documents["name"]).take(documents)}


def table_of(columns: Mapping[str, Any]) -> pa.Table:
    return pa.table(
        {
            name: own if isinstance(own, pa.Array) else pa.array(own, from_pandas=True)
            for name, own in columns.items()
        }
    )


def sentences_of(segment: Segment, regions: Regions) -> Regions:
    """Those that hold a part of some region."""
    every = segment.sentences
    return every[any_in(regions.overlaps(every)[2], len(every))]


def word_entries(index: Index, segment: Segment) -> Mask:
    kinds = pc.is_in(index.vocabulary("kind").values, strings(COUNTED_KINDS))
    return gather(as_mask(kinds), segment.ids("kind"))


def added(shares: list[Tally], width: int) -> Tally:
    """The sum of tallies that have so many keys."""
    keys = [np.concatenate([NO_INTS, *(own.keys[n] for own in shares)]) for n in range(width)]
    return tally(keys, np.concatenate([NO_INTS, *(own.counts for own in shares)]))
