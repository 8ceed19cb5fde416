"""The corpus parts over which dispersion is measured, on a line of all the selected words."""

from functools import partial
from typing import NamedTuple

import numpy as np

from ordcorpus.analyses.counting.grouped_tokens import (
    GroupedRegions,
    GroupedTokens,
    group_sizes,
    offsets_in,
    reading_order,
)
from ordcorpus.errors import UsageError, counted
from ordcorpus.index.regions import Regions
from ordcorpus.messages import advise
from ordcorpus.search.subcorpus import Scope, Subcorpus
from ordcorpus.util.arrays import Ints, as_arrow, edges_of


class OnLine(NamedTuple):
    """A segment's regions in the line's order, with each one's size and its start on the line."""

    piece: GroupedRegions
    sizes: Ints
    places: Ints

    @property
    def skipped(self) -> Ints:
        """How much of the line before each region belongs to other segments."""
        return self.places - edges_of(self.sizes)[:-1]


class CorpusParts:
    """A field's values or, with `chunks`, that many equal stretches of the line.

    The line runs through the documents in order of name.
    """

    def __init__(
        self, subcorpus: Subcorpus, field: str, chunks: int | None, *, all_tokens: bool
    ) -> None:
        self.field, self.chunks, self._all_tokens = field, chunks, all_tokens
        tokens, scopes = (
            GroupedTokens(subcorpus, None if chunks else field, disjoint=True),
            subcorpus.scopes,
        )
        pieces = list(subcorpus.map(lambda s: tokens.in_scope(s, by_group=False), lambda: 0))
        sizes = [self._measure(s, piece.regions) for s, piece in zip(scopes, pieces, strict=True)]
        places = offsets_in(reading_order(pieces, by_group=False), sizes)
        self.on_line = dict(zip(scopes, map(OnLine, pieces, sizes, places), strict=True))
        self.labels = tokens.groups.labels
        self.sizes = group_sizes(pieces, sizes, len(tokens.groups))
        self.total = int(self.sizes.sum())
        if chunks is None:
            return
        if chunks > self.total:
            raise UsageError(f"{counted(self.total, self.unit)} cannot make {chunks:,} chunks")
        self.labels = as_arrow(np.arange(1, chunks + 1))
        self.sizes = np.diff(-(-np.arange(chunks + 1) * self.total // chunks))

    @classmethod
    def of(
        cls, subcorpus: Subcorpus, field: str | None, chunks: int | None, *, all_tokens: bool
    ) -> "CorpusParts":
        """Documents unless said. Each dictionary entry needs those, so they are kept."""
        make = partial(cls, subcorpus, field or "document", chunks, all_tokens=all_tokens)
        return make() if field or chunks or all_tokens else subcorpus.kept("document_parts", make)

    @property
    def unit(self) -> str:
        return "token" if self._all_tokens else "word"

    def _measure(self, scope: Scope, regions: Regions) -> Ints:
        sizes = regions.lengths if self._all_tokens else scope.segment.words_in(regions)
        return sizes.astype(np.int64)

    def places(self, scope: Scope, positions: Ints) -> tuple[Ints, Ints]:
        """Where some selected tokens lie on the line, and the region that holds each."""
        on_line = self.on_line[scope]
        regions = on_line.piece.region_at(positions)
        before = self._measure(scope, Regions(on_line.piece.regions.starts[regions], positions))
        return on_line.places[regions] + before, regions

    def chunk_at(self, places: Ints) -> Ints:
        """Punctuation after the last word lies just past the line's end."""
        return np.minimum(places, self.total - 1) * len(self.sizes) // self.total

    def notes(self) -> tuple[str, ...]:
        filled = np.count_nonzero(self.sizes)
        notes = []
        if filled == 1:
            notes.append(
                advise("There is only one part, so D and DP are empty; {chunks:N} makes more.")
            )
        elif filled and self.labels.null_count and self.sizes[-1]:
            unnamed = counted(int(self.sizes[-1]), self.unit)
            notes.append(f"What has no {self.field} ({unnamed}) is one of the parts.")
        return tuple(notes)
