"""Runs of words, counted over a whole subcorpus."""

from collections.abc import Iterator, Sequence
from typing import Annotated, NamedTuple

import numpy as np
import pyarrow.compute as pc

from ordcorpus.analyses.collocation.collocates import BoundaryOption
from ordcorpus.analyses.counting.items import Items
from ordcorpus.analyses.counting.listed_hits import as_hits
from ordcorpus.analyses.counting.namesakes import Candidates, runs_of_row
from ordcorpus.analyses.counting.ngram_starts import ngram_starts
from ordcorpus.analyses.counting.ranking import best_first
from ordcorpus.analyses.counting.spill import PartialTally, SpillFolder, side_by_side
from ordcorpus.analyses.counting.tagsets import pos_test
from ordcorpus.analyses.counting.tier_attributes import with_tier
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
from ordcorpus.analyses.framework.drilldown import Drilldown, RowKey
from ordcorpus.errors import UsageError, counted
from ordcorpus.messages import advise
from ordcorpus.model.kinds import NOT_MARKS
from ordcorpus.results.chart import Chart
from ordcorpus.results.result import Result
from ordcorpus.search.match.conditions import TypeTest, one_of, type_test
from ordcorpus.search.matches import Matches
from ordcorpus.search.subcorpus import Boundary, Scope, Subcorpus
from ordcorpus.util.arrays import Ints, Mask, as_mask, as_table, edges_of, gather
from ordcorpus.util.tally import Packing, Tally, joined, tally

LONGEST_RUN = 20


class _Runs(NamedTuple):
    """Which runs of tokens are n-grams."""

    items: Items
    length: int
    boundary: Boundary
    skip_marks: bool
    pos: Sequence[TypeTest]
    """A test for each word, or none."""

    def in_scope(self, scope: Scope) -> tuple[Ints, Mask, Mask | slice]:
        """The codes of the tokens that are read, where n-grams start, and which are read."""
        segment, edges = scope.segment, edges_of(scope.bounds(self.boundary).lengths)
        token_types = segment.stream if scope.regions is None else segment.types_in(scope.regions)
        kept: Mask | slice = slice(None)
        if self.skip_marks:
            is_not_mark = type_test(one_of("kind", NOT_MARKS), self.items.subcorpus.index)
            kept = gather(is_not_mark(segment), token_types)
            token_types, edges = token_types[kept], edges_of(kept)[edges]
        codes = self.items.codes(segment, token_types)
        starts = ngram_starts(codes, edges, self.length)
        for offset, test in enumerate(self.pos):
            starts &= gather(test(segment, None), token_types[offset:][: len(starts)])
        return codes, starts, kept


def _pos_tests(subcorpus: Subcorpus, pos: str | None, length: int) -> list[TypeTest]:
    patterns = (pos or "").split()
    if len(patterns) not in (0, 1, length):
        raise UsageError(
            f'"{pos}" has {len(patterns)} tags, for {counted(length, "word")}. Give one tag for '
            + advise("all the words, or one for each, with {length}.", length=len(patterns))
        )
    tests = [pos_test(subcorpus.index, pattern) for pattern in patterns]
    return tests * length if len(tests) == 1 else tests


def _row_hits(
    subcorpus: Subcorpus,
    row: RowKey,
    *,
    length: int,
    by: str,
    pos: str | None,
    boundary: Boundary,
    skip_marks: bool,
    all_tokens: bool,
    **_: object,
) -> Matches:
    subcorpus = with_tier(subcorpus, by)
    items, ngram = Items(subcorpus, by, all_tokens=all_tokens), row.text("ngram")
    runs = _Runs(items, length, boundary, skip_marks, _pos_tests(subcorpus, pos, length))
    may_occur = _codes_within(items, ngram)

    def candidates(scope: Scope) -> Iterator[Candidates]:
        codes, starts, kept = runs.in_scope(scope)
        firsts = np.flatnonzero(starts & gather(may_occur, codes[: len(starts)]))
        for offset in range(1, length):
            firsts = firsts[may_occur[codes[firsts + offset]]]
        columns = [codes[firsts + offset] for offset in range(length)]
        positions = scope.turns.positions()[kept]
        cells = {"ngram": items.phrases(list(map(items.values, columns)))}
        yield Candidates(positions[firsts], positions[firsts + length - 1] + 1, columns, cells)

    return as_hits(subcorpus, f"{by} {ngram}", runs_of_row(subcorpus, row, candidates))


def _codes_within(items: Items, text: str) -> Mask:
    """Which codes have values that stand in a text. Only runs of those need to be spelled out."""
    values, within = items.vocabulary.values, np.zeros(items.size, bool)
    ids = np.flatnonzero(as_mask(pc.equal(pc.utf8_trim(values, text), "")))
    within[items.vocabulary.ranks[ids]] = [value in text for value in values.take(ids).to_pylist()]
    return within


@analysis(
    topic=Topic.WORDS,
    gives=TableKind.FREQUENCIES,
    title="N-grams",
    drilldown=Drilldown(
        _row_hits, lambda row, _: f"the n-gram “{row.text('ngram')}”", ("ngram", "frequency")
    ),
)
def ngrams(
    subcorpus: Subcorpus,
    *,
    length: Annotated[int, Help("Tokens in an n-gram.", least=1, most=LONGEST_RUN)] = 2,
    by: By = "lc",
    pos: Annotated[
        str | None, Help("The tag of all the words, or of each in turn: NOUN, or ADJ NOUN|PROPN.")
    ] = None,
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
    subcorpus = with_tier(subcorpus, by)
    items = Items(subcorpus, by, all_tokens=all_tokens)
    packing = Packing(items.size, length)
    runs = _Runs(items, length, boundary, skip_marks, _pos_tests(subcorpus, pos, length))

    scratch = SpillFolder(subcorpus)
    a_block = max(scratch.memory // _bytes_an_ngram(packing), 1)

    def partial(scope: Scope) -> list[list[PartialTally]]:
        codes, starts, _ = runs.in_scope(scope)
        blocks, shares = range(0, len(starts), a_block), []
        for first in blocks:
            block_starts = starts[first : first + a_block]
            keys = packing.pack([codes[first + n :][: len(block_starts)] for n in range(length)])
            shares.append(
                scratch.kept(tally([key[block_starts] for key in keys]), among=len(blocks))
            )
        return [shares]

    def frequent(piece: Tally) -> tuple[Tally, int]:
        piece = piece[np.flatnonzero(piece.counts >= min_frequency)]
        return piece if limit is None else piece[best_first(piece.counts, limit)], len(piece)

    def finish(sides: list[list[PartialTally]]) -> tuple[Tally, int]:
        [shares] = scratch.mergers(sides)
        pieces, sizes = zip(*scratch.merger(shares, packing).map(frequent), strict=True)
        merged_pieces = joined(pieces)
        return merged_pieces[best_first(merged_pieces.counts, limit)], sum(sizes)

    with scratch:
        commonest, available = subcorpus.fold(partial, side_by_side, finish)
    words = [items.values(codes) for codes in packing.unpack(commonest.keys)]
    return Result(
        as_table({"ngram": items.phrases(words), "frequency": commonest.counts}),
        notes=items.notes(),
        available=available,
        chart=Chart(("ngram",), "frequency", "frequency"),
    )


def _bytes_an_ngram(packing: Packing) -> int:
    keys = len(packing.nothing().keys)
    return 60 if keys == 1 else 100 + 24 * keys
