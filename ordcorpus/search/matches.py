"""A query's hits in a subcorpus. A segment's are found when and where they are first needed."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ordcorpus.errors import counted
from ordcorpus.index.segment import Segment
from ordcorpus.search.cql.ast import Strategy
from ordcorpus.search.fields import document_rows
from ordcorpus.search.match.nfa import Spans
from ordcorpus.search.membership import touched
from ordcorpus.search.spans.stretches import Stretches, TokenRanges
from ordcorpus.search.subcorpus import Boundary, Partial, Scope, Subcorpus
from ordcorpus.store.location import Location
from ordcorpus.util.arrays import Ints, changes, picked

# Hits may take a share of what the work on one part leaves of the budget.
_SHARE_OF_MEMORY = 0.25
_FOR_ONE_SEGMENT = 400_000_000
_TOKENS_A_HIT = 2
# So many places are mostly counted on bitmaps, before threads would have started.
_COUNTED_IN_A_MOMENT = 2_000_000


class HitCache:
    """Remembers each scope's hits, as far as memory allows."""

    def __init__(
        self,
        find: Callable[[Scope], Stretches],
        memory: int,
        work: Callable[[], int],
        count: Callable[[Scope], Stretches | int] | None = None,
        scopes: Sequence[Scope] | None = None,
        total: int | None = None,
    ) -> None:
        """Only `find` is needed for the answers. The others save time.

        Args:
            find: Gives a scope's hits.
            memory: The query's budget.
            work: About how many tokens `find` touches in all.
            count: Gives their number if that is quicker, and otherwise the hits.
            scopes: The only ones that may have hits.
            total: The number of all hits.
        """
        self.find, self.work, self._count, self._memory = find, work, count or find, memory
        self.scopes, self.total = scopes, total
        self._room = int((memory - _FOR_ONE_SEGMENT) * _SHARE_OF_MEMORY)
        self._known: dict[Scope, Stretches] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return HitCache, (self.find, self._memory, self.work, self._count, self.scopes, self.total)

    def __getitem__(self, scope: Scope) -> Stretches:
        if (stretches := self._known.get(scope)) is None:
            self._keep(scope, stretches := self.find(scope))
        return stretches.bare()

    def _keep(self, scope: Scope, stretches: Stretches) -> None:
        if (size := stretches.nbytes) <= self._room:
            self._known[scope], self._room = stretches.bare(), self._room - size

    def knows(self, scope: Scope) -> bool:
        return scope in self._known

    def count(self, scope: Scope) -> int:
        if self.knows(scope):
            return len(self._known[scope])
        if isinstance(found := self._count(scope), int):
            return found
        self._keep(scope, found)
        return len(found)


