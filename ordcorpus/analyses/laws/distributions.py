"""The tables that are made of counts by group."""

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.counting.grouped_tokens import GroupedTokens
from ordcorpus.analyses.counting.word_counts import ranks_in_groups
from ordcorpus.stats.lexical.lengths import length_parameters, means_by_group, ratio
from ordcorpus.util.arrays import Ints, changes, edges_of, ranges
from ordcorpus.util.tally import Tally, tally


def filled_in(groups: Ints, values: Ints, counts: Ints) -> tuple[Ints, Ints, Ints]:
    """For each group, every value from 1 (or 0) to its greatest, with the empty classes."""
    first = int(values.min(initial=1))
    sizes = np.zeros(groups.max(initial=0) + 1, np.int64)
    np.maximum.at(sizes, groups, values - first + 1)
    edges, owners = edges_of(sizes), np.repeat(np.arange(len(sizes)), sizes)
    filled = np.bincount(edges[groups] + values - first, counts, edges[-1]).astype(np.int64)
    return owners, ranges(np.full(len(sizes), first), sizes), filled


def length_table(texts: GroupedTokens, groups: Ints, lengths: Ints, counts: Ints) -> pa.Table:
    groups, lengths, counts = filled_in(groups, lengths, counts)
    shares = ratio(counts, np.bincount(groups, counts)[groups])
    return texts.table(groups, {"length": lengths, "frequency": counts, "share": shares})


def length_summaries(texts: GroupedTokens, counts: Tally, noun: str) -> dict[str, pa.Table]:
    """Parameters by group and by text, and their means, from counts by group, document, length."""
    groups, documents, lengths = counts.keys
    firsts = changes(groups) | changes(documents)
    numbers, owners = np.cumsum(firsts) - 1, groups[firsts]
    filled, size = np.unique(groups), len(texts.groups)
    pooled = length_parameters(lengths, counts.counts, groups, size)
    apart = length_parameters(lengths, counts.counts, numbers, len(owners))

    def total(rows: Ints) -> Ints:
        return np.bincount(rows, counts.counts).astype(np.int64)

    whole = {noun: total(groups)[filled]} | {
        name: values[filled] for name, values in pooled.items()
    }
    means = {name: means_by_group(values, owners)[filled] for name, values in apart.items()}
    return {
        "summary": texts.table(filled, whole),
        "texts": texts.table(
            owners, texts.named(documents[firsts]) | {noun: total(numbers)} | apart
        ),
        "means": texts.table(filled, {"texts": np.bincount(owners)[filled]} | means),
    }


class Ranked:
    """Items by group and falling frequency. Ties are in the order of the items' numbers."""

    def __init__(self, groups: Ints, items: Ints, counts: Ints) -> None:
        summed = tally([groups, items], counts)
        order = np.lexsort((-summed.counts, summed.keys[0]))
        self.groups, self.items = (key[order] for key in summed.keys)
        self.counts = summed.counts[order]
        self.ranks = ranks_in_groups(self.groups, self.counts, False)
        self.totals = np.bincount(self.groups, self.counts).astype(np.int64)
        self.shares = ratio(self.counts, self.totals[self.groups])
        self.filled = np.flatnonzero(self.totals)

    def table(self, texts: GroupedTokens, heading: str, names: pa.Array) -> pa.Table:
        columns = {"rank": self.ranks, "frequency": self.counts, heading: names.take(self.items)}
        return texts.table(self.groups, columns | {"share": self.shares})

    def sizes(self) -> dict[str, Ints]:
        """For each group that has any: its tokens, types and hapaxes."""
        return {
            "tokens": self.totals[self.filled],
            "types": np.bincount(self.groups)[self.filled],
            "hapaxes": np.bincount(self.groups, self.counts == 1)[self.filled].astype(np.int64),
        }
