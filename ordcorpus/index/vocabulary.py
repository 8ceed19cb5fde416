"""One attribute's values across the corpus. They are only appended, so ids never change."""

import re
from bisect import bisect_left
from functools import cached_property
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.index.files import FileRecord, InFile, MappedFile, write_file
from ordcorpus.model.values import composed
from ordcorpus.util.arrays import Ints, as_numpy, encode, strings
from ordcorpus.util.numbering import Numbering

MISSING = 0
"""The id of "", which stands for a token that lacks the attribute."""

# Up to this share, finding the places of new values is quicker than sorting all anew.
_FEW_NEW = 0.02

# Latin, Cyrillic, kana and kanji with no combining marks, which is nearly all text.
_ALWAYS_COMPOSED = "^[\\x00-\u02ff\u0400-\u0482\u3041-\u3096\u30a1-\u30ff\u4e00-\u9fff]*$"

RARE_CASES = re.compile(
    "[ıſµǅǈǋǲ\u0345ςϐϑϕϖϰϱϴϵᲀ-ᲈẛẞ\u1fbe\u1fd3\u1fe3\u2126\u212a\u212bⱢ-Ɀ\ua78d-\ua7ff]"
)
"""Letters that are the third case of another, or take more bytes than their other case."""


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

    @cached_property
    def utf8(self) -> tuple[Ints, Ints]:
        """All the values' bytes, and where each starts and the last ends."""
        _, edges, data = self.values.buffers()
        return np.frombuffer(data or b"", np.uint8), np.frombuffer(edges, np.int32, len(self) + 1)

    @cached_property
    def last_bytes(self) -> Ints:
        data, edges = self.utf8
        return data.take(edges[1:] - 1)

    @cached_property
    def in_rare_cases(self) -> Ints:
        """The ids of the values that hold one of `RARE_CASES`."""
        return np.flatnonzero(as_numpy(pc.match_substring_regex(self.values, RARE_CASES.pattern)))

    @cached_property
    def _views(self) -> tuple[memoryview, ...]:
        return tuple(array.data for array in (*self.utf8, self.order))

    def _rank(self, text: bytes, low: int, high: int) -> int:
        data, edges, order = self._views
        return bisect_left(
            order, text, low, high, key=lambda i: data[edges[i] : edges[i + 1]].tobytes()
        )

    def starting_with(self, text: str, low: int, high: int) -> tuple[int, int]:
        """The part of `order`, within a part of it, whose values start so."""
        low = self._rank(text.encode(), low, high)
        return low, self._rank(text.encode() + b"\xff", low, high)

    def find(self, value: str) -> int | None:
        data, edges, order = self._views
        rank = self._rank(text := value.encode(errors="surrogatepass"), 0, len(order))
        is_known = rank < len(order) and data[edges[order[rank]] : edges[order[rank] + 1]] == text
        return order[rank] if is_known else None


class GrowingVocabulary:
    def __init__(self, folder: Path, record: FileRecord | None) -> None:
        self._folder, self._record = folder, record
        self._saved = Vocabulary(MappedFile(folder / record.name)) if record else None

    @cached_property
    def _known(self) -> Numbering:
        known = Numbering()
        known.add(strings([""]) if self._saved is None else self._saved.values)
        return known

    def ids(self, column: pa.ChunkedArray) -> Ints:
        """The ids of these values, which are added if they are new."""
        distinct, numbers = encode(pc.fill_null(column, ""))
        ids = self._known.find(distinct)
        if (unknown := ids < 0).any():
            ids[unknown] = self._add(distinct.filter(unknown))
        return ids[numbers]

    def _add(self, unknown: pa.Array) -> Ints:
        values = composed_values(unknown)
        if values.equals(unknown):
            self._record = None
            return self._known.add(values)
        # Once composed, some may be known after all, or equal to each other.
        return self.ids(pa.chunked_array([values]))

    def save(self) -> FileRecord:
        if self._record is None:
            contents = {"values": self._known.texts, "order": self._order().astype(np.int32)}
            # Windows would refuse to delete the old file while it is mapped.
            self._record, self._saved = write_file(self._folder, contents), None
        return self._record

    def _order(self) -> Ints:
        values, saved = self._known.texts, self._saved
        if saved is None or len(values) > len(saved) * (1 + _FEW_NEW):
            return as_numpy(pc.sort_indices(values))
        new = len(saved) + as_numpy(pc.sort_indices(values[len(saved) :])).astype(np.int32)
        ranks = [saved._rank(text.encode(), 0, len(saved)) for text in values.take(new).to_pylist()]
        return np.insert(saved.order, ranks, new)


def composed_values(values: pa.Array) -> pa.Array:
    """The store keeps text as it was typed; searches must find й however it was encoded."""
    doubtful = pc.invert(pc.match_substring_regex(values, _ALWAYS_COMPOSED))
    normal = strings(list(map(composed, values.filter(doubtful).to_pylist())))
    return pc.replace_with_mask(values, doubtful, normal) if len(normal) else values
