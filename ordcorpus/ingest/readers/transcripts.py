"""Readers of files with tiers, and how a file's reader is found.

All that differs between formats is a method of `TranscriptReader`. Only `recognises` and `read`
must be written; each of the others says what happens to a format that lacks it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from ordcorpus.errors import SourceError, UsageError, listing
from ordcorpus.formats.io.compression import file_size, open_file
from ordcorpus.formats.io.decoding import (
    decode,
    detect_encoding,
    encoding_note,
    refuse_large,
    unix_lines,
)
from ordcorpus.formats.speech.findings_tier import leave_out_findings, may_have_findings
from ordcorpus.formats.speech.proposed_tiers import leave_out_proposals
from ordcorpus.formats.speech.recordings import MediaAccess
from ordcorpus.formats.speech.tier_writing import ConversionLosses, has_estimated_times
from ordcorpus.formats.speech.time_origins import on_one_clock
from ordcorpus.ingest.readers.registry import Reader, all_readers, rough_text
from ordcorpus.model.document import Document, Media, Tier

if TYPE_CHECKING:
    from ordcorpus.merging import Merger

LARGEST_FILE = 200 << 20

Stop = tuple[float, float, str]
"""The start, end and label of an annotation on the findings tier."""
StopsBetween = Callable[[float, float], list[Stop]]


@dataclass
class TranscriptFile:
    """A transcript's bytes, from the disk or from a corpus."""

    content: bytes
    path: Path
    encoding: str | None = None
    """The one that the user named."""
    notes: list[str] = field(default_factory=list)
    """What the import's report says of the file."""

    @cached_property
    def reader(self) -> "TranscriptReader":
        """One that recognises the content. Failing that, the extension's can say what is wrong."""
        start = rough_text(self.content)
        readers, extension = transcript_readers(), self.path.suffix.lower()
        by_extension = [reader for reader in readers if reader.has_extension(extension)]
        recognising = (reader for reader in (*by_extension, *readers) if reader.recognises(start))
        if reader := next(recognising, None) or next(iter(by_extension), None):
            return reader
        titles = listing(reader.title for reader in readers)
        raise SourceError(self.path, f"it is none of the known kinds of transcript ({titles})")

    def text(self, largest: int = LARGEST_FILE) -> str:
        """The decoded content, with every line ending in a line feed."""
        refuse_large(self.path, len(self.content), largest)
        encoding = self.encoding or detect_encoding(self.content, self.path)
        self.notes += encoding_note(encoding)
        return unix_lines(decode(self.content, encoding, self.path))

    def document(self, *, as_it_stands: bool = False) -> Document:
        """Its tiers, without the findings tier and proposals that nobody has accepted."""
        read = self.reader.read_as_it_stands if as_it_stands else self.reader.read
        document, notes = leave_out_proposals(leave_out_findings(read(self)))
        self.notes += [note for note in notes if note not in self.notes]
        for tier in filter(has_estimated_times, document.tiers):
            for annotation in tier.labelled():
                annotation.timing = "unaligned"
                annotation.start_measured = annotation.end_measured = False
        return document


