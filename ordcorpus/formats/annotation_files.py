"""What ELAN and Praat files have in common."""

from pathlib import Path

from ordcorpus.errors import SourceError
from ordcorpus.formats.decoding import encoding_note, refuse_large
from ordcorpus.formats.eaf import read_eaf
from ordcorpus.formats.packing import file_size, open_file
from ordcorpus.formats.textgrid import read_textgrid, read_whole_textgrid, textgrid_encoding
from ordcorpus.model.document import Document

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


def read_annotations(
    data: bytes,
    path: Path,
    encoding: str | None = None,
    *,
    as_it_stands: bool = False,
    notes: list[str] | None = None,
) -> Document:
    """Read an ELAN or a Praat file. `encoding` is for Praat's, since XML names its own.

    As it stands, a file keeps its faults, its unlabelled intervals and its labels as typed.
    """
    if is_eaf(data, path):
        return read_eaf(data, path, lenient=as_it_stands)
    encoding = encoding or textgrid_encoding(data, path)
    if notes is not None:
        notes += encoding_note(encoding)
    return (read_whole_textgrid if as_it_stands else read_textgrid)(data, path, encoding)


def read_annotation_file(path: Path) -> bytes:
    try:
        refuse_large(path, file_size(path), LARGEST_FILE)
        with open_file(path) as file:
            return file.read()
    except OSError as error:
        raise SourceError(path, f"cannot be read: {error.strerror}") from None
