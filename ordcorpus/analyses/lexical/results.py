"""The results of the analyses of a vocabulary, each with its plot."""

from typing import TYPE_CHECKING

from ordcorpus.results.result import BARS, Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Spectrum(Result):
    def plot(self, *, top: int = BARS) -> "Figure":
        from ordcorpus.analyses.lexical.plots import spectrum_plot

        return spectrum_plot(self.table, top)


class VocabularyMeasures(Result):
    def plot(self, *, top: int = BARS) -> "Figure":
        from ordcorpus.analyses.lexical.plots import slopes_plot

        return slopes_plot(self.table, top)


class Growth(Result):
    def plot(self, *, top: int = BARS) -> "Figure":
        from ordcorpus.analyses.lexical.plots import growth_plot

        return growth_plot(self.table, top)
