"""Stretches of a corpus: token ranges, annotations and pauses, in one form that can be compared."""

from collections.abc import Mapping
from typing import Any, Literal, Self

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from ordcorpus.index.segment import Segment
from ordcorpus.index.timeline import Link, on_axis
from ordcorpus.util.arrays import (
    Floats,
    Ints,
    Mask,
    as_arrow,
    as_mask,
    as_numpy,
    flat,
    gather,
    take,
)


class Stretches:
    """Stretches of one segment. Times are NaN in text; an unmeasured edge is only a bound.

    A comparison needs few of the columns, so each is fetched when it is first used.
    """

    documents: Ints
    starts: Ints
    ends: Ints
    links: Ints
    """How each relates to the tokens from `starts` to `ends`."""
    start_times: Floats
    end_times: Floats
    starts_measured: Mask
    ends_measured: Mask
    lows: Ints
    highs: Ints
    """The same times on one axis for all the segment's documents; an unknown one lies far out."""
    speakers: Ints
    """Numbers among the segment's speakers, or -1."""
    persons: Ints
    """Numbers that are equal for one person's stretches in a document, or -1."""
    word_level: Mask
    """Which are words or runs of them, phones or morphemes, or label any of these."""
    own_times: Mask
    """Which have times that are not just those of something larger."""
    opens: Mask
    closes: Mask
    """Which surely start with their first token, and which end with their last."""
    annotations: Ints | None = None
    """For annotations, their rows in the segment. Only they have the columns below."""
    nodes: Ints
    last_nodes: Ints
    """Their places in their trees, depth first, and the last places under them."""
    roots: Ints
    start_edges: Ints
    end_edges: Ints
    """Numbers that are equal where links make two edges one."""

    def __init__(self, segment: Segment, **given: NDArray[Any]) -> None:
        self.segment, self._given = segment, given
        vars(self).update(given)
        self._origin: tuple[Stretches, Ints] | None = None

    def __len__(self) -> int:
        return len(next(iter(self._given.values())))

    def __getitem__(self, which: Mask | Ints | slice) -> Self:
        if isinstance(which, slice):
            return self if which == slice(None) else self[np.arange(len(self))[which]]
        rows: Any = np.flatnonzero(which) if which.dtype == bool else which
        some = type(self)(
            self.segment, **{n: column.take(rows) for n, column in self._given.items()}
        )
        some._origin = self, rows
        return some

    def __getattr__(self, name: str) -> NDArray[Any]:
        if name not in Stretches.__annotations__:
            raise AttributeError(name)
        if self._origin and name in vars(self._origin[0]):
            column = vars(self._origin[0])[name].take(self._origin[1])
        else:
            column = self._on_axis(name) if name in ("lows", "highs") else self._fetch(name)
        vars(self)[name] = column
        return column

    def _on_axis(self, name: str) -> Ints:
        if name == "lows":
            return on_axis(self.documents, self.start_times, -1)
        return np.maximum(self.lows, on_axis(self.documents, self.end_times, 1))

    def _fetch(self, name: str) -> NDArray[Any]:
        raise NotImplementedError

    def bare(self) -> "Stretches":
        """A copy without the columns that have been fetched."""
        return self.in_segment(self.segment)

    def in_segment(self, segment: Segment) -> "Stretches":
        """The same in a segment that has the same tokens and annotations."""
        return type(self)(segment, **self._given)

    @property
    def nbytes(self) -> int:
        return sum(column.nbytes for column in self._given.values())

    @property
    def marks(self) -> dict[str, Ints]:
        """The token that each of a query's labels stands at, or -1."""
        return {name[1:]: column for name, column in self._given.items() if name[0] == "@"}

    def followed_by(self, others: "Stretches") -> "Stretches":
        """Others of the same kind. A label that only one side has is not set on the other."""
        sides = self._given, others._given
        labels = {name for given in sides for name in given if name[0] == "@"}
        columns = {
            name: np.concatenate([s._given.get(name, np.full(len(s), -1)) for s in (self, others)])
            for name in sorted(labels | (sides[0].keys() & sides[1].keys()))
        }
        return type(self)(self.segment, **columns)

    def in_order(self) -> "Stretches":
        if len(self) < 2 or (self.starts[1:] > self.starts[:-1]).all():
            return self
        later = self.ends if isinstance(self, TokenRanges) else self.start_times
        return self[np.lexsort((later, self.starts, self.documents))]

    def with_tokens(self, starts: Ints, ends: Ints) -> "Stretches":
        return type(self)(self.segment, **{**self._given, "starts": starts, "ends": ends})

    def labels(self) -> pa.Array:
        """The values of annotations. Other stretches have none."""
        return pa.nulls(len(self), pa.string())

    def speaker_codes(self) -> pa.Array:
        return self.segment.speakers.take(as_arrow(self.speakers, mask=self.speakers < 0))

    def have_own_tokens(self) -> Mask:
        """Which are spelled by their tokens. The others show and count their labels."""
        return self.links == Link.EXACT

    def are_untimed(self) -> Mask:
        """Which lie in speech without times, whose bounds say nothing about overlaps."""
        if not len(untimed := self.segment.untimed_speech):
            return np.zeros(len(self), bool)
        is_measured = self.starts_measured | self.ends_measured
        return ~is_measured & (self.starts < untimed.ends_at(self.starts))


