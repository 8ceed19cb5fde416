"""A query's hits, counted by group and by form."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.counting.bins import grouping_field
from ordcorpus.analyses.counting.forms import check_form, forms
from ordcorpus.analyses.counting.groups import Groups, distinct
from ordcorpus.index.regions import Regions
from ordcorpus.search.match.nfa import Spans
from ordcorpus.search.matches import Matches
from ordcorpus.search.membership import values_of
from ordcorpus.search.subcorpus import Scope
from ordcorpus.util.arrays import (
    NO_INTS,
    Ints,
    as_arrow,
    as_numpy,
    changes,
    edges_of,
    encode,
    flat,
    gather,
    strings,
    take,
)
from ordcorpus.util.tally import Packing, Tally, merged, stable_order, tally

_THREE_KEYS = Packing(2**63, 3)


class HitCounts(NamedTuple):
    """A row for each item in each group, in the order of both."""

    groups: Ints
    items: Ints
    frequencies: Ints
    documents: Ints

    def only(self, rows: Ints) -> "HitCounts":
        return HitCounts(*(column[rows] for column in self))

    def ranking(self, least: int) -> Ints:
        rows = np.flatnonzero(self.frequencies >= least)
        most = int(self.frequencies.max(initial=0))
        # Ten million groups times 45 billion tokens are still far from 2**63.
        return rows[stable_order((self.groups[rows] + 1) * (most + 1) - self.frequencies[rows])]


class _Share(NamedTuple):
    counts: Tally
    """By group, by form, and then by document or by what is counted: hits 0, documents 1."""
    forms: pa.Array
    """In order."""


def count_hits(
    hits: Matches,
    by: str | None,
    per: str | None,
    cut: Callable[[HitCounts], tuple[HitCounts, Any]] = lambda counts: (counts, None),
) -> tuple[Groups, HitCounts, pa.Array, Any]:
    """The groups, the hits counted by group and form, and the forms in order.

    `cut` drops rows before they leave the workers, and what else it gives comes last.
    """
    groups = groups_of_hits(hits, by, per)

    def partial(scope: Scope, spans: Spans) -> _Share:
        share = _in_documents(hits, scope, spans, groups, by)
        return _Share(with_documents(summed(share.counts), _THREE_KEYS), share.forms)

    def finish(whole: _Share) -> tuple[HitCounts, pa.Array, Any]:
        counts, rest = cut(counts_of(whole.counts, _THREE_KEYS))
        left, numbers = np.unique(counts.items, return_inverse=True)
        return counts._replace(items=numbers), take(whole.forms, left), rest

    counts, items, rest = hits.fold(partial, _merged, finish)
    return groups, counts, items, rest


def hits_in_documents(
    hits: Matches, by: str | None, per: str | None
) -> tuple[Groups, Tally, pa.Array]:
    """As `count_hits`, tallied by group, form and the document's row in the catalogue."""
    groups = groups_of_hits(hits, by, per)
    whole = hits.fold(lambda scope, spans: _in_documents(hits, scope, spans, groups, by), _merged)
    return groups, whole.counts, whole.forms


def summed(in_documents: Tally) -> HitCounts:
    group, item, _ = in_documents.keys
    firsts = np.flatnonzero(changes(group) | changes(item))
    edges = np.append(firsts, len(group))
    frequencies = np.diff(edges_of(in_documents.counts)[edges])
    return HitCounts(group[firsts], item[firsts], frequencies, np.diff(edges))


def with_documents(by_form: HitCounts, packing: Packing) -> Tally:
    """Two rows for each one, so that a merge adds up the documents as it does the frequencies."""
    columns = [
        by_form.groups.repeat(2),
        by_form.items.repeat(2),
        np.tile([0, 1], len(by_form.items)),
    ]
    counts = np.column_stack([by_form.frequencies, by_form.documents]).ravel()
    return Tally(packing.pack(columns), counts, NO_INTS)


