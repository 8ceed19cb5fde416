"""Tables with a column of texts. Each row is a document or, with times, a stretch of speech."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

from ordcorpus.formats.tables.records import TextTable, read_text_table
from ordcorpus.formats.text.markup import without_html
from ordcorpus.formats.text.records import Record, Turn, standard_moment
from ordcorpus.ingest.importer_files import load_importer
from ordcorpus.ingest.readers.records import RecordReader
from ordcorpus.ingest.readers.text_blocks import TextBlock
from ordcorpus.ingest.readers.texts import TextSource
from ordcorpus.ingest.readers.timed_tables import (
    TELLING_ROWS,
    TimedTable,
    is_timed,
    other_columns,
    refuse_faulty,
)
from ordcorpus.language.scripts import recognise_language
from ordcorpus.model.batch import Batch, with_columns
from ordcorpus.model.values import composed
from ordcorpus.util.arrays import strings

_MOST_NOTES = 3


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
        text, speaker, name = map(table.first_of, (keys.text, keys.speaker, keys.name))
        kept = other_columns(table, keys, text, speaker)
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


def _is_timed(source: TextSource) -> bool:
    return is_timed(_table(source), source.importer.keys)


def _transcripts(source: TextSource) -> Iterator[Batch]:
    from ordcorpus.ingest.speech.transcript_batch import speech_batch

    path, speech = source.path, load_importer("speech")
    timed = TimedTable(_table(source), source.importer.keys, path, source.notes)
    # One conversation may be too short to tell its language, or all may be in different ones.
    openings = " ".join(rows[0].text for rows in islice(timed.recordings.values(), 1000))
    around = recognise_language(openings)
    for recording, rows in timed.recordings.items():
        (name, document), notes = timed.transcript(recording), list[str]()
        refuse_faulty(document, path)
        said = " ".join(row.text for row in rows[:TELLING_ROWS])
        language = source.importer.language or recognise_language(said) or around
        batch = speech_batch({path: document}, speech.with_options(language), notes)
        # The first note lists the tiers, which differ from one recording to the next.
        for note in notes[1:] if len(source.notes) < _MOST_NOTES else ():
            source.notes.append(f"{name}: " + note if name else note)
        yield replace(batch, documents=with_columns(batch.documents, name=strings([name])))
