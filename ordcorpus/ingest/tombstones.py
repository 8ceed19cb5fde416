"""The hashes that a removal leaves, so that no import of a folder brings back what it took out."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

from ordcorpus.formats.packing import unpacked
from ordcorpus.ingest.arrivals import PARTNERS, file_name
from ordcorpus.model.sources import StoredSource
from ordcorpus.model.values import composed

_OF_NO_BYTES = hashlib.sha256().hexdigest()


def _digest(*parts: object) -> str:
    return hashlib.sha256("\0".join(map(str, parts)).encode(errors="replace")).hexdigest()


def of_path(path: Path) -> str:
    return _digest("path", composed(str(unpacked(path))))


def of_bytes(sha256: str) -> str:
    return _digest("bytes", sha256)


def of_transcript_name(name: str) -> str:
    """For uploads, which have no path."""
    return _digest("transcript", name.casefold())


def of_speaker_row(speaker: str, documents: str) -> str:
    return _digest("speaker", speaker.casefold(), documents.casefold())


def of_document(source_id: int, name: str, digest: int) -> list[str]:
    """One of a file's many documents is known by its tokens, and by its id if it has one."""
    has_id = name and "#" not in name
    return [_digest("tokens", digest), *([_digest("id", source_id, name)] if has_id else [])]


def of_files(source: StoredSource, extension: str | None = None) -> Iterator[str]:
    """Every path, name and version that a source's files, or those of one kind, have had."""
    yield from (of_path(p) for p in source.imported if extension in (None, p.suffix.lower()))
    yield from map(of_bytes, source.hashes(extension) - {_OF_NO_BYTES})
    for file in source.files:
        if file.extension in PARTNERS and extension in (None, file.extension):
            yield of_transcript_name(file_name(file.path))
