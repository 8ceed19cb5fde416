"""Counting the sets of items that several documents share, without listing them.

Two documents with 100 items in common share 2^100 sets. But all sets that are held by just the
same documents behave alike, so only their numbers are kept, by size.
"""

from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import comb
from typing import Any, NamedTuple

import numpy as np

from ordcorpus.util.arrays import Ints

Holders = Any
"""Some documents: the bits of a number or, among many documents, a frozenset."""

_FEW_DOCUMENTS = 512
_ROWS_A_PRODUCT = 250
_STEPS_A_SET = 20
_STEPS_A_PAIR = 10


class TooManyItemsetsError(Exception):
    """The documents overlap in too many ways."""


class Itemsets(NamedTuple):
    counts: list[int]
    """How many frequent sets have 1, 2, ... items, up to the largest size asked for."""
    maximal: list[tuple[Ints, int]]
    """Those of them that lie within no other of any size: their items, and their support."""
    has_larger: bool


def frequent_itemsets(
    documents: Ints, items: Ints, support: int, largest: int, most_steps: int
) -> Itemsets:
    """Count the sets that at least `support` documents hold, from distinct (document, item) pairs.

    >>> sets = frequent_itemsets(np.array([0, 0, 1, 1, 1]), np.array([5, 6, 5, 6, 7]), 2, 3, 99)
    >>> sets.counts, sets.maximal
    ([2, 1, 0], [(array([5, 6]), 2)])
    """
    from scipy.sparse import csr_array

    frequent = np.bincount(items)[items] >= support
    if not frequent.any():
        return Itemsets([0] * largest, [], False)
    holding = csr_array((np.ones(frequent.sum(), np.int32), (documents[frequent], items[frequent])))
    counter = _Counter(holding, support, largest, most_steps)
    counter.run()
    maximal = _maximal(holding, counter.unextended(), support)
    small = [(itemset, count) for itemset, count in maximal if len(itemset) <= largest]
    return Itemsets(counter.totals(), small, counter.was_cut_short(holding))


@dataclass(slots=True)
class _Family:
    """The sets that have the same holders."""

    holders: Holders
    numbers: int = 0
    later: list[int] | None = None
    """The kinds of item to come that enough of the holders have, once some set may grow."""
    is_narrowed: bool = False


