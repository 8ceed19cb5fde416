"""Counting tuples of small integers, by packing them into 64-bit keys and sorting those."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ordcorpus.util.arrays import NO_INTS, Ints, Mask, changes, edges_of, picked

Keys = Sequence[Ints]
"""Packed tuples. One that does not fit in 64 bits takes several arrays, so none overflows."""

_FEW_RUNS = 200
_WORTH_PACKING = 500


@dataclass(frozen=True)
class Packing:
    """Packs `width` numbers below `base`, in a way that keeps the tuples' order.

    >>> packing = Packing(base=2**40, width=2)
    >>> packing.unpack(packing.pack([np.array([7]), np.array([2**39])]))
    [array([7]), array([549755813888])]
    """

    base: int
    width: int

    @cached_property
    def _bits(self) -> int:
        return max((self.base - 1).bit_length(), 1)

    @cached_property
    def _groups(self) -> list[range]:
        step = 63 // self._bits
        return [range(i, min(i + step, self.width)) for i in range(0, self.width, step)]

    def pack(self, columns: Sequence[Ints]) -> Keys:
        keys = []
        for first, *rest in self._groups:
            key = columns[first].astype(np.int64)
            for column in rest:
                key <<= self._bits
                key |= columns[column]
            keys.append(key)
        return keys

    def unpack(self, keys: Keys) -> list[Ints]:
        return [
            (key >> (self._bits * (group[-1] - column))) & ((1 << self._bits) - 1)
            for key, group in zip(keys, self._groups, strict=True)
            for column in group
        ]

    def rounded_down(self, first_keys: Ints, columns: int) -> Ints:
        """The keys with zeros for all but the first so many columns."""
        spare = self._bits * max(len(self._groups[0]) - columns, 0)
        return first_keys >> spare << spare

    def nothing(self) -> "Tally":
        return Tally([NO_INTS for _ in self._groups], NO_INTS, NO_INTS)


PAIRS = Packing(2**31, 2)


@dataclass(frozen=True)
class Tally:
    """Distinct keys in order, how often each occurred, and perhaps the least example of each."""

    keys: Keys
    counts: Ints
    examples: Ints
    is_loose: bool = False
    """Whether the keys are yet to be sorted and counted, which a merge will do."""

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, which: Mask | Ints | slice) -> "Tally":
        examples = self.examples[which] if len(self.examples) else NO_INTS
        return Tally([key[which] for key in self.keys], self.counts[which], examples)

    def counts_of(self, keys: Keys) -> Ints:
        """How often each of these keys occurred."""
        if len(keys) == 1 and len(self):
            rows = np.searchsorted(self.keys[0][:-1], keys[0])
            return self.counts[rows] * (self.keys[0][rows] == keys[0])
        groups = group_numbers([np.concatenate(pair) for pair in zip(self.keys, keys, strict=True)])
        counts = np.zeros(len(groups), np.int64)
        counts[groups[: len(self)]] = self.counts
        return counts[groups[len(self) :]]


def loose(keys: Keys, examples: Ints = NO_INTS) -> Tally:
    """Keys that each occurred once, for `merged` or `summed` alone."""
    return Tally(keys, np.ones(len(keys[0]), np.int64), examples, is_loose=True)


def _with_values(key: Ints, values: Ints) -> tuple[Ints, Ints] | None:
    """The keys sorted with their values, if each key has room for its value.

    Sorting such numbers is five times quicker than an argsort.
    """
    if len(key) < _WORTH_PACKING or min(key.min(), values.min()) < 0:
        return None
    bits = int(values.max()).bit_length()
    if int(key.max()) >> (63 - bits):
        return None
    packed = np.left_shift(key, bits, dtype=np.int64)
    packed |= values
    packed.sort()
    values = packed & ((1 << bits) - 1)
    packed >>= bits
    return packed, values


def _with_rows(key: Ints) -> tuple[Ints, Ints] | None:
    return _with_values(key, np.arange(len(key)))


def stable_order(key: Ints) -> Ints:
    return ordered[1] if (ordered := _with_rows(key)) else np.argsort(key, kind="stable")


def _ascending(key: Ints) -> tuple[Ints, Ints]:
    """The sorted keys and their rows."""
    if ordered := _with_rows(key):
        return ordered
    # The stable sort merges sorted runs at great speed, and is slow on anything else.
    in_runs = np.count_nonzero(key[1:] < key[:-1]) < _FEW_RUNS
    order = np.argsort(key, kind="stable" if in_runs else None)
    return key.take(order), order


def _fewer(keys: Keys) -> Keys:
    """Keys that sort alike: neighbours that fit in one number together are joined."""
    if len(keys) < 2 or len(keys[0]) < _WORTH_PACKING:
        return keys
    fewer: list[Ints] = []
    room = 0
    for key in keys:
        bits = int(key.max()).bit_length() if key.min() >= 0 else 64
        if fewer and bits <= room:
            fewer[-1] = np.left_shift(fewer[-1], bits, dtype=np.int64) | key
            room -= bits
        else:
            fewer.append(key)
            room = 63 - bits
    return fewer


def _sorted_groups(keys: Keys) -> tuple[Ints, Mask]:
    """The order that sorts the keys, and where a new key begins in that order."""
    keys = _fewer(keys)
    ordered, order = _ascending(keys[0])
    begins = changes(ordered)
    for key in keys[1:]:
        # Only the rows that are tied so far need sorting again, each within its group.
        tied = np.flatnonzero(~(begins & np.append(begins[1:], True)))
        values: Ints = key[order[tied]].astype(np.int64)
        if values.max(initial=0) >= 2**31 or values.min(initial=0) < 0:
            values = group_numbers([values])
        bits = int(values.max(initial=0)).bit_length()
        refined, within = _ascending(np.cumsum(begins[tied]) << bits | values)
        order[tied], begins[tied] = order[tied[within]], changes(refined)
    return order, begins


def group_numbers(keys: Keys) -> Ints:
    """For each key, how many distinct keys are smaller."""
    order, begins = _sorted_groups(keys)
    numbers = np.empty(len(order), np.int64)
    numbers[order] = np.cumsum(begins) - 1
    return numbers


def tally(keys: Keys, counts: Ints | None = None, examples: Ints = NO_INTS) -> Tally:
    """Count keys, or add up their counts.

    >>> totals = tally([np.array([5, 3, 5])])
    >>> totals.keys[0].tolist(), totals.counts.tolist()
    ([3, 5], [1, 2])
    """
    if len(keys) == 1 and counts is None and not len(examples):
        ordered = np.sort(keys[0])
        firsts = np.flatnonzero(changes(ordered))
        return Tally([ordered.take(firsts)], _lengths(firsts, len(ordered)), NO_INTS)
    if len(keys) == 1 and counts is not None and not len(examples):
        others = np.flatnonzero(counts != 1)
        # Most n-grams occur once in a segment, and keys are sorted fastest without their counts.
        if 4 * len(others) < len(counts):
            counted = tally(keys)
            places = np.searchsorted(counted.keys[0], keys[0].take(others))
            np.add.at(counted.counts, places, counts.take(others) - 1)
            return counted
        if packed := _with_values(keys[0], counts):
            ordered, counts = packed
            firsts = changes(ordered).nonzero()[0]
            return Tally([picked(ordered, firsts)], _sums(counts, firsts), NO_INTS)
    order, begins = _sorted_groups(keys)
    firsts = np.flatnonzero(begins)
    totals: Ints
    if counts is None or not len(order):
        totals = _lengths(firsts, len(order))
    else:
        totals = _sums(picked(counts, order), firsts)
    least = np.minimum.reduceat(examples.take(order), firsts) if len(examples) else NO_INTS
    rows = order.take(firsts)
    return Tally([key.take(rows) for key in keys], totals, least)


def _sums(counts: Ints, firsts: Ints) -> Ints:
    """Of the runs that start there. For short runs, this beats `reduceat`."""
    return np.diff(picked(edges_of(counts), np.append(firsts, len(counts))))


def _lengths(firsts: Ints, end: int) -> Ints:
    lengths = np.empty_like(firsts)
    np.subtract(firsts[1:], firsts[:-1], out=lengths[:-1])
    lengths[-1:] = end - firsts[-1:]
    return lengths


def joined(tallies: Sequence[Tally]) -> Tally:
    """One after another, without adding equal keys up."""
    return Tally(
        [np.concatenate(parts) for parts in zip(*(t.keys for t in tallies), strict=True)],
        np.concatenate([t.counts for t in tallies]),
        np.concatenate([t.examples for t in tallies]),
    )


def merged(packing: Packing, tallies: Sequence[Tally]) -> Tally:
    filled = [t for t in tallies if len(t)]
    if not filled:
        return packing.nothing()
    if len(filled) == 1 and not filled[0].is_loose:
        return filled[0]
    every = joined(filled)
    counts = None if all(t.is_loose for t in filled) else every.counts
    return tally(every.keys, counts, every.examples)


def added(tallies: Sequence[Tally], width: int) -> Tally:
    """The sum of tallies that have so many keys."""
    keys = [np.concatenate([NO_INTS, *(t.keys[n] for t in tallies)]) for n in range(width)]
    return tally(keys, np.concatenate([NO_INTS, *(t.counts for t in tallies)]))


def summed(size: int, tallies: Sequence[Tally]) -> Tally:
    """As `merged`, for single keys below `size`, which may come in any order and more than once."""
    if not tallies:
        return Packing(size, 1).nothing()
    rows = sum(map(len, tallies))
    if rows < size and all(t.is_loose for t in tallies):
        return tally([np.concatenate([t.keys[0] for t in tallies])])
    if 2 * rows < size:
        every = joined(tallies)
        return tally(every.keys, every.counts)
    totals = np.zeros(size, np.int64)
    for share in tallies:
        np.add.at(totals, share.keys[0], share.counts.astype(np.int64, copy=False))
    keys = np.flatnonzero(totals != 0)
    return Tally([keys], totals.take(keys), NO_INTS)
