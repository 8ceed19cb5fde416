"""Units as the rows of a table, with ids, times, speakers and metadata."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.counting.columns import label_heading
from ordcorpus.export.anonymise.naming import NamePolicy
from ordcorpus.export.datasets.heads import head_numbers, head_positions
from ordcorpus.export.datasets.structures import holders
from ordcorpus.export.datasets.tokens import DatasetTokens
from ordcorpus.export.datasets.units import Piece
from ordcorpus.export.datasets.utterances import Speech, Utterances, Voices
from ordcorpus.formats.tagged.conllu import EMPTY_NODE, MULTIWORD
from ordcorpus.index.regions import Regions
from ordcorpus.index.segment import Segment
from ordcorpus.model.kinds import COUNTED_KINDS
from ordcorpus.model.values import typed
from ordcorpus.results.column_text import joined
from ordcorpus.search.fields import document_rows, short_name
from ordcorpus.search.membership import touched
from ordcorpus.search.spans.places import token_places
from ordcorpus.search.spans.stretches import Annotations, Pauses, Stretches, TokenRanges
from ordcorpus.util.arrays import Ints, as_mask, as_numpy, changes, edges_of, flat, gather

RowColumns = dict[str, Any]

_CONTEXT = 7
_UNINTELLIGIBLE = ("unintelligible", "unknown_word")
# Hugging Face reads these names in a way of its own.
_SPECIAL = ("audio", "file_name", "file_names", "duration")


class Metadata:
    """Every field of the corpus as a column, so that all its datasets have the same ones."""

    def __init__(self, naming: NamePolicy, unit: str) -> None:
        self._naming = naming
        unfit = (f"{EMPTY_NODE}.", "s.text" if unit == "tokens" else f"{MULTIWORD}.")
        levels = ("document",) if unit == "documents" else ("document", "speaker", "structure")
        self._fields = [
            field
            for level in levels
            for name, field in naming.fields.items()
            if field.level == level and not name.startswith(unfit)
        ]
        self._typed = {f.name: typed(f.column) for f in self._fields if f.column is not None}

    def added_to(self, columns: RowColumns, documents: Ints, units: Stretches | None) -> pa.Table:
        """`documents` are the rows' places in the catalogue."""
        taken = Counter([*columns, *_SPECIAL, *map(short_name, self._fields)])
        taken.subtract(short_name(f) for f in self._fields if f.level == "structure")
        structures: dict[str, Ints] = {}
        speakers = None
        columns = dict(columns)
        for field in self._fields:
            if field.level == "document" or units is None:
                values = self._typed[field.name].take(documents)
            elif field.level == "speaker":
                speakers = speaker_rows_of(self._naming, units) if speakers is None else speakers
                values = self._typed[field.name].take(speakers)
            else:
                name = field.name.partition(".")[0]
                if name not in structures:
                    structures[name] = holders(
                        units.segment, name, Regions(units.starts, units.ends)
                    )
                values = self._naming.structure_values(units.segment, field.name, structures[name])
            is_clear = field.level != "structure" and taken[short_name(field)] == 1
            columns[short_name(field) if is_clear else field.name] = values
        return pa.table(columns)


def speaker_rows_of(naming: NamePolicy, units: Stretches) -> pa.Array:
    """The catalogue row of each one's speaker, looked up once for each distinct one."""
    segment = units.segment
    width = len(segment.speakers) + 1
    keys = pa.array(units.documents * np.int64(width) + units.speakers + 1).dictionary_encode()
    documents, numbers = np.divmod(keys.dictionary.to_numpy(), width)
    codes = segment.speakers.take(pa.array(numbers - 1, mask=numbers == 0))
    rows = naming.index.catalogue.speaker_rows(
        document_rows(naming.index, segment)[documents], codes
    )
    return pa.array(rows, mask=rows < 0).take(keys.indices)


def stable_ids(names: pa.Array, units: Stretches) -> pa.Array:
    """A document's name and the place in it, which no filter or other import changes."""
    if isinstance(units, Annotations):
        return joined(names, ":a", _digits(_annotation_numbers(units, units.annotations)))
    if isinstance(units, Pauses):
        return joined(names, ":p", _digits(np.rint(units.start_times * 1000).astype(np.int64)))
    return joined(names, ":", token_places(units))


def spelled_tokens(naming: NamePolicy, units: Stretches) -> DatasetTokens:
    """The tokens that spell each unit. A gloss or a pause has none, whatever it lies at."""
    ends = np.where(units.have_own_tokens(), units.ends, units.starts)
    return DatasetTokens(naming, units.segment, Regions(units.starts, ends))


