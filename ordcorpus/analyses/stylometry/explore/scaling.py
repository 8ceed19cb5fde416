"""Multidimensional scaling, and its stability (Embleton, Uritescu & Wheeler 2010)."""

from collections.abc import Callable
from itertools import combinations
from typing import Any

import numpy as np
import pyarrow as pa
from scipy.linalg import orthogonal_procrustes
from scipy.spatial.distance import squareform

from ordcorpus.analyses.framework.table_input import InputTable
from ordcorpus.analyses.stylometry.explore.dissimilarity import Dissimilarity, dissimilarity
from ordcorpus.analyses.stylometry.explore.inputs import ExploreOptions
from ordcorpus.analyses.stylometry.explore.map_plot import MapPlot
from ordcorpus.analyses.stylometry.explore.maps import (
    axis_columns,
    axis_titles,
    spectrum,
)
from ordcorpus.analyses.stylometry.explore.results import MapResult
from ordcorpus.errors import UsageError, counted
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.stats.multivariate.ordination import classical_scaling, scaling_eigenvalues, stress
from ordcorpus.util.arrays import Floats, Ints

LEVELS = (98, 90, 80, 70, 60, 50, 40, 30, 20, 10)
SHOWN_LEVEL = 50
_RUNS = 10
_MOST_TESTED = 1000


def scaled(
    subject: Subcorpus | InputTable,
    wishes: ExploreOptions,
    distance: str | None,
    dimensions: int,
    stability: bool,
    seed: int,
) -> MapResult:
    measured = dissimilarity(subject, wishes, distance)
    material, matrix = measured.material, measured.matrix
    if dimensions >= len(matrix):
        raise UsageError(f"{len(matrix)} texts have {len(matrix) - 1} dimensions at most")
    if stability and len(matrix) > _MOST_TESTED:
        raise UsageError(f"stability is tested on {_MOST_TESTED:,} texts at most")
    places, eigenvalues = classical_scaling(matrix, dimensions), scaling_eigenvalues(matrix)
    axes = spectrum("D", eigenvalues, eigenvalues[eigenvalues > 0].sum())
    axes["cumulative"] = pa.array(axes["cumulative"], mask=eigenvalues < 0)
    explained, misfit = float(axes["percent"][:dimensions].clip(0).sum()), stress(matrix, places)
    notes = [
        f"The map shows {explained:.1f}% of the positive eigenvalues; its stress is {misfit:.3f}."
    ]
    if negative := int((eigenvalues < 0).sum()):
        notes.append(
            f"No space holds these distances exactly: {counted(negative, 'negative eigenvalue')}, "
            f"down to {eigenvalues[-1]:.3g}, against {eigenvalues[0]:.3g} for the first."
        )
    columns, tables = axis_columns("D", places), {"axes": pa.table(axes), **measured.side_tables()}
    details: dict[str, Any] = {"places": places, "titles": axis_titles("D", axes["percent"])}
    if stability:
        if measured.of_items is None:
            raise UsageError("stability needs the features or answers behind the distances")
        tables["stability"], runs = _stability(measured, measured.of_items, places, seed)
        columns["displacement"] = np.linalg.norm(runs - places, axis=2).mean(axis=0)
        details |= {"runs": runs, "stability": tables["stability"]}
        notes.append(
            f"displacement is a text's mean shift on maps from {SHOWN_LEVEL}% of the items."
        )
    title = f"multidimensional scaling, {measured.name} distances\nstress {misfit:.3f}"
    return MapResult(
        material.keyed(columns),
        tables,
        {**measured.provenance, "dimensions": dimensions, "explained": explained, "stress": misfit},
        (*measured.notes, *notes),
        picture=MapPlot("scatter", title, material.names, material.classes, details),
    )


def _stability(
    measured: Dissimilarity, of_items: Callable[[Ints], Floats], places: Floats, seed: int
) -> tuple[pa.Table, Floats]:
    """A row for each level, and the maps of one level, turned to match the whole one."""
    random, full = np.random.default_rng(seed), squareform(measured.matrix, checks=False)
    rows, maps = [], {}
    for level in LEVELS:
        size = max(measured.items * level // 100, 1)
        drawn = (np.sort(random.choice(measured.items, size, replace=False)) for _ in range(_RUNS))
        runs = [squareform(of_items(items), checks=False) for items in drawn]
        departures = [_difference(run, full) for run in runs]
        maps[level] = np.array([_aligned(run, full.mean(), places) for run in runs])
        rows.append(
            {
                "percent": level,
                "items": size,
                "spread": max(_difference(*pair) for pair in combinations(runs, 2)),
                "mean_departure": np.mean(departures),
                "max_departure": max(departures),
                "displacement": np.linalg.norm(maps[level] - places, axis=2).mean(),
            }
        )
    return pa.Table.from_pylist(rows), maps[SHOWN_LEVEL]


def _difference(first: Floats, second: Floats) -> float:
    """The root mean square, over the pairs that have a distance in both."""
    squares = (first - second) ** 2
    return float(np.sqrt(np.nansum(squares) / max(int((squares >= 0).sum()), 1)))


def _aligned(run: Floats, usual: float, places: Floats) -> Floats:
    """Two places that share no answer in this run are taken to be the usual distance apart."""
    points = classical_scaling(squareform(np.nan_to_num(run, nan=usual)), places.shape[1])
    return points @ orthogonal_procrustes(points, places)[0]
