"""Counting the tokens in the windows around hits."""

from typing import Literal, NamedTuple

import numpy as np

from ordcorpus.analyses.items import NOT_COUNTED, Items
from ordcorpus.index.regions import Regions
from ordcorpus.index.segment import Segment
from ordcorpus.model.arrays import Ints, changes, gather, ranges, sorted_unique
from ordcorpus.search.matcher import Spans
from ordcorpus.search.matches import Matches, surroundings
from ordcorpus.search.selection import Boundary, Scope

Windows = Literal["surface", "per_hit", "once_per_hit"]
"""A token counts once in all, or in each window; or a word counts once in each window."""

_NARROW = 32
_FITTING_THE_CACHE = 16_384


class Reach(NamedTuple):
    before: int
    after: int
    boundary: Boundary


class WindowCounts(NamedTuple):
    """Each has a count for every code."""

    near: Ints
    left: Ints
    right: Ints
    set_aside: Ints
    """The tokens that belong to neither row of the contingency table."""
    overall: Ints


def count_windows(hits: Matches, items: Items, reach: Reach, windows: Windows) -> WindowCounts:
    def partial(scope: Scope, spans: Spans) -> list[tuple[Ints, Ints]]:
        """Codes and counts: of all tokens, then left, right, on both sides and set aside."""
        floors, ceilings = surroundings(scope, spans, reach.boundary)
        lows = np.maximum(spans.starts - reach.before, floors)
        highs = np.minimum(spans.ends + reach.after, ceilings)
        segment, codes = scope.segment, items.codes(scope.segment)
        own = (Regions(lows, spans.starts), Regions(spans.ends, highs))
        if windows == "once_per_hit":
            return [(codes, scope.entry_counts), *_hits_with(segment, codes, own)]
        sides = _surface(spans, lows, highs) if windows == "surface" else own
        found = (_entry_counts(segment, side) for side in sides)
        return [(codes, scope.entry_counts), *((codes[entries], n) for entries, n in found)]

    totals = np.zeros((5, items.size), np.int64)
    for share in hits.map(partial):
        for total, (codes, counts) in zip(totals, share, strict=False):
            np.add.at(total, codes, counts.astype(np.int64, copy=False))
    totals[:, NOT_COUNTED] = 0
    overall, left, right, on_both_sides, set_aside = totals
    return WindowCounts(left + right - on_both_sides, left, right, set_aside, overall)


def _surface(spans: Spans, lows: Ints, highs: Ints) -> tuple[Regions, Regions, Regions, Regions]:
    """The tokens left of some hit, right of some hit, both, and inside some hit."""
    # Hits may be nested, so an earlier one can reach further than a later one.
    ends, highs = np.maximum.accumulate(spans.ends), np.maximum.accumulate(highs)
    earlier_ends = np.append(0, ends)[:-1]
    lows = np.maximum(lows, earlier_ends)
    np.minimum(highs[:-1], spans.starts[1:], out=highs[:-1])
    return (
        Regions(lows, spans.starts),
        Regions(ends, highs),
        Regions(lows[1:], highs[:-1]),
        Regions(np.maximum(spans.starts, earlier_ends), ends),
    )


def _hits_with(
    segment: Segment, codes: Ints, sides: tuple[Regions, Regions]
) -> list[tuple[Ints, Ints]]:
    """Codes, and how many hits have each on the left, on the right, and on both sides."""
    counts = np.zeros((3, codes.max(initial=0) + 1), np.int64)
    for first in range(0, len(sides[0]), _FITTING_THE_CACHE):
        rows = np.arange(first, min(first + _FITTING_THE_CACHE, len(sides[0])))
        left, right = (
            sorted_unique(
                np.repeat(rows << 32, own.lengths) | gather(codes, segment.entries_in(own))
            )
            for own in (side[rows] for side in sides)
        )
        either = np.sort(np.append(left, right))
        for total, pairs in zip(counts, (left, right, either[~changes(either)]), strict=True):
            np.add.at(total, pairs & 0xFFFFFFFF, 1)
    return [(np.flatnonzero(total), total[total > 0]) for total in counts]


def _entry_counts(segment: Segment, regions: Regions) -> tuple[Ints, Ints]:
    """The entries in regions that may overlap or run backwards, and how often each is covered."""
    starts, lengths = regions.starts, regions.lengths
    np.maximum(lengths, 0, out=lengths)
    tokens, widest = lengths.sum(), int(lengths.max(initial=0))
    if tokens < len(segment) // 200:
        entries = segment.stream.take(ranges(starts, lengths))
        return entries, np.ones(len(entries), np.int64)
    counts: Ints
    if tokens > len(segment):
        opened, closed = (
            np.bincount(e, minlength=len(segment) + 1) for e in (starts, starts + lengths)
        )
        counts = np.bincount(segment.stream, np.cumsum(opened - closed)[:-1]).astype(np.int64)
    else:
        if 2 * np.count_nonzero(lengths) < len(lengths):
            filled = np.flatnonzero(lengths > 0)
            starts, lengths = starts[filled], lengths[filled]
        if 1 < widest <= _NARROW and widest * len(starts) <= 3 * tokens:
            counts = _in_narrow_windows(segment, starts, lengths, widest)
        elif widest == 1 and tokens == len(starts):
            counts = np.bincount(segment.stream.take(starts))
        else:
            counts = segment.entry_counts(Regions(starts, starts + lengths))
    entries = np.flatnonzero(counts > 0)
    return entries, counts[entries]


def _in_narrow_windows(segment: Segment, starts: Ints, lengths: Ints, width: int) -> Ints:
    """Copying every window at full width and blanking the excess is quicker than a gather."""
    stream, last = segment.stream, len(segment) - width
    # Each item of this view is a whole window.
    views = np.ndarray(last + 1, f"V{width * stream.itemsize}", stream, strides=stream.strides)
    at_end = np.flatnonzero(starts > last)
    counts = segment.entry_counts(Regions(starts[at_end], starts[at_end] + lengths[at_end]))
    masks = np.tri(width + 1, width, -1, stream.dtype)
    for first in range(0, len(starts), _FITTING_THE_CACHE):
        own, sizes = (column[first : first + _FITTING_THE_CACHE] for column in (starts, lengths))
        if len(at_end):
            own, sizes = np.minimum(own, last), sizes * (own <= last)
        entries = views[own].view(stream.dtype)
        entries *= masks.take(sizes, axis=0).ravel()
        np.add.at(counts, entries, 1)
        # The blanks were counted as entry 0.
        counts[0] -= len(entries) - sizes.sum()
    return counts
