"""The labelled annotations of a subcorpus."""

from typing import Annotated

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.counting.forms import tiers_named
from ordcorpus.analyses.framework.definition import Help, Limit, TableKind, Topic, analysis
from ordcorpus.index.segment import Segment
from ordcorpus.model.batch import with_columns
from ordcorpus.results.result import Result
from ordcorpus.search.fields import document_rows
from ordcorpus.search.membership import belonging
from ordcorpus.search.spans.stretches import Annotations
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.util.arrays import Ints, Mask, as_arrow, as_mask, as_numpy, scalar, strings, take

_ANNOTATIONS = pa.schema(
    {
        "document": pa.int64(),
        "tier": pa.string(),
        "speaker": pa.string(),
        "start": pa.float64(),
        "end": pa.float64(),
        "value": pa.string(),
        "timing": pa.string(),
        "parent": pa.string(),
        "vocabulary_entry": pa.string(),
    }
)


@analysis(
    topic=Topic.CONTENTS, gives=TableKind.SCORES, runs_unasked=True, last_needed_column="value"
)
def annotations(
    subcorpus: Subcorpus,
    *,
    tier: Annotated[str | None, Help("Only the tiers of this name; * stands for anything.")] = None,
    limit: Limit = None,
) -> Result:
    """List the labelled annotations, tier by tier. A time that nobody aligned is left empty.

    Example:
        >>> phrases = corpus.where(document="ordS03-02").annotations(tier="Frase")
        >>> [(row["speaker"], row["start"], row["value"]) for row in phrases.head(2)]
        [('S03', 0.3, 'ну вот //'), ('S03', 1.508, 'чай готов //')]
    """
    index = subcorpus.index
    names = index.tier_names if tier is None else tiers_named(index, tier)
    tables, available = [pa.Table.from_batches([], _ANNOTATIONS)], 0
    for segment in index.segments:
        rows = _listed(subcorpus, segment, names)
        available += len(rows)
        tables.append(_annotations(subcorpus, segment, rows[:limit]))
    table = pa.concat_tables(tables)
    table = take(table, np.argsort(as_numpy(table["document"]), kind="stable")[:limit])
    names_column = index.catalogue.documents["name"].take(table["document"])
    return Result(with_columns(table, document=names_column), available=available)


def selected_annotations(subcorpus: Subcorpus, segment: Segment) -> Mask:
    """The labelled annotations that belong to a subcorpus."""
    labelled = as_numpy(segment.table("annotations")["labelled"]).view(bool)
    scope = next((scope for scope in subcorpus.scopes if scope.segment is segment), None)
    every = Annotations(segment, annotations=np.arange(len(labelled)))
    return labelled & (scope is not None and belonging(every, subcorpus, scope))


def _listed(subcorpus: Subcorpus, segment: Segment, tiers: list[str]) -> Ints:
    """The rows of a segment's annotations, in the order of the result."""
    every, names = segment.table("annotations"), segment.table("tiers")["name"]
    named = as_mask(pc.is_in(names, strings(tiers)))[as_numpy(every["tier"])]
    rows = np.flatnonzero(selected_annotations(subcorpus, segment) & named)
    documents = document_rows(subcorpus.index, segment)[as_numpy(every["document_id"])[rows]]
    return rows[np.argsort(documents, kind="stable")]


def _annotations(subcorpus: Subcorpus, segment: Segment, rows: Ints) -> pa.Table:
    every, names = segment.table("annotations"), segment.table("tiers")["name"]
    table = take(every, rows)
    unaligned = pc.equal(table["timing"], scalar("unaligned"))

    def time(edge: str) -> pa.ChunkedArray:
        invented = pc.and_not(unaligned, table[f"{edge}_measured"])
        return pc.if_else(invented, pa.NA, table[f"{edge}_time"])

    return pa.table(
        [
            as_arrow(document_rows(subcorpus.index, segment)[as_numpy(table["document_id"])]),
            names.take(table["tier"]),
            table["speaker"],
            time("start"),
            time("end"),
            table["value"],
            table["timing"],
            every["value"].take(table["parent"]),
            table["vocabulary_entry"],
        ],
        schema=_ANNOTATIONS,
    )
