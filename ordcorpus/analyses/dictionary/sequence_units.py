"""What runs are made of, words or characters, and how often some runs occur in a subcorpus."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.counting.items import NOT_COUNTED, Items
from ordcorpus.index.regions import Regions
from ordcorpus.search.subcorpus import Scope, Subcorpus
from ordcorpus.util.arrays import (
    Ints,
    Mask,
    as_arrow,
    as_numpy,
    edges_of,
    gather,
    packed_strings,
    run_of,
    scalar,
    take,
)
from ordcorpus.util.tally import Packing, tally


@dataclass(frozen=True)
class Text:
    """A scope as a row of units, with a code for each kind of unit."""

    scope: Scope
    stream: Ints
    look_up: Callable[[bool, Ints | None], Ints]
    """The codes, as lemmas or not, of some kinds of unit or of all."""
    positions: Callable[[Mask], Ints]
    """Where some kinds of unit occur."""
    token_edges: Ints | None = None
    """Where each token starts, unless the units are tokens."""

    def at(self, tokens: Ints) -> Ints:
        return tokens if self.token_edges is None else self.token_edges[tokens]

    def tokens(self, units: Ints) -> Ints:
        """The tokens that some units lie in."""
        return units if self.token_edges is None else run_of(self.token_edges, units)

    @cached_property
    def codes(self) -> Ints:
        return self.look_up(False, None)

    @cached_property
    def lemma_codes(self) -> Ints:
        return self.look_up(True, None)

    @cached_property
    def sentences(self) -> Regions:
        sentences = self.scope.sentences
        return Regions(self.at(sentences.starts), self.at(sentences.ends))

    def coded(self, token_types: Ints, as_lemma: Mask | bool = False) -> Ints:
        if isinstance(as_lemma, bool):
            return self.look_up(as_lemma, token_types)
        if not as_lemma.any():
            return self.coded(token_types)
        return np.where(as_lemma, self.coded(token_types, True), self.coded(token_types))


class Words:
    """Tokens by one attribute or, where asked, by lemma. Lemmas' codes follow all the others."""

    def __init__(self, subcorpus: Subcorpus, by: str, *, with_lemmas: bool) -> None:
        self.subcorpus, self._forms = subcorpus, Items(subcorpus, by)
        with_lemmas &= by in ("lc", "word") and "lemma" in subcorpus.index.attributes
        self._lemmas = Items(subcorpus, "lemma") if with_lemmas else None
        self.first_lemma = self._forms.size
        self.size = self.first_lemma + (self._lemmas.size if self._lemmas else 0)

    def text(self, scope: Scope) -> Text:
        segment = scope.segment

        def look_up(as_lemma: bool, token_types: Ints | None) -> Ints:
            if not (as_lemma and self._lemmas):
                return self._forms.codes(segment, token_types)
            codes = self._lemmas.codes(segment, token_types)
            return codes + np.int32(self.first_lemma) * (codes != NOT_COUNTED)

        return Text(scope, segment.stream, look_up, segment.positions)

    def frequencies(self, codes: Ints) -> Ints:
        is_lemma = codes >= self.first_lemma
        frequencies = self._forms.frequencies()[codes * ~is_lemma]
        if self._lemmas:
            frequencies += self._lemmas.frequencies()[(codes - self.first_lemma) * is_lemma]
        return frequencies

    @property
    def total(self) -> int:
        return self.subcorpus.size[1]

    def values(self, codes: Ints) -> pa.Array:
        is_lemma = codes >= self.first_lemma
        forms = self._forms.values(codes * ~is_lemma)
        if not self._lemmas:
            return forms
        return pc.coalesce(forms, self._lemmas.values((codes - self.first_lemma) * is_lemma))

    def spelled(self, columns: Sequence[Ints]) -> pa.Array:
        return self._forms.phrases(list(map(self.values, columns)))

    def notes(self) -> tuple[str, ...]:
        return self._forms.notes() + (self._lemmas.notes() if self._lemmas else ())


