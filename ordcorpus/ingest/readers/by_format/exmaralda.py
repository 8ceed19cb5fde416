"""The files of EXMARaLDA's Partitur-Editor."""

from ordcorpus.formats.io.xml_documents import root_name
from ordcorpus.ingest.readers.transcripts import TranscriptFile, TranscriptReader
from ordcorpus.ingest.readers.xml_transcripts import root_of
from ordcorpus.model.document import Document


class ExmaraldaReader(TranscriptReader):
    title = "EXMARaLDA transcription"
    extensions = (".exb",)

    def recognises(self, start: str) -> bool:
        return root_name(start) == "basic-transcription"

    def read(self, file: TranscriptFile) -> Document:
        from ordcorpus.formats.speech.exmaralda import read_exmaralda

        return read_exmaralda(root_of(file), file.path, file.notes)


READER = ExmaraldaReader()
