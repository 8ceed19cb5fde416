"""How much a PDF's streams unpack to. PDFium unpacks whatever it meets, and cannot be stopped."""

import re
import zlib
from base64 import a85decode
from binascii import unhexlify
from collections.abc import Iterator
from pathlib import Path

from ordcorpus.errors import SourceError
from ordcorpus.formats.io.archives import ALLOWANCE, GREATEST_RATIO, too_tightly_packed

LARGEST_STREAM = 32 << 20
"""Bytes of one page's drawing, one font or one group of objects."""
LARGEST_TEXT = 8 << 20
"""Those that draw text. PDFium takes over 100 times as much memory for them."""
LARGEST_UNPACKED = 1 << 30

_STREAM = re.compile(rb"stream(?<!endstream)[ \t]*(?:\r\n?|\n)")
_NEVER_UNPACKED = re.compile(rb"/Subtype\s*/Image\b|/Type\s*/EmbeddedFile\b")
_FONT = re.compile(rb"/Length1\b|/Subtype\s*/(?:Type1C|CIDFontType0C|OpenType)\b")
_TEXT = re.compile(rb"BT\b.*?(?:\bET\b|\Z)", re.DOTALL)
_FILTER = re.compile(rb"/(Flate|ASCII85|ASCIIHex)Decode\b")


def refuse_swelling(content: bytes, path: Path) -> None:
    total = 0
    for dictionary, data in _streams(content):
        if _NEVER_UNPACKED.search(dictionary):
            continue
        total += len(plain := _unpacked(data, _FILTER.findall(dictionary)))
        if len(plain) > LARGEST_STREAM:
            cause = f"a page or a font may take {LARGEST_STREAM >> 20} MB at most, unpacked"
            raise SourceError(path, f"{cause}; save the text without its drawings")
        may_be_dense = len(plain) > LARGEST_TEXT and not _FONT.search(dictionary)
        if may_be_dense and sum(map(len, _TEXT.findall(plain))) > LARGEST_TEXT:
            cause = f"the text of one page may take {LARGEST_TEXT >> 20} MB at most, unpacked"
            raise SourceError(path, cause)
        if total > ALLOWANCE + GREATEST_RATIO * len(content):
            raise too_tightly_packed(path)
        if total > LARGEST_UNPACKED:
            cause = f"its pages and fonts may take {LARGEST_UNPACKED >> 30} GB at most, unpacked"
            raise SourceError(path, f"{cause}; split it")


def _streams(content: bytes) -> Iterator[tuple[bytes, bytes]]:
    """Each one's dictionary, and its bytes."""
    end = 0
    while keyword := _STREAM.search(content, end):
        opening = max(content.rfind(b" obj", end, keyword.start()), end)
        if (end := content.find(b"endstream", keyword.end())) < 0:
            end = len(content)
        yield content[opening : keyword.start()], content[keyword.end() : end]


def _unpacked(data: bytes, filters: list[bytes]) -> bytes:
    """Unpacking stops just past the limit. A filter given by reference is nearly always Flate."""
    for name in filters or [b"Flate"]:
        if len(data) > LARGEST_STREAM:
            break
        try:
            if name == b"Flate":
                data = zlib.decompressobj().decompress(data, LARGEST_STREAM + 1)
            elif name == b"ASCII85":
                data = a85decode(data.partition(b"~")[0])
            else:
                data = unhexlify(b"".join(data.partition(b">")[0].split()))
        except (zlib.error, ValueError):
            break
    return data
