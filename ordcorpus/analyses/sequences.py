"""The runs of words that stand on one side of a query's hits."""

from dataclasses import dataclass
from typing import Annotated, Literal

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.collocates import WIDEST_WINDOW, MeasureOption
from ordcorpus.analyses.definition import By, Help, Limit, analysis
from ordcorpus.analyses.items import NOT_COUNTED, Items
from ordcorpus.analyses.lexicography import Raw, RuleMinimum, Rules, length_to, rules_for
from ordcorpus.analyses.ngrams import LONGEST_RUN
from ordcorpus.analyses.ranking import contenders, ranked, scores
from ordcorpus.index.regions import Regions
from ordcorpus.index.segment import Segment
from ordcorpus.model.arrays import Ints, gather, sorted_unique
from ordcorpus.results.result import Chart, Result
from ordcorpus.search.matcher import Spans
from ordcorpus.search.matches import Matches, surroundings
from ordcorpus.search.selection import Scope
from ordcorpus.stats.association import Contingency, score
from ordcorpus.stats.tally import Packing, Tally, merged, tally

Side = Literal["left", "right"]


@dataclass(frozen=True)
class _Runs:
    """Runs of one length, and the attribute that each of their tokens is counted by."""

    columns: list[Items]

    @property
    def packing(self) -> Packing:
        return Packing(max(items.size for items in self.columns), len(self.columns))

    def codes(self, segment: Segment) -> list[Ints]:
        by_items = {items: items.codes(segment) for items in set(self.columns)}
        return [by_items[items] for items in self.columns]

    def count(self, segment: Segment, starts: Ints) -> Tally:
        """Tally the runs that start here and hold only words."""
        columns = [
            gather(codes, segment.stream[offset:].take(starts))
            for offset, codes in enumerate(self.codes(segment))
        ]
        whole = np.logical_and.reduce([codes != NOT_COUNTED for codes in columns])
        return tally([np.compress(whole, key) for key in self.packing.pack(columns)])

    def frequencies(self, scope: Scope, wanted: Tally) -> Ints:
        """How often some runs occur anywhere in a scope."""
        segment, masks = scope.segment, []
        unpacked = self.packing.unpack(wanted.keys)
        for items, codes, own in zip(self.columns, self.codes(segment), unpacked, strict=True):
            masks.append((np.bincount(own, minlength=items.size) > 0)[codes])
        rarest = min(range(len(masks)), key=lambda i: segment.frequencies[masks[i]].sum())
        starts = segment.positions(masks[rarest]) - rarest
        starts = starts[slice(*np.searchsorted(starts, [0, len(segment) - len(masks) + 1]))]
        for offset, mask in enumerate(masks):
            if offset != rarest:
                starts = np.compress(gather(mask, segment.stream[offset:].take(starts)), starts)
        starts = np.compress(scope.sentences.hold(starts, starts + len(masks)), starts)
        return self.count(segment, starts).counts_of(wanted.keys)


@analysis
def sequences(
    hits: Matches,
    *,
    side: Annotated[Side, Help("The side of the hits to look at.")] = "right",
    length: Annotated[int, Help("The most tokens in a run.", least=1, most=LONGEST_RUN)] = 4,
    window: Annotated[
        int | None,
        Help("Runs lie within so many tokens: 5, or `length` if that is more.", most=WIDEST_WINDOW),
    ] = None,
    adjacent: Annotated[bool, Help("Count only the runs that touch a hit.")] = False,
    raw: Raw = False,
    by: By = "lc",
    measure: MeasureOption = "log_dice",
    min_frequency: RuleMinimum = None,
    limit: Limit = None,
) -> Result:
    """Rank the runs of words on one side of the hits, within the sentence.

    In Japanese, unless raw, a run touches the hit and goes through the first content word and
    any passive or causative suffix; on the right, its last token is counted as a lemma.
    """
    hits, rules, notes = rules_for(hits, raw=raw)
    selection = hits.selection
    reach = max(5, length) if window is None else window
    least = (2 if rules else 1) if min_frequency is None else min_frequency
    items = Items(selection, by)
    last = (
        Items(selection, "lemma") if rules and side == "right" and by in ("lc", "word") else items
    )
    kinds = [_Runs([*[items] * before, last]) for before in range(min(length, reach))]

    def partial(scope: Scope, spans: Spans) -> list[Tally]:
        floors, ceilings = surroundings(scope, spans, "sentence")
        room = np.minimum(
            ceilings - spans.ends if side == "right" else spans.starts - floors, reach
        )
        chosen = rules and _chosen_lengths(scope.segment, spans, room, side, rules, items, length)
        tallies = []
        for size, runs in enumerate(kinds, 1):
            fitting = room >= size if chosen is None else chosen == size
            nearest = (spans.ends if side == "right" else spans.starts - size)[fitting]
            if adjacent or rules:
                starts = sorted_unique(nearest)
            else:
                slack = room[fitting] - size
                firsts = nearest if side == "right" else nearest - slack
                order = np.argsort(firsts, kind="stable")
                starts = Regions.covering(firsts[order], (firsts + slack + 1)[order]).positions()
            tallies.append(runs.count(scope.segment, starts))
        return tallies

    shares = list(hits.map(partial))
    tables, available = [_table(pa.array([], "string"), *[np.zeros(0, np.int64)] * 4)], 0
    for number, runs in enumerate(kinds):
        every = merged(runs.packing, [share[number] for share in shares])
        found = every[every.counts >= least]
        if not len(found):
            continue
        available += len(found)
        overall = sum(selection.map(lambda scope: runs.frequencies(scope, found)), 0 * found.counts)  # noqa: B023
        counts = Contingency.of(
            found.counts, every.counts.sum(), overall, selection.size[1], hits.total
        )
        scored = score(measure, counts)
        rows = contenders(scored, limit)
        codes = runs.packing.unpack(found[rows].keys)
        text = items.phrases([own.values(c) for own, c in zip(runs.columns, codes, strict=True)])
        sizes = np.full(len(rows), len(codes))
        tables.append(_table(text, found.counts[rows], scored[rows], overall[rows], sizes))
    provenance = {"rules": rules and rules.name, "min_frequency": least, "window": reach}
    return Result(
        ranked(pa.concat_tables(tables), ["score", "frequency"], ["sequence", "tokens"], limit),
        provenance=hits.provenance() | provenance,
        notes=(*notes, *items.notes()),
        available=available,
        chart=Chart(("sequence",), "score", measure),
    )


def _table(
    text: pa.Array, counts: Ints, scored: np.ndarray, overall: Ints, sizes: Ints
) -> pa.Table:
    return pa.table(
        {
            "sequence": text,
            "frequency": counts,
            "score": scores(scored.astype(np.float64)),
            "corpus_frequency": overall,
            "tokens": sizes,
        }
    )


def _chosen_lengths(
    segment: Segment, spans: Spans, room: Ints, side: Side, rules: Rules, items: Items, most: int
) -> Ints:
    is_word = items.codes(segment) != NOT_COUNTED
    first, step = (spans.ends, 1) if side == "right" else (spans.starts - 1, -1)
    lengths = length_to(segment, rules.content(segment), is_word, first, step, room, most)
    is_suffix = rules.voice_suffix(segment)
    growing = np.flatnonzero((lengths > 0) & (side == "right"))
    while len(growing := growing[lengths[growing] < room[growing]]):
        growing = growing[is_suffix[segment.stream[first[growing] + lengths[growing]]]]
        lengths[growing] += 1
    return lengths
