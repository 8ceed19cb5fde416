"""A result's picture: bars, lines over periods, or a profile of a corpus's parts."""

from collections.abc import Mapping
from itertools import compress
from typing import Any

import numpy as np
import pyarrow as pa
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.text import Text

from ordcorpus.results.chart import NO_VALUE, Chart
from ordcorpus.results.figures import COLOURS, PALE, new_figure, set_as_text, shortened
from ordcorpus.results.headings import command_in_words, in_words
from ordcorpus.util.arrays import Floats, Ints, as_numpy, changes

_MOST_MARKERS = 60
_LONGEST_LABEL = 40
_LONGEST_TITLE = 70
_BESIDE: dict[str, Any] = {"frameon": False, "loc": "upper left", "bbox_to_anchor": (1, 1)}


def draw(
    table: pa.Table, chart: Chart, provenance: Mapping[str, Any], total: int, top: int
) -> Figure:
    """`total` is the number of rows that there are, and `top` the most bars to draw."""
    painter, scope = _bars, [*provenance.get("where", ())]
    if reference := provenance.get("compared_with"):
        scope.append(f"against {reference}")
    if chart.skips_empty:
        total -= table[chart.value].null_count
        table = table.filter(table[chart.value].is_valid())
    if chart.places:
        painter, rows = _lines, len(table)
        table = table.filter(table[chart.labels[0]].is_valid())
        if len(table) < rows:
            scope.append(f"without what has no {chart.labels[0]}")
            total -= rows - len(table)
    elif chart.widths and len(table) > top:
        painter = _profile
    else:
        table = table[:top]
    if len(table) < total:
        scope.append(f"first {len(table)} of {total:,} rows")
    command = command_in_words(provenance.get("analysis") or "")
    subject = ": ".join(filter(None, (command, provenance.get("query"))))
    lines = filter(None, (subject, ", ".join(scope)))
    title = "\n".join(shortened(line, _LONGEST_TITLE) for line in lines)

    figure = new_figure(height=1.4 + 0.28 * len(table) if painter is _bars else 4.2)
    axes = figure.subplots()
    axes.spines[["top", "right"]].set_visible(False)
    set_as_text([figure.suptitle(title), *painter(axes, table, chart)])
    return figure


def _bars(axes: Axes, table: pa.Table, chart: Chart) -> list[Text]:
    """Like the other painters, it returns the texts that may hold users' words."""
    values = _numbers(table, chart.value)
    rows: Floats = np.arange(len(table), dtype=float)
    lengths = ends = np.nan_to_num(values)
    ticks, names, texts = rows, _names(table, chart.labels), []
    colours: Any = COLOURS[0]
    series = _names(table, chart.labels[-1:])
    if chart.is_clustered and 0 < len(set(series)) <= len(COLOURS):
        rows, ticks, names = _clusters(_names(table, chart.labels[:-1]))
        kinds = _names(table.select(chart.labels[-1:]).sort_by(chart.labels[-1]), chart.labels[-1:])
        colour_of = dict(zip(dict.fromkeys(kinds), COLOURS, strict=False))
        colours = [colour_of[name] for name in series]
        patches = [Patch(color=colour) for colour in colour_of.values()]
        legend = axes.legend(patches, list(colour_of), title=chart.labels[-1], **_BESIDE)
        texts = [
            legend.get_title(),
            *legend.get_texts(),
            axes.set_ylabel(": ".join(chart.labels[:-1])),
        ]
        axes.barh(rows, lengths, color=colours, alpha=0.45 if chart.limits else 1)
    else:
        axes.barh(rows, lengths, color=PALE if chart.limits else colours)
    labels = list(map(_bar_label, table[chart.value].to_pylist()))
    if chart.limits:
        low, high = (_numbers(table, name) for name in chart.limits)
        reach = _reach(values)
        ends = np.fmax(np.minimum(high, reach), lengths)
        axes.hlines(rows, low, ends, color=colours)
        axes.scatter(values, rows, 16, color=colours, clip_on=False)
        axes.plot(ends[high > reach], rows[high > reach], ">", color=COLOURS[0], ms=4)
        for row in np.flatnonzero(high >= 0):
            digits = 0 if values[row] >= 10 else 2
            value, least, most = (f"{column[row]:,.{digits}f}" for column in (values, low, high))
            labels[row] = f"{value} ({least}–{most})"
    for row, end, label in zip(rows, ends, labels, strict=True):
        offset, side = (-4, "right") if end < 0 else (4, "left")
        place: dict[str, Any] = {"textcoords": "offset points", "ha": side, "va": "center"}
        axes.annotate(label, (end, row), (offset, 0), **place)
    axes.set_yticks(ticks, names)
    axes.set_ylim(rows.max(initial=0) + 0.6, -0.6)
    axes.margins(x=0.4 if chart.limits else 0.18)
    axes.locator_params("x", nbins=6, integer=pa.types.is_integer(table[chart.value].type))
    return [axes.set_xlabel(in_words(chart.axis)), *axes.get_yticklabels(), *texts]


