"""Finding a pattern's matches in one segment.

Work starts at the rarest token that every match must hold, and goes forwards to find where
matches can end. From there it goes backwards through the whole pattern. Paths that meet are
merged, keeping the nearest end, so time grows with the text and never with the number of paths.
"""

from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np

from ordcorpus.index.regions import Regions
from ordcorpus.index.segment import Segment
from ordcorpus.model.arrays import NO_INTS, Ints, Mask, changes, gather, ranges, sorted_unique
from ordcorpus.search.conditions import EntryTest
from ordcorpus.search.syntax import Alternatives, Pattern, Repeat, Sequence, Token, not_empty

Direction = Literal[1, -1]

# Runs are followed token by token this far. For longer ones, the whole segment is scanned.
_SHORT_RUN = 8


class Spans(NamedTuple):
    """Half-open token ranges, in order of start. They may overlap."""

    starts: Ints
    ends: Ints


def earliest_to_each_end(ends: Ints) -> Ints | slice:
    """The rest of CQP's standard strategy: the rows to keep, of matches in order of start."""
    if (ends[1:] > ends[:-1]).all():
        return slice(None)
    order = np.argsort(ends, kind="stable")
    return np.sort(order[changes(ends[order])])


class _Paths(NamedTuple):
    """Distinct places between tokens, in order, each with the origin of the best path to it.

    Smaller origins are better. Going backwards the origin is the match's end; going forwards it
    is minus the place where the path set out.
    """

    places: Ints
    origins: Ints

    def where(self, kept: Mask | slice) -> "_Paths":
        rows = kept if isinstance(kept, slice) else np.flatnonzero(kept)
        return _Paths(self.places[rows], self.origins[rows])


