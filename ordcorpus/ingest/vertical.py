"""Vertical files, as batches."""

from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.errors import SourceError
from ordcorpus.formats.decoding import TextFile
from ordcorpus.formats.vertical import Structures, Vertical, read_vertical
from ordcorpus.ingest.importer import Importer, StructureRules
from ordcorpus.ingest.running_text import note_cut
from ordcorpus.ingest.vertical_columns import guess_columns
from ordcorpus.language.sentences import sentence_breaks
from ordcorpus.language.tokeniser import Tokens, with_spaces
from ordcorpus.language.words import with_spelling_attributes
from ordcorpus.model.arrays import (
    NO_INTS,
    Ints,
    as_mask,
    changes,
    edges_of,
    ranges,
    run_of,
    sorted_unique,
    strings,
)
from ordcorpus.model.batch import (
    DETAILS,
    DOCUMENTS,
    Batch,
    detail_rows,
    sentences_of,
    table_of,
    with_columns,
)
from ordcorpus.model.values import composed, field_name

_NO_STRUCTURES = Structures(NO_INTS, NO_INTS, NO_INTS)


def vertical_batches(
    file: TextFile, importer: Importer, block_bytes: int, most_tokens: int, notes: list[str]
) -> Iterator[Batch]:
    rules, names = importer.structures, list(importer.columns)
    inner = (*rules.sentences, *rules.paragraphs, *rules.turns, *rules.glue)
    for vertical in read_vertical(file, block_bytes, most_tokens, rules.documents, inner):
        if len(vertical.stream) and not names:
            names = guess_columns(vertical.columns[: _usual_width(vertical)])
            notes.append(f"columns taken as {','.join(names)} (name them with --columns)")
        if vertical.cut_inside_document:
            note_cut(notes, most_tokens)
        lexicon = _lexicon(vertical, names or ["word"], file, notes)
        yield _Assembly(vertical, rules).batch(lexicon, importer.language)


def _usual_width(vertical: Vertical) -> int:
    """The most columns that more than a stray line has."""
    lines = np.bincount(vertical.widths)
    return int(np.flatnonzero(100 * np.cumsum(lines[::-1])[::-1] >= len(vertical.widths))[-1])


def _lexicon(vertical: Vertical, names: list[str], file: TextFile, notes: list[str]) -> pa.Table:
    widths, columns = vertical.widths, vertical.columns
    if len(columns) > len(names):
        wide = widths > len(names)
        cause = (
            f"{widths[wide][0]} columns, where {len(names)} are expected ({','.join(names)}); "
            "mend the line, or name all columns with --columns"
        )
        raise SourceError(file.path, cause, vertical.line_of(wide))
    if len(widths) and len(columns) < len(names):
        cause = f"{len(names)} columns are named ({','.join(names)}), but tabs part {len(columns)}"
        raise SourceError(file.path, cause, vertical.line_of(widths > 0))
    lexicon = pa.table(
        dict(zip(names, columns if len(widths) else [strings([])] * len(names), strict=True))
    )
    if (wordless := as_mask(pc.equal(lexicon["word"], ""))).any():
        raise SourceError(file.path, "the word is missing", vertical.line_of(wordless))
    spaced = as_mask(pc.match_substring(lexicon["word"], " ")) & (widths == 1)
    if spaced.any() and (len(names) > 1 or spaced.mean() > 0.5):
        cause = "spaces, where a tab should part a word from its attributes"
        raise SourceError(file.path, cause, vertical.line_of(spaced))
    if (short := widths < len(names)).any() and not any("lacks columns" in n for n in notes):
        notes.append(f"line {vertical.line_of(short)} is the first that lacks columns, left empty")
    return with_spelling_attributes(lexicon)


