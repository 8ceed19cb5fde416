"""Counting the tokens in the windows around hits."""

from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, TypeVar

import numpy as np

from ordcorpus.analyses.counting.items import NOT_COUNTED, Items
from ordcorpus.index.regions import Regions
from ordcorpus.index.segment import Segment
from ordcorpus.search.match.nfa import Spans
from ordcorpus.search.matches import Matches, surroundings
from ordcorpus.search.subcorpus import Boundary, Scope
from ordcorpus.util.arrays import NO_INTS, Ints, changes, ranges, sorted_unique
from ordcorpus.util.tally import Tally, loose, summed

Windows = Literal["surface", "per_hit", "once_per_hit"]
"""A token counts once in all, or in each window; or a word counts once in each window."""

Scored = TypeVar("Scored")

# A key is a code and one of four places: left of a hit, right of one, both, or inside one.
_PLACE_BITS = 2
_NARROW = 32
_FITTING_THE_CACHE = 16_384


class Reach(NamedTuple):
    before: int
    after: int
    boundary: Boundary

    @classmethod
    def of(
        cls,
        window: int,
        left: int | None,
        right: int | None,
        windows: Windows,
        boundary: Boundary | None,
    ) -> "Reach":
        """The window that the options of `collocates` describe."""
        before, after = (window if side is None else side for side in (left, right))
        return cls(before, after, boundary or ("sentence" if windows == "surface" else "turn"))

    def edges(self, scope: Scope, spans: Spans) -> tuple[Ints, Ints]:
        """Where each hit's window starts and ends."""
        floors, ceilings = surroundings(scope, spans, self.boundary)
        lows = np.maximum(spans.starts - self.before, floors)
        return lows, np.minimum(spans.ends + self.after, ceilings)


class WindowCounts(NamedTuple):
    """Each has a count for every one of the `codes`, which are those met in or near a hit."""

    codes: Ints
    near: Ints
    left: Ints
    right: Ints
    set_aside: Ints
    """The tokens that belong to neither row of the contingency table."""
    hits: int


def count_windows(
    hits: Matches,
    items: Items,
    reach: Reach,
    windows: Windows,
    finish: Callable[[WindowCounts], Scored],
) -> Scored:
    size = items.size << _PLACE_BITS
    key_type = np.int32 if size < 2**31 else np.int64

    def keyed(codes: Ints, places: Ints | int) -> list[Ints]:
        keys = np.left_shift(codes, _PLACE_BITS, dtype=key_type)
        keys |= places
        return [keys]

    def tallies(scope: Scope, spans: Spans) -> list[Tally]:
        lows, highs = reach.edges(scope, spans)
        segment, halves = scope.segment, (Regions(lows, spans.starts), Regions(spans.ends, highs))
        if windows == "once_per_hit":
            by_place = _hits_with(segment, items, halves)
        else:
            sides: Sequence[Regions] = (
                _surface(spans, lows, highs) if windows == "surface" else halves
            )
            if (highs - lows).sum() < len(segment.frequencies):
                token_types, places = _listed(segment, sides)
                return [loose(keyed(items.codes(segment, token_types), places))]
            counted = (_type_counts(segment, side) for side in sides)
            by_place = [
                (items.codes(segment, token_types), counts) for token_types, counts in counted
            ]
        return [Tally(keyed(c, place), n, NO_INTS) for place, (c, n) in enumerate(by_place)]

    def partial(scope: Scope, spans: Spans) -> tuple[list[Tally], int]:
        return tallies(scope, spans) if len(spans.starts) else [], len(spans.starts)

    def merge(shares: list[tuple[list[Tally], int]]) -> tuple[list[Tally], int]:
        return [summed(size, [t for share, _ in shares for t in share])], sum(n for _, n in shares)

    return hits.fold(partial, merge, lambda whole: finish(_by_code(whole[0][0], whole[1])))


def _by_code(totals: Tally, hits: int) -> WindowCounts:
    totals = totals[int(np.searchsorted(totals.keys[0], (NOT_COUNTED + 1) << _PLACE_BITS)) :]
    codes, places = totals.keys[0] >> _PLACE_BITS, totals.keys[0] & ((1 << _PLACE_BITS) - 1)
    begins = changes(codes)
    codes = codes[begins]
    counts = np.zeros((1 << _PLACE_BITS, len(codes)), np.int64)
    counts[places, np.cumsum(begins) - 1] = totals.counts
    left, right, on_both_sides, set_aside = counts
    return WindowCounts(codes, left + right - on_both_sides, left, right, set_aside, hits)


