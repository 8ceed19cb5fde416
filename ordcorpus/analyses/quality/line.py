"""A selection's tokens in one array, in order of group, document name and position."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.counting.groups import Cells, Groups
from ordcorpus.analyses.counting.items import Items
from ordcorpus.analyses.quality.passage import Passage
from ordcorpus.errors import UsageError
from ordcorpus.search.subcorpus import Selection
from ordcorpus.util.arrays import NO_INTS, Ints, edges_of, encode, gather, ranges, run_of

MOST_TOKENS = 200_000_000


class Line:
    """It is made of pieces, each a run of tokens in one group and one document."""

    def __init__(self, selection: Selection, per: str | None) -> None:
        if selection.size[0] > MOST_TOKENS:
            raise UsageError(
                f"this analysis reads at most {MOST_TOKENS:,} tokens in order, "
                f"not {selection.size[0]:,}; choose some of them with --where"
            )
        self.selection, self.groups = selection, Groups(selection, per)
        self._segments = [scope.segment for scope in selection.scopes]
        self._cells = [self.groups.cells(scope) for scope in selection.scopes]
        offsets = edges_of([len(segment.frequencies) for segment in self._segments])
        lengths = _joined([own.regions.lengths for own in self._cells])
        groups = _joined([own.groups for own in self._cells])
        self._order = np.lexsort((_joined([own.documents for own in self._cells]), groups))
        self._lengths = lengths
        self.stream = self._in_order(
            [
                segment.entries_in(own.regions).astype(np.int32) + np.int32(offset)
                for segment, own, offset in zip(self._segments, self._cells, offsets, strict=False)
            ]
        )
        """Each token's entry. Entries are numbered through all the segments."""
        self.edges = edges_of(np.bincount(groups, lengths, len(self.groups)).astype(np.int64))
        """Where each group starts."""

    def _in_order(self, of_tokens: list[Ints]) -> Ints:
        every = np.concatenate([np.empty(0, np.int32), *of_tokens])
        slices = edges_of(self._lengths)[self._order], self._lengths[self._order]
        return pa.LargeListViewArray.from_arrays(*slices, every).flatten().to_numpy()

    def groups_by(self, groups: Groups) -> Ints:
        """Each token's group in another division."""

        def of_tokens(own: Cells, theirs: Cells) -> Ints:
            return theirs.groups[theirs.regions.last_started(own.regions.positions())]

        others = map(groups.cells, self.selection.scopes)
        return self._in_order(list(map(of_tokens, self._cells, others)))

    @cached_property
    def _pieces(self) -> tuple[Ints, Ints]:
        firsts = [
            own.regions.starts - documents.starts[documents.last_started(own.regions.starts)]
            for own, documents in zip(
                self._cells, (segment.documents for segment in self._segments), strict=True
            )
        ]
        return edges_of(self._lengths[self._order]), _joined(firsts)[self._order]

    def positions(self, tokens: Ints) -> Ints:
        """Where some tokens stand in their documents, counted from 0."""
        edges, firsts = self._pieces
        pieces = run_of(edges, tokens)
        return firsts[pieces] + tokens - edges[pieces]

    def codes(self, items: Items) -> Ints:
        """Each token's code."""
        codes = _joined([items.codes(segment) for segment in self._segments])
        return gather(codes.astype(np.int32), self.stream)

    @cached_property
    def _ids(self) -> dict[str, Ints]:
        names = ("word", "lc", "kind", "space")
        return {name: _joined([own.ids(name) for own in self._segments]) for name in names}

    def passage(self, tokens: Ints | slice) -> Passage:
        entries, stream = encode(pa.array(self.stream[tokens]))
        vocabularies, rows = self.selection.index.vocabularies, entries.to_numpy()
        columns = {
            name: vocabularies[name].values.take(ids[rows]) for name, ids in self._ids.items()
        }
        return Passage(pa.table(columns), stream)

    def quoted(self, starts: Ints, ends: Ints) -> pa.Array:
        return self.passage(ranges(starts, ends - starts)).cut(ends - starts)


def _joined(arrays: Sequence[Ints]) -> Ints:
    return np.concatenate([NO_INTS, *arrays])