class _Counter:
    """Takes in one item after another, and keeps the numbers of sets for each set of holders.

    The numbers for all sizes are the digits of one long integer: a polynomial in which an item
    that may be taken or left is the factor 1 + x.
    """

    def __init__(self, holding: Any, support: int, largest: int, most_steps: int) -> None:
        self._support, self._largest, self._steps_left = support, largest, most_steps
        longest = int(np.diff(holding.indptr).max())
        self._width = (holding.shape[0] * comb(longest, min(largest, longest // 2))).bit_length()
        self._all_sizes = (1 << self._width * (largest + 1)) - 1
        self._below_largest = self._all_sizes >> self._width
        by_item = holding.tocsc()
        columns = (column for column, _ in _rows(by_item[:, np.diff(by_item.indptr) > 0]))
        few = holding.shape[0] <= _FEW_DOCUMENTS
        self._size: Callable[[Holders], int] = int.bit_count if few else len
        listed = (column.tolist() for column in columns)
        alike = Counter(sum(1 << n for n in row) if few else frozenset(row) for row in listed)
        # With the rare items first, there are few sets of holders until late.
        self._kinds: list[Holders] = sorted(alike, key=self._size)
        self._copies = [alike[holders] for holders in self._kinds]
        self._families: dict[Holders, _Family] = {}
        self._waiting: list[list[_Family]] = [[] for _ in self._kinds]
        """For each kind of item, the families that have it in `later`."""

    def run(self) -> None:
        steps = zip(self._kinds, self._copies, list(self._partners()), strict=True)
        for step, (holders, copies, partners) in enumerate(steps):
            sizes = range(1, min(copies, self._largest) + 1)
            some = sum(comb(copies, size) << self._width * size for size in sizes)
            # The empty set, which every document holds, is the first to be extended.
            extended, parents = {holders: 1}, [partners.tolist()]
            for earlier in self._waiting[step]:
                shared = earlier.holders & holders
                if known := extended.get(shared):
                    extended[shared] = known + earlier.numbers
                else:
                    extended[shared] = earlier.numbers
                    parents.append(earlier.later)
                if shared != earlier.holders:
                    earlier.is_narrowed = True
            self._waiting[step].clear()
            for (shared, sets), candidates in zip(extended.items(), parents, strict=True):
                gain = sets * some & self._all_sizes
                if not (family := self._families.get(shared)):
                    family = self._families[shared] = _Family(shared)
                family.numbers += gain
                if family.later is None and gain & self._below_largest:
                    self._enrol(family, candidates, step)

    def _partners(self) -> Iterator[Ints]:
        """For each kind of item, the later ones that occur with it often enough."""
        kinds = _matrix(self._kinds)
        for start in range(0, len(self._kinds), _ROWS_A_PRODUCT):
            together = kinds[start : start + _ROWS_A_PRODUCT] @ kinds.T
            for step, (others, counts) in enumerate(_rows(together), start):
                partners = np.sort(others[(others > step) & (counts >= self._support)])
                # Paid for beforehand, so that a hopeless count is refused before it starts.
                self._spend(_STEPS_A_PAIR * len(partners))
                yield partners

    def _spend(self, steps: int) -> None:
        self._steps_left -= steps
        if self._steps_left < 0:
            raise TooManyItemsetsError

    def _enrol(self, family: _Family, candidates: list[int], step: int) -> None:
        kinds, support, size, holders = self._kinds, self._support, self._size, family.holders
        candidates = candidates[bisect_right(candidates, step) :]
        self._spend(len(candidates) + _STEPS_A_SET)
        family.later = [kind for kind in candidates if size(holders & kinds[kind]) >= support]
        waiting = self._waiting
        for kind in family.later:
            waiting[kind].append(family)

    def totals(self) -> list[int]:
        total, digit = (
            sum(family.numbers for family in self._families.values()),
            (1 << self._width) - 1,
        )
        return [total >> self._width * size & digit for size in range(1, self._largest + 1)]

    def unextended(self) -> list[Holders]:
        return [family.holders for family in self._families.values() if not family.is_narrowed]

    def was_cut_short(self, holding: Any) -> bool:
        """Whether one more item fits a set of the largest size."""
        full = [
            family.holders
            for family in self._families.values()
            if family.numbers > self._below_largest
        ]
        held = _held(holding, full)
        return any((counts >= self._support).sum() > self._largest for _, counts in held)


def _maximal(holding: Any, candidates: list[Holders], support: int) -> Iterator[tuple[Ints, int]]:
    """What all of some documents hold is maximal if no other item is in enough of them."""
    for items, counts in _held(holding, candidates):
        frequent = counts >= support
        if counts[frequent].min() == counts.max():
            yield np.sort(items[frequent]), int(counts.max())


def _held(holding: Any, groups: list[Holders]) -> Iterator[tuple[Ints, Ints]]:
    """For each group of documents: its items, and how many of them hold each."""
    for start in range(0, len(groups), _ROWS_A_PRODUCT):
        block = groups[start : start + _ROWS_A_PRODUCT]
        yield from _rows(_matrix(block, holding.shape[0]) @ holding)


def _matrix(groups: list[Holders], width: int | None = None) -> Any:
    from scipy.sparse import csr_array

    if isinstance(groups[0], int):
        packed = b"".join(group.to_bytes(_FEW_DOCUMENTS // 8, "little") for group in groups)
        bits = np.unpackbits(np.frombuffer(packed, np.uint8), bitorder="little")
        return csr_array(bits.reshape(len(groups), -1)[:, :width], dtype=np.int32)
    members = np.array([document for group in groups for document in group])
    parts = np.ones(len(members), np.int32), members, np.cumsum([0, *map(len, groups)])
    return csr_array(parts, shape=(len(groups), width or members.max() + 1))


def _rows(matrix: Any) -> Iterator[tuple[Ints, Ints]]:
    for start, end in pairwise(matrix.indptr.tolist()):
        yield matrix.indices[start:end], matrix.data[start:end]
