"""Transcriber's files."""

from ordcorpus.formats.io.xml_documents import root_name
from ordcorpus.ingest.readers.transcripts import TranscriptFile, TranscriptReader
from ordcorpus.ingest.readers.xml_transcripts import root_of
from ordcorpus.model.document import Document


class TranscriberReader(TranscriptReader):
    title = "Transcriber file"
    extensions = (".trs",)

    def recognises(self, start: str) -> bool:
        return root_name(start) == "Trans"

    def read(self, file: TranscriptFile) -> Document:
        from ordcorpus.formats.speech.trs import read_trs

        return read_trs(root_of(file), file.path, file.notes)


READER = TranscriberReader()
