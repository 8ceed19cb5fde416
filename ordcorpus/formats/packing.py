"""Files that gzip, xz or bzip2 has packed."""

import bz2
import gzip
import lzma
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path
from typing import Any

from ordcorpus.errors import SourceError

_UNPACKERS: dict[str, Callable[..., Any]] = {
    ".gz": gzip.open,
    ".xz": lzma.open,
    ".bz2": bz2.open,
}


def is_packed(path: Path) -> bool:
    return path.suffix.lower() in _UNPACKERS


def unpacked(path: Path) -> Path:
    """The name that a file had before it was packed.

    >>> unpacked(Path("train.conllu.gz")).name, unpacked(Path("a.txt")).name
    ('train.conllu', 'a.txt')
    """
    return path.with_suffix("") if is_packed(path) else path


@contextmanager
def open_content(path: Path) -> Iterator[tuple[BufferedIOBase, Callable[[], int]]]:
    """A file's content as a stream, and a way to ask how many bytes on disk are behind us."""
    with path.open("rb") as file:
        if not is_packed(path):
            yield file, file.tell
            return
        try:
            with _UNPACKERS[path.suffix.lower()](file) as content:
                yield content, file.tell
        except (EOFError, OSError, lzma.LZMAError, zlib.error) as error:
            cause = f"it is cut off, damaged, or no {path.suffix} file ({error})"
            raise SourceError(path, cause) from None
