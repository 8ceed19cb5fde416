"""Finds what a row of a table counted: as many hits as its frequency says.

A query could not say this. Words may hold any sign, windows overlap, and a dictionary's rules
choose runs by their tags, so the analyses' own codes and finders are used again.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.counting.forms import forms
from ordcorpus.analyses.counting.hit_tallies import groups_of_hits, values_of_hits
from ordcorpus.analyses.counting.items import NOT_COUNTED, Items
from ordcorpus.analyses.counting.windows import Reach, Windows
from ordcorpus.analyses.dictionary.circumcollocates import Frames
from ordcorpus.analyses.dictionary.lexicography import Beside
from ordcorpus.analyses.dictionary.sequence_finding import WORD_CLASSES, Request, find_runs
from ordcorpus.analyses.dictionary.sequence_units import Text, Units, Words
from ordcorpus.index.regions import Regions
from ordcorpus.search.matches import Found, Matches, surroundings
from ordcorpus.search.spans.stretches import Stretches, TokenRanges
from ordcorpus.search.subcorpus import Scope
from ordcorpus.util.arrays import NO_INTS, Ints, as_mask, ranges, strings


def tokens_of(items: Items, item: str) -> Matches:
    """The tokens that a word list counts under this item."""
    selection = items.selection

    def find(scope: Scope) -> Stretches:
        positions = _positions(items, item, scope)
        return _ranges(scope, positions, positions + 1)

    cache = Found(find, selection.resources.memory, lambda: 0)
    return Matches(selection, f"{items.by} {item}", cache, is_plain=True)


def in_form(hits: Matches, by: str, form: str) -> Matches:
    def rows(scope: Scope) -> Ints:
        if not len(stretches := hits.stretches(scope)):
            return NO_INTS
        return np.flatnonzero(as_mask(pc.equal(forms(hits.selection, stretches, by), form)))

    return hits.only(rows)


def in_group(hits: Matches, per: str, label: str | None) -> Matches:
    groups = groups_of_hits(hits, None, per)
    labels = (None if value is None else str(value) for value in groups.labels.to_pylist())
    wanted = np.array([value == label for value in labels], bool)

    def rows(scope: Scope) -> Ints:
        if not hits.is_plain:
            holders, values = values_of_hits(hits, scope, per)
            return np.unique(holders[wanted[groups.numbers(values)]])
        cells, starts = groups.cells(scope), hits.spans(scope).starts
        regions = cells.regions[wanted[cells.groups]]
        return Regions(*np.searchsorted(starts, [regions.starts, regions.ends])).positions()

    return hits.only(rows)


def with_collocate(
    hits: Matches, items: Items, item: str, reach: Reach, windows: Windows
) -> Matches:
    """For each token that was counted, the stretch from it to the nearest hit that counts it."""

    def find(scope: Scope) -> Stretches:
        starts, ends = spans = hits.spans(scope)
        if not len(starts):
            return _ranges(scope, NO_INTS, NO_INTS)
        floors, ceilings = surroundings(scope, spans, reach.boundary)
        positions = _positions(items, item, scope)
        if windows == "surface":
            # A token inside any hit is nobody's collocate.
            reached = np.append(0, np.maximum.accumulate(ends))
            positions = positions[positions >= reached[np.searchsorted(starts, positions, "right")]]
        firsts = positions.searchsorted(np.append(np.maximum(starts - reach.before, floors), ends))
        lasts = positions.searchsorted(np.append(starts, np.minimum(ends + reach.after, ceilings)))
        counts = np.maximum(lasts - firsts, 0)
        owners = np.tile(np.arange(len(starts)), 2).repeat(counts)
        tokens = positions[ranges(firsts, counts)]
        starts, ends = np.minimum(starts[owners], tokens), np.maximum(ends[owners], tokens + 1)
        if windows == "per_hit":
            return _ranges(scope, starts, ends)
        order = np.lexsort((starts, ends - starts))
        once = (tokens if windows == "surface" else owners)[order]
        kept = order[np.unique(once, return_index=True)[1]]
        return _ranges(scope, starts[kept], ends[kept])

    return hits.changed(find)


class Wording(NamedTuple):
    """How a table shows a run or a pair.

    A lemma and a form may be spelled alike, and so may two rows. Their counts tell them apart,
    and failing that their order.
    """

    cells: tuple[str, ...]
    frequency: int
    namesakes_before: int = 0


class _Candidates(NamedTuple):
    """Runs of one shape in one scope, with the codes that they are counted under."""

    starts: Ints
    ends: Ints
    codes: Sequence[Ints]
    cells: Sequence[pa.Array]


def with_run(
    hits: Matches, units: Units, request: Request, row: Wording, size: int | None = None
) -> Matches:
    """The stretch from each run to its nearest hit. The row's cells are its run and any group."""
    classes = strings([str(role.name).lower() for role in WORD_CLASSES])

    def candidates(scope: Scope, text: Text, left: Beside, right: Beside) -> Iterator[_Candidates]:
        starts, ends = hits.spans(scope)
        side = left if request.side == "left" else right
        beside = replace(side, room=np.minimum(side.room, request.window))
        tests = [test(scope.segment) if test else None for test in (request.first, request.outer)]
        for runs in find_runs(scope.segment, text, beside, request):
            if size not in (None, len(runs.columns)):
                continue
            kept = runs.whole & runs.passing(text, request.side, *tests)
            columns, firsts = [codes[kept] for codes in runs.columns], runs.starts[kept]
            owners, cells = _nearest_hits(beside, firsts), [units.spelled(columns)]
            first_tokens, last_tokens = (_tokens(text, firsts + n) for n in (0, len(columns) - 1))
            edges = (
                np.minimum(starts[owners], first_tokens),
                np.maximum(ends[owners], last_tokens + 1),
            )
            if request.grouped:
                groups = runs.groups[kept]
                particles = units.spelled([np.maximum(groups - len(classes), NOT_COUNTED)])
                cells.append(pc.coalesce(particles, classes.take(groups % len(classes))))
                columns.append(groups)
            yield _Candidates(*edges, columns, cells)

    return _counted_as(hits, units, row, candidates)


