"""Word documents."""

from ordcorpus.formats.text.docx import read_docx
from ordcorpus.formats.text.records import Record
from ordcorpus.ingest.readers.documents import DocumentReader, document_bytes
from ordcorpus.ingest.readers.texts import TextSource


class DocxReader(DocumentReader):
    title = "Word document"

    def record(self, source: TextSource) -> Record:
        return read_docx(document_bytes(source), source.path, source.notes)


READER = DocxReader()
