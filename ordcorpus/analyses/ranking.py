"""Putting rows in order, without spelling out those that a limit would drop."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ordcorpus.model.arrays import Ints


def contenders(merits: NDArray[Any], limit: int | None) -> Ints:
    """The rows that may be among the first `limit`, highest merit first, once ties are broken."""
    if limit is None or limit >= len(merits):
        return np.arange(len(merits))
    merits = np.nan_to_num(merits, nan=-np.inf)
    return np.flatnonzero(merits >= np.partition(merits, -max(limit, 1))[-max(limit, 1)])


def best_first(merits: NDArray[Any], limit: int | None) -> Ints:
    """The first `limit` rows, by falling merit and then in their present order."""
    rows = contenders(merits, limit)
    return rows[np.argsort(-merits[rows], kind="stable")][:limit]


def ranked(
    table: pa.Table, falling: Sequence[str], rising: Sequence[str], limit: int | None
) -> pa.Table:
    keys = [(name, "descending") for name in falling] + [(name, "ascending") for name in rising]
    return table.sort_by(keys)[:limit]


def scores(values: NDArray[Any]) -> pa.Array:
    """A column of scores, empty where the measure is undefined."""
    return pa.array(values, pa.float64(), mask=np.isnan(values))
