"""One transaction on the store, with tables going in and out in bulk, as Arrow."""

import io
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import sqlalchemy as sa

from ordcorpus.store.binary_copy import HEADER, TRAILER, binary_rows
from ordcorpus.util.arrays import flat

_ARROW_TYPES = {
    sa.BigInteger: pa.int64(),
    sa.Integer: pa.int32(),
    sa.Double: pa.float64(),
    sa.Boolean: pa.bool_(),
    sa.Date: pa.date32(),
    sa.LargeBinary: pa.binary(),
    sa.String: pa.string(),
}
_ROWS_A_COPY = _BULK_ROWS = 20_000


def arrow_type(kind: Any) -> pa.DataType:
    if isinstance(kind, sa.ARRAY):
        return pa.list_(arrow_type(kind.item_type))
    return next(arrow for sql, arrow in _ARROW_TYPES.items() if isinstance(kind, sql))


def among(column: sa.ColumnElement[Any], ids: Iterable[int]) -> sa.ColumnElement[bool]:
    """`IN`, for any number of ids. They go as one text, as each parameter costs time of its own."""
    listed = sa.func.string_to_array(sa.func.nullif(",".join(map(str, ids)), ""), ",")
    return column.in_(sa.select(sa.cast(sa.func.unnest(listed), sa.Integer)))


class Database(ABC):
    def __init__(self, connection: sa.Connection) -> None:
        self.connection = connection
        self.driver: Any = connection.connection.driver_connection

    def execute(self, statement: sa.Executable) -> sa.CursorResult[Any]:
        return self.connection.execute(statement)

    def next_id(self, column: sa.Column[int]) -> int:
        return self.execute(sa.select(sa.func.coalesce(sa.func.max(column), 0))).scalar_one() + 1

    def fetch(self, select: sa.Select[*tuple[Any, ...]]) -> pa.Table:
        """All the rows of a query whose only parameters are numbers, ids and flags."""
        schema = pa.schema((c.name, arrow_type(c.type)) for c in select.selected_columns)
        # COPY takes no parameters.
        sql = str(select.compile(self.connection, compile_kwargs={"literal_binds": True}))
        return self._fetch(sql, schema)

    def rows(self, select: sa.Select[*tuple[Any, ...]]) -> Iterator[tuple[Any, ...]]:
        """`fetch`, as tuples. For many rows it is several times faster than `execute`."""
        return zip(*(column.to_pylist() for column in self.fetch(select).columns), strict=True)

    def insert(self, table: sa.Table, rows: pa.Table | list[dict[str, Any]]) -> None:
        if isinstance(rows, list):
            rows = pa.Table.from_pylist(
                rows, pa.schema((column.name, arrow_type(column.type)) for column in table.columns)
            )
        if len(rows):
            self._insert(table, rows)

    def delete(self, column: sa.Column[int], ids: Collection[int]) -> None:
        """Delete the rows that have one of these ids in a column."""
        if ids:
            self.execute(column.table.delete().where(among(column, ids)))

    def update(self, table: sa.Table, rows: list[dict[str, Any]]) -> None:
        """Give the rows with these values of `id` their other values, in one statement."""
        if not rows:
            return
        columns = (sa.Column(name, table.c[name].type) for name in rows[0])
        changed = sa.Table("changed", sa.MetaData(), *columns, prefixes=["TEMPORARY"])
        changed.create(self.connection)
        self.insert(changed, rows)
        values = {name: changed.c[name] for name in rows[0] if name != "id"}
        self.execute(table.update().where(table.c.id == changed.c.id).values(values))
        changed.drop(self.connection)

    @abstractmethod
    def _fetch(self, sql: str, schema: pa.Schema) -> pa.Table: ...

    @abstractmethod
    def _insert(self, table: sa.Table, rows: pa.Table) -> None: ...


class DuckDB(Database):
    def __init__(self, connection: sa.Connection) -> None:
        super().__init__(connection)
        # Where it takes Python for interactive, DuckDB draws a bar of its own on standard output.
        self.driver.execute("SET enable_progress_bar = false")

    def _fetch(self, sql: str, schema: pa.Schema) -> pa.Table:
        return self.driver.execute(sql).to_arrow_table().cast(schema).combine_chunks()

    def _insert(self, table: sa.Table, rows: pa.Table) -> None:
        if len(rows) <= _BULK_ROWS:
            self._append(table, rows)
            return
        # With several threads, each bulk insert starts row groups of its own. The commit then
        # rewrites them all to fill them, and leaves half the file empty. DuckDB 1.5 also hides such
        # rows from their own transaction, and so from the index, after an INSERT of no rows.
        self.driver.execute("SET threads = 1")
        self._append(table, rows)
        self.driver.execute("RESET threads")

    def _append(self, table: sa.Table, rows: pa.Table) -> None:
        from duckdb import ColumnExpression, ConstantExpression

        # A registered view would do, but a commit takes time by the square of their number.
        given = set(rows.column_names)
        columns = (
            ColumnExpression(name) if name in given else ConstantExpression(None)
            for name in self._stored_columns(table)
        )
        self.driver.from_arrow(rows.to_reader()).select(*columns).insert_into(table.name)

    def _stored_columns(self, table: sa.Table) -> list[str]:
        """Migrations add columns at the end, so their order is the store's to tell."""
        return self.driver.table(table.name).columns


class PostgreSQL(Database):
    def _fetch(self, sql: str, schema: pa.Schema) -> pa.Table:
        buffer = io.BytesIO()
        # Without a header, Arrow would take a first value's U+FEFF for a byte-order mark.
        with self.driver.cursor().copy(f"COPY ({sql}) TO STDOUT (FORMAT csv, HEADER)") as copy:
            header = copy.read()
            buffer.write(header)
            buffer.writelines(copy)
        if buffer.tell() == len(header):
            return schema.empty_table()
        buffer.seek(0)
        text = pyarrow.csv.read_csv(
            buffer,
            pyarrow.csv.ReadOptions(column_names=schema.names, skip_rows=1, block_size=1 << 30),
            pyarrow.csv.ParseOptions(newlines_in_values=True, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(schema.names, pa.string()),
                null_values=[""],
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
            ),
        )
        return pa.table([_parsed(flat(text[f.name]), f.type) for f in schema], schema=schema)

    def _insert(self, table: sa.Table, rows: pa.Table) -> None:
        names = ", ".join(f'"{name}"' for name in rows.column_names)
        types = pa.schema((name, arrow_type(table.c[name].type)) for name in rows.column_names)
        statement = f"COPY {table.name} ({names}) FROM STDIN (FORMAT binary)"
        with self.driver.cursor().copy(statement) as to:
            to.write(HEADER)
            for batch in rows.cast(types).to_batches(_ROWS_A_COPY):
                if len(batch):
                    to.write(memoryview(binary_rows(batch)))
            to.write(TRAILER)


def _parsed(text: pa.Array, kind: pa.DataType) -> pa.Array:
    if pa.types.is_boolean(kind):
        return pc.equal(text, "t")
    if not pa.types.is_list(kind):
        return text.cast(kind)
    lists = pc.split_pattern(pc.ascii_trim(text, "{}"), ",")
    items = pc.if_else(pc.equal(lists.values, "NULL"), None, lists.values)
    values = _parsed(items, kind.value_type)
    return pa.ListArray.from_arrays(lists.offsets, values, mask=lists.is_null())