def text_of(naming: NamePolicy, units: Stretches, tokens: DatasetTokens, *, raw: bool) -> pa.Array:
    """The tokens or, without any, the label. The raw text of a whole phrase is its label too."""
    text, labelled = tokens.raw_text() if raw else tokens.clean_text(), units
    by_label = ~units.have_own_tokens()
    if raw and isinstance(units, Utterances) and (units.phrases >= 0).any():
        by_label = units.phrases >= 0
        labelled = Annotations(units.segment, annotations=np.maximum(units.phrases, 0))
    if not by_label.any():
        return text
    labels = pc.utf8_trim_whitespace(naming.labels(labelled[by_label])).fill_null("")
    return pc.replace_with_mask(text, pa.array(by_label), labels)


def document_texts(
    naming: NamePolicy, units: Stretches, tokens: DatasetTokens, *, raw: bool
) -> pa.Array:
    """For each document among the units, their texts on a line each."""
    lines = text_of(naming, units, tokens, raw=raw).cast(pa.large_string())
    is_said = as_mask(pc.not_equal(lines, ""))
    edges = edges_of(is_said)[_document_edges(units)]
    line_break = pa.scalar("\n", pa.large_string())
    texts = pc.binary_join(pa.LargeListArray.from_arrays(edges, lines.filter(is_said)), line_break)
    return texts.cast(pa.string())


def _document_edges(units: Stretches) -> Ints:
    return np.append(np.flatnonzero(changes(units.documents)), len(units))


def documents_among(units: Stretches) -> Ints:
    return units.documents[changes(units.documents)]


