"""How many of some positions lie at or before any other, from a bit for each position."""

from typing import NamedTuple

import numpy as np

from ordcorpus.index.bitmaps import Bits
from ordcorpus.util.arrays import Ints, edges_of

_AT_A_TIME = 1 << 15


class Ranks(NamedTuple):
    """Several times quicker than a binary search.

    >>> from ordcorpus.index.bitmaps import of_positions
    >>> ranks = Ranks.of(of_positions(np.array([0, 3, 64, 200]), 4))
    >>> ranks.up_to(np.array([-1, 0, 63, 64, 999])).tolist()
    [0, 1, 2, 3, 4]
    """

    padded: Bits
    """The first block stands for negative positions, and the last for all beyond."""
    before: Ints

    @classmethod
    def of(cls, bits: Bits) -> "Ranks":
        padded = np.pad(bits, 1)
        return cls(padded, edges_of(np.bitwise_count(padded))[:-1].astype(np.int32))

    @property
    def bits(self) -> Bits:
        return self.padded[1:-1]

    @property
    def total(self) -> int:
        return int(self.before[-1])

    def up_to(self, positions: Ints) -> Ints:
        counts = np.empty(len(positions), np.int64)
        # In pieces, the steps' arrays stay in the processor's cache.
        for first in range(0, len(positions), _AT_A_TIME):
            batch = positions[first : first + _AT_A_TIME].astype(np.int64, copy=False)
            blocks = (batch >> 6) + 1
            bits = self.padded.take(blocks, mode="clip")
            bits <<= (~batch & 63).view(np.uint64)
            out = counts[first : first + _AT_A_TIME]
            np.add(self.before.take(blocks, mode="clip"), np.bitwise_count(bits), out=out)
        return counts
