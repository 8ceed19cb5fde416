"""Numbers in a table's cells, however they are spelled.

A whole column is read one way, so one telling cell (1,5) settles the others (1,200).
"""

import re
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from itertools import pairwise
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

Expected = Literal["count", "frequency", "number"]
"""A count is whole. A frequency is usually a count, but may be relative."""

Reading = Callable[[str], str | None]
"""Gives a cell's standard spelling, or None if it cannot be read that way."""

NUMBER = re.compile(r"[-+−]?(\d+([ '’\u00a0\u2009\u202f.,]\d+)*\.?|[.,]\d+)([eE][-+]?\d+)? ?%?")
"""What looks like a number, whichever it may be."""

_AS_PROGRAMS_WRITE = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$|^-?inf$"
_WITH_DECIMAL_COMMA = r"^[-+−]?(\d+([.\s]\d{3})*,(\d\d?|\d{4,})|0,\d+)([eE][-+]?\d+)? ?%?$"
_LONGEST_SPELLING = 50
_PLAIN_FORMS = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | dict.fromkeys(
    map(ord, "\u00a0\u2009\u202f\u3000"), ord(" ")
)
_RANKS_LOOKED_AT = 60


class AmbiguousValueError(ValueError):
    def __init__(self, message: str, row: int) -> None:
        super().__init__(message)
        self.row = row


def plain(cell: str) -> str:
    """With plain digits and spaces for full-width and no-break ones. Long text is no number."""
    return cell.translate(_PLAIN_FORMS) if len(cell) <= _LONGEST_SPELLING else "text"


def _reading(decimal: str, grouped: str) -> Reading:
    pattern = re.compile(
        rf"([-+−]?)(\d+|[1-9]\d{{0,2}}(?:(?:[ '’]\d{{3}})+|{grouped})(?!.*[eE]))"
        rf"(?:[{decimal}](\d+))?([eE][-+]\d\d?)?",
        re.ASCII,
    )

    def read(text: str) -> str | None:
        if not (match := pattern.fullmatch(text)):
            return None
        whole = match[1].replace("−", "-") + re.sub(r"\D", "", match[2])
        if match[4]:
            return f"{Decimal(f'{whole}.{match[3] or 0}{match[4]}').normalize():f}"
        # A column with gaps comes out of pandas as 40.0, 41.0.
        return f"{whole}.{match[3]}" if match[3] and match[3] != "0" else whole

    return read


_DECIMAL_POINT = _reading(".", r"(?:,\d{3})+")
# 1.234 alone is a decimal; dots group thousands only where that is beyond doubt.
_DECIMAL_COMMA = _reading(",", r"(?:\.\d{3})+(?=,)|(?:\.\d{3}){2,}")
_DOTTED_THOUSANDS = _reading(",", r"(?:\.\d{3})+")
NUMBER_ADVICE = "write it without a thousands separator, or with fewer or more decimals"


def number_readings(decimal_commas: bool = False) -> list[Reading]:
    """In a table that has `decimal_commas`, 1.234 is as likely to be a thousand and more."""
    readings = [_DECIMAL_POINT, _DECIMAL_COMMA]
    return [*readings, _DOTTED_THOUSANDS] if decimal_commas else readings


def has_decimal_commas(columns: Iterable[pa.Array]) -> bool:
    return any(any_matches(cells, _WITH_DECIMAL_COMMA) for cells in columns)


def any_matches(cells: pa.Array, pattern: str) -> bool:
    return bool(pc.any(pc.match_substring_regex(cells, pattern)).as_py())


def refuse_two_meanings(cells: Sequence[str], readings: list[dict[str, str]], advice: str) -> None:
    """Each of `readings` fits the whole column, and gives its cells' standard spellings."""
    if all(spellings == readings[0] for spellings in readings):
        return
    for row, cell in enumerate(cells):
        meanings = sorted({spellings.get(cell, "") for spellings in readings})
        if len(meanings) > 1:
            raise AmbiguousValueError(f"{cell} may be {' or '.join(meanings)}; {advice}", row)


def as_count(cell: str) -> int | None:
    """Since a count is whole, either mark groups its thousands.

    >>> list(map(as_count, ["1,200", "1.000", "1 200", "12.0", "1.500e+03", "1.5", "-1"]))
    [1200, 1000, 1200, 12, 1500, None, None]
    """
    if cell.isdecimal() and len(cell) < 19:
        return int(cell)
    spellings = filter(None, (read(plain(cell)) for read in (_DECIMAL_POINT, _DOTTED_THOUSANDS)))
    numbers = [number for number in map(Decimal, spellings) if 0 <= number < 10**18]
    return max((int(number) for number in numbers if number == int(number)), default=None)


