"""Array types, and the few array idioms that several layers need.

pyarrow loads pandas, which takes a quarter of a second, whenever it converts a value from or to
Python or NumPy: in `pa.array`, `pa.scalar` and `to_numpy`, and for a function's arguments.
The conversions here go through buffers instead. Code that a quick query runs must use them.
"""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

Ints = NDArray[np.integer[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]

NO_INTS: Ints = np.empty(0, np.int64)
_FEW_VALUES = 1000
_WORTH_ARROW = 500_000
_NUMBER_TYPES = {pa.int64(): np.int64, pa.float64(): np.float64}


def flat(column: pa.Array | pa.ChunkedArray) -> pa.Array:
    """One contiguous array, without a copy if it is one already."""
    if not isinstance(column, pa.ChunkedArray):
        return column
    if not column.num_chunks:
        return pa.nulls(0, column.type)
    return column.chunk(0) if column.num_chunks == 1 else column.combine_chunks()


def as_numpy(column: pa.Array | pa.ChunkedArray) -> NDArray[Any]:
    array = flat(column)
    if pa.types.is_boolean(array.type) and not array.null_count:
        bits = np.frombuffer(array.buffers()[1] or b"", np.uint8)[array.offset // 8 :]
        skipped = array.offset % 8
        return np.unpackbits(bits, count=skipped + len(array), bitorder="little")[skipped:].view(
            bool
        )
    if array.null_count and array.type == pa.float64():
        return as_numpy(pc.fill_null(array, scalar(np.nan))).copy()
    if array.null_count or not (
        pa.types.is_integer(array.type) or pa.types.is_floating(array.type)
    ):
        return array.to_numpy(zero_copy_only=False)
    values = np.from_dlpack(array)
    values.flags.writeable = False
    return values


def as_arrow(values: Any, mask: Mask | None = None) -> pa.Array:
    """`pa.array`, with nulls where `mask` is true.

    >>> as_arrow(np.arange(6)[::2], np.array([False, True, False])).to_pylist()
    [0, None, 4]
    """
    if isinstance(values, pa.Array | pa.ChunkedArray) and mask is None:
        return values
    if type(values) is not np.ndarray or values.ndim != 1 or values.dtype.kind not in "biuf":
        return pa.array(values, mask=mask)
    data = _bits(values) if values.dtype == bool else pa.py_buffer(np.ascontiguousarray(values))
    buffers = [None if mask is None else _bits(~mask), data]
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), buffers)


def _bits(mask: Mask) -> pa.Buffer:
    return pa.py_buffer(np.packbits(mask, bitorder="little"))


def as_column(values: Sequence[Any], kind: pa.DataType) -> pa.Array:
    """`pa.array` of Python's values, which are of that kind or None.

    >>> as_column([2, None], pa.float64()).to_pylist()
    [2.0, None]
    """
    if kind == pa.string():
        return strings(values)
    if kind not in _NUMBER_TYPES or len(values) > _FEW_VALUES:
        return pa.array(values, kind)
    numbers = np.array([0 if value is None else value for value in values], _NUMBER_TYPES[kind])
    return as_arrow(numbers, mask=np.array([value is None for value in values], bool))


def as_table(columns: Mapping[str, Any]) -> pa.Table:
    return pa.table({name: as_arrow(values) for name, values in columns.items()})


def from_rows(rows: Sequence[Sequence[Any]], schema: pa.Schema) -> pa.Table:
    """A table of Python's values. A row's cells beyond the schema's columns are left out."""
    columns = [
        as_column([row[number] for row in rows], field.type) for number, field in enumerate(schema)
    ]
    return pa.table(columns, schema=schema)


@lru_cache(64, typed=True)
def scalar(value: str | float | np.integer[Any]) -> pa.Scalar:
    return (strings([value]) if isinstance(value, str) else as_arrow(np.array([value])))[0]


def null_if_empty(texts: pa.Array) -> pa.Array:
    return pc.if_else(pc.equal(texts, scalar("")), pa.NA, texts)


def take(values: pa.Array | pa.Table, rows: Ints) -> pa.Array | pa.Table:
    return values.take(as_arrow(rows))


def as_mask(column: pa.Array | pa.ChunkedArray) -> Mask:
    """A boolean column as a mask in which null is false."""
    return as_numpy(pc.fill_null(column, scalar(False)))


def picked(values: NDArray[Any], rows: Ints) -> NDArray[Any]:
    """`values[rows]`, where a row that is not there gives some other value.

    In this mode NumPy waits for many rows at once, which is twice as quick outside the cache.
    """
    return values.take(rows, mode="wrap")


