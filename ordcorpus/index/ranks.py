"""How many of some positions lie at or before any other, from a bit for each position."""

import numpy as np

from ordcorpus.util.arrays import Ints, changes, edges_of

_AT_A_TIME = 1 << 15


class Ranks:
    """Several times quicker than a binary search.

    >>> Ranks(np.array([0, 3, 64, 200])).up_to(np.array([-1, 0, 63, 64, 999])).tolist()
    [0, 1, 2, 3, 4]
    """

    def __init__(self, positions: Ints) -> None:
        """They are distinct, in order, and at least one."""
        # The first block stands for negative positions, and the last for all beyond.
        blocks = (positions >> 6) + 1
        firsts = np.flatnonzero(changes(blocks))
        self._bits = np.zeros(blocks[-1] + 2, np.uint64)
        single = np.uint64(1) << (positions & 63).astype(np.uint64)
        self._bits[blocks[firsts]] = np.bitwise_or.reduceat(single, firsts)
        self._before = edges_of(np.bitwise_count(self._bits))[:-1]

    def up_to(self, positions: Ints) -> Ints:
        counts = np.empty(len(positions), np.int64)
        # In pieces, the steps' arrays stay in the processor's cache.
        for first in range(0, len(positions), _AT_A_TIME):
            batch = positions[first : first + _AT_A_TIME].astype(np.int64, copy=False)
            blocks = (batch >> 6) + 1
            bits = self._bits.take(blocks, mode="clip")
            bits <<= (~batch & 63).view(np.uint64)
            out = counts[first : first + _AT_A_TIME]
            np.add(self._before.take(blocks, mode="clip"), np.bitwise_count(bits), out=out)
        return counts
