"""From a query's tree to what finds its hits in a segment."""

from collections.abc import Callable, Iterator

import numpy as np

from ordcorpus.index.index import Index
from ordcorpus.index.regions import Regions
from ordcorpus.index.segment import Segment
from ordcorpus.search.conditions import entry_test
from ordcorpus.search.fields import document_rows
from ordcorpus.search.matcher import Matcher, Spans
from ordcorpus.search.relations import related
from ordcorpus.search.selection import Scope, Selection
from ordcorpus.search.stretches import Stretches, TokenRanges
from ordcorpus.search.structures import StructureFinder
from ordcorpus.search.syntax import (
    Pattern,
    Query,
    Related,
    Relation,
    Repeat,
    Short,
    Structure,
    Token,
)

Finder = Callable[[Segment], Stretches]


class PatternFinder:
    """A pattern, with the `within`s that bound its matching as they do in CQP."""

    def __init__(
        self,
        pattern: Pattern,
        limits: list[StructureFinder],
        longest: int | None,
        index: Index,
        text: str,
    ) -> None:
        self._pattern, self._limits, self._longest = pattern, limits, longest
        self._tests = {
            token: entry_test(token.condition, index, text)
            for token in _tokens(pattern, set())
            if token.condition
        }

    @classmethod
    def of(cls, query: Query, index: Index, text: str) -> "PatternFinder | None":
        """None unless the query is a pattern within structures that are made of tokens."""
        limits, longest = [], None
        while isinstance(query, Related | Short):
            if isinstance(query, Short):
                longest = query.tokens if longest is None else min(longest, query.tokens)
            elif query.relation == Relation("within") and isinstance(query.right, Structure):
                limits.append(StructureFinder(query.right, index, text))
            else:
                return None
            query = query.left
        if isinstance(query, Structure) or not all(limit.is_made_of_tokens for limit in limits):
            return None
        return cls(query, limits, longest, index, text)

    def prepared(self, scope: Scope) -> tuple[int, Callable[[], Spans]]:
        """How many places the search in a scope will start from, and the search itself."""
        bounds = scope.turns
        for limit in self._limits:
            bounds &= limit.regions(scope.segment)
        matcher = Matcher(scope.segment, self._tests, bounds)
        return matcher.cost(self._pattern), lambda: matcher.matches(self._pattern, self._longest)

    def stretches(self, segment: Segment) -> Stretches:
        starts, ends = self.prepared(Scope(segment, None))[1]()
        return TokenRanges(segment, starts=starts, ends=ends)


def finder(query: Query, index: Index, text: str) -> Finder:
    """Check the whole query now. What it finds is not yet limited to a selection."""
    if pattern := PatternFinder.of(query, index, text):
        return pattern.stretches
    if isinstance(query, Structure):
        return StructureFinder(query, index, text).stretches
    if isinstance(query, Short):
        unlimited, most = finder(query.left, index, text), query.tokens
        return lambda segment: (found := unlimited(segment))[found.ends - found.starts <= most]
    if not isinstance(query, Related):
        raise TypeError(query)
    left, right = finder(query.left, index, text), finder(query.right, index, text)

    def find(segment: Segment) -> Stretches:
        found = left(segment)
        return found[related(found, right(segment), query.relation)] if len(found) else found

    return find


def selected(found: Stretches, selection: Selection, scope: Scope) -> Stretches:
    """What belongs to a selection, in order. A stretch of several speakers is cut to theirs."""
    segment = scope.segment
    if scope.regions is not None:
        documents = document_rows(selection.index, segment)[found.documents]
        kept = selection.documents[documents]
        if not selection.takes_whole_documents:
            in_text = found.starts < segment.documents.ends[found.documents]
            touched = Regions(found.starts, np.maximum(found.ends, found.starts + in_text))
            shared, rows, _ = touched.overlaps(scope.regions)
            rows, firsts = np.unique(rows, return_index=True)
            starts, ends = found.starts.copy(), found.ends.copy()
            starts[rows], ends[rows] = (
                shared.starts[firsts],
                np.minimum(shared.ends[firsts], ends[rows]),
            )
            belongs = np.isin(np.arange(len(found)), rows)
            if selection.speakers is not None and not selection.structure_filters:
                speakers = selection.index.catalogue.speaker_rows(documents, found.speaker_codes())
                belongs = np.where(
                    speakers >= 0, np.append(selection.speakers, False)[speakers], belongs
                )
            found, kept = found.with_tokens(starts, ends), kept & belongs
        found = found[kept]
    if (np.diff(found.starts) > 0).all():
        return found
    return found[np.lexsort((found.start_times, found.starts, found.documents))]


def _tokens(pattern: Pattern, seen: set[Pattern]) -> Iterator[Token]:
    if pattern in seen:
        return
    seen.add(pattern)
    if isinstance(pattern, Token):
        yield pattern
        return
    for item in [pattern.item] if isinstance(pattern, Repeat) else pattern.items:
        yield from _tokens(item, seen)
