"""How often words and hits occur."""

from typing import Annotated, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.definition import AllTokens, By, Help, Limit, MinFrequency, Per, analysis
from ordcorpus.analyses.groups import Groups, per_million
from ordcorpus.analyses.items import NOT_COUNTED, Items, spelled
from ordcorpus.index.regions import Regions
from ordcorpus.model.arrays import NO_INTS, Ints, as_numpy, changes, encode, flat, gather
from ordcorpus.results.result import Chart, Result
from ordcorpus.search.matcher import Spans
from ordcorpus.search.matches import Matches
from ordcorpus.search.selection import Scope, Selection
from ordcorpus.stats.tally import Packing, Tally, group_numbers, merged, tally


@analysis
def freq(
    selection: Selection,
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
    """List words by frequency, with the number of documents that hold each."""
    items, groups = Items(selection, by, all_tokens=all_tokens), Groups(selection, per)
    packing = Packing(max(items.size, len(groups)), 2)

    def partial(scope: Scope) -> tuple[Tally, Tally]:
        cells = groups.cells[scope]
        codes = gather(items.codes(scope.segment), scope.segment.entries_in(cells.regions))
        return _spread(packing, codes, cells.groups, cells.documents, cells.regions.lengths)

    shares = list(selection.map(partial))
    found, spread = (merged(packing, [share[i] for share in shares]) for i in (0, 1))
    group, codes = packing.unpack(found.keys)
    sizes = np.bincount(group, found.counts * (codes != NOT_COUNTED), len(groups)).astype(np.int64)
    rows = np.flatnonzero((codes != NOT_COUNTED) & (found.counts >= min_frequency))
    rows = rows[np.lexsort((-found.counts[rows], group[rows]))]
    ranks = _ranks(group[rows], found.counts[rows], ties == "mean")
    if top is not None:
        kept = _ranks(group[rows], found.counts[rows], False) <= top
        rows, ranks = rows[kept], ranks[kept]
    available, rows = len(rows), rows[:limit]
    columns = {
        "rank": ranks[:limit],
        "item": items.values(codes[rows]),
        "frequency": found.counts[rows],
        "per_million": per_million(found.counts[rows], sizes[group[rows]]),
        "documents": spread.counts[rows],
    }
    grouping = groups.column(group[rows], list(columns))
    return Result(
        pa.table(columns | grouping),
        provenance={"counted": int(sizes.sum())},
        notes=items.notes(),
        available=available,
        chart=Chart((*grouping, "item"), "frequency", "frequency"),
    )


@analysis
def count(
    hits: Matches,
    *,
    by: Annotated[
        str | None, Help("Count apart each form that the hits take in this attribute.")
    ] = None,
    per: Per = None,
    min_frequency: Annotated[int, Help("With by: leave out forms rarer than this.")] = 1,
) -> Result:
    """Count a query's hits, per million words, and the documents that hold them."""
    selection = hits.selection
    groups = Groups(selection, per)
    if by:
        selection.index.vocabulary(by)

    def partial(scope: Scope, spans: Spans) -> tuple[Ints, Ints, Ints, pa.Array]:
        """Runs of hits that are alike: their group, document, number and form."""
        cells = groups.cells[scope]
        firsts, lasts = (
            np.searchsorted(spans.starts, e) for e in (cells.regions.starts, cells.regions.ends)
        )
        if by is None:
            filled = lasts > firsts
            return (
                cells.groups[filled],
                cells.documents[filled],
                (lasts - firsts)[filled],
                pa.array([""] * filled.sum(), "string"),
            )
        rows = Regions(firsts, lasts).positions()
        forms = spelled(selection, scope.segment, Regions(*spans)[rows], by)
        each = lasts - firsts
        return (
            np.repeat(cells.groups, each),
            np.repeat(cells.documents, each),
            np.ones(len(rows), np.int64),
            forms,
        )

    shares = list(hits.map(partial))
    group, documents, numbers = (
        np.concatenate([NO_INTS, *(s[i] for s in shares)]) for i in range(3)
    )
    forms, form = encode(flat(pa.chunked_array([share[3] for share in shares], "string")))
    order = as_numpy(pc.sort_indices(forms))
    in_documents = tally([group, np.argsort(order)[form], documents], numbers)
    found = tally(in_documents.keys[:2], in_documents.counts)
    spread = tally(in_documents.keys[:2])
    if by is None:
        # A group without hits is a finding too.
        group = np.arange(len(groups))
        keys = [group, np.zeros(len(groups), np.int64)]
        counts, document_counts, named = found.counts_of(keys), spread.counts_of(keys), {}
    else:
        rows = np.flatnonzero(found.counts >= min_frequency)
        rows = rows[np.lexsort((-found.counts[rows], found.keys[0][rows]))]
        group, counts, document_counts = (
            found.keys[0][rows],
            found.counts[rows],
            spread.counts[rows],
        )
        named = {"item": forms.take(order[found.keys[1][rows]])}
    columns = {
        "hits": counts,
        "per_million": per_million(counts, groups.words()[group]),
        "documents": document_counts,
        **named,
    }
    grouping = groups.column(group, list(columns))
    labels = (*grouping, *named)
    chart = Chart(labels, "per_million", "hits per million words") if labels else None
    return Result(pa.table(columns | grouping), chart=chart)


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
