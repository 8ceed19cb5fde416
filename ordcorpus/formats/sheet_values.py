"""Numbers and dates in a sheet's column, however they are spelled.

A whole column is read one way, so one telling value (21/03/2009) settles the others.
"""

import re
from collections.abc import Callable
from datetime import date

_MISSING = {"", "-", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "none", "н/д", "#н/д"}
_MONTH_NAMES = (
    "jan feb mar apr may jun jul aug sep oct nov dec",
    "янв фев мар апр мая июн июл авг сен окт ноя дек",
)
_MONTHS = {
    name: number for names in _MONTH_NAMES for number, name in enumerate(names.split(), 1)
} | {"май": 5}
_MIDNIGHT = re.compile(r"[ T]0?0:00(:00(\.0+)?)?Z?$|\s*г\.?$| 12:00(:00)? AM$")
_DATE_PARTS = re.compile(
    r"(\w+?)(?:st|nd|rd|th)?[-./ ,年]+(\w+?)(?:st|nd|rd|th)?[-./ ,月]+(\d+)日?"
)

Reading = Callable[[str], str | None]


class AmbiguousValueError(ValueError):
    def __init__(self, message: str, row: int) -> None:
        super().__init__(message)
        self.row = row


def standard_column(cells: list[str]) -> list[str]:
    """Respell a column of numbers or of dates; leave any other as it is.

    >>> standard_column(["1,5", "n/a", "2"]), standard_column(["21/03/2009", "01/02/2009"])
    (['1.5', '', '2'], ['2009-03-21', '2009-02-01'])
    """
    values = {cell for cell in cells if cell.casefold() not in _MISSING}
    for readings, mend in (
        (_NUMBER_READINGS, "write it without a thousands separator, or with a decimal point"),
        (_DATE_READINGS, "write dates as 2009-03-21"),
    ):
        fitting = [
            {value: reading(value) or "" for value in values}
            for reading in readings
            if values and all(map(reading, values))
        ]
        for row, cell in enumerate(cells if len(fitting) > 1 else []):
            meanings = sorted({spelled.get(cell, "") for spelled in fitting})
            if len(meanings) > 1:
                raise AmbiguousValueError(f"{cell} may be {' or '.join(meanings)}; {mend}", row)
        if fitting:
            return [fitting[0].get(cell, "") for cell in cells]
    return cells


def _number_reading(decimal: str, grouped: str) -> Reading:
    pattern = re.compile(rf"([-+−]?)(\d+|{grouped})(?:[{decimal}](\d+))?", re.ASCII)

    def read(text: str) -> str | None:
        if not (match := pattern.fullmatch(text)):
            return None
        whole = match[1].replace("−", "-") + re.sub(r"\D", "", match[2])
        return f"{whole}.{match[3]}" if match[3] else whole

    return read


def _date_reading(order: str) -> Reading:
    def read(text: str) -> str | None:
        if not (match := _DATE_PARTS.fullmatch(_MIDNIGHT.sub("", text))):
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
            return date(int(year), number, int(day)).isoformat() if len(year) == 4 else None
        except (KeyError, ValueError, OverflowError):
            return None

    return read


_SPACED = r"[1-9]\d{0,2}(?:[ \u00a0\u202f']\d{3})+"
_NUMBER_READINGS = (
    _number_reading(".", _SPACED + r"|[1-9]\d{0,2}(?:,\d{3})+"),
    # 1.234 alone is a decimal; dots group thousands only where that is beyond doubt.
    _number_reading(",", _SPACED + r"|[1-9]\d{0,2}(?:\.\d{3})+(?=,)|[1-9]\d{0,2}(?:\.\d{3}){2,}"),
)
_DATE_READINGS = (_date_reading("day first"), _date_reading("month first"))
