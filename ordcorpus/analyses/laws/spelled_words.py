"""Counts of a subject's distinct words, and from them those of the words' parts."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.counting.grouped_tokens import GroupedRegions, GroupedTokens
from ordcorpus.analyses.counting.token_hits import tokens_counted
from ordcorpus.analyses.framework.drilldown import RowKey
from ordcorpus.analyses.laws.corpus_word_length import CorpusWordMeasurer
from ordcorpus.analyses.laws.distributions import Ranked
from ordcorpus.language.phonemes import Symbols
from ordcorpus.search.matches import Matches
from ordcorpus.util.arrays import (
    NO_INTS,
    Ints,
    Mask,
    as_arrow,
    as_numpy,
    edges_of,
    encode,
    flat,
    ranges,
    scalar,
)
from ordcorpus.util.tally import Tally, tally

PartialWordCounts = tuple[Ints, pa.Array, Ints]
"""Groups, texts and counts."""


def merged_shares(shares: list[PartialWordCounts]) -> tuple[Ints, pa.Array, Ints, Ints]:
    """The groups, the distinct texts in order, each row's number among them, and the counts."""
    groups, counts = (np.concatenate([NO_INTS, *(share[n] for share in shares)]) for n in (0, 2))
    names, numbers = encode(flat(pa.chunked_array([share[1] for share in shares], pa.string())))
    order = as_numpy(pc.sort_indices(names))
    return groups, names.take(order), np.argsort(order)[numbers], counts


class SpelledWords(NamedTuple):
    words: pa.Array
    """The distinct ones."""
    symbols: Symbols
    counts: Tally
    """By group and word, for those whose symbols are known."""
    notes: tuple[str, ...]


def spelled_words(texts: GroupedTokens, measurer: CorpusWordMeasurer) -> SpelledWords:

    def partial(piece: GroupedRegions) -> PartialWordCounts:
        types = measurer.types(piece.segment, piece.token_types())
        counted = tally([piece.spread(piece.groups).astype(np.int64) << 32 | types.numbers + 1])
        groups, numbers = np.divmod(counted.keys[0], 2**32)
        words = numbers > 0
        return groups[words], types.words.take(numbers[words] - 1), counted.counts[words]

    groups, words, numbers, counts = merged_shares(texts.map(partial))
    symbols = measurer.symbols(words)
    known = symbols.known[numbers]
    notes = measurer.notes(texts, int(counts[~known].sum()), int(counts[known].sum()))
    return SpelledWords(
        words, symbols, tally([groups[known], numbers[known]], counts[known]), notes
    )


def counted_parts(words: Tally, edges: Ints, parts: Ints) -> Ranked:
    """Count the parts that `edges` gives each word, from the counts of the words."""
    groups, numbers = words.keys
    lengths = np.diff(edges)[numbers]
    of_words = parts[ranges(edges[numbers], lengths)]
    return Ranked(np.repeat(groups, lengths), of_words, np.repeat(words.counts, lengths))


def words_holding(
    texts: GroupedTokens,
    measurer: CorpusWordMeasurer,
    row: RowKey,
    spelled: SpelledWords,
    edges: Ints,
    are_wanted: Mask,
) -> Matches:
    """Each word, once for each wanted one of the parts that `edges` gives it."""
    in_words = np.diff(edges_of(are_wanted)[edges]) * spelled.symbols.known
    words, in_words = spelled.words.filter(as_arrow(in_words > 0)), in_words[in_words > 0]

    def times(piece: GroupedRegions) -> Ints:
        types = measurer.types(piece.segment, piece.token_types())
        rows = as_numpy(pc.index_in(types.words, words).fill_null(scalar(-1)))
        return np.append(np.append(in_words, 0)[rows], 0)[types.numbers]

    hits = tokens_counted(texts, row, f"words by their {measurer.unit}", times)
    note = "A word that holds it more than once is given once for each time."
    return replace(hits, notes=(note,)) if (in_words > 1).any() else hits