def _nearest_hits(beside: Beside, runs: Ints) -> Ints:
    order = np.argsort(beside.nearest, kind="stable")
    if beside.side == "left":
        return order[beside.nearest[order].searchsorted(runs)]
    return order[beside.nearest[order].searchsorted(runs, "right") - 1]


def _tokens(text: Text, units: Ints) -> Ints:
    return units if text.token_edges is None else text.token_edges.searchsorted(units, "right") - 1


def with_pair(hits: Matches, words: Words, frames: Frames, row: Wording) -> Matches:
    """The hits, each with its `pre` and `post`, which are the row's cells."""

    def candidates(scope: Scope, text: Text, left: Beside, right: Beside) -> Iterator[_Candidates]:
        starts, ends = hits.spans(scope)
        for pre, post in frames.pairs(scope.segment, text, left, right):
            kept = pre.kept & post.kept
            before, after = ([codes[kept] for codes in side.columns] for side in (pre, post))
            cells = [words.spelled(before), words.spelled(after)]
            yield _Candidates(
                starts[kept] - np.count_nonzero(before, axis=0),
                ends[kept] + np.count_nonzero(after, axis=0),
                before + after,
                cells if len(row.cells) > 1 else [pc.binary_join_element_wise(*cells, " … ")],
            )

    return _counted_as(hits, words, row, candidates)


def _counted_as(
    hits: Matches,
    units: Units,
    row: Wording,
    candidates: Callable[[Scope, Text, Beside, Beside], Iterator[_Candidates]],
) -> Matches:
    by_codes: dict[tuple[int, ...], dict[Scope, Ints]] = {}
    for scope in hits.selection.scopes:
        if not len((spans := hits.spans(scope)).starts):
            continue
        text, sentences = units.text(scope), surroundings(scope, spans, "sentence")
        starts, ends, floors, ceilings = map(text.at, (*spans, *sentences))
        left = Beside(text.stream, starts - 1, starts - floors, "left")
        right = Beside(text.stream, ends, ceilings - ends, "right")
        for shape, runs in enumerate(candidates(scope, text, left, right)):
            alike = zip(runs.cells, row.cells, strict=False)
            fit = np.logical_and.reduce([as_mask(pc.equal(*pair)) for pair in alike])
            codes = np.column_stack([column[fit] for column in runs.codes])
            keys, numbers = np.unique(codes, axis=0, return_inverse=True)
            edges = np.array([runs.starts[fit], runs.ends[fit]])
            for number, key in enumerate(keys.tolist()):
                by_codes.setdefault((shape, *key), {})[scope] = edges[:, numbers.ravel() == number]

    def distance(key: tuple[int, ...]) -> tuple[int, ...]:
        return abs(sum(spans.shape[1] for spans in by_codes[key].values()) - row.frequency), *key

    nearest = sorted(by_codes, key=distance)[: row.namesakes_before + 1]
    chosen = by_codes[nearest[-1]] if nearest else {}
    return hits.changed(lambda scope: _ranges(scope, *chosen.get(scope, (NO_INTS, NO_INTS))))


def _positions(items: Items, item: str, scope: Scope) -> Ints:
    number = items.vocabulary.find(item)
    if number is None or (code := items.vocabulary.ranks[number]) == NOT_COUNTED:
        return NO_INTS
    positions = scope.segment.positions(items.codes(scope.segment) == code)
    return positions[scope.turns.hold(positions, positions + 1)]


def _ranges(scope: Scope, starts: Ints, ends: Ints) -> Stretches:
    return TokenRanges(scope.segment, starts=starts, ends=ends).in_order()
