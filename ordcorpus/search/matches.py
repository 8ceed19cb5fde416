"""A query's hits in a selection."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ordcorpus.errors import QueryError, listing
from ordcorpus.model.arrays import Ints
from ordcorpus.search.conditions import entry_test
from ordcorpus.search.matcher import Matcher, Spans
from ordcorpus.search.plain_words import PlainWords, is_plain
from ordcorpus.search.selection import Boundary, Partial, Scope, Selection
from ordcorpus.search.structures import regions_of
from ordcorpus.search.syntax import Pattern, Query, Repeat, Token
from ordcorpus.store.location import Location

LONGEST_QUERY = 100_000


@dataclass(frozen=True)
class Matches:
    selection: Selection
    query: str
    spans: dict[Scope, Spans]
    notes: tuple[str, ...] = ()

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
            "strategy": "standard",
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


def search(selection: Selection, text: str) -> Matches:
    """Find plain words or CQL."""
    index, notes = selection.index, list(selection.notes)
    if len(text) > LONGEST_QUERY:
        raise QueryError(f"over {LONGEST_QUERY:,} characters", text[:60], 0, 60)
    for column, char in enumerate(text):
        if char == "\0" or "\ud800" <= char <= "\udfff":
            shown = text.encode(errors="replace").decode()
            raise QueryError("not a character", shown, column, column + 1, "Is the query UTF-8?")
    if is_plain(text):
        words = PlainWords(text, index)
        query = Query(text, words.pattern())
        if words.absent:
            notes.append(f"The corpus has no word {listing(reversed(words.absent))}.")
    else:
        from ordcorpus.search.cql import parse

        query = parse(text)
    tokens = _tokens(query.pattern, set())
    tests = {token: entry_test(token.condition, index, text) for token in tokens if token.condition}
    limits = [regions_of(within, index, text) for within in query.within]

    def matcher(scope: Scope) -> Matcher:
        bounds = scope.turns
        for limit in limits:
            bounds &= limit(scope.segment)
        return Matcher(scope.segment, tests, bounds)

    matchers = {scope: matcher(scope) for scope in selection.scopes}
    work = sum(each.cost(query.pattern) for each in matchers.values())
    found = selection.map(lambda scope: matchers[scope].matches(query.pattern, query.longest), work)
    return Matches(selection, text, dict(zip(selection.scopes, found, strict=True)), tuple(notes))


def _tokens(pattern: Pattern, seen: set[Pattern]) -> Iterator[Token]:
    if pattern in seen:
        return
    seen.add(pattern)
    if isinstance(pattern, Token):
        yield pattern
        return
    for item in [pattern.item] if isinstance(pattern, Repeat) else pattern.items:
        yield from _tokens(item, seen)
