"""The JSON that Whisper and its relatives write."""

import re

from ordcorpus.formats.speech.segments import media_by_name, tiers_of
from ordcorpus.ingest.readers.transcripts import TranscriptFile, TranscriptReader
from ordcorpus.model.document import Document, Media

_LARGEST = 100 << 20
_OPENING = re.compile(r"\s*[\[{]")
_FIRST_ITEM = re.compile(
    r'(?:\A\s*|"(?:segments|transcription|speakers|chunks|words)"\s*:\s*)\[\s*\{(?=(?P<item>[^}]{0,2000}\}?[^}]{0,2000}\}?[^}]{0,2000}))'
)
_TIME = re.compile(r'"(?:start"\s*:\s*\d|offsets"\s*:\s*\{|timestamp"\s*:\s*\[)')
_TEXT = re.compile(r'"(?:text|word)"\s*:\s*"')
_OF_SILENCE = re.compile(r'\s*\{(?:\s*"text"\s*:\s*"",)?\s*"segments"\s*:\s*\[\s*\]')
# A long recording's whole text comes first, and may fill the start. Whisper begins it with a
# space, unless the script has none.
_ONLY_TEXT = re.compile(
    r'\s*\{\s*(?:"text"\s*:\s*"(?: |\\u[3-9])'
    r'|(?:"(?:task|language|duration)"[^,]+,\s*){2,3}"text"\s*:\s*")'
    r'(?:[^"\\]|\\.?)*+\Z'
)
_ANOTHER_RECORD = re.compile(r"\}[ \t\r]*\n\s*\{")


class WhisperReader(TranscriptReader):
    title = "Whisper transcript"
    extensions = (".json",)

    def recognises(self, start: str) -> bool:
        if not _OPENING.match(start) or _ANOTHER_RECORD.search(start):
            return False
        items = (first["item"] for first in _FIRST_ITEM.finditer(start))
        has_segments = any(_TIME.search(item) and _TEXT.search(item) for item in items)
        return has_segments or bool(_OF_SILENCE.match(start) or _ONLY_TEXT.match(start))

    def read(self, file: TranscriptFile) -> Document:
        from ordcorpus.formats.speech.whisper import read_whisper

        segments, fields = read_whisper(file.text(_LARGEST), file.path, file.notes)
        return Document(tiers_of(segments), self.media(file), fields=fields)

    def media(self, file: TranscriptFile) -> list[Media]:
        return media_by_name(file.path)


READER = WhisperReader()
