"""Runs of words, counted over a whole selection."""

from typing import Annotated

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.collocation.collocates import BoundaryOption
from ordcorpus.analyses.counting.items import Items
from ordcorpus.analyses.counting.ngram_starts import ngram_starts
from ordcorpus.analyses.counting.ranking import best_first
from ordcorpus.analyses.counting.spill import Scratch, Share, side_by_side
from ordcorpus.analyses.framework.definition import (
    AllTokens,
    By,
    Help,
    Limit,
    MinFrequency,
    TableKind,
    Topic,
    analysis,
)
from ordcorpus.model.kinds import NOT_MARKS
from ordcorpus.results.chart import Chart
from ordcorpus.results.result import Result
from ordcorpus.search.match.conditions import entry_test, one_of
from ordcorpus.search.subcorpus import Scope, Selection
from ordcorpus.util.arrays import edges_of, gather
from ordcorpus.util.tally import Packing, Tally, joined, tally

LONGEST_RUN = 20


@analysis(topic=Topic.WORDS, gives=TableKind.FREQUENCIES, title="N-grams")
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
    """List runs of words by frequency. Punctuation and transcription marks break a run.

    Example:
        >>> list(corpus.where(language="en").ngrams(length=4, limit=1))
        [{'ngram': 'from time to time', 'frequency': 8}]
    """
    items = Items(selection, by, all_tokens=all_tokens)
    packing = Packing(items.size, length)
    is_not_mark = entry_test(one_of("kind", NOT_MARKS), selection.index)

    scratch = Scratch(selection)
    a_block = max(scratch.memory // _bytes_an_ngram(packing), 1)

    def partial(scope: Scope) -> list[list[Share]]:
        segment, bounds = scope.segment, scope.bounds(boundary)
        entries = segment.stream if scope.regions is None else segment.entries_in(scope.regions)
        edges = edges_of(bounds.lengths)
        if skip_marks:
            kept = gather(is_not_mark(segment), entries)
            entries, edges = entries[kept], edges_of(kept)[edges]
        codes = items.codes(segment, entries)
        starts = ngram_starts(codes, edges, length)
        blocks, shares = range(0, len(starts), a_block), []
        for first in blocks:
            own = starts[first : first + a_block]
            keys = packing.pack([codes[first + n :][: len(own)] for n in range(length)])
            shares.append(scratch.kept(tally([key[own] for key in keys]), among=len(blocks)))
        return [shares]

    def frequent(piece: Tally) -> tuple[Tally, int]:
        piece = piece[np.flatnonzero(piece.counts >= min_frequency)]
        return piece if limit is None else piece[best_first(piece.counts, limit)], len(piece)

    def finish(sides: list[list[Share]]) -> tuple[Tally, int]:
        [shares] = scratch.piles(sides)
        pieces, sizes = zip(*scratch.pile(shares, packing).map(frequent), strict=True)
        found = joined(pieces)
        return found[best_first(found.counts, limit)], sum(sizes)

    with scratch:
        found, available = selection.fold(partial, side_by_side, finish)
    words = [items.values(codes) for codes in packing.unpack(found.keys)]
    return Result(
        pa.table({"ngram": items.phrases(words), "frequency": found.counts}),
        notes=items.notes(),
        available=available,
        chart=Chart(("ngram",), "frequency", "frequency"),
    )


def _bytes_an_ngram(packing: Packing) -> int:
    keys = len(packing.nothing().keys)
    return 60 if keys == 1 else 100 + 24 * keys
