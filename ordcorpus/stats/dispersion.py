"""How evenly items are spread over a corpus. `docs/statistics.md` gives the sources.

Each measure comes from a few sums for each item, and the sums of separate parts add up.
"""

from typing import NamedTuple

import numpy as np

from ordcorpus.util.arrays import Floats, Ints, changes

# Beyond this, a sum of decimals depends on the order in which it was added up.
_DECIMALS = 10


class Evenness(NamedTuple):
    range: Ints
    juilland_d: Floats
    dp: Floats
    dp_norm: Floats


def part_sums(items: Ints, counts: Ints, sizes: Ints, frequencies: Ints, total: int) -> Floats:
    """Five sums for each item, from rows that give an item's count in a part and that part's size.

    `frequencies` has each item's count, and `total` the size, of all parts together.
    """
    expected = sizes * frequencies[items].astype(np.float64)
    # Measured from the overall rate, the deviations of an even item are exactly 0.
    deviations = counts * float(total) / expected - 1
    over = deviations > 0
    terms = (None, counts * over, sizes * over, deviations, deviations**2)
    return np.array([np.bincount(items, term, len(frequencies)) for term in terms], np.float64)


def evenness(sums: Floats, frequencies: Ints, sizes: Ints) -> Evenness:
    """The measures, from `part_sums` and the sizes of all parts, none of which is empty.

    With v the counts, f their sum, s the parts' shares of the size and n their number:

        Juilland's D = 1 − (σ/μ) / √(n − 1), over the parts' relative frequencies
        DP           = ½·Σ|v/f − s|
        DPnorm       = DP / (1 − min s)

    They are NaN for an item that never occurs, and if there are not two parts.

    >>> sizes, f = np.array([10, 10, 20]), np.array([4])
    >>> sums = part_sums(np.array([0, 0]), np.array([3, 1]), sizes[:2], f, 40)
    >>> evenness(sums, f, sizes).dp.tolist()
    [0.5]
    """
    present, counts_over, sizes_over, deviations, squares = sums
    n, total = len(sizes), sizes.sum()
    if n < 2:
        return Evenness(present.astype(np.int64), *np.full((3, len(present)), np.nan))
    with np.errstate(divide="ignore", invalid="ignore"):
        # A part without the item deviates by −1.
        mean = (deviations - (n - present)) / n
        variance = np.maximum((squares + (n - present)) / n - mean**2, 0)
        juilland = 1 - np.sqrt(variance / (n - 1)) / (1 + mean)
        # Shares add up to 1, so the excesses are as large as the shortfalls.
        dp = counts_over / frequencies - sizes_over / total
    juilland = np.where(present == 1, 0, juilland.round(_DECIMALS))
    return Evenness(present.astype(np.int64), juilland, dp, dp / (1 - sizes.min() / total))


class Gaps(NamedTuple):
    """The gaps between an item's occurrences in some stretches of a corpus."""

    sums: Floats
    """For each item: the summed length of its short gaps, and the number of its long ones."""
    stretches: Ints
    """Three rows: an item, and where it first and last occurs in a stretch."""


def _gap_sums(items: Ints, gaps: Ints, frequencies: Ints, total: int) -> Floats:
    """Both are whole numbers, so no order of adding changes them."""
    is_long = gaps >= (-(-total // np.maximum(frequencies, 1)))[items]
    terms = (gaps * ~is_long, is_long)
    return np.array([np.bincount(items, term, len(frequencies)) for term in terms], np.float64)


def gaps_within(
    items: Ints, positions: Ints, stretches: Ints, frequencies: Ints, total: int
) -> Gaps:
    """The gaps between occurrences, given in order of item and position with their stretches."""
    begins = changes(items) | changes(stretches)
    firsts = np.flatnonzero(begins)
    gaps = np.diff(positions, prepend=0)
    gaps[firsts] = 0
    lasts = np.append(firsts[1:], len(items))[: len(firsts)] - 1
    sums = _gap_sums(items, gaps, frequencies, total)
    return Gaps(sums, np.array([items[firsts], positions[firsts], positions[lasts]]))


def gaps_between(stretches: Ints, frequencies: Ints, total: int) -> Floats:
    """The `sums` of the gaps between all the `stretches` of some items, which come in order.

    The last gap wraps round to the start.
    """
    items, firsts, lasts = stretches
    begins = np.flatnonzero(changes(items))
    before = np.roll(lasts, 1)
    before[begins] = lasts[np.roll(begins, -1) - 1] - total
    return _gap_sums(items, firsts - before, frequencies, total)


def average_reduced_frequency(sums: Floats, frequencies: Ints, total: int) -> Floats:
    """ARF = Σ min(gap, v) / v, with v = total / frequency, from the sums of all the gaps.

    >>> zeros, f = np.zeros(2, int), np.array([2])
    >>> gaps = gaps_within(zeros, np.array([0, 1]), zeros, f, 10)
    >>> average_reduced_frequency(gaps.sums + gaps_between(gaps.stretches, f, 10), f, 10).tolist()
    [1.2]
    """
    short, long = sums
    return long + short * frequencies / max(total, 1)
