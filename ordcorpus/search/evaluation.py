"""From a query's tree to what finds its hits in a segment."""

from collections.abc import Callable, Iterator

import numpy as np

from ordcorpus.index.index import Index
from ordcorpus.index.segment import Segment
from ordcorpus.search.conditions import entry_test
from ordcorpus.search.matcher import Matcher, Spans, earliest_to_each_end
from ordcorpus.search.membership import belonging
from ordcorpus.search.relations import related
from ordcorpus.search.selection import Scope, Selection
from ordcorpus.search.stretches import Stretches, TokenRanges
from ordcorpus.search.structures import StructureFinder
from ordcorpus.search.syntax import (
    AllOf,
    Comparison,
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
        matcher = self._matcher(scope)

        def hits() -> Spans:
            starts, ends = matcher.matches(self._pattern, self._longest)
            kept = earliest_to_each_end(ends)
            return Spans(starts[kept], ends[kept])

        return matcher.cost(self._pattern), hits

    def candidates(self, segment: Segment) -> Stretches:
        starts, ends = self._matcher(Scope(segment, None)).matches(self._pattern, self._longest)
        return TokenRanges(segment, starts=starts, ends=ends)

    def _matcher(self, scope: Scope) -> Matcher:
        bounds = scope.turns
        for limit in self._limits:
            bounds &= limit.regions(scope.segment)
        return Matcher(scope.segment, self._tests, bounds)


def finder(query: Query, index: Index, text: str) -> Finder:
    """Check the whole query now. What it finds is not yet limited to a selection."""
    candidates = _candidate_finder(query, index, text)
    if not _is_matched(query):
        return candidates
    return lambda segment: (found := candidates(segment))[earliest_to_each_end(found.ends)]


def _is_matched(query: Query) -> bool:
    """Whether the hits are a pattern's matches."""
    return (
        _is_matched(query.left)
        if isinstance(query, Related | Short)
        else not isinstance(query, Structure)
    )


def _candidate_finder(query: Query, index: Index, text: str) -> Finder:
    """Of a pattern, the matches that end together too.

    Where a match must lie inside something, the earliest may not, while a later one does.
    """
    if pattern := PatternFinder.of(query, index, text):
        return pattern.candidates
    if isinstance(query, Structure):
        return StructureFinder(query, index, text).stretches
    if isinstance(query, Short):
        unlimited, most = _candidate_finder(query.left, index, text), query.tokens
        return lambda segment: (found := unlimited(segment))[found.ends - found.starts <= most]
    if not isinstance(query, Related):
        raise TypeError(query)
    relation = query.relation
    left_inside = relation.kind == "within" and not relation.negated
    right_inside = relation.kind == "containing" and _is_matched(query.right)
    left = (_candidate_finder if left_inside else finder)(query.left, index, text)
    right = (_candidate_finder if right_inside else finder)(query.right, index, text)

    def find(segment: Segment) -> Stretches:
        found = left(segment)
        return (
            found[related(found, right(segment), relation, by_ends=right_inside)]
            if len(found)
            else found
        )

    return find


def selected(found: Stretches, selection: Selection, scope: Scope) -> Stretches:
    """What belongs to a selection, in order."""
    found = found[belonging(found, selection, scope)]
    if (np.diff(found.starts) > 0).all():
        return found
    return found[np.lexsort((found.start_times, found.starts, found.documents))]


def comparisons(query: Query) -> Iterator[Comparison]:
    """The tests that a query's tokens must pass."""
    if isinstance(query, Related | Short):
        yield from comparisons(query.left)
        yield from comparisons(query.right) if isinstance(query, Related) else ()
    elif not isinstance(query, Structure):
        for token in _tokens(query, set()):
            parts = (
                token.condition.conditions
                if isinstance(token.condition, AllOf)
                else [token.condition]
            )
            yield from (part for part in parts if isinstance(part, Comparison) and not part.negated)


def _tokens(pattern: Pattern, seen: set[Pattern]) -> Iterator[Token]:
    if pattern in seen:
        return
    seen.add(pattern)
    if isinstance(pattern, Token):
        yield pattern
        return
    for item in [pattern.item] if isinstance(pattern, Repeat) else pattern.items:
        yield from _tokens(item, seen)