def gather(values: NDArray[Any], rows: Ints) -> NDArray[Any]:
    """`values[rows]`, read-only, for rows that are known to be there and not negative.

    NumPy first widens 32-bit rows, and so loses to Arrow once they no longer fit the cache.
    """
    if len(rows) < _WORTH_ARROW:
        return picked(values, rows)
    plain = values.view(np.uint8) if values.dtype == bool else values
    return as_numpy(take(as_arrow(plain), rows)).view(values.dtype)


def strings(values: Any) -> pa.Array:
    """`pa.array` of text. For many values it is quicker than going through buffers."""
    is_short = isinstance(values, list | tuple) and len(values) <= _FEW_VALUES
    if not is_short or not all(isinstance(value, str | None) for value in values):
        return pa.array(values, pa.string())
    if None in values:
        is_missing = np.array([value is None for value in values])
        return pc.if_else(as_arrow(is_missing), pa.NA, strings([value or "" for value in values]))
    return packed_strings(values)


def packed_strings(values: Iterable[str]) -> pa.Array:
    """`strings` through buffers, however many: each takes 0.2 microseconds longer."""
    encoded = list(map(str.encode, values))
    return cut_text(b"".join(encoded), edges_of(list(map(len, encoded))))


def encode(column: pa.Array | pa.ChunkedArray) -> tuple[pa.Array, Ints]:
    """The distinct values in order of appearance, and each row's number among them (-1: null)."""
    encoded = flat(column.dictionary_encode())
    numbers = (
        pc.fill_null(encoded.indices, scalar(np.int32(-1)))
        if encoded.null_count
        else encoded.indices
    )
    return encoded.dictionary, as_numpy(numbers)


def cut_text(data: bytes, edges: Ints) -> pa.Array:
    """The stretches of UTF-8 `data` between consecutive edges, without a copy."""
    buffers = [None, pa.py_buffer(edges.astype(np.int32)), pa.py_buffer(data)]
    return pa.Array.from_buffers(pa.string(), len(edges) - 1, buffers)


def cut_lines(data: bytes) -> pa.Array:
    """The lines of UTF-8 `data`, each with the line feed that ends it, without a copy."""
    return cut_text(data, np.append(-1, np.flatnonzero(np.frombuffer(data, np.uint8) == 10)) + 1)


def edges_of(lengths: Any) -> Ints:
    """Where consecutive runs of these lengths start, and where the last one ends.

    >>> edges_of([2, 0, 3]).tolist()
    [0, 2, 2, 5]
    """
    edges = np.zeros(len(lengths) + 1, np.int64)
    np.cumsum(lengths, out=edges[1:])
    return edges


def ranges(starts: Ints, lengths: Ints) -> Ints:
    """All the numbers in several ranges.

    >>> ranges(np.array([5, 20]), np.array([3, 1])).tolist()
    [5, 6, 7, 20]
    """
    ends = lengths.cumsum(dtype=np.int64)
    numbers = (starts + lengths - ends).repeat(lengths)
    numbers += np.arange(len(numbers))
    return numbers


def changes(values: NDArray[Any]) -> Mask:
    """True for the first value and wherever a value differs from the one before."""
    differs = np.empty(len(values), bool)
    differs[:1] = True
    np.not_equal(values[1:], values[:-1], out=differs[1:])
    return differs


def sorted_unique(*arrays: Ints) -> Ints:
    """The union of integer arrays. Sorting is many times faster than `np.unique`'s hashing."""
    values = np.concatenate([NO_INTS, *arrays])
    values.sort()
    return values[changes(values)]


def places(points: Ints, values: Ints, side: Literal["left", "right"]) -> Ints:
    """`np.searchsorted`, turned round if the values are sorted too and the points are fewer."""
    if len(points) >= len(values) or (values[1:] < values[:-1]).any():
        return points.searchsorted(values, side)
    passed = np.searchsorted(values, points, "right" if side == "left" else "left")
    return np.repeat(np.arange(len(points) + 1), np.diff(passed, prepend=0, append=len(values)))


def run_of(edges: Ints, positions: Ints) -> Ints:
    """The run that holds each position, given the runs' edges. Empty runs hold nothing."""
    return places(edges, positions, "right") - 1


def reuse_freed_memory() -> None:
    """Free one large array, after which glibc keeps smaller ones for reuse.

    Otherwise it may hand each back to the system, and an array of a megabyte then takes ten times
    as long to get as to fill.
    """
    np.empty(31 << 20, np.uint8)
