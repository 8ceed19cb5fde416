"""How often words and hits occur."""

from typing import Annotated, Literal

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.definition import AllTokens, By, Help, Limit, MinFrequency, Per, analysis
from ordcorpus.analyses.groups import Groups, per_million
from ordcorpus.analyses.hit_tallies import Counts, count_hits
from ordcorpus.analyses.items import NOT_COUNTED, Items
from ordcorpus.model.arrays import NO_INTS, Ints, changes, gather
from ordcorpus.results.result import Chart, Result
from ordcorpus.search.matches import Matches
from ordcorpus.search.selection import Scope, Selection
from ordcorpus.stats.tally import Packing, Tally, group_numbers, merged, tally


@analysis
def freq(
    subject: Selection | Matches,
    *,
    by: By = "lc",
    per: Per = None,
    top: Annotated[int | None, Help("With per: give only this many rows of each group.")] = None,
    ties: Annotated[
        Literal["in_order", "mean"], Help("Rank equal frequencies in order, or by their mean rank.")
    ] = "in_order",
    min_frequency: MinFrequency = 1,
    all_tokens: AllTokens = False,
    limit: Limit = None,
) -> Result:
    """List words, or a query's hits, by frequency, with the number of documents that hold each.

    Hits may also be counted by the labels of a tier.
    """
    notes: tuple[str, ...]
    if isinstance(subject, Matches):
        groups, found, forms = count_hits(subject, by, per)
        sizes, spell, notes = groups.words(), forms.take, ()
    else:
        items, groups = Items(subject, by, all_tokens=all_tokens), Groups(subject, per)
        found, spell, notes = _count_words(items, groups), items.values, items.notes()
        sizes = np.bincount(found.groups, found.frequencies, len(groups)).astype(np.int64)
    rows = found.ranking(min_frequency)
    ranks = _ranks(found.groups[rows], found.frequencies[rows], ties == "mean")
    if top is not None:
        kept = _ranks(found.groups[rows], found.frequencies[rows], False) <= top
        rows, ranks = rows[kept], ranks[kept]
    group, item, frequencies, documents = (column[rows[:limit]] for column in found)
    columns = {
        "rank": ranks[:limit],
        "item": spell(item),
        "frequency": frequencies,
        "per_million": per_million(frequencies, sizes[group]),
        "documents": documents,
    }
    grouping = groups.column(group, list(columns))
    return Result(
        pa.table(columns | grouping),
        provenance={"counted": int(sizes.sum())},
        notes=notes,
        available=len(rows),
        chart=Chart((*grouping, "item"), "frequency", "frequency"),
    )


def _count_words(items: Items, groups: Groups) -> Counts:
    packing = Packing(max(items.size, len(groups)), 2)

    def partial(scope: Scope) -> tuple[Tally, Tally]:
        cells = groups.cells[scope]
        codes = gather(items.codes(scope.segment), scope.segment.entries_in(cells.regions))
        return _spread(packing, codes, cells.groups, cells.documents, cells.regions.lengths)

    shares = list(items.selection.map(partial))
    found, spread = (merged(packing, [share[i] for share in shares]) for i in (0, 1))
    group, codes = packing.unpack(found.keys)
    kept = codes != NOT_COUNTED
    return Counts(group[kept], codes[kept], found.counts[kept], spread.counts[kept])


def _spread(
    packing: Packing, codes: Ints, groups: Ints, documents: Ints, lengths: Ints
) -> tuple[Tally, Tally]:
    """For each (group, code) in some regions' tokens: its tokens, and its documents."""
    cell_of_region = group_numbers([groups, documents])
    group_of_cell = np.zeros(len(groups), np.int64)
    group_of_cell[cell_of_region] = groups
    in_cells = tally(
        Packing(2**31, 2).pack([codes, np.repeat(cell_of_region.astype(np.int32), lengths)])
    )
    cell_codes, cells = Packing(2**31, 2).unpack(in_cells.keys)
    # Cells are numbered by group, so those of one code and group are next to each other.
    cell_groups = group_of_cell[cells]
    firsts = np.flatnonzero(changes(cell_codes) | changes(cell_groups))
    pairs = packing.pack([cell_groups[firsts], cell_codes[firsts]])
    tokens = np.add.reduceat(in_cells.counts, firsts) if len(firsts) else NO_INTS
    return tally(pairs, tokens), tally(pairs, np.diff(firsts, append=len(cells)))


def _ranks(groups: Ints, counts: Ints, mean: bool) -> np.ndarray:
    """Ranks within groups, for rows in order of group and falling count."""
    rows = np.arange(len(groups))
    ranks = rows + 1 - np.maximum.accumulate(rows * changes(groups))
    if not mean:
        return ranks
    tied = np.cumsum(changes(groups) | changes(counts)) - 1
    return (np.bincount(tied, ranks) / np.bincount(tied))[tied]
