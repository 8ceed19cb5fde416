"""The table of features that a method works on, from a corpus, a result or a user's file."""

from collections.abc import Sequence

import numpy as np

from ordcorpus.analyses.framework.table_input import InputTable
from ordcorpus.analyses.stylometry.features.choosing import chosen
from ordcorpus.analyses.stylometry.features.feature_table import FeatureTable
from ordcorpus.analyses.stylometry.features.table_input import InputFeatures, origin_of
from ordcorpus.errors import UsageError, counted
from ordcorpus.messages import advise
from ordcorpus.search.subcorpus import Subcorpus


def feature_table(
    subject: Subcorpus | InputTable,
    *,
    fields: Sequence[str | None] = (),
    only: Sequence[str] = (),
    ignore: Sequence[str] = (),
    allow_missing: bool = False,
) -> FeatureTable:
    """A corpus gets the default features.

    `fields` are those that the caller will read, such as the label, and so are never features.
    With `allow_missing`, an empty cell is NaN instead of an error.
    """
    wanted = [name for name in fields if name]
    if isinstance(subject, Subcorpus):
        from ordcorpus.analyses.stylometry.features.extraction import Extraction, FeatureOptions

        table = Extraction(subject, FeatureOptions()).table()
        table = table.columns(np.isin(table.features, chosen(table.features, only, ignore)))
    else:
        table = InputFeatures(subject, wanted, only, ignore).table()
    for name in wanted:
        table.texts.heading_of(name)
    if not table.features:
        raise UsageError("there are no features left to compare")
    if not allow_missing:
        refuse_missing(table, origin_of(subject))
    return table


def refuse_missing(table: FeatureTable, origin: str = "") -> None:
    rows, columns = np.nonzero(~np.isfinite(table.values))
    if len(rows):
        feature = table.features[columns[0]]
        others = f" ({counted(len(rows), 'cell')} in all)" if len(rows) > 1 else ""
        raise UsageError(
            f'{origin}"{table.texts.names[rows[0]]}" has no number for "{feature}"{others}. '
            + advise("Fill it in, leave that text out, or give {ignore:quoted}.", ignore=feature)
        )
