"""A selection's words in one line, by document name and position, and cut into parts."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.counting.groups import Cells, Groups
from ordcorpus.errors import UsageError, counted
from ordcorpus.index.regions import Regions
from ordcorpus.search.subcorpus import Scope, Selection
from ordcorpus.util.arrays import NO_INTS, Ints, edges_of


@dataclass(frozen=True)
class Pieces:
    """A segment's share of the line, in the line's order."""

    regions: Regions
    sizes: Ints
    groups: Ints
    places: Ints
    """Where each piece starts on the line."""

    @property
    def skipped(self) -> Ints:
        """How much of the line before each piece belongs to other segments."""
        return self.places - edges_of(self.sizes)[:-1]


class Parts:
    """The parts are a field's values or, with `chunks`, that many equal stretches of the line."""

    def __init__(
        self, selection: Selection, field: str, chunks: int | None, *, all_tokens: bool
    ) -> None:
        self.field, self._all_tokens = field, all_tokens
        groups = Groups(selection, None if chunks else field)

        def measured(scope: Scope) -> tuple[Cells, Ints]:
            own = groups.cells(scope)
            return own, _measure(scope, own.regions, all_tokens)

        shares = list(selection.map(measured, lambda: 0))
        cells = {scope: own for scope, (own, _) in zip(selection.scopes, shares, strict=True)}
        if any((c.regions.starts[1:] < c.regions.ends[:-1]).any() for c in cells.values()):
            raise UsageError(
                f"parts must not overlap, but some tokens have two values of {field}, "
                "because one structure lies inside another. Choose another field."
            )
        own_sizes = [own for _, own in shares]
        sizes = np.concatenate([NO_INTS, *own_sizes])
        documents = np.concatenate([NO_INTS, *(own.documents for own in cells.values())])
        order = np.argsort(documents, kind="stable")
        places = np.empty(len(order), np.int64)
        places[order] = edges_of(sizes[order])[:-1]
        self.total = int(sizes.sum())
        self.pieces: dict[Scope, Pieces] = {}
        edges = edges_of(list(map(len, own_sizes)))
        for (scope, own), first in zip(cells.items(), edges, strict=False):
            rows = np.argsort(own.documents, kind="stable")
            self.pieces[scope] = Pieces(
                own.regions[rows], sizes[first + rows], own.groups[rows], places[first + rows]
            )
        self.chunks = chunks
        self.sizes: Ints
        if chunks is None:
            numbers = np.concatenate([NO_INTS, *(own.groups for own in cells.values())])
            self.labels = groups.labels
            self.sizes = np.bincount(numbers, sizes, len(groups)).astype(np.int64)
        elif chunks > self.total:
            raise UsageError(f"{counted(self.total, self.unit)} cannot make {chunks:,} chunks")
        else:
            self.labels = pa.array(np.arange(1, chunks + 1))
            self.sizes = np.diff(-(-np.arange(chunks + 1) * self.total // chunks))

    @property
    def unit(self) -> str:
        return "token" if self._all_tokens else "word"

    def measure(self, scope: Scope, regions: Regions) -> Ints:
        return _measure(scope, regions, self._all_tokens)

    def chunk_at(self, places: Ints) -> Ints:
        """Punctuation after the last word lies just past the line's end."""
        return np.minimum(places, self.total - 1) * len(self.sizes) // self.total

    def notes(self) -> tuple[str, ...]:
        filled = np.count_nonzero(self.sizes)
        notes = []
        if filled == 1:
            notes.append("There is only one part, so D and DP are empty; --chunks N makes more.")
        elif filled and self.labels.null_count and self.sizes[-1]:
            unnamed = counted(int(self.sizes[-1]), self.unit)
            notes.append(f"What has no {self.field} ({unnamed}) is one of the parts.")
        return tuple(notes)


def _measure(scope: Scope, regions: Regions, all_tokens: bool) -> Ints:
    return (regions.lengths if all_tokens else scope.segment.words_in(regions)).astype(np.int64)
