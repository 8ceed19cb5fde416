"""A subcorpus, at one revision of its corpus."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.errors import UsageError, listing
from ordcorpus.index.index import Index
from ordcorpus.index.regions import Regions
from ordcorpus.index.segment import Segment
from ordcorpus.index.token_types import TokenTypes
from ordcorpus.search import dask_fold
from ordcorpus.search.fields import Field, document_rows, find_field, speaker_rows
from ordcorpus.search.filters import Filter
from ordcorpus.store.location import Location, Server
from ordcorpus.util.arrays import Ints, Mask, as_arrow, as_mask, as_numpy, flat
from ordcorpus.util.parallel import mapped_in_threads
from ordcorpus.util.resources import CORES, LEAST_MEMORY, Resources

Boundary = Literal["sentence", "turn"]
Partial = TypeVar("Partial")
Job = TypeVar("Job")

# Below this many tokens or hits in a segment, threads mostly wait for Python's lock.
_WORTH_THREADS = 150_000
_JOINED = re.compile(r"[,;]|\s(and|or)\s", re.IGNORECASE)
_SEVERAL = 'For either of two values, write "FIELD=A|B". Conditions given one by one must all hold.'
_SHARES_AT_A_TIME = 16
_USUAL_SHARE = 12_000_000

Work = Callable[[], int] | None
"""About how many tokens a count touches in all, if not most of them."""


@dataclass(frozen=True, eq=False)
class Scope:
    """What a subcorpus holds of one segment: some regions or, with None, all of it."""

    segment: Segment
    regions: Regions | None

    def __reduce__(self) -> tuple[Any, ...]:
        return Scope, (self.segment, self.regions)

    def clip(self, regions: Regions) -> Regions:
        return regions if self.regions is None else regions & self.regions

    @cached_property
    def turns(self) -> Regions:
        return self.clip(self.segment.turns)

    @property
    def sentences(self) -> Regions:
        """Worked out each time, since keeping them would take memory in step with the corpus."""
        return self.clip(self.segment.sentences)

    def bounds(self, boundary: Boundary) -> Regions:
        return self.sentences if boundary == "sentence" else self.turns


def threaded(
    work: Callable[[Job], Partial], jobs: Sequence[Job], threads: int
) -> Iterator[Partial]:
    """The outcome of each job, in order."""
    if (threads := min(threads, len(jobs))) < 2:
        yield from map(work, jobs)
    else:
        yield from mapped_in_threads(work, jobs, threads, 2 * threads)


class Subcorpus:
    def __init__(
        self, location: Location, index: Index, filters: Sequence[Filter], resources: Resources
    ) -> None:
        self.location, self.index, self.filters = location, index, tuple(filters)
        self.resources = resources
        self.notes: list[str] = []
        self._kept: dict[Hashable, Any] = {}
        self._scopes: dict[Segment, Scope | None] = {}
        self.documents: Mask = np.ones(len(index.catalogue.documents), bool)
        """The catalogue's documents that pass the filters on documents."""
        self.speakers: Mask | None = None
        """The catalogue's speakers that pass the filters on speakers, if there are any."""
        self.structure_filters: list[tuple[Field, pa.Array]] = []
        """Attributes of structures, each with the values that pass."""
        self._passing: dict[str, Mask] = {}
        for condition in filters:
            self._apply(find_field(index, condition.field), condition)

    def __getstate__(self) -> dict[str, Any]:
        """Workers read the index alone, and are not told the database's password."""
        state: dict[str, Any] = vars(self) | {"_kept": {}, "_passing": {}}
        if isinstance(self.location, Server):
            state["location"] = replace(self.location, url="")
        return state

    def kept(self, name: Hashable, make: Callable[[], Partial]) -> Partial:
        """A table that many queries need, such as an attribute's frequencies, made once."""
        if name not in self._kept:
            self._kept[name] = make()
        return self._kept[name]

    def where(self, filters: Sequence[Filter]) -> "Subcorpus":
        """Another subcorpus from the same corpus."""
        return Subcorpus(self.location, self.index, filters, self.resources)

    def among(self, documents: Mask) -> "Subcorpus":
        """What it holds of some of the catalogue's documents. `filters` does not record this."""
        narrowed = self.where(self.filters)
        narrowed.documents &= self.documents & documents
        return narrowed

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
            self.structure_filters.append((field, column.filter(as_arrow(passing))))
        self._explain(field, condition, column, passing)

    def _explain(self, field: Field, condition: Filter, column: pa.Array, passing: Mask) -> None:
        """A mistyped value selects nothing or, after != or among several, changes nothing."""
        earlier = self._passing.get(field.name)
        self._passing[field.name] = passing if earlier is None else passing & earlier
        if not passing.any():
            unmet = str(condition)
        elif earlier is not None and earlier.any() and not self._passing[field.name].any():
            self.notes.append(f"Nothing meets all the conditions on {field.name}. {_SEVERAL}")
            return
        elif len(condition.values) > 1 or condition.operator == "!=":
            named = column.filter(as_arrow(passing == (condition.operator == "=")))
            absent = condition.absent(named, names=field.holds_names)
            unmet = listing(f"{condition.field}={value}" for value in absent)
        else:
            unmet = ""
        if unmet:
            known = listing(sorted(column.drop_null().unique().to_pylist())) or "none"
            self.notes.append(f"Nothing has {unmet}. The values of {field.name} are: {known}.")
            if any(map(_JOINED.search, condition.values)):
                self.notes.append(_SEVERAL)

    @property
    def takes_whole_documents(self) -> bool:
        return self.speakers is None and not self.structure_filters

    def whole_document_names(self) -> pa.Array:
        """Where documents count whole, a speaker selects each one in which they speak."""
        if self.structure_filters:
            raise UsageError("this takes whole documents; select them by their fields or speakers")
        catalogue, wanted = self.index.catalogue, self.documents
        if self.speakers is not None:
            heard = as_numpy(catalogue.speakers["document"])[self.speakers]
            wanted = wanted & np.isin(np.arange(len(wanted)), heard)
        return flat(catalogue.documents["name"].filter(as_arrow(wanted)))

    @cached_property
    def scopes(self) -> list[Scope]:
        """The segments that have selected tokens, or annotations that may be selected."""
        return list(filter(None, map(self._scope, self.index.segments)))

    def _scope(self, segment: Segment) -> Scope | None:
        if segment not in self._scopes:
            scope = Scope(segment, self._regions(segment))
            is_wanted = len(scope.turns) or segment.is_recording.any()
            self._scopes.setdefault(segment, scope if is_wanted else None)
        return self._scopes[segment]

    def scopes_of(self, numbers: Iterable[int]) -> Iterator[Scope]:
        """The scopes that it has of some segments. The whole corpus opens no others for that."""
        segments = (self.index.segments[number] for number in numbers)
        if self.is_whole:
            return filter(None, map(self._scope, segments))
        by_segment = self.kept("scopes", lambda: {scope.segment: scope for scope in self.scopes})
        return filter(None, map(by_segment.get, segments))

    @cached_property
    def is_whole(self) -> bool:
        return not self.filters and self.takes_whole_documents and bool(self.documents.all())

    def _regions(self, segment: Segment) -> Regions | None:
        if self.is_whole:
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
            tokens, words = (as_numpy(table[name])[self.documents] for name in ("tokens", "words"))
            return int(tokens.sum(dtype=np.int64)), int(words.sum(dtype=np.int64))

        def partial(scope: Scope) -> Ints:
            return np.array([scope.turns.lengths.sum(), scope.segment.words_in(scope.turns).sum()])

        tokens, words = self.fold(
            partial, lambda sizes: sum(sizes, np.zeros(2, int)), work=lambda: 0
        )
        return int(tokens), int(words)

    @cached_property
    def tokens_so_far(self) -> Ints:
        """For each document in order of name, the tokens of the selected ones up to it."""
        return np.cumsum(as_numpy(self.index.catalogue.documents["tokens"]) * self.documents)

    @property
    def document_scopes(self) -> Ints:
        """For each document of the catalogue, the number of its segment's scope, or -1."""

        def make() -> Ints:
            numbers = np.full(len(self.documents), -1, np.int32)
            for number, scope in enumerate(self.scopes):
                numbers[document_rows(self.index, scope.segment)] = number
            return numbers

        return self.kept("document_scopes", make)

    @property
    def threads(self) -> int:
        return max(min(CORES, self.resources.memory // LEAST_MEMORY), 1)

    @property
    def memory_a_thread(self) -> int:
        """The rest of the budget is for hits, shares and merged tables."""
        return self.resources.memory // (2 * self.threads)

    def map(
        self,
        partial: Callable[[Scope], Partial],
        work: Work = None,
        scopes: Sequence[Scope] | None = None,
    ) -> Iterator[Partial]:
        """The share of each scope, or of some, in order, from all cores or from the cluster.

        All of them come back to the caller, so this is for small ones; counts use `fold`.
        """
        scopes = self.scopes if scopes is None else scopes
        if self.resources.client:
            return iter(dask_fold.mapped(self.resources.client, partial, scopes))
        if work:
            alone = len(scopes) < 2 or work() < _WORTH_THREADS * len(scopes)
        else:
            alone = self.size[0] < _WORTH_THREADS
        return threaded(partial, scopes, 1 if alone else self.threads)

    def fold(
        self,
        partial: Callable[[Scope], Any],
        merge: Callable[[list[Any]], Any],
        finish: Callable[[Any], Any] | None = None,
        work: Work = None,
        share_bytes: int = _USUAL_SHARE,
        scopes: Sequence[Scope] | None = None,
    ) -> Any:
        """Count in each segment, merge the shares, and cut the whole down with `finish`.

        `merge` gets shares in order, some of which it may have made itself, or none at all. On a
        cluster all three run on workers, so they must change nothing, and call no `map` or `fold`.
        Shares that are said to be large are merged sooner.
        """
        scopes = self.scopes if scopes is None else scopes
        if self.resources.client:
            last = finish or (lambda whole: whole)
            return dask_fold.folded(self.resources.client, partial, scopes, merge, last)
        return self._merged(self.map(partial, work, scopes), merge, finish, share_bytes)

    def fold_types(
        self,
        partial: Callable[[TokenTypes, Ints], Any],
        merge: Callable[[list[Any]], Any],
        finish: Callable[[Any], Any] | None = None,
    ) -> Any:
        """As `fold`, over token types and their frequencies. They may lack the attribute space."""
        if self.resources.client or not (self.is_whole and self.index.lexicons):
            return self.fold(
                lambda scope: partial(scope.segment, scope.segment.type_counts(scope.regions)),
                merge,
                finish,
            )
        every = self.index.all_types
        shares = threaded(lambda types: partial(types, types.frequencies), every, self.threads)
        return self._merged(shares, merge, finish, _USUAL_SHARE)

    def _merged(
        self,
        shares: Iterable[Any],
        merge: Callable[[list[Any]], Any],
        finish: Callable[[Any], Any] | None,
        share_bytes: int,
    ) -> Any:
        held: list[Any] = []
        most = min(self.resources.memory // (10 * max(share_bytes, 1)), _SHARES_AT_A_TIME)
        for share in shares:
            held = [merge(held), share] if len(held) >= max(most, 2) else [*held, share]
        return finish(merge(held)) if finish else merge(held)

    def provenance(self) -> dict[str, Any]:
        tokens, words = self.size
        column = self.index.catalogue.document_fields.get("analyser")
        used = []
        if column is not None:
            used = column.filter(as_arrow(self.documents)).drop_null().unique().to_pylist()
        return {
            "corpus": self.location.name,
            "revision": self.index.manifest.revision,
            "where": [str(condition) for condition in self.filters],
            "tokens": tokens,
            "words": words,
            **({"analyser": "; ".join(sorted(used))} if used else {}),
        }
