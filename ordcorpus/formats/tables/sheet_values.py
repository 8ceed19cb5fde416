"""Numbers and dates in a sheet's column, however they are spelled.

A whole column is read one way, so one telling value (21/03/2009) settles the others.
"""

import re
from collections.abc import Callable
from datetime import date
from decimal import Decimal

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
_MONTH_NAMES = (
    "jan feb mar apr may jun jul aug sep oct nov dec",
    "янв фев мар апр мая июн июл авг сен окт ноя дек",
)
_MONTHS = {
    name: number for names in _MONTH_NAMES for number, name in enumerate(names.split(), 1)
} | {"май": 5}
_TIME = re.compile(
    r"(?:^|,? |T)(\d\d?):(\d\d)(?::(\d\d)(?:\.\d+)?)?(?:Z|\s?([ap])m)?$", re.IGNORECASE
)
_YEAR_WORD = re.compile(r" ?(г\.?|года)$")
_LONGEST_SPELLING = 50
_DATE_PARTS = re.compile(
    r"(\w+?)(?:st|nd|rd|th)?[-./ ,年]+(\w+?)(?:st|nd|rd|th)?[-./ ,月]+(\d+)日?"
)
_SHORT_YEAR = re.compile(r"\d\d?([-./])(\d\d?|[^\W\d]{3})\1\d\d")
_PLAIN_FORMS = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | dict.fromkeys(
    map(ord, "\u00a0\u2009\u202f\u3000"), ord(" ")
)

Reading = Callable[[str], str | None]


class AmbiguousValueError(ValueError):
    def __init__(self, message: str, row: int) -> None:
        super().__init__(message)
        self.row = row


def standard_column(cells: list[str], *, decimal_commas: bool = False) -> list[str]:
    """Respell a column of numbers or of dates; leave any other as it is.

    In a sheet that has `decimal_commas`, 1.234 is as likely to be a thousand and more.

    >>> standard_column(["1,5", "n/a", "2"]), standard_column(["21/03/2009", "01/02/2009"])
    (['1.5', '', '2'], ['2009-03-21', '2009-02-01'])
    """
    distinct = set(cells)
    values = {cell: _plain(cell) for cell in distinct if _plain(cell).casefold() not in _NO_NUMBER}
    numbers = (*_NUMBER_READINGS, _DOTTED_THOUSANDS) if decimal_commas else _NUMBER_READINGS
    for readings, mend in (
        (numbers, "write it without a thousands separator, or with fewer or more decimals"),
        (_DATE_READINGS, "write dates as 2009-03-21"),
        ((_time_of_day,), ""),
    ):
        fitting = [spelled for reading in readings if (spelled := _all_read(values, reading))]
        for row, cell in enumerate(cells if any(f != fitting[0] for f in fitting) else []):
            meanings = sorted({spelled.get(cell, "") for spelled in fitting})
            if len(meanings) > 1:
                raise AmbiguousValueError(f"{cell} may be {' or '.join(meanings)}; {mend}", row)
        if fitting:
            return [fitting[0].get(cell, "") for cell in cells]
    missing = _missing_texts(distinct)
    return ["" if cell in missing else cell for cell in cells]


def why_text(values: list[str]) -> tuple[int, str] | None:
    """For a column that looks like numbers or dates but is not: the row at fault, and why."""
    filled = [(row, value) for row, value in enumerate(values) if value]
    sample = [_plain(value) for _, value in filled[:100]]
    if sample and all(_SHORT_YEAR.fullmatch(_TIME.sub("", value)) for value in sample):
        return filled[0][0], "does not say its century; write dates as 2009-03-21"
    for kind, readings in (("number", _NUMBER_READINGS), ("date", _DATE_READINGS)):
        counts = [sum(bool(reading(value)) for value in sample) for reading in readings]
        if 2 * max(counts) > len(sample):
            reading = readings[counts.index(max(counts))]
            odd = {value for value in set(values) if value and not reading(_plain(value))}
            rows = (row for row, value in filled if value in odd)
            return (next(rows), f"is not a {kind} like the others") if odd else None
    return None


def _plain(cell: str) -> str:
    """With plain digits and spaces for full-width and no-break ones. Long text is no number."""
    return cell.translate(_PLAIN_FORMS) if len(cell) <= _LONGEST_SPELLING else "text"


def _all_read(values: dict[str, str], reading: Reading) -> dict[str, str]:
    spelled = {}
    for cell, plain in values.items():
        if not (standard := reading(plain)):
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


def _clock(match: re.Match[str]) -> str:
    hour = int(match[1])
    if match[4]:
        hour = hour % 12 + (12 if match[4].lower() == "p" else 0)
    return f"{hour:02}:{match[2]}:{match[3] or '00'}"


def _time_of_day(text: str) -> str | None:
    """Only AM and PM are respelled, since 1:30 may as well be minutes and seconds."""
    match = _TIME.fullmatch(text)
    return _clock(match) if match and match[4] else None


def _number_reading(decimal: str, grouped: str) -> Reading:
    pattern = re.compile(rf"([-+−]?)(\d+|{grouped})(?:[{decimal}](\d+))?(E[-+]\d\d)?", re.ASCII)

    def read(text: str) -> str | None:
        if not (match := pattern.fullmatch(text)):
            return None
        whole = match[1].replace("−", "-") + re.sub(r"\D", "", match[2])
        if match[4]:
            return f"{Decimal(f'{whole}.{match[3] or 0}{match[4]}').normalize():f}"
        # A column with gaps comes out of pandas as 40.0, 41.0.
        return f"{whole}.{match[3]}" if match[3] and match[3] != "0" else whole

    return read


def _date_reading(order: str) -> Reading:
    def read(text: str) -> str | None:
        time = ""
        if match := _TIME.search(text):
            text, time = text[: match.start()], f" {_clock(match)}".removesuffix(" 00:00:00")
        if not (match := _DATE_PARTS.fullmatch(text := _YEAR_WORD.sub("", text))):
            return None
        parts = match.groups()
        if len(parts[0]) == 4 and parts[0].isdecimal():
            year, month, day = parts
        elif not parts[0].isdecimal():
            month, day, year = parts
        # Nobody who parts a date with dots puts the month first.
        elif order == "day first" or "." in text or not parts[1].isdecimal():
            day, month, year = parts
        else:
            month, day, year = parts
        try:
            number = int(month) if month.isdecimal() else _MONTHS[month[:3].lower()]
            return date(int(year), number, int(day)).isoformat() + time if len(year) == 4 else None
        except (KeyError, ValueError, OverflowError):
            return None

    return read


_SPACED = r"[1-9]\d{0,2}(?:[ '’]\d{3})+"
_NUMBER_READINGS = (
    _number_reading(".", _SPACED + r"|[1-9]\d{0,2}(?:,\d{3})+"),
    # 1.234 alone is a decimal; dots group thousands only where that is beyond doubt.
    _number_reading(",", _SPACED + r"|[1-9]\d{0,2}(?:\.\d{3})+(?=,)|[1-9]\d{0,2}(?:\.\d{3}){2,}"),
)
_DOTTED_THOUSANDS = _number_reading(",", r"[1-9]\d{0,2}(?:\.\d{3})+")
_DATE_READINGS = (_date_reading("day first"), _date_reading("month first"))
