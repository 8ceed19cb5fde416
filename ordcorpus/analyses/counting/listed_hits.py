"""The tokens or hits that a list counts under one item, or in one group.

A query could not say this, since an item may hold any sign, so the lists' own codes are used.
"""

from collections.abc import Callable, Collection, Mapping, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.counting.forms import check_form
from ordcorpus.analyses.counting.hit_tallies import distinct_forms, groups_of_hits, memberships
from ordcorpus.analyses.counting.items import NOT_COUNTED, Items
from ordcorpus.analyses.framework.drilldown import Options, RowKey
from ordcorpus.index.segment import Segment
from ordcorpus.search.matches import HitCache, Matches
from ordcorpus.search.spans.stretches import Stretches, TokenRanges
from ordcorpus.search.subcorpus import Scope, Subcorpus
from ordcorpus.util.arrays import NO_INTS, Ints, Mask, as_mask


def describe_item(row: RowKey, options: Options) -> str:
    by, item = options.get("by") or "lc", row.text("item") or row.text("keyword")
    return f"{'the word' if by == 'lc' else by} “{item}”{describe_group(row, options)}"


def describe_group(row: RowKey, options: Options) -> str:
    per = options.get("per")
    return f", {per} {row.text('group') or 'unknown'}" if per else ""


def token_ranges(scope: Scope, starts: Ints, ends: Ints) -> Stretches:
    return TokenRanges(scope.segment, starts=starts, ends=ends).in_order()


def as_hits(
    subcorpus: Subcorpus, name: str, find: Callable[[Scope], Stretches], *, is_plain: bool = True
) -> Matches:
    """Hits that no query found. Plain ones are runs of tokens, each within a selected turn."""
    cache = HitCache(find, subcorpus.resources.memory, lambda: 0)
    return Matches(subcorpus, name, cache, is_plain=is_plain)


def by_scope(scopes: Sequence[Scope], edges: Ints, rows: Ints) -> dict[Scope, Ints]:
    """Each scope's own rows, given sorted rows of all the scopes' tables laid end to end."""
    cuts = rows.searchsorted(edges)
    return {scope: rows[cuts[n] : cuts[n + 1]] - edges[n] for n, scope in enumerate(scopes)}


def tokens_at(subcorpus: Subcorpus, name: str, found: Mapping[Scope, Ints]) -> Matches:
    return as_hits(subcorpus, name, lambda at: token_ranges(at, found[at], found[at] + 1))


def positions_of(
    items: Items, values: Collection[str], scope: Scope, among: Mask | bool = True
) -> Ints:
    """Where the selected tokens are that count under any of these values, `among` some types."""
    numbers = [n for n in map(items.vocabulary.find, values) if n is not None]
    codes = np.setdiff1d(items.vocabulary.ranks[numbers], NOT_COUNTED)
    positions = scope.segment.positions(np.isin(items.codes(scope.segment), codes) & among)
    return positions[scope.turns.hold(positions, positions + 1)]


def tokens_of(
    items: Items, *values: str, among: Callable[[Segment], Mask | bool] = lambda _: True
) -> Matches:
    """The tokens that a word list counts under these values, `among` some types of each segment."""

    def find(scope: Scope) -> Stretches:
        positions = positions_of(items, values, scope, among(scope.segment))
        return token_ranges(scope, positions, positions + 1)

    return as_hits(items.subcorpus, f"{items.by} {'|'.join(values)}", find)


def in_form(hits: Matches, by: str, form: str) -> Matches:
    def rows(scope: Scope) -> Ints:
        if not len(hits.stretches(scope)):
            return NO_INTS
        forms, numbers = distinct_forms(hits, scope, by)
        return np.flatnonzero(as_mask(pc.equal(forms, form))[numbers])

    check_form(hits.subcorpus.index, by)
    return hits.only(rows)


def labels_as_text(labels: pa.Array) -> list[str | None]:
    return [None if label is None else str(label) for label in labels.to_pylist()]


def are_among(labels: pa.Array, wanted: Collection[str | None]) -> Mask:
    return np.array([label in wanted for label in labels_as_text(labels)], bool)


def in_groups(hits: Matches, per: str, labels: Collection[str | None]) -> Matches:
    """The hits in the groups of these labels. One that is in two of them is given twice."""
    groups = groups_of_hits(hits, None, per)
    is_wanted = are_among(groups.labels, set(labels))

    def rows(scope: Scope) -> Ints:
        if not len(hits.stretches(scope)):
            return NO_INTS
        members, numbers = memberships(hits, scope, groups)
        return np.sort(members[is_wanted[numbers]])

    return hits.only(rows)
