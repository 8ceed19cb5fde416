"""A pattern with its limits, made ready for a corpus and then run on each segment."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from ordcorpus.errors import QueryError, listing
from ordcorpus.index.segment import Segment
from ordcorpus.search.cql import patterns
from ordcorpus.search.cql.ast import (
    MATCH,
    Condition,
    Lookaround,
    Pattern,
    Strategy,
    Subquery,
    TokenPattern,
    WithinTokens,
)
from ordcorpus.search.match.fixed_length import FixedPatternSearch, shapes_of
from ordcorpus.search.match.nfa import NfaMatcher, Spans
from ordcorpus.search.plan.binding import Binder, Probes
from ordcorpus.search.spans.stretches import Stretches, TokenRanges
from ordcorpus.search.spans.structures import StructureFinder
from ordcorpus.search.subcorpus import Scope
from ordcorpus.util.arrays import Ints, Mask, changes

Finder = Callable[[Segment], Stretches]
Ceilings = Callable[[Segment, Ints], Ints]


def ceilings_of(short: WithinTokens, binder: Binder) -> Ceilings:
    """How far a match from each start may reach."""
    if short.unit is None:
        return lambda segment, starts: starts + (short.count + 1)
    finder = binder.structure(short.unit)

    def ceilings(segment: Segment, starts: Ints) -> Ints:
        regions = finder.regions(segment)
        last = np.minimum(regions.last_started(starts) + short.count, len(regions))
        return np.where(starts < regions.ends_at(starts), np.append(0, regions.ends)[last], 0)

    return ceilings


class MatchPlan(NamedTuple):
    """What follows a first pass, which gives all fixed-length matches or the NFA's shortest."""

    ends: Literal["as_matched", "shortest", "longest"]
    """Which end to keep for each start."""
    then: Literal["done", "labels_by_offset", "trace_labels", "trace_ends"]
    """Tracing follows each path through the pattern, and so is the slowest step by far."""


class PatternFinder:
    """`limits` and `ceilings` are the `within`s, which bound the matching as they do in CQP."""

    def __init__(
        self,
        pattern: Pattern,
        limits: list[StructureFinder],
        ceilings: list[Ceilings],
        inner: Mapping[Subquery, Finder],
        binder: Binder,
    ) -> None:
        self.labels = patterns.labels_set(pattern)
        self.limits, self.ceilings, self.inner, self.binder = limits, ceilings, inner, binder
        leaves = list(patterns.leaves(pattern))
        tests = [leaf.condition for leaf in leaves if isinstance(leaf, TokenPattern | Lookaround)]
        used: set[str] = set().union(*map(patterns.labels_used, tests))
        if unknown := used - {MATCH, *self.labels}:
            cause = f"the label {listing(sorted(unknown))} is not set in the pattern that uses it"
            raise QueryError(cause, binder.query, 0, len(binder.query))
        self.is_constrained = any(map(patterns.needs_labels, leaves))
        self.exact = patterns.not_empty(pattern)
        if any(isinstance(leaf, Lookaround) for leaf in leaves):
            self.exact = patterns.fenced(self.exact)
        traced = self.is_constrained or self.labels
        self.relaxed = patterns.relaxed(self.exact) if traced else self.exact
        self.shapes = shapes_of(self.exact)
        self.only_shape = self.shapes[0] if self.shapes and len(self.shapes) == 1 else None
        if traced and not self.only_shape:
            self.shapes = shapes_of(self.relaxed)
        self.only_token: Condition | None = None
        if isinstance(pattern, TokenPattern) and not (traced or limits or ceilings):
            self.only_token = pattern.condition
        for shape in self.shapes or ():
            tests += [test[1] for test in shape.tests] + [test[1] for test in shape.constraints]
        for condition in tests:
            binder.bind(condition)

    def plan(self, strategy: Strategy, *, fixed_length: bool) -> MatchPlan:
        """The least work that gives a strategy's matches, after either kind of first pass."""
        if self.only_shape:
            return MatchPlan("as_matched", "labels_by_offset")
        search_further = MatchPlan("shortest", "trace_ends")
        if self.is_constrained:
            # The first pass ignored the constraints, so its ends may be wrong.
            return search_further
        if strategy == "all":
            has_all = fixed_length and not self.labels
            return MatchPlan("as_matched", "done") if has_all else search_further
        if strategy == "longest" and self.ceilings and not fixed_length:
            # The NFA's longest match could pass a ceiling, and hide a shorter one below it.
            return search_further
        ends: Literal["shortest", "longest"] = "longest" if strategy == "longest" else "shortest"
        return MatchPlan(ends, "trace_labels" if self.labels else "done")


