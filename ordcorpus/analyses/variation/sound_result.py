"""The result of `phonosemantics` and `pseudowords`."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from ordcorpus.results.result import BARS, MOST_BARS, Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, repr=False)
class SoundScores(Result):
    plotted_scale: str = ""

    def plot(self, *, top: int = BARS) -> "Figure":
        """The `top` rows on the first scale."""
        from ordcorpus.analyses.variation.sound_plot import draw_scores

        return draw_scores(self.table, self.plotted_scale, min(top, MOST_BARS))
