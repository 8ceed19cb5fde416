"""SubRip (SRT) subtitles, and what WebVTT's have in common with them."""

import re

from ordcorpus.formats.speech.segments import media_by_name, tiers_of
from ordcorpus.formats.speech.subtitles import TIMING, header_fields, read_subtitles
from ordcorpus.formats.speech.tier_writing import ConversionLosses
from ordcorpus.ingest.readers.transcripts import TranscriptFile, TranscriptReader
from ordcorpus.model.document import Document, Media

_LARGEST = 32 << 20
_FIRST_NUMBER = re.compile(r"\s*(?:\d+\s*[\r\n])?")


class SubRipReader(TranscriptReader):
    title = "SRT file"
    extensions = (".srt",)
    holds_any_tiers = False

    def recognises(self, start: str) -> bool:
        number = _FIRST_NUMBER.match(start)
        timing = number and TIMING.match(start, number.end())
        # Whisper's console and some notes have times and words on one line.
        return bool(timing and re.match(r"(?:[ \t]+\S+:\S+)*[ \t]*[\r\n]", start[timing.end() :]))

    def read(self, file: TranscriptFile) -> Document:
        text = file.text(_LARGEST)
        tiers = tiers_of(read_subtitles(text, file.path, file.notes))
        return Document(tiers, self.media(file), fields=header_fields(text))

    def media(self, file: TranscriptFile) -> list[Media]:
        return media_by_name(file.path)

    def write(self, document: Document, changes: ConversionLosses) -> bytes:
        from ordcorpus.formats.speech.subtitles_writing import write_subtitles
        from ordcorpus.ingest.speech.spoken_lines import speech_of

        as_webvtt = self.has_extension(".vtt")
        return write_subtitles(document, speech_of(document), changes, as_webvtt=as_webvtt)


READER = SubRipReader()
