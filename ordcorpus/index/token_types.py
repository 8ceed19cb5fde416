"""Token types in a file: their values, their frequencies, and the way from a value to its types."""

from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa

from ordcorpus.index.files import InFile
from ordcorpus.index.vocabulary import MISSING
from ordcorpus.util.arrays import Ints, ranges
from ordcorpus.util.tally import stable_order

_NAMING_WORDS = ("word", "lc", "lemma")
_FEW_IDS = 6
_PASSED_IN_A_LOOKUP = 100


class TokenTypes(InFile):
    """Those of a segment, or of several together."""

    @cached_property
    def attributes(self) -> list[str]:
        return self._file.columns("ids")

    @cached_property
    def frequencies(self) -> Ints:
        """How many tokens each type has."""
        return self._file.numpy("frequencies")

    def frequency_of(self, token_types: Ints) -> int:
        """How many tokens these types have in all."""
        counts = self.frequencies.take(token_types)
        return sum(counts.tolist()) if len(counts) < 20 else int(counts.sum(dtype=np.int64))

    def ids(self, attribute: str) -> Ints:
        """Each type's id in an attribute's vocabulary."""
        if attribute in self.attributes:
            return self._file.numpy(f"ids/{attribute}")
        return np.full(len(self.frequencies), MISSING, np.int32)

    def types_with(self, attribute: str, ids: Ints) -> Ints | None:
        """The types that have these ids, given in 32 bits. None if a pass over all is quicker."""
        if attribute not in self._lookups:
            return None
        ordered, token_types = self._lookups[attribute]
        if len(ids) > _FEW_IDS + len(ordered) // _PASSED_IN_A_LOOKUP:
            return None
        firsts, ends = ordered.searchsorted(ids), ordered.searchsorted(ids, "right")
        if len(ids) == 1:
            return token_types[firsts[0] : ends[0]]
        if 0 < len(ids) <= _FEW_IDS:
            runs = zip(firsts.tolist(), ends.tolist(), strict=True)
            return np.concatenate([token_types[first:end] for first, end in runs])
        return token_types.take(ranges(firsts, ends - firsts))

    @cached_property
    def _lookups(self) -> dict[str, tuple[Ints, Ints]]:
        return {
            name: (self._file.numpy(f"lookup_ids/{name}"), self._file.numpy(f"lookup_types/{name}"))
            for name in self._file.columns("lookup_ids")
        }


def type_contents(ids: dict[str, Ints]) -> dict[str, Any]:
    """The ids, and for the attributes that name words: sorted ids, and types in that order."""
    orders = {n: stable_order(ids[n]).astype(np.int32) for n in _NAMING_WORDS if n in ids}
    return {
        "ids": pa.table(ids),
        "lookup_types": pa.table(orders),
        "lookup_ids": pa.table({name: ids[name].take(order) for name, order in orders.items()}),
    }
