"""The files that documents came from."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import pyarrow as pa


@dataclass(frozen=True)
class SourceFile:
    path: Path
    sha256: str
    size: int
    packed: bytes | None = None
    """An ELAN or Praat file's bytes, compressed with Zstandard, if they are at hand."""

    @classmethod
    def holding(cls, path: Path, content: bytes) -> "SourceFile":
        packed = pa.compress(content, "zstd", asbytes=True)
        return cls(path, hashlib.sha256(content).hexdigest(), len(content), packed)

    @cached_property
    def content(self) -> bytes:
        return pa.decompress(self.packed, self.size, "zstd", asbytes=True)


@dataclass(frozen=True, eq=False)
class StoredSource:
    """A file, or an ELAN file and its TextGrid. It is not `whole` once a document is removed."""

    id: int
    name: str
    importer_id: str
    whole: bool
    files: list[SourceFile]
    documents: dict[str, int]
