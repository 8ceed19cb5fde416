"""The sums behind the dispersion of many words at once."""

from collections.abc import Callable

import numpy as np

from ordcorpus.analyses.counting.items import Items
from ordcorpus.analyses.counting.spill import PartialTally, SpillFolder, side_by_side
from ordcorpus.analyses.frequency.corpus_parts import CorpusParts
from ordcorpus.results.result import Result
from ordcorpus.search.subcorpus import Scope
from ordcorpus.stats.dispersion import (
    average_reduced_frequency,
    gaps_between,
    gaps_within,
    part_sums,
)
from ordcorpus.util.arrays import NO_INTS, Floats, Ints, changes, gather
from ordcorpus.util.tally import PAIRS, Packing, Tally, tally

_STRETCHES = Packing(2**63, 2)
_BYTES_A_TOKEN = 400

_Share = tuple[Floats, list[list[PartialTally]]]
"""Each word's five `part_sums` and two sums of gaps, as far as one segment settles them; then its
counts in the parts that other segments share, and where its stretches start and end."""


def fold_spreads(
    items: Items,
    parts: CorpusParts,
    codes: Ints,
    frequencies: Ints,
    ranked: Callable[[Floats, Floats], Result],
) -> Result:
    """Hand the `part_sums` and the ARF of some codes to `ranked`."""
    rows_by_code = np.full(items.size, len(codes), np.int32)
    rows_by_code[codes] = np.arange(len(codes))
    scratch = SpillFolder(items.subcorpus, 2)

    def partial(scope: Scope) -> _Share:
        segment, on_line = scope.segment, parts.on_line[scope]
        type_rows = rows_by_code[items.codes(segment)]
        if parts.unit == "word":
            type_rows[~items.subcorpus.index.word_types(segment)] = -1
        line = gather(type_rows, on_line.piece.token_types())
        line = line[line >= 0]
        numbers = np.arange(len(on_line.sizes), dtype=np.min_scalar_type(len(on_line.sizes)))
        region_at = numbers.repeat(on_line.sizes)
        here = np.bincount(on_line.piece.groups, on_line.sizes, len(parts.sizes))
        is_whole = (here == parts.sizes) & (parts.chunks is None)
        wanted = line < len(codes)
        # Words are taken in turns, so that their tokens fit in memory.
        turns = min(int(np.count_nonzero(wanted)) * _BYTES_A_TOKEN // scratch.memory + 1, 16)
        turn_at = (line % turns).astype(np.int8)
        sums, shared, stretches = np.zeros((7, len(codes))), [], []
        for turn in range(turns):
            places: Ints = np.flatnonzero(wanted & (turn_at == turn))
            [keys] = PAIRS.pack([line[places], places])
            keys.sort()
            rows, places = PAIRS.unpack([keys])
            region = gather(region_at, places)
            skipped = gather(on_line.skipped, region)
            places += skipped
            gaps = gaps_within(
                rows // turns, places, skipped, frequencies[turn::turns], parts.total
            )
            sums[5:, turn::turns] += gaps.sums
            words, starts, ends = gaps.stretches
            stretched = Tally([words * turns + turn, starts], ends, NO_INTS)
            stretches.append(scratch.kept(stretched, turns))

            part = parts.chunk_at(places) if parts.chunks else gather(on_line.piece.groups, region)
            firsts = np.flatnonzero(changes(rows) | changes(part))
            pairs = PAIRS.pack([rows[firsts], part[firsts]])
            in_parts = tally(pairs, np.diff(firsts, append=len(rows)))
            whole = is_whole[PAIRS.unpack(in_parts.keys)[1]]
            sums[:5, turn::turns] += sums_of(in_parts[whole], turn, turns)
            shared.append(scratch.kept(in_parts[~whole], turns))
        return sums, [shared, stretches]

    def sums_of(in_parts: Tally, turn: int = 0, turns: int = 1) -> Floats:
        (rows, part), totals = PAIRS.unpack(in_parts.keys), frequencies[turn::turns]
        return part_sums(rows // turns, in_parts.counts, parts.sizes[part], totals, parts.total)

    def between(ends: Tally) -> Floats:
        return gaps_between(np.array([*ends.keys, ends.counts]), frequencies, parts.total)

    def merge(shares: list[_Share]) -> _Share:
        sums = np.zeros((7, len(codes)))
        for share_sums, _ in shares:
            sums += share_sums
        return sums, side_by_side([mergers for _, mergers in shares])

    def finish(whole: _Share) -> Result:
        sums, (shared, stretches) = whole[0], scratch.mergers(whole[1])
        spread = sum(scratch.merger(shared, PAIRS).map(sums_of), sums[:5])
        gaps = sum(scratch.merger(stretches, _STRETCHES, together=1).map(between), sums[5:])
        return ranked(spread, average_reduced_frequency(gaps, frequencies, parts.total))

    with scratch:
        return items.subcorpus.fold(partial, merge, finish, share_bytes=100 * len(codes))
