"""Discriminant analysis: the functions that separate known classes, and how well they do."""

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.counting.ranking import scores
from ordcorpus.analyses.stylometry.classify.folds import Fold, splits
from ordcorpus.analyses.stylometry.explore.inputs import PreparedFeatures
from ordcorpus.analyses.stylometry.explore.map_plot import MapPlot
from ordcorpus.analyses.stylometry.explore.maps import (
    axis_columns,
    axis_titles,
    loading_table,
    spectrum,
)
from ordcorpus.analyses.stylometry.explore.results import MapResult
from ordcorpus.errors import UsageError, counted
from ordcorpus.stats.multivariate.confusion import Confusion
from ordcorpus.stats.multivariate.distances import Scaling
from ordcorpus.stats.multivariate.ordination import (
    Discriminants,
    correlations,
    critical_correlation,
    rank_normal,
    signs,
)
from ordcorpus.util.arrays import Floats, Ints, Mask

_MOST_LEFT_OUT = 200
_FOLDS = 10


def discriminated(material: PreparedFeatures) -> MapResult:
    names, codes = material.require_classes()
    known, shares, units = codes >= 0, material.shares(), material.units(codes)
    ranks = material.wishes.normalise in ("ranks", "ranked_shares")

    def on_scale(training: Mask, rows: Mask | slice) -> Floats:
        return rank_normal(shares[training], shares[rows]) if ranks else shares[rows]

    def trained(training: Mask) -> Discriminants | None:
        values = on_scale(training, training)
        enough = 2 <= len(set(codes[training])) < len(values)
        varies = enough and Scaling.of(values).varying.any()
        return Discriminants.of(values, codes[training]) if varies else None

    if (model := trained(known)) is None:
        raise UsageError("no feature differs between the texts that have a class")
    values = on_scale(known, slice(None))
    places, fitted = model.scores(values), model.predict(values)
    loadings = correlations(values[known], places[known])
    places, loadings = (matrix * signs(loadings) for matrix in (places, loadings))

    folds, way = _folds(material, units, known)
    predicted = np.where(known, -1, fitted)
    for training, tested in folds:
        if (held := tested & known).any() and (without := trained(training)):
            predicted[held] = without.predict(on_scale(training, held))
    # The last class stands for a text without which nothing could be trained.
    checked = Confusion.of(codes[known], predicted[known] % (len(names) + 1), len(names) + 1)
    accuracy = float((fitted == codes)[known].mean())

    are_independent = len(set(units[known])) == known.sum()
    axes = _axes(model, are_independent)
    notes = [
        f"{100 * checked.accuracy:.1f}% are classified correctly {way}. On the texts that the "
        f"functions were fitted to it is {100 * accuracy:.1f}%, and the plot flatters them alike."
    ]
    if model.is_reduced:
        notes.append(
            f"There are too many features for {counted(model.size, 'text')}, so their first "
            f"{counted(model.variables, 'principal component')} stand for them."
        )
    if not are_independent:
        notes.append("Parts of one work are not independent, so Wilks' lambda has no test.")
    details = {"places": places, "titles": axis_titles("LD", axes["percent"].to_numpy())}
    title = f"discriminant analysis\n{100 * checked.accuracy:.0f}% correct {way}"
    verdicts = {"predicted": material.spelled(predicted), "fitted": material.spelled(fitted)}
    return MapResult(
        material.keyed(verdicts | axis_columns("LD", places)),
        {
            "axes": axes,
            "loadings": loading_table("LD", material.table.features, loadings, model.size),
            "classes": _classes(names, checked),
        },
        {
            **material.table.provenance,
            "accuracy": checked.accuracy,
            "training accuracy": accuracy,
            "critical loading": critical_correlation(model.size),
        },
        (*material.table.notes, *notes),
        picture=MapPlot("scatter", title, material.names, material.classes, details),
    )


def _folds(material: PreparedFeatures, units: Ints, known: Mask) -> tuple[list[Fold], str]:
    """The folds, and how to say them. Works stay whole, unless each class is a single one."""
    works, (names, codes) = material.texts.works_by(material.wishes.work), material.classes
    whole = len(set(units)) < len(units) or len(set(works[known])) > len(names)
    parts = works if whole else units
    if (count := len(set(parts[known]))) > _MOST_LEFT_OUT:
        return splits(codes, parts, _FOLDS, 0), f"in {_FOLDS}-fold cross-validation"
    return splits(codes, parts, count, 0), f"when each {'work' if whole else 'row'} is left out"


def _axes(model: Discriminants, with_tests: bool) -> pa.Table:
    tests, eigenvalues = model.tests(), model.eigenvalues
    columns = spectrum("LD", eigenvalues, eigenvalues.sum() or 1)
    columns |= {"correlation": np.sqrt(eigenvalues / (1 + eigenvalues)), "wilks": tests.wilks}
    if with_tests:
        columns |= {"X2": tests.chi2, "df": tests.df, "P": tests.P}
    return pa.table(columns)


def _classes(names: list[str], checked: Confusion) -> pa.Table:
    """Each class's scores and its row of the confusion matrix."""
    measures = {"precision": checked.precision, "recall": checked.recall, "F": checked.f}
    return pa.table(
        {
            "label": names,
            "texts": checked.members[:-1],
            **{name: scores(values[:-1]) for name, values in measures.items()},
            **{f"as {name}": checked.matrix[:-1, column] for column, name in enumerate(names)},
        }
    )
