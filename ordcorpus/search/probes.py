"""A condition made ready for one segment: where it holds, and whether it holds at some tokens."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Literal

import numpy as np

from ordcorpus.index.regions import Regions
from ordcorpus.index.segment import Segment
from ordcorpus.model.arrays import NO_INTS, Ints, Mask, gather, sorted_unique

Direction = Literal[1, -1]
Marks = Mapping[str, Ints]
"""For some positions, the token that each label stands at, or -1."""

NO_MARKS: Marks = {}

# Runs are followed token by token this far. For longer ones, the whole segment is scanned.
SHORT_RUN = 8


class Probe:
    is_exact = False
    """Whether `cost` is just how many tokens fit."""

    def __init__(self, segment: Segment) -> None:
        self.segment = segment

    @cached_property
    def cost(self) -> int:
        """At most how many tokens fit."""
        return len(self.segment)

    def fits(self, positions: Ints, marks: Marks = NO_MARKS) -> Mask:
        raise NotImplementedError

    def positions(self) -> Ints:
        """All that fit, in order."""
        return np.flatnonzero(self.everywhere())

    def everywhere(self) -> Mask:
        return self.fits(np.arange(len(self.segment)))

    @cached_property
    def _stops(self) -> Ints:
        return np.concatenate([[-1], np.flatnonzero(~self.everywhere()), [len(self.segment)]])

    def reach(self, places: Ints, room: Ints, direction: Direction) -> Ints:
        """How many tokens in a row fit, from each place, as far as it has room."""
        reach = np.zeros(len(places), np.int64)
        going = np.flatnonzero(room)
        for length in range(1, SHORT_RUN + 1):
            going = going[self.fits(places[going] + (length - 1 if direction == 1 else -length))]
            reach[going] = length
            going = going[room[going] > length]
        if len(going):
            stops, places = self._stops, places[going]
            after = np.searchsorted(stops, places)
            free = stops[after] - places if direction == 1 else places - stops[after - 1] - 1
            reach[going] = np.minimum(free, room[going])
        return reach


class Anything(Probe):
    is_exact = True

    def fits(self, positions: Ints, marks: Marks = NO_MARKS) -> Mask:
        return np.ones(len(positions), bool)

    def positions(self) -> Ints:
        return np.arange(len(self.segment))

    def reach(self, places: Ints, room: Ints, direction: Direction) -> Ints:
        return room


class OfEntries(Probe):
    is_exact = True

    def __init__(self, segment: Segment, entries: Mask) -> None:
        self.segment, self._entries = segment, entries

    @cached_property
    def cost(self) -> int:
        return int(np.compress(self._entries, self.segment.frequencies).sum())

    def fits(self, positions: Ints, marks: Marks = NO_MARKS) -> Mask:
        return gather(self._entries, self.segment.stream.take(positions))

    def positions(self) -> Ints:
        return self.segment.positions(self._entries)

    def everywhere(self) -> Mask:
        return gather(self._entries, self.segment.stream)


class InRegions(Probe):
    def __init__(self, segment: Segment, regions: Regions) -> None:
        self.segment, self._regions = segment, regions

    @cached_property
    def cost(self) -> int:
        return int(self._regions.lengths.sum())

    def fits(self, positions: Ints, marks: Marks = NO_MARKS) -> Mask:
        if len(positions) > len(self.segment) // 100:
            return self._mask.take(positions)
        return positions < self._regions.ends_at(positions)

    def positions(self) -> Ints:
        return self._regions.positions()

    def everywhere(self) -> Mask:
        return self._mask

    @cached_property
    def _mask(self) -> Mask:
        return self._regions.mask(len(self.segment))


class Tested(Probe):
    """By a function of positions and marks."""

    def __init__(self, segment: Segment, test: Callable[[Ints, Marks], Mask]) -> None:
        self.segment, self._test = segment, test

    def fits(self, positions: Ints, marks: Marks = NO_MARKS) -> Mask:
        return self._test(positions, marks)


class Every(Probe):
    def __init__(self, segment: Segment, parts: Sequence[Probe]) -> None:
        self.segment, self._parts = segment, sorted(parts, key=lambda part: part.cost)

    @cached_property
    def cost(self) -> int:
        return self._parts[0].cost

    def fits(self, positions: Ints, marks: Marks = NO_MARKS) -> Mask:
        fitting = self._parts[0].fits(positions, marks).copy()
        for part in self._parts[1:]:
            rows = np.flatnonzero(fitting)
            own = {label: at.take(rows) for label, at in marks.items()}
            fitting[rows] = part.fits(positions.take(rows), own)
        return fitting

    def positions(self) -> Ints:
        positions = self._parts[0].positions()
        for part in self._parts[1:]:
            positions = np.compress(part.fits(positions), positions)
        return positions


class Some(Probe):
    def __init__(self, segment: Segment, parts: Sequence[Probe]) -> None:
        self.segment, self._parts = segment, parts

    @cached_property
    def cost(self) -> int:
        return min(sum(part.cost for part in self._parts), len(self.segment))

    def fits(self, positions: Ints, marks: Marks = NO_MARKS) -> Mask:
        return np.logical_or.reduce([part.fits(positions, marks) for part in self._parts])

    def positions(self) -> Ints:
        return sorted_unique(NO_INTS, *(part.positions() for part in self._parts))
