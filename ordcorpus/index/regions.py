"""Sets of token positions, held as sorted ranges that do not overlap."""

from dataclasses import dataclass

import numpy as np

from ordcorpus.model.arrays import Ints, Mask, ranges, run_of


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

    def __len__(self) -> int:
        return len(self.starts)

    def __getitem__(self, which: Mask | Ints) -> "Regions":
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

    def last_started(self, positions: Ints) -> Ints:
        """The last region that starts at or before each position; -1 if none does."""
        return run_of(self.starts, positions)

    def ends_at(self, positions: Ints) -> Ints:
        """Where the region around each sorted position ends; if there is none, no later than it."""
        if not len(self):
            return np.zeros(len(positions), np.int64)
        found = self.last_started(positions)
        ends = self.ends[found]
        ends[: np.searchsorted(found, 0)] = 0
        return ends

    def hold(self, starts: Ints, ends: Ints) -> Mask:
        """Which ranges, given in order of start and not empty, lie wholly inside one region."""
        return ends <= self.ends_at(starts)

    def overlaps(self, other: "Regions") -> tuple["Regions", Ints, Ints]:
        """The stretches that two sets share, and the region of each set that each lies in."""
        firsts = np.searchsorted(other.ends, self.starts, side="right")
        counts = np.maximum(np.searchsorted(other.starts, self.ends) - firsts, 0)
        own, theirs = np.repeat(np.arange(len(self)), counts), ranges(firsts, counts)
        starts = np.maximum(self.starts[own], other.starts[theirs])
        ends = np.minimum(self.ends[own], other.ends[theirs])
        filled = starts < ends
        return Regions(starts[filled], ends[filled]), own[filled], theirs[filled]

    def __and__(self, other: "Regions") -> "Regions":
        smaller, larger = sorted((self, other), key=len)
        return smaller.overlaps(larger)[0]
