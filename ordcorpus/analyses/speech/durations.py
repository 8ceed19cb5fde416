"""How often each label of a tier occurs, and how long it lasts."""

from collections.abc import Callable
from functools import partial
from typing import Annotated

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.counting.bins import grouping_field
from ordcorpus.analyses.counting.forms import tiers_named
from ordcorpus.analyses.counting.groups import Groups
from ordcorpus.analyses.counting.listed_hits import are_among, as_hits, describe_group
from ordcorpus.analyses.counting.tier_rows import TierRows
from ordcorpus.analyses.framework.definition import (
    Help,
    MinFrequency,
    Per,
    TableKind,
    Topic,
    analysis,
)
from ordcorpus.analyses.framework.drilldown import Drilldown, RowKey
from ordcorpus.analyses.speech.time_statistics import summarised
from ordcorpus.errors import counted
from ordcorpus.model.values import composed
from ordcorpus.results.chart import Chart
from ordcorpus.results.result import Result
from ordcorpus.search.matches import Matches
from ordcorpus.search.spans.stretches import Annotations, Stretches
from ordcorpus.search.subcorpus import Scope, Subcorpus
from ordcorpus.util.arrays import (
    as_arrow,
    as_numpy,
    encode,
    flat,
    packed_strings,
    scalar,
    take,
)
from ordcorpus.util.tally import group_numbers

_HEADINGS = ("label", "count", "measured", "total", "mean", "median", "sd", "min", "max")


def _beside(beside: str | None) -> dict[str, str]:
    """The tiers that `beside` names, by the headings of their columns."""
    names = (name.strip() for name in (beside or "").split(",") if name)
    return {f"beside_{name}" if name in _HEADINGS else name: name for name in names}


def _row_hits(
    subcorpus: Subcorpus,
    row: RowKey,
    *,
    tier: str,
    beside: str | None,
    per: str | None,
    **_: object,
) -> Matches:
    index = subcorpus.index
    names = tiers_named(index, tier)
    others = {heading: tiers_named(index, name) for heading, name in _beside(beside).items()}
    field = None if per is None else grouping_field(index, per)
    shares = {scope: TierRows(subcorpus, scope.segment, names) for scope in subcorpus.scopes}
    values = {scope: share.values_of(field) for scope, share in shares.items() if field}
    groups = Groups(subcorpus, per, list(values.values()))
    is_the_row_s = are_among(groups.labels, [row.label("group")])

    def find(scope: Scope) -> Stretches:
        share = shares[scope]
        columns = {"label": share.column("value")}
        columns |= {heading: share.labels_on(tiers) for heading, tiers in others.items()}
        fits = [are_among(_as_labels(own), [row.label(name)]) for name, own in columns.items()]
        fits += [is_the_row_s[groups.numbers(values[scope])]] if field else []
        return Annotations(scope.segment, share.rows[np.logical_and.reduce(fits)]).in_order()

    return as_hits(subcorpus, tier, find, is_plain=False)


@analysis(
    topic=Topic.SPEECH,
    gives=(TableKind.FREQUENCIES, TableKind.FEATURE_MATRIX),
    runs_unasked=True,
    drilldown=Drilldown(
        _row_hits,
        lambda row, options: f"the label “{row.text('label')}”{describe_group(row, options)}",
        ("label",),
        group_column=lambda _: 0,
        counts=("count",),
        asked_columns=lambda options: list(_beside(options.get("beside"))),
    ),
)
def durations(
    subcorpus: Subcorpus,
    tier: Annotated[str, Help("The tier's name; * stands for anything.")],
    *,
    beside: Annotated[
        str | None, Help("Also tell labels apart by those on these tiers, separated by commas.")
    ] = None,
    per: Per = None,
    min_frequency: MinFrequency = 1,
) -> Result:
    """Count each label of a tier, and give the total, mean and median of its seconds.

    Example:
        >>> {row["label"]: row["count"] for row in corpus.durations("Phones").head(3)}
        {'k': 4, 'o': 4, 'a': 3}
    """
    names = tiers_named(subcorpus.index, tier)
    others = {heading: tiers_named(subcorpus.index, n) for heading, n in _beside(beside).items()}
    field = None if per is None else grouping_field(subcorpus.index, per)
    shares = [TierRows(subcorpus, segment, names) for segment in subcorpus.index.segments]

    def gathered(part: Callable[[TierRows], pa.Array]) -> pa.Array:
        return flat(pa.chunked_array([part(share) for share in shares]))

    keys = [_as_labels(gathered(lambda share: share.column("value")))]
    keys += [_as_labels(gathered(partial(TierRows.labels_on, tiers=t))) for t in others.values()]
    headings = ["label", *others]
    grouping = {}
    if field:
        values = gathered(lambda share: share.values_of(field))
        groups = Groups(subcorpus, per, [values])
        grouping = groups.field_columns(groups.numbers(values), [*_HEADINGS, *headings])
    keys, headings = [*grouping.values(), *keys], [*grouping, *headings]
    cells = group_numbers([encode(key)[1] + 1 for key in keys])
    _, firsts, counts = np.unique(cells, return_index=True, return_counts=True)
    seconds = as_numpy(gathered(TierRows.seconds))
    timed = ~np.isnan(seconds)
    figures = {"count": as_arrow(counts), **summarised(cells[timed], seconds[timed], len(counts))}

    table = pa.table(
        {h: take(key, firsts) for h, key in zip(headings, keys, strict=True)} | figures
    )
    order = [(heading, "ascending") for heading in headings]
    order.insert(len(grouping), ("count", "descending"))
    table = table.sort_by(order)
    untimed = counted(int((~timed).sum()), "annotation")
    return Result(
        table.filter(pc.greater_equal(table["count"], scalar(min_frequency))),
        notes=() if timed.all() else (f"Counted, but without a measured length: {untimed}.",),
        chart=Chart(tuple(headings), "mean", "mean seconds"),
    )


def _as_labels(values: pa.Array) -> pa.Array:
    distinct, numbers = encode(values)
    spellings = packed_strings(composed(value).strip() for value in distinct.to_pylist())
    return spellings.take(as_arrow(numbers, mask=numbers < 0))
