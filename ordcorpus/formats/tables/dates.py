"""Dates and times in a table's cells, however they are spelled."""

import re
from datetime import date

from ordcorpus.formats.tables.numbers import Reading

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
_DATE_PARTS = re.compile(
    r"(\w+?)(?:st|nd|rd|th)?[-./ ,年]+(\w+?)(?:st|nd|rd|th)?[-./ ,月]+(\d+)日?"
)
_SHORT_YEAR = re.compile(r"\d\d?([-./])(\d\d?|[^\W\d]{3})\1\d\d")


def lacks_century(text: str) -> bool:
    return bool(_SHORT_YEAR.fullmatch(_TIME.sub("", text)))


def _clock(match: re.Match[str]) -> str:
    hour = int(match[1])
    if match[4]:
        hour = hour % 12 + (12 if match[4].lower() == "p" else 0)
    return f"{hour:02}:{match[2]}:{match[3] or '00'}"


def time_of_day(text: str) -> str | None:
    """Only AM and PM are respelled, since 1:30 may as well be minutes and seconds."""
    match = _TIME.fullmatch(text)
    return _clock(match) if match and match[4] else None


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


DATE_READINGS = (_date_reading("day first"), _date_reading("month first"))
