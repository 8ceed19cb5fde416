"""Pairs of intervals and points on one line, found in time that grows with their number."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ordcorpus.util.arrays import Ints, edges_of, places, ranges, sorted_unique

Pairs = Iterator[tuple[Ints, Ints]]
"""Rows of the one side and of the other, a bounded number at a time."""

PAIRS_AT_A_TIME = 1_000_000


def holding(lows: Ints, highs: Ints, points: Ints) -> Pairs:
    """Each closed interval with each of the points in it."""
    order = None
    if (points[1:] < points[:-1]).any():
        order = np.argsort(points, kind="stable")
        points = points[order]
    firsts = places(points, lows, "left")
    counts = np.maximum(places(points, highs, "right") - firsts, 0)
    filled = np.flatnonzero(counts)
    firsts, counts = firsts[filled], counts[filled]
    totals = edges_of(counts)
    cuts = np.searchsorted(totals, np.arange(0, totals[-1], PAIRS_AT_A_TIME))
    for start, end in pairwise(sorted_unique(cuts, np.array([len(filled)]))):
        held = ranges(firsts[start:end], counts[start:end])
        yield (
            np.repeat(filled[start:end], counts[start:end]),
            held if order is None else order[held],
        )


def meeting(lows: Ints, highs: Ints, other_lows: Ints, other_highs: Ints) -> Pairs:
    """The closed intervals that meet. In each such pair, one starts inside the other."""
    yield from holding(lows, highs, other_lows)
    for other, row in holding(other_lows + 1, other_highs, lows):
        yield row, other
