"""The substrings that texts share, found with a suffix array: the R-measure and the C-measure."""

from collections.abc import Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ordcorpus.util.arrays import Floats, Ints, Mask, changes, edges_of

_COMPARED_AT_A_TIME = 4_000_000


class Suffixes:
    """Some texts end to end, each followed by one place that matches nothing.

    >>> suffixes = Suffixes(["abcd", "xbcx"])
    >>> suffixes.longest_matches(np.arange(10) >= 5)[:4].tolist()
    [0, 2, 1, 0]
    """

    def __init__(self, texts: Sequence[str]) -> None:
        self.lengths = np.array([len(text) for text in texts], np.int64)
        self.edges = edges_of(self.lengths + 1)
        points = np.frombuffer("".join(f"{text}\0" for text in texts).encode("utf-32-le"), np.int32)
        symbols = np.cumsum(np.bincount(points) > 0, dtype=np.int32)[points]
        symbols[self.edges[1:] - 1] = 0
        self._order = _sorted_suffixes(symbols)
        self._places = np.empty_like(self._order)
        self._places[self._order] = np.arange(len(symbols))
        left = np.repeat(self.edges[1:] - 1, self.lengths + 1) - np.arange(len(symbols))
        shared = np.minimum(_shared_with_previous(symbols, self._order), left)
        self._shared = shared.astype(np.int32)[self._order]

    def longest_matches(self, references: Mask) -> Ints:
        """Q: for each other place, its longest string that also starts in `references`."""
        marked = references[self._order]
        above = _running_least(self._shared, marked)
        below = _running_least(np.append(np.int64(0), self._shared[:0:-1]), marked[::-1])[::-1]
        return np.maximum(above, below).astype(np.int32)[self._places]

    @property
    def _owners(self) -> Ints:
        return np.repeat(np.arange(len(self.lengths), dtype=np.int32), self.lengths + 1)

    def r_measures(self) -> Floats:
        """The R-measure of each text, in columns, against each other one."""
        owners, rows = self._owners, []
        for reference in range(len(self.lengths)):
            every = np.split(self.longest_matches(owners == reference), self.edges[1:-1])
            rows.append([r_measure(repeats[:-1]) for repeats in every])
        return np.array(rows)

    def c_measures(self, length: int) -> Floats:
        """The same for C, in one pass, since suffixes that begin alike stand together.

        >>> Suffixes(["abcd", "xbcxx"]).c_measures(2)[[0, 1], [1, 0]].round(2).tolist()
        [0.25, 0.33]
        """
        from scipy.sparse import csr_array

        begins = self._shared < length
        repeated = ~(begins & np.append(begins[1:], True))
        owners = self._owners[self._order[repeated]]
        edges = np.append(np.flatnonzero(begins[repeated]), len(owners))
        shape = len(edges) - 1, len(self.lengths)
        counts = csr_array((np.ones(len(owners), np.int32), owners, edges), shape)
        counts.sum_duplicates()
        return (counts.sign().T @ counts).toarray() / (self.lengths - length + 1)


def r_measure(matches: Ints) -> float:
    """sqrt(2 ΣQ / (l (l + 1))) for a text of l characters: 1 if a reference holds all of it.

    After Khmelev & Teahan (2003).

    >>> r_measure(np.array([3, 2, 1]))
    1.0
    """
    size = len(matches)
    return float(np.sqrt(2 * matches.sum(dtype=float) / (size * (size + 1)))) if size else np.nan


def c_measure(matches: Ints, length: int) -> float:
    """The share of a text's substrings of this length that a reference has too.

    After Hunnisett & Teahan (2004).

    >>> c_measure(np.array([2, 1, 0]), length=2)
    0.5
    """
    substrings = len(matches) - length + 1
    return int(np.count_nonzero(matches >= length)) / substrings if substrings > 0 else np.nan


def _running_least(shared: Ints, marked: Mask) -> Ints:
    """The least of `shared` since the last marked suffix. Before the first, that is 0."""
    # Each mark lowers all that follows below all before it, which starts the minimum afresh.
    lowering = np.zeros(len(shared), np.int64)
    np.cumsum(marked[:-1], out=lowering[1:])
    lowering <<= 32
    least = shared - lowering
    np.minimum.accumulate(least, out=least)
    least += lowering
    return least


def _sorted_suffixes(symbols: Ints) -> Ints:
    """Prefix doubling, in which only the ties are sorted again."""
    size, bits = len(symbols), (int(symbols.max()) + 1).bit_length()
    known = 63 // bits
    keys, padded = np.zeros(size, np.int64), np.append(symbols + 1, np.zeros(known, np.int32))
    for offset in range(known):
        keys <<= bits
        keys |= padded[offset : offset + size]
    order, ranks = np.arange(size, dtype=np.int32), np.zeros(size + 1, np.int32)
    tied: Ints = order.copy()
    while len(tied):
        within = np.argsort(keys)
        begins, suffixes = changes(keys[within]), order[tied[within]]
        order[tied] = suffixes
        ranks[suffixes] = np.maximum.accumulate(tied * begins) + 1
        still = ~(begins & np.append(begins[1:], True))
        tied, suffixes = tied[still], suffixes[still]
        keys = ranks[suffixes].astype(np.int64) << 32 | ranks[np.minimum(suffixes + known, size)]
        known *= 2
    return order


def _shared_with_previous(symbols: Ints, order: Ints) -> Ints:
    """For each place, how long a prefix its suffix shares with the one sorted before it.

    Where the characters before the two are equal, it is the last place's less one, so only the
    others are compared.
    """
    size = len(symbols)
    previous = np.empty(size, np.int32)
    previous[order] = np.append(np.int32(size), order[:-1])
    padded = np.concatenate([symbols, np.full(size + 2, -1, np.int32)])
    reach = np.zeros(size, np.int32)
    compared = np.flatnonzero(
        np.append(True, previous[1:] != previous[:-1] + 1) | (previous == size)
    )
    for first in range(0, len(compared), _COMPARED_AT_A_TIME // 16):
        places = compared[first : first + _COMPARED_AT_A_TIME // 16]
        ours, theirs, width = places, previous[places], 4
        while len(places):
            width = min(2 * width, _COMPARED_AT_A_TIME // len(places), size + 1)
            windows = sliding_window_view(padded, width)
            differing = windows[ours] != windows[theirs]
            reach[places] = ours + differing.argmax(axis=1)
            going = ~differing.any(axis=1)
            places, ours, theirs = places[going], ours[going] + width, theirs[going] + width
    return np.maximum.accumulate(reach) - np.arange(size, dtype=np.int32)
