"""What a column holds: numbers, dates or text, and which of its cells are missing values."""

import re

import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.formats.tables.dates import DATE_READINGS, lacks_century, time_of_day
from ordcorpus.formats.tables.numbers import (
    NUMBER,
    NUMBER_ADVICE,
    AmbiguousValueError,
    Expected,
    Reading,
    any_matches,
    number_readings,
    plain,
    read_numbers,
    refuse_two_meanings,
)

_NOTHING = {
    *("", "?", "-", "–", "—", "n/a", "н/д"),
    *("#n/a", "#null!", "#value!", "#div/0!", "#ref!", "#name?", "#num!"),
    *("#н/д", "#пусто!", "#знач!", "#дел/0!", "#ссылка!", "#имя?", "#число!"),
}
_NOTHING_BY_PROGRAMS = {"NA", "NaN", "NULL", "<NA>", "\\N"}
# In a column of text these may be real answers: education "none", language "nan".
_NO_NUMBER = _NOTHING | {
    *("na", "<na>", "\\n", "n.a.", "nan", "nat", "null", "none", "unknown", ".", "--", "??"),
    *("нет", "нет данных", "неизвестно", "不明", "なし", "ー"),
}
_CELLS_LOOKED_AT = 1000
_PERIOD = re.compile(r"(?=.*\d[-–/]\d)\d{3,4}\D.*")
# Our own CSV puts an apostrophe before what a spreadsheet would take for a formula.
_GUARDED = r"^'(\s*[=+@-].)"


def is_missing_number(cell: str) -> bool:
    return plain(cell).casefold() in _NO_NUMBER


def standard_column(cells: list[str], *, decimal_commas: bool = False) -> list[str]:
    """Respell a column of numbers or of dates; leave any other as it is.

    One telling value (21/03/2009) settles how the others are read.

    >>> standard_column(["1,5", "n/a", "2"]), standard_column(["21/03/2009", "01/02/2009"])
    (['1.5', '', '2'], ['2009-03-21', '2009-02-01'])
    """
    if respelled := respelled_column(cells, decimal_commas=decimal_commas):
        return respelled
    missing = _missing_texts(set(cells))
    return ["" if cell in missing else cell for cell in cells]


def respelled_column(cells: list[str], *, decimal_commas: bool = False) -> list[str] | None:
    """None, unless all the cells that are not missing are numbers, dates or times of day."""
    given = [cell for cell in set(cells) if not is_missing_number(cell)]
    for readings, advice in (
        (number_readings(decimal_commas), NUMBER_ADVICE),
        (DATE_READINGS, "write dates as 2009-03-21"),
        ((time_of_day,), ""),
    ):
        if matching := [spelled for reading in readings if (spelled := _all_read(given, reading))]:
            refuse_two_meanings(cells, matching, advice)
            return [matching[0].get(cell, "") for cell in cells]
    return None


def typed_column(cells: pa.Array, expected: Expected, *, decimal_commas: bool) -> pa.Array:
    """Numbers if most cells are, since a slip in one must not turn the column into labels.

    Any other column stays text, with its dates respelled.
    """
    if any_matches(cells, r"^0\d+$") or not any_matches(cells, r"\p{Nd}|^-?inf$"):
        return cells
    filled = cells.filter(pc.not_equal(cells, ""))
    spread = filled[:: max(len(filled) // _CELLS_LOOKED_AT, 1)].to_pylist()
    sample = [plain(cell) for cell in spread if not is_missing_number(cell)]
    words = [cell for cell in sample if not NUMBER.fullmatch(cell) and not cell.endswith("inf")]
    odd = []
    if 2 * len(words) <= len(sample):
        others = cells.filter(pc.invert(pc.match_substring_regex(cells, r"\d$"))).unique()
        missing = pa.array(filter(is_missing_number, others.to_pylist()), pa.string())
        is_given = pc.invert(pc.is_in(cells, missing))
        given = pc.if_else(is_given, cells, "")
        numbers = read_numbers(given, expected, decimal_commas=decimal_commas)
        if not (odd := cells.filter(pc.and_(is_given, numbers.is_null())).unique().to_pylist()):
            return numbers
    elif not all(re.search(r"\d", word) for word in words):
        return cells
    texts = cells.to_pylist()
    standard = standard_column(texts)
    if any(new and new != old for new, old in zip(standard, texts, strict=True)):
        return pa.array(standard)
    if not all(map(_PERIOD.fullmatch, odd)):
        cause = f'"{odd[0]}" is not a number like the others'
        raise AmbiguousValueError(cause, texts.index(odd[0]))
    return cells


def unguarded_cell(cell: str) -> str:
    return re.sub(_GUARDED, r"\1", cell)


def needs_guard(cell: str) -> bool:
    return bool(re.match(_GUARDED, f"'{cell}")) and not NUMBER.fullmatch(cell)


def unguarded(cells: pa.Array) -> pa.Array:
    return pc.replace_substring_regex(cells, _GUARDED, r"\1")


def why_text(values: list[str]) -> tuple[int, str] | None:
    """For a column that looks like numbers or dates but is not: the row at fault, and why."""
    filled = [(row, value) for row, value in enumerate(values) if value]
    sample = [plain(value) for _, value in filled[:100]]
    if sample and all(map(lacks_century, sample)):
        return filled[0][0], "does not say its century; write dates as 2009-03-21"
    for kind, readings in (("number", number_readings()), ("date", DATE_READINGS)):
        counts = [sum(bool(reading(value)) for value in sample) for reading in readings]
        if 2 * max(counts) > len(sample):
            reading = readings[counts.index(max(counts))]
            odd = {value for value in set(values) if value and not reading(plain(value))}
            rows = (row for row, value in filled if value in odd)
            return (next(rows), f"is not a {kind} like the others") if odd else None
    return None


def _all_read(cells: list[str], reading: Reading) -> dict[str, str]:
    spelled = {}
    for cell in cells:
        if not (standard := reading(plain(cell))):
            return {}
        spelled[cell] = standard
    return spelled


def _missing_texts(cells: set[str]) -> set[str]:
    missing = {
        cell for cell in cells if cell.casefold() in _NOTHING or cell in _NOTHING_BY_PROGRAMS
    }
    others = cells - missing
    if "+" in others:
        missing -= {"-", "–", "—"}
    if others and all(re.fullmatch("[A-Z]{2}", cell) for cell in others):
        # Among other codes, NA is North America, Namibia or someone's initials.
        missing -= {"NA"}
    return missing
