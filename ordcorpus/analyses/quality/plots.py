"""Pictures of spectra, growth curves, slopes and error rates."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullFormatter, StrMethodFormatter

from ordcorpus.errors import UsageError
from ordcorpus.results.figures import COLOURS, PALE, new_figure, set_as_text, shortened
from ordcorpus.stats.lexical.spectra import Spectra, zipf_slope
from ordcorpus.util.arrays import Floats, as_numpy, changes, encode

_LABEL = 32
_MODELS = {"zm": "ZM", "fzm": "finite ZM", "gigp": "GIGP"}


def _numbers(table: pa.Table, name: str) -> Floats:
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
        name = shortened(str(table[0][start].as_py()), _LABEL)
        yield name, table[start:end], colour


def _finish(axes: Axes, x: str, y: str, *, legend: bool = True) -> None:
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
        spectra = Spectra.single(_numbers(rows, "m"), _numbers(rows, "Vm"))
        [slope], _ = zipf_slope(spectra)
        label = ", ".join(filter(None, (name, f"slope {slope:.2f}" if slope > 0 else "")))
        left.loglog(spectra.m, spectra.Vm, ".", color=colour)
        right.loglog(spectra.ranks, spectra.m, ".", color=colour, label=label or "types")
        offset = np.mean(np.log(spectra.m) + slope * np.log(spectra.ranks))
        right.loglog(spectra.ranks, np.exp(offset) / spectra.ranks**slope, color=colour, lw=0.8)
    _finish(left, "frequency, m", "types with that frequency, Vm", legend=False)
    _finish(right, "rank", "frequency")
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
        x, how = _numbers(rows, "tokens"), "observed" if in_order else "interpolated"
        curves = [("", name or how, "-", colour), ("interpolated_", "if shuffled", ":", colour)]
        for (model, title), model_colour in zip(_MODELS.items(), COLOURS[1:], strict=False):
            curves.append((f"{model}_", title, "--", model_colour if len(groups) == 1 else colour))
        for prefix, label, style, line_colour in curves:
            if f"{prefix}types" in rows.column_names:
                named = {"label": label} if len(groups) == 1 or not prefix else {}
                axes.plot(x, _numbers(rows, f"{prefix}types"), style, color=line_colour, **named)
                if len(groups) == 1:
                    axes.plot(
                        x, _numbers(rows, f"{prefix}hapaxes"), style, color=line_colour, lw=0.7
                    )
    axes.set_ylim(0)
    what = "types (thick) and hapaxes (thin)" if len(groups) == 1 else "types"
    _finish(axes, "" if has_residuals else "tokens", what)
    if has_residuals:
        panels[1, 0].plot(
            _numbers(table, "tokens"), _numbers(table, "residual"), color=COLOURS[0], lw=0.8
        )
        panels[1, 0].axhline(0, color=COLOURS[-1], lw=0.5)
        _finish(panels[1, 0], "tokens", "new types, z", legend=False)
    _say_if_cut(figure, table, "tokens", top)
    return figure


def slopes_plot(table: pa.Table, top: int) -> Figure:
    """Slopes against size or, where all the texts are equally long, in the order of the rows."""
    slopes, sizes = _numbers(table, "zipf_slope"), _numbers(table, "tokens")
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
            name, place = shortened(str(table[0][row].as_py()), _LABEL), (x[row], slopes[row])
            set_as_text([axes.annotate(name, place, (4, 3), textcoords="offset points", size=8)])
    axes.set_xscale("linear" if are_equal else "log")
    _finish(
        axes, "row of the table" if are_equal else "tokens", "Zipf slope", legend=bool(odd.any())
    )
    return figure


def errors_plot(table: pa.Table, top: int) -> Figure:
    rated = table.filter(table["error_rate"].is_valid())
    if not len(rated):
        raise UsageError("no document has an error rate, so there is nothing to plot")
    worst = rated.sort_by([("error_rate", "descending")])[: min(top, 200)]
    figure = new_figure(height=1.1 + 0.25 * len(worst))
    axes, rates = figure.subplots(), _numbers(worst, "error_rate")
    bars = axes.barh(range(len(worst)), rates, color=np.where(rates < 1, PALE, COLOURS[0]))
    axes.bar_label(bars, fmt="%.1f", padding=3, size=9)
    shown = f" (the highest {len(worst)} of {len(rated):,})" if len(worst) < len(rated) else ""
    _finish(axes, f"estimated wrong words, %{shown}", "", legend=False)
    names = [shortened(name, _LABEL) for name in worst["document"].to_pylist()]
    axes.set_yticks(range(len(worst)), names, parse_math=False)
    set_as_text(axes.get_yticklabels())
    axes.set(xlim=(0, max(2, 1.1 * rates.max())), ylim=(len(worst) - 0.5, -0.5))
    return figure
