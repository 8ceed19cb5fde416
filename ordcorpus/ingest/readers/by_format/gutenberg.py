"""Books from Project Gutenberg."""

from collections.abc import Iterable

from ordcorpus.formats.text.gutenberg import is_gutenberg, read_gutenberg
from ordcorpus.formats.text.records import Record
from ordcorpus.ingest.readers.records import RecordReader
from ordcorpus.ingest.readers.texts import TextSource


class GutenbergReader(RecordReader):
    title = "Project Gutenberg book"
    recognition_order = 50

    def recognises(self, start: str) -> bool:
        return is_gutenberg(start)

    def records(self, source: TextSource) -> Iterable[Record]:
        books = read_gutenberg(source.text)
        source.notes.append("Project Gutenberg's header and licence are left out")
        return books


READER = GutenbergReader()