class PatternSearch:
    """The search for a pattern in one scope."""

    def __init__(self, finder: PatternFinder, scope: Scope) -> None:
        self._finder, self._segment = finder, scope.segment
        self._probes = Probes(finder.binder, scope.segment)
        self._bounds = scope.turns
        for limit in finder.limits:
            regions = limit.regions(scope.segment)
            is_usual = regions is scope.segment.sentences and self._bounds is scope.turns
            self._bounds = scope.sentences if is_usual else self._bounds & regions
        self._shapes = None
        if finder.shapes is not None:
            self._shapes = FixedPatternSearch(self._probes, self._bounds, finder.shapes)

    @cached_property
    def _inner(self) -> dict[Subquery, Spans]:
        spans = {}
        for leaf, find in self._finder.inner.items():
            stretches = find(self._segment)
            stretches = stretches[
                (stretches.ends > stretches.starts)
                & self._bounds.hold(stretches.starts, stretches.ends)
            ]
            spans[leaf] = Spans(stretches.starts, stretches.ends)
        return spans

    @cached_property
    def _matcher(self) -> NfaMatcher:
        return NfaMatcher(self._probes, self._inner, self._bounds)

    def cost(self) -> int:
        """How many places the search will start from."""
        if self._shapes:
            return self._shapes.cost()
        return (
            len(self._segment) if self._finder.inner else self._matcher.cost(self._finder.relaxed)
        )

    def count(self, strategy: Strategy) -> int | None:
        """The number of hits, if it can be told without a list of them."""
        finder = self._finder
        if finder.only_token is not None and self._bounds is self._segment.turns:
            probe = self._probes[finder.only_token]
            if probe.is_exact:
                return probe.cost
        if self._shapes is None or finder.is_constrained or finder.ceilings:
            return None
        return self._shapes.count(strategy)

    def candidates(self, strategy: Strategy) -> tuple[Spans, dict[str, Ints]]:
        """The shortest match from each start, the longest, or all, with their labels' tokens."""
        finder = self._finder
        shapes = self._shapes if self._shapes and (strategy == "all" or self._shapes.pay) else None
        plan = finder.plan(strategy, fixed_length=shapes is not None)
        spans = Spans(*shapes.every()) if shapes else self._matcher.shortest(finder.relaxed)
        if not len(spans.starts):
            return spans, dict.fromkeys(finder.labels, spans.starts)
        if finder.ceilings:
            spans = _rows(spans, spans.ends <= np.minimum.reduce(self._ceilings(spans)))
        if shapes and plan.ends != "as_matched":
            step = -1 if plan.ends == "longest" else 1
            spans = _rows(spans, changes(spans.starts[::step])[::step])
        elif plan.ends == "longest":
            spans = self._matcher.longest(finder.relaxed)
        match plan.then:
            case "done":
                return spans, {}
            case "labels_by_offset":
                offsets = finder.only_shape.labels if finder.only_shape else ()
                return spans, {label: spans.starts + offset for label, offset in offsets}
            case "trace_labels":
                return self._traced(spans, spans.ends, strategy)
            case "trace_ends":
                return self._traced(spans, self._bounds.ends_at(spans.starts), strategy)

    def _ceilings(self, spans: Spans) -> list[Ints]:
        return [ceilings(self._segment, spans.starts) for ceilings in self._finder.ceilings]

    def _traced(
        self, spans: Spans, farthest: Ints, strategy: Strategy
    ) -> tuple[Spans, dict[str, Ints]]:
        from ordcorpus.search.match.captures import CaptureMatcher

        return CaptureMatcher(self._probes, self._inner, self._finder.exact).matches(
            spans,
            np.minimum.reduce([farthest, *self._ceilings(spans)]),
            "every" if strategy == "all" else "farthest" if strategy == "longest" else "nearest",
        )

    def stretches(self, strategy: Strategy) -> Stretches:
        spans, marks = self.candidates(strategy)
        return TokenRanges.labelled(self._segment, *spans, marks)


def _rows(spans: Spans, kept: Mask) -> Spans:
    return spans if kept.all() else Spans(spans.starts.compress(kept), spans.ends.compress(kept))
