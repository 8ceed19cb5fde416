"""Pictures of texts: maps with a hull around each class, grids, trees and strips."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import Bbox
from scipy.cluster import hierarchy
from scipy.spatial import ConvexHull

from ordcorpus.analyses.stylometry.explore.map_plot import MapPlot
from ordcorpus.analyses.stylometry.features.feature_table import Classes, FeatureTable
from ordcorpus.results.figures import COLOURS, new_figure, set_as_text, shortened
from ordcorpus.stats.multivariate.class_measures import BestClusters
from ordcorpus.util.arrays import Floats, Ints, Mask

_MARKERS = "os^Dv<P"
_MOST_NAMED = 60
_MOST_LEAVES_NAMED = 200
_MOST_CLASSES_NAMED = 24
_LONGEST_NAME = 28
_SIDES = [(x, y) for y in (0, 7, -7, 14, -14) for x in (5, -5)]


def scatter(
    picture: MapPlot,
    places: Floats,
    titles: list[str],
    runs: Floats | None = None,
    stability: pa.Table | None = None,
) -> Figure:
    figure = new_figure(width=8, height=6 if stability is None else 8.4)
    if stability is None:
        axes = figure.subplots()
    else:
        axes, below = figure.subplots(2, height_ratios=[3, 1])
        _stability(below, stability)
    is_flat = places.shape[1] == 1
    if is_flat:
        # One axis: each class has a line of its own, on which texts are set off a little.
        lanes = picture.classes.codes + np.resize(np.linspace(-0.25, 0.25, 7), len(places))
        places = np.column_stack([places, -lanes])
        axes.set_yticks([])
    else:
        places = places[:, :2]
        axes.set_ylabel(titles[1])
        axes.set_aspect("equal", "datalim")
    for rows, _, style in _classes(picture.classes):
        if not is_flat and picture.classes.codes[rows][0] >= 0:
            axes.fill(*_hull(places[rows]).T, color=style["color"], alpha=0.15, lw=1.5)
        if runs is not None and not is_flat:
            shifts = np.stack(np.broadcast_arrays(places[rows], runs[:, rows, :2]), axis=2)
            lines = shifts.reshape(-1, 2, 2).tolist()
            axes.add_collection(LineCollection(lines, colors=style["color"], lw=0.4, alpha=0.5))
    axes.set_xlabel(titles[0])
    axes.margins(0.1)
    axes.spines[["top", "right"]].set_visible(False)
    return _with_points(figure, axes, picture, places)


def grid(picture: MapPlot, cells: Ints, borders: Floats) -> Figure:
    figure, side = new_figure(width=8, height=7), len(borders)
    axes = figure.subplots()
    edges = np.arange(side + 1) + 0.5
    # The darkest greys are kept back, since names are written over the cells.
    light, dark = borders.min(), borders.min() + 2.5 * (np.ptp(borders) or 1)
    axes.pcolormesh(edges, edges, borders, cmap="Greys", vmin=light, vmax=dark, ec="white")
    places = np.column_stack(np.divmod(cells, side)[::-1]) + 1.0
    for cell in np.unique(cells):
        rows = np.flatnonzero(cells == cell)
        rows = rows[np.argsort(picture.classes.codes[rows], kind="stable")]
        if len(cells) <= _MOST_NAMED:
            places[rows, 0] -= 0.42
            places[rows, 1] += np.linspace(-0.5, 0.5, len(rows) + 2)[1:-1]
        else:
            across = int(np.ceil(np.sqrt(len(rows))))
            within = np.column_stack(np.divmod(np.arange(len(rows)), across)[::-1])
            places[rows] += 0.9 * ((within + 0.5) / across - 0.5)
    axes.invert_yaxis()
    axes.locator_params(integer=True)
    axes.set(xlabel="column (darker cells differ more from their neighbours)", ylabel="row")
    return _with_points(figure, axes, picture, places, longest=max(85 // side, 8))


def tree(picture: MapPlot, merges: Floats, axis: str, best: BestClusters | None = None) -> Figure:
    size, (names, codes) = len(picture.names), picture.classes
    order, is_named = hierarchy.leaves_list(merges), size <= _MOST_LEAVES_NAMED
    figure = new_figure(width=8, height=1.4 + 0.19 * size if is_named else 11)
    axes = figure.subplots()
    # SciPy's own drawing recurses, and a long chain of texts is too deep for it.
    heights, rows = np.append(np.zeros(size), merges[:, 2]), np.zeros(2 * size - 1)
    rows[order], forks = np.arange(size), []
    for node, (a, b) in enumerate(merges[:, :2].astype(int), size):
        rows[node] = (rows[a] + rows[b]) / 2
        ends = [(a, a), (node, a), (node, b), (b, b)]
        forks.append([(heights[across], rows[down]) for across, down in ends])
    axes.add_collection(LineCollection(forks, colors=COLOURS[-1], lw=1 if is_named else 0.4))
    for members, name, style in _classes(picture.classes):
        code = codes[members][0]
        name += f", F = {best.f[code]:.2f}" if best and code >= 0 else ""
        axes.plot(heights[:size][members], rows[:size][members], label=name, clip_on=False, **style)
        if best and code >= 0 and (node := best.nodes[code]) >= size:
            style.update(ms=9, mfc="white")
            axes.plot(heights[node], rows[node], **style)
            place = heights[node], rows[node]
            axes.annotate(
                f"{best.f[code]:.2f}",
                place,
                (-7, 3),
                textcoords="offset points",
                ha="right",
                size=8,
            )
    axes.set(xlim=(1.05 * heights.max(), -0.015 * heights.max()), ylim=(size, -1), xlabel=axis)
    axes.yaxis.tick_right()
    labels = [shortened(picture.names[row], 40) for row in order] if is_named else []
    axes.set_yticks(range(len(labels)), labels, size=8)
    axes.tick_params("y", length=0)
    axes.spines[["top", "right", "left"]].set_visible(False)
    texts = [figure.suptitle(picture.title), *axes.get_yticklabels()]
    set_as_text([*texts, *_legend(figure, axes, len(names))])
    return figure


def strips(table: FeatureTable, classes: Classes) -> Figure:
    count, shown = len(table.features), classes.names[:_MOST_CLASSES_NAMED]
    across = min(max(count, 1), 3)
    down = max(-(-count // across), 1)
    figure = new_figure(width=2 + 2.3 * across, height=0.5 + down * (0.8 + 0.22 * len(shown)))
    panels = figure.subplots(down, across, sharey=True, squeeze=False).ravel()
    cut = f" (first {len(shown)} of {len(classes.names)} classes)" if shown != classes.names else ""
    texts = [figure.suptitle(f"each text, and each class's median{cut}")]
    for axes, feature, values in zip(panels, table.features, table.values.T, strict=False):
        for lane, (rows, _, style) in zip(range(len(shown)), _classes(classes), strict=False):
            offsets = np.resize([0, -0.16, 0.16, -0.08, 0.08], rows.sum())
            style.update(ms=3.5, alpha=0.7)
            axes.plot(values[rows], lane + offsets, **style)
            axes.vlines(np.median(values[rows]), lane - 0.4, lane + 0.4, "black", lw=1)
        axes.set_yticks(range(len(shown)), [shortened(name, _LONGEST_NAME) for name in shown])
        axes.set_ylim(len(shown) - 0.5, -0.5)
        axes.locator_params("x", nbins=4)
        axes.spines[["top", "right"]].set_visible(False)
        texts += [axes.set_title(shortened(feature, _LONGEST_NAME)), *axes.get_yticklabels()]
    for spare in panels[count:]:
        spare.set_axis_off()
    set_as_text(texts)
    return figure


def _classes(classes: Classes) -> Iterator[tuple[Mask, str, dict[str, Any]]]:
    """Each class's rows, name and way of drawing; last, the texts without a class."""
    size = 6 if len(classes.codes) <= _MOST_LEAVES_NAMED else 2.5
    for code, name in enumerate(classes.names):
        look = {"color": COLOURS[code % len(COLOURS)], "marker": _MARKERS[code % len(_MARKERS)]}
        yield classes.codes == code, shortened(name, _LONGEST_NAME), {**look, "ls": "", "ms": size}
    if (rest := classes.codes < 0).any():
        colour, marker = ("black", "x") if classes.names else (COLOURS[0], "o")
        yield rest, "(no value)", {"color": colour, "marker": marker, "ls": "", "ms": size}


