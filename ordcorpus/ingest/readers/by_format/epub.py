"""EPUB books."""

from ordcorpus.formats.text.epub import read_epub
from ordcorpus.formats.text.records import Record
from ordcorpus.ingest.readers.documents import DocumentReader, document_bytes
from ordcorpus.ingest.readers.texts import TextSource


class EpubReader(DocumentReader):
    title = "EPUB book"

    def record(self, source: TextSource) -> Record:
        return read_epub(document_bytes(source), source.path)


READER = EpubReader()
