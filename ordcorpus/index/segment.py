"""A segment: one part's tokens, their positions, and the edges of everything that holds them."""

from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.index.files import MappedFile
from ordcorpus.index.regions import Regions
from ordcorpus.index.vocabulary import MISSING
from ordcorpus.model.arrays import NO_INTS, Ints, Mask, as_mask, flat, gather, ranges, run_of

# Past this share of the tokens, one pass over the stream beats merging position lists.
_SCAN_SHARE = 0.3
# From this length, copying a run whole beats gathering its items.
_WORTH_A_COPY = 200


class Segment:
    """Positions count tokens from the segment's start. Its documents are in no special order."""

    def __init__(self, file: MappedFile) -> None:
        self._file = file
        self.attributes = file.columns("ids")

    @cached_property
    def stream(self) -> Ints:
        """The entry of each token."""
        return self._file.numpy("stream")

    def __len__(self) -> int:
        return len(self.stream)

    def ids(self, attribute: str) -> Ints:
        """Each entry's id in an attribute's vocabulary."""
        if attribute in self.attributes:
            return self._file.numpy(f"ids/{attribute}")
        return np.full(len(self.frequencies), MISSING, np.int32)

    @cached_property
    def _posting_edges(self) -> Ints:
        return self._file.numpy("posting_edges")

    @cached_property
    def frequencies(self) -> Ints:
        """How many tokens each entry has."""
        return np.diff(self._posting_edges)

    def positions(self, entries: Mask) -> Ints:
        """Where these entries occur, in order."""
        chosen = np.flatnonzero(entries)
        starts, counts = self._posting_edges[chosen], self.frequencies[chosen]
        total = counts.sum()
        if total > _SCAN_SHARE * len(self):
            return np.flatnonzero(gather(entries, self.stream))
        postings = self._file.numpy("postings")
        if len(chosen) * _WORTH_A_COPY < total:
            runs = zip(starts.tolist(), (starts + counts).tolist(), strict=True)
            found = np.concatenate([postings[start:end] for start, end in runs])
        else:
            found = postings.take(ranges(starts, counts))
        if len(chosen) > 1:
            found.sort()
        return found.astype(np.int64)

    def entry_counts(self, regions: Regions | None) -> Ints:
        """How many tokens each entry has in these regions, or in all the segment."""
        if regions is None:
            return self.frequencies
        return np.bincount(self.entries_in(regions), minlength=len(self.frequencies))

    def entries_in(self, regions: Regions) -> Ints:
        """The entry of each token in these regions."""
        if regions.lengths.sum() < _WORTH_A_COPY * len(regions):
            return self.stream.take(regions.positions())
        slices = pa.LargeListViewArray.from_arrays(
            regions.starts, regions.lengths, self._file.array("stream")
        )
        return slices.flatten().to_numpy()

    def words_in(self, regions: Regions) -> Ints:
        """How many words each region holds."""
        bits, before = self._file.numpy("word_bits"), self._file.numpy("words_before")

        def words_before(positions: Ints) -> Ints:
            block, offset = positions >> 6, (positions & 63).astype(np.uint64)
            return before[block] + np.bitwise_count(bits[block] & ((1 << offset) - 1))

        return words_before(regions.ends) - words_before(regions.starts)

    @cached_property
    def document_ids(self) -> Ints:
        return self._file.numpy("document_ids")

    @cached_property
    def documents(self) -> Regions:
        return Regions.between(self._file.numpy("document_edges"))

    @cached_property
    def turns(self) -> Regions:
        return Regions.between(self._file.numpy("turn_edges"))

    @cached_property
    def sentences(self) -> Regions:
        return Regions.between(self._file.numpy("sentence_edges"))

    @cached_property
    def turn_speakers(self) -> pa.Array:
        """Each turn's speaker code, or null."""
        return self._file.array("turn_speakers")

    def times(self, positions: Ints, column: str) -> pa.Array:
        """For some tokens, one of the sentences table's timing columns; null for text."""
        lists = self._file.array(f"times/{column}")
        if not len(lists):
            return pa.nulls(len(positions), lists.type.value_type)
        edges = self._file.numpy("sentence_edges")
        sentences = run_of(edges, positions)
        items = lists.offsets.to_numpy()[sentences] + positions - edges[sentences]
        return lists.values.take(pa.array(items, mask=as_mask(lists.take(sentences).is_null())))

    def table(self, name: str) -> pa.Table:
        """Tiers, annotations, structures or structure attributes."""
        return self._file.table(name)

    @cached_property
    def structure_names(self) -> list[str]:
        return self._file.array("structures/name").dictionary.to_pylist()

    def structures(self, name: str) -> Ints:
        """The rows of the structures with this name, in order of start."""
        if name not in self.structure_names:
            return NO_INTS
        names = self._file.array("structures/name").indices.to_numpy()
        return np.flatnonzero(names == self.structure_names.index(name))

    def outermost(self, structures: Ints) -> tuple[Regions, Ints]:
        """The regions of those structures that lie in no other of them, and their rows."""
        starts = self._file.numpy("structures/start")[structures]
        ends = self._file.numpy("structures/end")[structures]
        kept = ends > np.maximum(starts, np.append(0, np.maximum.accumulate(ends))[:-1])
        return Regions(starts[kept], ends[kept]), structures[kept]

    @cached_property
    def structure_fields(self) -> list[str]:
        """The attributes of structures, as `name.attribute`."""
        return self._file.array("structure_attributes/field").dictionary.to_pylist()

    def structure_values(self, field: str, structures: Ints) -> pa.Array:
        """One attribute of some structures, null where it is missing."""
        rows = self.table("structure_attributes")
        number = self.structure_fields.index(field) if field in self.structure_fields else -1
        rows = rows.filter(pc.equal(flat(rows["field"]).indices, number))
        return flat(rows["value"]).take(pc.index_in(structures, flat(rows["structure"])))
