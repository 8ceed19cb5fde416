"""What ELAN and Praat files have in common."""

from pathlib import Path

from ordcorpus.errors import SourceError
from ordcorpus.formats.packing import file_size, open_file

LARGEST_FILE = 200 << 20
ESTIMATED = "(estimated times)"
"""In the name of an exported Praat tier whose times were spread evenly."""
POINTS = "Praat points"
"""The ELAN type of an exported point tier."""


def is_eaf(data: bytes, path: Path) -> bool:
    """Whether to read a file as ELAN's, and not as Praat's."""
    return path.suffix.lower() == ".eaf" or data[:1000].lstrip(b"\xef\xbb\xbf \r\n").startswith(
        b"<"
    )


def read_annotation_file(path: Path) -> bytes:
    try:
        if file_size(path) > LARGEST_FILE:
            raise SourceError(path, f"an annotation file may take {LARGEST_FILE >> 20} MB at most")
        with open_file(path) as file:
            return file.read()
    except OSError as error:
        raise SourceError(path, f"cannot be read: {error.strerror}") from None
