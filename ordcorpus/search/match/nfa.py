"""Finding a pattern's matches in one segment, by simulating its NFA on arrays of positions.

Work starts at the rarest token that every match must hold, and goes forwards to find where
matches can end. From there it goes backwards through the whole pattern. Paths that meet are
merged, keeping the nearest end, so time grows with the text and never with the number of paths.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ordcorpus.index.regions import Regions
from ordcorpus.search.cql.ast import (
    Alternatives,
    Lookaround,
    Pattern,
    Repeat,
    Sequence,
    Subquery,
    TokenPattern,
)
from ordcorpus.search.match.fixed_length import FixedPatternSearch, row_around
from ordcorpus.search.match.probes import SHORT_RUN, AllProbe, Anything, Direction, InRegions, Probe
from ordcorpus.search.plan.binding import Probes
from ordcorpus.util.arrays import NO_INTS, Ints, Mask, changes, ranges, sorted_unique

# From so many places on, those without the right neighbours are dropped before they become paths.
_WORTH_A_ROW = 2000


class Spans(NamedTuple):
    """Half-open token ranges, in order of start. They may overlap."""

    starts: Ints
    ends: Ints


class _Paths(NamedTuple):
    """Distinct places between tokens, in order, each with the origin of the best path to it.

    Smaller origins are better. Going backwards the origin is the match's end, or minus that for
    the longest match; going forwards it is minus the place where the path set out.
    """

    places: Ints
    origins: Ints

    def where(self, kept: Mask | slice) -> "_Paths":
        rows = kept if isinstance(kept, slice) else np.flatnonzero(kept)
        return _Paths(self.places[rows], self.origins[rows])


class NfaMatcher:
    """Takes patterns that have no labels and cannot be empty."""

    def __init__(self, probes: Probes, inner: Mapping[Subquery, Spans], bounds: Regions) -> None:
        """Every match will lie inside one of `bounds`."""
        self._probes, self._inner, self._bounds = probes, inner, bounds
        self._segment = probes.segment
        self._leaf_probes: dict[Pattern, Probe] = {}
        self._costs: dict[Pattern, int] = {}
        self._known_ends: dict[Pattern, Ints] = {}
        self._last_through: dict[Pattern, tuple[_Paths, Direction, _Paths]] = {}
        self._fence: Probe | None = None

    def shortest(self, pattern: Pattern) -> Spans:
        """The shortest match from each start."""
        if not len(self._bounds):
            return Spans(NO_INTS, NO_INTS)
        spans = self._shortest(pattern)
        return Spans(*spans.where(self._bounds.hold(*spans)))

    def longest(self, pattern: Pattern) -> Spans:
        """The longest match from each start.

        A far end beyond a bound would oust a near one within it, so no path may cross one.
        With every other region left out, it cannot.
        """
        halves = []
        for parity in (0, 1):
            bounds = self._bounds[np.arange(parity, len(self._bounds), 2)]
            inner = {
                leaf: Spans(*(edges[bounds.hold(*spans)] for edges in spans))
                for leaf, spans in self._inner.items()
            }
            half = NfaMatcher(self._probes, inner, bounds)
            half._fence = InRegions(self._segment, bounds)
            if len(bounds):
                ends = half._ends(pattern)
                halves.append(half._through(pattern, _Paths(ends, -ends), -1))
        starts, origins = _merged(halves)
        return Spans(starts, -origins)

    def _probe(self, leaf: TokenPattern | Lookaround) -> Probe:
        if leaf not in self._leaf_probes:
            probe = self._probes[leaf.condition]
            if self._fence and isinstance(leaf, TokenPattern):
                probe = AllProbe(self._segment, [probe, self._fence])
            self._leaf_probes[leaf] = probe
        return self._leaf_probes[leaf]

    def _shortest(self, pattern: Pattern) -> _Paths:
        """Each start, with its nearest end."""
        items: list[Pattern] = list(pattern.items) if isinstance(pattern, Sequence) else [pattern]
        while items[-1].optional:
            items.pop()
        if not self.cost(items[self._rarest(items)]):
            return _Paths(NO_INTS, NO_INTS)
        ends = self._ends(Sequence(tuple(items)))
        return self._through(Sequence(tuple(items)), _Paths(ends, ends), -1)

    def cost(self, pattern: Pattern) -> int:
        """How many places a search for this pattern starts from."""
        if pattern not in self._costs:
            match pattern:
                case _ if pattern.optional:
                    cost = len(self._segment)
                case TokenPattern() | Lookaround():
                    cost = self._probe(pattern).cost
                case Subquery():
                    cost = len(self._inner[pattern].starts)
                case Sequence(items):
                    cost = self.cost(items[self._rarest(items)])
                case Alternatives(items):
                    cost = sum(map(self.cost, items))
                case Repeat(item):
                    cost = self.cost(item)
            self._costs[pattern] = cost
        return self._costs[pattern]

    def _rarest(self, items: list[Pattern] | tuple[Pattern, ...]) -> int:
        needed = [number for number, item in enumerate(items) if not item.optional]
        return needed[0] if len(needed) == 1 else min(needed, key=lambda n: self.cost(items[n]))

    def _ends(self, pattern: Pattern) -> Ints:
        """Every place where a pattern that is not optional ends, and perhaps some more."""
        match pattern:
            case TokenPattern() | Lookaround():
                low, high = max(self._bounds.starts[0] - 1, 0), self._bounds.ends[-1] + 1
                positions = self._probe(pattern).positions(low, min(high, len(self._segment)))
                return positions + (isinstance(pattern, TokenPattern) or pattern.behind)
            case Subquery():
                return sorted_unique(self._inner[pattern].ends)
            case Repeat(item):
                return self._ends(item)
            case Alternatives(items):
                if pattern not in self._known_ends:
                    self._known_ends[pattern] = sorted_unique(*map(self._ends, items))
                return self._known_ends[pattern]
            case Sequence(items):
                anchor = self._rarest(items)
                if self.cost(items[anchor]) > _WORTH_A_ROW and (row := row_around(items, anchor)):
                    shape, offset = row
                    search = FixedPatternSearch(self._probes, self._bounds, [shape])
                    places = search.starts(shape) + (offset + 1)
                else:
                    places = self._ends(items[anchor])
                rest = Sequence(items[anchor + 1 :])
                return self._through(rest, _Paths(places, -places), 1).places
        raise TypeError(pattern)

    def _through(self, pattern: Pattern, paths: _Paths, direction: Direction) -> _Paths:
        """Where these paths are after they have passed through a pattern."""
        if not len(paths.places):
            return paths
        match pattern:
            case TokenPattern():
                paths = self._passing(pattern, paths, behind=direction == -1)
                return _Paths(paths.places + direction, paths.origins)
            case Lookaround(_, behind):
                return self._passing(pattern, paths, behind=behind)
            case Subquery():
                return self._jump(self._inner[pattern], paths, direction)
            case Sequence(items):
                for item in items[::direction]:
                    paths = self._through(item, paths, direction)
                return paths
            case Repeat(TokenPattern() as token, least, most):
                return self._run(token, least, most, paths, direction)
            case Repeat():
                return self._loop(pattern, paths, direction)
            case Alternatives(items):
                # The ways to spell a phrase share their tails, which would be walked once for each.
                last = self._last_through.get(pattern)
                if last is None or last[0] is not paths or last[1] != direction:
                    ways = [self._through(item, paths, direction) for item in items]
                    last = self._last_through[pattern] = paths, direction, _merged(ways)
                return last[2]
        raise TypeError(pattern)

    def _passing(self, leaf: TokenPattern | Lookaround, paths: _Paths, *, behind: bool) -> _Paths:
        """The paths whose next token fits, or the one behind."""
        if behind and paths.places[0] == 0:
            paths = paths.where(slice(1, None))
        elif not behind and paths.places[-1] == len(self._segment):
            paths = paths.where(slice(-1))
        if isinstance(probe := self._probe(leaf), Anything):
            return paths
        return paths.where(probe.fits(paths.places - 1 if behind else paths.places))

    def _jump(self, spans: Spans, paths: _Paths, direction: Direction) -> _Paths:
        here, there = spans[::direction]
        rows = np.searchsorted(paths.places, here).clip(max=len(paths.places) - 1)
        met = paths.places[rows] == here
        return _best(there[met], paths.origins[rows[met]])

    def _run(
        self, token: TokenPattern, least: int, most: int | None, paths: _Paths, direction: Direction
    ) -> _Paths:
        """One condition, repeated: each path spreads over a range of places."""
        if least == 0 and self.cost(token) == 0:
            return paths
        if least and not isinstance(self._probe(token), Anything):
            # Most paths fail at the first token, before their room need be known.
            paths = self._through(token, paths, direction)
            least, most = least - 1, most and most - 1
        if not len(paths.places):
            return paths
        reach = self._reach(token, most, paths.places, direction)
        if least:
            paths, reach = paths.where(reach >= least), reach[reach >= least]
        near, far = paths.places + direction * least, paths.places + direction * reach
        lows, highs = (near, far) if direction == 1 else (far, near)
        # Both rise from path to path, so each range adds only what lies above the one before.
        firsts = np.maximum(lows, np.append(0, highs[:-1] + 1)[: len(lows)])
        counts = np.maximum(highs + 1 - firsts, 0)
        places = ranges(firsts, counts)
        origins = paths.origins
        if (origins[1:] >= origins[:-1]).all():
            return _Paths(places, np.repeat(origins, counts))
        last = Regions(lows, highs).last_started(places)
        if (origins[1:] <= origins[:-1]).all():
            return _Paths(places, origins[last])
        return _Paths(places, _range_minima(origins, np.repeat(np.arange(len(lows)), counts), last))

    def _reach(
        self, token: TokenPattern, most: int | None, places: Ints, direction: Direction
    ) -> Ints:
        """How many tokens in a row meet a condition, from each place."""
        room = len(self._segment) - places if direction == 1 else places
        if most is None or most > SHORT_RUN:
            if direction == 1:
                room = np.maximum(self._bounds.ends_at(places) - places, 0)
            else:
                around = self._bounds.last_started(places - 1)
                inside = (around >= 0) & (places <= self._bounds.ends[around])
                room = np.where(inside, places - self._bounds.starts[around], 0)
        if most is not None:
            room = np.minimum(room, most)
        return self._probe(token).reach(places, room, direction)

    def _loop(self, repeat: Repeat, paths: _Paths, direction: Direction) -> _Paths:
        """A group, repeated until no path gets anywhere that a better one has not been."""
        for _ in range(repeat.least):
            paths = self._through(repeat.item, paths, direction)
        # Merits are positive, so that zero, which costs no memory until written, means "not yet".
        top = len(self._segment) + 1
        merits = np.zeros(top, np.int64)
        visited, rounds = [], repeat.least
        while len(paths.places):
            merits[paths.places] = top - paths.origins
            visited.append(paths.places)
            if rounds == repeat.most:
                break
            rounds += 1
            paths = self._through(repeat.item, paths, direction)
            paths = paths.where(top - paths.origins > merits[paths.places])
            if not self._fence:
                paths = paths.where(self._within_bounds(paths, direction))
        places = sorted_unique(*visited)
        return _Paths(places, top - merits[places])

    def _within_bounds(self, paths: _Paths, direction: Direction) -> Mask:
        if direction == -1:
            return self._bounds.hold(*paths)
        around = self._bounds.last_started(paths.places - 1)
        return (around >= 0) & (self._bounds.starts[around] <= -paths.origins)


def _merged(ways: list[_Paths]) -> _Paths:
    filled = [paths for paths in ways if len(paths.places)]
    if len(filled) < 2:
        return filled[0] if filled else _Paths(NO_INTS, NO_INTS)
    return _best(*(np.concatenate(arrays) for arrays in zip(*filled, strict=True)))


def _best(places: Ints, origins: Ints) -> _Paths:
    """The best of the paths to each place."""
    if not len(places):
        return _Paths(NO_INTS, NO_INTS)
    order = np.argsort(places, kind="stable")
    firsts = np.flatnonzero(changes(places[order]))
    return _Paths(places[order[firsts]], np.minimum.reduceat(origins[order], firsts))


def _range_minima(values: Ints, firsts: Ints, lasts: Ints) -> Ints:
    """The least value in each inclusive range, from the minima of windows that double in width."""
    minima = np.empty(len(firsts), np.int64)
    waiting, width = np.arange(len(firsts)), 1
    while len(waiting):
        covered = lasts[waiting] - firsts[waiting] + 1 < 2 * width
        rows, waiting = waiting[covered], waiting[~covered]
        minima[rows] = np.minimum(values[firsts[rows]], values[lasts[rows] - width + 1])
        values, width = np.minimum(values[:-width], values[width:]), 2 * width
    return minima
