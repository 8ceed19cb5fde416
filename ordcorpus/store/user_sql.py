"""A user's own SELECT, which can change nothing."""

from decimal import Decimal
from itertools import count
from typing import Any

import pyarrow as pa

from ordcorpus.errors import UsageError
from ordcorpus.store.connect import transaction
from ordcorpus.store.location import Folder, Location, Server

_ONE_SELECT = "sql runs one SELECT statement, and never changes the corpus"


def select(location: Location, statement: str) -> pa.Table:
    with transaction(location) as database:
        if isinstance(location, Folder):
            table = _on_duckdb(database.driver, statement)
        else:
            table = _on_postgresql(location, statement)
    # Each database has its own names for repeated columns, and formats need distinct ones.
    distinct: list[str] = []
    for name in table.column_names:
        numbered = (f"{name}_{number}" for number in count(2))
        free = (
            candidate for candidate in numbered if candidate not in (*distinct, *table.column_names)
        )
        distinct.append(next(free) if name in distinct else name)
    return pa.table([_savable(column) for column in table.columns], distinct)


def _on_duckdb(connection: Any, statement: str) -> pa.Table:
    import duckdb

    try:
        kinds = [parsed.type for parsed in connection.extract_statements(statement)]
        if kinds != [duckdb.StatementType.SELECT]:
            raise UsageError(_ONE_SELECT)
        return connection.execute(statement).to_arrow_table()
    except duckdb.Error as error:
        raise UsageError(str(error)) from None


def _on_postgresql(location: Server, statement: str) -> pa.Table:
    import psycopg

    # A server-side cursor takes a single query, so nothing can end the read-only transaction.
    with location.session() as connection, connection.cursor(name="user_sql") as cursor:
        try:
            rows = cursor.execute(statement.encode()).fetchall()
        except psycopg.Error as error:
            raise UsageError(f"{error.diag.message_primary or error} ({_ONE_SELECT})") from None
        names = [column.name for column in cursor.description or []]
    return pa.table([_column([row[i] for row in rows]) for i in range(len(names))], names)


def _column(values: list[Any]) -> pa.Array:
    if all(isinstance(value, Decimal | None) for value in values):
        whole = all(value is None or value.as_tuple().exponent == 0 for value in values)
        values = [value if value is None else (int if whole else float)(value) for value in values]
    try:
        return pa.array(values)
    except (pa.ArrowException, OverflowError):
        return pa.array([value if value is None else str(value) for value in values])


def _savable(column: pa.ChunkedArray) -> pa.ChunkedArray | pa.Array:
    """DuckDB's sums are 128-bit decimals, and no file format takes its intervals."""
    if pa.types.is_interval(column.type):
        return pa.array(
            [
                v if v is None else f"{v.months} months {v.days} days {v.nanoseconds / 1e9} s"
                for v in column.to_pylist()
            ],
            pa.string(),
        )
    return _column(column.to_pylist()) if pa.types.is_decimal(column.type) else column
