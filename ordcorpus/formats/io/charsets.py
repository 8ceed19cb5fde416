"""The encoding that a page, an XML file or a server declares."""

import codecs
import re

_DECLARATION = re.compile(
    rb"""<(?:\?xml[^<>]*?\sencoding|meta\s[^<>]*?charset)\s*=\s*["']?\s*([\w.:-]+)""", re.I
)
_DECLARING_BYTES = 4096
# Browsers read these labels as their supersets, so that is what pages mean by them.
_SUPERSETS = {
    "ascii": "cp1252",
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "tis-620": "cp874",
    "shift_jis": "cp932",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "euc_kr": "cp949",
    "big5": "big5hkscs",
}
_ASCII = bytes(range(32, 127)).replace(b"\\", b"") + b"\\u0041"
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]+")
_MOST_ACCENTS_IN_A_ROW = 2


def declared_encoding(data: bytes, served_as: str | None = None) -> str | None:
    """The legacy encoding that the server or else the markup names, if the bytes bear it out.

    >>> declared_encoding(b'<meta charset="latin2">Plze\\xf2'), declared_encoding(b"Plze\\xf2")
    ('iso8859-2', None)
    """
    start = data[:_DECLARING_BYTES]
    own = _DECLARATION.search(start) if start.lstrip().startswith(b"<") else None
    encodings = [e for label in (served_as, own and own[1].decode()) if (e := _codec(label or ""))]
    # Servers and templates say Latin-1 of any page, so another name tells more.
    encodings.sort(key=lambda encoding: encoding == "cp1252")
    return next((encoding for encoding in encodings if _fits(data, encoding)), None)


def _codec(label: str) -> str | None:
    """None for a label that is unknown, or that could not have been read in its own encoding."""
    try:
        name = codecs.lookup(label.lower().removeprefix("x-")).name
        extends_ascii = _ASCII.decode(name) == _ASCII.decode()
    except (LookupError, ValueError):
        return None
    return _SUPERSETS.get(name, name) if extends_ascii and not name.startswith("utf") else None


def _fits(data: bytes, encoding: str) -> bool:
    try:
        codecs.getincrementaldecoder(encoding)().decode(data)
    except UnicodeError:
        return False
    if encoding != "cp1252":
        return True
    # Whole words beyond ASCII are in another script.
    runs = list(map(len, _BEYOND_ASCII.findall(data)))
    return sum(runs) <= _MOST_ACCENTS_IN_A_ROW * len(runs)
