"""A condition made ready for one segment: where it holds, and whether it holds at some tokens."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, reduce
from typing import Literal

import numpy as np

from ordcorpus.index import bitmaps
from ordcorpus.index.bitmaps import Bits
from ordcorpus.index.regions import IndexedRegions, Regions
from ordcorpus.index.segment import SCAN_SHARE, Segment
from ordcorpus.index.tags import Tags
from ordcorpus.search.cql.ast import SpanEdge
from ordcorpus.search.match.conditions import TypeTest
from ordcorpus.util.arrays import Ints, Mask, gather, picked, sorted_unique

Direction = Literal[1, -1]
Marks = Mapping[str, Ints]
"""For some positions, the token that each label stands at, or -1."""

NO_MARKS: Marks = {}

# Runs are followed token by token this far, and further while they are few. For the rest, the
# whole segment is scanned.
SHORT_RUN = 8
_LONG_RUN = 100
# The masks of so many blocks of 64 tokens stay in the processor's cache.
_BLOCKS_AT_A_TIME = 1 << 12
# Efforts are about nanoseconds: for each token that is passed over, or is set in a bitmap.
_TO_COMPARE_TAG, _TO_COMPARE_TYPE, _TO_LOOK_UP, _TO_SET_BIT = 0.05, 0.2, 1.2, 1.5
_FEW_TYPES = 4
_WORTH_A_SCAN_OF_TAGS = 1 / 300


class Probe:
    is_exact = False
    """Whether `cost` is just how many tokens fit."""

    def __init__(self, segment: Segment) -> None:
        self.segment, self.cost = segment, len(segment)
        """At most how many tokens fit."""

    @property
    def effort(self) -> int:
        """What listing its tokens costs, as a number of tokens of a word. The least goes first."""
        return self.cost

    def effort_of_bits(self, tokens: int) -> float:
        """What `bits` costs for a stretch of so many tokens."""
        return math.inf

    def fits(self, positions: Ints, marks: Marks = NO_MARKS) -> Mask:
        raise NotImplementedError

    def between(self, low: int, high: int) -> Mask:
        return self.fits(np.arange(low, high))

    def positions(self, low: int = 0, high: int | None = None) -> Ints:
        """Sorted positions that fit: all from `low` up to `high`, and perhaps others."""
        blocks = bitmaps.blocks_around(low, len(self.segment) if high is None else high)
        return bitmaps.positions(self.bits(blocks), blocks.start)

    def bits(self, blocks: range) -> Bits:
        """Which tokens fit, in some of the segment's blocks. The caller does not change them."""
        size, pieces = len(self.segment), []
        for first in blocks[::_BLOCKS_AT_A_TIME]:
            end = min(first + _BLOCKS_AT_A_TIME, blocks.stop)
            fitting = self.between(64 * first, min(64 * end, size))
            pieces.append(bitmaps.of_mask(fitting, end - first))
        return np.concatenate(pieces)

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


def _taken(column: Ints, places: Ints, offset: int) -> Ints:
    return picked(column[offset:], places) if offset >= 0 else picked(column, places + offset)


class Anything(Probe):
    is_exact = True

    def fits(self, positions: Ints, marks: Marks = NO_MARKS) -> Mask:
        return np.ones(len(positions), bool)

    def positions(self, low: int = 0, high: int | None = None) -> Ints:
        return np.arange(low, len(self.segment) if high is None else high)

    def effort_of_bits(self, tokens: int) -> float:
        return 0

    def bits(self, blocks: range) -> Bits:
        return self.segment.turns.as_bits(blocks)[1]

    def reach(self, places: Ints, room: Ints, direction: Direction) -> Ints:
        return room


