"""Units as the rows of a table, with ids, times, speakers and metadata."""

from collections import Counter
from functools import lru_cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.analyses.counting.heads import Heads
from ordcorpus.export.anonymise.naming import Naming
from ordcorpus.export.datasets.structures import holders
from ordcorpus.export.datasets.tokens import Tokens
from ordcorpus.export.datasets.units import Piece
from ordcorpus.export.datasets.utterances import Speech, Utterances, Voices
from ordcorpus.formats.tagged.conllu import EMPTY_NODE, MULTIWORD
from ordcorpus.index.regions import Regions
from ordcorpus.index.segment import Segment
from ordcorpus.model.kinds import COUNTED_KINDS
from ordcorpus.model.values import typed
from ordcorpus.results.lines import joined
from ordcorpus.search.fields import document_rows, short_name
from ordcorpus.search.membership import touched
from ordcorpus.search.spans.stretches import Annotations, Pauses, Stretches, TokenRanges
from ordcorpus.util.arrays import Ints, as_numpy, flat, gather

Columns = dict[str, Any]

_CONTEXT = 7
_UNINTELLIGIBLE = ("unintelligible", "unknown_word")
# Hugging Face reads these names in a way of its own.
_SPECIAL = ("audio", "file_name", "file_names", "duration")


class Metadata:
    """Every field of the corpus as a column, so that all its datasets have the same ones."""

    def __init__(self, naming: Naming, unit: str) -> None:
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

    def added_to(self, columns: Columns, documents: Ints, found: Stretches | None) -> pa.Table:
        """`documents` are the rows' places in the catalogue."""
        taken = Counter([*columns, *_SPECIAL, *map(short_name, self._fields)])
        taken.subtract(short_name(f) for f in self._fields if f.level == "structure")
        structures: dict[str, Ints] = {}
        speakers = None
        columns = dict(columns)
        for field in self._fields:
            if field.level == "document" or found is None:
                values = self._typed[field.name].take(documents)
            elif field.level == "speaker":
                speakers = speaker_rows_of(self._naming, found) if speakers is None else speakers
                values = self._typed[field.name].take(speakers)
            else:
                name = field.name.partition(".")[0]
                if name not in structures:
                    structures[name] = holders(
                        found.segment, name, Regions(found.starts, found.ends)
                    )
                values = self._naming.structure_values(found.segment, field.name, structures[name])
            is_clear = field.level != "structure" and taken[short_name(field)] == 1
            columns[short_name(field) if is_clear else field.name] = values
        return pa.table(columns)


def speaker_rows_of(naming: Naming, found: Stretches) -> pa.Array:
    """The catalogue row of each one's speaker, looked up once for each distinct one."""
    segment = found.segment
    width = len(segment.speakers) + 1
    keys = pa.array(found.documents * np.int64(width) + found.speakers + 1).dictionary_encode()
    documents, numbers = np.divmod(keys.dictionary.to_numpy(), width)
    codes = segment.speakers.take(pa.array(numbers - 1, mask=numbers == 0))
    rows = naming.index.catalogue.speaker_rows(
        document_rows(naming.index, segment)[documents], codes
    )
    return pa.array(rows, mask=rows < 0).take(keys.indices)


def stable_ids(names: pa.Array, found: Stretches) -> pa.Array:
    """A document's name and the place in it, which no filter or other import changes."""
    if isinstance(found, Annotations):
        return joined(names, ":a", _digits(_annotation_numbers(found, found.annotations)))
    if isinstance(found, Pauses):
        return joined(names, ":p", _digits(np.rint(found.start_times * 1000).astype(np.int64)))
    first = found.segment.documents.starts[found.documents]
    return joined(names, ":t", _digits(found.starts - first), "-", _digits(found.ends - first))


def own_tokens(naming: Naming, found: Stretches) -> Tokens:
    """Those of a gloss or a pause are none, whatever it lies at."""
    ends = np.where(found.have_own_tokens(), found.ends, found.starts)
    return Tokens(naming, found.segment, Regions(found.starts, ends))


def text_of(naming: Naming, found: Stretches, tokens: Tokens, *, raw: bool) -> pa.Array:
    """The tokens or, without any, the label. The raw text of a whole phrase is its label too."""
    text, labelled = tokens.raw_text() if raw else tokens.clean_text(), found
    by_label = ~found.have_own_tokens()
    if raw and isinstance(found, Utterances) and (found.phrases >= 0).any():
        by_label = found.phrases >= 0
        labelled = Annotations(found.segment, annotations=np.maximum(found.phrases, 0))
    if not by_label.any():
        return text
    labels = pc.utf8_trim_whitespace(naming.labels(labelled[by_label])).fill_null("")
    return pc.replace_with_mask(text, pa.array(by_label), labels)


