"""Tallying the runs on one side of some hits."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ordcorpus.analyses.examples import example_keys
from ordcorpus.analyses.items import NOT_COUNTED
from ordcorpus.analyses.lexicography import Beside
from ordcorpus.analyses.run_finding import WORD_CLASSES, Request, find_runs
from ordcorpus.analyses.runs import Units
from ordcorpus.model.arrays import NO_INTS, Ints, changes, edges_of
from ordcorpus.search.fields import document_rows
from ordcorpus.search.matcher import Spans
from ordcorpus.search.matches import Matches, surroundings
from ordcorpus.search.selection import Scope
from ordcorpus.stats.tally import Packing, Tally, group_numbers, merged, tally


@dataclass(frozen=True)
class Counted:
    """The distinct runs of one length. A key has a run's codes and then, if asked, its group."""

    size: int
    runs: Tally
    packing: Packing
    chances: int
    """How many places could have held such a run."""

    def columns(self, rows: Ints) -> list[Ints]:
        return self.packing.unpack([key[rows] for key in self.runs.keys])[: self.size]

    @property
    def groups(self) -> Ints:
        if self.packing.width == self.size:
            return np.zeros(len(self.runs), np.int8)
        return self.packing.unpack(self.runs.keys)[-1]

    def at_least(self, frequency: int) -> "Counted":
        if frequency < 2:
            return self
        return replace(self, runs=self.runs[np.flatnonzero(self.runs.counts >= frequency)])


class _Share(NamedTuple):
    runs: Tally
    places: Tally | None
    """For each run, the sum of its places as its count, and the first as its example."""
    chances: int


def count_runs(hits: Matches, units: Units, request: Request) -> list[Counted]:
    base = units.size + len(WORD_CLASSES)
    # For its example's sake, a run is first counted by the forms of its outer word and of the hit.
    wording = 2 * request.examples

    def partial(scope: Scope, spans: Spans) -> list[_Share]:
        if not len(spans.starts):
            return []
        text, segment = units.text(scope), scope.segment
        floors, ceilings = surroundings(scope, spans, "sentence")
        starts, ends, floors, ceilings = map(text.at, (*spans, floors, ceilings))
        room = ceilings - ends if request.side == "right" else starts - floors
        nearest = ends if request.side == "right" else starts - 1
        beside = Beside(text.stream, nearest, np.minimum(room, request.window), request.side)
        examples = NO_INTS
        if request.examples:
            examples = example_keys(hits.selection, scope, spans, ceilings - floors)
        first, outer = (test(segment) if test else None for test in (request.first, request.outer))
        shares = []
        for found in find_runs(segment, text, beside, request):
            kept = np.logical_and.reduce([codes != NOT_COUNTED for codes in found.columns])
            chances = len(starts) if request.rules else int(np.count_nonzero(kept))
            last = len(found.columns) - 1 if request.side == "right" else 0
            if first is not None:
                kept &= first[text.stream[found.starts]]
            if outer is not None:
                tested = found.starts + last if found.content is None else found.content
                kept &= outer[text.stream[tested]]
            columns, places = [*found.columns, *[found.groups] * request.grouped], None
            if request.maximal:
                own, edges = found.starts[kept], text.at(segment.documents.starts)
                documents = np.searchsorted(edges, own, "right") - 1
                own |= document_rows(hits.selection.index, segment)[documents] << 32
                keys = Packing(base, len(columns)).pack([codes[kept] for codes in columns])
                places = tally(keys, own, own)
            if wording:
                worded = (found.starts + last, starts[found.hits])
                columns += [text.coded(text.stream.take(at, mode="clip")) for at in worded]
            keys = [np.compress(kept, key) for key in Packing(base, len(columns)).pack(columns)]
            runs = tally(keys, examples=examples[found.hits[kept]] if wording else NO_INTS)
            shares.append(_Share(runs, places, chances))
        return shares

    by_scope = [shares for shares in hits.map(partial) if shares]
    counted, places = [], []
    for size in request.sizes:
        shares = [own[size - 1] for own in by_scope]
        packing = Packing(base, size + request.grouped)
        worded = Packing(base, packing.width + wording)
        runs = merged(worded, [share.runs for share in shares])
        if wording:
            runs = over_wordings(runs, worded, packing)
        counted.append(Counted(size, runs, packing, sum(share.chances for share in shares)))
        places.append(merged(packing, [share.places for share in shares if share.places]))
    return _without_nested(counted, places) if request.maximal else counted


def over_wordings(found: Tally, worded: Packing, plain: Packing) -> Tally:
    """Drop the last columns of the keys. The example is that of the commonest wording."""
    if not len(found):
        return plain.nothing()
    keys = plain.pack(worded.unpack(found.keys)[: plain.width])
    firsts = np.flatnonzero(np.logical_or.reduce(list(map(changes, keys))))
    most = np.repeat(np.maximum.reduceat(found.counts, firsts), np.diff(firsts, append=len(found)))
    examples = np.where(found.counts == most, found.examples, np.iinfo(np.int64).max)
    return Tally(
        [key[firsts] for key in keys],
        np.add.reduceat(found.counts, firsts),
        np.minimum.reduceat(examples, firsts),
    )


def _without_nested(counted: list[Counted], places: list[Tally]) -> list[Counted]:
    """Drop each run that only occurs inside one longer run.

    The two then occur equally often and equally far apart, the first time at the same place.
    """
    counts = np.concatenate([NO_INTS, *(own.runs.counts for own in counted)])
    firsts = np.concatenate([NO_INTS, *(own.examples for own in places)])
    spreads = np.concatenate([NO_INTS, *(own.counts for own in places)]) - counts * firsts
    lengths = [len(own.runs) for own in counted]
    sizes = np.repeat([own.size for own in counted], lengths)
    kinds = group_numbers([counts << 32 | firsts >> 32, group_numbers([spreads])])
    starts = kinds << 32 | firsts & 0xFFFFFFFF
    # Longer runs come first among those that start together.
    order = len(starts) - 1 - np.argsort(starts[::-1], kind="stable")
    ends = (starts + sizes)[order]
    is_free = np.ones(len(order), bool)
    is_free[order[1:]] = ends[1:] > np.maximum.accumulate(ends)[:-1]
    masks = np.split(is_free, edges_of(lengths)[1:])
    return [replace(own, runs=own.runs[mask]) for own, mask in zip(counted, masks, strict=False)]
