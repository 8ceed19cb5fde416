"""Arrow rows in the binary format of PostgreSQL's COPY, which spares both ends spelling numbers.

A row is its number of fields, and a field its length in bytes and then those. All numbers are
big-endian.
"""

from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.util.arrays import Ints, as_numpy

HEADER = b"PGCOPY\n\xff\r\n\0" + bytes(8)
TRAILER = b"\xff\xff"

_NULL = b"\xff" * 4
_ITEM_TYPE_IDS = {pa.bool_(): 16, pa.int32(): 23, pa.float64(): 701}
_DAYS_FROM_1970_TO_2000 = 10_957


def binary_rows(batch: pa.RecordBatch) -> pa.Buffer:
    """The columns must have the very types of the table's."""
    pieces = [piece for column in batch.columns for piece in _pieces(column)]
    rows = _joined([batch.num_columns.to_bytes(2), *pieces])
    if isinstance(rows, pa.Scalar):
        # Every column is null, so every piece was a constant.
        return pa.py_buffer(rows.as_py() * len(batch))
    return rows.buffers()[2][: _edges(rows)[-1]]


def _pieces(column: pa.Array) -> list[Any]:
    """The fields of a column, as arrays or constants that are to be joined row by row."""
    if column.null_count == len(column):
        return [_NULL]
    if pa.types.is_list(column.type):
        pieces = _array_pieces(column)
    elif pa.types.is_primitive(column.type):
        pieces = [_numbers(column)]
    else:
        data = column.cast(pa.binary())
        pieces = [_records(_ints(pc.binary_length(data))), data]
    return [pc.if_else(column.is_valid(), _joined(pieces), _NULL)] if column.null_count else pieces


def _numbers(column: pa.Array) -> pa.Array:
    if pa.types.is_date(column.type):
        column = pc.subtract(column.cast(pa.int32()), pa.scalar(_DAYS_FROM_1970_TO_2000, "int32"))
    values = as_numpy(column.fill_null(pa.scalar(0).cast(column.type)))
    return _records(np.int32(values.itemsize), values)


def _array_pieces(column: pa.Array) -> list[pa.Array]:
    """An array's heading: dimensions, whether it may hold nulls, item type, size, first index."""
    values, counts = column.flatten(), _ints(pc.list_value_length(column))
    items = _numbers(values)
    if values.null_count:
        items = pc.if_else(values.is_valid(), items, _NULL)
    edges = _edges(items)[np.append(0, np.cumsum(counts))]
    one, type_id = np.int32(1), np.int32(_ITEM_TYPE_IDS[values.type])
    heading = _records(np.diff(edges) + 20, one, one, type_id, counts, one)
    return [heading, _cut(items.buffers()[2], edges)]


def _records(*fields: Any) -> pa.Array:
    """For each row, these numbers one after another. Some may be the same in all rows."""
    layout = np.dtype([("", field.dtype.newbyteorder(">")) for field in fields])
    records = np.empty(np.broadcast(*fields).shape, layout)
    for name, field in zip(layout.names or (), fields, strict=True):
        records[name] = field
    edges = np.arange(0, records.nbytes + 1, layout.itemsize, dtype=np.int32)
    return _cut(pa.py_buffer(records.view(np.uint8)), edges)


def _cut(data: pa.Buffer, edges: Ints) -> pa.Array:
    return pa.Array.from_buffers(pa.binary(), len(edges) - 1, [None, pa.py_buffer(edges), data])


def _edges(values: pa.Array) -> Ints:
    return np.frombuffer(values.buffers()[1], np.int32, len(values) + 1)


def _ints(lengths: pa.Array) -> Ints:
    return as_numpy(lengths.fill_null(0))


def _joined(pieces: list[Any]) -> pa.Array:
    return pc.binary_join_element_wise(*pieces, b"")
