"""How often a query's hits occur."""

from typing import Annotated

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.definition import Help, Per, analysis
from ordcorpus.analyses.groups import per_million
from ordcorpus.analyses.hit_tallies import count_hits
from ordcorpus.model.arrays import Ints
from ordcorpus.results.result import Chart, Result
from ordcorpus.search.matches import Matches


@analysis
def count(
    hits: Matches,
    *,
    by: Annotated[
        str | None, Help("Count apart each form that the hits take in this attribute or tier.")
    ] = None,
    per: Per = None,
    min_frequency: Annotated[int, Help("With by: leave out forms rarer than this.")] = 1,
) -> Result:
    """Count a query's hits, per million words, and the documents that hold them."""
    groups, found, items = count_hits(hits, by, per)
    group: Ints
    counts: Ints
    documents: Ints
    if by is None:
        # A group without hits is a finding too.
        group, named = np.arange(len(groups)), {}
        counts, documents = np.zeros((2, len(groups)), np.int64)
        counts[found.groups], documents[found.groups] = found.frequencies, found.documents
    else:
        rows = found.ranking(min_frequency)
        group, item, counts, documents = (column[rows] for column in found)
        named = {"item": items.take(item)}
    columns = {
        "hits": counts,
        "per_million": per_million(counts, groups.words()[group]),
        "documents": documents,
        **named,
    }
    grouping = groups.column(group, list(columns))
    labels = (*grouping, *named)
    chart = Chart(labels, "per_million", "hits per million words") if labels else None
    return Result(pa.table(columns | grouping), chart=chart)
