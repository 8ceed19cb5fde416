"""Runs of words or of characters, counted in each row."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.counting.grouped_tokens import GroupedRegions
from ordcorpus.analyses.counting.ngram_starts import ngram_starts
from ordcorpus.analyses.stylometry.features.counts import SparseCounts
from ordcorpus.analyses.stylometry.features.words import CodedWords
from ordcorpus.util.arrays import Ints, Mask, changes, edges_of, gather, strings
from ordcorpus.util.tally import Keys, Packing, Tally, group_numbers, joined, tally

_CHARACTERS_AT_A_TIME = 2_000_000
_UNICODE = 0x110000


@dataclass(frozen=True)
class Ngrams:
    counts: SparseCounts
    symbols: Callable[[Ints], list[Ints]]
    """For some items, the codes of their first symbols, of their second, and so on."""
    values: pa.Array
    """The symbols by their codes. The first is empty, and in no n-gram."""
    separator: str

    def spelled(self, items: Ints) -> list[str]:
        symbols = map(self.values.take, self.symbols(items))
        return pc.binary_join_element_wise(*symbols, self.separator).to_pylist()

    def find(self, wanted: Sequence[Sequence[str]]) -> Ints:
        """The item of each run of symbols, or -1."""
        known = np.arange(self.counts.shape[1])
        asked = (
            pc.index_in(strings(symbols), self.values) for symbols in zip(*wanted, strict=True)
        )
        pairs = zip(self.symbols(known), asked, strict=True)
        groups = group_numbers([np.append(old, new.fill_null(0)) for old, new in pairs])
        items = np.full(len(groups), -1)
        items[groups[: len(known)]] = known
        return items[groups[len(known) :]]


def word_ngrams(words: CodedWords, length: int, starting: Mask | None = None) -> Ngrams:
    """As in `ngrams`, none crosses a sentence's end or a token that is not counted.

    `starting` marks the codes with which those that are wanted start.
    """
    packing, rows = Packing(len(words.values), length), words.rows

    def partial(piece: GroupedRegions) -> Tally:
        segment, regions, owners = piece.segment, piece.regions, piece.groups
        if length > 1:
            regions, sources, _ = regions.overlaps(segment.sentences)
            owners = owners[sources]
        codes = gather(words.codes(segment), segment.types_in(regions))
        return _in_rows(codes, regions.lengths, owners, packing, starting)

    return _merged(rows.map(partial), len(rows), packing, words.values, " ")


def character_ngrams(texts: Sequence[str], length: int) -> Ngrams:
    present = np.zeros(_UNICODE, bool)
    for _, points in _batches(texts):
        present[points] = True
    numbers = np.cumsum(present, dtype=np.int32)
    alphabet = strings(["", *map(chr, np.flatnonzero(present))])
    packing = Packing(len(alphabet), length)
    shares = [
        _in_rows(gather(numbers, points), np.array([len(texts[r]) for r in rows]), rows, packing)
        for rows, points in _batches(texts)
    ]
    return _merged(shares, len(texts), packing, alphabet, "")


def _batches(texts: Sequence[str]) -> Iterator[tuple[Ints, Ints]]:
    """Some rows, and the code points of their texts."""
    batches = edges_of([len(text) for text in texts])[:-1] // _CHARACTERS_AT_A_TIME
    for rows in np.split(np.arange(len(texts)), np.flatnonzero(changes(batches))[1:]):
        text = "".join(texts[row] for row in rows)
        yield rows, np.frombuffer(text.encode("utf-32-le"), np.int32)


def _in_rows(
    codes: Ints, lengths: Ints, rows: Ints, packing: Packing, starting: Mask | None = None
) -> Tally:
    """Count by row and n-gram. The codes are runs of these lengths, each in one row."""
    starts = ngram_starts(codes, edges_of(lengths), packing.width)
    size = len(starts)
    if starting is not None:
        starts &= gather(starting, codes[:size])
    keys = packing.pack([codes[at:][:size][starts] for at in range(packing.width)])
    owners = np.repeat(rows.astype(np.int32), lengths)[:size][starts]
    bits = int(keys[0].max(initial=0)).bit_length()
    needed = bits + int(rows.max(initial=0)).bit_length()
    if len(keys) > 1 or needed > 63:
        return tally([owners, *keys])
    # One narrow key sorts several times faster than two.
    kind = np.int32 if needed < 32 else np.int64
    by_key = tally([np.left_shift(owners, bits, dtype=kind) | keys[0].astype(kind, copy=False)])
    both = by_key.keys[0]
    return Tally([both >> bits, both & ((1 << bits) - 1)], by_key.counts, by_key.examples)


def _merged(
    shares: list[Tally], rows: int, packing: Packing, values: pa.Array, separator: str
) -> Ngrams:
    whole = joined(shares)
    holders = np.concatenate([share.keys[0][changes(share.keys[0])] for share in shares])
    if len(np.unique(holders)) < len(holders):
        whole = tally(whole.keys, whole.counts)
    owners, *keys = whole.keys
    distinct: Keys = [np.arange(packing.base)]
    items = keys[0]
    if packing.width > 1:
        items = group_numbers(keys)
        examples = np.zeros(items.max(initial=-1) + 1, np.int64)
        examples[items] = np.arange(len(items))
        distinct = [key[examples].astype(np.int64) for key in keys]
    counts = SparseCounts(owners, items, whole.counts, (rows, len(distinct[0])))
    return Ngrams(
        counts, lambda items: packing.unpack([k[items] for k in distinct]), values, separator
    )
