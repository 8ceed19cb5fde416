"""The rows of a table of features: documents, speakers, other groups, or equal fragments."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.counting.bins import Binning
from ordcorpus.analyses.counting.items import NOT_COUNTED, Items
from ordcorpus.analyses.counting.parts import Parts, Pieces
from ordcorpus.analyses.stylometry.features.feature_table import FRAGMENT, SIZES, Texts
from ordcorpus.errors import UsageError, counted, listing
from ordcorpus.index.regions import Regions
from ordcorpus.model.values import typed
from ordcorpus.search.fields import all_fields, documents_at, short_name, speaker_rows
from ordcorpus.search.subcorpus import Scope, Selection
from ordcorpus.util.arrays import (
    NO_INTS,
    Ints,
    Mask,
    as_mask,
    as_numpy,
    changes,
    edges_of,
    gather,
    ranges,
)

Outcome = TypeVar("Outcome")


@dataclass(frozen=True)
class Share:
    """What the rows hold of one segment. No region is empty, and they are in order of position."""

    scope: Scope
    regions: Regions
    rows: Ints
    places: Ints
    """These sort a row's regions, over all segments, in the order of reading."""

    def entries(self) -> Ints:
        return self.scope.segment.entries_in(self.regions)

    def rows_at(self, positions: Ints) -> Ints:
        """The row of each position, or -1."""
        found = self.regions.last_started(positions)
        inside = positions < np.append(self.regions.ends, 0)[found]
        return np.where(inside, np.append(self.rows, -1)[found], -1)