@dataclass(frozen=True)
class Matches:
    subcorpus: Subcorpus
    query: str
    cache: HitCache
    is_plain: bool
    """Whether they are runs of tokens that lie inside the subcorpus's turns."""
    is_local: bool = False
    """Whether `cache.find` also takes a part of a scope."""
    notes: tuple[str, ...] = ()
    steps: tuple[str, ...] = ()
    """What was done to the hits after the search."""
    strategy: Strategy = "standard"

    def stretches(self, scope: Scope) -> Stretches:
        """A scope's hits, with their times, speakers and labels."""
        return self.cache[scope]

    def spans(self, scope: Scope) -> Spans:
        """Each hit's tokens. For a hit that has none of its own, those that it lies at."""
        stretches = self.cache[scope]
        return Spans(stretches.starts, stretches.ends)

    def documents(self, scope: Scope) -> Ints:
        """The catalogue row of each hit's document."""
        return document_rows(self.subcorpus.index, scope.segment)[self.cache[scope].documents]

    @property
    def scopes(self) -> Sequence[Scope]:
        """Those of the subcorpus that may have hits."""
        return self.subcorpus.scopes if self.cache.scopes is None else self.cache.scopes

    def changed(
        self,
        find: Callable[[Scope], Stretches],
        scopes: Sequence[Scope] | None = None,
        **fields: Any,
    ) -> "Matches":
        """Other hits in place of these. They may lie in any scope, unless some are given."""
        cache = HitCache(find, self.subcorpus.resources.memory, self.cache.work, scopes=scopes)
        return replace(self, cache=cache, **{"is_local": False, **fields})

    def only(self, rows: Callable[[Scope], Ints]) -> "Matches":
        """The hits in some rows of each scope."""
        return self.changed(lambda scope: self.cache[scope][rows(scope)], self.cache.scopes)

    def in_text(self) -> tuple["Matches", tuple[str, ...]]:
        """The hits that have selected tokens around them, and a note on any others."""
        if self.is_plain:
            return self, ()

        def find(scope: Scope) -> Stretches:
            # A hit of several speakers stands for the first stretch of it that is selected.
            stretches = self.cache[scope]
            shared, rows, _ = touched(stretches).overlaps(scope.clip(scope.segment.documents))
            firsts = changes(rows)
            stretches, shared = stretches[rows[firsts]], shared[firsts]
            stretches = stretches.with_tokens(
                shared.starts, np.minimum(shared.ends, np.maximum(stretches.ends, shared.starts))
            )
            return stretches[np.argsort(stretches.starts, kind="stable")]

        kept = self.changed(find)
        note = (
            f"Left out: {counted(self.total - kept.total, 'hit')} with no speech at or after them."
        )
        return kept, (note,) if kept.total < self.total else ()

    @property
    def location(self) -> Location:
        return self.subcorpus.location

    @cached_property
    def total(self) -> int:
        if self.cache.total is not None:
            return self.cache.total
        if all(map(self.cache.knows, self.scopes)):
            return sum(map(self.cache.count, self.scopes))

        def work() -> int:
            return places if (places := self.cache.work()) > _COUNTED_IN_A_MOMENT else 0

        return self.subcorpus.fold(self.cache.count, sum, work=work, scopes=self.scopes)

    def map(self, partial: Callable[[Scope, Spans], Partial]) -> Iterator[Partial]:
        """As `Subcorpus.map`, around the hits, for each of `scopes`."""
        return self.subcorpus.map(
            lambda scope: partial(scope, self.spans(scope)), self._work, self.scopes
        )

    def fold(
        self,
        partial: Callable[[Scope, Spans], Any],
        merge: Callable[[list[Any]], Any],
        finish: Callable[[Any], Any] | None = None,
    ) -> Any:
        """As `Subcorpus.fold`, around the hits, for each of `scopes`."""
        return self.subcorpus.fold(
            lambda scope: partial(scope, self.spans(scope)),
            merge,
            finish,
            self._work,
            scopes=self.scopes,
        )

    def _work(self) -> int:
        return _TOKENS_A_HIT * self.cache.work()

    def provenance(self) -> dict[str, Any]:
        return {
            "query": self.query,
            "strategy": self.strategy,
            **({"steps": list(self.steps)} if self.steps else {}),
            "hits": self.total,
            **self.subcorpus.provenance(),
        }


def surroundings(scope: Scope, spans: Spans, boundary: Boundary) -> tuple[Ints, Ints]:
    """How far context may reach before and after each hit."""
    bounds = scope.segment.sentences if boundary == "sentence" else scope.segment.turns
    around = bounds.last_started(spans.starts)
    floors, ceilings = picked(bounds.starts, around), picked(bounds.ends, around)
    if (crossing := spans.ends > ceilings).any():
        ceilings[crossing] = bounds.ends[np.searchsorted(bounds.ends, spans.ends[crossing])]
    if scope.regions is not None:
        around = scope.regions.last_started(spans.starts)
        np.maximum(floors, scope.regions.starts.take(around), out=floors)
        np.minimum(ceilings, scope.regions.ends.take(around), out=ceilings)
    return floors, ceilings


def context_bounds(segment: Segment, stretches: Stretches, boundary: Boundary) -> tuple[Ints, Ints]:
    """As `surroundings`, for any hits, and beyond the subcorpus."""
    if isinstance(stretches, TokenRanges):
        return surroundings(Scope(segment, None), Spans(stretches.starts, stretches.ends), boundary)
    floors, ceilings = stretches.starts.copy(), stretches.ends.copy()
    placed = touched(stretches).lengths > 0
    spans = Spans(stretches.starts[placed], stretches.ends[placed])
    floors[placed], ceilings[placed] = surroundings(Scope(segment, None), spans, boundary)
    return floors, ceilings
