"""Merging tallies that may not fit in memory.

Each segment's tally is sorted. Those that would overrun the budget spill to disk. As in an external
sort, the merge takes one range of keys from all of them at a time, so the tokens are read once.
"""

import os
import shutil
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import numpy as np

from ordcorpus.errors import StoreError
from ordcorpus.messages import advise
from ordcorpus.search.subcorpus import Subcorpus, threaded
from ordcorpus.util.arrays import NO_INTS, Ints, sorted_unique
from ordcorpus.util.tally import Keys, Packing, Tally, loose, merged, tally

Reduced = TypeVar("Reduced")

_SHARE_OF_MEMORY = 0.15
# Fewer keys than this are sorted more quickly together with those of the other segments.
_WORTH_A_SORT = 20_000
# Larger pieces would fall out of the processor's cache, and gain nothing.
_MOST_ROWS = 1_000_000
_SAMPLES = 8


@dataclass(frozen=True)
class _Filed:
    """A tally in a file, as its keys, its counts and perhaps its examples."""

    path: Path
    keys: int
    columns: int
    rows: int

    def __len__(self) -> int:
        return self.rows

    def first_keys(self) -> Ints:
        return np.asarray(np.memmap(self.path, np.int64, "r", shape=self.rows))

    def read(self, rows: slice) -> Tally:
        """A merge reads a little of every file for each piece, which mapping them would slow."""
        start, end, _ = rows.indices(self.rows)
        columns = np.empty((self.columns, end - start), np.int64)
        with self.path.open("rb") as file:
            for number, column in enumerate(columns):
                file.seek(8 * (number * self.rows + start))
                if file.readinto(column.data) != column.nbytes:
                    raise StoreError(f"the temporary file {self.path} was cut short")
        counts, *examples = columns[self.keys :]
        return Tally(list(columns[: self.keys]), counts, examples[0] if examples else NO_INTS)


PartialTally = Tally | _Filed


def _first_keys(share: PartialTally) -> Ints:
    return share.first_keys() if isinstance(share, _Filed) else share.keys[0]


def _held(share: PartialTally, rows: slice | None = None) -> Tally:
    """Some rows in memory, so that each file is closed before the next is opened."""
    if isinstance(share, _Filed):
        return share.read(rows or slice(None))
    return share if rows is None else share[rows]


def side_by_side(shares: list[list[list[PartialTally]]]) -> list[list[PartialTally]]:
    """The merge for a fold in which each segment adds to several mergers, or to none."""
    return [
        [s for from_segment in merger for s in from_segment]
        for merger in zip(*filter(None, shares), strict=True)
    ]


class SpillFolder:
    """Where the shares of some mergers wait, until the end of a `with` block."""

    def __init__(self, subcorpus: Subcorpus, mergers: int = 1) -> None:
        self._mergers, self._is_shared = mergers, bool(subcorpus.resources.client)
        self._threads, self.memory = subcorpus.threads, subcorpus.memory_a_thread
        shares = max(mergers * len(subcorpus.scopes), 1)
        self._allowance = int(_SHARE_OF_MEMORY * subcorpus.resources.memory / shares)
        # The index's folder is the one place that all workers are known to reach.
        home = subcorpus.location.index_folder if self._is_shared else tempfile.gettempdir()
        self._folder = Path(home, f"ordcorpus-scratch-{os.urandom(8).hex()}")

    def __enter__(self) -> "SpillFolder":
        if self._is_shared:
            # Small counts need no folder, and the others will say that they lack one.
            with suppress(OSError):
                self._folder.mkdir()
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)

    def counted(self, keys: Keys, examples: Ints = NO_INTS) -> PartialTally:
        """A segment's whole share of a merger, from keys that each occurred once."""
        rows = len(keys[0])
        if rows < _WORTH_A_SORT and 8 * rows * (len(keys) + 2) <= self._allowance:
            return loose(keys, examples)
        return self.kept(tally(keys, examples=examples))

    def kept(self, counts: Tally, among: int = 1) -> PartialTally:
        """Keep or spill one of `among` tallies that make up a segment's share of a merger."""
        columns = [*counts.keys, counts.counts, counts.examples]
        if 8 * among * sum(map(len, columns)) <= self._allowance:
            return counts
        path = self._folder / os.urandom(8).hex()
        try:
            if not self._is_shared:
                self._folder.mkdir(mode=0o700, exist_ok=True)
            with path.open("wb") as file:
                file.writelines(np.ascontiguousarray(column, np.int64).data for column in columns)
        except OSError as error:
            advice = "let workers write there" if self._is_shared else "name another in TMPDIR"
            raise StoreError(
                "this count does not fit in memory, and cannot use the folder "
                f"{self._folder.parent}: {error.strerror}. Make room, {advice}, "
                + advise("or raise {memory:open}.")
            ) from None
        return _Filed(path, len(counts.keys), sum(len(c) > 0 for c in columns), len(counts))

    def mergers(self, sides: list[list[PartialTally]]) -> list[list[PartialTally]]:
        """What `side_by_side` gave, which is nothing if no segment had a share."""
        return sides or [[]] * self._mergers

    def merger(
        self, shares: Sequence[PartialTally], packing: Packing, together: int = 0
    ) -> "TallyMerger":
        """Rows that agree in their first `together` columns will be in one piece."""
        # A row is copied several times on its way through a merge and what follows it.
        row_bytes = 40 * (len(packing.nothing().keys) + 2) + 8 * packing.width
        rows = max(min(self.memory // 2 // row_bytes, _MOST_ROWS), 1)
        return TallyMerger(shares, packing, together or packing.width, rows, self._threads)


@dataclass(frozen=True)
class TallyMerger:
    """Tallies that are merged in pieces of about `rows` rows."""

    shares: Sequence[PartialTally]
    packing: Packing
    together: int
    rows: int
    threads: int

    def map(self, reduce: Callable[[Tally], Reduced]) -> Iterator[Reduced]:
        """Reduce each piece, in the order of the keys. There is at least one."""
        if sum(map(len, self.shares)) <= self.rows:
            return iter([reduce(self._whole)])
        shares, edges = self._cut

        def reduced(number: int) -> Reduced:
            slices = [
                _held(share, slice(cuts[number], cuts[number + 1]))
                for share, cuts in zip(shares, edges, strict=True)
                if cuts[number] < cuts[number + 1]
            ]
            return reduce(merged(self.packing, slices))

        return threaded(reduced, range(len(edges[0]) - 1), self.threads)

    @cached_property
    def _whole(self) -> Tally:
        return merged(self.packing, [_held(share) for share in self.shares])

    @cached_property
    def _cut(self) -> tuple[list[PartialTally], list[Ints]]:
        """The shares in order of key, and where each piece starts in each."""
        shares = [merged(self.packing, [s]) if isinstance(s, Tally) else s for s in self.shares]
        step = max(self.rows // (_SAMPLES * len(shares)), 1)
        samples = np.concatenate([_first_keys(s)[step // 2 :: step].copy() for s in shares])
        samples.sort()
        every = max(self.rows // step, 1)
        cuts = sorted_unique(self.packing.rounded_down(samples[every::every], self.together))
        return shares, [
            np.concatenate([[0], np.searchsorted(_first_keys(s), cuts), [len(s)]]) for s in shares
        ]
