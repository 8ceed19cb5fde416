"""What the maps of texts have in common: their axes and side tables."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.counting.ranking import scores
from ordcorpus.stats.multivariate.ordination import critical_correlation
from ordcorpus.util.arrays import Floats


def axis_columns(prefix: str, coordinates: Floats) -> dict[str, Floats]:
    return {f"{prefix}{number}": column for number, column in enumerate(coordinates.T, 1)}


def axis_titles(prefix: str, percents: Floats) -> list[str]:
    return [f"{prefix}{number} ({share:.1f}%)" for number, share in enumerate(percents[:2], 1)]


def spectrum(prefix: str, eigenvalues: Floats, total: float) -> dict[str, Any]:
    """The columns of a table with a row for each axis."""
    percents = 100 * eigenvalues / total
    return {
        "axis": [f"{prefix}{number + 1}" for number in range(len(eigenvalues))],
        "eigenvalue": eigenvalues,
        "percent": percents,
        "cumulative": np.cumsum(percents),
    }


def loading_table(prefix: str, features: Sequence[str], loadings: Floats, size: int) -> pa.Table:
    """Features by the strength of their loading on the first axis, with the significant axes."""
    columns = axis_columns(prefix, loadings)
    beyond = np.abs(loadings) > critical_correlation(size)
    table = {
        "feature": list(features),
        **{name: scores(column) for name, column in columns.items()},
        "significant": [" ".join(np.array(list(columns))[row]) for row in beyond],
    }
    return pa.table(table).take(np.argsort(-np.abs(loadings[:, 0]), kind="stable"))
