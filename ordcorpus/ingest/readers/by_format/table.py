"""Tables with a column of texts. Each row is a document or, with times, a stretch of speech."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import PureWindowsPath

from ordcorpus.errors import SourceError
from ordcorpus.formats.tables.records import TextTable, read_text_table
from ordcorpus.formats.tables.timed_rows import (
    TimedRow,
    are_times,
    column_levels,
    seconds_in_a_unit,
    transcript_of,
)
from ordcorpus.formats.text.json_lines import JsonKeys
from ordcorpus.formats.text.markup import with_characters, without_html
from ordcorpus.formats.text.records import Record, Turn, standard_moment
from ordcorpus.ingest.importer_files import load_importer
from ordcorpus.ingest.readers.records import RecordReader
from ordcorpus.ingest.readers.text_blocks import TextBlock
from ordcorpus.ingest.readers.texts import TextSource
from ordcorpus.language.scripts import recognise_language
from ordcorpus.model.batch import Batch, with_columns
from ordcorpus.model.document import Media
from ordcorpus.model.values import composed, field_name
from ordcorpus.util.arrays import strings

MOST_TIMED_ROWS = 2_000_000
_TELLING_ROWS, _MOST_NOTES = 100, 3


class TableReader(RecordReader):
    title = "table"
    has_many_documents = True
    may_be_wrapped = False
    takes_text_column = True

    def read_small(self, source: TextSource) -> Sequence[Batch | TextBlock]:
        return list(_transcripts(source)) if _is_timed(source) else super().read_small(source)

    def batches(self, source: TextSource) -> Iterator[Batch]:
        return _transcripts(source) if _is_timed(source) else super().batches(source)

    def records(self, source: TextSource) -> Iterator[Record]:
        keys, table = source.importer.keys, _table(source)
        text, speaker, name = (_first(table, k) for k in (keys.text, keys.speaker, keys.name))
        kept = _other_columns(table, keys, text, speaker)
        for _, cells in table.rows:
            row = dict(zip(table.names, cells, strict=True))
            row[text] = without_html(row[text]).strip()
            if not row[text]:
                source.left_out["without text"] += 1
                continue
            fields = {column: standard_moment(row[column]) for column in kept}
            given = (name and row[name]) or None
            if speaker and row[speaker]:
                yield Record.of_turns([Turn(row[text], composed(row[speaker]))], fields, given)
            else:
                yield Record(row[text], fields, given)


READER = TableReader()


def _table(source: TextSource) -> TextTable:
    importer, notes = source.importer, list[str]()
    table = read_text_table(source.path, importer.keys.text, notes, importer.encoding)
    source.notes += [note for note in notes if note not in source.notes]
    return table


def _first(table: TextTable, headings: Sequence[str]) -> str:
    return next((name for name in map(field_name, headings) if name in table.names), "")


def _other_columns(table: TextTable, keys: JsonKeys, *taken: str) -> list[str]:
    wanted = list(map(field_name, keys.fields)) or table.names
    return [name for name in table.names if name and name in wanted and name not in taken]


def _timed_rows(table: TextTable, keys: JsonKeys) -> Iterator[tuple[str, TimedRow]]:
    """Each with its recording's name."""
    roles = (keys.recording, keys.text, keys.speaker, keys.start, keys.end)
    columns = [_first(table, headings) for headings in roles]
    kept = _other_columns(table, keys, *columns)
    for line, cells in table.rows:
        row = dict(zip(table.names, cells, strict=True)) | {"": ""}
        recording, text, speaker, start, end = (row[column] for column in columns)
        # In speech, angle brackets belong to the notation.
        if text := with_characters(text):
            yield recording, TimedRow(line, text, speaker, start, end, {c: row[c] for c in kept})


def _is_timed(source: TextSource) -> bool:
    keys, table = source.importer.keys, _table(source)
    if not (_first(table, keys.start) and _first(table, keys.end)):
        return False
    return are_times([row for _, row in islice(_timed_rows(table, keys), _TELLING_ROWS)])


def _transcripts(source: TextSource) -> Iterator[Batch]:
    from ordcorpus.ingest.speech.transcript_batch import speech_batch

    keys, table, path = source.importer.keys, _table(source), source.path
    recordings: dict[str, list[TimedRow]] = {}
    for count, (recording, row) in enumerate(_timed_rows(table, keys), 1):
        if count > MOST_TIMED_ROWS:
            cause = f"a table may have {MOST_TIMED_ROWS:,} rows with times at most; divide it"
            raise SourceError(path, cause, row.line)
        recordings.setdefault(recording, []).append(row)
    text, start, end = (_first(table, headings) for headings in (keys.text, keys.start, keys.end))
    unit = seconds_in_a_unit(list(chain(*recordings.values())), start, path)
    source.notes.append(f"speech, with {start} and {end} in {'milli' if unit < 1 else ''}seconds")
    levels = column_levels(recordings.values())
    # One conversation may be too short to tell its language, or all may be in different ones.
    openings = " ".join(rows[0].text for rows in islice(recordings.values(), 1000))
    around, speech = recognise_language(openings), load_importer("speech")
    for recording, rows in recordings.items():
        document, notes = transcript_of(rows, text, levels, unit, path), list[str]()
        name, file = recording or None, PureWindowsPath(recording)
        if file.suffix[1:2].isalpha():
            name, document.media = file.stem, [Media(None, file.as_posix(), None, 0)]
        said = " ".join(row.text for row in rows[:_TELLING_ROWS])
        language = source.importer.language or recognise_language(said) or around
        batch = speech_batch({path: document}, speech.with_options(language), notes)
        # The first note lists the tiers, which differ from one recording to the next.
        for note in notes[1:] if len(source.notes) < _MOST_NOTES else ():
            source.notes.append(f"{name}: " + note if name else note)
        names = strings([name and composed(name)])
        yield replace(batch, documents=with_columns(batch.documents, name=names))