def counts_of(paired: Tally, packing: Packing) -> HitCounts:
    """The reverse of `with_documents`."""
    groups, items, _ = packing.unpack(paired[::2].keys)
    return HitCounts(groups, items, paired.counts[::2], paired.counts[1::2])


def groups_of_hits(hits: Matches, by: str | None, per: str | None) -> Groups:
    if by:
        check_form(hits.subcorpus.index, by)
    if hits.is_plain and per == "document":
        return hits.subcorpus.kept((Groups, per), lambda: Groups(hits.subcorpus, per))
    if hits.is_plain or per is None:
        return Groups(hits.subcorpus, per)
    values = hits.fold(lambda scope, _: values_of_hits(hits, scope, per)[1].unique(), distinct)
    return Groups(hits.subcorpus, per, also=[values])


def _in_documents(
    hits: Matches, scope: Scope, spans: Spans, groups: Groups, by: str | None
) -> _Share:
    if not len(spans.starts):
        return _merged([])
    rows, group = memberships(hits, scope, groups)
    items, form = distinct_forms(hits, scope, by)
    columns = [group, form[rows], hits.documents(scope)[rows]]
    # Neighbouring hits are mostly alike, and a run of them is sorted as one.
    firsts = np.flatnonzero(changes(columns[0]) | changes(columns[1]) | changes(columns[2]))
    counts = tally([column[firsts] for column in columns], np.diff(firsts, append=len(rows)))
    return _Share(counts, items)


def memberships(hits: Matches, scope: Scope, groups: Groups) -> tuple[Ints, Ints]:
    """Each hit's row, once for each group that counts it, and those groups."""
    if not hits.is_plain:
        rows, values = values_of_hits(hits, scope, groups.per)
        rows, numbers = tally([rows, groups.numbers(values)]).keys
        return rows, numbers
    starts = hits.spans(scope).starts
    if groups.per is None:
        return np.arange(len(starts)), np.zeros(len(starts), np.int64)
    cells = groups.cells(scope)
    inside = Regions(*(starts.searchsorted(e) for e in (cells.regions.starts, cells.regions.ends)))
    return inside.positions(), np.repeat(cells.groups, inside.lengths)


def distinct_forms(hits: Matches, scope: Scope, by: str | None) -> tuple[pa.Array, Ints]:
    """The distinct forms in order, and each hit's number among them."""
    stretches, index = hits.stretches(scope), hits.subcorpus.index
    if by is None:
        return strings([""]), np.zeros(len(stretches), np.int64)
    if hits.is_plain and by in index.attributes and (stretches.ends - stretches.starts == 1).all():
        ids = gather(scope.segment.ids(by), scope.segment.stream.take(stretches.starts))
        type_ids, numbers = encode(as_arrow(ids))
        return _in_order(take(index.vocabulary(by).values, type_ids), numbers)
    return _in_order(*encode(forms(hits.subcorpus, stretches, by)))


def _in_order(items: pa.Array, numbers: Ints) -> tuple[pa.Array, Ints]:
    order = as_numpy(pc.sort_indices(items))
    return take(items, order), np.argsort(order)[numbers]


def _merged(shares: list[_Share]) -> _Share:
    every = flat(pa.chunked_array([share.forms for share in shares], "string"))
    items, numbers = _in_order(*encode(every))
    renumbered = [_THREE_KEYS.nothing()]
    for (counts, _), first in zip(shares, edges_of([len(s.forms) for s in shares]), strict=False):
        group, form, last = counts.keys
        renumbered.append(replace(counts, keys=[group, numbers[first + form], last]))
    return _Share(merged(_THREE_KEYS, renumbered), items)


def values_of_hits(hits: Matches, scope: Scope, per: str | None) -> tuple[Ints, pa.Array]:
    """Each hit's values of a field. It is in every group whose --where would find it."""
    subcorpus, stretches = hits.subcorpus, hits.stretches(scope)
    if per is None:
        return np.arange(len(stretches)), pa.nulls(len(stretches), "string")
    field = grouping_field(subcorpus.index, per)
    return values_of(subcorpus.index, stretches, field, subcorpus.speakers)
