"""The files that documents came from."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import pyarrow as pa


@dataclass(frozen=True)
class SourceFile:
    path: Path
    """Where it lies. A file that was only ever uploaded has just its name."""
    sha256: str
    size: int
    packed: bytes | None = None
    """A transcript's bytes, compressed with Zstandard, if they are at hand."""

    @classmethod
    def holding(cls, path: Path, content: bytes) -> "SourceFile":
        packed = pa.compress(content, "zstd", asbytes=True)
        return cls(path, hashlib.sha256(content).hexdigest(), len(content), packed)

    @property
    def content(self) -> bytes:
        return pa.decompress(self.packed, self.size, "zstd", asbytes=True)

    @property
    def extension(self) -> str:
        return self.path.suffix.lower()


def home_of(path: Path) -> Path | None:
    """The folder of a stored file, unless it was only ever uploaded."""
    return path.parent if len(path.parts) > 1 else None


class LastImport(NamedTuple):
    """What a path on disk held when it was last imported. Both are None if that is not known."""

    sha256: str | None
    base: str | None
    """The hash under which that is stored, which differs if it had a findings tier."""


class EarlierFile(NamedTuple):
    """A transcript's file that is no longer current, or that was merged into the current one."""

    extension: str
    sha256: str
    size: int
    base: str | None
    """The file that it is stored as a delta of."""


class StoredDocument(NamedTuple):
    id: int
    """Changes whenever the document is read anew."""
    permanent_id: int
    words: int


@dataclass(frozen=True, eq=False)
class StoredSource:
    """A file, or an ELAN file and its TextGrid. It is not `whole` if it lacks a document."""

    id: int
    name: str
    importer_id: str
    whole: bool
    options: str | None
    files: list[SourceFile]
    documents: dict[str, StoredDocument]
    imported: dict[Path, LastImport]
    """Its files on disk, and their copies."""
    earlier: list[EarlierFile]
    """The oldest first."""

    def hashes(self, extension: str | None = None) -> set[str]:
        """The hashes that its files, or those of one kind, are known to have had."""
        known = [
            *((file.extension, file.sha256) for file in self.files),
            *((file.extension, file.sha256) for file in self.earlier),
            *((path.suffix.lower(), last.sha256) for path, last in self.imported.items()),
        ]
        return {sha256 for kind, sha256 in known if sha256 and extension in (None, kind)}
