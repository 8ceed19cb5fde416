"""Periods: the values of a field, or runs of them with about equally many documents."""

from typing import Annotated

import numpy as np
import pyarrow as pa

from ordcorpus.analyses.counting.groups import Groups
from ordcorpus.analyses.framework.definition import Help
from ordcorpus.errors import UsageError
from ordcorpus.messages import advise
from ordcorpus.util.arrays import Ints, changes

PeriodCount = Annotated[
    int | None,
    Help(
        advise("Join the dates of {per} into so many periods of about equally many documents."),
        least=1,
    ),
]


def periods_of(groups: Groups, sizes: Ints, count: int | None) -> tuple[pa.Array, Ints]:
    """The periods' names, and the period of each group with `sizes` documents: -1 for the undated.

    Documents of one date stay together, so there may be fewer periods than were asked for.
    """
    if groups.per is None:
        if count:
            raise UsageError(advise("periods are made from a field of dates; name it with {per}"))
        return pa.array(["all"]), np.zeros(1, np.int64)
    dates = groups.labels.drop_null()
    if not len(dates):
        raise UsageError(f"nothing that is selected has a value of {groups.per}")
    undated = np.full(groups.labels.null_count, -1)
    if count is None:
        return dates, np.append(np.arange(len(dates)), undated)
    if pa.types.is_string(dates.type) and not groups.axis():
        raise UsageError(
            f'periods need dates or numbers, but {groups.per} has values such as "{dates[0]}". '
            + advise(
                "For dates that are spelled in several ways, try {per}.", per=f"{groups.per}:year"
            )
        )
    sizes = sizes[: len(dates)]
    middles = np.cumsum(sizes) - sizes / 2
    begins = changes(np.floor(middles * count / sizes.sum()))
    firsts = np.flatnonzero(begins)
    lasts = np.append(firsts[1:], len(dates)) - 1
    dash = "–" if pa.types.is_integer(dates.type) else " to "
    names = [
        f"{dates[first]}{dash}{dates[last]}" if last > first else f"{dates[first]}"
        for first, last in zip(firsts, lasts, strict=True)
    ]
    return pa.array(names), np.append(np.cumsum(begins) - 1, undated)
