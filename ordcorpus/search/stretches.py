"""Stretches of a corpus: token ranges, annotations and pauses, in one form that can be compared."""

from dataclasses import dataclass, fields

import numpy as np
import pyarrow as pa

from ordcorpus.index.segment import Segment
from ordcorpus.index.timeline import Link
from ordcorpus.model.arrays import Floats, Ints, Mask, as_mask, as_numpy, flat


@dataclass(frozen=True)
class Stretches:
    """In one segment. Times are NaN in text; an edge that is not measured is only a bound."""

    documents: Ints
    starts: Ints
    ends: Ints
    links: Ints
    """How each relates to the tokens from `starts` to `ends`."""
    start_times: Floats
    end_times: Floats
    starts_measured: Mask
    ends_measured: Mask
    speakers: Ints
    """Numbers among the segment's speakers, or -1."""
    annotations: Ints
    """Rows of the segment's annotations, or -1."""

    def __len__(self) -> int:
        return len(self.documents)

    def __getitem__(self, which: Mask | Ints) -> "Stretches":
        rows = np.flatnonzero(which) if which.dtype == bool else which
        return Stretches(*(getattr(self, field.name).take(rows) for field in fields(self)))

    @classmethod
    def of_tokens(cls, segment: Segment, starts: Ints, ends: Ints) -> "Stretches":
        """Token ranges, in order of start and not empty."""
        turns = segment.turns.last_started(starts)
        in_one_turn = ends <= segment.turns.ends[turns]
        start_times, starts_measured = segment.times(starts, "start")
        end_times, ends_measured = segment.times(ends - 1, "end")
        return cls(
            segment.documents.last_started(starts),
            starts,
            ends,
            np.full(len(starts), Link.EXACT, np.int8),
            start_times,
            end_times,
            starts_measured,
            ends_measured,
            np.where(in_one_turn, segment.turn_speakers[turns], -1),
            np.full(len(starts), -1),
        )

    @classmethod
    def of_annotations(cls, segment: Segment, rows: Ints) -> "Stretches":
        table = segment.table("annotations")

        def column(name: str) -> np.ndarray:
            return as_numpy(flat(table[name]).take(pa.array(rows)))

        return cls(
            column("document_id"),
            column("near_start").astype(np.int64),
            column("near_end").astype(np.int64),
            column("link"),
            column("start_time"),
            column("end_time"),
            column("start_measured"),
            column("end_measured"),
            column("speaker_number"),
            rows,
        )

    @classmethod
    def of_pauses(cls, segment: Segment) -> "Stretches":
        documents, starts, ends, following = map(as_numpy, segment.table("pauses").columns)
        measured, nothing = np.ones(len(documents), bool), np.full(len(documents), -1)
        links = np.full(len(documents), Link.NEAR, np.int8)
        return cls(
            documents,
            following,
            following,
            links,
            starts,
            ends,
            measured,
            measured,
            nothing,
            nothing,
        )

    def _of_annotation(self, segment: Segment, column: str) -> pa.Array:
        rows = pa.array(self.annotations, mask=self.annotations < 0)
        return flat(segment.table("annotations")[column]).take(rows)

    def labels(self, segment: Segment) -> pa.Array:
        """Each annotation's value; null for other stretches."""
        return self._of_annotation(segment, "value")

    def speaker_codes(self, segment: Segment) -> pa.Array:
        """Who speaks. An annotation of overlapping speech has its whole label, such as S01#F1."""
        numbered = segment.speakers.take(pa.array(self.speakers, mask=self.speakers < 0))
        return self._of_annotation(segment, "speaker").fill_null(numbered)

    def have_own_tokens(self, segment: Segment) -> Mask:
        """Which are spelled by their tokens. The others show and count their labels."""
        held = as_mask(self._of_annotation(segment, "first_token").is_valid())
        return np.where(self.annotations < 0, self.links == Link.EXACT, held)