class RowBuilder:
    """Builds one kind of unit's rows. Text alone has no columns for speakers and times."""

    def __init__(
        self,
        naming: NamePolicy,
        unit: str,
        added: Mapping[str, Callable[[Sequence[Stretches]], pa.Array]],
        *,
        of_hits: bool,
    ) -> None:
        self._added = added
        self._naming, self._unit, self._of_hits = naming, unit, of_hits
        self._index = naming.index
        self._has_speech = self._index.has_recordings
        self._metadata = Metadata(naming, unit)
        self._voices = lru_cache(4)(self._voices_of)

    def __call__(self, piece: Piece) -> tuple[pa.Table, Ints]:
        units = piece.stretches
        if self._unit == "documents":
            return self._documents(units), documents_among(units)
        if self._unit == "tokens":
            units, columns = self._tokens(units)
        else:
            columns = self._placed(units)
            columns |= (
                self._annotations(units) if self._unit == "annotations" else self._said(units)
            )
        documents = document_rows(self._index, units.segment)[units.documents]
        table = self._metadata.added_to(columns, documents, units)
        for name, column in self._added.items():
            if name not in table.column_names:
                table = table.append_column(name, column([units]))
            elif name in columns and name not in ("document", "speaker", *self._index.attributes):
                table = table.append_column(f"column_{name}", column([units]))
        return table, units.documents

    def _documents(self, units: Stretches) -> pa.Table:
        naming, tokens = self._naming, spelled_tokens(self._naming, units)
        rows = document_rows(self._index, units.segment)[documents_among(units)]
        columns = dict.fromkeys(("id", "document"), naming.documents.take(rows))
        columns["text"] = document_texts(naming, units, tokens, raw=False)
        if self._has_speech or naming.has_marks:
            columns["raw_text"] = document_texts(naming, units, tokens, raw=True)
        sizes = {"tokens": tokens.regions.lengths, "words": tokens.count(*COUNTED_KINDS)}
        for name, of_units in sizes.items():
            columns[name] = np.diff(edges_of(of_units)[_document_edges(units)]).astype(np.int64)
        return self._metadata.added_to(columns, rows, None)

    def _names(self, units: Stretches) -> pa.Array:
        rows = document_rows(self._index, units.segment)
        return self._naming.documents.take(gather(rows, units.documents))

    def _placed(self, units: Stretches, ids: pa.Array | None = None) -> RowColumns:
        names = self._names(units)
        columns = {"id": stable_ids(names, units) if ids is None else ids, "document": names}
        if self._has_speech or len(self._index.catalogue.speakers):
            columns["speaker"] = self._naming.speakers(units.speaker_codes())
        if self._has_speech:
            untimed = np.isnan(units.start_times)
            is_measured = units.starts_measured & units.ends_measured
            columns["start"] = pa.array(units.start_times, mask=untimed)
            columns["end"] = pa.array(units.end_times, mask=np.isnan(units.end_times))
            columns["timing"] = pc.if_else(
                pa.array(is_measured, mask=untimed), "aligned", "inherited"
            )
        return columns

    def _said(self, units: Stretches) -> RowColumns:
        naming, segment = self._naming, units.segment
        tokens = spelled_tokens(naming, units)
        columns = {"text": text_of(naming, units, tokens, raw=False)}
        if self._has_speech or naming.has_marks:
            columns["raw_text"] = text_of(naming, units, tokens, raw=True)
        if self._unit == "hits":
            for side, regions in zip(("left", "right"), _context(units), strict=True):
                columns[side] = DatasetTokens(naming, segment, regions).raw_text()
            columns |= self._labelled_tokens(units)
        if self._has_speech:
            spoken = segment.is_recording[units.documents]
            overlap = self._voices(segment).overlap(units) if spoken.any() else spoken
            columns["overlap"] = spoken & (overlap | (tokens.count("overlap") > 0))
            columns["unintelligible"] = tokens.count(*_UNINTELLIGIBLE) > 0
        return columns | {
            "position": (units.starts - segment.documents.starts[units.documents]).astype(np.int64),
            "tokens": tokens.regions.lengths.astype(np.int64),
            "words": tokens.count(*COUNTED_KINDS),
        }

    def _labelled_tokens(self, hits: Stretches) -> RowColumns:
        """The word and the position of the target, and of each token that the query labels."""
        columns, first = {}, hits.segment.documents.starts[hits.documents]
        for label, positions in hits.marks.items():
            is_unset = positions < 0
            starts = np.where(is_unset, hits.starts, positions)
            words = DatasetTokens(self._naming, hits.segment, Regions(starts, starts + ~is_unset))
            columns[label_heading(label)] = pc.if_else(pa.array(is_unset), None, words.raw_text())
            columns[f"position@{label}"] = pa.array(positions - first, pa.int64(), mask=is_unset)
        return columns

    def _voices_of(self, segment: Segment) -> Voices:
        return Speech(self._index, segment).voices()

    def _annotations(self, units: Stretches) -> RowColumns:
        assert isinstance(units, Annotations)
        tiers = self._naming.tiers(flat(units.segment.table("tiers")["name"]))
        counted = units.segment.annotations_on(self._index.tier_names)
        parents = units.column("parent")
        numbers = _annotation_numbers(units, as_numpy(parents.fill_null(0)))
        parent_ids = joined(self._names(units), ":a", _digits(numbers))
        unaligned = pc.equal(units.column("timing"), "unaligned")
        times = {
            edge: pc.if_else(
                pc.and_not(unaligned, units.column(f"{edge}_measured")),
                None,
                units.column(f"{edge}_time"),
            )
            for edge in ("start", "end")
        }
        first = units.segment.documents.starts[units.documents]
        return {
            **times,
            "timing": units.column("timing"),
            "tier": tiers.take(units.column("tier")),
            "value": self._naming.labels(units),
            "parent": pc.if_else(parents.is_valid(), parent_ids, None),
            "duplicate": ~np.isin(units.annotations, counted, kind="table"),
            "position": (units.starts - first).astype(np.int64),
            "tokens": (units.ends - units.starts).astype(np.int64),
        }

    def _tokens(self, holding: Stretches) -> tuple[Stretches, RowColumns]:
        segment = holding.segment
        tokens = DatasetTokens(self._naming, segment, Regions(holding.starts, holding.ends))
        positions, documents = tokens.positions, holding.documents[tokens.owners]
        marks = {label: marked[tokens.owners] for label, marked in holding.marks.items()}
        units = TokenRanges.labelled(segment, positions, positions + 1, marks)
        firsts = segment.documents.starts[documents]
        ids = joined(self._names(units), ":t", _digits(positions - firsts))
        columns = self._placed(units, ids)
        if self._of_hits:
            columns["hit"] = stable_ids(self._names(holding), holding).take(tokens.owners)
            columns |= self._labelled_tokens(units)
        sentences = segment.sentences
        first_sentences = np.searchsorted(sentences.starts, segment.documents.starts)
        columns["sentence"] = sentences.last_started(positions) - first_sentences[documents]
        columns["position"] = positions - firsts
        more: RowColumns = {"space_after": gather(tokens.spaced, tokens.numbers)}
        if self._index.has_parse:
            more["head"] = head_numbers(segment, positions)
            more["head_position"] = pc.subtract(head_positions(segment, positions), firsts)
        for name in self._index.attributes:
            is_taken = name in columns or name in more
            columns[f"token.{name}" if is_taken else name] = tokens.column(name)
        return units, columns | more


def _context(units: Stretches) -> tuple[Regions, Regions]:
    """The tokens before and after each hit, within its turn."""
    turns, at = units.segment.turns, touched(units)
    floors, ceilings, placed = units.starts.copy(), units.ends.copy(), at.lengths > 0
    floors[placed] = turns.starts[turns.last_started(at.starts[placed])]
    ceilings[placed] = turns.ends[turns.last_started(at.ends[placed] - 1)]
    return (
        Regions(np.maximum(units.starts - _CONTEXT, floors), units.starts),
        Regions(units.ends, np.minimum(units.ends + _CONTEXT, ceilings)),
    )


def _annotation_numbers(units: Stretches, rows: Ints) -> Ints:
    owners = as_numpy(units.segment.table("annotations")["document_id"])
    return rows - np.searchsorted(owners, units.documents.astype(owners.dtype))


def _digits(numbers: Ints) -> pa.Array:
    return pa.array(numbers).cast(pa.string())
