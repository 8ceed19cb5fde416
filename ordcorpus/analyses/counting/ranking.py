"""Putting rows in order, without spelling out those that a limit would drop."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ordcorpus.util.arrays import Ints, as_arrow, changes
from ordcorpus.util.tally import Packing, stable_order, tally


def contenders(merits: NDArray[Any], limit: int | None) -> Ints:
    """The rows that may be among the first `limit`, highest merit first, once ties are broken."""
    if limit is None or limit >= len(merits):
        return np.arange(len(merits))
    merits = np.fmax(merits, -np.inf) if merits.dtype.kind == "f" else merits
    return np.flatnonzero(merits >= np.partition(merits, -max(limit, 1))[-max(limit, 1)])


def best_first(merits: Ints, limit: int | None) -> Ints:
    """The first `limit` rows, by falling merit and then in their present order."""
    rows = contenders(merits, limit)
    return rows[stable_order(merits.max(initial=0) - merits[rows])][:limit]


def best_and_commonest(merits: NDArray[Any], frequencies: Ints, limit: int | None) -> Ints:
    """The first `limit` rows by falling merit, NaN last; then by falling frequency, and in order.

    >>> best_and_commonest(np.array([np.nan, 2, 2, 2, 3]), np.array([9, 1, 4, 1, 1]), 5).tolist()
    [4, 2, 1, 3, 0]
    """
    rows = contenders(merits, limit)
    keys = -np.fmax(merits[rows], -np.inf)
    # Two unstable sorts are much quicker than one lexsort.
    order = np.argsort(keys)
    rows, most = rows[order], int(frequencies.max(initial=0))
    packing = Packing(max(len(merits), most) + 1, 3)
    packed = packing.pack([np.cumsum(changes(keys[order])), most - frequencies[rows], rows])
    return packing.unpack(tally(packed).keys)[2][:limit]


def ranked(
    table: pa.Table, falling: Sequence[str], rising: Sequence[str], limit: int | None
) -> pa.Table:
    keys = [(name, "descending") for name in falling] + [(name, "ascending") for name in rising]
    return table.take(pc.sort_indices(table, keys)[:limit])


def scores(values: NDArray[Any]) -> pa.Array:
    """A column of scores, empty where the measure is undefined."""
    return as_arrow(np.asarray(values, float), mask=np.isnan(values))
