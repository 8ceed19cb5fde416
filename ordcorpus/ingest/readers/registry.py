"""The registry of readers. Each module in `by_format` is one, under the module's name.

A reader is loaded when it is first asked for, in whichever process asks. Recognising a file loads
them all, so each imports its own libraries inside its methods.
"""

from functools import cache
from pathlib import Path

from ordcorpus.util.plugins import load_plugin, plugin_names

_PACKAGE = "ordcorpus.ingest.readers.by_format"
RECOGNISED_BYTES = 1 << 16


class Reader:
    """What is known of any format. A reader extends a class in `texts` or in `transcripts`."""

    title: str
    """What messages call one of its files."""
    recognition_order = 0
    """Of two readers that recognise a file, the lower takes it. Weak signs get high numbers."""
    is_tiered = False
    has_many_documents = False
    """Whether a file may hold several, with ids of their own."""
    has_token_lines = False
    """Whether a file has a token on each line. Threads read those, and processes the others."""
    gives_tags = False
    """Whether a file may give its words lemmas or tags, so that a correction may be to those."""
    takes_columns = False
    """Whether the user may name a file's columns."""
    takes_text_column = False
    is_last_resort = False
    """Whether it takes so many files that those in a folder are not offered to it."""

    @property
    def name(self) -> str:
        return type(self).__module__.rpartition(".")[2]

    def recognises(self, start: str) -> bool:
        """Whether a file that starts with this text has the format, whatever its extension."""
        return False

    def is_by_product(self, path: Path) -> bool:
        """Whether a program left this file in a folder, so that it is read only when named."""
        return False


def rough_text(content: bytes) -> str:
    """The start of a file for `recognises`, before its encoding is known."""
    # Without its zero bytes, the ASCII in UTF-16 can be read too.
    head = content[:RECOGNISED_BYTES].replace(b"\0", b"")
    return head.decode(errors="replace").lstrip("\ufeff\ufffd")


def reader_names() -> tuple[str, ...]:
    return plugin_names(_PACKAGE)


@cache
def reader_named(name: str) -> Reader:
    return load_plugin(_PACKAGE, name, "READER")


@cache
def all_readers() -> tuple[Reader, ...]:
    """In the order in which they are asked to recognise a file."""
    readers = map(reader_named, reader_names())
    return tuple(sorted(readers, key=lambda reader: reader.recognition_order))
