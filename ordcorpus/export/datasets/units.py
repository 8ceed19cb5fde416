"""The stretches that a dataset is made of, and their way out in pieces of bounded size."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.counting.forms import tiers_named
from ordcorpus.export.anonymise.naming import NamePolicy
from ordcorpus.export.datasets.utterances import Speech
from ordcorpus.index.regions import Regions
from ordcorpus.search.fields import document_rows
from ordcorpus.search.matches import Matches
from ordcorpus.search.membership import belonging, touched
from ordcorpus.search.spans.stretches import Annotations, Stretches, TokenRanges
from ordcorpus.search.spans.ties import tied
from ordcorpus.search.subcorpus import Scope, Subcorpus
from ordcorpus.util.arrays import (
    Ints,
    Mask,
    as_mask,
    as_numpy,
    changes,
    edges_of,
    ranges,
    sorted_unique,
    strings,
)
from ordcorpus.util.progress import stage

PIECE_TOKENS = 200_000
# What a row costs beyond its own tokens, in tokens: its id, its metadata, a hit's context.
_ROW_WEIGHT = 4


@dataclass(frozen=True)
class Piece:
    """Some of one segment's units, in the segment's order."""

    every: Stretches
    rows: Ints
    goes_on: bool = False
    """Whether it is only a part of its document."""

    @cached_property
    def stretches(self) -> Stretches:
        return self.every[self.rows]

    @property
    def regions(self) -> Regions:
        return Regions(self.stretches.starts, self.stretches.ends)

    def with_neighbours(self) -> Stretches:
        """The units with one before and after, from which a writer tells what is still open."""
        if not self.goes_on:
            return self.stretches
        first, end = max(self.rows[0] - 1, 0), min(self.rows[-1] + 2, len(self.every))
        return self.every[np.arange(first, end)]


PieceBuilder = Callable[[Piece], tuple[pa.Table, Ints]]
"""Gives a piece's rows, and the number of each row's document in the segment."""


class DatasetUnits:
    """`rows` and `tokens` count them for each of the catalogue's documents."""

    def __init__(self, naming: NamePolicy, by_segment: Sequence[Stretches]) -> None:
        self._naming = naming
        self.by_segment: list[Stretches] = []
        size = len(naming.documents)
        self.rows, self.tokens, self._firsts, self._holders = np.zeros((4, size), np.int64)
        self._ranks = np.argsort(naming.order)
        for units in filter(len, by_segment):
            # Columns fetched from a copy are dropped with it.
            copy = units[np.arange(len(units))]
            if (np.diff(copy.documents) < 0).any():
                units = units[np.argsort(copy.documents, kind="stable")]
            documents = document_rows(naming.index, units.segment)
            counts = np.bincount(copy.documents, minlength=len(documents))
            self.rows[documents], self._firsts[documents] = counts, edges_of(counts)[:-1]
            self.tokens[documents] = np.bincount(
                copy.documents, copy.ends - copy.starts, len(counts)
            )
            self._holders[documents] = len(self.by_segment)
            self.by_segment.append(units)

    def pieces(self, documents: Mask, *, whole: bool = False) -> Iterator[list[Piece]]:
        """Runs of documents in order of name, each as a piece for every segment that it touches.

        A large document takes several runs, unless documents must stay `whole`.
        """
        order = self._naming.order
        order = order[(documents & (self.rows > 0))[order]]
        weights = (self.tokens + _ROW_WEIGHT * self.rows)[order]
        large = weights > PIECE_TOKENS
        starts = changes(edges_of(weights)[:-1] // PIECE_TOKENS) | large | np.roll(large, 1)
        advance = stage("Exporting", int(self.rows[order].sum()))
        for first, run in zip(np.flatnonzero(starts), _cut(order, starts), strict=False):
            pieces = []
            for holder in np.unique(self._holders[run]):
                held = run[self._holders[run] == holder]
                held = held[np.argsort(self._firsts[held])]
                pieces.append(
                    Piece(self.by_segment[holder], ranges(self._firsts[held], self.rows[held]))
                )
            if whole or not large[first]:
                yield pieces
                advance(int(self.rows[run].sum()))
                continue
            [piece] = pieces
            parts = edges_of(piece.regions.lengths + _ROW_WEIGHT)[:-1] // PIECE_TOKENS
            for rows in _cut(piece.rows, changes(parts)):
                yield [Piece(piece.every, rows, goes_on=True)]
                advance(len(rows))

    def tables(
        self, documents: Mask, build: PieceBuilder, *, whole: bool = False
    ) -> Iterator[pa.Table]:
        """What `build` makes of the pieces, in order of document name."""
        for pieces in self.pieces(documents, whole=whole):
            tables, ranks = [], []
            for piece in pieces:
                table, owners = build(piece)
                rows = document_rows(self._naming.index, piece.every.segment)
                tables.append(table)
                ranks.append(self._ranks[rows][owners])
            table, keys = pa.concat_tables(tables), np.concatenate(ranks)
            is_in_order = (keys[1:] >= keys[:-1]).all()
            yield table if is_in_order else table.take(np.argsort(keys, kind="stable"))


def _cut(values: Ints, starts: Mask) -> list[Ints]:
    return np.split(values, np.flatnonzero(starts)[1:])


def find_units(subject: Subcorpus | Matches, unit: str, tier: str | None) -> list[Stretches]:
    """For each segment, the units of a subcorpus or those that lie at its hits.

    Tokens come as the sentences or hits that hold them, and documents as their utterances.
    `trees` are sentences kept whole.
    """
    subcorpus = subject.subcorpus if isinstance(subject, Matches) else subject
    index, by_segment = subcorpus.index, []
    tiers = index.tier_names if tier is None else tiers_named(index, tier)
    for scope in subcorpus.scopes:
        segment = scope.segment
        hits = subject.stretches(scope) if isinstance(subject, Matches) else None
        if hits is not None and unit == "hits":
            by_segment.append(hits)
        elif hits is not None and unit == "tokens":
            by_segment.append(hits[hits.have_own_tokens() & (hits.ends > hits.starts)])
        elif unit == "annotations":
            by_segment.append(_annotations(subcorpus, scope, tiers, hits))
        else:
            units: Stretches
            if unit in ("utterances", "documents") and segment.is_recording.any():
                units = Speech(index, segment).utterances(scope.regions)
            else:
                units = _sentences(scope, whole=unit == "trees")
            if hits is not None and unit == "documents":
                units = units[np.isin(units.documents, hits.documents)]
            elif hits is not None:
                units = units[
                    sorted_unique(touched(hits).overlaps(Regions(units.starts, units.ends))[2])
                ]
            by_segment.append(units)
    return by_segment


def _sentences(scope: Scope, *, whole: bool) -> TokenRanges:
    sentences = scope.sentences
    if whole and scope.regions is not None:
        every = scope.segment.sentences
        sentences = every[sorted_unique(every.last_started(sentences.starts))]
    return TokenRanges(scope.segment, starts=sentences.starts, ends=sentences.ends)


def _annotations(
    subcorpus: Subcorpus, scope: Scope, tiers: list[str], hits: Stretches | None
) -> Annotations:
    segment = scope.segment
    table = segment.table("annotations")
    named = as_mask(pc.is_in(segment.table("tiers")["name"], strings(tiers)))
    rows = np.flatnonzero(as_numpy(table["labelled"]).view(bool) & named[as_numpy(table["tier"])])
    rows = rows[belonging(Annotations(segment, annotations=rows), subcorpus, scope)]
    if hits is not None:
        rows = rows[sorted_unique(tied(hits, Annotations(segment, annotations=rows))[1])]
    return Annotations(segment, annotations=rows)
