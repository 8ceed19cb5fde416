"""What editing any format has in common: pieces of a file's text are replaced by others."""

from collections.abc import Callable, Collection, Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from ordcorpus.errors import SourceError
from ordcorpus.formats.io.decoding import decode
from ordcorpus.model.document import Annotation, Document, Tier

Relabel = Callable[[Tier, Annotation], str | None]
"""An annotation's new label, or None if it keeps its own."""

_BYTE_ORDERS = {
    "utf-32": ((b"\xff\xfe\0\0", "utf-32-le"), (b"\0\0\xfe\xff", "utf-32-be")),
    "utf-16": ((b"\xff\xfe", "utf-16-le"), (b"\xfe\xff", "utf-16-be")),
    "utf-8-sig": ((b"", "utf-8"),),
}


class Splice(NamedTuple):
    start: int
    end: int
    text: str


def spliced(text: str, splices: Iterable[Splice], position: int, limit: int) -> str:
    """The text from `position` to `limit`, with these changes."""
    pieces: list[str] = []
    for start, end, new in sorted(splices, key=lambda splice: splice[:2]):
        pieces += text[position:start], new
        position = end
    return "".join([*pieces, text[position:limit]])


class SplicedText:
    """A file's text, with its byte order mark and its line ends."""

    def __init__(self, content: bytes, path: Path, encoding: str) -> None:
        orders = _BYTE_ORDERS.get(encoding, ())
        self.encoding = next((name for mark, name in orders if content.startswith(mark)), encoding)
        self.path = path
        decode(content, encoding, path)
        self.text = content.decode(self.encoding)
        if self.content() != content:
            cause = f"in {encoding}, it cannot be written back byte for byte; save it as UTF-8"
            raise SourceError(path, cause)

    def content(self) -> bytes:
        try:
            return self.text.encode(self.encoding)
        except UnicodeEncodeError as error:
            sign = error.object[error.start]
            cause = f'its encoding, {self.encoding}, has no "{sign}"; save it as UTF-8'
            raise SourceError(self.path, cause) from None

    def splice(self, splices: Iterable[Splice]) -> None:
        self.text = spliced(self.text, splices, 0, len(self.text))


class EditedFile:
    """What `edit` does to a file of any format. Each step sees what the earlier ones did."""

    path: Path
    counts_copies = True
    """Whether an import may take a copied tier for speech."""

    def content(self) -> bytes:
        raise NotImplementedError

    def document(self) -> Document:
        raise NotImplementedError

    def relabel(self, new_label: Relabel) -> None:
        raise NotImplementedError

    def rename(self, names: Mapping[str, str]) -> None:
        raise NotImplementedError

    def copy(self, name: str, new_name: str) -> None:
        """The copy stands after the tier, and has the same parent."""
        raise NotImplementedError

    def drop(self, names: Collection[str]) -> None:
        raise NotImplementedError
