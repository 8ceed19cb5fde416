"""The interlinear texts that FLEx exports."""

from ordcorpus.formats.io.xml_documents import root_name
from ordcorpus.ingest.readers.transcripts import TranscriptFile, TranscriptReader
from ordcorpus.ingest.readers.xml_transcripts import root_of
from ordcorpus.model.document import Document


class FlexTextReader(TranscriptReader):
    title = "FLEx text"
    extensions = (".flextext",)

    def recognises(self, start: str) -> bool:
        return root_name(start) in ("document", "interlinear-text") and "<interlinear-text" in start

    def read(self, file: TranscriptFile) -> Document:
        from ordcorpus.formats.speech.flextext import read_flextext

        return read_flextext(root_of(file), file.path, file.notes)


READER = FlexTextReader()
