"""A segment: one partition's tokens, their inverted index, and the edges of all that holds them."""

from functools import cached_property
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ordcorpus.index.files import InFile, MappedFile
from ordcorpus.index.labels import Labels
from ordcorpus.index.parse import Parse
from ordcorpus.index.regions import IndexedRegions, Regions
from ordcorpus.index.tags import Tags
from ordcorpus.index.vocabulary import MISSING
from ordcorpus.model.codes import CODES_ROLE
from ordcorpus.util.arrays import (
    NO_INTS,
    Floats,
    Ints,
    Mask,
    as_arrow,
    as_mask,
    as_numpy,
    edges_of,
    gather,
    ranges,
    run_of,
    scalar,
    sorted_unique,
)

# Past this share of the tokens, one pass over the stream beats merging position lists.
SCAN_SHARE = 0.3
# From this length, copying a run whole beats gathering its items.
_WORTH_A_COPY = 200


class Segment(InFile):
    """Positions count tokens from the segment's start. Its documents are in no special order."""

    def __init__(self, file: MappedFile) -> None:
        super().__init__(file)
        self._tables: dict[str, pa.Table] = {}
        self.labels = Labels(file, "labels")
        """Those of the annotations, by the names of their tiers."""
        self.structure_attributes = Labels(file, "structure_attributes")
        """By `structure.attribute`."""
        self.attributes = file.columns("ids")

    @cached_property
    def stream(self) -> Ints:
        """The type of each token."""
        return self._file.numpy("stream")

    def __len__(self) -> int:
        return self.stream.size

    def ids(self, attribute: str) -> Ints:
        """Each type's id in an attribute's vocabulary."""
        if attribute in self.attributes:
            return self._file.numpy(f"ids/{attribute}")
        return np.full(len(self.frequencies), MISSING, np.int32)

    @cached_property
    def _posting_edges(self) -> Ints:
        return self._file.numpy("posting_edges")

    @cached_property
    def frequencies(self) -> Ints:
        """How many tokens each type has."""
        return np.diff(self._posting_edges)

    def types_with(self, attribute: str, ids: Ints) -> Ints | None:
        """The types that have these ids, given in 32 bits. None if they cannot be looked up."""
        if attribute not in self._looked_up:
            return None
        ordered = self._file.numpy(f"lookup_ids/{attribute}")
        token_types = self._file.numpy(f"lookup_entries/{attribute}")
        firsts, ends = ordered.searchsorted(ids), ordered.searchsorted(ids, "right")
        return (
            token_types[firsts[0] : ends[0]]
            if len(ids) == 1
            else token_types[ranges(firsts, ends - firsts)]
        )

    @cached_property
    def _looked_up(self) -> list[str]:
        return self._file.columns("lookup_ids")

    @cached_property
    def tags(self) -> Tags | None:
        if not self._file.has("tags.stream"):
            return None
        return Tags(*(self._file.numpy(f"tags.{name}") for name in Tags._fields))

    @cached_property
    def parse(self) -> Parse | None:
        if not self._file.has("parse.heads"):
            return None
        return Parse(*(self._file.numpy(f"parse.{name}") for name in Parse._fields))

    def positions(self, token_types: Mask) -> Ints:
        """Where these types occur, in order."""
        chosen = np.flatnonzero(token_types)
        if self.frequencies.take(chosen).sum() > SCAN_SHARE * len(self):
            return np.flatnonzero(gather(token_types, self.stream))
        return self.postings(chosen)

    def postings(self, token_types: Ints) -> Ints:
        """As `positions`, for a list of types that do not make up much of the text."""
        postings, edges = self._file.numpy("postings"), self._posting_edges
        if len(token_types) == 1:
            return postings[edges[token_types[0]] : edges[token_types[0] + 1]].astype(np.int64)
        starts, counts = edges.take(token_types), self.frequencies.take(token_types)
        if len(token_types) < 8 or len(token_types) * _WORTH_A_COPY < counts.sum():
            runs = zip(starts.tolist(), (starts + counts).tolist(), strict=True)
            positions = np.concatenate(
                [postings[:0], *(postings[start:end] for start, end in runs)]
            )
        else:
            positions = postings.take(ranges(starts, counts))
        # The stable sort merges runs, which is quickest where one has nearly all.
        lopsided = len(positions) > 2000 and counts.max() > 0.8 * len(positions)
        positions.sort(kind="stable" if lopsided else None)
        return positions.astype(np.int64)

    def type_counts(self, regions: Regions | None) -> Ints:
        """How many tokens each type has in these regions, or in all the segment."""
        if regions is None:
            return self.frequencies
        return np.bincount(self.types_in(regions), minlength=len(self.frequencies))

    def types_in(self, regions: Regions) -> Ints:
        """The type of each token in these regions."""
        if regions.lengths.sum() < _WORTH_A_COPY * len(regions):
            return self.stream.take(regions.positions())
        slices = pa.LargeListViewArray.from_arrays(
            as_arrow(regions.starts), as_arrow(regions.lengths), self._file.array("stream")
        )
        return as_numpy(slices.flatten())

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
        return IndexedRegions.between(self._file.numpy("turn_edges"))

    @cached_property
    def sentences(self) -> Regions:
        return IndexedRegions.between(self._file.numpy("sentence_edges"))

    @cached_property
    def speakers(self) -> pa.Array:
        """The codes of those who speak in the segment."""
        return self._file.array("speakers")

    @cached_property
    def turn_speakers(self) -> Ints:
        """Each turn's number among `speakers`, or -1."""
        return self._file.numpy("turn_speakers")

    @cached_property
    def turn_persons(self) -> Ints:
        """As `turn_speakers`, but a recording's only speaker has a number even without a name."""
        return self._file.numpy("turn_persons")

    @cached_property
    def is_recording(self) -> Mask:
        """Which documents have tiers of their own, and so times."""
        owners = as_numpy(self.table("tiers")["document_id"])[~self.code_tiers]
        return np.bincount(owners, minlength=len(self.document_ids)) > 0

    @cached_property
    def has_recordings(self) -> bool:
        return not self.code_tiers.all()

    @cached_property
    def code_tiers(self) -> Mask:
        """Which tiers are users' codes."""
        return as_mask(pc.equal(self._file.array("tiers/role"), scalar(CODES_ROLE)))

    @property
    def has_speakers(self) -> bool:
        return self.has_recordings or len(self.speakers) > 0

    def times(self, positions: Ints, edge: Literal["start", "end"]) -> tuple[Floats, Mask]:
        """When some tokens start or end, and whether that was measured. Text has NaN."""
        seconds = self._file.numpy(f"token_{edge}s")
        measured = self._file.numpy(f"token_{edge}s_measured").view(bool)
        if len(seconds) == len(self):
            return seconds[positions], measured[positions]
        # Only the tokens of recordings are listed.
        documents = run_of(self.documents.starts, positions)
        timed = self.is_recording[documents]
        unlisted = edges_of(self.documents.lengths * ~self.is_recording)
        rows = (positions - unlisted[documents])[timed]
        times = np.full(len(positions), np.nan), np.zeros(len(positions), bool)
        times[0][timed], times[1][timed] = seconds[rows], measured[rows]
        return times

    def without_speech_at(self, positions: Ints) -> tuple[Ints, Regions]:
        """Which of some tokens lie in annotations that hold no speech, and the runs of those."""
        runs = Regions(*(self._file.numpy(f"without_speech/{e}") for e in ("start", "end")))
        rows = np.flatnonzero(positions < runs.ends_at(positions))
        return rows, runs[runs.last_started(positions[rows])]

    @cached_property
    def untimed_speech(self) -> Regions:
        """The utterances that have no time at all, and are only known to lie between others."""
        table = self.table("annotations")
        is_timed = as_mask(table["start_measured"]) | as_mask(table["end_measured"])
        rows = np.flatnonzero(~is_timed & as_mask(table["parent"].is_null()))
        sizes = as_numpy(table["tokens"].take(as_arrow(rows)).cast("int64").fill_null(scalar(0)))
        firsts = as_numpy(table["first_token"].take(as_arrow(rows[sizes > 0]))).astype(np.int64)
        order = np.argsort(firsts)
        return Regions(firsts[order], (firsts + sizes[sizes > 0])[order])

    def table(self, name: str) -> pa.Table:
        """Tiers, annotations, pauses or structures."""
        if name not in self._tables:
            self._tables[name] = self._file.table(name)
        return self._tables[name]

    def annotation_numbers(self, name: str) -> NDArray[Any]:
        """A column of the annotations that has numbers or flags."""
        return self._file.numpy(f"annotations/{name}")

    def annotations_on(self, tiers: list[str]) -> Ints:
        """The rows of the labelled annotations on the tiers of these names, in order.

        A tier that both partners have is listed once.
        """
        tier_rows = [self.labels[name].rows for name in tiers]
        return tier_rows[0] if len(tier_rows) == 1 else sorted_unique(*tier_rows)

    @cached_property
    def structure_names(self) -> list[str]:
        return self._file.array("structures/name").dictionary.to_pylist()

    def structures(self, name: str) -> Ints:
        """The rows of the structures with this name, in order of start."""
        if name not in self.structure_names:
            return NO_INTS
        names = as_numpy(self._file.array("structures/name").indices)
        return np.flatnonzero(names == self.structure_names.index(name))

    def structure_regions(self, structures: Ints) -> Regions:
        """Where some structures lie. Unlike other regions, these may be nested."""
        return Regions(
            *(self._file.numpy(f"structures/{edge}")[structures] for edge in ("start", "end"))
        )

    def structure_values(self, field: str, structures: Ints) -> pa.Array:
        """One attribute of some structures, null where it is missing."""
        rows, numbers, values = self.structure_attributes[field]
        value_rows = np.full(len(self.table("structures")), -1, np.int32)
        value_rows[rows] = numbers
        return values.take(as_arrow(value_rows[structures], mask=value_rows[structures] < 0))
