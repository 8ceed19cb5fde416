"""Vertical files, as batches."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.errors import SourceError, UsageError
from ordcorpus.formats.io.sniffing import first_rows, mostly
from ordcorpus.formats.tagged.lines import LineWindow
from ordcorpus.formats.tagged.vertical import Vertical, read_vertical
from ordcorpus.ingest.config import Importer
from ordcorpus.ingest.readers.assembly import Assembly
from ordcorpus.ingest.readers.stitching import note_cut
from ordcorpus.ingest.readers.texts import ColumnReader, TextSource
from ordcorpus.ingest.readers.vertical_columns import guess_columns
from ordcorpus.language.tokeniser import with_spaces
from ordcorpus.language.words import with_spelling_attributes
from ordcorpus.messages import advise
from ordcorpus.model.batch import Batch, with_columns
from ordcorpus.util.arrays import Ints, as_mask, strings
from ordcorpus.util.parallel import one_ahead

_FEWEST_ROWS = 3
_ROW = re.compile(r"[^\s]+(\t[^\s]+)+")
_TAG = re.compile(r"<[^<>]+>")


class VerticalReader(ColumnReader):
    title = "vertical file"
    recognition_order = 30
    takes_columns = True

    def recognises(self, start: str) -> bool:
        rows = [_ROW.fullmatch(line) for line in first_rows(start) if not _TAG.fullmatch(line)]
        return mostly(rows, _FEWEST_ROWS)

    def batches(self, source: TextSource) -> Iterator[Batch]:
        return _batches(source.lines(), source.importer, source.notes)


READER = VerticalReader()


def _batches(file: LineWindow, importer: Importer, notes: list[str]) -> Iterator[Batch]:
    rules, names = importer.structures, list(importer.columns)
    ending = _lower(*rules.sentences, *rules.paragraphs, *rules.turns)
    tags = _lower(*rules.documents), ending + _lower(*rules.glue), ending
    empty: Batch | None = None
    has_tokens = declared = False
    for vertical in one_ahead(read_vertical(file, *tags)):
        markup, size = vertical.markup, len(vertical.stream)
        if vertical.declared_columns and not names:
            names, declared = _declared(vertical, importer, file), True
        if len(vertical.widths) and not names:
            names = guess_columns(vertical.columns[: _usual_width(vertical)])
            advice = advise("name them with {columns:import}")
            notes.append(f"columns taken as {','.join(names)} (" + advice + ")")
        if markup.cut_inside_document:
            note_cut(notes, file.most_lines)
        if declared:
            vertical = _filled_out(vertical, len(names))
        lexicon = _lexicon(vertical, names or ["word"], file, notes)
        assembly = Assembly(markup, rules, size)
        token_types, stream = _spaced(lexicon, vertical.stream, assembly.edges_of_tags(rules.glue))
        batch = assembly.batch(token_types, stream, importer.language)
        # The tags that close a file, after its last document, are no document.
        if size or markup.document_tag in markup.regions:
            has_tokens = True
            yield batch
        else:
            empty = batch
    if empty and not has_tokens:
        yield empty


def _declared(vertical: Vertical, importer: Importer, file: LineWindow) -> list[str]:
    names = [re.sub(r"\W", "_", name) for name in vertical.declared_columns]
    try:
        return list(importer.with_options(columns=names).columns)
    except UsageError as error:
        cause = "in the comment that names the columns, " + error.message
        cause += advise(", or give {columns:import}")
        raise SourceError(file.path, cause) from None


def _filled_out(vertical: Vertical, width: int) -> Vertical:
    """Where the file itself names its columns, a short line just has no values in the last."""
    empty = [pa.repeat("", len(vertical.widths))] * (width - len(vertical.columns))
    return replace(
        vertical, columns=vertical.columns + empty, widths=np.maximum(vertical.widths, width)
    )


def _lower(*names: str) -> list[str]:
    return [name.lower() for name in names]


def _spaced(lexicon: pa.Table, stream: Ints, glued: Ints) -> tuple[pa.Table, Ints]:
    """A space follows each token, unless the next is glued to it."""
    if not len(glued):
        return with_columns(lexicon, space=pa.repeat(" ", len(lexicon))), stream
    unspaced = np.zeros(len(stream), np.int32)
    unspaced[glued[glued > 0] - 1] = 1
    return with_spaces(lexicon, stream, strings([" ", ""]), unspaced)


def _usual_width(vertical: Vertical) -> int:
    """The most columns that more than a stray line has."""
    lines = np.bincount(vertical.widths)
    return int(np.flatnonzero(100 * np.cumsum(lines[::-1])[::-1] >= len(vertical.widths))[-1])


def _lexicon(vertical: Vertical, names: list[str], file: LineWindow, notes: list[str]) -> pa.Table:
    widths, columns = vertical.widths, vertical.columns
    if len(columns) > len(names):
        wide = widths > len(names)
        cause = (
            f"{widths[wide][0]} columns, where {len(names)} are expected ({','.join(names)}); "
            + advise("mend the line, or name all columns with {columns:import}")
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
