"""Patterns that can be written out as a few fixed rows of tokens, which most queries are.

Each row starts from its rarest token and looks at fixed offsets, so no path needs following.
"""

from functools import cached_property, reduce
from itertools import product
from typing import NamedTuple

import numpy as np

from ordcorpus.index.regions import Regions
from ordcorpus.search.cql.ast import (
    ANYTHING,
    MATCH,
    Alternatives,
    Condition,
    Lookaround,
    Pattern,
    Repeat,
    Sequence,
    TokenLabel,
    TokenPattern,
)
from ordcorpus.search.cql.patterns import conjuncts, labels_used
from ordcorpus.search.match.nfa import Spans
from ordcorpus.search.match.probes import Anything, InRegions, Probe, scanned
from ordcorpus.search.plan.binding import Probes
from ordcorpus.util.arrays import NO_INTS, Ints, changes

MOST_SHAPES = 24
_MOST_TOKENS = 40
_FEW_SHAPES = 5
_FEW_PLACES = 500
_SCANNED_FOR_ONE_READ = 5


class FixedPattern(NamedTuple):
    """Offsets count from a match's first token."""

    length: int = 0
    tests: tuple[tuple[int, Condition], ...] = ()
    constraints: tuple[tuple[int, Condition, tuple[tuple[str, int], ...]], ...] = ()
    """The tests that use labels, each with those that are set by then."""
    labels: tuple[tuple[str, int], ...] = ()


FixedStep = TokenPattern | Lookaround | TokenLabel


def shapes_of(pattern: Pattern) -> list[FixedPattern] | None:
    """A pattern written out as fixed rows of tokens.

    None if there would be too many, or the pattern has what no row can hold.
    """
    rows = _rows(pattern, {})
    return None if rows is None else list(dict.fromkeys(map(_shape, rows)))


def _rows(
    pattern: Pattern, known: dict[Pattern, list[tuple[FixedStep, ...]] | None]
) -> list[tuple[FixedStep, ...]] | None:
    if isinstance(pattern, FixedStep):
        return [(pattern,)]
    if pattern not in known:
        known[pattern] = None
        match pattern:
            case Sequence(items):
                ways = [items]
            case Alternatives(items):
                ways = [(item,) for item in items]
            case Repeat(item, least, int(most)) if most <= _MOST_TOKENS:
                ways = [(item,) * times for times in range(least, most + 1)]
            case _:
                return None
        rows: list[tuple[FixedStep, ...]] = []
        for way in ways:
            begun: list[tuple[FixedStep, ...]] = [()]
            for item in way:
                item_rows = _rows(item, known)
                if item_rows is None or len(rows) + len(begun) * len(item_rows) > MOST_SHAPES:
                    return None
                begun = [head + tail for head, tail in product(begun, item_rows)]
            rows += begun
        known[pattern] = rows if max(map(len, rows), default=0) <= _MOST_TOKENS else None
    return known[pattern]


def _shape(row: tuple[FixedStep, ...]) -> FixedPattern:
    length, labels = 0, {MATCH: 0}
    tests, constraints = [], []
    for step in row:
        if isinstance(step, TokenLabel):
            labels[step.label] = length
            continue
        offset = length - (isinstance(step, Lookaround) and step.behind)
        if not labels_used(step.condition):
            tests.append((offset, step.condition))
        else:
            for part in conjuncts(step.condition):
                if labels_used(part):
                    constraints.append((offset, part, tuple(labels.items())))
                else:
                    tests.append((offset, part))
        length += isinstance(step, TokenPattern)
    # A test on anything still needs its token to be there, if that lies outside the match.
    needed = (t for t in tests if t[1] != ANYTHING or not 0 <= t[0] < length)
    return FixedPattern(length, tuple(needed), tuple(constraints), tuple(labels.items())[1:])


