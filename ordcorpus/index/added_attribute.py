"""An index with one more attribute of tokens, which is held in memory.

Whatever counts token types can then count its values too, with no code of its own.
"""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.index.common_values import CommonValues
from ordcorpus.index.index import Index
from ordcorpus.index.regions import Regions
from ordcorpus.index.segment import Segment
from ordcorpus.index.vocabulary import Vocabulary
from ordcorpus.util.arrays import Ints, as_arrow, as_numpy, encode, gather


def with_attribute(index: Index, name: str, values: pa.Array, ids: Sequence[Ints | None]) -> Index:
    """`values` start with the missing one. Each segment has an id for each token, or none."""
    extended = copy(index)
    extended.attributes = [*index.attributes, name]
    extended.vocabularies = index.vocabularies | {name: _ListedVocabulary(values)}
    extended.segments = [
        segment if token_ids is None else _FinerSegment(segment, name, token_ids)
        for segment, token_ids in zip(index.segments, ids, strict=True)
    ]
    extended.lexicons = []
    return extended


class _ListedVocabulary(Vocabulary):
    def __init__(self, values: pa.Array) -> None:
        self.values = values
        self.order = as_numpy(pc.sort_indices(values)).astype(np.int32)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.values,)


class _FinerSegment(Segment):
    """The same tokens, with each type divided by the values that its tokens have."""

    def __init__(self, segment: Segment, name: str, token_ids: Ints) -> None:
        super().__init__(segment._file)
        self._coarse, self._name, self._token_ids = segment, name, token_ids
        pairs, self.stream = encode(as_arrow(segment.stream.astype(np.int64) << 32 | token_ids))
        self._coarse_types = (as_numpy(pairs) >> 32).astype(np.int32)
        self._type_ids = (as_numpy(pairs) & 0xFFFFFFFF).astype(np.int32)
        self.attributes = [*segment.attributes, name]
        # The file's shortcuts know only the coarse types.
        self.tags, self._lookups, self.common = None, {}, CommonValues({}, {})

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._coarse, self._name, self._token_ids)

    def ids(self, attribute: str) -> Ints:
        if attribute == self._name:
            return self._type_ids
        return gather(self._coarse.ids(attribute), self._coarse_types)

    @cached_property
    def frequencies(self) -> Ints:
        return np.bincount(self.stream)

    def postings_by_type(self, token_types: Ints, window: tuple[int, int] | None = None) -> Ints:
        wanted = np.zeros(len(self._type_ids), bool)
        wanted[token_types] = True
        return np.flatnonzero(gather(wanted, self.stream))

    def types_in(self, regions: Regions) -> Ints:
        return self.stream.take(regions.positions())
