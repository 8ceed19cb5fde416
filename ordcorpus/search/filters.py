"""The conditions of --where: gender=F, age>=40."""

import operator
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa

from ordcorpus.errors import UsageError
from ordcorpus.index.catalogue import fits
from ordcorpus.model.arrays import Mask, encode
from ordcorpus.model.values import as_date, as_number, composed

_ORDERS: dict[str, Callable[[Any, Any], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_FILTER = re.compile(r"\s*([^=!<>]+?)\s*(!=|<=|>=|==?|<|>)\s*([^=<>].*?)\s*", re.DOTALL)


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
        if not (match := _FILTER.fullmatch(composed(text))):
            raise UsageError(
                f'"{text}" is not a condition. Write one like gender=F, speaker!=S01 or "age>=40", '
                "with quotes around any that holds < or >."
            )
        field, sign, value = match.groups()
        if len(value) > 1 and value[0] == value[-1] in "\"'":
            value = value[1:-1]
        values = (value,) if sign in _ORDERS else tuple(part.strip() for part in value.split("|"))
        return cls(field, sign.replace("==", "="), values, patterns=True)

    @classmethod
    def equal(cls, field: str, value: object) -> "Filter":
        several = isinstance(value, Iterable) and not isinstance(value, str)
        values = value if several else [value]
        return cls(field, "=", tuple(composed(str(item)) for item in values))  # type: ignore[attr-defined]

    def __str__(self) -> str:
        return f"{self.field}{self.operator}{'|'.join(self.values)}"

    def passes(self, column: pa.Array, *, names: bool = False) -> Mask:
        """Which values pass. A missing one never does, not even with !=.

        Case does not matter, unless these are `names` and one is spelled exactly as asked.
        """
        distinct, numbers = encode(column)
        values = distinct.to_pylist()
        if self.operator in _ORDERS:
            passing = self._ordered(values)
        else:
            exact = set(self.values) & set(values) if names else set()
            loose = [wanted for wanted in self.values if wanted not in exact]
            keys = {_key(wanted, names) for wanted in loose}
            patterns = [wanted for wanted in loose if self.patterns and "*" in wanted]
            passing = [
                (
                    value in exact
                    or _key(value, names) in keys
                    or any(fits(value, p) for p in patterns)
                )
                == (self.operator == "=")
                for value in values
            ]
        return np.array([*passing, False], bool)[numbers]

    def _ordered(self, values: list[str]) -> list[bool]:
        [text] = self.values
        compare = _ORDERS[self.operator]
        read: Callable[[str], Any] = as_date if as_date(text) else as_number
        if (limit := read(text)) is None:
            raise UsageError(f'{self}: "{text}" is not a number like 1.5 or a date like 2009-03-21')
        if read is as_number and re.fullmatch(r"\d{4}", text) and all(map(as_date, values)):
            return [compare(int(value[:4]), limit) for value in values]
        typed = [read(value) for value in values]
        if None in typed:
            kind = "number" if read is as_number else "date"
            raise UsageError(
                f'{self} cannot be decided, because the value "{values[typed.index(None)]}" is '
                f"not a {kind}. Correct it, or select values with =."
            )
        return [compare(value, limit) for value in typed]


def _key(value: str, is_name: bool) -> object:
    """What equal values share: 40 is 40.0, but the document 1.1 is not 1.10."""
    number = None if is_name else as_number(value)
    return value.casefold() if number is None else number
