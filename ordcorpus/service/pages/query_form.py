"""The query builder's fields, read as the parts of a query."""

from typing import get_args

from ordcorpus.errors import UsageError
from ordcorpus.search.cql.composing import QueryParts, Test, Unit, WordPart
from ordcorpus.service.pages.address import Address

BUILDER = "b."
"""Starts the names of its fields."""
WORD_ROWS = 4


def composed_query(address: Address) -> str:
    given = address.under(BUILDER)
    words = [
        WordPart(
            row.get("attribute", "lc"),
            _one_of(row, "test", get_args(Test)),  # type: ignore[arg-type]
            row.get("value"),
            row.get("pos"),
            row.number("gap", 0),
        )
        for row in (given.under(f"{number}.") for number in range(WORD_ROWS))
    ]
    before, after = (given.number(n, 0) if given.get(n) else None for n in ("before", "after"))
    unit = _one_of(given, "unit", get_args(Unit))
    tier, label, overlaps = given.get("tier"), given.get("label"), bool(given.get("overlaps"))
    return QueryParts(unit, words, tier, label, before, after, overlaps).cql()  # type: ignore[arg-type]


def _one_of(given: Address, name: str, choices: tuple[str, ...]) -> str:
    if (value := given.get(name, choices[0])) not in choices:
        raise UsageError(f'{name} cannot be "{value}"')
    return value
