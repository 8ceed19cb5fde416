"""The interlinear texts of Toolbox and Shoebox."""

import re

from ordcorpus.ingest.readers.transcripts import TranscriptFile, TranscriptReader
from ordcorpus.model.document import Document

_HEADER = re.compile(r"\s*\\_sh\s")
_WORDS = re.compile(r"(?<![^\r\n])\\(?:tx|t|gw|text)[ \t]")
_OTHER_LINE = re.compile(r"(?<![^\r\n])\\(?:ref|mb|m|ge|ft|ELANBegin)[ \t]")


class ToolboxReader(TranscriptReader):
    title = "Toolbox text"
    extensions = (".tbt", ".sht")

    def has_extension(self, extension: str) -> bool:
        """Most are saved as .txt, which does not make that a transcript's extension."""
        return extension.lower() in (*self.extensions, ".txt", ".db")

    def recognises(self, start: str) -> bool:
        """ELAN and scripts may write no header."""
        has_markers = _WORDS.search(start) and _OTHER_LINE.search(start)
        return bool(_HEADER.match(start) or (start.lstrip().startswith("\\") and has_markers))

    def read(self, file: TranscriptFile) -> Document:
        from ordcorpus.formats.speech.toolbox import read_toolbox

        return read_toolbox(file.text(), file.path, file.notes)


READER = ToolboxReader()
