"""Pictures of spectra, growth curves and slopes."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from ordcorpus.errors import UsageError
from ordcorpus.results.figures import COLOURS, new_figure, set_as_text, shortened
from ordcorpus.stats.lexical.spectra import Spectra, zipf_slope
from ordcorpus.util.arrays import Floats, as_numpy, changes, encode

LONGEST_LABEL = 32
_MODELS = {"zm": "ZM", "fzm": "finite ZM", "gigp": "GIGP"}


def float_column(table: pa.Table, name: str) -> Floats:
    return as_numpy(table[name].cast(pa.float64()))


def _groups(table: pa.Table, first: str, top: int) -> Iterator[tuple[str, pa.Table, str]]:
    """The first groups' names, rows and colours. A group's column stands before `first`."""
    if not len(table):
        raise UsageError("there is nothing to plot")
    if table.column_names[0] == first:
        yield "", table, COLOURS[0]
        return
    starts = [*np.flatnonzero(changes(encode(table[0])[1])).tolist(), len(table)]
    for start, end, colour in zip(starts[:top], starts[1:], COLOURS, strict=False):
        name = shortened(str(table[0][start].as_py()), LONGEST_LABEL)
        yield name, table[start:end], colour


def finish_axes(axes: Axes, x: str, y: str, *, legend: bool = True) -> None:
    axes.set(xlabel=x, ylabel=y)
    axes.spines[["top", "right"]].set_visible(False)
    for axis, scale in (axes.xaxis, axes.get_xscale()), (axes.yaxis, axes.get_yscale()):
        axis.set_major_formatter(StrMethodFormatter("{x:,.10g}"))
        axis.set_minor_formatter(NullFormatter())
        low, high = axis.get_view_interval()
        if scale == "log" and high < 100 * low:
            axis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    if legend and (lines := [*axes.lines, *axes.collections]):
        # Given by hand, since matplotlib drops a name that starts with an underscore.
        named = [line for line in lines if not str(line.get_label()).startswith("_child")]
        labels = [str(line.get_label()) for line in named]
        set_as_text(axes.legend(named, labels, fontsize="small").get_texts())


def _say_if_cut(figure: Figure, table: pa.Table, first: str, top: int) -> None:
    groups, shown = len(table[0].unique()), min(top, len(COLOURS))
    if table.column_names[0] != first and groups > shown:
        figure.suptitle(f"The first {shown} of {groups:,} groups", fontsize="medium")


def spectrum_plot(table: pa.Table, top: int) -> Figure:
    figure = new_figure(width=10)
    left, right = figure.subplots(1, 2)
    for name, rows, colour in _groups(table, "m", top):
        spectra = Spectra.single(float_column(rows, "m"), float_column(rows, "Vm"))
        [slope], _ = zipf_slope(spectra)
        label = ", ".join(filter(None, (name, f"slope {slope:.2f}" if slope > 0 else "")))
        left.loglog(spectra.m, spectra.Vm, ".", color=colour)
        right.loglog(spectra.ranks, spectra.m, ".", color=colour, label=label or "types")
        offset = np.mean(np.log(spectra.m) + slope * np.log(spectra.ranks))
        right.loglog(spectra.ranks, np.exp(offset) / spectra.ranks**slope, color=colour, lw=0.8)
    finish_axes(left, "frequency, m", "types with that frequency, Vm", legend=False)
    finish_axes(right, "rank", "frequency")
    _say_if_cut(figure, table, "m", top)
    return figure


def growth_plot(table: pa.Table, top: int) -> Figure:
    groups = list(_groups(table, "tokens", top))
    in_order = "residual" in table.column_names
    has_residuals = in_order and len(groups) == 1
    figure = new_figure(height=5.6 if has_residuals else 4.2)
    heights = [3, 1] if has_residuals else [3]
    panels = figure.subplots(len(heights), sharex=True, squeeze=False, height_ratios=heights)
    axes = panels[0, 0]
    for name, rows, colour in groups:
        x, how = float_column(rows, "tokens"), "observed" if in_order else "interpolated"
        curves = [("", name or how, "-", colour), ("interpolated_", "if shuffled", ":", colour)]
        for (model, title), model_colour in zip(_MODELS.items(), COLOURS[1:], strict=False):
            curves.append((f"{model}_", title, "--", model_colour if len(groups) == 1 else colour))
        for prefix, label, style, line_colour in curves:
            if f"{prefix}types" in rows.column_names:
                named = {"label": label} if len(groups) == 1 or not prefix else {}
                axes.plot(
                    x, float_column(rows, f"{prefix}types"), style, color=line_colour, **named
                )
                if len(groups) == 1:
                    axes.plot(
                        x, float_column(rows, f"{prefix}hapaxes"), style, color=line_colour, lw=0.7
                    )
    axes.set_ylim(0)
    what = "types (thick) and hapaxes (thin)" if len(groups) == 1 else "types"
    finish_axes(axes, "" if has_residuals else "tokens", what)
    if has_residuals:
        panels[1, 0].plot(
            float_column(table, "tokens"), float_column(table, "residual"), color=COLOURS[0], lw=0.8
        )
        panels[1, 0].axhline(0, color=COLOURS[-1], lw=0.5)
        finish_axes(panels[1, 0], "tokens", "new types, z", legend=False)
    _say_if_cut(figure, table, "tokens", top)
    return figure


def slopes_plot(table: pa.Table, top: int) -> Figure:
    """Slopes against size or, where all the texts are equally long, in the order of the rows."""
    slopes, sizes = float_column(table, "zipf_slope"), float_column(table, "tokens")
    if np.isnan(slopes).all():
        raise UsageError("no text is long enough for a Zipf slope, so there is nothing to plot")
    figure, are_equal = new_figure(), len(table) > 1 and not np.ptp(sizes)
    axes = figure.subplots()
    x = np.arange(1.0, len(table) + 1) if are_equal else sizes
    has_outliers = "outlier" in table.column_names
    odd = as_numpy(table["outlier"].is_valid()) if has_outliers else np.zeros(len(table), bool)
    axes.scatter(
        x[~odd], slopes[~odd], 14, COLOURS[0], alpha=0.6, linewidths=0, label="other texts"
    )
    axes.scatter(x[odd], slopes[odd], 18, COLOURS[1], marker="^", label="outlier among equal sizes")
    if odd.sum() <= min(top, 8):
        for row in np.flatnonzero(odd).tolist():
            name, place = (
                shortened(str(table[0][row].as_py()), LONGEST_LABEL),
                (x[row], slopes[row]),
            )
            set_as_text([axes.annotate(name, place, (4, 3), textcoords="offset points", size=8)])
    axes.set_xscale("linear" if are_equal else "log")
    finish_axes(
        axes, "row of the table" if are_equal else "tokens", "Zipf slope", legend=bool(odd.any())
    )
    return figure
