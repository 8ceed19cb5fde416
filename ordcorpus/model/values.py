"""Metadata is kept as text. Numbers and dates have one spelling each: 1234.5 and 2009-03-21."""

import re
import unicodedata
from collections.abc import Callable, Collection
from datetime import date
from functools import lru_cache

import pyarrow as pa

_NUMBER = re.compile(r"[-+]?(\d{1,15}(\.\d+)?|\.\d+)", re.ASCII)
_DATE = re.compile(r"\d{4}-\d\d-\d\d", re.ASCII)
_CODE = re.compile(r"0\d|\+")


def as_number(text: str) -> float | None:
    return float(text) if _NUMBER.fullmatch(text) else None


def as_date(text: str) -> date | None:
    try:
        return date.fromisoformat(text) if _DATE.fullmatch(text) else None
    except ValueError:
        return None


def equality_key(value: str) -> str | float:
    """What the equal values of a field share: F is f, and 40 is 40.0."""
    number = as_number(value)
    return value.casefold() if number is None else number


def numbers_sections(values: Collection[str]) -> bool:
    """Whether a field has both 1.1 and 1.10, which are then names and no decimals."""
    fractions = [n for value in set(values) if (n := as_number(value)) and not n.is_integer()]
    return len(set(fractions)) < len(fractions)


def code_resolver(codes: Collection[str]) -> Callable[[str], str]:
    """Find the one code that a spelling can mean, after a typist or a spreadsheet changed it.

    >>> list(map(code_resolver({"S1", "007", "M", "m"}), ["s1", "7.0", "m", "new"]))
    ['S1', '007', 'm', 'new']
    """
    alike: dict[str | float, list[str]] = {}
    for code in codes:
        alike.setdefault(equality_key(code), []).append(code)

    def resolve(spelling: str) -> str:
        candidates = alike.get(equality_key(spelling), ())
        return candidates[0] if len(candidates) == 1 else spelling

    return resolve


def composed(text: str) -> str:
    return unicodedata.normalize("NFC", text)


# The same few names come with every tag and every record.
@lru_cache(1024)
def field_name(heading: str) -> str:
    """The name by which `--where` knows a column or an attribute.

    >>> field_name(" Place of birth "), field_name("№")
    ('place_of_birth', '№')
    """
    name = re.sub(r"[^\w.-]+", "_", composed(heading).lower()).strip("_")
    return name or composed(heading).strip()


def typed(column: pa.Array) -> pa.Array:
    """A field's values as integers, decimals or dates, if all are. Codes like 007 stay text."""
    values = column.drop_null().unique().to_pylist()
    if not values or numbers_sections(values):
        return column
    if all(as_number(value) is not None and not _CODE.match(value) for value in values):
        return column.cast(pa.float64() if any("." in value for value in values) else pa.int64())
    if all(as_date(value) for value in values):
        return column.cast(pa.date32())
    return column