class TokenRanges(Stretches):
    """Runs of tokens, given by `starts` and `ends`. None is empty."""

    def as_structures(self) -> "TokenRanges":
        """The same runs as sentences, turns or the like, and not as the words in them."""
        return type(self)(self.segment, **{**self._given, "word_level": np.zeros(len(self), bool)})

    @classmethod
    def labelled(
        cls, segment: Segment, starts: Ints, ends: Ints, marks: Mapping[str, Ints]
    ) -> "TokenRanges":
        return cls(segment, starts=starts, ends=ends, **{f"@{n}": at for n, at in marks.items()})

    def _fetch(self, name: str) -> NDArray[Any]:
        segment = self.segment
        if name == "links":
            return np.full(len(self), Link.EXACT, np.int8)
        if name in ("word_level", "opens", "closes"):
            return np.ones(len(self), bool)
        if name == "own_times":
            return self.starts_measured & self.ends_measured
        if name == "documents":
            return segment.documents.last_started(self.starts)
        if name in ("speakers", "persons"):
            turns = segment.turns.last_started(self.starts)
            in_one_turn = self.ends <= segment.turns.ends[turns]
            return np.where(in_one_turn, getattr(segment, f"turn_{name}")[turns], -1)
        if name.startswith("start"):
            self.start_times, self.starts_measured = segment.times(self._timing("start"), "start")
        else:
            self.end_times, self.ends_measured = segment.times(self._timing("end"), "end")
        return vars(self)[name]

    def _timing(self, edge: Literal["start", "end"]) -> Ints:
        """The tokens that give an edge its time.

        A turn or a sentence also holds its speaker's next laugh or pause, however much later and
        whoever speaks meanwhile. Such annotations do not lengthen it.
        """
        tokens = self.starts.copy() if edge == "start" else self.ends - 1
        if "word_level" in self._given:
            rows, runs = self.segment.without_speech_at(tokens)
            spoken = runs.ends if edge == "start" else runs.starts - 1
            inside = (self.starts[rows] <= spoken) & (spoken < self.ends[rows])
            tokens[rows[inside]] = spoken[inside]
        return tokens


class Annotations(Stretches):
    """Annotations as stretches, identified by the column `annotations`."""

    annotations: Ints

    _STORED: Mapping[str, str] = {
        "documents": "document_id",
        "starts": "near_start",
        "ends": "near_end",
        "links": "link",
        "start_times": "start_time",
        "end_times": "end_time",
        "starts_measured": "start_measured",
        "ends_measured": "end_measured",
        "speakers": "speaker_number",
        "persons": "person",
        "nodes": "node",
        "last_nodes": "last_node",
        "roots": "root",
        "start_edges": "start_edge",
        "end_edges": "end_edge",
    }

    def __init__(self, segment: Segment, annotations: Ints, **given: NDArray[Any]) -> None:
        # NumPy would widen narrower rows for each column anew.
        super().__init__(segment, annotations=annotations.astype(np.intp, copy=False), **given)

    def column(self, name: str) -> pa.Array:
        return take(flat(self.segment.table("annotations")[name]), self.annotations)

    def numbers(self, name: str) -> NDArray[Any]:
        """As `column`, for one of numbers or flags, and quicker."""
        return self.segment.annotation_numbers(name).take(self.annotations)

    def _on_axis(self, name: str) -> Ints:
        return self.numbers(name)

    def _fetch(self, name: str) -> NDArray[Any]:
        if name not in self._STORED:
            return self.numbers(name).view(bool)
        column = self.numbers(self._STORED[name])
        return column.astype(np.int64) if name in ("starts", "ends") else column

    def labels(self) -> pa.Array:
        return self.column("value")

    def speaker_codes(self) -> pa.Array:
        """An annotation of overlapping speech has its whole label, such as S01#F1."""
        return self.column("speaker")

    def have_own_tokens(self) -> Mask:
        return as_mask(self.column("first_token").is_valid()) & super().have_own_tokens()


class Pauses(Stretches):
    """Pauses as stretches, given by `rows` of the segment's pauses."""

    def _fetch(self, name: str) -> NDArray[Any]:
        same_for_all = {
            "links": Link.NEAR,
            **dict.fromkeys(("speakers", "persons"), -1),
            **dict.fromkeys(("starts_measured", "ends_measured", "own_times"), True),
            **dict.fromkeys(("word_level", "opens", "closes"), False),
        }
        if name in same_for_all:
            return np.full(len(self), same_for_all[name])
        stored = {"documents": "document", "start_times": "start", "end_times": "end"}
        column = self.segment.table("pauses")[stored.get(name, "next")]
        return gather(as_numpy(column), self._given["rows"])


class Documents(Stretches):
    """Whole documents as stretches. A recording lasts from its first annotation to its last."""

    def _fetch(self, name: str) -> NDArray[Any]:
        segment = self.segment
        if name in ("starts", "ends"):
            return getattr(segment.documents, name)[self.documents]
        if name == "links":
            return np.where(self.ends > self.starts, Link.EXACT.value, Link.NEAR.value)
        if name in ("speakers", "persons"):
            return np.full(len(self), -1)
        if name in ("opens", "closes"):
            return self.ends > self.starts
        if name == "word_level":
            return np.zeros(len(self), bool)
        if name in ("starts_measured", "ends_measured", "own_times"):
            return ~np.isnan(self.start_times + self.end_times)
        table, times = segment.table("annotations"), np.full(len(segment.documents), np.nan)
        extreme = np.fmin if name == "start_times" else np.fmax
        extreme.at(times, as_numpy(table["document_id"]), as_numpy(table[name.removesuffix("s")]))
        return times[self.documents]