class FixedPatternSearch:
    def __init__(self, probes: Probes, bounds: Regions, shapes: list[FixedPattern]) -> None:
        self._probes, self._bounds, self._shapes = probes, bounds, shapes
        self._size = len(probes.segment)
        self._anchors: dict[tuple[tuple[int, Probe], ...], Ints] = {}

    def cost(self) -> int:
        """About how many places each shape starts from."""
        return max(self._tests(self._shapes[n])[0][1].cost for n in (0, -1)) if self._shapes else 0

    @property
    def pay(self) -> bool:
        """Whether searching by shapes pays.

        With many shapes and few places to start from, following paths is quicker.
        """
        return len(self._shapes) <= _FEW_SHAPES or self.cost() >= _FEW_PLACES

    def _tests(self, shape: FixedPattern) -> list[tuple[int, Probe]]:
        """A shape's token tests with their offsets, the rarest first."""
        tests = [(offset, self._probes[condition]) for offset, condition in shape.tests]
        if len(tests) > 1:
            tests.sort(key=lambda test: test[1].effort)
        return tests or [(0, Anything(self._probes.segment))]

    @cached_property
    def _inside(self) -> Probe:
        return InRegions(self._probes.segment, self._bounds)

    def _is_small_beside(self, probe: Probe) -> bool:
        """Whether a subcorpus is sooner read through than the probe's tokens are found."""
        if probe.cost < _FEW_PLACES or self._bounds is self._probes.segment.turns:
            return False
        span = int(self._bounds.ends[-1] - self._bounds.starts[0])
        work = span // _SCANNED_FOR_ONE_READ if probe.is_best_scanned else probe.cost
        return len(self._bounds) < work // 20 and self._inside.cost < work

    def every(self) -> Spans:
        """All matches, in order of start and end."""
        shape_starts = [(starts, s.length) for s in self._shapes if len(starts := self.starts(s))]
        if len(shape_starts) < 2:
            starts, length = shape_starts[0] if shape_starts else (NO_INTS, 0)
            return Spans(starts, starts + length)
        keys = np.concatenate([starts << 6 | length for starts, length in shape_starts])
        keys = keys.astype(np.int32 if self._size < 1 << 25 else np.int64)
        keys.sort()
        keys = keys.compress(changes(keys)).astype(np.int64)
        return Spans(starts := keys >> 6, starts + (keys & 63))

    def starts(self, shape: FixedPattern) -> Ints:
        tests = self._tests(shape)
        if not (tests[0][1].cost and len(self._bounds)):
            return NO_INTS
        if shape.length and self._is_small_beside(tests[0][1]):
            tests.insert(0, (0, self._inside))
        (anchor, first), *others = tests
        if len(self._shapes) > 1:
            # Shapes share what lies next to their anchor, so that comes first and is tested once.
            others.sort(key=lambda test: (abs(test[0] - anchor), test[0]))
        low, high = int(self._bounds.starts[0]), int(self._bounds.ends[-1])
        if first.is_best_scanned:
            done = tuple((o - anchor, p) for o, p in tests if p.is_quick_to_scan)
            others = [test for test in others if not test[1].is_quick_to_scan]
        else:
            done = ((0, first),)
        if done not in self._anchors:
            window = max(low - 1, 0), min(high + 1, self._size)
            anchors = scanned(done, *window) if first.is_best_scanned else first.positions(*window)
            self._anchors[done] = anchors
        at = self._anchors[done]
        for offset, probe in others:
            done += ((offset - anchor, probe),)
            if done not in self._anchors:
                self._anchors[done] = probe.kept(at, offset - anchor) if len(at) else at
            at = self._anchors[done]
        if not len(at):
            return NO_INTS
        starts = at[at.searchsorted(anchor) :] - anchor if anchor else at
        if shape.length > 1 or anchor or self._bounds is not self._probes.segment.turns:
            starts = self._bounds.holding(starts, shape.length)
        return reduce(self._constrained, shape.constraints, starts)

    def _constrained(
        self, starts: Ints, constraint: tuple[int, Condition, tuple[tuple[str, int], ...]]
    ) -> Ints:
        offset, condition, labels = constraint
        starts = starts[
            np.searchsorted(starts, -offset) : np.searchsorted(starts, self._size - offset)
        ]
        at = dict(labels)
        marks = {
            label: starts + at[label] if label in at else np.full(len(starts), -1)
            for label in labels_used(condition)
        }
        return np.compress(self._probes[condition].fits(starts + offset, marks), starts)