def _listed(segment: Segment, sides: Sequence[Regions]) -> tuple[Ints, Ints]:
    """The type of each token in some sets of regions, and the number of its set."""
    starts = np.concatenate([side.starts for side in sides])
    lengths = np.maximum(np.concatenate([side.ends for side in sides]) - starts, 0)
    numbers = np.arange(len(sides), dtype=np.int8).repeat([len(side) for side in sides])
    return segment.stream.take(ranges(starts, lengths)), numbers.repeat(lengths)


def _surface(spans: Spans, lows: Ints, highs: Ints) -> tuple[Regions, Regions, Regions, Regions]:
    """The tokens left of some hit, right of some hit, both, and inside some hit."""
    # Hits may be nested, so an earlier one can reach further than a later one.
    ends, highs = np.maximum.accumulate(spans.ends), np.maximum.accumulate(highs)
    earlier_ends = np.concatenate(([0], ends[:-1]))
    lows = np.maximum(lows, earlier_ends)
    np.minimum(highs[:-1], spans.starts[1:], out=highs[:-1])
    return (
        Regions(lows, spans.starts),
        Regions(ends, highs),
        Regions(lows[1:], highs[:-1]),
        Regions(np.maximum(spans.starts, earlier_ends), ends),
    )


def _hits_with(
    segment: Segment, items: Items, sides: tuple[Regions, Regions]
) -> list[tuple[Ints, Ints]]:
    """Codes, and how many hits have each on the left, on the right, and on both sides."""
    by_place: list[list[Tally]] = [[], [], []]
    for first in range(0, len(sides[0]), _FITTING_THE_CACHE):
        rows = np.arange(first, min(first + _FITTING_THE_CACHE, len(sides[0])))
        left, right = (
            sorted_unique(
                np.repeat(rows << 32, regions.lengths)
                | items.codes(segment, segment.types_in(regions))
            )
            for regions in (side[rows] for side in sides)
        )
        either = np.sort(np.append(left, right))
        for total, pairs in zip(by_place, (left, right, either[~changes(either)]), strict=True):
            total[:] = [summed(items.size, [*total, loose([pairs & 0xFFFFFFFF])])]
    return [(total.keys[0], total.counts) for [total] in by_place]


def _type_counts(segment: Segment, regions: Regions) -> tuple[Ints, Ints]:
    """The types in regions that may overlap or run backwards, and how often each is covered."""
    starts, lengths = regions.starts, regions.lengths
    np.maximum(lengths, 0, out=lengths)
    tokens, widest = lengths.sum(), int(lengths.max(initial=0))
    if tokens < len(segment.frequencies) // 8:
        token_types = segment.stream.take(ranges(starts, lengths))
        return token_types, np.ones(len(token_types), np.int64)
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
            counts = segment.type_counts(Regions(starts, starts + lengths))
    token_types = np.flatnonzero(counts > 0)
    return token_types, counts.take(token_types).astype(np.int64, copy=False)


def _in_narrow_windows(segment: Segment, starts: Ints, lengths: Ints, width: int) -> Ints:
    """Copying every window at full width and blanking the excess is quicker than a gather."""
    stream, last = segment.stream, len(segment) - width
    # Each item of this view is a whole window.
    views = np.ndarray(last + 1, f"V{width * stream.itemsize}", stream, strides=stream.strides)
    at_end = np.flatnonzero(starts > last)
    counts = segment.type_counts(Regions(starts[at_end], starts[at_end] + lengths[at_end]))
    masks = np.tri(width + 1, width, -1, stream.dtype)
    for first in range(0, len(starts), _FITTING_THE_CACHE):
        lows, sizes = (column[first : first + _FITTING_THE_CACHE] for column in (starts, lengths))
        if len(at_end):
            lows, sizes = np.minimum(lows, last), sizes * (lows <= last)
        token_types = views[lows].view(stream.dtype)
        token_types *= masks.take(sizes, axis=0).ravel()
        np.add.at(counts, token_types, 1)
        # The blanks were counted as type 0.
        counts[0] -= len(token_types) - sizes.sum()
    return counts