def _hull(points: Floats) -> Floats:
    """Qhull jogs the points, so that those on one line have a hull too."""
    distinct = np.unique(points, axis=0)
    return (
        distinct
        if len(distinct) < 3
        else distinct[ConvexHull(distinct, qhull_options="QJ").vertices]
    )


def _legend(figure: Figure, axes: Axes, classes: int) -> list[Text]:
    if not classes:
        return []
    # Matplotlib's own choice of lines would drop a class whose name starts with _.
    lines = [line for line in axes.lines if not str(line.get_label()).startswith("_child")]
    shown = lines[:_MOST_CLASSES_NAMED]
    title = f"first {len(shown)} of {len(lines)}" if len(shown) < len(lines) else None
    legend = figure.legend(
        shown, ["-"] * len(shown), loc="outside right center", frameon=False, title=title
    )
    for text, mark, line in zip(legend.get_texts(), legend.get_lines(), shown, strict=True):
        text.set_text(str(line.get_label()))
        mark.set_markersize(6)
    return legend.get_texts()


def _with_points(
    figure: Figure, axes: Axes, picture: MapPlot, places: Floats, longest: int = _LONGEST_NAME
) -> Figure:
    for rows, name, style in _classes(picture.classes):
        axes.plot(*places[rows].T, label=name, **style)
    named = np.arange(len(places))
    if len(named) > _MOST_NAMED:
        # In a crowd, the texts without a class are the ones that a reader looks for.
        named = np.flatnonzero(picture.classes.codes < 0)
    look: dict[str, Any] = {"textcoords": "offset points", "size": 7, "va": "center"}
    labels = [
        axes.annotate(shortened(picture.names[row], longest), places[row], _SIDES[0], **look)
        for row in (named if len(named) <= _MOST_NAMED else ())
    ]
    legend = _legend(figure, axes, len(picture.classes.names))
    set_as_text([figure.suptitle(picture.title), *legend, *labels])
    _spread_out(figure, axes, labels, places)
    return figure


