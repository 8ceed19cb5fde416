"""A page of a table, as the text of its cells."""

import re
from collections.abc import Mapping, Sequence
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
_SUMMARIES = "total|mean|median|sd|min|max"
_MOST_EXACT = 1e15
_UNITS = {
    "start|end|duration|offset|reached": "s",
    r"f[0-5]_(?:\d+|mean|median|min|max)": "Hz",
    r"intensity_(?:\d+|mean|median|min|max)": "dB",
}


class Column(NamedTuple):
    name: str
    is_number: bool
    unit: str = ""
    is_verbatim: bool = False
    """Whether its name is the user's, and is to be shown as it is."""


class PageRow(NamedTuple):
    cells: list[str]
    links: Mapping[str, Address]
    """By the columns whose cells they are in. The link to a row's own lines is under no name."""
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
    table: pa.Table,
    links: Sequence[Mapping[str, Address]] = (),
    bar: str | None = None,
    *,
    fine: bool = False,
    of_times: bool = False,
) -> PageTable:
    """`fine` is for measures and parameters, which two decimals would not tell apart.

    `of_times` says that means and the like are seconds.
    """
    visible = table.select(range(min(table.num_columns, MOST_COLUMNS)))
    # In a table of distances, the texts also head the columns.
    texts = (
        set(map(str, visible["document"].to_pylist()))
        if "document" in visible.column_names
        else set()
    )
    columns = [
        Column(f.name, is_number(f.type), unit_of(f, of_times=of_times), f.name in texts)
        for f in visible.schema
    ]
    cells = [
        [cell(value, column.name, fine=fine) for value in _as_typed(values, column.name)]
        for column, values in zip(columns, visible.columns, strict=True)
    ]
    has_bars = any(column.name == bar and column.is_number for column in columns)
    shares = _shares(visible[bar].to_pylist()) if has_bars else [None] * len(visible)
    rows = zip(
        map(list, zip(*cells, strict=True)),
        list(links) or repeat({}, len(visible)),
        shares,
        strict=True,
    )
    return PageTable(
        columns, [PageRow(*row) for row in rows], bar, table.num_columns - len(columns)
    )


def unit_of(column: pa.Field, *, of_times: bool = False) -> str:
    """
    >>> [unit_of(pa.field(name, pa.float64())) for name in ("start", "f1_50", "f1")]
    ['s', 'Hz', '']
    """
    known = _UNITS | ({_SUMMARIES: "s"} if of_times else {})
    units = (unit for pattern, unit in known.items() if re.fullmatch(pattern, column.name))
    return next(units, "") if pa.types.is_floating(column.type) else ""


def _as_typed(values: pa.ChunkedArray, column: str) -> list[Any]:
    """Ranks and classes may be halves, and so are decimals even where none is."""
    cells = values.to_pylist()
    may_be_whole = pa.types.is_floating(values.type) and column in ("rank", "x", "frequency")
    if may_be_whole and all(cell is None or cell.is_integer() for cell in cells):
        return [cell and int(cell) for cell in cells]
    return cells


def _shares(values: list[float | None]) -> list[float | None]:
    finite = [value if value and 0 < value < float("inf") else 0 for value in values]
    most = max(finite, default=0) or 1
    return [value / most for value in finite]


def cell(value: Any, column: str = "", *, fine: bool = False) -> str:
    """Numbers have no separators, so that they can be pasted anywhere. A page spaces them.

    >>> cell(20090), cell(48689.139), cell(0.98765, fine=True), cell(None), cell(2.0**70)
    ('20090', '48689.14', '0.9877', '', '1.1806e+21')
    """
    if value is None or value != value:
        return ""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if not isinstance(value, float):
        return printable(str(value))
    if column not in _TIMES:
        if abs(value) >= _MOST_EXACT:
            return f"{value:.4e}"
        if abs(value) >= 1000:
            return f"{value:.2f}"
        if fine and (0.001 <= abs(value) < 100 or not value):
            return f"{value:.4f}"
    return shown_decimal(value, column)


def thousands(number: str) -> list[str]:
    """A number in the pieces that a gap parts. Years keep their four digits together.

    >>> thousands("-1234567.891"), thousands("2009")
    (['-1', '234', '567.891'], ['2009'])
    """
    if not (whole := re.match(r"-?\d{5,}", number)):
        return [number]
    *pieces, last = re.split(r"(?<=\d)(?=(?:\d{3})+$)", whole[0])
    return [*pieces, last + number[whole.end() :]]
