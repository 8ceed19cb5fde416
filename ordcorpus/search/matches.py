"""A query's hits in a selection."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ordcorpus.errors import QueryError, counted
from ordcorpus.index.index import Index
from ordcorpus.language.words import fold_case
from ordcorpus.model.arrays import Ints, changes
from ordcorpus.search.evaluation import PatternFinder, comparisons, finder, selected
from ordcorpus.search.fields import document_rows, documents_at
from ordcorpus.search.matcher import Spans
from ordcorpus.search.membership import touched
from ordcorpus.search.plain_words import PlainWords, is_plain
from ordcorpus.search.regexes import literal
from ordcorpus.search.selection import Boundary, Partial, Scope, Selection
from ordcorpus.search.stretches import Stretches, TokenRanges
from ordcorpus.search.syntax import Query
from ordcorpus.store.location import Location

LONGEST_QUERY = 100_000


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
        kept = Matches.of(self.selection, self.query, found, self.notes)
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
            "strategy": "standard",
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


def search(selection: Selection, text: str) -> Matches:
    """Find plain words or CQL."""
    if len(text) > LONGEST_QUERY:
        raise QueryError(f"over {LONGEST_QUERY:,} characters", text[:60], 0, 60)
    for column, char in enumerate(text):
        if char == "\0" or "\ud800" <= char <= "\udfff":
            shown = text.encode(errors="replace").decode()
            raise QueryError("not a character", shown, column, column + 1, "Is the query UTF-8?")
    if is_plain(text):
        words = PlainWords(text, selection.index)
        found = _found(selection, words.pattern(), text)
        absent = [f"The corpus has no word {word}." for word in reversed(words.absent)]
    else:
        from ordcorpus.search.cql import parse

        query = parse(text)
        found = _found(selection, query, text)
        absent = [] if found.total else list(_absent_values(query, selection.index))
    return replace(found, notes=(*selection.notes, *([] if found.total else absent)))


def _found(selection: Selection, query: Query, text: str) -> Matches:
    index, scopes = selection.index, selection.scopes
    if pattern := PatternFinder.of(query, index, text):
        prepared = {scope: pattern.prepared(scope) for scope in scopes}
        work = sum(cost for cost, _ in prepared.values())
        found = selection.map(lambda scope: prepared[scope][1](), work)
        return Matches(selection, text, dict(zip(scopes, found, strict=True)))
    find = finder(query, index, text)
    chosen = selection.map(lambda scope: selected(find(scope.segment), selection, scope))
    return Matches.of(selection, text, dict(zip(scopes, chosen, strict=True)), ())


def _absent_values(query: Query, index: Index) -> Iterator[str]:
    """Why a query may have found nothing: it asks for a value that no token has."""
    for comparison in comparisons(query):
        vocabulary, value = index.vocabularies[comparison.attribute], literal(comparison)
        if value is None or vocabulary.find(value) is not None:
            continue
        advice = ""
        if " " in value.strip():
            advice = " Quotes hold one token; for a phrase, type its words without quotes."
        elif other := [v for v in (fold_case(value), value.upper()) if vocabulary.find(v)]:
            advice = f' Did you mean "{other[0]}"?'
        yield f'No token has {comparison.attribute}="{value}".{advice}'
