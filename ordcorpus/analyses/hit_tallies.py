"""A query's hits, counted by group and by form."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.bins import grouping_field
from ordcorpus.analyses.forms import check_form, forms
from ordcorpus.analyses.groups import Groups
from ordcorpus.index.regions import Regions
from ordcorpus.model.arrays import NO_INTS, Ints, as_numpy, encode, flat
from ordcorpus.search.matcher import Spans
from ordcorpus.search.matches import Matches
from ordcorpus.search.membership import catalogue_speakers, values_of
from ordcorpus.search.selection import Scope
from ordcorpus.stats.tally import Tally, tally


class Counts(NamedTuple):
    """A row for each item in each group, in the order of both."""

    groups: Ints
    items: Ints
    frequencies: Ints
    documents: Ints

    def ranking(self, least: int) -> Ints:
        rows = np.flatnonzero(self.frequencies >= least)
        return rows[np.lexsort((-self.frequencies[rows], self.groups[rows]))]


def count_hits(hits: Matches, by: str | None, per: str | None) -> tuple[Groups, Counts, pa.Array]:
    """The groups, the hits counted by group and form, and the forms in order."""
    groups, found, items = hits_in_documents(hits, by, per)
    return groups, summed(found), items


def summed(in_documents: Tally) -> Counts:
    found, spread = (tally(in_documents.keys[:2], counts) for counts in (in_documents.counts, None))
    return Counts(found.keys[0], found.keys[1], found.counts, spread.counts)


def hits_in_documents(
    hits: Matches, by: str | None, per: str | None
) -> tuple[Groups, Tally, pa.Array]:
    """As `count_hits`, tallied by group, form and the document's row in the catalogue."""
    selection = hits.selection
    if by:
        check_form(selection.index, by)
    direct = {s: _own_values(hits, s, per) for s in ([] if hits.is_plain else selection.scopes)}
    groups = Groups(selection, per, also=[values for _, values in direct.values()])

    def partial(scope: Scope, spans: Spans) -> tuple[Ints, Ints, Ints, pa.Array]:
        """Runs of hits that are alike: their group, document, number and form."""
        if direct:
            rows, values = direct[scope]
            rows, group = tally([rows, groups.numbers(values)]).keys
        else:
            cells = groups.cells[scope]
            edges = (cells.regions.starts, cells.regions.ends)
            inside = Regions(*(np.searchsorted(spans.starts, edge) for edge in edges))
            if by is None:
                filled = inside.lengths > 0
                numbers = inside.lengths[filled]
                return cells.groups[filled], cells.documents[filled], numbers, _blank(len(numbers))
            rows, group = inside.positions(), np.repeat(cells.groups, inside.lengths)
        form = forms(selection, hits.stretches(scope), by).take(rows) if by else _blank(len(rows))
        return group, hits.documents(scope)[rows], np.ones(len(rows), np.int64), form

    shares = list(hits.map(partial))
    group, documents, numbers = (
        np.concatenate([NO_INTS, *(s[i] for s in shares)]) for i in range(3)
    )
    items, form = encode(flat(pa.chunked_array([share[3] for share in shares], "string")))
    order = as_numpy(pc.sort_indices(items))
    return groups, tally([group, np.argsort(order)[form], documents], numbers), items.take(order)


def _blank(rows: int) -> pa.Array:
    return pa.repeat("", rows)


def _own_values(hits: Matches, scope: Scope, per: str | None) -> tuple[Ints, pa.Array]:
    """Each hit's values of a field. It is in every group whose --where would find it."""
    selection, found = hits.selection, hits.stretches(scope)
    if per is None:
        return np.arange(len(found)), pa.nulls(len(found), "string")
    field = grouping_field(selection.index, per)
    rows, values = values_of(selection.index, found, field)
    if field.level != "speaker" or selection.speakers is None:
        return rows, values
    kept = np.append(selection.speakers, False)[catalogue_speakers(selection.index, found)[1]]
    return rows[kept], values.filter(kept)