def _spread_out(figure: Figure, axes: Axes, labels: list[Any], places: Floats) -> None:
    """Move each name to the side of its point where it hides least."""
    if not labels:
        return
    for label in labels:
        label.set_in_layout(False)
    figure.draw_without_rendering()
    taken = [Bbox([point - 2, point + 2]) for point in axes.transData.transform(places)]
    for label in labels:
        box, boxes = label.get_window_extent(), []
        for x, y in _SIDES:
            shift = (np.array([x, y]) - _SIDES[0]) * figure.dpi / 72
            boxes.append(box.translated(shift[0] - (box.width if x < 0 else 0), shift[1]))
        outside = [box.x0 < axes.bbox.x0 or box.x1 > axes.bbox.x1 for box in boxes]
        side = int(
            np.argmin(np.add([box.count_overlaps(taken) for box in boxes], 3 * np.array(outside)))
        )
        label.set(position=_SIDES[side], ha="right" if _SIDES[side][0] < 0 else "left")
        taken.append(boxes[side])


def _stability(axes: Axes, table: pa.Table) -> None:
    lines = {"spread": "between the most different runs", "mean_departure": "from the full data"}
    for (column, name), colour in zip(lines.items(), COLOURS, strict=False):
        axes.plot(
            table["percent"].to_numpy(),
            table[column].to_numpy(),
            "o-",
            color=colour,
            ms=4,
            label=name,
        )
    axes.set(xlim=(100, 0), xlabel="% of the items; the rays above show the maps from 50%")
    axes.set_ylabel("difference in distances")
    axes.set_ylim(bottom=0)
    axes.legend(frameon=False)
    axes.spines[["top", "right"]].set_visible(False)
