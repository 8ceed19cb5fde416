"""A subcorpus's grouped tokens in one array, for the analyses that read texts from end to end."""

from functools import cached_property

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.counting.grouped_tokens import (
    GroupedTokens,
    end_to_end,
    group_sizes,
    reading_order,
)
from ordcorpus.analyses.counting.groups import Groups
from ordcorpus.analyses.counting.items import Items
from ordcorpus.analyses.counting.listed_hits import tokens_at
from ordcorpus.analyses.counting.passage import Passage
from ordcorpus.errors import UsageError
from ordcorpus.messages import advise
from ordcorpus.search.matches import Matches
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.util.arrays import Ints, edges_of, encode, gather, ranges, run_of

MOST_TOKENS = 200_000_000


class TokenStream:
    """A token's number is its place in reading order."""

    def __init__(self, subcorpus: Subcorpus, per: str | None) -> None:
        if subcorpus.size[0] > MOST_TOKENS:
            raise UsageError(
                f"this analysis reads at most {MOST_TOKENS:,} tokens in order, not "
                f"{subcorpus.size[0]:,}; " + advise("choose some of them with {where}")
            )
        tokens = GroupedTokens(subcorpus, per)
        self.subcorpus, self.groups = subcorpus, tokens.groups
        self._pieces = pieces = list(map(tokens.in_scope, subcorpus.scopes))
        lengths = [piece.regions.lengths for piece in pieces]
        self._order, self._lengths = reading_order(pieces), end_to_end(lengths)
        offsets = edges_of([len(piece.segment.frequencies) for piece in pieces]).astype(np.int32)
        self._token_types = self._in_order(
            [
                p.token_types().astype(np.int32) + offset
                for p, offset in zip(pieces, offsets, strict=False)
            ]
        )
        """Each token's. Types are numbered through all the segments."""
        self.edges = edges_of(group_sizes(pieces, lengths, len(self.groups)))
        """Where each group starts."""

    def _in_order(self, of_tokens: list[Ints]) -> Ints:
        every = np.concatenate([np.empty(0, np.int32), *of_tokens])
        slices = edges_of(self._lengths)[self._order], self._lengths[self._order]
        return pa.LargeListViewArray.from_arrays(*slices, every).flatten().to_numpy()

    def groups_by(self, groups: Groups) -> Ints:
        """Each token's group in another division."""
        pairs = zip(self._pieces, map(groups.cells, self.subcorpus.scopes), strict=True)
        return self._in_order(
            [cells.groups[cells.regions.last_started(p.regions.positions())] for p, cells in pairs]
        )

    @cached_property
    def _region_starts(self) -> tuple[Ints, Ints]:
        """Where the regions start in the stream, and in their documents."""
        firsts = []
        for piece in self._pieces:
            starts, documents = piece.regions.starts, piece.segment.documents
            firsts.append(starts - documents.starts[documents.last_started(starts)])
        return edges_of(self._lengths[self._order]), end_to_end(firsts)[self._order]

    def positions(self, tokens: Ints) -> Ints:
        """Where some tokens stand in their documents, counted from 0."""
        edges, firsts = self._region_starts
        regions = run_of(edges, tokens)
        return firsts[regions] + tokens - edges[regions]

    def as_hits(self, tokens: Ints) -> Matches:
        edges = self._region_starts[0]
        in_order = run_of(edges, tokens)
        regions = self._order[in_order]
        starts = end_to_end([piece.regions.starts for piece in self._pieces])
        positions = starts[regions] + tokens - edges[in_order]
        owners = run_of(edges_of([len(piece.regions) for piece in self._pieces]), regions)
        found = {scope: positions[owners == n] for n, scope in enumerate(self.subcorpus.scopes)}
        return tokens_at(self.subcorpus, "tokens", found)

    def codes(self, items: Items) -> Ints:
        """Each token's code."""
        codes = end_to_end([items.codes(piece.segment) for piece in self._pieces])
        return gather(codes.astype(np.int32), self._token_types)

    @cached_property
    def _ids(self) -> dict[str, Ints]:
        names = ("word", "lc", "kind", "space")
        return {name: end_to_end([p.segment.ids(name) for p in self._pieces]) for name in names}

    def passage(self, tokens: Ints | slice) -> Passage:
        token_types, stream = encode(pa.array(self._token_types[tokens]))
        vocabularies, rows = self.subcorpus.index.vocabularies, token_types.to_numpy()
        columns = {
            name: vocabularies[name].values.take(ids[rows]) for name, ids in self._ids.items()
        }
        return Passage(pa.table(columns), stream)

    def quoted(self, starts: Ints, ends: Ints) -> pa.Array:
        return self.passage(ranges(starts, ends - starts)).cut(ends - starts)
