"""Passages that repeat an earlier one, exactly or nearly.

Short runs of words (shingles; Broder 1997) are matched with their last occurrence. Matches that
lie at about the same distance from their partners are chained, and the ends are found word by word.
"""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ordcorpus.util.arrays import NO_INTS, Ints, changes, run_of

SHORTEST_DOCUMENT = 20
"""A whole document of this many words counts, even if it is shorter than a passage must be."""

_SHINGLE = 5
_BLOCK = 1 << 22
_LONGEST_GAP = 60
_DRIFT = 12
_PIECES_AHEAD = 8
_LEAST_COVERED = 0.55
"""The share of a copy's words that must lie in shingles that match."""


class Copy(NamedTuple):
    start: int
    end: int
    original: int


def copies(words: Ints, edges: Ints, least: int) -> list[Copy]:
    """The copies of `least` words or more, in order. `edges` are those of the documents."""
    copied = []
    starts, ends, first_distances, last_distances, covered = _chains(*_pieces(words, edges), edges)
    documents = run_of(edges, starts)
    lengths = np.diff(edges)[documents]
    needed = np.minimum(least, np.maximum(0.9 * lengths, SHORTEST_DOCUMENT))
    likely = (ends - starts >= needed / 2) & (covered >= _LEAST_COVERED * (ends - starts))
    for row in np.flatnonzero(likely).tolist():
        start, end, first, last = starts[row], ends[row], first_distances[row], last_distances[row]
        ours, theirs = documents[row], edges.searchsorted(start - first, "right") - 1
        floor = max(edges[ours], edges[theirs] + first, start - 2 * _LONGEST_GAP)
        ceiling = min(edges[ours + 1], edges[theirs + 1] + last, end + 2 * _LONGEST_GAP)
        start -= _reach((words[floor:start] == words[floor - first : start - first])[::-1])
        end += _reach(words[end:ceiling] == words[end - last : ceiling - last])
        if end - start >= needed[row]:
            copied.append(Copy(int(start), int(end), int(start - first)))
    return _without_overlaps(sorted(copied))


def _reach(agrees: np.ndarray) -> int:
    """How far the two go on agreeing in well over half of their words."""
    return int(np.append(0, np.cumsum(np.where(agrees, 2, -3))).argmax())


def _matches(words: Ints) -> tuple[Ints, Ints]:
    """Where a shingle recurs, and how long after its last occurrence."""
    keys = [np.empty(0, np.uint64)]
    for first in range(0, len(words) - _SHINGLE + 1, _BLOCK):
        block = words[first : first + _BLOCK + _SHINGLE - 1].astype(np.uint64)
        key = np.zeros(len(block) - _SHINGLE + 1, np.uint64)
        for offset in range(_SHINGLE):
            key = (key + block[offset : offset + len(key)]) * np.uint64(0x9E3779B97F4A7C15)
        keys.append(key)
    # The place takes the low bits, so one plain sort orders by both. A chance match makes no chain.
    packed = np.concatenate(keys)
    del keys
    bits = np.uint64(len(words).bit_length())
    packed >>= bits
    packed <<= bits
    packed |= np.arange(len(packed), dtype=np.uint64)
    packed.sort()
    rows = np.flatnonzero((packed[1:] ^ packed[:-1]) >> bits == 0)
    later, earlier = (
        (packed[at] & (1 << int(bits)) - 1).astype(np.int64) for at in (rows + 1, rows)
    )
    return later, later - earlier


def _pieces(words: Ints, edges: Ints) -> tuple[Ints, Ints, Ints, Ints]:
    """Runs of matches at one distance, by start: starts, ends, distances and matched words."""
    places, distances = _matches(words)
    distances, places = np.divmod(np.sort(distances * len(words) + places), max(len(words), 1))
    sides = [run_of(edges, places), run_of(edges, places - distances)]
    inside = (places + _SHINGLE <= edges[sides[0] + 1]) & (
        places - distances + _SHINGLE <= edges[sides[1] + 1]
    )
    places, distances, ours, theirs = (column[inside] for column in (places, distances, *sides))
    if not len(places):
        return NO_INTS, NO_INTS, NO_INTS, NO_INTS
    apart = np.diff(places, prepend=0) > _LONGEST_GAP
    firsts = np.flatnonzero(changes(distances) | changes(ours) | changes(theirs) | apart)
    lasts = np.append(firsts[1:], len(places)) - 1
    # One or two matches are only a common phrase.
    rows = np.flatnonzero(lasts - firsts >= 2)
    rows = rows[np.argsort(places[firsts[rows]])]
    added = np.minimum(np.diff(places, prepend=0), _SHINGLE)
    added[firsts] = _SHINGLE
    covered = np.add.reduceat(added, firsts)[rows]
    return places[firsts[rows]], places[lasts[rows]] + _SHINGLE, distances[firsts[rows]], covered


def _chains(
    starts: Ints, ends: Ints, distances: Ints, covered: Ints, edges: Ints
) -> tuple[Ints, ...]:
    """Join pieces that a lost or added word has shifted. Each chain has a distance at both ends."""
    if not len(starts):
        return (NO_INTS,) * 5
    ours, theirs, links = run_of(edges, starts), run_of(edges, starts - distances), []
    for ahead in range(1, _PIECES_AHEAD + 1):
        a = np.arange(max(len(starts) - ahead, 0))
        b = a + ahead
        near = (starts[b] - ends[a] <= _LONGEST_GAP) & (abs(distances[a] - distances[b]) <= _DRIFT)
        links.append(np.array([a, b])[:, near & (ours[a] == ours[b]) & (theirs[a] == theirs[b])])
    pairs = np.hstack(links)
    graph = coo_array((np.ones(pairs.shape[1]), tuple(pairs)), shape=(len(starts),) * 2)
    chains = connected_components(graph, directed=False)[1]
    by_start, by_end = np.lexsort((starts, chains)), np.lexsort((-ends, chains))
    firsts, lasts = (order[changes(chains[order])] for order in (by_start, by_end))
    matched = np.bincount(chains, covered).astype(np.int64)
    return starts[firsts], ends[lasts], distances[firsts], distances[lasts], matched


def _without_overlaps(copied: list[Copy]) -> list[Copy]:
    merged: list[Copy] = []
    for copy in copied:
        if merged and copy.start < merged[-1].end:
            merged[-1] = merged[-1]._replace(end=max(copy.end, merged[-1].end))
        else:
            merged.append(copy)
    return merged
