"""Counting the words of a subcorpus, and the documents that hold them."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ordcorpus.analyses.counting.groups import Groups
from ordcorpus.analyses.counting.hit_tallies import HitCounts, counts_of, summed, with_documents
from ordcorpus.analyses.counting.items import NOT_COUNTED, Items
from ordcorpus.analyses.counting.ranking import best_first, contenders
from ordcorpus.analyses.counting.spill import PartialTally, SpillFolder, side_by_side
from ordcorpus.search.subcorpus import Scope
from ordcorpus.util.arrays import Ints, changes, edges_of, gather
from ordcorpus.util.tally import PAIRS, Packing, Tally, group_numbers, stable_order, tally

_BYTES_A_TOKEN = 150
FEW = 64
"""So many words can each have a bit of one number."""


class Cutoffs(NamedTuple):
    least: int
    top: int | None
    limit: int | None
    ties: bool
    """Whether the rows that tie with the last one are needed too."""

    def cut(self, counts: HitCounts) -> tuple[HitCounts, Ints]:
        """The rows that may be shown, and how many of each group are frequent enough."""
        frequent = np.flatnonzero(counts.frequencies >= self.least)
        return self.leading(counts.only(frequent)), np.bincount(counts.groups[frequent])

    def leading(self, counts: HitCounts) -> HitCounts:
        if self.top is None and self.limit is None:
            return counts
        rows = counts.ranking(0)
        groups, frequencies = counts.groups[rows], counts.frequencies[rows]
        kept = ranks_in_groups(groups, frequencies, False) <= (
            len(rows) if self.top is None else self.top
        )
        if self.limit is not None:
            kept &= np.cumsum(kept) <= self.limit
        if self.ties:
            begins = changes(groups) | changes(frequencies)
            kept = kept[begins][np.cumsum(begins) - 1]
        return counts.only(np.sort(rows[kept]))


def commonest_words(items: Items, groups: Groups, wanted: Cutoffs) -> tuple[HitCounts, Ints, Ints]:
    """As `count_words`, but the documents are counted afterwards, for the rows that are shown."""

    def cut(every: Tally) -> tuple[Tally, int, int]:
        every = every[int(np.searchsorted(every.keys[0], NOT_COUNTED + 1)) :]
        rows = np.flatnonzero(every.counts >= wanted.least)
        best = every[rows[contenders(every.counts[rows], wanted.limit)]]
        return best, len(rows), int(every.counts.sum())

    best, frequent, size = items.counted(cut)
    shown = best_first(best.counts, wanted.limit)
    bits = np.zeros(items.size, np.uint64)
    bits[best.keys[0][shown]] = np.uint64(1) << np.arange(len(shown), dtype=np.uint64)
    ids = items.vocabulary.order.take(best.keys[0][shown])

    def partial(scope: Scope) -> Ints:
        segment, cells = scope.segment, groups.cells(scope)
        if not len(cells.documents):
            return np.zeros(FEW, np.int64)
        token_types = segment.types_with(items.by, ids)
        type_masks = np.zeros(len(segment.frequencies), np.uint64)
        type_masks[... if token_types is None else token_types] = bits.take(
            items.codes(segment, token_types)
        )
        tokens = gather(type_masks, segment.types_in(cells.regions))
        firsts = edges_of(cells.regions.lengths)[:-1][changes(cells.documents)]
        present = np.bitwise_or.reduceat(tokens, firsts).astype("<u8").view(np.uint8)
        return np.unpackbits(present, bitorder="little").reshape(-1, FEW).sum(0, np.int64)

    counts = items.subcorpus.fold(partial, lambda shares: sum(shares, np.zeros(FEW, np.int64)))
    documents = np.zeros(len(best), np.int64)
    documents[shown] = counts[: len(shown)]
    top_rows = HitCounts(np.zeros(len(best), np.int64), best.keys[0], best.counts, documents)
    return top_rows, np.array([frequent]), np.array([size])


def count_words(items: Items, groups: Groups, wanted: Cutoffs) -> tuple[HitCounts, Ints, Ints]:
    """The rows that may be shown, and each group's number of frequent words and of tokens."""
    packing, scratch = Packing(max(items.size, len(groups), 2), 3), SpillFolder(items.subcorpus)
    a_block = max(scratch.memory // _BYTES_A_TOKEN, 1)

    def partial(scope: Scope) -> list[list[PartialTally]]:
        cells, shares = groups.cells(scope), []
        # Documents are taken whole, so that each counts once for a word.
        order = np.argsort(cells.documents, kind="stable")
        firsts = np.flatnonzero(changes(cells.documents[order]))
        before = edges_of(cells.regions.lengths[order])[firsts]
        blocks = np.split(order, firsts[changes(before // a_block)][1:])
        for rows in blocks:
            regions = cells.regions[rows]
            codes = items.codes(scope.segment, scope.segment.types_in(regions))
            spread = _spread(codes, cells.groups[rows], cells.documents[rows], regions.lengths)
            shares.append(scratch.kept(with_documents(spread, packing), len(blocks)))
        return [shares]

    def finish(sides: list[list[PartialTally]]) -> tuple[HitCounts, Ints, Ints]:
        [shares], kept = scratch.mergers(sides), []
        frequent, sizes = np.zeros((2, len(groups)), np.int64)
        for piece in scratch.merger(shares, packing, 2).map(lambda rows: counts_of(rows, packing)):
            np.add.at(sizes, piece.groups, piece.frequencies)
            shown, numbers = wanted.cut(piece)
            frequent[: len(numbers)] += numbers
            kept.append(shown)
            if wanted.limit is not None:
                kept = [wanted.leading(_joined(kept))]
        return wanted.leading(_joined(kept)), frequent, sizes

    with scratch:
        return items.subcorpus.fold(partial, side_by_side, finish)


def _joined(pieces: list[HitCounts]) -> HitCounts:
    return HitCounts(*map(np.concatenate, zip(*pieces, strict=True)))


def _spread(codes: Ints, groups: Ints, documents: Ints, lengths: Ints) -> HitCounts:
    """For each (group, code) in some regions' tokens: its tokens, and its documents."""
    cell_of_region = group_numbers([groups, documents])
    group_of_cell = np.zeros(len(groups), np.int64)
    group_of_cell[cell_of_region] = groups
    in_cells = tally(PAIRS.pack([codes, np.repeat(cell_of_region.astype(np.int32), lengths)]))
    in_cells = in_cells[int(np.searchsorted(in_cells.keys[0], (NOT_COUNTED + 1) * PAIRS.base)) :]
    cell_codes, cells = PAIRS.unpack(in_cells.keys)
    # Cells are numbered by group, so those of one code and group are next to each other.
    counts = summed(replace(in_cells, keys=[group_of_cell[cells], cell_codes, cells]))
    return counts.only(stable_order(counts.groups))


def ranks_in_groups(groups: Ints, counts: Ints, mean: bool) -> np.ndarray:
    """Ranks within groups, for rows in order of group and falling count."""
    rows = np.arange(len(groups))
    ranks = rows + 1 - np.maximum.accumulate(rows * changes(groups))
    if not mean:
        return ranks
    tied = np.cumsum(changes(groups) | changes(counts)) - 1
    return (np.bincount(tied, ranks) / np.bincount(tied))[tied]