def are_ranks(numbers: Sequence[float | None]) -> bool:
    """Ranks rise from the start, and tied words may share one."""
    first = [number for number in numbers[:_RANKS_LOOKED_AT] if number is not None]
    is_rising = all(before <= after for before, after in pairwise(first))
    return is_rising and all(n % 1 == 0 and n <= row for row, n in enumerate(first, 1))


def read_numbers(cells: pa.Array, expected: Expected, *, decimal_commas: bool = False) -> pa.Array:
    """A column's numbers, with null where a cell is none like the others.

    >>> read_numbers(pa.array(["1,200", "7"]), "frequency").to_pylist()
    [1200, 7]
    >>> read_numbers(pa.array(["1,200", "7,5", "many"]), "number").to_pylist()
    [1.2, 7.5, None]
    """
    if expected == "count" or (expected == "frequency" and _are_counts(cells, decimal_commas)):
        distinct = cells.unique()
        counts = pa.array(map(as_count, distinct.to_pylist()), pa.int64())
        return counts.take(pc.index_in(cells, distinct))
    if (numbers := plain_numbers(cells, decimal_commas)) is not None:
        return numbers
    if any_matches(cells, "%$") and not any_matches(cells, r"\d$"):
        bare = pc.utf8_rtrim(cells, "% \u00a0")
        return pc.divide(read_numbers(bare, "number", decimal_commas=decimal_commas), 100.0)
    readings = number_readings(decimal_commas or has_decimal_commas([cells]))
    if decimal_commas and not any_matches(cells, r"\."):
        readings = [_DECIMAL_COMMA]
    texts = cells.to_pylist()
    distinct = {cell: plain(cell) for cell in set(texts)}
    spelled = [
        {cell: standard for cell, text in distinct.items() if (standard := read(text))}
        for read in readings
    ]
    readable = set().union(*spelled)
    matching = [spellings for spellings in spelled if len(spellings) == len(readable)]
    refuse_two_meanings(texts, matching, NUMBER_ADVICE)
    best = max(spelled, key=len)
    return _cast(pa.array(map(best.get, texts), pa.string()))


def plain_numbers(cells: pa.Array, decimal_commas: bool = False) -> pa.Array | None:
    """A column that needs no respelling, or None. 007 is a name."""
    if decimal_commas and any_matches(cells, r"\."):
        return None
    cells = pc.replace_substring(cells, ",", ".") if decimal_commas else cells
    cells = pc.if_else(pc.equal(cells, ""), None, cells)
    is_plain = pc.all(pc.match_substring_regex(cells, _AS_PROGRAMS_WRITE), min_count=0).as_py()
    return _cast(cells) if is_plain and not any_matches(cells, r"^0\d") else None


def _cast(cells: pa.Array) -> pa.Array:
    return cells.cast(pa.float64() if any_matches(cells, r"[^-\d]|\d{19}") else pa.int64())


def _grouped_and_small(cells: pa.Array) -> tuple[list[str], list[int]]:
    """Cells such as 1.200, and those under a thousand, if the column has no others."""
    is_grouped = pc.match_substring_regex(cells, r"^[1-9]\d{0,2}([.,]\d{3})+$")
    others = cells.filter(pc.invert(is_grouped)).unique()
    if any_matches(others, r"\D|\d{4}"):
        return [], []
    return cells.filter(is_grouped).to_pylist(), [int(n) for n in others.to_pylist() if n]


def _are_thousands(grouped: list[str], small: list[int]) -> bool:
    """Among 850 and 20, a 1.200 is more likely a thousand than a fraction."""
    least = min(as_count(cell) or 0 for cell in grouped) / 1000
    return max(small, default=0) > 10 * least


def _are_counts(cells: pa.Array, decimal_commas: bool) -> bool:
    """Whether frequencies such as 1,200 are counts, and not relative."""
    grouped, small = _grouped_and_small(cells)
    if not grouped:
        return False
    has_no_fractions = all(cell.endswith("000") for cell in grouped)
    if has_no_fractions and not small and all(cell.count(".") == 1 for cell in grouped):
        raise _may_be_thousands(cells, grouped[0])
    may_be_fractions = (decimal_commas or "." in grouped[0]) and not has_no_fractions
    return _are_thousands(grouped, small) if may_be_fractions else bool(small)


def refuse_dotted_thousands(cells: pa.Array) -> None:
    """For a column of text that was read as decimals."""
    grouped, small = _grouped_and_small(cells)
    if grouped and "." in grouped[0] and _are_thousands(grouped, small):
        raise _may_be_thousands(cells, grouped[0])


def _may_be_thousands(cells: pa.Array, cell: str) -> AmbiguousValueError:
    message = f"{cell} may be {as_count(cell)}; write {as_count(cell)} or {cell}0"
    return AmbiguousValueError(message, cells.index(cell).as_py())