def _clusters(names: list[str]) -> tuple[Floats, Floats, list[str]]:
    """Where each bar lies, with a gap where the name changes; and each run's middle and name."""
    starts = changes(np.array(names))
    runs = np.cumsum(starts) - 1
    places: Floats = np.arange(len(names), dtype=float) + 0.6 * runs
    return places, np.bincount(runs, places) / np.bincount(runs), list(compress(names, starts))


def _lines(axes: Axes, table: pa.Table, chart: Chart) -> list[Text]:
    period, *named = chart.labels
    places = np.array(chart.places)
    starts = range(0, len(table), len(places))
    is_crowded, lines = len(places) > _MOST_MARKERS, []
    for start, colour, marker in zip(starts, COLOURS, "os^Dv<", strict=False):
        series = table[start : start + len(places)]
        at, size = places[: len(series)], 2 if is_crowded else 5
        lines += axes.plot(at, _numbers(series, chart.value), color=colour, marker=marker, ms=size)
        if chart.limits:
            low, high = (_numbers(series, name) for name in chart.limits)
            # Side by side, the intervals of several lines do not hide each other.
            step = np.diff(places).min(initial=np.ptp(places) or 1) / 16
            beside = at + step * (len(lines) - (len(starts) + 1) / 2)
            lines[-1].set_xdata(beside)
            reach = _reach(_numbers(table, chart.value))
            ends, pale = np.minimum(high, reach), to_rgba(colour, 0.55)
            axes.vlines(beside, low, ends, color=pale, lw=1 if is_crowded else 2)
            axes.scatter(beside[high > reach], ends[high > reach], size**2, [pale], marker="^")
    ticks = _spaced(places[: len(table)], 12)
    names = _names(table.take(ticks), (period,))
    slanted = len(names) * max(map(len, names), default=0) > 50
    slant: dict[str, Any] = {"rotation": 40, "ha": "right"} if slanted else {}
    axes.set_xticks(places[ticks], names, **slant)
    _rate_axis(axes, chart)
    texts = [axes.set_xlabel(period), *axes.get_xticklabels()]
    if named and lines:
        labels = _names(table.take(list(starts)), tuple(named))
        legend = axes.legend(lines, labels, **_BESIDE)
        texts += legend.get_texts()
    return texts


def _profile(axes: Axes, table: pa.Table, chart: Chart) -> list[Text]:
    """Each row is as wide as it is large, so that an area is a number of hits."""
    edges = np.append(0, np.cumsum(_numbers(table, chart.widths or "")))
    values = np.nan_to_num(_numbers(table, chart.value))
    axes.fill_between(edges, np.append(values, 0), step="post", color=COLOURS[0], lw=0)
    # A narrow part would otherwise fall between two pixels.
    middles = (edges[:-1] + edges[1:]) / 2
    axes.vlines(middles[values > 0], 0, values[values > 0], color=COLOURS[0], lw=0.5)
    axes.set_xlim(0, edges[-1])
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.locator_params("x", nbins=6, integer=True)
    _rate_axis(axes, chart)
    return [axes.set_xlabel(f"{chart.widths}, through all {len(table):,} parts in order")]


def _reach(values: Floats) -> float:
    """An interval that goes further ends in an arrow, so that it cannot flatten all the rest."""
    return 2 * np.nan_to_num(values).max(initial=0) or np.inf


def _rate_axis(axes: Axes, chart: Chart) -> None:
    axes.set_ylabel(in_words(chart.axis))
    axes.set_ylim(bottom=0)
    axes.yaxis.set_major_formatter("{x:,.10g}")
    axes.grid(axis="y", alpha=0.25)


def _spaced(places: Floats, most: int) -> Ints:
    """The rows of places far enough apart to be labelled."""
    rows: list[int] = []
    for row, place in enumerate(places):
        if not rows or place - places[rows[-1]] >= (places[-1] - places[0]) / most:
            rows.append(row)
    return np.array(rows, np.int64)


def _numbers(table: pa.Table, column: str) -> Floats:
    """A column as floats, with NaN for what is missing or infinite."""
    values = as_numpy(table[column].cast(pa.float64(), safe=False))
    return np.where(np.isfinite(values), values, np.nan)


def _names(table: pa.Table, labels: tuple[str, ...]) -> list[str]:
    separator = " … " if labels == ("pre", "post") else ": "
    names = (
        separator.join(NO_VALUE if cell is None else str(cell) for cell in row.values())
        for row in table.select(labels).to_pylist()
    )
    return [shortened(name, _LONGEST_LABEL) for name in names]


def _bar_label(value: float | None) -> str:
    if value is None:
        return ""
    return f"{value:,}" if isinstance(value, int) else f"{value:,.2f}"
