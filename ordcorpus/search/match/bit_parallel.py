"""Testing a fixed row of common tokens at 64 places at once, on bitmaps."""

from collections.abc import Iterable, Mapping
from functools import reduce

import numpy as np

from ordcorpus.index import bitmaps
from ordcorpus.index.bitmaps import Bits
from ordcorpus.index.regions import Regions
from ordcorpus.search.cql.ast import Strategy
from ordcorpus.search.match.probes import Probe
from ordcorpus.util.arrays import Ints

COUNTED_STRATEGIES = ("standard", "traditional", "all")


class BitMatcher:
    """What several rows have in common is worked out once."""

    def __init__(self, bounds: Regions, low: int, high: int) -> None:
        """Every match will lie inside one of `bounds`, and tests look from `low` up to `high`."""
        self._blocks = bitmaps.blocks_around(low, high)
        edges, inside = bounds.as_bits(self._blocks)
        self._no_edge, self._room = ~edges, [inside]
        self._fitting: dict[Probe, Bits] = {}

    def starts(self, tests: Iterable[tuple[int, Probe]], length: int) -> Bits:
        """The places with room for so many tokens, and a fitting one at each test's offset."""
        while len(self._room) < length:
            self._room.append(self._room[-1] & bitmaps.shifted(self._no_edge, len(self._room)))
        return reduce(np.bitwise_and, (self._at(*test) for test in tests), self._room[length - 1])

    def _at(self, offset: int, probe: Probe) -> Bits:
        if probe not in self._fitting:
            self._fitting[probe] = probe.bits(self._blocks)
        return bitmaps.shifted(self._fitting[probe], offset)

    def positions(self, bits: Bits) -> Ints:
        return bitmaps.positions(bits, self._blocks.start)


def hit_count(starts: Mapping[int, Bits], strategy: Strategy) -> int:
    """The hits among the matches of each length. Several lengths need `COUNTED_STRATEGIES`."""
    if strategy == "all" or len(starts) < 2:
        return sum(map(bitmaps.count, starts.values()))
    seen, ends = np.zeros((2, len(next(iter(starts.values())))), np.uint64)
    for length in sorted(starts):
        ends |= bitmaps.shifted(starts[length] & ~seen, -length)
        seen |= starts[length]
    # Each start has its shortest match, and the standard strategy keeps one for each end.
    return bitmaps.count(ends if strategy == "standard" else seen)
