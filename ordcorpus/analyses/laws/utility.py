"""Classes of types by frequency, each level a multiple of the one below."""

from typing import Annotated

import numpy as np

from ordcorpus.analyses.counting.grouped_tokens import table_of
from ordcorpus.analyses.counting.listed_hits import describe_group, in_groups
from ordcorpus.analyses.framework.columns import Columns
from ordcorpus.analyses.framework.definition import By, Help, Per, TableKind, Topic, analysis
from ordcorpus.analyses.framework.drilldown import Drilldown, Options, RowKey
from ordcorpus.analyses.framework.table_input import InputTable
from ordcorpus.analyses.frequency.freq import counted_subject, freq
from ordcorpus.analyses.laws.points import PointsTable
from ordcorpus.analyses.lexical.preparation import Preparation
from ordcorpus.analyses.lexical.type_hits import types_by_frequency
from ordcorpus.errors import UsageError
from ordcorpus.search.matches import Matches
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.util.arrays import Ints, Mask, edges_of

_LEAST_ALPHA = 1.01


def _row_hits(
    subject: Subcorpus | Matches, row: RowKey, *, by: str, per: str | None, alpha: float
) -> Matches:
    from ordcorpus.stats.lexical.utility import classes_of

    def is_in_class(frequencies: Ints) -> Mask:
        levels, classes = classes_of(frequencies, alpha)
        return np.isclose(levels, row.decimal("level"))[classes]

    subject = counted_subject(subject, by, None, all_tokens=False)
    if isinstance(subject, Matches) and per:
        subject, per = in_groups(subject, per, [row.label("group")]), None
    return types_by_frequency(subject, Preparation(by, per), row, is_in_class)


def _describe(row: RowKey, options: Options) -> str:
    return f"each type of the level {row.decimal('level'):g}{describe_group(row, options)}"


@analysis(
    topic=Topic.LAWS,
    gives=TableKind.NUMBERS,
    takes=(TableKind.FREQUENCIES,),
    drilldown=Drilldown(_row_hits, _describe, ("level",), group_is_first=True, counts=("types",)),
)
def utility(
    subject: Subcorpus | Matches | InputTable,
    *,
    by: By = "lc",
    per: Per = None,
    alpha: Annotated[
        float, Help("The ratio of one level to the one below.", 1, exclusive=True)
    ] = 2,
) -> PointsTable:
    """Class words, or a table's items, by frequency, and give Králík's μ, β and B.

    Example:
        >>> classes = corpus.where(language="en").utility()
        >>> {row["level"]: row["types"] for row in classes.head(3)}
        {1: 488, 2: 184, 4: 71}
    """
    from ordcorpus.stats.lexical.utility import hierarchy

    if alpha < _LEAST_ALPHA:
        raise UsageError(f"alpha must be {_LEAST_ALPHA} or more")
    notes: tuple[str, ...] = ()
    if not isinstance(subject, InputTable):
        words = freq(subject, by=by, per=per)
        if not len(words):
            raise UsageError("there are no words to class")
        subject, notes = InputTable(words), words._note_messages
        per = per and subject.table.column_names[-1]
    columns = Columns(subject)
    groups, labels = columns.groups(per)
    subject.refuse_cut(int(groups.max(initial=0)) + 1)
    frequencies = columns.counts(columns.find_frequencies(*labels) or columns.needed("frequency"))
    groups, frequencies = groups[frequencies > 0], frequencies[frequencies > 0]
    if not len(groups):
        raise UsageError(f"{columns.called} has no frequency above 0")
    filled, types = np.unique(groups, return_counts=True)
    apart = np.split(frequencies[np.argsort(groups, kind="stable")], edges_of(types)[1:-1])
    hierarchies = [hierarchy(counts, alpha) for counts in apart]
    owners = np.repeat(filled, [len(levels.sizes) for levels in hierarchies])
    classes = {
        "level": np.concatenate([levels.levels for levels in hierarchies]).astype(
            float if alpha % 1 else int
        ),
        "types": np.concatenate([levels.sizes for levels in hierarchies]),
        "share_at_least": np.concatenate(
            [np.cumsum(levels.sizes[::-1])[::-1] / levels.sizes.sum() for levels in hierarchies]
        ),
    }
    fitted = {
        name: [getattr(levels, name) for levels in hierarchies]
        for name in ("mu", "beta", "B", "R2")
    }
    if np.isnan(fitted["mu"]).any():
        notes += ("Fewer than three filled classes give no mu, beta or B.",)
    return PointsTable(
        table_of({name: column.take(owners) for name, column in labels.items()} | classes),
        {
            "summary": table_of(
                {n: column.take(filled) for n, column in labels.items()} | {"types": types} | fitted
            )
        },
        notes=notes,
        x="level",
        y="types",
        x_label="least frequency of the class",
        logarithmic=True,
    )
