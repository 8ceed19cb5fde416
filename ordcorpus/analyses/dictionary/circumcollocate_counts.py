"""The counts behind the scores of circumcollocates of one shape."""

from collections.abc import Iterator

import numpy as np

from ordcorpus.analyses.counting.ranking import contenders
from ordcorpus.analyses.counting.spill import TallyMerger
from ordcorpus.analyses.dictionary.sequence_counts import over_wordings
from ordcorpus.stats.association import Contingency
from ordcorpus.util.arrays import Ints, Mask
from ordcorpus.util.tally import Packing, Tally, joined, tally

# The last bits of its codes tell most runs from the few that are wanted.
_SIEVE = 1 << 15


class FramePairs:
    """A key has the codes of `pre`, those of `post`, and perhaps the form of the hit."""

    def __init__(self, merger: TallyMerger, before: int, after: int) -> None:
        self._merger, self._before, self._after = merger, before, after
        self._base = merger.packing.base
        self._packing = Packing(self._base, before + after)

    def sides(self, pairs: Tally, packing: Packing | None = None) -> tuple[list[Ints], list[Ints]]:
        columns = (packing or self._packing).unpack(pairs.keys)
        return columns[: self._before], columns[self._before :][: self._after]

    def contending(self, least: int, commonest: int | None) -> Iterator[tuple[Tally, int]]:
        """Batches of the pairs that may be wanted, and how many are frequent enough in each."""

        def frequent(piece: Tally) -> tuple[Tally, int]:
            if self._merger.packing != self._packing:
                piece = over_wordings(piece, self._merger.packing, self._packing)
            rows = np.flatnonzero(piece.counts >= least)
            return piece[rows[contenders(piece.counts[rows], commonest)]], len(rows)

        batch, available = self._packing.nothing(), 0
        for piece, size in self._merger.map(frequent):
            batch, available = joined([batch, piece]), available + size
            batch = batch[contenders(batch.counts, commonest)]
            if len(batch) > self._merger.rows:
                yield batch, available
                batch, available = self._packing.nothing(), 0
        yield batch, available

    def contingency(self, pairs: Tally) -> Contingency:
        """The margins of some pairs are how often their two runs occur with any partner."""
        if not len(pairs):
            return Contingency.of(pairs.counts, pairs.counts, pairs.counts, n=1)
        wanted = [_Runs(side, self._base) for side in self.sides(pairs)]

        def margins(piece: Tally) -> tuple[Ints, int]:
            sides = zip(wanted, self.sides(piece, self._merger.packing), strict=True)
            sums = [runs.among(columns, piece.counts) for runs, columns in sides]
            return np.array(sums), int(piece.counts.sum())

        totals, size = np.zeros((2, len(pairs)), np.int64), 0
        for piece_sums, total in self._merger.map(margins):
            totals, size = totals + piece_sums, size + total
        return Contingency.of(pairs.counts, totals[0], totals[1], size)


class _Runs:
    """Some runs of one length, to be looked for among many."""

    def __init__(self, columns: list[Ints], base: int) -> None:
        self._packing = Packing(base, len(columns))
        self._keys = self._packing.pack(columns)
        self._sieves: Mask = np.zeros((len(columns), _SIEVE), bool)
        for sieve, codes in zip(self._sieves, columns, strict=True):
            sieve[codes % _SIEVE] = True

    def among(self, columns: list[Ints], counts: Ints) -> Ints:
        """For each of the runs, the summed counts of the rows that spell it."""
        rows = np.flatnonzero(self._sieves[0].take(columns[0] & (_SIEVE - 1)))
        for sieve, codes in zip(self._sieves[1:], columns[1:], strict=True):
            rows = rows[sieve.take(codes.take(rows) & (_SIEVE - 1))]
        keys = self._packing.pack([codes.take(rows) for codes in columns])
        return tally(keys, counts.take(rows)).counts_of(self._keys)
