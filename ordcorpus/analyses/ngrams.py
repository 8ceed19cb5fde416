"""Runs of words, counted over a whole selection."""

from functools import partial
from itertools import pairwise
from typing import Annotated

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.collocates import BoundaryOption
from ordcorpus.analyses.definition import AllTokens, By, Help, Limit, MinFrequency, analysis
from ordcorpus.analyses.items import NOT_COUNTED, Items
from ordcorpus.analyses.ranking import best_first
from ordcorpus.model.arrays import edges_of, gather, sorted_unique
from ordcorpus.model.kinds import NOT_MARKS
from ordcorpus.results.result import Chart, Result
from ordcorpus.search.conditions import entry_test, one_of
from ordcorpus.search.selection import Scope, Selection
from ordcorpus.stats.tally import Packing, Tally, joined, merged, tally

LONGEST_RUN = 20

NGRAMS_A_ROUND = 30_000_000
"""Longer counts go in rounds, each for a range of first words, so that memory stays bounded."""


@analysis
def ngrams(
    selection: Selection,
    *,
    length: Annotated[int, Help("Tokens in an n-gram.", least=1, most=LONGEST_RUN)] = 2,
    by: By = "lc",
    min_frequency: MinFrequency = 1,
    boundary: BoundaryOption = "sentence",
    skip_marks: Annotated[bool, Help("Let n-grams bridge transcription marks.")] = False,
    all_tokens: AllTokens = False,
    limit: Limit = None,
) -> Result:
    """List runs of words by frequency. Punctuation and transcription marks break a run."""
    items = Items(selection, by, all_tokens=all_tokens)
    packing = Packing(items.size, length)
    is_not_mark = entry_test(one_of("kind", NOT_MARKS), selection.index)

    def count_round(first_code: int, end_code: int, scope: Scope) -> Tally:
        segment, bounds = scope.segment, scope.bounds(boundary)
        entries = segment.stream if scope.regions is None else segment.entries_in(bounds)
        edges = edges_of(bounds.lengths)
        if skip_marks:
            kept = gather(is_not_mark(segment), entries)
            entries, edges = entries[kept], edges_of(kept)[edges]
        codes = gather(items.codes(segment), entries)
        if (size := len(codes) - length + 1) <= 0:
            return packing.nothing()
        continues = codes != NOT_COUNTED
        continues[edges[edges < len(codes)]] = False
        starts = (codes[:size] >= first_code) & (codes[:size] < end_code)
        for offset in range(1, length):
            starts &= continues[offset : offset + size]
        positions = np.flatnonzero(starts)
        return tally(packing.pack([codes[offset:].take(positions) for offset in range(length)]))

    frequencies = np.cumsum(items.frequencies())
    a_round = max(NGRAMS_A_ROUND // len(packing.nothing().keys), 1)
    cuts = np.searchsorted(frequencies, np.arange(a_round, frequencies[-1], a_round), side="right")
    rounds, available = [packing.nothing()], 0
    for codes in pairwise(sorted_unique(cuts, np.array([NOT_COUNTED + 1, items.size]))):
        found = merged(packing, list(selection.map(partial(count_round, *codes))))
        if min_frequency > 1:
            found = found[found.counts >= min_frequency]
        available += len(found)
        rounds.append(found if limit is None else found[best_first(found.counts, limit)])
    found = joined(rounds)
    found = found[best_first(found.counts, limit)]
    words = [items.values(codes) for codes in packing.unpack(found.keys)]
    return Result(
        pa.table({"ngram": items.phrases(words), "frequency": found.counts}),
        notes=items.notes(),
        available=available,
        chart=Chart(("ngram",), "frequency", "frequency"),
    )
