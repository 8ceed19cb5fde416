"""What ELAN and Praat files have in common."""

from pathlib import Path

from ordcorpus.errors import SourceError
from ordcorpus.formats.io.compression import file_size, open_file
from ordcorpus.formats.io.decoding import encoding_note, refuse_large
from ordcorpus.formats.speech.eaf import parse_eaf, read_eaf
from ordcorpus.formats.speech.eaf_editing import eaf_bytes
from ordcorpus.formats.speech.findings_tier import (
    leave_out_findings,
    may_have_findings,
    remove_findings,
)
from ordcorpus.formats.speech.textgrid import read_textgrid, read_whole_textgrid, textgrid_encoding
from ordcorpus.formats.speech.textgrid_writing import write_whole_textgrid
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
    The findings tier is always left out.
    """
    if is_eaf(data, path):
        return leave_out_findings(read_eaf(data, path, lenient=as_it_stands))
    encoding = textgrid_encoding(data, path, encoding)
    if notes is not None:
        notes += encoding_note(encoding)
    read = read_whole_textgrid if as_it_stands else read_textgrid
    return leave_out_findings(read(data, path, encoding))


def without_findings(data: bytes, path: Path, encoding: str | None) -> bytes:
    """A file without the findings tier: the very same bytes, if it has none."""
    if not may_have_findings(data):
        return data
    if is_eaf(data, path):
        root = parse_eaf(data, path, keep_comments=True)
        return eaf_bytes(root) if remove_findings(root, path) else data
    whole = read_whole_textgrid(data, path, encoding)
    rest = leave_out_findings(whole)
    return data if len(rest.tiers) == len(whole.tiers) else write_whole_textgrid(rest)


def read_annotation_file(path: Path) -> bytes:
    try:
        refuse_large(path, file_size(path), LARGEST_FILE)
        with open_file(path) as file:
            return file.read()
    except OSError as error:
        raise SourceError(path, f"cannot be read: {error.strerror}") from None
