"""How often each of many candidates occurs in each row, and the choice of the commonest."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ordcorpus.errors import UsageError
from ordcorpus.messages import advise
from ordcorpus.util.arrays import Floats, Ints, Mask, gather

USUAL_CULLING = 50
MOST_CELLS = 100_000_000


class ChosenFeatures(NamedTuple):
    items: Ints
    """Commonest first."""
    least_rows: int
    """The culling that was applied: each item is in at least so many rows."""


@dataclass(frozen=True)
class SparseCounts:
    """A sparse table. Each pair of a row and an item is listed once."""

    rows: Ints
    items: Ints
    counts: Ints
    shape: tuple[int, int]

    @cached_property
    def _totals(self) -> tuple[Ints, Ints]:
        return self._in(slice(None))

    def _in(self, cells: Mask | slice) -> tuple[Ints, Ints]:
        items, width = self.items[cells], self.shape[1]
        return np.bincount(items, self.counts[cells], width), np.bincount(items, minlength=width)

    def commonest(
        self, top: int, culling: float | None, among: Mask | None = None
    ) -> ChosenFeatures:
        """The `top` items of some rows that are in at least `culling` percent of them.

        Without a percentage it is half of them, or as many as still leaves `top` items.
        """
        frequencies, spread = self._totals
        rows = self.shape[0]
        if among is not None:
            unseen = self._in(~among[self.rows])
            frequencies, spread, rows = (
                frequencies - unseen[0],
                spread - unseen[1],
                int(among.sum()),
            )
        percent = USUAL_CULLING if culling is None else culling
        least = int(np.ceil(round(rows * percent / 100, 9)))
        if culling is None:
            in_so_many = np.cumsum(np.bincount(spread)[::-1])[::-1]
            least = min(least, int(np.count_nonzero(in_so_many >= top)) - 1)
        least = max(least, 1)
        passing = np.flatnonzero(spread >= least)
        if len(passing) > top:
            counts = frequencies[passing]
            passing = passing[counts >= np.partition(counts, -top)[-top]]
        return ChosenFeatures(
            passing[np.argsort(-frequencies[passing], kind="stable")[:top]], least
        )

    def dense(self, items: Ints) -> Floats:
        """A column for each of these items; -1 gets zeros."""
        refuse_large_table(self.shape[0], len(items))
        columns = np.full(self.shape[1] + 1, -1, np.int32)
        columns[items] = np.arange(len(items))
        places = gather(columns, self.items)
        cells = np.flatnonzero(places >= 0)
        table = np.zeros((len(items), self.shape[0]))
        table[places[cells], self.rows[cells]] = self.counts[cells]
        repeated = np.flatnonzero(columns[items] != np.arange(len(items)))
        table[repeated] = table[columns[items[repeated]]]
        return table.T


def refuse_large_table(rows: int, columns: int) -> None:
    if rows * columns > MOST_CELLS:
        raise UsageError(
            f"{rows:,} rows by {columns:,} features are over {MOST_CELLS:,} cells; "
            + advise("ask for fewer features, or for larger rows with {per} or {fragment}")
        )
