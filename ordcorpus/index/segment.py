"""A segment: one partition's tokens, their inverted index, and the edges of all that holds them."""

from functools import cached_property
from typing import Any, Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from ordcorpus.index.common_values import CommonValues
from ordcorpus.index.files import MappedFile
from ordcorpus.index.labels import Labels
from ordcorpus.index.parse import Parse
from ordcorpus.index.ranks import Ranks
from ordcorpus.index.regions import IndexedRegions, Regions
from ordcorpus.index.tags import Tags
from ordcorpus.index.token_types import TokenTypes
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
    picked,
    ranges,
    run_of,
    scalar,
    sorted_unique,
)

# Past this share of the tokens, one pass over the stream beats merging position lists.
SCAN_SHARE = 0.3
# From this length, copying a run whole beats gathering its items.
_WORTH_A_COPY = 200
_FEW_RUNS = 16


class Segment(TokenTypes):
    """Positions count tokens from the segment's start. Its documents are in no special order."""

    def __init__(self, file: MappedFile) -> None:
        super().__init__(file)
        self._tables: dict[str, pa.Table] = {}

    @cached_property
    def labels(self) -> Labels:
        """Those of the annotations, by the names of their tiers."""
        return Labels(self._file, "labels")

    @cached_property
    def structure_attributes(self) -> Labels:
        """By `structure.attribute`."""
        return Labels(self._file, "structure_attributes")

    @cached_property
    def stream(self) -> Ints:
        """The type of each token."""
        return self._file.numpy("stream")

    def __len__(self) -> int:
        return self.stream.size

    @cached_property
    def _posting_edges(self) -> Ints:
        return self._file.numpy("posting_edges")

    @cached_property
    def frequencies(self) -> Ints:
        return np.diff(self._posting_edges).astype(np.int64)

    @cached_property
    def tags(self) -> Tags | None:
        return self._file.named_tuple("tags", Tags) if self._file.has("tags.stream") else None

    @cached_property
    def common(self) -> CommonValues:
        return CommonValues.read(self._file, len(self))

    @cached_property
    def parse(self) -> Parse | None:
        return self._file.named_tuple("parse", Parse) if self._file.has("parse.heads") else None

    def positions(self, token_types: Mask) -> Ints:
        """Where these types occur, in order."""
        chosen = np.flatnonzero(token_types)
        if self.frequencies.take(chosen).sum() > SCAN_SHARE * len(self):
            return np.flatnonzero(gather(token_types, self.stream))
        return self.postings(chosen)

    def postings(self, token_types: Ints, window: tuple[int, int] | None = None) -> Ints:
        """As `positions`, for a list of types that do not make up much of the text.

        Those outside a half-open window may be left out.
        """
        positions = self.postings_by_type(token_types, window)
        if len(token_types) > 1:
            # The stable sort merges runs, which is quickest where one has nearly all.
            lopsided = len(positions) > 2000 and (
                self.frequencies.take(token_types).max() > 0.8 * self.frequency_of(token_types)
            )
            positions = np.sort(positions, kind="stable" if lopsided else None)
        return positions.astype(np.int64)

    def postings_by_type(self, token_types: Ints, window: tuple[int, int] | None = None) -> Ints:
        """As `postings`, with each type's in turn."""
        postings, edges = self._file.numpy("postings"), self._posting_edges
        if len(token_types) >= _FEW_RUNS:
            starts = edges.take(token_types)
            return self._runs("postings", starts, edges[1:].take(token_types) - starts)
        runs = [postings[edges[n] : edges[n + 1]] for n in token_types.tolist()]
        if window:
            limits = np.array(window, postings.dtype)
            runs = [
                run[slice(*run.searchsorted(limits))] if len(run) > _WORTH_A_COPY else run
                for run in runs
            ]
        return runs[0] if len(runs) == 1 else np.concatenate([postings[:0], *runs])

    def _runs(self, column: str, starts: Ints, lengths: Ints) -> Ints:
        if lengths.sum() < _WORTH_A_COPY * len(lengths):
            return picked(self._file.numpy(column), ranges(starts, lengths))
        edges = (as_arrow(edge.astype(np.int64, copy=False)) for edge in (starts, lengths))
        runs = pa.LargeListViewArray.from_arrays(*edges, self._file.array(column))
        return as_numpy(runs.flatten())

    def type_counts(self, regions: Regions | None) -> Ints:
        """How many tokens each type has in these regions, or in all the segment."""
        if regions is None:
            return self.frequencies
        return np.bincount(self.types_in(regions), minlength=len(self.frequencies))

    def types_in(self, regions: Regions) -> Ints:
        """The type of each token in these regions."""
        return self._runs("stream", regions.starts, regions.lengths)

    def words_in(self, regions: Regions) -> Ints:
        """How many words each region holds."""
        words = self._file.named_tuple("word_ranks", Ranks)
        return words.up_to(regions.ends - 1) - words.up_to(regions.starts - 1)

    @cached_property
    def document_ids(self) -> Ints:
        return self._file.numpy("document_ids")

    @cached_property
    def documents(self) -> Regions:
        return Regions.between(self._file.numpy("document_edges"))

    @cached_property
    def turns(self) -> Regions:
        return self._indexed("turn")

    @cached_property
    def sentences(self) -> Regions:
        return self._indexed("sentence")

    def _indexed(self, unit: str) -> Regions:
        edges = self._file.numpy(f"{unit}_edges")
        return IndexedRegions(edges[:-1], edges[1:], self._file.named_tuple(f"{unit}_ranks", Ranks))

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
