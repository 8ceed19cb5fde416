"""A condition made ready for one segment: where it holds, and whether it holds at some tokens."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, reduce
from typing import Literal

import numpy as np

from ordcorpus.index.regions import Regions
from ordcorpus.index.segment import SCAN_SHARE, Segment
from ordcorpus.index.tags import Tags
from ordcorpus.search.cql.ast import SpanEdge
from ordcorpus.search.match.conditions import TypeTest
from ordcorpus.util.arrays import NO_INTS, Ints, Mask, gather, sorted_unique

Direction = Literal[1, -1]
Marks = Mapping[str, Ints]
"""For some positions, the token that each label stands at, or -1."""

NO_MARKS: Marks = {}

# Runs are followed token by token this far, and further while they are few. For the rest, the
# whole segment is scanned.
SHORT_RUN = 8
_LONG_RUN = 100
# So many tokens' masks stay in the processor's cache.
_TOKENS_AT_A_TIME = 1 << 18


class Probe:
    is_exact = False
    """Whether `cost` is just how many tokens fit."""
    is_quick_to_scan = False

    def __init__(self, segment: Segment) -> None:
        self.segment, self.cost = segment, len(segment)
        """At most how many tokens fit."""

    @property
    def effort(self) -> int:
        """What listing its tokens costs, as a number of tokens of a word. The least goes first."""
        return self.cost

    @property
    def is_best_scanned(self) -> bool:
        return self.is_quick_to_scan and self.cost * 300 > len(self.segment)

    def fits(self, positions: Ints, marks: Marks = NO_MARKS) -> Mask:
        raise NotImplementedError

    def between(self, low: int, high: int) -> Mask:
        return self.fits(np.arange(low, high))

    def positions(self, low: int = 0, high: int | None = None) -> Ints:
        """Sorted positions that fit: all from `low` up to `high`, and perhaps others."""
        return scanned([(0, self)], low, len(self.segment) if high is None else high)

    def kept(self, places: Ints, offset: int) -> Ints:
        """The places, of some sorted ones, that have a fitting token at an offset."""
        size = len(self.segment)
        if len(places) and not (-offset <= places[0] and places[-1] < size - offset):
            places = places[places.searchsorted(-offset) : places.searchsorted(size - offset)]
        return places.compress(self._fits_at(places, offset))

    def _fits_at(self, places: Ints, offset: int) -> Mask:
        return self.fits(places + offset)

    @cached_property
    def _stops(self) -> Ints:
        size = len(self.segment)
        return np.concatenate([[-1], np.flatnonzero(~self.between(0, size)), [size]])

    def reach(self, places: Ints, room: Ints, direction: Direction) -> Ints:
        """How many tokens in a row fit, from each place, as far as it has room."""
        reach = np.zeros(len(places), np.int64)
        going = np.flatnonzero(room)
        for length in range(1, _LONG_RUN + 1):
            if not len(going) or (length > SHORT_RUN and len(going) * 200 > len(self.segment)):
                break
            at = places.take(going) + (length - 1 if direction == 1 else -length)
            going = going.compress(self.fits(at))
            reach[going] = length
            going = going.compress(room.take(going) > length)
        if len(going):
            stops, places = self._stops, places[going]
            after = np.searchsorted(stops, places)
            free = stops[after] - places if direction == 1 else places - stops[after - 1] - 1
            reach[going] = np.minimum(free, room[going])
        return reach


def scanned(tests: Sequence[tuple[int, Probe]], low: int, high: int) -> Ints:
    """The places from `low` up to `high` that have a fitting token at each test's offset."""
    offsets = [offset for offset, _ in tests]
    low, high = max(low, -min(offsets)), min(high, len(tests[0][1].segment) - max(offsets))
    places = [NO_INTS]
    for start in range(low, high, _TOKENS_AT_A_TIME):
        end = min(start + _TOKENS_AT_A_TIME, high)
        masks = (probe.between(start + offset, end + offset) for offset, probe in tests)
        places.append(reduce(np.logical_and, masks).nonzero()[0])
        places[-1] += start
    return np.concatenate(places)


def _taken(column: Ints, places: Ints, offset: int) -> Ints:
    return column[offset:].take(places) if offset >= 0 else column.take(places + offset)


class Anything(Probe):
    is_exact = True

    def fits(self, positions: Ints, marks: Marks = NO_MARKS) -> Mask:
        return np.ones(len(positions), bool)

    def positions(self, low: int = 0, high: int | None = None) -> Ints:
        return np.arange(low, len(self.segment) if high is None else high)

    def reach(self, places: Ints, room: Ints, direction: Direction) -> Ints:
        return room


class OfTypes(Probe):
    is_exact = True

    def __init__(self, segment: Segment, token_types: Ints) -> None:
        self.segment, self._token_types = segment, token_types
        counts = segment.frequencies.take(token_types)
        self.cost = sum(counts.tolist()) if len(counts) < 20 else int(counts.sum())

    @cached_property
    def _mask(self) -> Mask:
        mask = np.zeros(len(self.segment.frequencies), bool)
        mask[self._token_types] = True
        return mask

    def _among(self, token_types: Ints) -> Mask:
        if len(self._token_types) == 1:
            return token_types == self._token_types[0].item()
        if 0 < len(self._token_types) <= 4 and len(token_types) > 1000:
            return reduce(
                np.logical_or,
                (token_types == token_type for token_type in self._token_types.tolist()),
            )
        return gather(self._mask, token_types)

    def fits(self, positions: Ints, marks: Marks = NO_MARKS) -> Mask:
        return self._among(self.segment.stream.take(positions))

    def _fits_at(self, places: Ints, offset: int) -> Mask:
        return self._among(_taken(self.segment.stream, places, offset))

    def between(self, low: int, high: int) -> Mask:
        return self._among(self.segment.stream[low:high])

    def positions(self, low: int = 0, high: int | None = None) -> Ints:
        tokens = (len(self.segment) if high is None else high) - low
        share = (
            SCAN_SHARE if len(self._token_types) > 4 else 1 if len(self._token_types) < 2 else 0.1
        )
        if self.cost > share * tokens:
            return super().positions(low, high)
        return self.segment.postings(self._token_types)