class Characters:
    """The characters of the words. White space is passed over, and punctuation is not counted."""

    def __init__(self, subcorpus: Subcorpus, by: str) -> None:
        self.subcorpus, self._words = subcorpus, Items(subcorpus, by)
        values = self._words.vocabulary.values
        points = np.frombuffer("".join(values.to_pylist()).encode("utf-32-le"), np.int32)
        present = np.bincount(points, minlength=1) > 0
        present[NOT_COUNTED] = True
        self._alphabet = packed_strings(map(chr, np.flatnonzero(present)))
        self.size = self.first_lemma = len(self._alphabet)
        codes = (np.cumsum(present, dtype=np.int32) - 1)[points]
        edges = edges_of(np.tile(as_numpy(pc.utf8_length(values)), 2))
        # Each value is spelled a second time, in blanks, for its tokens that are no words.
        self._spellings = pa.LargeListArray.from_arrays(
            as_arrow(edges), as_arrow(np.append(codes, np.zeros_like(codes)))
        )

    def _spelled_types(self, scope: Scope) -> pa.Array:
        blank = self._words.codes(scope.segment) == NOT_COUNTED
        return take(self._spellings, scope.segment.ids(self._words.by) + blank * self._words.size)

    def text(self, scope: Scope) -> Text:
        tokens = take(self._spelled_types(scope), scope.segment.stream)
        stream, edges = as_numpy(tokens.values), as_numpy(tokens.offsets)
        return Text(
            scope,
            stream,
            lambda _, units: np.arange(self.size, dtype=np.int32) if units is None else units,
            lambda mask: np.flatnonzero(gather(mask, stream)),
            edges,
        )

    def frequencies(self, codes: Ints) -> Ints:
        return self._frequencies[codes]

    @cached_property
    def _frequencies(self) -> Ints:
        def partial(scope: Scope) -> Ints:
            token_types = self._spelled_types(scope)
            counts = scope.segment.type_counts(scope.regions)
            counts = np.repeat(counts, np.diff(as_numpy(token_types.offsets)))
            return np.bincount(as_numpy(token_types.values), counts, self.size).astype(np.int64)

        return self.subcorpus.fold(
            partial, lambda shares: sum(shares, np.zeros(self.size, np.int64))
        )

    @property
    def total(self) -> int:
        return int(self._frequencies[1:].sum())

    def spelled(self, columns: Sequence[Ints]) -> pa.Array:
        return pc.binary_join_element_wise(*(take(self._alphabet, c) for c in columns), scalar(""))

    def notes(self) -> tuple[str, ...]:
        return self._words.notes()


RunUnits = Words | Characters


def corpus_frequencies(units: RunUnits, runs: Sequence[Sequence[Ints]]) -> list[Ints]:
    """How often runs occur within the subcorpus's sentences. Each length has its own columns."""
    frequencies = [units.frequencies(columns[0]) for columns in runs]
    # Each run is looked for at its rarest unit, together with the runs that are like it.
    searches = []
    for number, columns in enumerate(runs):
        if len(columns) > 1:
            rarest = np.argmin([units.frequencies(codes) for codes in columns], axis=0)
            lemma = sum((c >= units.first_lemma) * (n + 1) for n, c in enumerate(columns))
            kinds = lemma * len(columns) + rarest
            for kind in np.flatnonzero(np.bincount(kinds)):
                searches.append((number, np.flatnonzero(kinds == kind), int(kind) % len(columns)))

    def partial(scope: Scope) -> list[Ints]:
        text = units.text(scope)
        return [
            _occurrences(units, text, [codes[rows] for codes in runs[number]], rarest)
            for number, rows, rarest in searches
        ]

    def merge(shares: list[list[Ints]]) -> list[Ints]:
        return [np.sum(of_length, axis=0) for of_length in zip(*shares, strict=True)]

    if searches:
        size = sum(array.nbytes for array in frequencies)
        counts = units.subcorpus.fold(partial, merge, share_bytes=size)
        for (number, rows, _), counted in zip(searches, counts, strict=True):
            frequencies[number][rows] = counted
    return frequencies


def _occurrences(units: RunUnits, text: Text, wanted: Sequence[Ints], rarest: int) -> Ints:
    size = len(wanted)
    tables = [
        text.lemma_codes if column[0] >= units.first_lemma else text.codes for column in wanted
    ]
    masks = np.zeros((size, units.size), bool)
    for mask, codes in zip(masks, wanted, strict=True):
        mask[codes] = True
    starts = text.positions(gather(masks[rarest], tables[rarest])) - rarest
    starts = starts[slice(*np.searchsorted(starts, [0, len(text.stream) - size + 1]))]

    def column(offset: int) -> Ints:
        return gather(tables[offset], text.stream[offset:].take(starts))

    for offset in range(size):
        if offset != rarest:
            starts = np.compress(gather(masks[offset], column(offset)), starts)
    starts = np.compress(text.sentences.hold(starts, starts + size), starts)
    packing = Packing(units.size, size)
    return tally(packing.pack(list(map(column, range(size))))).counts_of(packing.pack(wanted))
