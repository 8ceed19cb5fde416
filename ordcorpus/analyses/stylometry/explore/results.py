"""The results that have pictures of their own."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from ordcorpus.results.result import BARS, Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from ordcorpus.analyses.stylometry.explore.map_plot import MapPlot
    from ordcorpus.analyses.stylometry.features.feature_table import Classes, FeatureTable

_MOST_PLOTTED = 9


@dataclass(frozen=True, repr=False)
class MapResult(Result):
    picture: "MapPlot | None" = None

    def plot(self, *, top: int = BARS) -> "Figure":
        """Every text, whatever `top` is."""
        if self.picture is None:
            return super().plot(top=top)
        from ordcorpus.analyses.stylometry.explore import plots

        painter: Callable[..., Figure] = getattr(plots, self.picture.painter)
        return painter(self.picture, **self.picture.details)


@dataclass(frozen=True, repr=False)
class Contrasts(Result):
    features: "FeatureTable | None" = None
    classes: "Classes | None" = None

    def plot(self, *, top: int = BARS) -> "Figure":
        """The texts' values of the best features, class by class; nine at most."""
        from ordcorpus.analyses.stylometry.explore.plots import strips

        if self.features is None or self.classes is None:
            return super().plot(top=top)
        best = self.table["feature"][: min(top, _MOST_PLOTTED)].to_pylist()
        columns = np.array(list(map(list(self.features.features).index, best)), np.int64)
        return strips(self.features.columns(columns), self.classes)
