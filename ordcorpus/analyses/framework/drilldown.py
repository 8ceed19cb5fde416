"""From a row of an analysis's table to the hits that it counts."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any, TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordcorpus.errors import UsageError, counted, suggestion
from ordcorpus.model.values import field_name
from ordcorpus.results.chart import NO_VALUE
from ordcorpus.search.matches import Matches
from ordcorpus.search.refining import after_step, weight
from ordcorpus.search.subcorpus import Subcorpus
from ordcorpus.util.arrays import Ints, as_column, as_mask

Row = Mapping[str, Any]
Options = Mapping[str, Any]
_Number = TypeVar("_Number", int, float)

NO_SUCH_ROW = "this address names no row of a table; was all of it copied?"


def listed_fields(per: str) -> list[str]:
    """A comma before a number goes on with a list of edges.

    >>> listed_fields("age:18,30,60, gender")
    ['age:18,30,60', 'gender']
    """
    return [text.strip() for text in re.split(r",(?![\s\d.+-]*(?:,|$))", per)]


def group_label(cells: Sequence[Any]) -> str | None:
    """What a group is called, given its value of each field."""
    if len(cells) == 1:
        return None if cells[0] is None else str(cells[0])
    return " | ".join(NO_VALUE if cell is None else str(cell) for cell in cells)


def group_labels(columns: Sequence[pa.Array | pa.ChunkedArray]) -> pa.Array:
    cells = zip(*(column.to_pylist() for column in columns), strict=True)
    return as_column(list(map(group_label, cells)), pa.string())


class RowKey(dict[str, Any]):
    """The cells that tell a row from the others. From a page's address, they come as text."""

    def text(self, name: str) -> str:
        return self.label(name) or ""

    def label(self, name: str) -> str | None:
        """A group's value, or None for the group that has none."""
        return None if self.get(name) is None else str(self[name])

    def number(self, name: str) -> int:
        return self._parsed(name, int)

    def decimal(self, name: str) -> float:
        return self._parsed(name, float)

    def _parsed(self, name: str, kind: type[_Number]) -> _Number:
        try:
            return kind(self.get(name) or 0)
        except ValueError:
            raise UsageError(NO_SUCH_ROW) from None


@dataclass(frozen=True)
class Drilldown:
    """How an analysis finds again what one of its rows counts, without making the table."""

    find: Callable[..., Matches]
    """Takes the subject, a `RowKey` and the options, and gives as many hits as the row counts."""
    describe: Callable[[RowKey, Options], str]
    """Names a row, as in "the collocate “cat”"."""
    columns: tuple[str, ...]
    """Those that go into a key, where a table has them."""
    group_column: Callable[[Options], int] | None = None
    """With `per`, the place of the first column that names the group; each field has one."""
    sides: tuple[str, ...] = ()
    """The side tables whose rows count hits too."""
    has_main_table: bool = True
    """Whether the rows of the main table do."""
    group_is_first: bool = False
    """Instead of `group_column`: the first column names the group, of however many fields."""
    counts: tuple[str, ...] = ("frequency", "hits")
    """Of these columns, the first that a table has says how many hits a row leads to."""
    side_counts: Mapping[str, str] = field(default_factory=dict)
    """Columns that count other hits, each with the `side` that a key names to find those."""
    asked_columns: Callable[[Options], Sequence[str]] = lambda _: ()
    """Further columns of a key, which options add to the table."""

    def leads_from(self, side: str | None) -> bool:
        return side in self.sides if side else self.has_main_table

    @property
    def has_namesakes(self) -> bool:
        """Whether two rows may be spelled alike, so that only their counts tell them apart."""
        return any(name in self.columns for name in (*self.counts, *self.side_counts))

    def naming(self, row: Row, options: Options) -> RowKey:
        names = (*self.columns, *self.asked_columns(options))
        return RowKey({name: row[name] for name in names if name in row})

    def keys(self, rows: Iterable[Row], options: Options) -> Iterator[RowKey]:
        """The keys of a table's rows, in order. A repeated key gets its number of `namesakes`."""
        seen: Counter[tuple[Any, ...]] = Counter()
        for row in rows:
            key, per = self.naming(row, options), options.get("per")
            if per and self.group_is_first:
                key["group"] = group_label([next(iter(row.values()))])
            elif per and self.group_column:
                fields = 1 if field_name(per) in map(field_name, row) else len(listed_fields(per))
                key["group"] = group_label(
                    list(row.values())[self.group_column(options) :][:fields]
                )
            cells = tuple(key.items())
            if seen[cells]:
                key["namesakes"] = seen[cells]
            seen[cells] += 1
            yield key


@dataclass(frozen=True)
class RowHits:
    """The hits behind the rows of one run of an analysis."""

    command: str
    drilldown: Drilldown
    subject: Subcorpus | Matches
    defaults: Options
    given: Options

    @property
    def options(self) -> Options:
        return {**self.defaults, **self.given}

    def of_key(self, key: RowKey) -> Matches:
        hits, options = self.drilldown.find(self.subject, key, **self.options), self.options
        unusual = [
            f"{name}={options[name]}"
            for name, default in self.defaults.items()
            if options[name] != default and isinstance(options[name], str | int | float)
        ]
        call = " ".join([self.command, *unusual])
        step = f"lines behind {self.drilldown.describe(key, options)} in {call}"
        return after_step(hits, step, weight(hits), None)

    def of_row(self, table: pa.Table, row: int | Row) -> Matches:
        table = table[: _row_number(table, row) + 1]
        [cells] = table[len(table) - 1 :].to_pylist()
        alike = table.take(
            _rows_with(table, self.drilldown.naming(cells, self.options))
        ).to_pylist()
        return self.of_key(list(self.drilldown.keys(alike, self.options))[-1])


def _row_number(table: pa.Table, row: int | Row) -> int:
    if isinstance(row, Integral) and not isinstance(row, bool):
        if not -len(table) <= int(row) < len(table):
            size = counted(len(table), "row")
            raise UsageError(f"there is no row {row}: the table has {size}, and the first is 0")
        return int(row) % len(table)
    if not isinstance(row, Mapping) or not row:
        raise UsageError(f"give a row's number, or the row as a dictionary, not {row!r}")
    if unknown := [str(name) for name in row if name not in table.column_names]:
        advice = suggestion(unknown[0], table.column_names)
        raise UsageError(f'this table has no column "{unknown[0]}". {advice}')
    numbers = _rows_with(table, row)
    if not len(numbers):
        raise UsageError(f"this table has no such row: {dict(row)}")
    if len(numbers) > 1 and len(row) < table.num_columns:
        raise UsageError(f"{len(numbers):,} rows have {dict(row)}; give more of the row's cells")
    return int(numbers[0])


def _rows_with(table: pa.Table, cells: Row) -> Ints:
    fits = np.ones(len(table), bool)
    for name, value in cells.items():
        if value is None or value != value:
            fits &= as_mask(pc.is_null(table[name], nan_is_null=True))
            continue
        try:
            fits &= as_mask(pc.equal(table[name], value))
        except (pa.ArrowException, TypeError, OverflowError):
            raise UsageError(f'the column "{name}" cannot hold {value!r}') from None
    return np.flatnonzero(fits)