class OfTags(Probe):
    is_exact = is_quick_to_scan = True

    def __init__(self, segment: Segment, tags: Tags, test: TypeTest) -> None:
        self.segment, self._stream, self._test = segment, tags.stream, test
        self._matching = test(segment, tags.examples)
        self.cost = int(tags.frequencies @ self._matching)
        self._ranges: list[list[int]] = []
        for tag in self._matching.nonzero()[0].tolist():
            if self._ranges and self._ranges[-1][1] == tag - 1:
                self._ranges[-1][1] = tag
            else:
                self._ranges.append([tag, tag])

    def _among(self, tags: Ints) -> Mask:
        if not 0 < len(self._ranges) <= 6:
            return self._matching.take(tags)
        # Below its range, a tag wraps round to a large number.
        masks = (tags == a if a == b else tags - np.uint8(a) <= b - a for a, b in self._ranges)
        return reduce(np.logical_or, masks)

    def fits(self, positions: Ints, marks: Marks = NO_MARKS) -> Mask:
        return self._among(self._stream.take(positions))

    def _fits_at(self, places: Ints, offset: int) -> Mask:
        return self._among(_taken(self._stream, places, offset))

    def between(self, low: int, high: int) -> Mask:
        return self._among(self._stream[low:high])

    def positions(self, low: int = 0, high: int | None = None) -> Ints:
        if self.is_best_scanned:
            return super().positions(low, high)
        return self.segment.postings(self._test.token_types(self.segment))


class AtEdges(Probe):
    """The first or the last tokens of some regions, none of which is empty."""

    def __init__(self, segment: Segment, regions: Regions, side: SpanEdge) -> None:
        self.segment, self.cost, self._regions = segment, len(regions), regions
        self._edges, self._shift = (regions.starts, 0) if side == "start" else (regions.ends, 1)

    @property
    def effort(self) -> int:
        return self.cost // 8

    def fits(self, positions: Ints, marks: Marks = NO_MARKS) -> Mask:
        if not self.cost:
            return np.zeros(len(positions), bool)
        return self._edges.take(self._regions.last_started(positions)) - self._shift == positions

    def positions(self, low: int = 0, high: int | None = None) -> Ints:
        last = None if high is None else self._edges.searchsorted(high, "right")
        edges = self._edges[self._edges.searchsorted(low) : last]
        return edges - 1 if self._shift else edges


class InRegions(Probe):
    def __init__(self, segment: Segment, regions: Regions) -> None:
        self.segment, self.cost, self._regions = segment, int(regions.lengths.sum()), regions

    def fits(self, positions: Ints, marks: Marks = NO_MARKS) -> Mask:
        if len(positions) > len(self.segment) // 100:
            return self._mask.take(positions)
        return positions < self._regions.ends_at(positions)

    def positions(self, low: int = 0, high: int | None = None) -> Ints:
        return self._regions.positions()

    def between(self, low: int, high: int) -> Mask:
        return self._mask[low:high]

    @cached_property
    def _mask(self) -> Mask:
        return self._regions.mask(len(self.segment))


class FunctionProbe(Probe):
    """A probe that asks a function of positions and marks."""

    def __init__(self, segment: Segment, test: Callable[[Ints, Marks], Mask]) -> None:
        super().__init__(segment)
        self._test = test

    def fits(self, positions: Ints, marks: Marks = NO_MARKS) -> Mask:
        return self._test(positions, marks)


class AllProbe(Probe):
    def __init__(self, segment: Segment, parts: Sequence[Probe]) -> None:
        self.segment, self._parts = segment, sorted(parts, key=lambda part: part.cost)
        self.cost = self._parts[0].cost

    def fits(self, positions: Ints, marks: Marks = NO_MARKS) -> Mask:
        matching = self._parts[0].fits(positions, marks).copy()
        for part in self._parts[1:]:
            rows = np.flatnonzero(matching)
            row_marks = {label: at.take(rows) for label, at in marks.items()}
            matching[rows] = part.fits(positions.take(rows), row_marks)
        return matching

    def positions(self, low: int = 0, high: int | None = None) -> Ints:
        positions = self._parts[0].positions(low, high)
        for part in self._parts[1:]:
            positions = part.kept(positions, 0)
        return positions


class AnyProbe(Probe):
    def __init__(self, segment: Segment, parts: Sequence[Probe]) -> None:
        self.segment, self._parts = segment, parts
        self.cost = min(sum(part.cost for part in parts), len(segment))

    def fits(self, positions: Ints, marks: Marks = NO_MARKS) -> Mask:
        return np.logical_or.reduce([part.fits(positions, marks) for part in self._parts])

    def positions(self, low: int = 0, high: int | None = None) -> Ints:
        return sorted_unique(*(part.positions(low, high) for part in self._parts))
