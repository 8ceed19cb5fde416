"""Finding the runs of tokens behind a row, when other rows may be spelled like it.

A lemma and a form may be spelled alike, and Japanese words are joined without spaces. Such
namesakes are told apart by their frequencies, and failing that by their order.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.counting.listed_hits import token_ranges
from ordcorpus.analyses.framework.drilldown import RowKey
from ordcorpus.search.spans.stretches import Stretches
from ordcorpus.search.subcorpus import Scope, Subcorpus
from ordcorpus.util.arrays import NO_INTS, Ints, as_mask
from ordcorpus.util.tally import group_numbers

_Key = tuple[int, ...]


class Candidates(NamedTuple):
    """Runs of one shape in one scope."""

    starts: Ints
    ends: Ints
    codes: Sequence[Ints]
    """What they are counted under."""
    cells: dict[str, pa.Array]
    """How the table's columns spell them."""


def runs_of_row(
    subcorpus: Subcorpus, row: RowKey, candidates: Callable[[Scope], Iterable[Candidates]]
) -> Callable[[Scope], Stretches]:
    """Of the candidates that are spelled as the row is, those with the codes that it counts."""

    def partial(scope: Scope) -> dict[_Key, Ints]:
        by_key = {}
        for shape, runs in enumerate(candidates(scope)):
            alike = [as_mask(pc.equal(cells, row.text(name))) for name, cells in runs.cells.items()]
            fits = np.logical_and.reduce(alike)
            codes, edges = [column[fits] for column in runs.codes], np.array(runs[:2])[:, fits]
            numbers = group_numbers(codes)
            for first in np.unique(numbers, return_index=True)[1]:
                key = (shape, *(int(column[first]) for column in codes))
                by_key[key] = edges[:, numbers == numbers[first]]
        return by_key

    namesakes: dict[_Key, dict[Scope, Ints]] = defaultdict(dict)
    for scope, by_key in zip(subcorpus.scopes, subcorpus.map(partial), strict=True):
        for key, edges in by_key.items():
            namesakes[key][scope] = edges

    def distance(key: _Key) -> _Key:
        frequency = sum(edges.shape[1] for edges in namesakes[key].values())
        return abs(frequency - row.number("frequency")), *key

    nearest = sorted(namesakes, key=distance)[: row.number("namesakes") + 1]
    chosen = namesakes[nearest[-1]] if nearest else {}
    return lambda scope: token_ranges(scope, *chosen.get(scope, (NO_INTS, NO_INTS)))
