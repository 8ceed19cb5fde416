"""A segment's dependency trees: each token's head, and each head's dependents."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ordcorpus.model.batch import NO_HEAD, Batch
from ordcorpus.util.arrays import Ints, Mask, edges_of, ranges
from ordcorpus.util.tally import stable_order

ROOT, UNPARSED = -1, -2


class Parse(NamedTuple):
    heads: Ints
    """The position of each token's head, or `ROOT`, or `UNPARSED`."""
    dependents: Ints
    """The tokens that have a head, in order of their heads and then of their own positions."""
    dependent_edges: Ints
    """Where each token's dependents start among those."""

    def are_parsed(self, positions: Ints) -> Mask:
        return self.heads.take(positions) != UNPARSED

    def dependents_of(self, positions: Ints) -> tuple[Ints, Ints]:
        """For each dependent of some tokens: which of them is its head, and its own position."""
        firsts = self.dependent_edges.take(positions)
        counts = self.dependent_edges[1:].take(positions) - firsts
        rows = np.repeat(np.arange(len(positions)), counts)
        return rows, self.dependents.take(ranges(firsts, counts)).astype(np.int64)

    def heads_of(self, positions: Ints) -> tuple[Ints, Ints]:
        """Which of some tokens have a head, and its position."""
        heads = self.heads.take(positions).astype(np.int64)
        rows = np.flatnonzero((heads >= 0) & (heads != positions))
        return rows, heads.take(rows)

    def descendants_of(self, positions: Ints) -> Iterator[tuple[Ints, Ints]]:
        """As `dependents_of`, for one generation after another."""
        rows, tokens = self.dependents_of(positions)
        while len(rows):
            yield rows, tokens
            parents, tokens = self.dependents_of(tokens)
            rows = rows.take(parents)
            # A faulty parse may have a cycle, and going down enters one only if it began there.
            is_new = tokens != positions.take(rows)
            rows, tokens = rows[is_new], tokens[is_new]


def parse_of(batch: Batch) -> Parse | None:
    """None, if no sentence has a parse."""
    column = batch.detail("sentences")["heads"]
    if column.null_count == len(column):
        return None
    numbers, edges = batch.head_numbers(), batch.sentence_edges
    heads = numbers + np.repeat((edges[:-1] - 1).astype(np.int32), np.diff(edges))
    heads[numbers == 0], heads[numbers == NO_HEAD] = ROOT, UNPARSED
    dependents = np.flatnonzero((heads >= 0) & (heads != np.arange(len(heads), dtype=np.int32)))
    their_heads = heads.take(dependents)
    return Parse(
        heads,
        dependents.take(stable_order(their_heads)).astype(np.int32),
        edges_of(np.bincount(their_heads, minlength=len(heads))).astype(np.int32),
    )
