"""Classifying by a table of features. Each fold scales and learns from its training rows alone."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.stylometry.classify.decisions import Decisions, Reason, strongest
from ordcorpus.analyses.stylometry.classify.folds import Fold
from ordcorpus.analyses.stylometry.classify.models import (
    Classifier,
    Nearest,
    Tree,
    TreeCondition,
    class_means,
)
from ordcorpus.analyses.stylometry.features.feature_table import Classes, FeatureTable
from ordcorpus.stats.multivariate.distances import Scaling
from ordcorpus.util.arrays import Floats, Ints


def by_features(
    table: FeatureTable,
    classes: Classes,
    splits: Sequence[Fold],
    columns: Sequence[Ints],
    learn: Callable[[Floats, Ints], Classifier],
) -> Decisions:
    """`columns` has the features that each split may use."""
    decisions = Decisions.blank(len(table), len(classes.names))
    for split, usable in zip(splits, columns, strict=True):
        present, codes = np.unique(classes.codes[split.training], return_inverse=True)
        training, rows = table.values[np.ix_(split.training, usable)], np.flatnonzero(split.tested)
        if len(present) < 2 or not Scaling.of(training).varying.any():
            continue
        model, names = learn(training, codes), [table.features[column] for column in usable]
        if isinstance(model, Tree) and split is splits[-1]:
            learnt = [classes.names[number] for number in present]
            decisions.tables["rules"] = _rules(model, names, training, codes, learnt)
        if not len(rows):
            continue
        values = table.values[np.ix_(rows, usable)]
        scores = model.scores(values)
        shown = scores if isinstance(model, Nearest | Tree) else np.exp(scores)
        decisions.record(rows, present, shown, scores if isinstance(model, Nearest) else -scores)
        winners, rivals = (
            np.searchsorted(present, decisions.placed(place, rows)) for place in (0, 1)
        )
        weights, means = model.weights(values, winners, rivals), class_means(training, codes)
        for at, row in enumerate(rows.tolist()):
            best = strongest(weights[at])
            numbers = np.array([weights[at], values[at], means[winners[at]], means[rivals[at]]])
            described = zip(best, numbers[:, best].T.tolist(), strict=True)
            decisions.explain(
                row, [Reason(row, names[column], *rest) for column, rest in described]
            )
        if isinstance(model, Tree):
            for row, leaf in zip(rows.tolist(), model.leaves(values), strict=True):
                decisions.because[row] = _worded(model.rules[leaf], names)
    return decisions


def _rules(
    tree: Tree, names: list[str], values: Floats, codes: Ints, classes: list[str]
) -> pa.Table:
    leaves, winners = tree.leaves(values), tree.scores(values).argmax(axis=1)
    rules = []
    for leaf, conditions in tree.rules.items():
        winner = winners[leaves == leaf][0]
        members = codes[leaves == leaf]
        rules.append(
            {
                "rule": _worded(conditions, names),
                "predicted": classes[winner],
                "training_texts": len(members),
                "of_that_class": int(np.count_nonzero(members == winner)),
            }
        )
    return pa.Table.from_pylist(rules)


def _worded(conditions: list[TreeCondition], names: list[str]) -> str:
    tests = (
        f"{names[c.feature]} {'>' if c.is_above else '≤'} {c.threshold:.6g}" for c in conditions
    )
    return " and ".join(tests) or "always"
