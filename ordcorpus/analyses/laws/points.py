"""A table of x and y, perhaps by group, and its picture."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow.compute as pc

from ordcorpus.results.result import BARS, Result
from ordcorpus.util.arrays import as_numpy, flat

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_MARKERS = 60


@dataclass(frozen=True, repr=False)
class PointsTable(Result):
    x: str = ""
    y: str = ""
    x_label: str = ""
    y_label: str = ""
    joined: bool = True
    """Whether a line runs through each group's points."""
    logarithmic: bool = False

    def plot(self, *, top: int = BARS) -> "Figure":
        """All points of the first groups, of which there are `top` or as many as have colours."""
        from ordcorpus.results.figures import COLOURS, new_figure, set_as_text, shortened

        figure = new_figure()
        axes = figure.subplots()
        axes.spines[["top", "right"]].set_visible(False)
        x, y = (as_numpy(self.table[name].cast("float64")) for name in (self.x, self.y))
        names, groups = [None], np.zeros(len(x))
        labels = flat(self.table.column(0))
        grouped = self.table.column_names[0] != self.x
        # Points that each have a name of their own are one cloud.
        grouped &= self.joined or len(labels.unique()) < len(x) or len(x) <= len(COLOURS)
        if grouped:
            names, groups = (
                labels.unique().to_pylist(),
                as_numpy(pc.index_in(labels, labels.unique())),
            )
        shown, lines = names[: min(top, len(COLOURS))], []
        for number, marker in zip(range(len(shown)), "os^Dv<", strict=False):
            in_group = groups == number
            style: dict[str, Any] = {"ms": 4, "ls": "-" if self.joined else ""}
            style["marker"] = "" if self.joined and in_group.sum() > _MOST_MARKERS else marker
            lines += axes.plot(x[in_group], y[in_group], color=COLOURS[number], **style)
        if self.logarithmic and len(x):
            axes.loglog()
        elif not (x % 1).any():
            axes.locator_params("x", integer=True)
        axes.xaxis.set_major_formatter("{x:,.10g}")
        axes.yaxis.set_major_formatter("{x:,.10g}")
        axes.grid(alpha=0.25)
        about = [self.provenance.get("query"), *self.provenance.get("where", ())]
        if len(shown) < len(names):
            about.append(f"first {len(shown)} of {len(names):,} groups")
        title = (self.provenance.get("analysis"), shortened(", ".join(filter(None, about)), 70))
        texts = [
            figure.suptitle("\n".join(filter(None, title))),
            axes.set_xlabel(self.x_label or self.x.replace("_", " ")),
            axes.set_ylabel(self.y_label or self.y.replace("_", " ")),
        ]
        if grouped and lines:
            called = [shortened("(no value)" if name is None else str(name), 24) for name in shown]
            place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1, 1)}
            texts += axes.legend(lines, called, frameon=False, **place).get_texts()
        set_as_text(texts)
        return figure
