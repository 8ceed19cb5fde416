"""A table whose rows have a start and an end, as one transcript for each of its recordings."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, islice
from pathlib import Path, PureWindowsPath

from ordcorpus.errors import SourceError
from ordcorpus.formats.speech.recordings import UNRESTRICTED, find_recording
from ordcorpus.formats.tables.records import TextTable, read_text_table
from ordcorpus.formats.tables.timed_rows import (
    TimedRow,
    are_times,
    column_levels,
    seconds_in_a_unit,
    transcript_of,
)
from ordcorpus.formats.text.json_lines import JsonKeys
from ordcorpus.formats.text.markup import with_characters
from ordcorpus.ingest.config import Importer
from ordcorpus.ingest.readers.transcripts import TranscriptFile, TranscriptReader
from ordcorpus.model.document import Document, Media
from ordcorpus.model.values import composed, field_name

MOST_TIMED_ROWS = 2_000_000
TELLING_ROWS = 100


def other_columns(table: TextTable, keys: JsonKeys, *taken: str) -> list[str]:
    wanted = list(map(field_name, keys.fields)) or table.names
    return [name for name in table.names if name and name in wanted and name not in taken]


def _timed_rows(table: TextTable, keys: JsonKeys) -> Iterator[tuple[str, TimedRow]]:
    """Each with its recording's name."""
    roles = (keys.recording, keys.text, keys.speaker, keys.start, keys.end)
    columns = list(map(table.first_of, roles))
    kept = other_columns(table, keys, *columns)
    for line, cells in table.rows:
        row = dict(zip(table.names, cells, strict=True)) | {"": ""}
        recording, text, speaker, start, end = (row[column] for column in columns)
        # In speech, angle brackets belong to the notation.
        if text := with_characters(text):
            yield recording, TimedRow(line, text, speaker, start, end, {c: row[c] for c in kept})


def is_timed(table: TextTable, keys: JsonKeys) -> bool:
    """This uses up the table's first rows."""
    if not (table.first_of(keys.start) and table.first_of(keys.end)):
        return False
    return are_times([row for _, row in islice(_timed_rows(table, keys), TELLING_ROWS)])


class TimedTable:
    def __init__(self, table: TextTable, keys: JsonKeys, path: Path, notes: list[str]) -> None:
        self.recordings: dict[str, list[TimedRow]] = {}
        for count, (recording, row) in enumerate(_timed_rows(table, keys), 1):
            if count > MOST_TIMED_ROWS:
                cause = f"a table may have {MOST_TIMED_ROWS:,} rows with times at most; divide it"
                raise SourceError(path, cause, row.line)
            self.recordings.setdefault(recording, []).append(row)
        self._text, start, end = map(table.first_of, (keys.text, keys.start, keys.end))
        self._unit = seconds_in_a_unit(list(chain(*self.recordings.values())), start, path)
        self._levels, self._path = column_levels(self.recordings.values()), path
        prefix = "milli" if self._unit < 1 else ""
        notes.append(f"speech, with {start} and {end} in {prefix}seconds")

    def transcript(self, recording: str) -> tuple[str | None, Document]:
        """With its name, unless the table names no recordings."""
        rows, file = self.recordings[recording], PureWindowsPath(recording)
        document = transcript_of(rows, self._text, self._levels, self._unit, self._path)
        if not file.suffix[1:2].isalpha():
            return composed(recording) or None, document
        document.media = [Media(None, file.as_posix(), None, 0)]
        return composed(file.stem), document


def refuse_faulty(document: Document, path: Path) -> None:
    for fault in document.faults:
        raise SourceError(path, fault.cause, fault.line)


class _RowsReader(TranscriptReader):
    title = "table"
    extensions = ()

    def read(self, file: TranscriptFile) -> Document:
        refuse_faulty(document := self.read_as_it_stands(file), file.path)
        return document

    def read_as_it_stands(self, file: TranscriptFile) -> Document:
        assert isinstance(file, TableTranscript)
        return replace(file.rows)


@dataclass
class TableTranscript(TranscriptFile):
    """One recording's rows. They are no file, so they have no `content`."""

    rows: Document = field(kw_only=True)
    name: str = field(kw_only=True)

    @classmethod
    def of(cls, table: Path, name: str, rows: Document) -> "TableTranscript":
        """Its path tells the table and the recording, as talks#walk.csv does."""
        own = table.with_stem(re.sub(r"[/\\:\0]", "_", name) or table.stem)
        path = table if own == table else table.with_stem(f"{table.stem}#{own.stem}")
        return cls(b"", path, rows=rows, name=own.stem)

    @cached_property
    def reader(self) -> TranscriptReader:
        return _RowsReader()


def table_transcripts(path: Path, importer: Importer) -> list[TableTranscript]:
    """Those of a table on disk, with links to the recordings that lie beside it."""
    notes: list[str] = []
    table = read_text_table(path, importer.keys.text, notes, importer.encoding)
    timed, transcripts = TimedTable(table, importer.keys, path, notes), []
    for name, document in map(timed.transcript, timed.recordings):
        transcripts.append(transcript := TableTranscript.of(path, name or path.stem, document))
        transcript.notes += notes
        if name and not document.media:
            with suppress(SourceError):
                sound = find_recording(path.with_stem(transcript.name), [], access=UNRESTRICTED)
                document.media = [Media(None, f"./{sound.path.name}", None, 0)]
    return transcripts
