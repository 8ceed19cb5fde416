"""JSON Lines."""

from collections.abc import Iterable
from dataclasses import replace

from ordcorpus.formats.text.json_lines import is_json_lines, read_json_lines
from ordcorpus.formats.text.records import Record
from ordcorpus.ingest.importer_files import load_importer
from ordcorpus.ingest.readers.records import RecordReader
from ordcorpus.ingest.readers.texts import TextSource


class JsonLinesReader(RecordReader):
    title = "JSON Lines file"
    recognition_order = 35
    has_many_documents = True
    takes_text_column = True

    def recognises(self, start: str) -> bool:
        return is_json_lines(start)

    def take_over(self, source: TextSource) -> None:
        if not source.importer.keys.text:
            source.importer = replace(source.importer, keys=load_importer(self.name).keys)

    def records(self, source: TextSource) -> Iterable[Record]:
        return read_json_lines(source.text, source.importer.keys, source.notes)


READER = JsonLinesReader()
