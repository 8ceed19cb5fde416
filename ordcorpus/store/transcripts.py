"""One transcript's versions, as files."""

from collections.abc import Iterable
from numbers import Integral

from ordcorpus.errors import UsageError, suggestion
from ordcorpus.model.sources import SourceFile, StoredSource
from ordcorpus.model.values import composed
from ordcorpus.store import history, listings
from ordcorpus.store.database import Database

_SUFFIXES = {".textgrid": ".TextGrid"}


def source_named(stored: Iterable[StoredSource], document: str) -> StoredSource:
    holders = {name: source for source in stored for name in source.documents}
    if (source := holders.get(composed(document))) is None:
        raise UsageError(f'there is no document "{document}". {suggestion(document, holders)}')
    return source


class TranscriptHistory:
    def __init__(self, database: Database, stored: Iterable[StoredSource], document: str) -> None:
        self.source = source_named(stored, document)
        self._versions = history.files_by_version(database, self.source)
        self.current = listings.files_of(database, self.source)
        if not all(file.packed for file in self.current):
            raise UsageError(
                f'"{document}" is a text, and only the earlier versions of transcripts are kept'
            )
        self._contents = history.Contents(database, self.source, self.current)
        [self.last] = history.last_versions(database, [self.source.id]).values()

    def files(self, version: int) -> list[SourceFile]:
        """A version's files with their bytes, under their present paths, the ELAN file first."""
        if (
            isinstance(version, bool)
            or not isinstance(version, Integral)
            or not 0 < version <= self.last
        ):
            known = "only version 1" if self.last == 1 else f"the versions 1 to {self.last}"
            raise UsageError(f'"{self.source.name}" has {known}, and no version {version}')
        paths, files = {file.extension: file.path for file in self.current}, []
        for sha256 in self._versions.get(version, ()):
            extension = self._contents.extension(sha256)
            beside = self.current[0].path.with_suffix(_SUFFIXES.get(extension, extension))
            files.append(
                SourceFile.holding(paths.get(extension, beside), self._contents.of(sha256))
            )
        return sorted(files, key=lambda file: file.extension)
