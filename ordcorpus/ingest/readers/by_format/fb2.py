"""FictionBook files."""

from ordcorpus.formats.text.fb2 import is_fb2, read_fb2
from ordcorpus.formats.text.records import Record
from ordcorpus.ingest.readers.documents import DocumentReader
from ordcorpus.ingest.readers.texts import TextSource


class Fb2Reader(DocumentReader):
    title = "FB2 book"
    recognition_order = 25

    def recognises(self, start: str) -> bool:
        return is_fb2(start)

    def record(self, source: TextSource) -> Record:
        return read_fb2(source.text)


READER = Fb2Reader()
