"""The files that documents came from."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class SourceFile:
    path: Path
    sha256: str
    size: int
    content: bytes | None = None


@dataclass(frozen=True, eq=False)
class StoredSource:
    """A file, or an ELAN file and its TextGrid. It is not `whole` once a document is removed."""

    id: int
    name: str
    importer_id: str
    whole: bool
    files: list[SourceFile]
    documents: dict[str, int]
