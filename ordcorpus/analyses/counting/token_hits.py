"""The tokens behind a row that counts words by a property, such as a length or a letter."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from ordcorpus.analyses.counting.grouped_tokens import GroupedRegions, GroupedTokens, end_to_end
from ordcorpus.analyses.counting.listed_hits import (
    are_among,
    as_hits,
    by_scope,
    token_ranges,
    tokens_at,
)
from ordcorpus.analyses.framework.drilldown import RowKey
from ordcorpus.search.matches import Matches
from ordcorpus.search.spans.stretches import Stretches
from ordcorpus.search.subcorpus import Scope
from ordcorpus.util.arrays import Ints, Mask, as_mask, edges_of, scalar
from ordcorpus.util.tally import group_numbers


def are_in_group(texts: GroupedTokens, row: RowKey) -> Mask:
    """For each group, whether it is the row's. Without `per`, the only one is."""
    return are_among(texts.groups.labels, [row.label("group")])


def are_of_row(texts: GroupedTokens, row: RowKey, groups: Ints, documents: Ints) -> Mask:
    """Which things lie in the row's group and document, as far as it names them."""
    fits = are_in_group(texts, row)[groups]
    if "document" in row and texts.groups.heading != "document":
        names = texts.index.catalogue.documents["name"]
        fits &= as_mask(pc.equal(names, scalar(row.text("document"))))[documents]
    return fits


def piece_of_row(texts: GroupedTokens, row: RowKey, scope: Scope) -> GroupedRegions:
    piece = texts.in_scope(scope)
    return piece[are_of_row(texts, row, piece.groups, piece.documents)]


def tokens_counted(
    texts: GroupedTokens, row: RowKey, name: str, times: Callable[[GroupedRegions], Ints | Mask]
) -> Matches:
    """Each token of the row's group, as many `times` as the row counts it."""

    def find(scope: Scope) -> Stretches:
        piece = piece_of_row(texts, row, scope)
        positions = np.repeat(piece.regions.positions(), times(piece))
        return token_ranges(scope, positions, positions + 1)

    return as_hits(texts.subcorpus, name, find)


def as_types(hits: Matches) -> Matches:
    return replace(hits, notes=(*hits.notes, "Each type is shown once, by its first token."))


def first_tokens(
    texts: GroupedTokens,
    row: RowKey,
    name: str,
    types: Callable[[GroupedRegions], tuple[Mask, list[Ints]]],
) -> Matches:
    """For a row that counts types, the first token of each, by document name and position.

    `types` tells which tokens may stand for one, and gives the columns that tell types apart.
    """

    def firsts(keys: list[Ints]) -> Ints:
        return np.unique(group_numbers(keys), return_index=True)[1]

    def partial(scope: Scope) -> list[Ints]:
        piece = piece_of_row(texts, row, scope)
        fits, keys = types(piece)
        columns = [piece.regions.positions(), piece.spread(piece.documents), *keys]
        columns = [column[fits].astype(np.int64) for column in columns]
        rows = firsts(columns[2:])
        return [column[rows] for column in columns]

    shares, scopes = list(texts.subcorpus.map(partial)), texts.subcorpus.scopes
    found: dict[Scope, Ints] = {}
    if shares:
        _, documents, *keys = map(end_to_end, zip(*shares, strict=True))
        order = np.argsort(documents, kind="stable")
        rows = np.sort(order[firsts([key[order] for key in keys])])
        own = by_scope(scopes, edges_of([len(share[0]) for share in shares]), rows)
        found = {scope: share[0][own[scope]] for scope, share in zip(scopes, shares, strict=True)}
    return as_types(tokens_at(texts.subcorpus, name, found))
