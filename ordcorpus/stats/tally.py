"""Counting tuples of small integers, by packing them into 64-bit keys and sorting those."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ordcorpus.model.arrays import NO_INTS, Ints, Mask, changes

Keys = Sequence[Ints]
"""Packed tuples. One that does not fit in 64 bits takes several arrays, so none overflows."""

_FEW_RUNS = 200


@dataclass(frozen=True)
class Packing:
    """Packs `width` numbers below `base`, in a way that keeps the tuples' order.

    >>> packing = Packing(base=2**40, width=2)
    >>> packing.unpack(packing.pack([np.array([7]), np.array([2**39])]))
    [array([7]), array([549755813888])]
    """

    base: int
    width: int

    @property
    def _bits(self) -> int:
        return max((self.base - 1).bit_length(), 1)

    def _groups(self) -> list[range]:
        step = 63 // self._bits
        return [range(i, min(i + step, self.width)) for i in range(0, self.width, step)]

    def pack(self, columns: Sequence[Ints]) -> Keys:
        keys = []
        for first, *rest in self._groups():
            key = columns[first].astype(np.int64)
            for column in rest:
                key <<= self._bits
                key |= columns[column]
            keys.append(key)
        return keys

    def unpack(self, keys: Keys) -> list[Ints]:
        return [
            (key >> (self._bits * (group[-1] - column))) & ((1 << self._bits) - 1)
            for key, group in zip(keys, self._groups(), strict=True)
            for column in group
        ]

    def nothing(self) -> "Tally":
        return Tally([NO_INTS for _ in self._groups()], NO_INTS, NO_INTS)


@dataclass(frozen=True)
class Tally:
    """Distinct keys in order, how often each occurred, and perhaps the least example of each."""

    keys: Keys
    counts: Ints
    examples: Ints

    def __len__(self) -> int:
        return len(self.counts)

    def __getitem__(self, which: Mask | Ints) -> "Tally":
        examples = self.examples[which] if len(self.examples) else NO_INTS
        return Tally([key[which] for key in self.keys], self.counts[which], examples)

    def counts_of(self, keys: Keys) -> Ints:
        """How often each of these keys occurred."""
        groups = group_numbers([np.concatenate(pair) for pair in zip(self.keys, keys, strict=True)])
        counts = np.zeros(len(groups), np.int64)
        counts[groups[: len(self)]] = self.counts
        return counts[groups[len(self) :]]


def _ascending(key: Ints) -> Ints:
    """The stable sort merges sorted runs at great speed, and is slow on anything else."""
    in_runs = np.count_nonzero(key[1:] < key[:-1]) < _FEW_RUNS
    return np.argsort(key, kind="stable" if in_runs else None)


def _sorted_groups(keys: Keys) -> tuple[Ints, Mask]:
    """The order that sorts the keys, and where a new key begins in that order."""
    order = _ascending(keys[0])
    begins = changes(keys[0][order])
    for key in keys[1:]:
        # Only the rows that are tied so far need sorting again, each within its group.
        tied = np.flatnonzero(~(begins & np.append(begins[1:], True)))
        values: Ints = key[order[tied]].astype(np.int64)
        if values.max(initial=0) >= 2**31:
            values = group_numbers([values])
        refined = np.cumsum(begins[tied]) << 31 | values
        within = _ascending(refined)
        order[tied], begins[tied] = order[tied[within]], changes(refined[within])
    return order, begins


def group_numbers(keys: Keys) -> Ints:
    """For each key, how many distinct keys are smaller."""
    order, begins = _sorted_groups(keys)
    numbers = np.empty(len(order), np.int64)
    numbers[order] = np.cumsum(begins) - 1
    return numbers


def tally(keys: Keys, counts: Ints | None = None, examples: Ints = NO_INTS) -> Tally:
    """Count keys, or add up their counts.

    >>> found = tally([np.array([5, 3, 5])])
    >>> found.keys[0].tolist(), found.counts.tolist()
    ([3, 5], [1, 2])
    """
    if len(keys) == 1 and counts is None and not len(examples):
        ordered = np.sort(keys[0])
        firsts = np.flatnonzero(changes(ordered))
        return Tally([ordered[firsts]], np.diff(firsts, append=len(ordered)), NO_INTS)
    order, begins = _sorted_groups(keys)
    firsts = np.flatnonzero(begins)
    totals = np.diff(firsts, append=len(order))
    if counts is not None and len(order):
        totals = np.add.reduceat(counts[order], firsts)
    least = np.minimum.reduceat(examples[order], firsts) if len(examples) else NO_INTS
    rows = order[firsts]
    return Tally([key[rows] for key in keys], totals, least)


def joined(tallies: Sequence[Tally]) -> Tally:
    """One after another, without adding equal keys up."""
    return Tally(
        [np.concatenate(parts) for parts in zip(*(t.keys for t in tallies), strict=True)],
        np.concatenate([t.counts for t in tallies]),
        np.concatenate([t.examples for t in tallies]),
    )


def merged(packing: Packing, tallies: Sequence[Tally]) -> Tally:
    filled = [t for t in tallies if len(t)]
    if len(filled) < 2:
        return filled[0] if filled else packing.nothing()
    every = joined(filled)
    return tally(every.keys, every.counts, every.examples)