class Table:
    """Builds one kind of unit's rows. Text alone has no columns for speakers and times."""

    def __init__(self, naming: Naming, unit: str, heads: Heads, *, of_hits: bool) -> None:
        self._naming, self._unit, self._heads, self._of_hits = naming, unit, heads, of_hits
        self._index = naming.index
        self._has_speech = bool(self._index.tier_names)
        self._metadata = Metadata(naming, unit)
        self._voices = lru_cache(4)(self._voices_of)

    def __call__(self, piece: Piece) -> tuple[pa.Table, Ints]:
        found = piece.found
        if self._unit == "tokens":
            found, columns = self._tokens(found)
        else:
            columns = self._placed(found)
            columns |= (
                self._annotations(found) if self._unit == "annotations" else self._said(found)
            )
        documents = document_rows(self._index, found.segment)[found.documents]
        return self._metadata.added_to(columns, documents, found), found.documents

    def _names(self, found: Stretches) -> pa.Array:
        rows = document_rows(self._index, found.segment)
        return self._naming.documents.take(gather(rows, found.documents))

    def _placed(self, found: Stretches, ids: pa.Array | None = None) -> Columns:
        names = self._names(found)
        columns = {"id": stable_ids(names, found) if ids is None else ids, "document": names}
        if self._has_speech or len(self._index.catalogue.speakers):
            columns["speaker"] = self._naming.speakers(found.speaker_codes())
        if self._has_speech:
            untimed = np.isnan(found.start_times)
            is_measured = found.starts_measured & found.ends_measured
            columns["start"] = pa.array(found.start_times, mask=untimed)
            columns["end"] = pa.array(found.end_times, mask=np.isnan(found.end_times))
            columns["timing"] = pc.if_else(
                pa.array(is_measured, mask=untimed), "aligned", "inherited"
            )
        return columns

    def _said(self, found: Stretches) -> Columns:
        naming, segment = self._naming, found.segment
        tokens = own_tokens(naming, found)
        columns = {"text": text_of(naming, found, tokens, raw=False)}
        if self._has_speech or naming.has_marks:
            columns["raw_text"] = text_of(naming, found, tokens, raw=True)
        if self._unit == "hits":
            for side, regions in zip(("left", "right"), _context(found), strict=True):
                columns[side] = Tokens(naming, segment, regions).raw_text()
        if self._has_speech:
            spoken = segment.is_recording[found.documents]
            overlap = self._voices(segment).overlap(found) if spoken.any() else spoken
            columns["overlap"] = spoken & (overlap | (tokens.count("overlap") > 0))
            columns["unintelligible"] = tokens.count(*_UNINTELLIGIBLE) > 0
        return columns | {
            "position": (found.starts - segment.documents.starts[found.documents]).astype(np.int64),
            "tokens": tokens.regions.lengths.astype(np.int64),
            "words": tokens.count(*COUNTED_KINDS),
        }

    def _voices_of(self, segment: Segment) -> Voices:
        return Speech(self._index, segment).voices()

    def _annotations(self, found: Stretches) -> Columns:
        assert isinstance(found, Annotations)
        tiers = self._naming.tiers(flat(found.segment.table("tiers")["name"]))
        counted = found.segment.annotations_on(self._index.tier_names)
        parents = found.column("parent")
        numbers = _annotation_numbers(found, as_numpy(parents.fill_null(0)))
        parent_ids = joined(self._names(found), ":a", _digits(numbers))
        unaligned = pc.equal(found.column("timing"), "unaligned")
        times = {
            edge: pc.if_else(
                pc.and_not(unaligned, found.column(f"{edge}_measured")),
                None,
                found.column(f"{edge}_time"),
            )
            for edge in ("start", "end")
        }
        first = found.segment.documents.starts[found.documents]
        return {
            **times,
            "timing": found.column("timing"),
            "tier": tiers.take(found.column("tier")),
            "value": self._naming.labels(found),
            "parent": pc.if_else(parents.is_valid(), parent_ids, None),
            "duplicate": ~np.isin(found.annotations, counted, kind="table"),
            "position": (found.starts - first).astype(np.int64),
            "tokens": (found.ends - found.starts).astype(np.int64),
        }

    def _tokens(self, holding: Stretches) -> tuple[Stretches, Columns]:
        segment = holding.segment
        tokens = Tokens(self._naming, segment, Regions(holding.starts, holding.ends))
        positions, documents = tokens.positions, holding.documents[tokens.owners]
        found = TokenRanges(segment, starts=positions, ends=positions + 1, documents=documents)
        firsts = segment.documents.starts[documents]
        ids = joined(self._names(found), ":t", _digits(positions - firsts))
        columns = self._placed(found, ids)
        if self._of_hits:
            columns["hit"] = stable_ids(self._names(holding), holding).take(tokens.owners)
        sentences = segment.sentences
        first_sentences = np.searchsorted(sentences.starts, segment.documents.starts)
        columns["sentence"] = sentences.last_started(positions) - first_sentences[documents]
        columns["position"] = positions - firsts
        more: Columns = {"space_after": gather(tokens.spaced, tokens.numbers)}
        if self._heads.exist:
            heads = more["head"] = self._heads.at(segment, positions)
            places = self._heads.positions(segment, positions, heads)
            more["head_position"] = pc.subtract(places, firsts)
        for name in self._index.attributes:
            is_taken = name in columns or name in more
            columns[f"token.{name}" if is_taken else name] = tokens.column(name)
        return found, columns | more


def _context(found: Stretches) -> tuple[Regions, Regions]:
    """The tokens before and after each hit, within its turn."""
    turns, at = found.segment.turns, touched(found)
    floors, ceilings, placed = found.starts.copy(), found.ends.copy(), at.lengths > 0
    floors[placed] = turns.starts[turns.last_started(at.starts[placed])]
    ceilings[placed] = turns.ends[turns.last_started(at.ends[placed] - 1)]
    return (
        Regions(np.maximum(found.starts - _CONTEXT, floors), found.starts),
        Regions(found.ends, np.minimum(found.ends + _CONTEXT, ceilings)),
    )


def _annotation_numbers(found: Stretches, rows: Ints) -> Ints:
    owners = as_numpy(found.segment.table("annotations")["document_id"])
    return rows - np.searchsorted(owners, found.documents.astype(owners.dtype))


def _digits(numbers: Ints) -> pa.Array:
    return pa.array(numbers).cast(pa.string())
