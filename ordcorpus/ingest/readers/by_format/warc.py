"""Web archives."""

from collections.abc import Iterable

from ordcorpus.formats.text.html import read_page
from ordcorpus.formats.text.records import Page, Record
from ordcorpus.formats.text.warc import read_warc
from ordcorpus.ingest.readers.records import RecordReader
from ordcorpus.ingest.readers.texts import TextSource


class WarcReader(RecordReader):
    title = "web archive"
    has_many_documents = True
    may_be_wrapped = False

    def records(self, source: TextSource) -> Iterable[Record | Page]:
        return read_warc(source.path, source.importer.encoding, source.left_out, source.on_read)

    def extract(self, item: Record | Page) -> Record | str:
        record = read_page(item) if isinstance(item, Page) else item
        if record is None:
            return "not readable as text"
        return record if record.text.strip() else "without main text"


READER = WarcReader()
