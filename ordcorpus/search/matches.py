"""A query's hits in a selection."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ordcorpus.errors import counted
from ordcorpus.index.segment import Segment
from ordcorpus.model.arrays import Ints, changes
from ordcorpus.search.fields import document_rows, documents_at
from ordcorpus.search.matcher import Spans
from ordcorpus.search.membership import touched
from ordcorpus.search.selection import Boundary, Partial, Scope, Selection
from ordcorpus.search.stretches import Stretches, TokenRanges
from ordcorpus.search.syntax import Strategy
from ordcorpus.store.location import Location


@dataclass(frozen=True)
class Matches:
    selection: Selection
    query: str
    spans: dict[Scope, Spans]
    """Each hit's tokens. For a hit that has none of its own, those that it lies at."""
    notes: tuple[str, ...] = ()
    details: dict[Scope, Stretches] | None = None
    """The same hits in full, unless they are plain runs of tokens."""
    steps: tuple[str, ...] = ()
    """What was done to the hits after the search."""
    strategy: Strategy = "standard"

    @classmethod
    def of(
        cls, selection: Selection, query: str, found: dict[Scope, Stretches], notes: tuple[str, ...]
    ) -> "Matches":
        spans = {scope: Spans(own.starts, own.ends) for scope, own in found.items()}
        return cls(selection, query, spans, notes, found)

    def stretches(self, scope: Scope, rows: Ints | None = None) -> Stretches:
        """A scope's hits, or those in some rows, with their times and speakers."""
        if self.details:
            return self.details[scope] if rows is None else self.details[scope][rows]
        found = TokenRanges(scope.segment, **self.spans[scope]._asdict())
        return found if rows is None else found[rows]

    def only(self, rows: Mapping[Scope, Ints]) -> "Matches":
        """The hits in these rows of each scope."""
        spans = {s: Spans(own.starts[rows[s]], own.ends[rows[s]]) for s, own in self.spans.items()}
        details = self.details and {scope: own[rows[scope]] for scope, own in self.details.items()}
        return replace(self, spans=spans, details=details)

    def documents(self, scope: Scope) -> Ints:
        """The catalogue row of each hit's document."""
        index, segment = self.selection.index, scope.segment
        if self.details:
            return document_rows(index, segment)[self.details[scope].documents]
        return documents_at(index, segment, self.spans[scope].starts)

    def in_text(self) -> tuple["Matches", tuple[str, ...]]:
        """The hits that have selected tokens around them, and a note on any others."""
        if not self.details:
            return self, ()
        found = {}
        for scope, own in self.details.items():
            # A hit of several speakers stands for the first stretch of it that is selected.
            shared, rows, _ = touched(own).overlaps(scope.clip(scope.segment.documents))
            firsts = changes(rows)
            own, shared = own[rows[firsts]], shared[firsts]
            own = own.with_tokens(
                shared.starts, np.minimum(shared.ends, np.maximum(own.ends, shared.starts))
            )
            found[scope] = own[np.argsort(own.starts, kind="stable")]
        spans = {scope: Spans(own.starts, own.ends) for scope, own in found.items()}
        kept = replace(self, spans=spans, details=found)
        note = (
            f"Left out: {counted(self.total - kept.total, 'hit')} with no speech at or after them."
        )
        return kept, (note,) if kept.total < self.total else ()

    @property
    def location(self) -> Location:
        return self.selection.location

    @cached_property
    def total(self) -> int:
        return sum(len(spans.starts) for spans in self.spans.values())

    def map(self, partial: Callable[[Scope, Spans], Partial]) -> Iterator[Partial]:
        """Do one segment's share of a count around the hits, for each segment."""
        return self.selection.map(lambda scope: partial(scope, self.spans[scope]), 4 * self.total)

    def provenance(self) -> dict[str, Any]:
        return {
            "query": self.query,
            "strategy": self.strategy,
            **({"steps": list(self.steps)} if self.steps else {}),
            "hits": self.total,
            **self.selection.provenance(),
        }


def surroundings(scope: Scope, spans: Spans, boundary: Boundary) -> tuple[Ints, Ints]:
    """How far context may reach before and after each hit."""
    bounds = scope.bounds(boundary)
    around = bounds.last_started(spans.starts)
    floors, ceilings = bounds.starts[around], bounds.ends[around]
    crossing = np.flatnonzero(spans.ends > ceilings)
    ceilings[crossing] = bounds.ends[np.searchsorted(bounds.ends, spans.ends[crossing])]
    return floors, ceilings


def context_bounds(segment: Segment, found: Stretches, boundary: Boundary) -> tuple[Ints, Ints]:
    """As `surroundings`, for any hits, and beyond the selection."""
    floors, ceilings = found.starts.copy(), found.ends.copy()
    placed = touched(found).lengths > 0
    spans = Spans(found.starts[placed], found.ends[placed])
    floors[placed], ceilings[placed] = surroundings(Scope(segment, None), spans, boundary)
    return floors, ceilings
