"""Counting the tokens in the windows around hits."""

from collections.abc import Callable, Sequence
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple, TypeVar

import numpy as np

from ordcorpus.analyses.counting.items import NOT_COUNTED, Items
from ordcorpus.index.regions import Regions
from ordcorpus.index.segment import Segment
from ordcorpus.search.match.nfa import Spans
from ordcorpus.search.matches import Matches, surroundings
from ordcorpus.search.subcorpus import Boundary, Scope
from ordcorpus.util.arrays import NO_INTS, Ints, changes, picked, ranges, sorted_unique
from ordcorpus.util.tally import Tally, loose, summed

Windows = Literal["surface", "per_hit", "once_per_hit"]
"""A token counts once in all, or in each window; or a word counts once in each window."""

Scored = TypeVar("Scored")

# A key is a code and one of four places: left of a hit, right of one, both, or inside one.
_PLACE_BITS = 2
_LAST_PLACE = (1 << _PLACE_BITS) - 1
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
        lows = np.minimum(np.maximum(spans.starts - self.before, floors), spans.starts)
        return lows, np.maximum(np.minimum(spans.ends + self.after, ceilings), spans.ends)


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
            by_place = enumerate(_hits_with(segment, items, halves))
            return [Tally(keyed(codes, place), n, NO_INTS) for place, (codes, n) in by_place]
        tokens = int(highs.sum() - lows.sum())
        sides = _surface(spans, lows, highs) if windows == "surface" else halves
        if 2 * tokens < len(segment.frequencies):
            token_types, places = _listed(segment, sides)
            return [loose(keyed(items.codes(segment, token_types), places))]
        counts = (_by_coverage if tokens > len(segment) else _by_token)(segment, sides)
        met = [(row != 0).nonzero()[0] for row in counts]
        return [
            Tally(keyed(items.codes(segment, types), place), picked(counts[place], types), NO_INTS)
            for place, types in enumerate(met)
        ]

    def partial(scope: Scope, spans: Spans) -> tuple[list[Tally], int]:
        return tallies(scope, spans) if len(spans.starts) else [], len(spans.starts)

    def merge(shares: list[tuple[list[Tally], int]]) -> tuple[list[Tally], int]:
        return [summed(size, [t for share, _ in shares for t in share])], sum(n for _, n in shares)

    return hits.fold(partial, merge, lambda whole: finish(_by_code(whole[0][0], whole[1])))


def _by_code(totals: Tally, hits: int) -> WindowCounts:
    totals = totals[int(np.searchsorted(totals.keys[0], (NOT_COUNTED + 1) << _PLACE_BITS)) :]
    codes, places = totals.keys[0] >> _PLACE_BITS, totals.keys[0] & _LAST_PLACE
    begins = changes(codes)
    codes = codes.compress(begins)
    counts = np.zeros(len(codes) << _PLACE_BITS, np.int64)
    counts[(np.cumsum(begins) - 1) + places * np.int64(len(codes))] = totals.counts
    left, right, on_both_sides, set_aside = counts.reshape(_LAST_PLACE + 1, -1)
    return WindowCounts(codes, left + right - on_both_sides, left, right, set_aside, hits)


def _listed(segment: Segment, sides: Sequence[Regions]) -> tuple[Ints, Ints]:
    """The type of each token in some sets of regions, and the number of its set."""
    starts = np.concatenate([side.starts for side in sides])
    lengths = np.concatenate([side.ends for side in sides]) - starts
    edges = accumulate((len(side.starts) for side in sides), initial=0)
    sizes = [lengths[first:end].sum() for first, end in pairwise(edges)]
    numbers = np.arange(len(sides), dtype=np.int8).repeat(sizes)
    return picked(segment.stream, ranges(starts, lengths)), numbers


def _by_token(segment: Segment, sides: Sequence[Regions]) -> Ints:
    """For each set of regions, how often they cover each type."""
    counts = np.zeros((len(sides), len(segment.frequencies)), np.int32)
    for first in range(0, max(map(len, sides)), _FITTING_THE_CACHE):
        # The sides of one hit lie together, so they are read while its tokens are in the cache.
        for own, side in zip(counts, sides, strict=True):
            token_types, blanks = _padded(segment.stream, side[first : first + _FITTING_THE_CACHE])
            np.add.at(own, token_types, np.int32(1))
            own[0] -= blanks
    return counts


def _padded(stream: Ints, regions: Regions) -> tuple[Ints, int]:
    """The types in some regions, in any order, and how many blanks of type 0 are among them."""
    lengths = regions.lengths
    tokens, widest = int(lengths.sum()), int(lengths.max(initial=0))
    if widest > _NARROW or widest * len(lengths) > 2 * tokens:
        return picked(stream, regions.positions()), 0
    # Reading narrow windows at full width, and blanking the excess, is quicker than listing them.
    token_types = np.empty((widest, len(lengths)), stream.dtype)
    for offset, row in enumerate(token_types):
        stream[offset:].take(regions.starts, out=row, mode="wrap")
    token_types *= lengths.astype(np.int8) > np.arange(widest, dtype=np.int8)[:, None]
    return token_types.ravel(), token_types.size - tokens


def _by_coverage(segment: Segment, sides: Sequence[Regions]) -> Ints:
    """As `_by_token`, in time that does not grow with the windows' width."""
    counts = np.zeros((len(sides), len(segment.frequencies)), np.int64)
    for own, side in zip(counts, sides, strict=True):
        opened, closed = (
            np.bincount(edges, minlength=len(segment) + 1) for edges in (side.starts, side.ends)
        )
        own[:] = np.bincount(segment.stream, np.cumsum(opened - closed)[:-1], len(own))
    return counts


def _surface(spans: Spans, lows: Ints, highs: Ints) -> tuple[Regions, Regions, Regions, Regions]:
    """The tokens left of some hit, right of some hit, both, and inside some hit."""
    starts, ends = spans
    if (starts[1:] < ends[:-1]).any():
        # Hits may be nested, so an earlier one can reach further than a later one.
        ends, highs = np.maximum.accumulate(ends), np.maximum.accumulate(highs)
        starts = np.maximum(starts, np.append(0, ends[:-1]))
    close = (highs[:-1] > lows[1:]).nonzero()[0]
    inside = Regions(starts, ends)
    if not len(close):
        return Regions(lows, starts), Regions(ends, highs), inside[close], inside
    following = close + 1
    lows[following] = np.maximum(lows[following], ends[close])
    highs[close] = np.minimum(highs[close], starts[following])
    both = Regions(lows[following], highs[close])
    return Regions(lows, starts), Regions(ends, highs), both, inside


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