class Matcher:
    def __init__(self, segment: Segment, tests: Mapping[Token, EntryTest], bounds: Regions) -> None:
        """Every match will lie inside one of `bounds`."""
        self._segment, self._bounds = segment, bounds
        self._masks = {token: test(segment) for token, test in tests.items()}
        self._costs: dict[Pattern, int] = {}
        self._known_ends: dict[Pattern, Ints] = {}
        self._last_through: dict[Pattern, tuple[_Paths, Direction, _Paths]] = {}

    def matches(self, pattern: Pattern, longest: int | None) -> Spans:
        """The shortest match from each start."""
        if not len(self._bounds):
            return Spans(NO_INTS, NO_INTS)
        found = self._shortest(not_empty(pattern))
        if not isinstance(pattern, Token) or self._bounds is not self._segment.turns:
            inside = self._bounds.hold(*found)
            found = found if inside.all() else found.where(inside)
        if longest is not None:
            found = found.where(found.origins - found.places <= longest)
        return Spans(*found)

    def _shortest(self, pattern: Pattern) -> _Paths:
        """Each start, with its nearest end."""
        items: list[Pattern] = list(pattern.items) if isinstance(pattern, Sequence) else [pattern]
        while items[-1].may_be_empty:
            items.pop()
        anchor = self._rarest(items)
        first, *rest = items[anchor:]
        if isinstance(first, Token) and all(isinstance(item, Token) for item in rest):
            # With one path from the anchor onwards, that stretch need not be walked twice.
            starts = self._positions(first)
            starts = starts[: np.searchsorted(starts, len(self._segment) - len(rest))]
            for offset, item in sorted(enumerate(rest, 1), key=lambda pair: self.cost(pair[1])):
                if item in self._masks:
                    fitting = gather(self._masks[item], self._segment.stream[offset:].take(starts))
                    starts = np.compress(fitting, starts)
            paths, remaining = _Paths(starts, starts + (1 + len(rest))), items[:anchor]
        else:
            ends = self._ends(Sequence(tuple(items)))
            paths, remaining = _Paths(ends, ends), items
        return self._through(Sequence(tuple(remaining)), paths, -1)

    def _positions(self, token: Token) -> Ints:
        if token in self._masks:
            return self._segment.positions(self._masks[token])
        return np.arange(len(self._segment))

    def cost(self, pattern: Pattern) -> int:
        """How many places a search for this pattern starts from."""
        if pattern not in self._costs:
            match pattern:
                case _ if pattern.may_be_empty:
                    cost = len(self._segment)
                case Token() if pattern in self._masks:
                    cost = int(np.compress(self._masks[pattern], self._segment.frequencies).sum())
                case Token():
                    cost = len(self._segment)
                case Sequence(items):
                    cost = self.cost(items[self._rarest(items)])
                case Alternatives(items):
                    cost = sum(map(self.cost, items))
                case Repeat(item):
                    cost = self.cost(item)
            self._costs[pattern] = cost
        return self._costs[pattern]

    def _rarest(self, items: list[Pattern] | tuple[Pattern, ...]) -> int:
        needed = [number for number, item in enumerate(items) if not item.may_be_empty]
        return needed[0] if len(needed) == 1 else min(needed, key=lambda n: self.cost(items[n]))

    def _ends(self, pattern: Pattern) -> Ints:
        """Every place where a pattern that cannot be empty ends, and perhaps some more."""
        match pattern:
            case Token():
                return self._positions(pattern) + 1
            case Repeat(item):
                return self._ends(item)
            case Alternatives(items):
                if pattern not in self._known_ends:
                    self._known_ends[pattern] = sorted_unique(*map(self._ends, items))
                return self._known_ends[pattern]
        anchor = self._rarest(pattern.items)
        places = self._ends(pattern.items[anchor])
        return self._through(
            Sequence(pattern.items[anchor + 1 :]), _Paths(places, -places), 1
        ).places

    def _through(self, pattern: Pattern, paths: _Paths, direction: Direction) -> _Paths:
        """Where these paths are after they have passed through a pattern."""
        if not len(paths.places):
            return paths
        match pattern:
            case Token():
                return self._step(pattern, paths, direction)
            case Sequence(items):
                for item in items[::direction]:
                    paths = self._through(item, paths, direction)
                return paths
            case Repeat(Token() as token, least, most):
                return self._run(token, least, most, paths, direction)
            case Repeat():
                return self._loop(pattern, paths, direction)
        # The ways to spell a phrase share their tails, which would be walked once for each.
        last = self._last_through.get(pattern)
        if last is None or last[0] is not paths or last[1] != direction:
            ways = [self._through(item, paths, direction) for item in pattern.items]
            last = self._last_through[pattern] = paths, direction, _merged(ways)
        return last[2]

    def _fits(self, token: Token, places: Ints, direction: Direction) -> Mask:
        positions = places if direction == 1 else places - 1
        return gather(self._masks[token], self._segment.stream.take(positions))

    def _step(self, token: Token, paths: _Paths, direction: Direction) -> _Paths:
        if direction == 1 and paths.places[-1] == len(self._segment):
            paths = paths.where(slice(-1))
        elif direction == -1 and paths.places[0] == 0:
            paths = paths.where(slice(1, None))
        if token in self._masks:
            paths = paths.where(self._fits(token, paths.places, direction))
        return _Paths(paths.places + direction, paths.origins)

    def _run(
        self, token: Token, least: int, most: int | None, paths: _Paths, direction: Direction
    ) -> _Paths:
        """One condition, repeated: each path spreads over a range of places."""
        if least == 0 and self.cost(token) == 0:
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

    def _reach(self, token: Token, most: int | None, places: Ints, direction: Direction) -> Ints:
        """How many tokens in a row meet a condition, from each place."""
        room = len(self._segment) - places if direction == 1 else places
        if most is None or most > _SHORT_RUN:
            if direction == 1:
                room = np.maximum(self._bounds.ends_at(places) - places, 0)
            else:
                around = self._bounds.last_started(places - 1)
                inside = (around >= 0) & (places <= self._bounds.ends[around])
                room = np.where(inside, places - self._bounds.starts[around], 0)
        if most is not None:
            room = np.minimum(room, most)
        if token not in self._masks:
            return room
        reach = np.zeros(len(places), np.int64)
        going = np.flatnonzero(room)
        for length in range(1, _SHORT_RUN + 1):
            going = going[self._fits(token, places[going] + direction * (length - 1), direction)]
            reach[going] = length
            going = going[room[going] > length]
        if len(going):
            misfits = np.flatnonzero(~gather(self._masks[token], self._segment.stream))
            stops = np.concatenate([[-1], misfits, [len(self._segment)]])
            after = np.searchsorted(stops, places[going])
            free = (
                stops[after] - places[going]
                if direction == 1
                else places[going] - stops[after - 1] - 1
            )
            reach[going] = np.minimum(free, room[going])
        return reach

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
    places, origins = (np.concatenate(arrays) for arrays in zip(*filled, strict=True))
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
