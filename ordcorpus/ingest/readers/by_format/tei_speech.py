"""Transcripts of speech in TEI."""

import re

from ordcorpus.formats.io.xml_documents import root_name
from ordcorpus.ingest.readers.transcripts import TranscriptFile, TranscriptReader
from ordcorpus.ingest.readers.xml_transcripts import root_of
from ordcorpus.model.document import Document

_BODY = re.compile(r"<(?:\w+:)?body[\s>]")
_FIRST_CONTENT = re.compile(r"<(?:\w+:)?(?:(u|annotationBlock)|p|l|lg|sp|ab)[\s>]")
_RECORDING = re.compile(r"<(?:\w+:)?(?:timeline|recordingStmt|transcriptionDesc)[\s>]")
_UTTERANCE = re.compile(r"<(?:\w+:)?u\s[^<>]*who=")
_FEWEST_UTTERANCES = 5


class TeiSpeechReader(TranscriptReader):
    title = "TEI transcript"
    extensions = (".tei",)
    recognition_order = -1

    def has_extension(self, extension: str) -> bool:
        """Most are saved as .xml, which does not make that a transcript's extension."""
        return extension.lower() in (*self.extensions, ".xml")

    def recognises(self, start: str) -> bool:
        """A written text may quote an utterance, and a transcript may open with a paragraph."""
        if root_name(start) not in ("TEI", "TEI.2", "teiCorpus"):
            return False
        body = _BODY.search(start)
        first = body and _FIRST_CONTENT.search(start, body.end())
        if not first:
            return bool(_RECORDING.search(start))
        utterances = len(_UTTERANCE.findall(start, first.end()))
        others = _FIRST_CONTENT.findall(start, first.start()).count("")
        return bool(first[1]) or utterances >= max(others, _FEWEST_UTTERANCES)

    def read(self, file: TranscriptFile) -> Document:
        from ordcorpus.formats.speech.tei_speech import read_tei_speech

        return read_tei_speech(root_of(file), file.path, file.notes)


READER = TeiSpeechReader()
