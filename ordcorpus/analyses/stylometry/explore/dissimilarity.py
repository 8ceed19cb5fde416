"""Distances between texts or places: from features, from an atlas's answers, or as given."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.framework.columns import Columns
from ordcorpus.analyses.framework.table_input import InputTable
from ordcorpus.analyses.stylometry.explore.inputs import ExploreOptions, PreparedFeatures
from ordcorpus.analyses.stylometry.features.feature_table import (
    FeatureTable,
    TextMetadata,
    strings_of,
)
from ordcorpus.analyses.stylometry.inputs import refuse_missing
from ordcorpus.errors import UsageError
from ordcorpus.messages import advise, command
from ordcorpus.model.values import field_name
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.stats.multivariate.distances import distances
from ordcorpus.util.arrays import Floats, Ints, encode, flat, strings

MOST_TEXTS = 5000
_MOST_LISTED = 500
# Sums over the features, which a part of the features must be scaled up to match.
_GROWTH = {"eder": 1, "manhattan": 1, "canberra": 1, "euclidean": 0.5}


@dataclass(frozen=True)
class Dissimilarity:
    material: PreparedFeatures
    name: str
    matrix: Floats
    notes: tuple[str, ...] = ()
    items: int = 0
    of_items: Callable[[Ints], Floats] | None = None
    """The matrix from some of the features or questions. NaN where two rows share no answer."""

    @property
    def provenance(self) -> dict[str, Any]:
        return {**self.material.table.provenance, "distance": self.name}

    def side_tables(self) -> dict[str, pa.Table]:
        if len(self.matrix) > _MOST_LISTED:
            return {}
        names = self.material.texts.names
        columns = [strings(names), *map(pa.array, self.matrix)]
        return {"distances": pa.table(columns, [self.material.texts.heading, *names])}


def dissimilarity(
    subject: Subcorpus | InputTable, wishes: ExploreOptions, distance: str | None
) -> Dissimilarity:
    if isinstance(subject, InputTable) and (square := _square(subject)):
        if distance or wishes.normalise or wishes.only or wishes.ignore or wishes.min_rows:
            raise UsageError(
                f"{subject.called} holds distances already, so the options for features "
                "and distances do not apply"
            )
        measured = _given(subject, *square, wishes)
    else:
        material = PreparedFeatures.of(subject, wishes, allow_missing=True)
        if len(material.table) > MOST_TEXTS:
            raise UsageError(
                f"distances are taken between {MOST_TEXTS:,} texts at most, not "
                f"{len(material.table):,}. "
                + advise("Select some with {where}, join them with ")
                + command("features", "per")
                + ", or take principal components."
            )
        questions = _questions(subject, material.table)
        if distance == "matching" or (distance is None and None not in questions):
            measured = _matching(material, questions)
        else:
            measured = _measured(material, distance or "cosine")
    if not measured.matrix.any():
        raise UsageError("all the distances are 0")
    return measured


def _measured(material: PreparedFeatures, distance: Any) -> Dissimilarity:
    refuse_missing(material.table)
    table = material.normalised("none")

    def of_items(items: Ints) -> Floats:
        growth = (len(table.features) / len(items)) ** _GROWTH.get(distance, 0)
        return distances(table.values[:, items], distance) * growth

    matrix = distances(table.values, distance)
    return Dissimilarity(material, distance, matrix, table.notes, len(table.features), of_items)


def _questions(subject: Subcorpus | InputTable, table: FeatureTable) -> list[str | None]:
    """For each feature that is a variant, the column that it is an answer in."""
    headings = set(subject.table.column_names) if isinstance(subject, InputTable) else set()

    def question(feature: str) -> str | None:
        starts = (feature[:end] for end, sign in enumerate(feature) if sign == "=")
        return None if feature in headings else next(filter(headings.__contains__, starts), None)

    return list(map(question, table.features))


def _matching(material: PreparedFeatures, questions: list[str | None]) -> Dissimilarity:
    """The share of the questions that both answered on which they differ."""
    from scipy.sparse import csc_array

    if material.wishes.normalise:
        raise UsageError("answers are matched as they stand, so they cannot be normalised")
    table = material.table
    asked = [question or name for question, name in zip(questions, table.features, strict=True)]
    names, items = encode(strings(asked))
    answers = np.full((len(table), len(names)), np.nan)
    for number, (question, column) in enumerate(zip(questions, table.values.T, strict=True)):
        if question is None:
            answers[:, items[number]] = column
        else:
            answers[column == 1, items[number]] = number
    rows, columns = np.nonzero(~np.isnan(answers))
    variants, numbers, counts = np.unique(
        columns + 1j * answers[rows, columns], return_inverse=True, return_counts=True
    )
    common = counts[numbers] >= material.wishes.min_rows
    rows, columns, numbers = rows[common], columns[common], numbers[common]
    chose = csc_array((np.ones(len(rows)), (rows, numbers)), shape=(len(table), len(variants)))
    answered = np.zeros(answers.shape)
    answered[rows, columns] = 1

    def of_items(items: Ints) -> Floats:
        same, both = chose[:, np.isin(variants.real, items)], answered[:, items]
        with np.errstate(invalid="ignore"):
            matrix = 1 - (same @ same.T).toarray() / (both @ both.T)
        np.fill_diagonal(matrix, 0)
        return matrix

    matrix = of_items(np.arange(len(names)))
    if len(unknown := np.argwhere(np.isnan(matrix))):
        first, second = unknown[0]
        raise UsageError(
            f'no question has an answer from both "{table.texts.names[first]}" and '
            f'"{table.texts.names[second]}", so they have no distance. Leave one out.'
        )
    return Dissimilarity(material, "matching", matrix, table.notes, len(names), of_items)


def _square(given: InputTable) -> tuple[str, list[str]] | None:
    """If the table holds distances: the column that names the rows, and each row's own column."""
    table = given.table
    if not 2 < len(table) <= table.num_columns:
        return None
    texts = (column.name for column in table.schema if pa.types.is_string(column.type))
    for naming in dict.fromkeys([table.schema[0].name, *texts]):
        columns = {field_name(name): name for name in table.column_names if name != naming}
        names = [name or "" for name in strings_of(flat(table[naming])).to_pylist()]
        strangers = [name for name in names if field_name(name) not in columns]
        if 2 * len(strangers) >= len(names):
            continue
        if strangers:
            name = strangers[0]
            raise UsageError(f'{given.called} looks like distances, but has no column for "{name}"')
        headings = [columns[field_name(name)] for name in names]
        if repeated := [name for name, times in Counter(headings).items() if times > 1]:
            raise UsageError(f'{given.called}: two rows are called "{repeated[0]}"')
        return naming, headings
    return None


