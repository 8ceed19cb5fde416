"""Text made a column at a time, since a Python object for each cell would be slow."""

from collections.abc import Iterable, Iterator, Sequence
from typing import IO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.util.arrays import Ints, Mask, flat, scalar, strings

SHEET_ROWS = 1_048_575
"""What an Excel sheet holds below its headings."""

_ROWS_AT_A_TIME = 50_000


class Rows(NamedTuple):
    """A table that need not fit in memory. Its pieces can be read once."""

    schema: pa.Schema
    size: int
    pieces: Iterable[pa.Table]

    @classmethod
    def of(cls, table: pa.Table) -> "Rows":
        return cls(table.schema, len(table), [table])

    def batches(self) -> Iterator[list[pa.Array]]:
        return (columns for piece in self.pieces for columns in batches(piece))


def batches(table: pa.Table) -> Iterator[list[pa.Array]]:
    for first in range(0, len(table), _ROWS_AT_A_TIME):
        yield [flat(column) for column in table.slice(first, _ROWS_AT_A_TIME).columns]


def is_number(kind: pa.DataType) -> bool:
    return pa.types.is_integer(kind) or pa.types.is_floating(kind)


def as_text(column: pa.Array) -> pa.Array:
    """Any column as text. Decimals keep every digit, and their point."""
    if pa.types.is_floating(column.type):
        text = column.cast(pa.string())
        return pc.if_else(pc.ascii_is_decimal(pc.ascii_ltrim(text, "-")), joined(text, ".0"), text)
    if pa.types.is_string(column.type) or is_number(column.type) or pa.types.is_date(column.type):
        return column.cast(pa.string())
    if pa.types.is_boolean(column.type):
        return pc.if_else(column, scalar("True"), scalar("False"))
    return strings([value if value is None else str(value) for value in column.to_pylist()])


def joined(*pieces: pa.Array | str, separator: str = "") -> pa.Array:
    parts = (scalar(part) if isinstance(part, str) else part for part in (*pieces, separator))
    return pc.binary_join_element_wise(*parts)


def utf8(text: pa.Array) -> memoryview:
    """The bytes of all the values, end to end. None may be null."""
    _, offsets, data = text.buffers()
    edges = np.frombuffer(offsets, np.int32)
    return memoryview(data or b"")[edges[text.offset] : edges[text.offset + len(text)]]


def holds(text: pa.Array, characters: Sequence[int]) -> bool:
    """Whether any of these bytes occurs. Most columns have none, and so need no escaping."""
    data = bytes(utf8(text.fill_null(scalar(""))))
    return any(character in data for character in characters)


def holding(text: pa.Array, characters: Sequence[int]) -> Mask:
    """The values that have any of these bytes. None may be null."""
    data, has_any = bytes(utf8(text)), np.zeros(len(text), bool)
    for character in (byte for byte in characters if byte in data):
        places = np.flatnonzero(np.frombuffer(data, np.uint8) == character).astype(np.int32)
        has_any[np.searchsorted(_edges(text), places, "right") - 1] = True
    return has_any


def starting_with(text: pa.Array, characters: Sequence[int]) -> Mask:
    """The values that start with one of these bytes. None may be null."""
    wanted, edges = np.zeros(256, bool), _edges(text)
    wanted[list(characters)] = True
    if not edges[-1]:
        return np.zeros(len(text), bool)
    firsts = np.frombuffer(utf8(text), np.uint8).take(edges[:-1], mode="clip")
    return wanted.take(firsts) & (edges[1:] > edges[:-1])


def _edges(text: pa.Array) -> Ints:
    edges = np.frombuffer(text.buffers()[1], np.int32)[text.offset :][: len(text) + 1]
    return edges - edges[0]


def write_lines(lines: pa.Array, file: IO[bytes]) -> None:
    file.write(utf8(joined(lines, "\n")))
