"""One spelling for a field's numbers and dates, whichever files they came from.

A value such as 01/02/2009 can be read only beside the field's other values, which may be in other
files. So the store keeps what a file says, and the index respells it.
"""

from contextlib import suppress

import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.util.arrays import as_mask, flat, strings

_STANDARD = r"^(?:[-+]?(?:\d+(?:\.\d+)?|\.\d+)|\d{4}-\d\d-\d\d(?: \d\d:\d\d(?::\d\d)?)?)$"
_MAY_BE_TYPED = r"^.{0,25}\p{Nd}.{0,25}$"
_MOST_SPELLINGS_OF_NOTHING = 20


def standard_values(column: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Numbers and dates as a sheet's are read. Text, and what could be read two ways, stays.

    >>> standard_values(strings(["1e-05", "n/a", "2"])).to_pylist()
    ['0.00001', None, '2']
    """
    distinct = flat(column.drop_null()).unique()
    if as_mask(pc.match_substring_regex(distinct, _STANDARD)).all():
        return column
    may_be_typed = as_mask(pc.match_substring_regex(distinct, _MAY_BE_TYPED))
    if not may_be_typed.any() or (~may_be_typed).sum() > _MOST_SPELLINGS_OF_NOTHING:
        return column

    from ordcorpus.formats.tables.columns import respelled_column
    from ordcorpus.formats.tables.numbers import AmbiguousValueError

    with suppress(AmbiguousValueError):
        if standard := respelled_column(distinct.to_pylist()):
            values = strings([value or None for value in standard])
            return values.take(pc.index_in(column, distinct))
    return column
