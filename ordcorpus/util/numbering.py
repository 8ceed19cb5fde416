"""Numbers for ever more texts, at a cost that does not grow with those that have one already.

Arrow's own hash tables last for a single call, so each call would hash all known texts again.
"""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ordcorpus.errors import StoreError
from ordcorpus.util.arrays import Ints, as_numpy, edges_of, ranges

MOST_BYTES = 2**31 - 1

_FREE = -1
_HASHED_AT_ONCE = 1 << 16
_ODD = np.uint64(0x9E3779B97F4A7C15)


class Numbering:
    """Distinct texts, numbered as they were added, in a hash table with linear probing.

    >>> known = Numbering()
    >>> known.add(pa.array(["a", "b"])).tolist(), known.find(pa.array(["b", "c"])).tolist()
    ([0, 1], [1, -1])
    """

    def __init__(self) -> None:
        self._size = 0
        self._bytes, self._edges = np.empty(0, np.uint8), np.zeros(1, np.int32)
        self._slots = np.full(2, _FREE, np.int32)

    def __len__(self) -> int:
        return self._size

    @property
    def texts(self) -> pa.Array:
        edges = self._edges[: self._size + 1]
        buffers = [None, pa.py_buffer(edges), pa.py_buffer(self._bytes[: edges[-1]])]
        return pa.Array.from_buffers(pa.string(), self._size, buffers)

    def find(self, texts: pa.Array) -> Ints:
        """Each text's number, or -1."""
        numbers, known = np.full(len(texts), _FREE, np.int32), self.texts
        rows, slots = np.arange(len(texts)), self._first_slots(texts)
        while len(rows):
            held = self._slots[slots]
            taken = held != _FREE
            rows, slots, held = rows[taken], slots[taken], held[taken]
            same = as_numpy(pc.equal(known.take(held), texts.take(rows)))
            numbers[rows[same]] = held[same]
            rows, slots = rows[~same], (slots[~same] + 1) & (len(self._slots) - 1)
        return numbers

    def add(self, texts: pa.Array) -> Ints:
        """Number texts that are distinct and new."""
        first, used = self._size, int(self._edges[self._size])
        data, edges = _utf8(texts)
        if used + len(data) > MOST_BYTES:
            raise StoreError(
                "the distinct values of one attribute take over 2 GB; split the corpus, or leave "
                "out columns that differ on every token"
            )
        self._bytes = _written(self._bytes, used, data)
        self._edges = _written(self._edges, first, edges + used)
        self._size += len(texts)
        unplaced = first
        if 2 * self._size > len(self._slots):
            self._slots = np.full(1 << (3 * self._size).bit_length(), _FREE, np.int32)
            unplaced = 0
        for start in range(unplaced, self._size, _HASHED_AT_ONCE):
            self._place(start, self.texts.slice(start, _HASHED_AT_ONCE))
        return np.arange(first, self._size, dtype=np.int32)

    def _place(self, first: int, texts: pa.Array) -> None:
        numbers, slots = np.arange(first, first + len(texts)), self._first_slots(texts)
        while len(numbers):
            free = self._slots[slots] == _FREE
            # Of several that want one slot, one gets it, and the others move on.
            self._slots[slots[free]] = numbers[free]
            lost = self._slots[slots] != numbers
            numbers, slots = numbers[lost], (slots[lost] + 1) & (len(self._slots) - 1)

    def _first_slots(self, texts: pa.Array) -> Ints:
        return (_hashes(texts) >> np.uint64(65 - len(self._slots).bit_length())).view(np.int64)


def _utf8(texts: pa.Array) -> tuple[NDArray[np.uint8], Ints]:
    """The texts' bytes, and where each starts and the last ends."""
    if not len(texts):
        return np.empty(0, np.uint8), np.zeros(1, np.int32)
    _, offsets, data = texts.buffers()
    edges = np.frombuffer(offsets, np.int32, len(texts) + 1, 4 * texts.offset)
    return np.frombuffer(data or b"", np.uint8)[edges[0] : edges[-1]], edges - edges[0]


def _hashes(texts: pa.Array) -> NDArray[np.uint64]:
    """For each text, the sum of its scrambled eight-byte pieces. The high bits are the best."""
    data, edges = _utf8(texts)
    padded = np.append(data, np.zeros(8, np.uint8))
    at_every_byte = np.ndarray(len(data) + 1, "<u8", padded, strides=(1,))
    lengths = np.diff(edges)
    counts = lengths // 8 + 1
    piece_edges, places = edges_of(counts), ranges(np.zeros(len(counts), np.int64), counts)
    pieces = at_every_byte[np.repeat(edges[:-1], counts) + 8 * places]
    pieces[piece_edges[1:] - 1] &= ((1 << 8 * (lengths & 7).astype(np.int64)) - 1).view(np.uint64)
    pieces += places.view(np.uint64) * _ODD
    for _ in range(2):
        pieces ^= pieces >> np.uint64(32)
        pieces *= _ODD
    return np.diff(np.append(np.uint64(0), np.cumsum(pieces))[piece_edges])


def _written(array: NDArray[Any], start: int, values: NDArray[Any]) -> NDArray[Any]:
    """The array with these values from `start` on, in twice the room if it needs more."""
    end = start + len(values)
    if end > len(array):
        array, old = np.empty(2 * end, array.dtype), array
        array[:start] = old[:start]
    array[start:end] = values
    return array
