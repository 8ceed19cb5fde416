"""The lines of a vertical file, a column at a time. Each ends in its line break."""

import re
from collections.abc import Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.formats.tagged.vertical import COLUMNS_COMMENT

GLUE = "g"

_IN_TOKENS = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\t": "&#9;", "\n": "&#10;", "\r": "&#13;"}
_IN_TAGS = _IN_TOKENS | {'"': "&quot;"}


def header(columns: Sequence[str]) -> str:
    return COLUMNS_COMMENT.format(" ".join(columns)) + "\n"


def token_lines(columns: Sequence[pa.Array]) -> pa.Array:
    cells = (_escaped(column, _IN_TOKENS).fill_null("") for column in columns)
    return pc.binary_join_element_wise(pc.binary_join_element_wise(*cells, "\t"), "\n", "")


def attribute_name(name: str) -> str:
    """
    >>> attribute_name("text[en] 2")
    'text_en_2'
    """
    return re.sub(r"[^\w.:-]+", "_", name)


def opening_tags(name: str, attributes: Mapping[str, pa.Array], size: int) -> pa.Array:
    """`size` tags, each with the attributes that are not null in its row."""
    pairs = (
        pc.binary_join_element_wise(
            f' {attribute_name(key)}="', _escaped(values, _IN_TAGS), '"', ""
        ).fill_null("")
        for key, values in attributes.items()
    )
    return pc.binary_join_element_wise(pa.repeat(f"<{name}", size), *pairs, ">\n", "")


def _escaped(column: pa.Array, entities: Mapping[str, str]) -> pa.Array:
    data = bytes(column.buffers()[2] or b"")
    for character, entity in entities.items():
        if ord(character) in data:
            column = pc.replace_substring(column, character, entity)
    return column
