"""Sets of token positions, held as sorted ranges that do not overlap."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ordcorpus.index import bitmaps
from ordcorpus.index.bitmaps import Bits
from ordcorpus.index.ranks import Ranks
from ordcorpus.util.arrays import Ints, Mask, picked, ranges, run_of

_WORTH_A_BITMAP = 100


@dataclass(frozen=True)
class Regions:
    """Half-open ranges, in order. They may touch or be empty."""

    starts: Ints
    ends: Ints

    @classmethod
    def between(cls, edges: Ints) -> "Regions":
        return cls(edges[:-1], edges[1:])

    @classmethod
    def covering(cls, starts: Ints, ends: Ints) -> "Regions":
        """The union of ranges, given in order of start, with those that touch joined.

        >>> Regions.covering(np.array([0, 1, 4, 9]), np.array([4, 2, 6, 10]))
        Regions(starts=array([0, 9]), ends=array([ 6, 10]))
        """
        if not len(starts):
            return cls(starts, ends)
        reach = np.maximum.accumulate(ends)
        gaps = np.flatnonzero(starts[1:] > reach[:-1])
        return cls(starts[np.append(0, gaps + 1)], reach[np.append(gaps, -1)])

    def __reduce__(self) -> tuple[Any, ...]:
        return Regions, (self.starts, self.ends)

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, which: Mask | Ints | slice) -> "Regions":
        return Regions(self.starts[which], self.ends[which])

    @property
    def lengths(self) -> Ints:
        return self.ends - self.starts

    def positions(self) -> Ints:
        return ranges(self.starts, self.lengths)

    def mask(self, size: int) -> Mask:
        """For each of `size` positions, whether a region holds it."""
        edges = np.concatenate([[0], np.column_stack([self.starts, self.ends]).ravel(), [size]])
        return np.repeat(np.arange(len(edges) - 1) % 2 == 1, np.diff(edges))

    def as_bits(self, blocks: range) -> tuple[Bits, Bits]:
        """Their edges, and the positions inside them, in blocks that reach past all of them."""
        filled = self if self.are_filled else self[self.lengths > 0]
        starts, ends = (
            bitmaps.of_positions(edges - 64 * blocks.start, len(blocks))
            for edges in (filled.starts, filled.ends)
        )
        return starts | ends, bitmaps.between(starts, ends)

    def last_started(self, positions: Ints) -> Ints:
        """The last region that starts at or before each position; -1 if none does."""
        return run_of(self.starts, positions)

    @cached_property
    def are_filled(self) -> bool:
        return bool(self.lengths.all())

    def ends_at(self, positions: Ints) -> Ints:
        """Where the region around each position, from 0, ends; with none, no later than it."""
        if not len(self):
            return np.zeros(len(positions), np.int64)
        rows = self.last_started(positions)
        ends = picked(self.ends, rows)
        if self.starts[0] > 0:
            ends[rows < 0] = 0
        return ends

    def hold(self, starts: Ints, ends: Ints) -> Mask:
        """Which ranges, given in order of start and not empty, lie wholly inside one region."""
        return ends <= self.ends_at(starts)

    def holding(self, starts: Ints, length: int) -> Ints:
        """The starts, of some sorted ones, from which so many positions lie in one region."""
        if len(starts) < 12 * len(self):
            matching = starts + length <= self.ends_at(starts)
        else:
            firsts = np.searchsorted(starts, self.starts)
            ends = np.maximum(np.searchsorted(starts, self.ends - length, "right"), firsts)
            matching = Regions(firsts, ends).mask(len(starts))
        return starts if matching.all() else np.compress(matching, starts)

    def overlaps(self, other: "Regions") -> tuple["Regions", Ints, Ints]:
        """The stretches that two sets share, and the region of each set that each lies in."""
        firsts = np.searchsorted(other.ends, self.starts, side="right")
        counts = np.maximum(np.searchsorted(other.starts, self.ends) - firsts, 0)
        ours, theirs = np.repeat(np.arange(len(self)), counts), ranges(firsts, counts)
        starts = np.maximum(self.starts[ours], other.starts[theirs])
        ends = np.minimum(self.ends[ours], other.ends[theirs])
        filled = starts < ends
        return Regions(starts[filled], ends[filled]), ours[filled], theirs[filled]

    def __and__(self, other: "Regions") -> "Regions":
        smaller, larger = sorted((self, other), key=len)
        return smaller.overlaps(larger)[0]


@dataclass(frozen=True)
class IndexedRegions(Regions):
    """A segment's sentences or turns, which cover it, and have a stored bitmap of their edges."""

    ranks: Ranks

    def last_started(self, positions: Ints) -> Ints:
        if len(positions) < _WORTH_A_BITMAP or not self.are_filled:
            return super().last_started(positions)
        rows = self.ranks.up_to(positions)
        rows -= 1
        return np.minimum(rows, len(self) - 1, out=rows)

    @cached_property
    def are_filled(self) -> bool:
        return self.ranks.total == len(self) + 1

    def as_bits(self, blocks: range) -> tuple[Bits, Bits]:
        edges = self.ranks.bits[blocks.start : blocks.stop]
        inside = np.full(len(blocks), ~np.uint64(0))
        return edges, bitmaps.cut_at(inside, int(self.ends[-1]) - 64 * blocks.start)
