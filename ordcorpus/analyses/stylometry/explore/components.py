"""Maps that need no classes: principal components, factors and the self-organising map."""

import warnings
from collections import Counter

import numpy as np
import pyarrow as pa
from sklearn.decomposition import PCA, FactorAnalysis
from sklearn.exceptions import ConvergenceWarning

from ordcorpus.analyses.stylometry.explore.inputs import PreparedFeatures
from ordcorpus.analyses.stylometry.explore.map_plot import MapPlot
from ordcorpus.analyses.stylometry.explore.maps import (
    axis_columns,
    axis_titles,
    loading_table,
    spectrum,
)
from ordcorpus.analyses.stylometry.explore.results import MapResult
from ordcorpus.analyses.stylometry.features.feature_table import FeatureTable
from ordcorpus.errors import UsageError, counted
from ordcorpus.messages import advise
from ordcorpus.stats.multivariate.distances import Scaling
from ordcorpus.stats.multivariate.ordination import correlations, critical_correlation, signs
from ordcorpus.stats.multivariate.self_organising import self_organise
from ordcorpus.util.arrays import Floats

_MOST_USUAL_AXES = 10
_MOST_ROUNDS = 1000
_EXACT_UP_TO = 100


def principal(material: PreparedFeatures, dimensions: int | None) -> MapResult:
    table = material.normalised("z_scores")
    pca = _decomposed(table.values)
    eigenvalues = pca.explained_variance_
    eigenvalues = eigenvalues[eigenvalues > 1e-10 * eigenvalues[0]]
    above = int((eigenvalues > 1).sum())
    if dimensions and dimensions > len(eigenvalues):
        raise UsageError(f"these texts have only {counted(len(eigenvalues), 'component')}")
    kept = dimensions or min(max(above, 2), _MOST_USUAL_AXES, len(eigenvalues))
    places = pca.transform(table.values)[:, :kept]
    loadings = correlations(table.values, places)
    axes = spectrum("PC", eigenvalues, eigenvalues.sum())
    note = (
        f"Eigenvalues above 1: {above}. The first {counted(kept, 'component')} hold "
        f"{axes['cumulative'][kept - 1]:.1f}% of the variance."
    )
    return _map(material, table, "principal components", "PC", places, loadings, axes, [note])


def _decomposed(values: Floats) -> PCA:
    return PCA(svd_solver="covariance_eigh" if len(values) > 10 * values.shape[1] else "full").fit(
        values
    )


def factored(material: PreparedFeatures, dimensions: int | None) -> MapResult:
    table = material.normalised("z_scores")
    table = table.columns(Scaling.of(table.values).varying)
    size, features = table.values.shape
    # Beyond this, the model has more unknowns than there are correlations (Ledermann).
    most = min(int((2 * features + 1 - np.sqrt(8 * features + 1)) / 2), size - 2)
    if (dimensions or 1) > most:
        raise UsageError(
            f"{counted(size, 'text')} and {counted(features, 'feature')} allow "
            f"{counted(most, 'factor')} at most; try the method pca"
        )
    standard = (table.values - table.values.mean(axis=0)) / table.values.std(axis=0)
    if dimensions is None:
        above = int((_decomposed(standard).explained_variance_ > size / (size - 1)).sum())
        dimensions = max(min(above, most, size // 5, _MOST_USUAL_AXES), 1)
    model = FactorAnalysis(
        dimensions,
        tol=1e-6 * size,
        max_iter=_MOST_ROUNDS,
        rotation="varimax",
        svd_method="lapack" if min(size, features) <= _EXACT_UP_TO else "randomized",
    )
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model.fit(standard)
    variances = (model.components_**2).sum(axis=1)
    order = np.argsort(-variances)
    places, loadings = model.transform(standard)[:, order], model.components_[order].T
    notes = [f"{counted(dimensions, 'factor')}, by maximum likelihood, rotated by varimax."]
    if size <= features:
        notes.append(advise("With no more texts than features, factors are unsteady; try {only}."))
    if model.n_iter_ >= _MOST_ROUNDS:
        notes.append(advise("The fit had not settled when it was stopped; try fewer {dimensions}."))
    axes = spectrum("F", variances[order], features)
    return _map(material, table, "factors", "F", places, loadings, axes, notes)


def _map(
    material: PreparedFeatures,
    table: FeatureTable,
    title: str,
    prefix: str,
    places: Floats,
    loadings: Floats,
    axes: dict[str, Floats],
    notes: list[str],
) -> MapResult:
    places, loadings = (matrix * signs(loadings) for matrix in (places, loadings))
    details = {"places": places, "titles": axis_titles(prefix, axes["percent"])}
    return MapResult(
        material.keyed(axis_columns(prefix, places)),
        {
            "axes": pa.table(axes),
            "loadings": loading_table(prefix, table.features, loadings, len(table)),
            "normalised": table.to_arrow(),
        },
        {
            **table.provenance,
            "normalise": material.wishes.normalise or "z_scores",
            "dimensions": places.shape[1],
            "critical loading": critical_correlation(len(table)),
        },
        (*table.notes, *notes),
        picture=MapPlot("scatter", title, material.names, material.classes, details),
    )


def organised(material: PreparedFeatures, side: int | None) -> MapResult:
    table = material.normalised("z_scores")
    # About 5·√n cells, as is usual.
    side = side or min(round(np.sqrt(5 * np.sqrt(len(table)))), 20)
    grid, (names, codes) = self_organise(table.values, side), material.classes
    rows, columns = np.divmod(np.arange(side**2), side)
    commonest: dict[int, str] = {}
    for (cell, code), _ in Counter(zip(grid.cells, codes, strict=True)).most_common():
        if code >= 0:
            commonest.setdefault(cell, names[code])
    cells = {
        "grid_row": rows + 1,
        "grid_column": columns + 1,
        "texts": np.bincount(grid.cells, minlength=side**2),
        "border": grid.borders,
        "label": pa.array(map(commonest.get, range(side**2)), pa.string()),
    }
    placed = {name: cells[name][grid.cells] for name in ("grid_row", "grid_column")}
    note = (
        f"Quantisation error {grid.errors.mean():.3g}; "
        f"topographic error {100 * grid.topographic_error:.1f}%."
    )
    details = {"cells": grid.cells, "borders": grid.borders.reshape(side, side)}
    return MapResult(
        material.keyed(placed | {"error": grid.errors}),
        {"cells": pa.table(cells)},
        {**table.provenance, "normalise": material.wishes.normalise or "z_scores", "grid": side},
        (*table.notes, note),
        picture=MapPlot("grid", "self-organising map", material.names, material.classes, details),
    )
