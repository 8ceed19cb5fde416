"""How often words and hits occur."""

from collections.abc import Callable
from functools import partial
from typing import Annotated, Literal

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.counting.forms import matching_tiers
from ordcorpus.analyses.counting.groups import Groups, per_million
from ordcorpus.analyses.counting.hit_tallies import count_hits
from ordcorpus.analyses.counting.items import Items
from ordcorpus.analyses.counting.listed_hits import describe_item, in_form, in_groups, tokens_of
from ordcorpus.analyses.counting.tagsets import pos_test
from ordcorpus.analyses.counting.word_counts import (
    FEW,
    Cutoffs,
    commonest_words,
    count_words,
    ranks_in_groups,
)
from ordcorpus.analyses.framework.definition import (
    AllTokens,
    By,
    Help,
    Limit,
    ListedPos,
    MinFrequency,
    Per,
    TableKind,
    Topic,
    analysis,
)
from ordcorpus.analyses.framework.drilldown import Drilldown, RowKey
from ordcorpus.errors import UsageError
from ordcorpus.messages import advise
from ordcorpus.model.kinds import COUNTED_KINDS
from ordcorpus.results.chart import Chart
from ordcorpus.results.result import Result
from ordcorpus.search.matches import Matches
from ordcorpus.search.refining import weight
from ordcorpus.search.searching import search
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.util.arrays import Ints, as_table, take


def counted_subject(
    subject: Subcorpus | Matches, by: str, pos: str | None, all_tokens: bool
) -> Subcorpus | Matches:
    """To count words by a tier's labels, or those of one class, they are taken as hits."""
    if pos and isinstance(subject, Matches):
        raise UsageError(advise("{pos} is for lists of all words; put the class in the query"))
    if pos and isinstance(subject, Subcorpus):
        pos_test(subject.index, pos)
        kinds = "" if all_tokens else f' & kind="{"|".join(COUNTED_KINDS)}"'
        return search(subject, '[pos="{}"%c{}]'.format(pos.replace('"', r"\""), kinds))
    if isinstance(subject, Matches) or by in subject.index.attributes:
        return subject
    if not any(matching_tiers(subject.index, part.strip()) for part in (by, *by.split(","))):
        return subject
    return search(subject, "[]" if all_tokens else f'[kind="{"|".join(COUNTED_KINDS)}"]')


def _row_hits(
    subject: Subcorpus | Matches,
    row: RowKey,
    *,
    by: str,
    per: str | None,
    pos: str | None,
    all_tokens: bool,
    **_: object,
) -> Matches:
    subject = counted_subject(subject, by, pos, all_tokens)
    if isinstance(subject, Matches):
        hits = in_form(subject, by, row.text("item"))
    else:
        hits = tokens_of(Items(subject, by, all_tokens=all_tokens), row.text("item"))
    return in_groups(hits, per, [row.label("group")]) if per else hits


@analysis(
    topic=Topic.WORDS,
    gives=TableKind.FREQUENCIES,
    title="Frequencies",
    own_page="frequencies",
    first_options=("by", "per", "pos", "min_frequency"),
    runs_unasked=True,
    drilldown=Drilldown(_row_hits, describe_item, ("item",), group_column=lambda _: 5),
)
def freq(
    subject: Subcorpus | Matches,
    *,
    by: By = "lc",
    per: Per = None,
    pos: ListedPos = None,
    top: Annotated[int | None, Help("With per: give only this many rows of each group.")] = None,
    ties: Annotated[
        Literal["in_order", "mean"], Help("Rank equal frequencies in order, or by their mean rank.")
    ] = "in_order",
    min_frequency: MinFrequency = 1,
    all_tokens: AllTokens = False,
    limit: Limit = None,
) -> Result:
    """List words, or a query's hits, by frequency, with the number of documents that hold each.

    Hits may also be counted by the labels of a tier.

    Example:
        >>> words = corpus.where(language="en").freq(limit=2)
        >>> [(row["item"], row["frequency"]) for row in words]
        [('the', 173), ('as', 164)]
    """
    wanted = Cutoffs(min_frequency, top, limit, ties == "mean")
    subject = counted_subject(subject, by, pos, all_tokens)
    notes: tuple[str, ...]
    spell: Callable[[Ints], pa.Array]
    if isinstance(subject, Matches):
        groups, tallied, forms, frequent = count_hits(subject, by, per, wanted.cut)
        sizes, spell, notes = groups.words(), partial(take, forms), ()
    else:
        items, groups = Items(subject, by, all_tokens=all_tokens), Groups(subject, per)
        if per is None and limit is not None and limit <= FEW:
            tallied, frequent, sizes = commonest_words(items, groups, wanted)
        else:
            tallied, frequent, sizes = count_words(items, groups, wanted)
        spell, notes = items.values, items.notes()
    rows = tallied.ranking(min_frequency)
    ranks = ranks_in_groups(tallied.groups[rows], tallied.frequencies[rows], ties == "mean")
    if top is not None:
        kept = ranks_in_groups(tallied.groups[rows], tallied.frequencies[rows], False) <= top
        rows, ranks, frequent = rows[kept], ranks[kept], np.minimum(frequent, top)
    group, item, frequencies, documents = tallied.only(rows[:limit])
    scale = weight(subject) if isinstance(subject, Matches) else 1
    columns = {
        "rank": ranks[:limit],
        "item": spell(item),
        "frequency": frequencies,
        "per_million": per_million(frequencies * scale, sizes[group]),
        "documents": documents,
    }
    grouping = groups.field_columns(group, list(columns))
    return Result(
        as_table(columns | grouping),
        provenance={"counted": int(sizes.sum())},
        notes=notes,
        available=int(frequent.sum()),
        chart=Chart((*grouping, "item"), "frequency", "frequency"),
    )