class OfTypes(Probe):
    is_exact = True

    def __init__(self, segment: Segment, token_types: Ints) -> None:
        self.segment, self._token_types = segment, token_types
        self.cost = segment.frequency_of(token_types)

    @cached_property
    def _mask(self) -> Mask:
        mask = np.zeros(len(self.segment.frequencies), bool)
        mask[self._token_types] = True
        return mask

    def _among(self, token_types: Ints) -> Mask:
        if len(self._token_types) == 1:
            return token_types == self._token_types[0].item()
        if 0 < len(self._token_types) <= _FEW_TYPES:
            return reduce(
                np.logical_or,
                (token_types == token_type for token_type in self._token_types.tolist()),
            )
        return gather(self._mask, token_types)

    def fits(self, positions: Ints, marks: Marks = NO_MARKS) -> Mask:
        return self._among(picked(self.segment.stream, positions))

    def _fits_at(self, places: Ints, offset: int) -> Mask:
        return self._among(_taken(self.segment.stream, places, offset))

    def between(self, low: int, high: int) -> Mask:
        return self._among(self.segment.stream[low:high])

    def positions(self, low: int = 0, high: int | None = None) -> Ints:
        size = len(self.segment)
        high = size if high is None else high
        if len(self._token_types) > _FEW_TYPES and self.cost > SCAN_SHARE * (high - low):
            return super().positions(low, high)
        return self.segment.postings(self._token_types, (low, high) if high - low < size else None)

    @cached_property
    def _stored_and_other_types(self) -> tuple[list[Bits], Ints]:
        stored = self.segment.common.token_types
        own = [token_type for token_type in stored if token_type in self._token_types]
        others = reduce(lambda rest, token_type: rest[rest != token_type], own, self._token_types)
        return [stored[token_type] for token_type in own], others

    def _efforts(self, tokens: int) -> tuple[float, float]:
        """Of bits from the postings, and from a pass over the tokens."""
        types = len(self._token_types)
        return (
            _TO_SET_BIT * self.segment.frequency_of(self._stored_and_other_types[1]),
            tokens * (_TO_LOOK_UP if types > _FEW_TYPES else types * _TO_COMPARE_TYPE),
        )

    def effort_of_bits(self, tokens: int) -> float:
        return min(self._efforts(tokens))

    def bits(self, blocks: range) -> Bits:
        by_postings, by_pass = self._efforts(64 * len(blocks))
        if by_pass < by_postings:
            return super().bits(blocks)
        stored, others = self._stored_and_other_types
        if len(others) or not stored:
            postings = self.segment.postings_by_type(others)
            stored = [
                *stored,
                bitmaps.of_positions(postings, bitmaps.blocks_for(len(self.segment))),
            ]
        return reduce(np.bitwise_or, (bits[blocks.start : blocks.stop] for bits in stored))


class OfTags(Probe):
    is_exact = True

    def __init__(self, segment: Segment, tags: Tags, test: TypeTest) -> None:
        self.segment, self._stream, self._test = segment, tags.stream, test
        self._matching = test(segment, tags.examples)
        self.cost = int(tags.frequencies @ self._matching)

    @cached_property
    def _ranges(self) -> list[list[int]]:
        ranges: list[list[int]] = []
        for tag in self._matching.nonzero()[0].tolist():
            if ranges and ranges[-1][1] == tag - 1:
                ranges[-1][1] = tag
            else:
                ranges.append([tag, tag])
        return ranges

    def _among(self, tags: Ints) -> Mask:
        if not 0 < len(self._ranges) <= 6:
            return self._matching.take(tags)
        # Below its range, a tag wraps round to a large number.
        masks = (tags == a if a == b else tags - np.uint8(a) <= b - a for a, b in self._ranges)
        return reduce(np.logical_or, masks)

    def fits(self, positions: Ints, marks: Marks = NO_MARKS) -> Mask:
        return self._among(picked(self._stream, positions))

    def _fits_at(self, places: Ints, offset: int) -> Mask:
        return self._among(_taken(self._stream, places, offset))

    def between(self, low: int, high: int) -> Mask:
        return self._among(self._stream[low:high])

    def positions(self, low: int = 0, high: int | None = None) -> Ints:
        tokens = (len(self.segment) if high is None else high) - low
        if self.cost > _WORTH_A_SCAN_OF_TAGS * tokens:
            return super().positions(low, high)
        return self.segment.postings(self._test.token_types(self.segment))

    @cached_property
    def _stored(self) -> tuple[list[Bits], bool] | None:
        """The bitmaps of all its tags or, with True, of all the others."""
        stored = self.segment.common.tags
        for is_inverse in (False, True):
            tags = (self._matching != is_inverse).nonzero()[0].tolist()
            if tags and stored.keys() >= set(tags):
                return [stored[tag] for tag in tags], is_inverse
        return None

    def effort_of_bits(self, tokens: int) -> float:
        return 0 if self._stored else tokens * _TO_COMPARE_TAG * len(self._ranges)

    def bits(self, blocks: range) -> Bits:
        if not self._stored:
            return super().bits(blocks)
        stored, is_inverse = self._stored
        bits = reduce(np.bitwise_or, (own[blocks.start : blocks.stop] for own in stored))
        return bitmaps.cut_at(~bits, len(self.segment) - 64 * blocks.start) if is_inverse else bits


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

    def effort_of_bits(self, tokens: int) -> float:
        return 0 if isinstance(self._regions, IndexedRegions) else math.inf

    def bits(self, blocks: range) -> Bits:
        if not isinstance(self._regions, IndexedRegions):
            return super().bits(blocks)
        edges, inside = self._regions.as_bits(blocks)
        return bitmaps.shifted(edges, self._shift) & inside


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