def _given(
    given: InputTable, naming: str, headings: list[str], wishes: ExploreOptions
) -> Dissimilarity:
    """One triangle is enough, and further columns describe the rows."""
    taken = {naming, *headings}
    described = [naming, *(name for name in given.table.column_names if name not in taken)]
    texts = TextMetadata({name: flat(given.table[name]) for name in described})
    names, matrix = (
        texts.names,
        np.column_stack([Columns(given).numbers(n, gaps=True) for n in headings]),
    )
    # Some programs fill the other triangle with zeros.
    for triangle in (np.triu_indices(len(matrix), 1), np.tril_indices(len(matrix), -1)):
        if not np.nan_to_num(matrix[triangle]).any():
            matrix[triangle] = matrix.T[triangle]
    matrix = np.where(np.isnan(matrix), matrix.T, matrix)
    np.fill_diagonal(matrix, np.nan_to_num(matrix.diagonal()))
    faults = {
        "is not 0; these may be similarities": np.diag(np.abs(matrix.diagonal()) > 1e-9),
        "is missing": np.isnan(matrix),
        "is negative": matrix < -1e-9,
        "differs from the one back": ~np.isclose(matrix, matrix.T, rtol=1e-4),
    }
    for fault, cells in faults.items():
        if cells.any():
            row, column = np.argwhere(cells)[0]
            raise UsageError(
                f'{given.called}: the distance from "{names[row]}" to "{names[column]}" {fault}'
            )
    matrix = np.maximum(matrix + matrix.T, 0) / 2
    np.fill_diagonal(matrix, 0)
    material = PreparedFeatures(FeatureTable(texts, [], matrix[:, :0]), wishes)
    return Dissimilarity(material, "given", matrix, ("The table was read as distances.",))
