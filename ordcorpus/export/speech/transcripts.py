"""Transcripts: as they were imported, converted, or with hits as a tier."""

from collections.abc import Sequence
from pathlib import Path

from ordcorpus.export.destination import Destination
from ordcorpus.export.speech.stored import StoredTranscript
from ordcorpus.formats.speech.tier_writing import ConversionLosses
from ordcorpus.ingest.readers.transcripts import (
    TranscriptFile,
    TranscriptReader,
    pair_extensions,
    writer_of,
)
from ordcorpus.model.document import Tier

_HOLDS_ANY_TIERS = ".eaf"


def write_transcript(
    transcript: StoredTranscript,
    stem: str,
    destination: Destination,
    to: str,
    added: list[Tier],
    messages: Sequence[str] = (),
) -> None:
    """Write one document. `messages` go into the report beside the file with the `added` tiers."""

    def convert(files: list[TranscriptFile], writer: TranscriptReader, *reasons: str) -> None:
        changes, name = ConversionLosses(), stem + writer.extensions[0]
        data = writer.convert(files, added, changes)
        said = [*messages, *reasons, *changes.messages()]
        if len(files) > 1:
            said.append(f"holds the tiers of {' and '.join(file.path.name for file in files)}")
        elif _is_partner(destination.folder / name, files[0].path):
            said.append(f"the next import of this folder will pair it with {files[0].path.name}")
        destination.deliver(name, data, transcript.name, said)

    if to != "original":
        convert(transcript.files, writer_of(f".{to}"))
        return
    for number, file in enumerate(transcript.files):
        reader, suffix = file.reader, file.path.suffix
        if not added or number > 0:
            if len(transcript.files) == 1 and not reader.has_extension(suffix):
                suffix = reader.extensions[0]
            destination.deliver(stem + suffix, file.content, transcript.name)
        elif reader.can_write and reader.holds_any_tiers:
            convert([file], reader)
        else:
            reason = f"converted, as no tier can be added to the {reader.title}"
            convert([file], writer_of(_HOLDS_ANY_TIERS), reason)


def _is_partner(path: Path, source: Path) -> bool:
    is_beside = path.resolve().with_suffix("") == source.with_suffix("")
    return is_beside and path.suffix.lower() in pair_extensions(source.suffix)
