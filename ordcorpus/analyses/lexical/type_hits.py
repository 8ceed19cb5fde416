"""The types behind a row that counts them by their frequency. Each has its first token as a hit."""

from collections.abc import Callable

import numpy as np

from ordcorpus.analyses.counting.grouped_tokens import GroupedRegions, GroupedTokens
from ordcorpus.analyses.counting.items import NOT_COUNTED, Items
from ordcorpus.analyses.counting.listed_hits import are_among
from ordcorpus.analyses.counting.token_hits import as_types, first_tokens, piece_of_row
from ordcorpus.analyses.framework.drilldown import RowKey
from ordcorpus.analyses.lexical.preparation import Preparation
from ordcorpus.search.matches import Matches
from ordcorpus.search.subcorpus import Scope, Subcorpus
from ordcorpus.util.arrays import NO_INTS, Ints, Mask, gather
from ordcorpus.util.tally import Tally, summed, tally

FrequencyTest = Callable[[Ints], Mask]


def types_by_frequency(
    subject: Subcorpus | Matches, preparation: Preparation, row: RowKey, is_wanted: FrequencyTest
) -> Matches:
    if isinstance(subject, Matches) or preparation.changes_text:
        return as_types(_in_prepared_text(subject, preparation, row, is_wanted))
    texts = GroupedTokens(subject, preparation.per)
    items = Items(subject, preparation.by, all_tokens=preparation.all_tokens)

    def codes(piece: GroupedRegions) -> Ints:
        return items.codes(piece.segment, piece.token_types())

    def partial(scope: Scope) -> Tally:
        return tally([codes(piece_of_row(texts, row, scope))])

    counted: Tally = subject.fold(partial, lambda shares: summed(items.size, shares))
    wanted = np.zeros(items.size, bool)
    wanted[counted.keys[0]], wanted[NOT_COUNTED] = is_wanted(counted.counts), False

    def types(piece: GroupedRegions) -> tuple[Mask, list[Ints]]:
        own = codes(piece)
        return gather(wanted, own), [own]

    return first_tokens(texts, row, "types by frequency", types)


def _in_prepared_text(
    subject: Subcorpus | Matches, preparation: Preparation, row: RowKey, is_wanted: FrequencyTest
) -> Matches:
    texts, locate = preparation.located_texts(subject)
    is_the_row_s = [are_among(labels, [row.label("group")]) for labels in texts.labels.values()]
    numbers = np.flatnonzero(is_the_row_s[0]) if is_the_row_s else np.arange(len(texts.lengths))
    if not len(numbers):
        return locate(NO_INTS)
    start, end = texts.edges[numbers[0] : numbers[0] + 2]
    _, firsts, counts = np.unique(texts.codes[start:end], return_index=True, return_counts=True)
    return locate(start + firsts[is_wanted(counts)])