class TranscriptReader(Reader):
    """For a format with tiers. Its files are stored whole, with all their versions."""

    is_tiered = True
    extensions: tuple[str, ...]
    """As they are usually spelled. A written file gets the first."""
    holds_any_tiers = True
    """Whether `write` has a place for any tier, such as one of hits, and not only for speech."""
    partner_extension: str | None = None
    """A file of the same name with this extension is the other half of one document.

    Each of two formats names the other. The half whose extension sorts first leads.
    """

    def has_extension(self, extension: str) -> bool:
        return extension.lower() in map(str.lower, self.extensions)

    def read(self, file: TranscriptFile) -> Document:
        """The file's tiers. A fault that would lose or misplace a label raises `SourceError`."""
        raise NotImplementedError

    def read_as_it_stands(self, file: TranscriptFile) -> Document:
        """For `check`: with faults listed and not raised, and with what `read` tidies away."""
        return self.read(file)

    def tidied(self, as_it_stands: Document) -> Document:
        """The same tiers, in the same order, without the gaps that the format writes out."""
        return as_it_stands

    def media(self, file: TranscriptFile) -> list[Media]:
        """The links to recordings. Without any, one of the file's own name is looked for."""
        return self.read(file).media

    @property
    def can_write(self) -> bool:
        return type(self).write is not TranscriptReader.write

    def write(self, document: Document, changes: ConversionLosses) -> bytes:
        """A new file. `changes` is told what the format cannot hold.

        Without this, the format is exported as it was imported, or converted to another.
        """
        raise NotImplementedError

    def convert(
        self, files: Sequence[TranscriptFile], added: Sequence[Tier], changes: ConversionLosses
    ) -> bytes:
        """One file of this format, with the tiers of files of any format, and then `added`."""
        return self.write(joined([file.document() for file in files], added), changes)

    def with_findings(
        self, file: TranscriptFile, stops: StopsBetween, access: MediaAccess
    ) -> bytes | None:
        """A copy with the findings tier, and all else as it was. None if it cannot have one."""
        return None

    def without_findings(self, file: TranscriptFile) -> bytes:
        """What undoes `with_findings`: the very same bytes, if they have no such tier."""
        return file.content

    def merger(self) -> "Merger | None":
        """What merges two edited copies. Without one, the user chooses a whole copy."""
        return None


@cache
def transcript_readers() -> tuple[TranscriptReader, ...]:
    return tuple(reader for reader in all_readers() if isinstance(reader, TranscriptReader))


@cache
def transcript_extensions() -> tuple[str, ...]:
    """In lower case."""
    return tuple(e.lower() for reader in transcript_readers() for e in reader.extensions)


def reader_of_extension(extension: str) -> TranscriptReader | None:
    return next((r for r in transcript_readers() if r.has_extension(extension)), None)


def writer_of(extension: str) -> TranscriptReader:
    reader = reader_of_extension(extension)
    if reader is None or not reader.can_write:
        choices = " or ".join(r.extensions[0] for r in transcript_readers() if r.can_write)
        raise UsageError(
            f'no transcript can be written as "{extension}"; end its name in {choices}'
        )
    return reader


@cache
def pair_extensions(extension: str) -> tuple[str, ...]:
    """Those of the pair that such a file may be half of, in lower case and in order.

    >>> pair_extensions(".TextGrid"), pair_extensions(".txt")
    (('.eaf', '.textgrid'), ())
    """
    reader = reader_of_extension(extension)
    partner = reader.partner_extension if reader else None
    return tuple(sorted((extension.lower(), partner.lower()))) if partner else ()


def joined(documents: Sequence[Document], added: Sequence[Tier] = ()) -> Document:
    """The halves of a pair as one document, with further tiers."""
    whole = Document([])
    for part in on_one_clock(documents):
        whole.span = part.span or whole.span
        whole.tiers += part.tiers
        whole.media += part.media
        whole.vocabularies += part.vocabularies
        whole.fields |= part.fields
        whole.speaker_fields |= part.speaker_fields
    whole.tiers += added
    return whole


def read_annotations(
    data: bytes, path: Path, encoding: str | None = None, *, as_it_stands: bool = False
) -> Document:
    return TranscriptFile(data, path, encoding).document(as_it_stands=as_it_stands)


def without_findings(data: bytes, path: Path, encoding: str | None) -> bytes:
    """A file without the findings tier: the very same bytes, if it has none."""
    if not may_have_findings(data):
        return data
    file = TranscriptFile(data, path, encoding)
    return file.reader.without_findings(file)


def read_annotation_file(path: Path) -> bytes:
    try:
        refuse_large(path, file_size(path), LARGEST_FILE)
        with open_file(path) as file:
            return file.read()
    except OSError as error:
        raise SourceError(path, f"cannot be read: {error.strerror}") from None
