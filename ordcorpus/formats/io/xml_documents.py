"""XML that people edit: saved again in another encoding, and with a DTD that is not at hand."""

import re
from html.entities import html5
from pathlib import Path

from ordcorpus.errors import SourceError
from ordcorpus.formats.io.xml_files import Element, parse_xml

LARGEST_XML = 100 << 20
MOST_NODES = 4_000_000
"""Tags and attributes. Each takes some 300 bytes of memory in a tree."""

_ROOT = re.compile(
    r"(?:\s++|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+(?:\[.*?\]\s*+)?>)*+<(?:[\w.-]++:)?([\w.-]+)",
    re.DOTALL,
)
_XML_DECLARATION = re.compile(r"(\s*)<\?xml\s[^>]*>")
_DEFINITION = re.compile(r"""<!ENTITY\s+([\w.-]+)\s+["']""")
_PARAMETER_ENTITY = re.compile(r"%[\w.-]+;")
_ENTITY = re.compile(r"<!\[CDATA\[.*?(?:\]\]>|\Z)|&(?!(?:amp|lt|gt);)([\w.-]+);", re.DOTALL)


def root_name(start: str) -> str | None:
    """The name of the first element, without its prefix.

    >>> root_name('<?xml version="1.0"?><!-- <a> --><tei:TEI>'), root_name("On <TEI>")
    ('TEI', None)
    """
    match = _ROOT.match(start)
    return match[1] if match else None


def parse_document(text: str, path: Path, *, header_end: str = "") -> Element:
    """Parse decoded text. Named characters such as &mdash; need no DTD, and none is fetched.

    Any other entity that the file does not define is an error, but is dropped before `header_end`.
    """
    if declaration := _XML_DECLARATION.match(text):
        text = declaration[1] + text[declaration.end() :]
    root = _ROOT.match(text)
    prologue, rest = (text[: root.end()], text[root.end() :]) if root else ("", text)
    defined = set(_DEFINITION.findall(prologue))
    header_size = rest.find(header_end)

    def character(entity: re.Match[str]) -> str:
        if entity[1] is None or entity[1] in defined:
            return entity[0]
        if letters := html5.get(f"{entity[1]};"):
            return "".join(f"&#{ord(letter)};" for letter in letters)
        return "" if entity.start() < header_size else entity[0]

    if "&" in rest:
        rest = _ENTITY.sub(character, rest)
    data = (_PARAMETER_ENTITY.sub("", prologue) + rest).encode()
    refuse_dense(data, path)
    return parse_xml(data, path)


def refuse_dense(markup: bytes, path: Path) -> None:
    if len(markup) > MOST_NODES and sum(map(markup.count, (b"<", b'="', b"='"))) > MOST_NODES:
        raise SourceError(path, f"it may have {MOST_NODES:,} tags and attributes at most; split it")