class Rows:
    def __init__(
        self, selection: Selection, per: str = "document", fragment: int | None = None
    ) -> None:
        self.selection, self.per, self.fragment = selection, per, fragment
        parts = Parts(selection, per, None, all_tokens=False)
        self.heading = Binning.of(selection.index, per).heading
        named = as_mask(parts.labels.is_valid())
        rows_each = np.where(named, parts.sizes // fragment if fragment else parts.sizes > 0, 0)
        self._values = parts.labels
        self.groups = np.repeat(np.arange(len(rows_each)), rows_each)
        """Each row's text, by its number among the field's values."""
        self.labels = parts.labels.take(self.groups)
        self._firsts = edges_of(rows_each)
        self.words = np.full(len(self), fragment) if fragment else parts.sizes[self.groups]
        if not len(self):
            raise UsageError(self._why_empty(int(parts.sizes[named].max(initial=0))))
        offsets = _words_before(list(parts.pieces.values()))
        self.shares = {
            scope: self._share(scope, pieces, own)
            for (scope, pieces), own in zip(parts.pieces.items(), offsets, strict=True)
        }
        self.notes = tuple(self._left_out(parts.sizes, named, rows_each))

    def __len__(self) -> int:
        return len(self.groups)

    def map(self, work: Callable[[Share], Outcome]) -> list[Outcome]:
        shares = self.shares
        return list(self.selection.map(lambda scope: work(shares[scope])))

    def in_reading_order(self, pieces: Callable[[Share], list[Outcome]]) -> list[list[Outcome]]:
        """Gather, for each row, something that each region has."""
        found = [piece for own in self.map(pieces) for piece in own]
        rows = np.concatenate([share.rows for share in self.shares.values()])
        order = np.lexsort((np.concatenate([own.places for own in self.shares.values()]), rows))
        ordered = [found[number] for number in order.tolist()]
        return [ordered[start:end] for start, end in pairwise(edges_of(np.bincount(rows)).tolist())]

    def summed(self, amounts: Callable[[Share], Ints]) -> Ints:
        """Add up a number that each region has."""
        size = len(self)
        totals = self.map(lambda share: np.bincount(share.rows, amounts(share), size))
        return np.sum(totals, axis=0).astype(np.int64)

    @cached_property
    def letters(self) -> Ints:
        """The characters of the words."""
        items = Items(self.selection, "word")
        lengths = as_numpy(pc.utf8_length(items.vocabulary.values))

        def letters(share: Share) -> Ints:
            segment = share.scope.segment
            own = lengths[segment.ids("word")] * (items.codes(segment) != NOT_COUNTED)
            starts = edges_of(share.regions.lengths)[:-1]
            return np.add.reduceat(gather(own, share.entries()), starts) if len(starts) else starts

        return self.summed(letters)

    @cached_property
    def sentences(self) -> Ints:
        """One that a fragment's edge cuts counts where it starts."""

        def sentences(share: Share) -> Ints:
            starts = share.scope.segment.sentences.starts
            regions = share.regions
            return np.searchsorted(starts, regions.ends) - np.searchsorted(starts, regions.starts)

        return self.summed(sentences)

    def texts(self) -> Texts:
        columns = {self.heading: self.labels}
        if self.fragment:
            columns[FRAGMENT] = pa.array(np.arange(len(self)) - self._firsts[self.groups] + 1)
        for full_name, short, values in self._metadata():
            columns[full_name if short in (*columns, FRAGMENT, *SIZES) else short] = values
        sizes = (self.letters, self.words, self.sentences)
        return Texts(columns | dict(zip(SIZES, map(pa.array, sizes), strict=True)))

    def _metadata(self) -> Iterator[tuple[str, str, pa.Array]]:
        """The fields that have one value throughout some rows, and are empty in the others."""
        index = self.selection.index
        owners: dict[str, list[tuple[Ints, Ints]]] = {"document": [], "speaker": []}
        for share in self.shares.values():
            segment = share.scope.segment
            documents = documents_at(index, segment, share.regions.starts)
            owners["document"].append((share.rows, documents))
            if len(index.catalogue.speakers):
                shared, regions, turns = share.regions.overlaps(segment.turns)
                said = segment.words_in(shared) > 0
                speakers = speaker_rows(index, segment)[turns[said]]
                owners["speaker"].append((share.rows[regions[said]], speakers))
        for field in all_fields(index).values():
            if field.column is None or not owners[field.level]:
                continue
            rows, places = map(np.concatenate, zip(*owners[field.level], strict=True))
            values = field.column.take(pa.array(places, mask=places < 0))
            values = _shared_values(rows, values, len(self))
            if values.null_count < len(self) and short_name(field) != self.heading:
                yield field.name, short_name(field), values if field.holds_names else typed(values)

    def _share(self, scope: Scope, pieces: Pieces, before: Ints) -> Share:
        regions, groups, places = pieces.regions, pieces.groups, pieces.places
        numbers: Ints = np.zeros(len(groups), np.int64)
        if self.fragment:
            regions, cut, numbers = self._cut(scope, pieces, before, self.fragment)
            groups, places = groups[cut], places[cut]
        rows = self._firsts[groups] + numbers
        kept = np.flatnonzero((rows < self._firsts[groups + 1]) & (regions.lengths > 0))
        kept = kept[np.argsort(regions.starts[kept], kind="stable")]
        return Share(scope, regions[kept], rows[kept], places[kept])

    def _cut(
        self, scope: Scope, pieces: Pieces, before: Ints, size: int
    ) -> tuple[Regions, Ints, Ints]:
        """The pieces cut before each fragment's first word, with each cut's piece and fragment."""
        lasts = np.maximum(before + pieces.sizes - 1, 0) // size
        firsts = np.minimum(before // size, lasts)
        cut = np.repeat(np.arange(len(before)), lasts - firsts + 1)
        numbers = ranges(firsts, lasts - firsts + 1)
        segment = scope.segment
        is_word = Items(self.selection, "word").codes(segment) != NOT_COUNTED
        words = np.flatnonzero(gather(is_word, segment.stream))
        starts, ends = pieces.regions.starts[cut], pieces.regions.ends[cut]
        inner = np.flatnonzero(~changes(cut))
        into_piece = numbers[inner] * size - before[cut[inner]]
        starts[inner] = ends[inner - 1] = words[np.searchsorted(words, starts[inner]) + into_piece]
        return Regions(starts, ends), cut, numbers

    def _why_empty(self, longest: int) -> str:
        if longest:
            return (
                f"no text has the {self.fragment:,} words of a fragment; "
                f"the longest has {longest:,}"
            )
        if self.selection.size[1]:
            return f"none of the words has a {self.heading}"
        return " ".join(["there are no words here.", *self.selection.notes])

    def _left_out(self, sizes: Ints, named: Mask, rows_each: Ints) -> Iterator[str]:
        if unnamed := int(sizes[~named].sum()):
            yield f"Left out: {counted(unnamed, 'word')} with no {self.heading}."
        short = self._values.filter(named & (rows_each == 0)).cast(pa.string()).to_pylist()
        if short:
            cause = "shorter than a fragment" if self.fragment else "without words"
            yield f"Left out, as {cause}: {listing(short)}."
        if rest := int(sizes[rows_each > 0].sum() - self.words.sum()):
            yield f"Left out: {counted(rest, 'word')} after the texts' last whole fragments."


def _words_before(shares: list[Pieces]) -> list[Ints]:
    """For each piece, how many words of its text come before it."""
    groups, places, sizes = (
        np.concatenate([NO_INTS, *(getattr(pieces, name) for pieces in shares)])
        for name in ("groups", "places", "sizes")
    )
    order = np.lexsort((sizes > 0, places, groups))
    running = edges_of(sizes[order])[:-1]
    before = np.empty(len(order), np.int64)
    before[order] = running - np.maximum.accumulate(running * changes(groups[order]))
    return np.split(before, edges_of([len(pieces.sizes) for pieces in shares])[1:-1])


def _shared_values(rows: Ints, values: pa.Array, size: int) -> pa.Array:
    """Each row's value, or null where it has several."""
    encoded = values.dictionary_encode()
    numbers = as_numpy(encoded.indices.fill_null(-1)).astype(np.int64)
    least, most = np.full(size, len(values)), np.full(size, -1)
    np.minimum.at(least, rows, numbers)
    np.maximum.at(most, rows, numbers)
    return encoded.dictionary.take(pa.array(most, mask=(least != most) | (most < 0)))
