"""Word documents."""

from typing import IO

from ordcorpus.formats.text.docx import is_own_document, read_docx
from ordcorpus.formats.text.records import Record
from ordcorpus.ingest.readers.documents import DocumentReader, document_bytes
from ordcorpus.ingest.readers.texts import TextSource


class DocxReader(DocumentReader):
    title = "Word document"

    def is_own_result(self, file: IO[bytes]) -> bool:
        return is_own_document(file)

    def record(self, source: TextSource) -> Record:
        return read_docx(document_bytes(source), source.path, source.notes)


READER = DocxReader()
