"""One attribute's values across the corpus. They are only appended, so ids never change."""

from bisect import bisect_left
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.index.files import FileRecord, InFile, MappedFile, write_file
from ordcorpus.model.arrays import Ints, as_numpy, encode, strings
from ordcorpus.model.values import composed

MISSING = 0
"""The id of "", which stands for a token that lacks the attribute."""

# Latin, Cyrillic, kana and kanji with no combining marks, which is nearly all text.
_ALWAYS_COMPOSED = "^[\\x00-\u02ff\u0400-\u0482\u3041-\u3096\u30a1-\u30ff\u4e00-\u9fff]*$"


class Vocabulary(InFile):
    @cached_property
    def values(self) -> pa.Array:
        return self._file.array("values")

    @cached_property
    def order(self) -> Ints:
        """The ids, in the order of their values."""
        return self._file.numpy("order")

    @cached_property
    def ranks(self) -> Ints:
        """Each id's place in `order`. Unlike ids, their order is the same after any history."""
        ranks = np.empty(len(self), np.int32)
        ranks[self.order] = np.arange(len(self), dtype=np.int32)
        return ranks

    def __len__(self) -> int:
        return len(self.values)

    def find(self, value: str) -> int | None:
        def value_of(identifier: int) -> str:
            return self.values[int(identifier)].as_py()

        rank = bisect_left(self.order, value, key=value_of)
        found = rank < len(self) and value_of(self.order[rank]) == value
        return int(self.order[rank]) if found else None


class GrowingVocabulary:
    def __init__(self, folder: Path, record: FileRecord | None) -> None:
        self._folder, self._record = folder, record
        self._values = MappedFile(folder / record.name).array("values") if record else strings([""])

    def ids(self, column: pa.ChunkedArray) -> Ints:
        """The ids of these values, which are added if they are new."""
        distinct, numbers = encode(pc.fill_null(column, ""))
        known = len(self._values)
        self._values, ids = encode(pa.concat_arrays([self._values, composed_values(distinct)]))
        if len(self._values) > known:
            self._record = None
        return ids[known:][numbers]

    def save(self) -> FileRecord:
        if self._record is None:
            order = as_numpy(pc.sort_indices(self._values)).astype(np.int32)
            self._record = write_file(self._folder, {"values": self._values, "order": order})
        return self._record


def composed_values(values: pa.Array) -> pa.Array:
    """The store keeps text as it was typed; searches must find й however it was encoded."""
    doubtful = pc.invert(pc.match_substring_regex(values, _ALWAYS_COMPOSED))
    normal = strings(list(map(composed, values.filter(doubtful).to_pylist())))
    return pc.replace_with_mask(values, doubtful, normal) if len(normal) else values
