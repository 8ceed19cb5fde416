"""The stored transcripts, read one document at a time."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from ordcorpus.errors import UsageError
from ordcorpus.formats.speech.recordings import (
    UNRESTRICTED,
    MediaFolders,
    Recording,
    find_recording,
)
from ordcorpus.index.index import Index
from ordcorpus.ingest.config import Importer
from ordcorpus.ingest.importer_files import stored_importer
from ordcorpus.ingest.readers.timed_tables import TableTranscript
from ordcorpus.ingest.readers.transcripts import TranscriptFile, joined
from ordcorpus.ingest.speech.indexed_rows import IndexedRows
from ordcorpus.model.document import Document, Media
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.store import listings
from ordcorpus.store.connect import read_revision, transaction
from ordcorpus.store.database import Database
from ordcorpus.store.listings import transcript_sources


@dataclass(frozen=True)
class StoredTranscript:
    """A document's files with their bytes. Of a pair, the leading half comes first."""

    name: str
    files: list[TranscriptFile]

    def read(self) -> Document:
        """All the tiers of its files."""
        return joined([file.document() for file in self.files])


class Archive:
    def __init__(self, database: Database, index: Index | None = None) -> None:
        """The tiers of a table's rows can only be had with the index."""
        self._index = index
        self.database, self.revision = database, read_revision(database)
        self.sources = listings.stored_sources(database)
        self.source_of = {name: source for source in self.sources for name in source.documents}
        kept = transcript_sources(database)
        self.transcripts = {name for name, source in self.source_of.items() if source.id in kept}
        """The names of the documents that came from transcripts."""
        self.importers = {
            identifier: stored_importer(definition)
            for identifier, definition in listings.importer_definitions(database).items()
        }

    @cached_property
    def recording_places(self) -> dict[str, tuple[Path, list[Media]]]:
        """Those of the transcripts, and of the documents that a table's rows with times made."""
        return listings.recording_places(self.database, self.sources)

    @cached_property
    def _tables(self) -> IndexedRows | None:
        names = self.recording_places.keys() - self.transcripts
        return IndexedRows(self._index, names) if self._index and names else None

    def has_tiers(self, name: str) -> bool:
        return name in self.transcripts or (self._tables is not None and name in self._tables)

    def transcript(self, name: str) -> StoredTranscript:
        source = self.source_of[name]
        if name not in self.transcripts and self._tables:
            rows = replace(self._tables.document(name), media=self.recording_places[name][1])
            return StoredTranscript(name, [TableTranscript.of(source.files[0].path, name, rows)])
        files = listings.files_of(self.database, source)
        files.sort(key=lambda file: file.extension)
        encoding = self.importer_of(name).encoding
        return StoredTranscript(name, [TranscriptFile(f.content, f.path, encoding) for f in files])

    def importer_of(self, name: str) -> Importer:
        return self.importers[self.source_of[name].importer_id]

    def in_speaker_folders(self) -> dict[str, Path]:
        """The transcripts whose importer takes a folder's name for a speaker's, and their paths."""
        return {
            name: source.files[0].path
            for name, source in self.source_of.items()
            if name in self.transcripts and self.importer_of(name).tiers.speaker_from_folder
        }


class Recordings:
    """Finds each transcript's recording, also in a folder of `media`."""

    def __init__(self, archive: Archive, media: Path | None) -> None:
        paths = (path for path, _ in archive.recording_places.values())
        self._archive, self._folders = archive, MediaFolders(media, paths)

    def of(self, document: str) -> Recording:
        path, links = self._archive.recording_places[document]
        if document in self._archive.transcripts:
            # A recogniser's file names its recording by its own name, which may have changed.
            files = self._archive.transcript(document).files
            links = [link for file in files for link in file.reader.media(file)]
        return find_recording(path, links, self._folders.of(path), access=UNRESTRICTED)


@contextmanager
def archive_of(subcorpus: Subcorpus, *, whole_files: bool = False) -> Iterator[Archive]:
    """The store as the subcorpus saw it: old hits must not be laid over a corrected file.

    Whole files are right at any revision, so they are given as they are by now.
    """
    with transaction(subcorpus.location) as database:
        archive = Archive(database, subcorpus.index)
        if not whole_files and archive.revision != subcorpus.index.manifest.revision:
            raise UsageError("the corpus has changed since the search; search and export again")
        yield archive
