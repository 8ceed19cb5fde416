"""Documents that are zip files inside: DOCX and EPUB."""

import io
import lzma
import posixpath
import zipfile
import zlib
from pathlib import Path
from urllib.parse import unquote

from ordcorpus.errors import SourceError
from ordcorpus.formats.io.archives import GREATEST_RATIO, swells
from ordcorpus.formats.io.xml_documents import LARGEST_XML, refuse_dense
from ordcorpus.formats.io.xml_files import Element, parse_xml
from ordcorpus.model.values import composed

# RuntimeError is zipfile's for a password, and for a method that it lacks.
DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    lzma.LZMAError,
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
)


class Package:
    """Its parts are found whatever their letter case, as on Windows."""

    def __init__(self, content: bytes, path: Path, kind: str) -> None:
        self.path, self._kind, self._unpacked = path, kind, 0
        try:
            self._archive = zipfile.ZipFile(io.BytesIO(content))
        except DAMAGE as error:
            raise self.damaged(str(error)) from None
        if swells(self._archive, len(content)):
            raise SourceError(path, f"it unpacks to over {GREATEST_RATIO} times its size")
        self._parts = {part_key(info.filename): info for info in self._archive.infolist()}

    def __contains__(self, name: str) -> bool:
        return part_key(name) in self._parts

    def read(self, name: str) -> bytes:
        if (info := self._parts.get(part_key(name))) is None:
            raise self.damaged(f'it lacks "{name}"')
        self._unpacked += info.file_size
        if self._unpacked > LARGEST_XML:
            cause = f"its text and markup may take {LARGEST_XML >> 20} MB at most, unpacked"
            raise SourceError(self.path, cause)
        try:
            with self._archive.open(info) as part:
                markup = part.read(info.file_size + 1)
        except DAMAGE as error:
            raise self.damaged(f"{name}: {error}") from None
        refuse_dense(markup, self.path)
        return markup

    def xml(self, name: str) -> Element:
        data = self.read(name)
        try:
            return parse_xml(data.lstrip(b" \t\r\n"), self.path)
        except SourceError as error:
            raise self.in_part(name, error) from None

    def damaged(self, cause: str) -> SourceError:
        return SourceError(self.path, f"it is cut off, damaged, or no {self._kind} ({cause})")

    def in_part(self, name: str, error: SourceError) -> SourceError:
        return SourceError(self.path, f"in its part {name}, " + error.reason)


def part_key(name: str) -> str:
    return composed(name).replace("\\", "/").lower()


def linked_part(link: str, origin: str = "") -> str:
    """The part that a link in another part leads to.

    >>> linked_part("../Text/a%20b.xhtml#top", "OEBPS/meta/book.opf")
    'OEBPS/Text/a b.xhtml'
    """
    target = unquote(link.partition("#")[0])
    return posixpath.normpath(posixpath.join("/", posixpath.dirname(origin), target)).lstrip("/")
