"""Books and office documents: a file is one document, and says where its paragraphs end."""

from collections.abc import Iterable
from pathlib import Path
from typing import IO

from ordcorpus.errors import SourceError
from ordcorpus.formats.io.compression import open_file
from ordcorpus.formats.io.decoding import read_whole
from ordcorpus.formats.text.records import Record
from ordcorpus.ingest.readers.records import RecordReader
from ordcorpus.ingest.readers.texts import TextSource

LARGEST_DOCUMENT = 512 << 20
"""Bytes, with its pictures."""


class DocumentReader(RecordReader):
    marks_paragraphs = True

    def record(self, source: TextSource) -> Record:
        raise NotImplementedError

    def is_own_result(self, file: IO[bytes]) -> bool:
        """Whether ordcorpus saved this file, perhaps beside the texts that it quotes."""
        return False

    def is_by_product(self, path: Path) -> bool:
        try:
            with open_file(path) as file:
                return self.is_own_result(file)
        except (SourceError, OSError):
            return False

    def records(self, source: TextSource) -> Iterable[Record]:
        record = self.record(source)
        if not record.text:
            cause = f"this {self.title} has no main text; any pictures of pages need OCR first"
            raise SourceError(source.path, cause)
        return [record]


def document_bytes(source: TextSource) -> bytes:
    return read_whole(source.path, LARGEST_DOCUMENT, source.on_read)
