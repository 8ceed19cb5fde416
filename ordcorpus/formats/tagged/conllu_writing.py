"""The lines of a CoNLL-U file, a column at a time. Each ends in its line break."""

from collections.abc import Mapping, Sequence

import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.formats.tagged.conllu import COMMENT, NO_SPACE

UNIVERSAL_TAGS = (
    *("ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM"),
    *("PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X"),
)
_BREAKS = "\t\n\v\f\r\x85\u2028\u2029"
_AFTER_NO_SPACE = r"(^|\|)([T-Za-z]|S[q-z]|Sp[b-z]|Spaces)"


def cells(*columns: pa.Array) -> pa.Array:
    """Columns with tabs between them, and _ for what is missing."""
    return pc.binary_join_element_wise(*(on_one_line(c).fill_null("_") for c in columns), "\t")


def without_spaces(column: pa.Array) -> pa.Array:
    """Put underscores for spaces. Only FORM, LEMMA and MISC may hold any."""
    return pc.replace_substring(on_one_line(column), " ", "_")


def misc_item(key: str, values: pa.Array) -> pa.Array:
    """Key=value. A bar would start the next item, and UD's own escape for it is \\p."""
    escaped = pc.replace_substring(on_one_line(values), "|", "\\p")
    return pc.binary_join_element_wise(key, escaped, "=")


def misc_of(items: Sequence[pa.Array]) -> pa.Array:
    joined = items[0]
    for item in items[1:]:
        joined = pc.coalesce(pc.binary_join_element_wise(joined, item, "|"), joined, item)
    return joined


def with_no_space(misc: pa.Array) -> pa.Array:
    """Put SpaceAfter=No in its alphabetical place.

    >>> with_no_space(pa.array([None, "Gloss=go", "Gloss=go|Translit=x"])).to_pylist()
    ['SpaceAfter=No', 'Gloss=go|SpaceAfter=No', 'Gloss=go|SpaceAfter=No|Translit=x']
    """
    inside = pc.replace_substring_regex(
        misc, _AFTER_NO_SPACE, rf"\1{NO_SPACE}|\2", max_replacements=1
    )
    last = pc.binary_join_element_wise(misc, NO_SPACE, "|")
    return pc.if_else(pc.equal(inside, misc), last, inside).fill_null(NO_SPACE)


def comments(values: Mapping[str, pa.Array], prefix: str = "") -> list[pa.Array]:
    """For each key, every row's comment lines: none for null, and one for each line of a value."""
    columns = []
    for key, column in values.items():
        start = "# " if key == COMMENT and not prefix else f"# {prefix}{key} = "
        lines = pc.replace_substring(pc.replace_substring(column, "\r", ""), "\n", f"\n{start}")
        columns.append(pc.binary_join_element_wise(start, lines, "\n", "").fill_null(""))
    return columns


def on_one_line(column: pa.Array) -> pa.Array:
    """Put a space for each tab and line break."""
    data = bytes(column.buffers()[2] or b"")
    if not any(character.encode() in data for character in _BREAKS):
        return column
    return pc.replace_substring_regex(column, f"[{_BREAKS}]", " ")