class _Assembly:
    """Documents, turns and sentences, from a stretch's tags."""

    def __init__(self, vertical: Vertical, rules: StructureRules) -> None:
        self.vertical, self.rules = vertical, rules
        self.size = len(vertical.stream)
        tagged = _outermost(vertical.structures.get(vertical.document_tag or "", _NO_STRUCTURES))
        # Tokens outside every document tag make documents too, and an empty file makes one.
        gaps = np.append(0, tagged.ends)
        gaps = gaps[(gaps < np.append(tagged.starts, self.size)) | (not len(tagged.starts))]
        starts = np.concatenate([tagged.starts, gaps])
        order = np.argsort(starts, kind="stable")
        self.edges = np.append(starts[order], self.size)
        own = [vertical.attributes[tag] for tag in tagged.tags] + [{}] * len(gaps)
        self.fields = [_fields(own[number]) for number in order]

    def tagged(self, names: Sequence[str]) -> list[Structures]:
        return [found for name, found in self.vertical.structures.items() if name.lower() in names]

    def edges_of_tags(self, names: Sequence[str]) -> Ints:
        return sorted_unique(*(edge for s in self.tagged(names) for edge in (s.starts, s.ends)))

    def batch(self, lexicon: pa.Table, language: str | None) -> Batch:
        entries = with_columns(lexicon, space=pa.repeat(" ", len(lexicon)))
        stream = self.vertical.stream
        if len(glued := self.edges_of_tags(self.rules.glue)):
            unspaced = np.zeros(self.size, np.int32)
            unspaced[glued[glued > 0] - 1] = 1
            entries, stream = with_spaces(lexicon, stream, strings([" ", ""]), unspaced)
        turn_edges = sorted_unique(self.edges, self.edges_of_tags(self.rules.turns))
        edges = self.sentence_edges(Tokens(entries, stream, self.edges), turn_edges)
        owners, turns = run_of(self.edges, edges[:-1]), run_of(turn_edges, edges[:-1])
        speakers = self.speakers(turn_edges[:-1])
        sentences = sentences_of(
            stream,
            edges,
            document_id=owners,
            turn=turns - np.searchsorted(turn_edges, self.edges)[owners],
            speaker=speakers.take(turns),
        )
        speaking = zip(run_of(self.edges, turn_edges[:-1]), speakers.to_pylist(), strict=True)
        names = [_first(fields, self.rules.document_names) for fields in self.fields]
        details = {
            "sentences": sentences,
            "speakers": detail_rows("speakers", sorted({pair for pair in speaking if pair[1]})),
            "document_fields": detail_rows(
                "document_fields",
                [(row, *item) for row, own in enumerate(self.fields) for item in own.items()],
            ),
            **self.structures(),
        }
        return Batch(
            table_of(DOCUMENTS, name=names, language=[language] * len(names)), entries, details
        )

    def sentence_edges(self, tokens: Tokens, turn_edges: Ints) -> Ints:
        """Tags, or else empty lines, or else punctuation end a document's sentences."""
        edges = [turn_edges, self.edges_of_tags(self.rules.sentences)]
        marked = np.zeros(len(self.edges), bool)
        for sentences in self.tagged(self.rules.sentences):
            marked[run_of(self.edges, sentences.starts[sentences.starts < sentences.ends])] = True
        if not marked[:-1][np.diff(self.edges) > 0].all():
            paragraphs = self.edges_of_tags(self.rules.paragraphs)
            blanks = np.setdiff1d(self.vertical.blank_lines, sorted_unique(turn_edges, paragraphs))
            edges += [found[~marked[run_of(self.edges, found)]] for found in (paragraphs, blanks)]
            marked[run_of(self.edges, blanks)] = True
            stops = sentence_breaks(tokens)
            edges.append(stops[~marked[run_of(self.edges, stops)]])
        return sorted_unique(*edges)

    def speakers(self, turn_starts: Ints) -> pa.Array:
        """Each turn's speaker, from the innermost tag that names one."""
        speakers = np.full(len(turn_starts), None)
        for turns in self.tagged(self.rules.turns):
            firsts, lasts = (np.searchsorted(turn_starts, e) for e in (turns.starts, turns.ends))
            for first, last, tag in zip(firsts, lasts, turns.tags, strict=True):
                if who := _first(_fields(self.vertical.attributes[tag]), self.rules.speaker_names):
                    speakers[first:last] = who
        return strings(speakers)

    def structures(self) -> dict[str, pa.Table]:
        """Every region that is more than a sentence or glue, cut where documents end."""
        vertical, kept = self.vertical, {}
        sizes = np.array([len(attributes) for attributes in vertical.attributes], np.int64)
        for name, found in vertical.structures.items():
            if (
                name.lower() not in (*self.rules.sentences, *self.rules.glue)
                or sizes[found.tags].any()
            ):
                kept[name] = found
        every = [_NO_STRUCTURES, *kept.values()]
        starts, ends, tags = (np.concatenate(c) for c in zip(*map(_columns, every), strict=True))
        names = np.repeat(np.arange(len(kept)), [len(found.starts) for found in kept.values()])
        firsts = np.minimum(run_of(self.edges, starts), len(self.edges) - 2)
        counts = np.maximum(run_of(self.edges, ends - 1) - firsts, 0) + 1
        owners, rows = ranges(firsts, counts), np.repeat(np.arange(len(starts)), counts)
        order = np.lexsort((starts[rows], owners))
        owners, rows = owners[order], rows[order]
        first_tokens = np.maximum(starts[rows], self.edges[owners])
        numbers = np.arange(len(rows))
        numbers -= np.maximum.accumulate(np.where(changes(owners), numbers, 0))
        structures = table_of(
            DETAILS["structures"],
            document_id=owners,
            number=numbers,
            name=strings(list(kept)).take(names[rows]),
            first_token=first_tokens - self.edges[owners],
            tokens=np.minimum(ends[rows], self.edges[owners + 1]) - first_tokens,
        )
        # A document tag's attributes are the document's fields.
        is_document = np.array([name == vertical.document_tag for name in kept], bool)[names[rows]]
        counts = np.where(is_document, 0, sizes[tags[rows]])
        items = ranges(edges_of(sizes)[tags[rows]], counts)
        attributes = table_of(
            DETAILS["structure_attributes"],
            document_id=np.repeat(owners, counts),
            structure=np.repeat(numbers, counts),
            name=strings([key for own in vertical.attributes for key in own]).take(items),
            value=strings([composed(v) for own in vertical.attributes for v in own.values()]).take(
                items
            ),
        )
        return {"structures": structures, "structure_attributes": attributes}


def _columns(structures: Structures) -> tuple[Ints, Ints, Ints]:
    return structures.starts, structures.ends, structures.tags


def _outermost(found: Structures) -> Structures:
    outer = found.starts >= np.append(0, np.maximum.accumulate(found.ends))[:-1]
    return Structures(found.starts[outer], found.ends[outer], found.tags[outer])


def _fields(attributes: dict[str, str]) -> dict[str, str]:
    return {field_name(k): composed(v).strip() for k, v in attributes.items() if v.strip()}


def _first(fields: dict[str, str], names: Sequence[str]) -> str | None:
    return next((fields[key] for key in map(field_name, names) if key in fields), None)
