"""Which features tell classes apart: tests between groups, and information gain."""

import warnings

import numpy as np
import pyarrow as pa
from scipy import stats

from ordcorpus.analyses.counting.ranking import scores
from ordcorpus.analyses.stylometry.classify.models import class_means
from ordcorpus.analyses.stylometry.explore.inputs import PreparedFeatures
from ordcorpus.analyses.stylometry.explore.results import Contrasts
from ordcorpus.errors import UsageError, counted
from ordcorpus.stats.multivariate.class_measures import information_gain
from ordcorpus.stats.multivariate.distances import Scaling


def contrasted(material: PreparedFeatures, rank_by: str) -> Contrasts:
    names, codes = material.require_classes()
    known, notes = codes >= 0, list(material.table.notes)
    _, firsts, units = np.unique(material.units(codes)[known], True, True)
    values, codes = class_means(material.table.values[known], units), codes[known][firsts]
    if len(values) < known.sum():
        notes.append(
            f"Parts of a work are not independent, so the means of {len(values):,} works are used."
        )
    if not known.all():
        notes.append(f"Left out: {counted(int((~known).sum()), 'text')} without a class.")
    varying = Scaling.of(values).varying
    if not varying.any():
        raise UsageError("no feature differs between the texts that have a class")
    values = values[:, varying]
    groups, means = (
        [values[codes == code] for code in range(len(names))],
        class_means(values, codes),
    )
    # A feature that is constant within each class has an infinite F, and SciPy warns of it.
    with warnings.catch_warnings(action="ignore"):
        kruskal, anova = stats.kruskal(*groups, axis=0), stats.f_oneway(*groups, axis=0)
    gains, thresholds = np.transpose([information_gain(column, codes) for column in values.T])
    explained = np.bincount(codes) @ (means - values.mean(axis=0)) ** 2 / len(values)
    columns = {
        "feature": np.array(material.table.features)[varying],
        "highest": np.array(names)[means.argmax(axis=0)],
        "H": kruskal.statistic,
        "P": kruskal.pvalue,
        "P_adjusted": stats.false_discovery_control(kruskal.pvalue),
        "F": scores(np.where(np.isinf(anova.statistic), np.nan, anova.statistic)),
        "P_anova": anova.pvalue,
        "eta2": explained / values.var(axis=0),
        "gain": gains,
        "threshold": thresholds,
        **{f"mean {name}": mean for name, mean in zip(names, means, strict=True)},
    }
    merit = columns[{"kruskal": "H", "anova": "eta2", "gain": "gain"}[rank_by]]
    table = pa.table(columns).take(np.lexsort((-columns["eta2"], -np.round(merit, 9))))
    provenance = {**material.table.provenance, "tested": len(values)}
    return Contrasts(
        table, {}, provenance, tuple(notes), features=material.table, classes=material.classes
    )
