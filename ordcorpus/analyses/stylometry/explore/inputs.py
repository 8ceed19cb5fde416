"""What every method starts from: the features, on one scale, and the texts' classes and names."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.framework.table_input import InputTable
from ordcorpus.analyses.stylometry.features.feature_table import (
    Classes,
    FeatureTable,
    TextMetadata,
    strings_of,
)
from ordcorpus.analyses.stylometry.inputs import feature_table
from ordcorpus.analyses.stylometry.labels import labelled
from ordcorpus.errors import UsageError, counted, listing
from ordcorpus.messages import command
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.stats.multivariate.distances import Scaling
from ordcorpus.util.arrays import Floats, Ints, strings

Normalisation = Literal["z_scores", "ranks", "ranked_shares", "none"]

_LEAST_TEXTS = 3


@dataclass(frozen=True)
class ExploreOptions:
    """The options that the commands share."""

    label: str | None = None
    names: str | None = None
    work: str | None = None
    normalise: Normalisation | None = None
    only: Sequence[str] = ()
    ignore: Sequence[str] = ()
    min_rows: int = 0


@dataclass(frozen=True)
class PreparedFeatures:
    table: FeatureTable
    wishes: ExploreOptions

    def __post_init__(self) -> None:
        if len(self.table) < _LEAST_TEXTS:
            raise UsageError(
                f"this needs {_LEAST_TEXTS} texts or more, not {len(self.table)}. "
                + command("features", "fragment")
                + " cuts a long one into several."
            )

    @classmethod
    def of(
        cls,
        subject: Subcorpus | InputTable,
        wishes: ExploreOptions,
        *,
        fields: Sequence[str] = (),
        allow_missing: bool = False,
    ) -> "PreparedFeatures":
        table = feature_table(
            subject,
            fields=[wishes.label, wishes.names, wishes.work, *fields],
            only=wishes.only,
            ignore=wishes.ignore,
            allow_missing=allow_missing,
        )
        between, notes = table.texts.between_works(wishes.work)
        table = replace(table.rows(~between), notes=(*table.notes, *notes))
        frequent = np.count_nonzero(np.nan_to_num(table.values), axis=0) >= wishes.min_rows
        material = cls(table.columns(frequent), wishes)
        if not Scaling.of(np.nan_to_num(material.table.values)).varying.any():
            raise UsageError("no feature is left that differs between these texts")
        return material

    @property
    def texts(self) -> TextMetadata:
        return self.table.texts

    @cached_property
    def classes(self) -> Classes:
        if self.wishes.label is None:
            return Classes([], np.full(len(self.table), -1))
        return labelled(self.table, self.wishes.label)[0]

    def require_classes(self) -> Classes:
        names, codes = labelled(self.table, self.wishes.label)[0]
        if not 2 <= len(names) < (codes >= 0).sum():
            raise UsageError(
                f"this needs two classes or more, and more texts than classes, but "
                f"{self.wishes.label} has {counted(len(names), 'value')} in "
                f"{counted(int((codes >= 0).sum()), 'text')}"
            )
        return self.classes

    @property
    def names(self) -> list[str]:
        if self.wishes.names is None:
            return self.texts.names
        column = self.texts.columns[self.texts.heading_of(self.wishes.names)]
        given = zip(strings_of(column).to_pylist(), self.texts.names, strict=True)
        return [name or usual for name, usual in given]

    def units(self, codes: Ints) -> Ints:
        """Numbers the independent observations: what a work has in one class is a single one.

        Where no class has two works, the works themselves are compared, by their fragments.
        """
        pairs = np.column_stack([self.texts.works_by(self.wishes.work), codes])
        distinct, numbers = np.unique(pairs, axis=0, return_inverse=True)
        labels = distinct[distinct[:, 1] >= 0, 1]
        return numbers.ravel() if len(labels) > len(set(labels)) else np.arange(len(codes))

    def spelled(self, codes: Ints) -> pa.Array:
        return strings(self.classes.names).take(pa.array(codes, mask=codes < 0))

    def keyed(self, columns: Mapping[str, Any]) -> pa.Table:
        """A row for each text, with its name and class first."""
        label = {"label": self.spelled(self.classes.codes)} if self.wishes.label else {}
        return self.texts.keyed(label | dict(columns))

    def normalised(self, default: Normalisation) -> FeatureTable:
        """Without the features that are the same everywhere, unless nothing is done."""
        if (how := self.wishes.normalise or default) == "none":
            return self.table
        table = replace(self.table, values=self.shares())
        varying = Scaling.of(table.values).varying
        if not varying.any():
            raise UsageError("no feature's share differs between these texts")
        if not varying.all():
            constant = listing(np.array(table.features)[~varying])
            note = f"Left out, as the same in every text: {constant}."
            table = replace(table.columns(varying), notes=(*table.notes, note))
        if how == "z_scores":
            return replace(table, values=Scaling.of(table.values).z_scores(table.values))
        from ordcorpus.stats.multivariate.ordination import rank_normal

        return replace(table, values=rank_normal(table.values))

    def shares(self) -> Floats:
        """The values, divided by their rows' sums if that was asked for."""
        values = self.table.values
        if self.wishes.normalise != "ranked_shares":
            return values
        if len(unfit := np.flatnonzero((values < 0).any(axis=1) | ~values.any(axis=1))):
            row = unfit[0]
            raise UsageError(
                f'ranked_shares needs counts, but "{self.texts.names[row]}" has negative ones or '
                "none. Leave it out, or take ranks."
            )
        return values / values.sum(axis=1, keepdims=True)
