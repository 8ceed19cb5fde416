"""A feature's heading says what it counts: `lc:of the`, `characters:th`, `cql:[pos="NN"]`."""

import re
from typing import NamedTuple

CHARACTERS, QUERY, TIER, MEASURE = "characters", "cql", "tier", "measure"
SPACE = "_"
"""Stands for a space among characters, which a sheet would lose at a heading's end."""

_NAME = re.compile(r"([\w.-]+):(.+)", re.DOTALL)


class Feature(NamedTuple):
    kind: str
    """An attribute, or one of the names above."""
    value: str

    @classmethod
    def of(cls, heading: str) -> "Feature | None":
        return cls(*match.groups()) if (match := _NAME.fullmatch(heading)) else None

    def __str__(self) -> str:
        return f"{self.kind}:{self.value}"

    @property
    def unit(self) -> str | None:
        """The size of which its count is a percentage, if it is a count."""
        return {CHARACTERS: "letters", MEASURE: None}.get(self.kind, "words")
