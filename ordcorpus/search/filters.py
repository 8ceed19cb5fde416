"""The conditions of --where: gender=F, age>=40."""

import operator
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from ordcorpus.errors import UsageError
from ordcorpus.index.catalogue import fits
from ordcorpus.model.values import as_date, as_number, composed, equality_key, numbers_sections
from ordcorpus.util.arrays import Ints, Mask, encode

_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_FILTER = re.compile(r"\s*+([^=!<>]++)(!=|<=|>=|==?|<|>)\s*+([^=<>].*)", re.DOTALL)
_DAY = re.compile(r"(\d{4})(?:-(0[1-9]|1[0-2])(?:-(\d\d)(?:[ T](\d\d):(\d\d)(?::(\d\d))?)?)?)?")
_CLOCK = re.compile(r"(\d{1,3}):(\d\d)(?::(\d\d(?:\.\d+)?))?")


@dataclass(frozen=True)
class Filter:
    field: str
    operator: str
    values: tuple[str, ...]
    """With = and !=, several values are alternatives."""
    patterns: bool = False
    """Whether * in a value stands for anything."""

    @classmethod
    def parse(cls, text: str) -> "Filter":
        # Windows's command prompt hands single quotes on.
        if not (match := _FILTER.fullmatch(_unquoted(composed(text).strip()))):
            raise UsageError(
                f'"{text}" is not a condition. Write one like gender=F, speaker!=S01 or "age>=40", '
                "with quotes around any that holds < or >."
            )
        field, sign, value = map(str.strip, match.groups())
        sign = sign.replace("==", "=")
        if sign in _ORDERS or _unquoted(value) != value:
            return cls(field, sign, (_unquoted(value),))
        alternatives = tuple(_unquoted(part.strip()) for part in value.split("|"))
        return cls(field, sign, alternatives, patterns=True)

    @classmethod
    def equal(cls, field: str, value: object) -> "Filter":
        several = isinstance(value, Iterable) and not isinstance(value, str)
        values = list(value) if several else [value]  # type: ignore[call-overload]
        if any(item is None for item in values):
            raise UsageError(
                f'{field}=None selects nothing; per="{field}" counts what has no value'
            )
        return cls(field, "=", tuple(composed(str(item)) for item in values))

    def __str__(self) -> str:
        return f"{self.field}{self.operator}{'|'.join(self.values)}"

    def passes(self, column: pa.Array, *, names: bool = False) -> Mask:
        """Which values pass. A missing or empty one never does, not even with !=.

        Case does not matter, unless these are `names` and one is spelled exactly as asked.
        """
        values, numbers = _distinct(column, names)
        filled = list(filter(None, values))
        if self.operator in _ORDERS:
            passing = self._in_order(filled)
        else:
            passing = set().union(*self._equal(filled, names))
            passing = passing if self.operator == "=" else set(filled) - passing
        return np.array([*(value in passing for value in values), False], bool)[numbers]

    def absent(self, column: pa.Array, *, names: bool = False) -> list[str]:
        """The values asked for with = or != that nothing has."""
        matched = self._equal(list(filter(None, _distinct(column, names)[0])), names)
        return [wanted for wanted, equals in zip(self.values, matched, strict=True) if not equals]

    def _equal(self, values: list[str], names: bool) -> Iterator[list[str]]:
        """For each of its own values, those of a column that count as it."""
        spelled = set(values)
        key = str.casefold if names or numbers_sections(values) else equality_key
        is_typed = not names and any(as_number(v) is not None or _day(v) for v in values)
        keys = {
            wanted: {key(wanted), key(self._standard(wanted))}
            if is_typed and wanted not in spelled
            else {key(wanted)}
            for wanted in self.values
            if not (names and wanted in spelled)
        }
        having: dict[Any, list[str]] = {key: [] for some in keys.values() for key in some}
        for value in (v for v in values if key(v) in having) if having else ():
            having[key(value)].append(value)
        for wanted in self.values:
            if wanted not in keys:
                yield [wanted]
                continue
            is_pattern = self.patterns and "*" in wanted
            matching = [value for value in values if fits(value, wanted)] if is_pattern else []
            yield [*matching, *(value for key in keys[wanted] for value in having[key])]

    def _standard(self, text: str) -> str:
        """A number or a date may be typed as it may be in a sheet."""
        from ordcorpus.formats.tables.columns import standard_column
        from ordcorpus.formats.tables.numbers import AmbiguousValueError

        try:
            return standard_column([text])[0] or text
        except AmbiguousValueError as error:
            raise UsageError(f"{self}: {error}") from None

    def _in_order(self, values: list[str]) -> set[str]:
        text, compare = self._standard(self.values[0]), _ORDERS[self.operator]
        if numbers_sections(values):
            raise UsageError(
                f"{self} cannot be decided, because with values like both 1.1 and 1.10 the field "
                "holds no decimals. Select values with =."
            )
        read: Callable[[str], Any]
        if _day(text) and (as_number(text) is None or any("-" in v and _day(v) for v in values)):
            kind, read = "a date as exact as that", _day
        elif as_number(text) is not None:
            kind, read = "a number", as_number
        elif _clock(text):
            kind, read = "a time like 14:30", _clock
        else:
            raise UsageError(f'{self}: "{text}" is not a number like 1.5 or a date like 2009-03-21')
        limit: Any = read(text)
        passing = set()
        for value in values:
            parsed: Any = read(value)
            if read is _day and parsed:
                # A day without a time stands for its midnight.
                parsed = (*parsed, 0, 0, 0) if len(parsed) >= 3 else parsed
                # All of March 2009 is "2009-03", but "2009" is neither before nor after it.
                vague = len(parsed) < len(limit) and parsed == limit[: len(parsed)]
                parsed = None if vague else parsed[: len(limit)]
            if parsed is None:
                raise UsageError(
                    f'{self} cannot be decided, because the value "{value}" is not {kind}. '
                    "Correct it, or select values with =."
                )
            if compare(parsed, limit):
                passing.add(value)
        return passing


def _distinct(column: pa.Array, names: bool) -> tuple[list[str], Ints]:
    distinct, numbers = encode(column)
    return [value if names else value.strip() for value in distinct.to_pylist()], numbers


def _unquoted(text: str) -> str:
    quoted = len(text) > 1 and text[0] == text[-1] in "\"'" and text[0] not in text[1:-1]
    return text[1:-1] if quoted else text


def _day(text: str) -> tuple[int, ...] | None:
    """The year, month, day, hour, minute and second, as far as they are given."""
    match = _DAY.fullmatch(text)
    if not match or (match[3] and not as_date(text[:10])):
        return None
    return tuple(int(part) for part in match.groups() if part)


def _clock(text: str) -> tuple[float, ...] | None:
    match = _CLOCK.fullmatch(text)
    return tuple(float(part or 0) for part in match.groups()) if match else None
