"""The bytes of a file that may lie in a zip archive, or be packed by gzip, xz or bzip2."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any
from zipfile import BadZipFile

from ordcorpus.errors import SourceError
from ordcorpus.formats.io.archives import ALLOWANCE, GREATEST_RATIO, member_at, too_tightly_packed

_UNPACKERS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".xz": lzma.open,
    ".bz2": bz2.open,
}
_DAMAGE = (EOFError, OSError, lzma.LZMAError, zlib.error, BadZipFile)


def is_packed(path: Path) -> bool:
    return path.suffix.lower() in _UNPACKERS


def unpacked(path: Path) -> Path:
    """The name that a file had before it was packed.

    >>> unpacked(Path("train.conllu.gz")).name, unpacked(Path("a.txt")).name
    ('train.conllu', 'a.txt')
    """
    return path.with_suffix("") if is_packed(path) else path


def file_size(path: Path) -> int:
    """A file's size on disk, or a member's once it is out of its archive."""
    member = member_at(path)
    return member.info.file_size if member else path.stat().st_size


def size_on_disk(path: Path) -> int | None:
    """A file's size, or None if there is no such file, in a folder or in an archive."""
    try:
        return file_size(path)
    except (SourceError, OSError, ValueError):
        return None


@contextmanager
def open_file(path: Path) -> Iterator[IO[bytes]]:
    """A file, or a member of an archive, as it is."""
    if (member := member_at(path)) is None:
        with path.open("rb") as file:
            yield file
        return
    try:
        with member.open(path) as file:
            yield file
    except _DAMAGE as error:
        raise SourceError(path, f"it is damaged in its archive ({error})") from None


class Content:
    """What a file holds, unpacked. `on_read` hears of the file's own bytes as they pass."""

    def __init__(
        self, path: Path, file: IO[bytes], stream: IO[bytes], on_read: Callable[[int], None] | None
    ) -> None:
        self._path, self._file, self._stream, self._on_read = path, file, stream, on_read
        self._given = self._taken = 0
        # Packing twice over earns no higher limit.
        member = member_at(path) if stream is not file else None
        self._share = member.info.compress_size / max(member.info.file_size, 1) if member else 1

    def read(self, size: int) -> bytes:
        try:
            data = self._stream.read(size)
        except _DAMAGE as error:
            if self._stream is self._file:
                raise
            cause = f"it is cut off, damaged, or no {self._path.suffix} file ({error})"
            raise SourceError(self._path, cause) from None
        self._given += len(data)
        taken = self._file.tell()
        if self._given > ALLOWANCE + GREATEST_RATIO * self._share * taken:
            raise too_tightly_packed(self._path)
        if self._on_read:
            self._on_read(taken - self._taken)
        self._taken = taken
        return data

    def tell(self) -> int:
        return self._given


@contextmanager
def open_content(path: Path, on_read: Callable[[int], None] | None = None) -> Iterator[Content]:
    with ExitStack() as stack:
        file = stream = stack.enter_context(open_file(path))
        if is_packed(path):
            stream = stack.enter_context(_UNPACKERS[path.suffix.lower()](file))
        yield Content(path, file, stream, on_read)
