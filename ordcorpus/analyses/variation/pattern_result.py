"""The result of `term_patterns`."""

from typing import TYPE_CHECKING

from ordcorpus.results.result import BARS, Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class TermPatterns(Result):
    def plot(self, *, top: int = BARS) -> "Figure":
        """Patterns by size, with a line for each of the first `top` periods."""
        from ordcorpus.analyses.variation.pattern_plot import draw_patterns

        return draw_patterns(self.table, top)
