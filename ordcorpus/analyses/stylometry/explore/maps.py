"""A map of texts as a result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.counting.ranking import scores
from ordcorpus.analyses.stylometry.explore.map_plot import MapPlot
from ordcorpus.results.result import BARS, Result
from ordcorpus.stats.multivariate.ordination import critical_correlation
from ordcorpus.util.arrays import Floats

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class MapResult(Result):
    picture: MapPlot | None = None

    def plot(self, *, top: int = BARS) -> "Figure":
        """Every text, whatever `top` is."""
        if self.picture is None:
            return super().plot(top=top)
        from ordcorpus.analyses.stylometry.explore import plots

        painter: Callable[..., Figure] = getattr(plots, self.picture.painter)
        return painter(self.picture, **self.picture.details)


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
