"""A page of a table, as the text of its cells."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any, NamedTuple

import pyarrow as pa

from ordcorpus.results.column_text import is_number
from ordcorpus.results.display import printable, shown_decimal
from ordcorpus.service.pages.address import Address

PAGE_ROWS = 50
MOST_COLUMNS = 60
_TIMES = ("start", "end")


class Column(NamedTuple):
    name: str
    is_number: bool


class PageRow(NamedTuple):
    cells: list[str]
    link: Address | None
    share: float | None
    """Its bar's length, from 0 to 1."""


@dataclass(frozen=True)
class Paging:
    page: int
    total: int

    @property
    def first(self) -> int:
        return (self.page - 1) * PAGE_ROWS

    @property
    def last(self) -> int:
        return min(self.first + PAGE_ROWS, self.total)

    @property
    def pages(self) -> int:
        return max(-(-self.total // PAGE_ROWS), 1)


@dataclass(frozen=True)
class PageTable:
    columns: list[Column]
    rows: list[PageRow]
    bar: str | None
    """The column that has bars."""
    columns_left_out: int


def shown(
    table: pa.Table, links: Sequence[Address] = (), bar: str | None = None, *, fine: bool = False
) -> PageTable:
    """`fine` is for measures and parameters, which two decimals would not tell apart."""
    visible = table.select(range(min(table.num_columns, MOST_COLUMNS)))
    columns = [Column(field.name, is_number(field.type)) for field in visible.schema]
    cells = [
        [cell(value, column.name, fine=fine) for value in values.to_pylist()]
        for column, values in zip(columns, visible.columns, strict=True)
    ]
    has_bars = Column(bar or "", True) in columns
    shares = _shares(visible[bar].to_pylist()) if has_bars else [None] * len(visible)
    rows = zip(
        map(list, zip(*cells, strict=True)),
        list(links) or repeat(None, len(visible)),
        shares,
        strict=True,
    )
    return PageTable(
        columns, [PageRow(*row) for row in rows], bar, table.num_columns - len(columns)
    )


def _shares(values: list[float | None]) -> list[float | None]:
    finite = [value if value and 0 < value < float("inf") else 0 for value in values]
    most = max(finite, default=0) or 1
    return [value / most for value in finite]


def cell(value: Any, column: str = "", *, fine: bool = False) -> str:
    """Years keep their four digits together.

    >>> cell(2009), cell(20090), cell(48689.139), cell(0.98765, fine=True), cell(None)
    ('2009', '20,090', '48,689.14', '0.9877', '')
    """
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int):
        return f"{value:,}" if abs(value) >= 10_000 else str(value)
    if not isinstance(value, float):
        return printable(str(value))
    if column not in _TIMES:
        if abs(value) >= 1000:
            return f"{value:,.2f}"
        if fine and (0.001 <= abs(value) < 100 or not value):
            return f"{value:.4f}"
    return shown_decimal(value, column)
