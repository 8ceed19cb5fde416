"""The manifest: which files make up the index, and which state of the store they show."""

import json
import os
import shutil
import time
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

from ordcorpus import version
from ordcorpus.index.files import SUFFIX, FileRecord, durably

INDEX_FORMAT = 7
"""Raise this whenever the files' layout changes. Other indexes are then rebuilt."""

FILE_NAME = "manifest.json"
SCRATCH = ".ordcorpus-reading-"
"""How the names of the folders start in which a cluster's workers leave what they have read."""


@dataclass(frozen=True)
class Manifest:
    revision: str
    stamp: str | None
    catalogue: FileRecord
    vocabularies: dict[str, FileRecord]
    segments: dict[str, FileRecord]
    """By the version of the part that each was built from."""
    lexicons: dict[str, FileRecord]
    """By the versions of their segments' parts, with spaces between."""
    erasure: str | None
    """The store's last removal. Vocabularies from before it may hold the removed words."""

    def files(self) -> Iterator[FileRecord]:
        yield self.catalogue
        yield from self.vocabularies.values()
        yield from self.segments.values()
        yield from self.lexicons.values()

    def untouched(self, folder: Path) -> bool:
        return all(record.untouched(folder) for record in self.files())

    def is_published(self, folder: Path) -> bool:
        """Whether it is still the folder's. Its files do not tell: on Windows they outlast it."""
        try:
            with open(f"{folder}{os.sep}{FILE_NAME}", "rb", buffering=0) as file:  # noqa: PTH123
                return file.read(len(self._first_line)) == self._first_line
        except (FileNotFoundError, PermissionError):
            return False

    @cached_property
    def _first_line(self) -> bytes:
        return _heading(_body(self)) + b"\n"


def read_manifest(folder: Path) -> Manifest | None:
    """The manifest, or None if it is missing, damaged or of another format."""
    try:
        heading, _, body = (folder / FILE_NAME).read_bytes().partition(b"\n")
    except (FileNotFoundError, PermissionError):
        return None
    if heading != _heading(body):
        return None
    stored = json.loads(body)

    def records(kind: str) -> dict[str, FileRecord]:
        return {key: FileRecord(*record) for key, record in stored[kind].items()}

    return Manifest(
        stored["revision"],
        stored["stamp"],
        FileRecord(*stored["catalogue"]),
        records("vocabularies"),
        records("segments"),
        records("lexicons"),
        stored["erasure"],
    )


def _body(manifest: Manifest) -> bytes:
    return json.dumps(asdict(manifest)).encode()


def _heading(body: bytes) -> bytes:
    # A migration may change any row, and only opening the store starts it or refuses a newer one.
    formats = {"format": INDEX_FORMAT, "store": version.STORED_FORMAT}
    return json.dumps({**formats, "checksum": zlib.crc32(body)}).encode()


def publish(folder: Path, manifest: Manifest) -> None:
    """Swap the manifest in, and delete the files that it no longer names."""
    body = _body(manifest)
    draft = folder / f"{FILE_NAME}.new"
    with durably(draft) as file:
        file.write(_heading(body) + b"\n" + body)
    # Windows refuses the swap during the moment in which a reader has the old manifest open.
    for _ in range(50):
        with suppress(PermissionError):
            draft.replace(folder / FILE_NAME)
            break
        time.sleep(0.02)
    else:
        draft.replace(folder / FILE_NAME)
    sweep(folder, manifest)


def sweep(folder: Path, manifest: Manifest | None) -> None:
    """With the lock held, delete the files that a manifest does not name."""
    for scratch in folder.glob(SCRATCH + "?" * 8):
        shutil.rmtree(scratch, ignore_errors=True)
    for path in unnamed_files(folder, manifest):
        # Windows also refuses to delete a mapped file. The next publication tries again.
        with suppress(PermissionError):
            path.unlink()


def unnamed_files(folder: Path, manifest: Manifest | None) -> list[Path]:
    named = {record.name for record in manifest.files()} if manifest else set()
    return [path for path in folder.glob("[0-9a-f]" * 32 + SUFFIX) if path.name not in named]
