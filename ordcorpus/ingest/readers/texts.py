"""Readers of files without tiers. `records` has the one for texts that come with metadata."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from ordcorpus.errors import SourceError
from ordcorpus.formats.io.decoding import TextFile, encoding_note
from ordcorpus.formats.io.requoting import is_requoted
from ordcorpus.formats.tagged.lines import LineWindow
from ordcorpus.formats.text.markup import unread_markup
from ordcorpus.ingest.config import Importer
from ordcorpus.ingest.readers.registry import Reader, all_readers
from ordcorpus.ingest.readers.running_text import text_batch
from ordcorpus.ingest.readers.stitching import stitched
from ordcorpus.ingest.readers.text_blocks import TextBlock, text_blocks
from ordcorpus.messages import advise
from ordcorpus.model.batch import Batch
from ordcorpus.util.parallel import Mapper


class Mappers(NamedTuple):
    """Who works on a file's blocks of running text, and who on its blocks of lines."""

    texts: Mapper
    lines: Mapper


@dataclass
class TextSource:
    """A file that is being read, with all that a reader needs for it."""

    path: Path
    name: str
    importer: Importer
    notes: list[str]
    """What the import's report says of the file."""
    block_bytes: int
    document_tokens: int
    """A longer document is cut."""
    mappers: Mappers
    on_read: Callable[[int], None] | None = None
    left_out: Counter[str] = field(default_factory=Counter)
    """How many of its records make no document, by the reason."""

    @cached_property
    def text(self) -> TextFile:
        """The file, unpacked and decoded. A binary format opens `path` itself."""
        file = TextFile(self.path, self.importer.encoding, self.on_read, self.importer.language)
        self.notes += encoding_note(file.encoding)
        return file

    def lines(self) -> LineWindow:
        self.note_requoting()
        return LineWindow(self.text, self.block_bytes, self.document_tokens, self.mappers.lines)

    def note_requoting(self) -> None:
        if is_requoted(self.text.start):
            self.notes.append(
                "dropped the quotes that a spreadsheet added; check its numbers and dates"
            )


class BatchReader(Reader):
    """For a format that has its own tokens. The other readers of texts build on it."""

    def batches(self, source: TextSource) -> Iterator[Batch]:
        """The documents of a file of any size. All in one batch have the same language."""
        raise NotImplementedError

    def read_small(self, source: TextSource) -> Sequence[Batch | TextBlock]:
        """Blocks are tokenised together with those of other small files, which is quicker."""
        return list(self.batches(source))

    def reader_for(self, source: TextSource) -> "BatchReader":
        """The reader that suits what the file turns out to hold."""
        return self

    def take_over(self, source: TextSource) -> None:
        """Prepare for a file that was recognised, and whose importer is one of plain text."""


class ColumnReader(BatchReader):
    """For a format with a token on each line, whose tags only its own importer can explain."""

    has_many_documents = True
    has_token_lines = True
    gives_tags = True

    def take_over(self, source: TextSource) -> None:
        raise _refusal(source, self, "its lines are columns, whose tags")


class RunningTextReader(BatchReader):
    """For files that are one document, with nothing but its text."""

    is_presegmented = False
    """Whether spaces divide all its words, so that no tokeniser may divide them further."""

    def batches(self, source: TextSource) -> Iterator[Batch]:
        blocks = self._blocks(source, source.block_bytes)
        batches = source.mappers.texts(text_batch, ([block] for block in blocks))
        return stitched(batches, source.document_tokens, source.notes)

    def read_small(self, source: TextSource) -> Sequence[Batch | TextBlock]:
        return list(self._blocks(source, None))

    def reader_for(self, source: TextSource) -> BatchReader:
        """So that no tags, ruby or licence are counted as words."""
        for reader in all_readers() if source.importer.recognise else ():
            if self.is_presegmented and not reader.has_token_lines:
                continue
            if not reader.recognises(source.text.start):
                continue
            if not isinstance(reader, BatchReader):
                raise _refusal(source, reader, f"this {reader.title}'s markup")
            source.importer = replace(source.importer, format=reader.name)
            reader.take_over(source)
            return reader
        if source.importer.recognise and (cause := unread_markup(source.text.start)):
            raise SourceError(source.path, cause)
        return self

    def _blocks(self, source: TextSource, block_bytes: int | None) -> Iterator[TextBlock]:
        file, importer = source.text, source.importer
        return text_blocks(file, importer, block_bytes, source.notes, self.is_presegmented)


def _refusal(source: TextSource, reader: Reader, no_text: str) -> SourceError:
    advice = advise("use {importer:import}", importer=reader.name)
    return SourceError(source.path, f"{no_text} would be counted as words; " + advice)
