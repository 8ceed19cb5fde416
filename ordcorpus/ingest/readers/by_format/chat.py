"""CHAT transcripts, as CLAN and TalkBank have them."""

import re
from collections.abc import Sequence

from ordcorpus.formats.speech.recordings import recording_name
from ordcorpus.formats.speech.tier_writing import ConversionLosses
from ordcorpus.ingest.readers.transcripts import TranscriptFile, TranscriptReader, joined
from ordcorpus.model.document import Document, Media, Tier

_LARGEST = 8 << 20
"""Each word of %mor makes four annotations. A day-long recording's file has about 2 MB."""
_OPENING = re.compile(r"\s*@(?:UTF8|Begin|PID:|Font:|Window:|Languages:|Participants:)")


class ChatReader(TranscriptReader):
    title = "CHAT file"
    extensions = (".cha",)
    holds_any_tiers = False

    def recognises(self, start: str) -> bool:
        return bool(_OPENING.match(start))

    def read(self, file: TranscriptFile) -> Document:
        from ordcorpus.formats.speech.chat import read_chat

        return read_chat(file.text(_LARGEST), file.path, file.notes)

    def write(self, document: Document, changes: ConversionLosses) -> bytes:
        from ordcorpus.formats.speech.chat_writing import write_chat
        from ordcorpus.ingest.speech.spoken_lines import speech_of

        return write_chat(document, speech_of(document), changes)

    def convert(
        self, files: Sequence[TranscriptFile], added: Sequence[Tier], changes: ConversionLosses
    ) -> bytes:
        if [file.reader for file in files] == [self] and not added:
            return files[0].content
        whole = joined([file.document() for file in files], added)
        # CLAN plays no bullet without @Media, and a transcript is named like its recording.
        if not any(map(recording_name, whole.media)):
            whole.media = [Media(None, f"./{files[0].path.stem}.wav", None, 0.0)]
        return self.write(whole, changes)


READER = ChatReader()
