"""What lists count: one attribute's values, on the tokens that count."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.errors import counted
from ordcorpus.index.regions import Regions
from ordcorpus.index.segment import Segment
from ordcorpus.index.vocabulary import MISSING
from ordcorpus.language.words import JAPANESE_LETTERS
from ordcorpus.model.arrays import Ints, Mask, edges_of, gather
from ordcorpus.model.kinds import COUNTED_KINDS
from ordcorpus.search.conditions import entry_test, one_of
from ordcorpus.search.selection import Selection

NOT_COUNTED = 0

_SPELLINGS = ("word", "lc", "lemma")
_JAPANESE = f"[{JAPANESE_LETTERS}\u3001-\u303f\uff01-\uff65]"


class Items:
    """Gives each value a code. Codes sort as the values do, whatever the history of imports."""

    def __init__(self, selection: Selection, by: str, *, all_tokens: bool = False) -> None:
        self.selection, self.by = selection, by
        self.vocabulary = selection.index.vocabulary(by)
        self.size = len(self.vocabulary)
        self._all_tokens = all_tokens
        self._is_word = entry_test(one_of("kind", COUNTED_KINDS), selection.index)

    def _eligible(self, segment: Segment) -> Mask:
        return (
            np.ones(len(segment.frequencies), bool) if self._all_tokens else self._is_word(segment)
        )

    def codes(self, segment: Segment) -> Ints:
        """Each entry's code. The missing value sorts first, and so has `NOT_COUNTED`."""
        return gather(self.vocabulary.ranks, segment.ids(self.by)) * self._eligible(segment)

    def totals(self, codes: Ints, entry_counts: Ints) -> Ints:
        """From counts of entries to counts of codes."""
        totals = np.bincount(codes, entry_counts, self.size).astype(np.int64)
        totals[NOT_COUNTED] = 0
        return totals

    def frequencies(self) -> Ints:
        """Each code's frequency in the whole selection."""
        shares = (self.totals(self.codes(s.segment), s.entry_counts) for s in self.selection.scopes)
        return sum(shares, np.zeros(self.size, np.int64))

    def values(self, codes: Ints) -> pa.Array:
        """The values of codes, with null for `NOT_COUNTED`."""
        return self.vocabulary.values.take(
            pa.array(self.vocabulary.order.take(codes), mask=codes == NOT_COUNTED)
        )

    def phrases(self, columns: Sequence[pa.Array]) -> pa.Array:
        """Join values, skipping nulls. Japanese words are joined without spaces."""
        joined = columns[0]
        for column in columns[1:]:
            space: pa.Array | str = " "
            if self.by in _SPELLINGS and not pc.all(pc.string_is_ascii(column)).as_py():
                touching = pc.and_(
                    pc.match_substring_regex(joined, f"{_JAPANESE}$"),
                    pc.match_substring_regex(column, f"^{_JAPANESE}"),
                )
                space = pc.if_else(touching, "", " ")
            joined = pc.coalesce(pc.binary_join_element_wise(joined, column, space), joined, column)
        return joined

    def notes(self) -> tuple[str, ...]:
        """Say so if some tokens cannot be counted by this attribute."""
        if self.by in ("word", "lc", "kind"):
            return ()
        lacking = sum(
            int(
                s.entry_counts[
                    self._eligible(s.segment) & (s.segment.ids(self.by) == MISSING)
                ].sum()
            )
            for s in self.selection.scopes
        )
        tokens = counted(lacking, "token" if self._all_tokens else "word")
        return (f"Left out: {tokens} without {self.by}.",) if lacking else ()


def spelled(selection: Selection, segment: Segment, regions: Regions, by: str = "word") -> pa.Array:
    """The text of each region, with a space wherever the source had white space."""
    return all_spelled(selection, [(segment, regions)], by)


def all_spelled(
    selection: Selection, runs: Sequence[tuple[Segment, Regions]], by: str = "word"
) -> pa.Array:
    """As `spelled`, for the regions of several segments in turn."""
    entries = [(segment, segment.entries_in(regions)) for segment, regions in runs]
    ids, spaces = (
        np.concatenate([segment.ids(name).take(own) for segment, own in entries])
        for name in (by, "space")
    )
    words = selection.index.vocabulary(by).values.take(ids)
    spaced = spaces != MISSING if by in _SPELLINGS else spaces >= 0
    edges = edges_of(np.concatenate([regions.lengths for _, regions in runs]))
    spaced[edges[edges > 0] - 1] = False
    tokens = pc.binary_join_element_wise(words, pc.if_else(spaced, " ", ""), "")
    return pc.binary_join(pa.ListArray.from_arrays(edges.astype(np.int32), tokens), "")
