"""PDF files that hold text."""

from ordcorpus.formats.text.pdf import read_pdf
from ordcorpus.formats.text.records import Record
from ordcorpus.ingest.readers.documents import DocumentReader, document_bytes
from ordcorpus.ingest.readers.texts import TextSource


class PdfReader(DocumentReader):
    title = "PDF file"

    def record(self, source: TextSource) -> Record:
        return read_pdf(document_bytes(source), source.path, source.notes)


READER = PdfReader()
