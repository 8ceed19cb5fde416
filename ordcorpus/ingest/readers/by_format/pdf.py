"""PDF files that hold text."""

from typing import IO

from ordcorpus.formats.text.pdf import is_chart, read_pdf
from ordcorpus.formats.text.records import Record
from ordcorpus.ingest.readers.documents import DocumentReader, document_bytes
from ordcorpus.ingest.readers.texts import TextSource


class PdfReader(DocumentReader):
    title = "PDF file"

    def is_own_result(self, file: IO[bytes]) -> bool:
        return is_chart(file)

    def record(self, source: TextSource) -> Record:
        return read_pdf(document_bytes(source), source.path, source.notes)


READER = PdfReader()
