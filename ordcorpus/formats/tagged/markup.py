"""The regions that a file marks around its tokens, and XML's way of writing their attributes."""

import re
from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.util.arrays import NO_INTS, Ints, strings

# A quote ends a value only before the next attribute, as titles often hold quotes unescaped.
_ATTRIBUTE = re.compile(
    r"""\s*([^\s=]+)\s*=\s*(?:"(.*?)"(?=\s+[^\s=]+\s*=|\s*$)|'([^']*)'|([^\s"']\S*))"""
)
_ENTITY = re.compile(r"&(?:(lt|gt|amp|quot|apos)|#(\d{1,7})|#[xX]([0-9a-fA-F]{1,6}));")
_NAMED = {"lt": "<", "gt": ">", "amp": "&", "quot": '"', "apos": "'"}


@dataclass(frozen=True)
class MarkedRegions:
    """The regions of one name, as token positions, in order of opening."""

    starts: Ints
    ends: Ints
    tags: Ints
    """Each region's row in `Markup.attributes`."""


NO_REGIONS = MarkedRegions(NO_INTS, NO_INTS, NO_INTS)


@dataclass(frozen=True)
class Markup:
    """All that stands between the tokens of a stretch of whole documents."""

    regions: dict[str, MarkedRegions]
    attributes: list[dict[str, str]]
    document_tag: str | None
    cut_inside_document: bool
    """Whether the last document was too large, and goes on in the next stretch."""
    blank_lines: Ints
    """The tokens that follow an empty line."""


def parse_attributes(text: str) -> tuple[dict[str, str], str]:
    """A tag's attributes, and whatever could not be read as one.

    >>> parse_attributes(' title="R&amp;D" id=7 oops')
    ({'title': 'R&D', 'id': '7'}, 'oops')
    """
    attributes, position = {}, 0
    while match := _ATTRIBUTE.match(text, position):
        attributes[match[1]] = _unescape(match[2] or match[3] or match[4] or "")
        position = match.end()
    return attributes, text[position:].strip()


def unescaped(column: pa.Array) -> pa.Array:
    """Replace XML's entities by their characters. Any other & stays as it is."""
    escaped = pc.match_substring(column, "&")
    if not escaped.true_count:
        return column
    plain = strings([_unescape(value) for value in column.filter(escaped).to_pylist()])
    return pc.replace_with_mask(column, escaped, plain)


def _unescape(text: str) -> str:
    return _ENTITY.sub(_character, text) if "&" in text else text


def _character(entity: re.Match[str]) -> str:
    if entity[1]:
        return _NAMED[entity[1]]
    code = int(entity[2]) if entity[2] else int(entity[3], 16)
    return chr(code) if 0 < code < 0xD800 or 0xDFFF < code <= 0x10FFFF else entity[0]
