"""Text on some rows of a table, listed by name: labels by tier, and values by attribute.

Each name has its own distinct values, so a test on them runs once for each.
"""

from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.index.files import MappedFile
from ordcorpus.index.vocabulary import composed_values
from ordcorpus.util.arrays import NO_INTS, Ints, as_numpy, edges_of, encode, strings


class Labelled(NamedTuple):
    """Row `rows[i]` has the text `values[numbers[i]]`. Rows are in order."""

    rows: Ints
    numbers: Ints
    values: pa.Array


class Labels:
    def __init__(self, file: MappedFile, table: str) -> None:
        self._file, self._table = file, table

    @cached_property
    def names(self) -> dict[str, int]:
        listed = self._file.array(f"{self._table}.names").to_pylist()
        return {name: number for number, name in enumerate(listed)}

    def __getitem__(self, name: str) -> Labelled:
        if name not in self.names:
            return Labelled(NO_INTS, NO_INTS, strings([]))

        def sliced(array: str, edges: str) -> pa.Array:
            start, end = self._file.numpy(f"{self._table}.{edges}")[self.names[name] :][:2]
            return self._file.array(f"{self._table}.{array}")[start:end]

        rows, numbers = (as_numpy(sliced(array, "row_edges")) for array in ("rows", "numbers"))
        return Labelled(rows, numbers, sliced("values", "value_edges"))


def label_contents(
    table: str, names: pa.Array, owners: Ints, rows: Ints, texts: pa.ChunkedArray
) -> dict[str, Any]:
    """What `Labels` reads, given each row's text and the number of its name."""
    order = np.argsort(owners, kind="stable")
    owners = owners[order].astype(np.int64)
    values, numbers = encode(pc.utf8_trim_whitespace(texts))
    pairs, pair_numbers = encode(pa.array(owners << 32 | numbers[order]))
    pairs = pairs.to_numpy()
    value_edges = edges_of(np.bincount(pairs >> 32, minlength=len(names)))
    contents = {
        "names": names,
        "rows": rows[order].astype(np.int32),
        "numbers": (pair_numbers - value_edges[owners]).astype(np.int32),
        "row_edges": edges_of(np.bincount(owners, minlength=len(names))),
        "values": composed_values(values).take(pairs & 0xFFFFFFFF),
        "value_edges": value_edges,
    }
    return {f"{table}.{key}": content for key, content in contents.items()}
