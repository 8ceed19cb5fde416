"""Patterns that can be written out as a few fixed rows of tokens, which most queries are.

Each row starts from its rarest token and looks at fixed offsets, so no path needs following.
Where even that token is common, all places are tested at once, on bitmaps.
"""

from collections.abc import Iterator
from functools import cached_property, reduce
from itertools import product
from typing import NamedTuple

import numpy as np

from ordcorpus.index.bitmaps import Bits
from ordcorpus.index.regions import IndexedRegions, Regions
from ordcorpus.search.cql.ast import (
    ANYTHING,
    MATCH,
    Alternatives,
    Condition,
    Lookaround,
    Pattern,
    Repeat,
    Sequence,
    Strategy,
    TokenLabel,
    TokenPattern,
)
from ordcorpus.search.cql.patterns import conjuncts, labels_used
from ordcorpus.search.match.bit_parallel import COUNTED_STRATEGIES, BitMatcher, hit_count
from ordcorpus.search.match.probes import Anything, InRegions, Probe
from ordcorpus.search.plan.binding import Probes
from ordcorpus.util.arrays import NO_INTS, Ints, changes

MOST_SHAPES = 24
_MOST_TOKENS = 40
_FEW_SHAPES = 5
_FEW_PLACES = 500
# Where this share of the tokens are places to start from, bitmaps are quicker than lists.
_DENSE = 1 / 150
# About the nanoseconds that a test takes at one listed place.
_TO_TEST_A_PLACE = 5
_IN_BITS_FOR_ONE_LISTED = 60

Tests = list[tuple[int, Probe]]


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


def row_around(items: tuple[Pattern, ...], anchor: int) -> tuple[FixedPattern, int] | None:
    """The fixed row that each match of a sequence has around one token, and that token's offset."""
    if not isinstance(token := items[anchor], TokenPattern):
        return None

    def needed(outwards: tuple[Pattern, ...]) -> Iterator[TokenPattern]:
        for item in outwards[: _MOST_TOKENS // 2 - 1]:
            if not isinstance(item, TokenPattern):
                if isinstance(item, Repeat) and item.least and isinstance(item.item, TokenPattern):
                    yield item.item
                return
            yield item

    before = list(needed(items[:anchor][::-1]))
    return _shape((*before[::-1], token, *needed(items[anchor + 1 :]))), len(before)


class FixedPatternSearch:
    def __init__(self, probes: Probes, bounds: Regions, shapes: list[FixedPattern]) -> None:
        self._probes, self._bounds, self._shapes = probes, bounds, shapes
        self._size = len(probes.segment)
        self._anchors: dict[tuple[tuple[int, Probe], ...], Ints] = {}
        self._window = 0, self._size
        """The tokens that tests may look at."""
        if len(bounds) and not isinstance(bounds, IndexedRegions):
            self._window = (
                max(int(bounds.starts[0]) - 1, 0),
                min(int(bounds.ends[-1]) + 1, self._size),
            )

    def cost(self) -> int:
        """About how many places each shape starts from."""
        shapes = self._shapes[:: max(len(self._shapes) - 1, 1)]
        return max((self._tests(shape)[0][1].cost for shape in shapes), default=0)

    @property
    def pay(self) -> bool:
        """Whether searching by shapes pays.

        With many shapes and few places to start from, following paths is quicker.
        """
        return len(self._shapes) <= _FEW_SHAPES or self.cost() >= _FEW_PLACES

    def _tests(self, shape: FixedPattern) -> Tests:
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
        if probe.cost < _FEW_PLACES or isinstance(self._bounds, IndexedRegions):
            return False
        low, high = self._window
        work = min(probe.cost * (high - low) // self._size, (high - low) // _IN_BITS_FOR_ONE_LISTED)
        return len(self._bounds) < work // 20 and self._inside.cost < work

    def _on_bitmaps(self, tests: Tests) -> Tests:
        """Those that are sooner made there than at each place of the rarest."""
        places = min(probe.cost for _, probe in tests)
        if places < max(_FEW_PLACES, _DENSE * self._size) or self._is_small_beside(tests[0][1]):
            return []
        tokens = self._window[1] - self._window[0]
        # Listing the places costs about as much as a test at each.
        most = 2 * _TO_TEST_A_PLACE * places * tokens / self._size
        quick = [test for test in tests if test[1].effort_of_bits(tokens) <= most]
        return quick if any(probe.cost == places for _, probe in quick) else []

    @cached_property
    def _bits(self) -> BitMatcher:
        return BitMatcher(self._bounds, *self._window)

    def count(self, strategy: Strategy) -> int | None:
        """The number of hits, if bitmaps give it without a list of them."""
        if not len(self._bounds):
            return 0
        if len(self._shapes) > 1 and strategy not in COUNTED_STRATEGIES:
            return None
        rows = []
        for shape in self._shapes:
            tests = self._tests(shape)
            if shape.constraints or len(self._on_bitmaps(tests)) < len(tests):
                return None
            rows.append((tests, shape.length))
        by_length: dict[int, Bits] = {}
        for tests, length in rows:
            starts = self._bits.starts(tests, length)
            by_length[length] = by_length[length] | starts if length in by_length else starts
        return hit_count(by_length, strategy)

    def every(self) -> tuple[Ints, Ints]:
        """The starts and ends of all matches, in order."""
        shape_starts = [(starts, s.length) for s in self._shapes if len(starts := self.starts(s))]
        if len(shape_starts) < 2:
            starts, length = shape_starts[0] if shape_starts else (NO_INTS, 0)
            return starts, starts + length
        keys = np.concatenate([starts << 6 | length for starts, length in shape_starts])
        keys = keys.astype(np.int32 if self._size < 1 << 25 else np.int64)
        keys.sort()
        keys = keys.compress(changes(keys)).astype(np.int64)
        return (starts := keys >> 6), starts + (keys & 63)

    def starts(self, shape: FixedPattern) -> Ints:
        tests = self._tests(shape)
        if not (tests[0][1].cost and len(self._bounds)):
            return NO_INTS
        if len(tests) > 1 and len(quick := self._on_bitmaps(tests)) > 1:
            starts = self._bits.positions(self._bits.starts(quick, shape.length))
            for offset, probe in (test for test in tests if test not in quick):
                starts = probe.kept(starts, offset)
        else:
            starts = self._from_rarest(tests, shape.length)
        return reduce(self._constrained, shape.constraints, starts) if len(starts) else NO_INTS

    def _from_rarest(self, tests: Tests, length: int) -> Ints:
        if self._is_small_beside(tests[0][1]):
            tests.insert(0, (0, self._inside))
        (anchor, first), *others = tests
        if len(self._shapes) > 1:
            # Shapes share what lies next to their anchor, so that comes first and is tested once.
            others.sort(key=lambda test: (abs(test[0] - anchor), test[0]))
        done: tuple[tuple[int, Probe], ...] = ((0, first),)
        if done not in self._anchors:
            self._anchors[done] = first.positions(*self._window)
        at = self._anchors[done]
        for offset, probe in others:
            done += ((offset - anchor, probe),)
            if done not in self._anchors:
                self._anchors[done] = probe.kept(at, offset - anchor) if len(at) else at
            at = self._anchors[done]
        if not len(at):
            return NO_INTS
        starts = (
            (at if at[0] >= anchor else at[at.searchsorted(anchor) :]) - anchor if anchor else at
        )
        if length > 1 or anchor or not isinstance(self._bounds, IndexedRegions):
            return self._bounds.holding(starts, length)
        return starts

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
