"""A subcorpus, at one revision of its corpus."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.errors import listing
from ordcorpus.index.index import Index
from ordcorpus.index.regions import Regions
from ordcorpus.index.segment import Segment
from ordcorpus.model.arrays import Ints, Mask, as_mask, flat
from ordcorpus.model.parallel import mapped_ahead
from ordcorpus.search.fields import Field, document_rows, find_field, speaker_rows
from ordcorpus.search.filters import Filter
from ordcorpus.store.location import Location

Boundary = Literal["sentence", "turn"]
Partial = TypeVar("Partial")

# Below this many tokens or hits, starting threads costs more than they save.
_WORTH_THREADS = 200_000


@dataclass(frozen=True, eq=False)
class Scope:
    """What a selection holds of one segment: some regions or, with None, all of it."""

    segment: Segment
    regions: Regions | None

    def clip(self, regions: Regions) -> Regions:
        return regions if self.regions is None else regions & self.regions

    @cached_property
    def turns(self) -> Regions:
        return self.clip(self.segment.turns)

    @cached_property
    def sentences(self) -> Regions:
        return self.clip(self.segment.sentences)

    def bounds(self, boundary: Boundary) -> Regions:
        return self.sentences if boundary == "sentence" else self.turns

    @cached_property
    def entry_counts(self) -> Ints:
        return self.segment.entry_counts(self.regions)


class Selection:
    def __init__(self, location: Location, index: Index, filters: Sequence[Filter]) -> None:
        self.location, self.index, self.filters = location, index, tuple(filters)
        self.notes: list[str] = []
        self.documents: Mask = np.ones(len(index.catalogue.documents), bool)
        """The catalogue's documents that pass the filters on documents."""
        self.speakers: Mask | None = None
        """The catalogue's speakers that pass the filters on speakers, if there are any."""
        self.structure_filters: list[tuple[Field, pa.Array]] = []
        """Attributes of structures, each with the values that pass."""
        for condition in filters:
            self._apply(find_field(index, condition.field), condition)

    def _apply(self, field: Field, condition: Filter) -> None:
        column = field.column
        if column is None:
            values = [field.in_segment(self.index, s)[1] for s in self.index.segments]
            column = flat(pa.chunked_array(values, pa.string())).unique()
        passing = condition.passes(column, names=field.holds_names)
        if field.level == "document":
            self.documents &= passing
        elif field.level == "speaker":
            self.speakers = passing if self.speakers is None else self.speakers & passing
        else:
            self.structure_filters.append((field, column.filter(passing)))
        if not passing.any():
            known = listing(sorted(column.drop_null().unique().to_pylist())) or "none"
            self.notes.append(f"Nothing has {condition}. The values of {field.name} are: {known}.")

    @property
    def takes_whole_documents(self) -> bool:
        return self.speakers is None and not self.structure_filters

    @cached_property
    def scopes(self) -> list[Scope]:
        """The segments that have selected tokens, or annotations that may be selected."""
        scopes = (Scope(segment, self._regions(segment)) for segment in self.index.segments)
        return [s for s in scopes if len(s.turns) or s.segment.is_recording.any()]

    def _regions(self, segment: Segment) -> Regions | None:
        if not self.filters:
            return None
        regions = segment.documents[self.documents[document_rows(self.index, segment)]]
        if self.speakers is not None:
            regions &= segment.turns[
                np.append(self.speakers, False)[speaker_rows(self.index, segment)]
            ]
        for field, wanted in self.structure_filters:
            holders, values = field.in_segment(self.index, segment)
            holders = holders[as_mask(pc.is_in(values, wanted))]
            regions &= Regions.covering(holders.starts, holders.ends)
        regions = regions[regions.lengths > 0]
        return Regions.covering(regions.starts, regions.ends)

    @cached_property
    def size(self) -> tuple[int, int]:
        """The numbers of tokens and of words."""
        if self.takes_whole_documents:
            table = self.index.catalogue.documents
            tokens, words = (table[name].to_numpy()[self.documents] for name in ("tokens", "words"))
            return int(tokens.sum(dtype=np.int64)), int(words.sum(dtype=np.int64))
        return (
            sum(int(scope.turns.lengths.sum()) for scope in self.scopes),
            sum(int(scope.segment.words_in(scope.turns).sum()) for scope in self.scopes),
        )

    def map(
        self, partial: Callable[[Scope], Partial], work: int | None = None
    ) -> Iterator[Partial]:
        """Do one segment's share of a count for each segment, in order, on all cores.

        `work` is how many tokens that touches in all, if not most of them.
        """
        threads = min(len(self.scopes), os.cpu_count() or 1, 8)
        if threads < 2 or (self.size[0] if work is None else work) < _WORTH_THREADS:
            yield from map(partial, self.scopes)
            return
        from concurrent.futures import ThreadPoolExecutor

        with ThreadPoolExecutor(threads) as pool:
            yield from mapped_ahead(pool, partial, self.scopes, threads)

    def provenance(self) -> dict[str, Any]:
        tokens, words = self.size
        column = self.index.catalogue.document_fields.get("analyser")
        used = (
            [] if column is None else column.filter(self.documents).drop_null().unique().to_pylist()
        )
        return {
            "corpus": self.location.name,
            "revision": self.index.manifest.revision,
            "where": [str(condition) for condition in self.filters],
            "tokens": tokens,
            "words": words,
            **({"analyser": "; ".join(sorted(used))} if used else {}),
        }
