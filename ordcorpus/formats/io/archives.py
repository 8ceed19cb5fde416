"""Zip archives. A member has a path as if its archive were a folder, and is never extracted."""

import io
import zipfile
from functools import lru_cache
from pathlib import Path
from typing import IO, NamedTuple

from ordcorpus.errors import SourceError

GREATEST_RATIO = 250
"""Beyond `ALLOWANCE`, content may be this many times the size that it was packed to."""
ALLOWANCE = 32 << 20
MOST_MEMBERS = 1_000_000

_UTF8_NAME, _ENCRYPTED = 0x800, 0x1
# What Windows names the members in, in Russia, Japan and the West.
_NAME_ENCODINGS = ["ascii", "utf-8", "cp866", "cp1251", "cp932", "cp850", "cp437"]


class Member(NamedTuple):
    archive: zipfile.ZipFile
    info: zipfile.ZipInfo

    def open(self, path: Path) -> IO[bytes]:
        if self.info.flag_bits & _ENCRYPTED:
            raise SourceError(path, "it has a password; unpack the archive first")
        try:
            return self.archive.open(self.info)
        except NotImplementedError:
            cause = "it is packed by a method that only its own program reads; unpack it first"
            raise SourceError(path, cause) from None


def is_archive(path: Path) -> bool:
    return path.suffix.lower() == ".zip"


def members(archive: Path) -> dict[Path, Member]:
    status = archive.stat()
    return _members(archive, status.st_size, status.st_mtime_ns)


def member_at(path: Path) -> Member | None:
    """The member that a path names, or None if it leads through no archive."""
    if ".zip" not in str(path).lower():
        return None
    archive = next((p for p in path.parents if is_archive(p) and p.is_file()), None)
    if archive and path not in members(archive):
        raise SourceError(path, f"{archive.name} has no such file")
    return members(archive)[path] if archive else None


# Reading the list anew for each member would take time in the square of their number.
@lru_cache(4)
def _members(path: Path, size: int, _modified: int) -> dict[Path, Member]:
    try:
        archive = zipfile.ZipFile(_Unheld(path, size))
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise SourceError(path, f"it is cut off, damaged, or no .zip file ({error})") from None
    files = [info for info in archive.infolist() if not info.orig_filename.endswith(("/", "\\"))]
    if len(files) > MOST_MEMBERS:
        raise SourceError(path, f"an archive may hold {MOST_MEMBERS:,} files at most")
    if swells(archive, size):
        raise too_tightly_packed(path)
    by_path = {}
    for info, name in zip(files, _names(files), strict=True):
        parts = [part for part in name.replace("\\", "/").split("/") if part.strip(".")]
        # With a colon, Windows would take a part for a drive.
        inner = path.joinpath(*(part.replace(":", "_") for part in parts or ["_"]))
        if inner in by_path:
            raise SourceError(path, f'two of its files are named "{name}"; unpack it first')
        by_path[inner] = Member(archive, info)
    return by_path


def swells(archive: zipfile.ZipFile, size: int) -> bool:
    """Whether an archive of this size unpacks to more than is allowed."""
    return sum(info.file_size for info in archive.infolist()) > ALLOWANCE + GREATEST_RATIO * size


def too_tightly_packed(path: Path) -> SourceError:
    cause = f"it unpacks to over {GREATEST_RATIO} times its size; if that is right, unpack it first"
    return SourceError(path, cause)


def _names(files: list[zipfile.ZipInfo]) -> list[str]:
    """Names that are not marked as Unicode are judged together, since each is too short."""
    unmarked = {
        info: info.orig_filename.encode("cp437")
        for info in files
        if not info.flag_bits & _UTF8_NAME and not info.orig_filename.isascii()
    }
    encoding = "cp437"
    if unmarked:
        import chardet

        sample = b"\n".join(unmarked.values())
        guess = chardet.detect(
            sample,
            compat_names=False,
            prefer_superset=False,
            include_encodings=_NAME_ENCODINGS,
            no_match_encoding=encoding,
        )
        encoding = guess["encoding"] or encoding
    return [
        unmarked[info].decode(encoding, "replace") if info in unmarked else info.filename
        for info in files
    ]


class _Unheld(io.RawIOBase):
    """A file that is open only while it is read, so that Windows lets it be moved or deleted."""

    def __init__(self, path: Path, size: int) -> None:
        self._path, self._size, self._position = path, size, 0

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        self._position = max(0, offset + (0, self._position, self._size)[whence])
        return self._position

    def read(self, size: int = -1) -> bytes:
        with self._path.open("rb") as file:
            file.seek(self._position)
            data = file.read(min(size, self._size))
        self._position += len(data)
        return data
