"""XML, or text with tags, of a kind that no other reader knows."""

from collections.abc import Iterable

from ordcorpus.formats.io.decoding import unix_lines
from ordcorpus.formats.text.markup import has_markup, read_markup
from ordcorpus.formats.text.records import Record
from ordcorpus.ingest.readers.records import RecordReader
from ordcorpus.ingest.readers.texts import TextSource


class XmlReader(RecordReader):
    title = "text with tags"
    recognition_order = 90
    is_last_resort = True
    has_many_documents = True

    def recognises(self, start: str) -> bool:
        return has_markup(start)

    def records(self, source: TextSource) -> Iterable[Record]:
        source.notes.append(
            "tags of an unknown kind; all the text between them counts, but headers"
        )
        return read_markup(unix_lines(source.text.read()))


READER = XmlReader()
