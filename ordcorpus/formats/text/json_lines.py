"""JSON Lines: an object on each line, with a document's text and its metadata."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from ordcorpus.errors import SourceError, listing
from ordcorpus.formats.io.decoding import TextFile, end_of_last, unix_lines
from ordcorpus.formats.text.markup import without_html
from ordcorpus.formats.text.records import Record, standard_moment
from ordcorpus.messages import advise
from ordcorpus.model.values import field_name

MOST_FIELDS = 200

_BLOCK_BYTES = 4 << 20
_WITH_EXPONENT = re.compile(r"[-\d.]+[eE][-+]?\d\d?")


def _without_exponent(number: str) -> str:
    return f"{Decimal(number):f}" if _WITH_EXPONENT.fullmatch(number) else number


# Other numbers keep their spelling, so that long ids lose no digits.
_decode = json.JSONDecoder(
    parse_int=str, parse_float=_without_exponent, parse_constant=lambda _: None, strict=False
).decode
_WRAPPERS = ("meta", "metadata")
_UNWRITABLE_ESCAPE = re.compile(r"\\u(?:0000|[dD][89a-fA-F])")
_UNWRITABLE = re.compile("[\0\ud800-\udfff]")


@dataclass(frozen=True)
class JsonKeys:
    """Which keys or columns hold what. Of each list, the first that a record has is taken."""

    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012

    text: tuple[str, ...] = ()
    name: tuple[str, ...] = ()
    fields: tuple[str, ...] = ()
    """None listed means all the others."""
    speaker: tuple[str, ...] = ()
    start: tuple[str, ...] = ()
    end: tuple[str, ...] = ()
    recording: tuple[str, ...] = ()


def is_json_lines(start: str) -> bool:
    if not re.match(r'\s*\{\s*"', start):
        return False
    line, line_break, _ = start.lstrip().partition("\n")
    try:
        return bool(_decode(line))
    except (ValueError, RecursionError):
        # A first line that is longer than the sample has been cut off.
        return not line_break and len(line) > 100_000


def read_json_lines(file: TextFile, keys: JsonKeys, notes: list[str]) -> Iterator[Record]:
    texts, names, wanted = (list(map(field_name, k)) for k in (keys.text, keys.name, keys.fields))
    met: set[str] = set()
    mended = False
    for number, line in enumerate(file_lines(file), 1):
        if not line or line.isspace():
            continue
        values = _values(line, file, number)
        if _UNWRITABLE_ESCAPE.search(line) and _mend(values) and not mended:
            mended = True
            notes.append(f"NUL or half a character became \ufffd, first on line {number}")
        text_key = _first(texts, values)
        if text_key is None:
            cause = (
                f"none of the keys {listing(keys.text)} is here, but {listing(values) or 'none'}; "
            ) + advise("name the right one with {text_column:import}")
            raise SourceError(file.path, cause, number)
        text = "\n".join(values.pop(text_key))
        fields = {key: _joined(items) for key, items in values.items()}
        name = fields.get(_first(names, fields) or "")
        if wanted:
            fields = {key: fields[key] for key in wanted if key in fields}
        met.update(fields)
        if len(met) > MOST_FIELDS:
            cause = f"over {MOST_FIELDS} fields; choose some with keys.fields in an importer file"
            raise SourceError(file.path, cause, number)
        yield Record(without_html(text), fields, name)


def file_lines(file: TextFile) -> Iterator[str]:
    """A file's lines as it is read. U+2028 and the like stand in texts, and end none."""
    for block in file.blocks(_BLOCK_BYTES, lambda text: end_of_last(r"\n|\r(?=[^\n])", text)):
        if block:
            yield from unix_lines(block).removesuffix("\n").split("\n")


def _values(line: str, file: TextFile, number: int) -> dict[str, list[str]]:
    values: dict[str, list[str]] = {}
    if line.lstrip().startswith("["):
        cause = "a JSON list, where each line must hold one object; save it as JSON Lines"
        raise SourceError(file.path, cause, number)
    try:
        # Files that were joined end to end keep their byte-order marks.
        parsed = _decode(line.removeprefix("\ufeff"))
        if isinstance(parsed, dict):
            _flatten(parsed, "", values)
            return values
        cause = "each line must hold one object, in {braces}"
    except json.JSONDecodeError as error:
        cause = f"not one whole JSON object on a line: {error.msg.removesuffix(' at')} "
        cause += f"at column {error.colno}"
    except RecursionError:
        cause = "the objects are nested too deep"
    raise SourceError(file.path, cause, number)


def _flatten(value: Any, key: str, values: dict[str, list[str]]) -> None:
    """Nested keys are joined with dots, and a list gives its key several values."""
    if isinstance(value, dict):
        for name, inner in value.items():
            name = field_name(name)
            if key and (key not in _WRAPPERS or name in values):
                name = f"{key}.{name}"
            if not isinstance(inner, dict) or name not in _WRAPPERS:
                _flatten(inner, name, values)
        for name, inner in value.items():
            # What a wrapper holds yields its plain name to a key outside.
            if isinstance(inner, dict) and field_name(name) in _WRAPPERS:
                _flatten(inner, field_name(name), values)
    elif isinstance(value, list):
        values.setdefault(key, [])
        for item in value:
            _flatten(item, key, values)
    else:
        items = values.setdefault(key, [])
        if value is not None:
            items.append(value if isinstance(value, str) else str(value).lower())


def _mend(values: dict[str, list[str]]) -> bool:
    """Replace what no database can hold, and say whether there was any."""
    mended = {
        _UNWRITABLE.sub("\ufffd", key): [_UNWRITABLE.sub("\ufffd", item) for item in items]
        for key, items in values.items()
    }
    if mended == values:
        return False
    values.clear()
    values.update(mended)
    return True


def _first(candidates: Sequence[str], values: dict[str, Any]) -> str | None:
    """The first key that has a value or, failing that, the first that is there at all."""
    present = [key for key in candidates if key in values]
    return next((key for key in present if any(values[key])), present[0] if present else None)


def _joined(items: list[str]) -> str:
    return standard_moment("; ".join(items).strip())
