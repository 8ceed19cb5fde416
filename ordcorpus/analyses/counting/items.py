"""What lists count: one attribute's values, on the tokens that count."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.errors import counted
from ordcorpus.index.regions import Regions
from ordcorpus.index.segment import Segment
from ordcorpus.index.token_types import TokenTypes
from ordcorpus.index.vocabulary import MISSING
from ordcorpus.language.detokeniser import detokenise
from ordcorpus.language.words import JAPANESE_LETTERS, SPELLINGS
from ordcorpus.search.match.conditions import TypeTest
from ordcorpus.search.subcorpus import Partial, Subcorpus
from ordcorpus.util.arrays import NO_INTS, Ints, as_arrow, edges_of, gather, scalar
from ordcorpus.util.tally import Tally, summed

NOT_COUNTED = 0

# Once one type in so many is asked for, all are looked up and kept for later queries.
_WORTH_KEEPING = 200

_JAPANESE = f"[{JAPANESE_LETTERS}\u3001-\u303f\uff01-\uff65]"


class Marginals(NamedTuple):
    frequencies: Ints
    """Each code's, in the whole subcorpus."""
    total: int
    lacking: int
    """The tokens that would count if they had the attribute."""


class Items:
    """Gives each value a code. Codes sort as the values do, whatever the history of imports."""

    def __init__(
        self,
        subcorpus: Subcorpus,
        by: str,
        *,
        all_tokens: bool = False,
        only: TypeTest | None = None,
    ) -> None:
        """Tokens that fail the test of `only` still count, but all under one code, `others`."""
        self.subcorpus, self.by = subcorpus, by
        self.vocabulary = subcorpus.index.vocabulary(by)
        self.others = len(self.vocabulary)
        self.size = self.others + (only is not None)
        self._all_tokens, self._only = all_tokens, only

    def over(self, subcorpus: Subcorpus) -> "Items":
        """The same codes, for another part of the same corpus."""
        return Items(subcorpus, self.by, all_tokens=self._all_tokens, only=self._only)

    def codes(self, segment: TokenTypes, token_types: Ints | None = None) -> Ints:
        """The codes of some types, or of all, to read only. The missing value has `NOT_COUNTED`."""
        tables, key = self.subcorpus.index.tables, ("codes", self.by, self._all_tokens, segment)
        size = len(segment.frequencies)
        wanted = size if token_types is None else len(token_types)
        if self._only is None and (
            key in tables or (wanted * _WORTH_KEEPING > size and tables.has_room(4 * size))
        ):
            every = tables.get(key, lambda: self._looked_up(segment, None))
        elif wanted < size:
            return self._looked_up(segment, token_types)
        else:
            every = self._looked_up(segment, None)
        return every if token_types is None else gather(every, token_types)

    def _looked_up(self, segment: TokenTypes, token_types: Ints | None) -> Ints:
        ids = segment.ids(self.by)
        codes = gather(
            self.vocabulary.ranks, ids if token_types is None else gather(ids, token_types)
        )
        if self._only is not None:
            codes = np.where(
                self._only(segment, token_types) | (codes == NOT_COUNTED), codes, self.others
            )
        if self._all_tokens:
            return codes
        return codes * self.subcorpus.index.word_types(segment, token_types)

    def counted(self, finish: Callable[[Tally], Any] | None = None) -> Any:
        """Count the subcorpus's tokens by code. `NOT_COUNTED` has those that lack the attribute."""

        def by_code(types: TokenTypes, counts: Ints) -> Tally:
            if not self._all_tokens:
                counts = counts * self.subcorpus.index.word_types(types)
            used = np.flatnonzero(counts != 0)
            codes = self._looked_up(types, used)
            return Tally([codes], counts.take(used).astype(np.int64, copy=False), NO_INTS)

        return self.subcorpus.fold_types(by_code, lambda shares: summed(self.size, shares), finish)

    def marginals(self) -> Marginals:
        def make() -> Marginals:
            by_code, frequencies = self.counted(), np.zeros(self.size, np.int64)
            frequencies[by_code.keys[0]] = by_code.counts
            lacking, frequencies[NOT_COUNTED] = int(frequencies[NOT_COUNTED]), 0
            frequencies.flags.writeable = False
            return Marginals(frequencies, int(frequencies.sum()), lacking)

        return self.kept("marginals", make)

    def kept(self, name: Hashable, make: Callable[[], Partial]) -> Partial:
        """As `Subcorpus.kept`, for a table of these codes."""
        if self._only is not None:
            return make()
        return self.subcorpus.kept((name, self.by, self._all_tokens), make)

    def frequencies(self) -> Ints:
        return self.marginals().frequencies

    def values(self, codes: Ints) -> pa.Array:
        """The values of codes, with null for `NOT_COUNTED`."""
        return self.vocabulary.values.take(
            as_arrow(self.vocabulary.order.take(codes), mask=codes == NOT_COUNTED)
        )

    def phrases(self, columns: Sequence[pa.Array]) -> pa.Array:
        """Join values, skipping nulls. Japanese words are joined without spaces."""
        may_touch = self.by in SPELLINGS and any(map(_may_be_japanese, columns[1:]))
        if not (may_touch or any(column.null_count for column in columns)):
            return pc.binary_join_element_wise(*columns, scalar(" "))
        joined = columns[0]
        for column in columns[1:]:
            space = scalar(" ")
            if may_touch:
                touching = pc.and_(
                    pc.match_substring_regex(joined, f"{_JAPANESE}$"),
                    pc.match_substring_regex(column, f"^{_JAPANESE}"),
                )
                space = pc.if_else(touching, scalar(""), space)
            joined = pc.coalesce(pc.binary_join_element_wise(joined, column, space), joined, column)
        return joined

    def notes(self) -> tuple[str, ...]:
        """Say so if some tokens cannot be counted by this attribute."""
        if self.by in ("word", "lc", "kind"):
            return ()
        lacking = self.marginals().lacking
        tokens = counted(lacking, "token" if self._all_tokens else "word")
        return (f"Left out: {tokens} without {self.by}.",) if lacking else ()


def _may_be_japanese(values: pa.Array) -> bool:
    """In UTF-8, Latin, Cyrillic and their punctuation have no byte as high as its first."""
    return bool(np.frombuffer(values.buffers()[2] or b"", np.uint8).max(initial=0) >= 0xE3)


def spelled(subcorpus: Subcorpus, segment: Segment, regions: Regions, by: str = "word") -> pa.Array:
    """The text of each region, with a space wherever the source had white space."""
    return all_spelled(subcorpus, [(segment, regions)], by)


def all_spelled(
    subcorpus: Subcorpus,
    runs: Sequence[tuple[Segment, Regions]],
    by: str = "word",
    *,
    with_signs: bool = True,
) -> pa.Array:
    """As `spelled`, for the regions of several segments in turn."""
    token_types = [(segment, segment.types_in(regions)) for segment, regions in runs]
    ids, spaces = (
        np.concatenate([segment.ids(name).take(rows) for segment, rows in token_types])
        for name in (by, "space")
    )
    spaced = spaces != MISSING if by in SPELLINGS else spaces >= 0
    edges = edges_of(np.concatenate([regions.lengths for _, regions in runs]))
    index = subcorpus.index
    values = index.vocabulary(by).values if with_signs else index.measured_values(by)
    return detokenise(values, ids, spaced, edges)
