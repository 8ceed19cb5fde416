"""Sets of positions as bits, so that one operation tests 64 tokens. Bit 0 of block 0 is first."""

import numpy as np
from numpy.typing import NDArray

from ordcorpus.util.arrays import Ints, Mask, picked

Bits = NDArray[np.uint64]

_ONE = np.uint64(1)


def blocks_for(size: int) -> int:
    """There is a bit for the position past the end too."""
    return (size >> 6) + 1


def blocks_around(low: int, high: int) -> range:
    return range(low >> 6, blocks_for(high))


def of_mask(mask: Mask, blocks: int) -> Bits:
    bits, packed = np.zeros(blocks, np.uint64), np.packbits(mask, bitorder="little")
    bits.view(np.uint8)[: len(packed)] = packed
    return bits


def of_positions(positions: Ints, blocks: int) -> Bits:
    """They are distinct, and in any order."""
    bits = np.zeros(blocks, np.uint64)
    # Of NumPy's scattered updates, adding is the quick one.
    np.add.at(bits.view(np.uint8), positions >> 3, np.uint8(1) << (positions.astype(np.uint8) & 7))
    return bits


def between(starts: Bits, ends: Bits) -> Bits:
    """The positions of half-open ranges that are not empty and do not overlap.

    >>> positions(between(of_positions(np.array([1, 62]), 2), of_positions(np.array([2, 65]), 2)))
    array([ 1, 62, 63, 64])
    """
    # A range is 2**end - 2**start, and a block borrows one if it starts inside a range.
    opened = np.bitwise_count(starts).view(np.int8) - np.bitwise_count(ends).view(np.int8)
    bits = ends - starts
    bits[1:] -= np.cumsum(opened[:-1], dtype=np.int8).view(np.uint8)
    return bits


def cut_at(bits: Bits, size: int) -> Bits:
    """Clear, in place, the positions from `size` on."""
    if (block := size >> 6) < len(bits):
        bits[block] &= (_ONE << np.uint64(size & 63)) - _ONE
        bits[block + 1 :] = 0
    return bits


def shifted(bits: Bits, offset: int) -> Bits:
    """The positions that have one of these at an offset, of under 64 either way.

    >>> positions(shifted(of_positions(np.array([0, 64]), 2), 1))
    array([63])
    """
    if offset > 0:
        moved = bits >> np.uint64(offset)
        moved[:-1] |= bits[1:] << np.uint64(64 - offset)
    elif offset < 0:
        moved = bits << np.uint64(-offset)
        moved[1:] |= bits[:-1] >> np.uint64(64 + offset)
    return moved if offset else bits


def count(bits: Bits) -> int:
    return int(np.bitwise_count(bits).sum(dtype=np.uint32))


def positions(bits: Bits, first_block: int = 0) -> Ints:
    every = bits.view(np.uint8)
    is_filled = every != 0
    if 2 * np.count_nonzero(is_filled) > len(every):
        return _set_bits(every) + 64 * first_block
    # NumPy lists a mask far quicker when it is dense, so empty bytes are dropped first.
    filled = is_filled.nonzero()[0]
    among = _set_bits(picked(every, filled))
    listed = picked((filled + 8 * first_block) << 3, among >> 3)
    among &= 7
    listed |= among
    return listed


def _set_bits(packed: NDArray[np.uint8]) -> Ints:
    return np.unpackbits(packed, bitorder="little").view(bool).nonzero()[0]
