"""Every row of one store into another, a piece at a time."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import sqlalchemy as sa

from ordcorpus.store import schema
from ordcorpus.store.database import Database
from ordcorpus.store.partitions import document_weight
from ordcorpus.util.arrays import as_numpy, changes
from ordcorpus.util.progress import stage

_TOKENS_AT_A_TIME = 4_000_000
_DOCUMENTS_AT_A_TIME = 1_000_000
_FILE_BYTES_AT_A_TIME = 200_000_000


def copy_rows(source: Database, target: Database) -> dict[str, int]:
    """Fill a new store, and count each table's rows. The revision is copied too."""
    target.execute(schema.corpus.delete())
    edges = _edges(source)
    plan = [
        (table, condition)
        for table in schema.metadata.tables.values()
        for condition in _pieces(table, edges)
    ]
    advance, counts = stage("Copying", len(plan)), dict.fromkeys(schema.metadata.tables, 0)
    for table, condition in plan:
        select = table.select().where(condition)
        rows: pa.Table | list[dict[str, object]]
        if "bytes" in table.c:
            # `fetch` has no way to read bytes from PostgreSQL.
            rows = list(map(dict, source.execute(select).mappings()))
        else:
            rows = source.fetch(select)
        target.insert(table, rows)
        counts[table.name] += len(rows)
        advance(1)
    return counts


def _edges(source: Database) -> dict[str, list[int]]:
    """For each kind of owner, the ids at which a new piece starts."""
    sizes = sa.select(schema.documents.c.id, document_weight().label("size"))
    documents = source.fetch(sizes.order_by("id"))
    files = source.fetch(sa.select(*schema.files.c["source_id", "size"]).order_by("source_id"))
    partitions = source.fetch(sa.select(schema.parts.c.id).order_by("id"))
    ones = sa.select(schema.documents.c.permanent_id, sa.literal(1, sa.Integer).label("size"))
    lasting = source.fetch(ones.order_by("permanent_id"))
    return {
        "permanent_id": _firsts(lasting, _DOCUMENTS_AT_A_TIME),
        "document_id": _firsts(documents, _TOKENS_AT_A_TIME),
        "source_id": _firsts(files, _FILE_BYTES_AT_A_TIME),
        "part_id": partitions["id"].to_pylist(),
    }


def _firsts(ids_and_sizes: pa.Table, most: int) -> list[int]:
    ids, sizes = map(as_numpy, ids_and_sizes.columns)
    return ids[changes((np.cumsum(sizes, dtype=np.int64) - sizes) // most)].tolist()


def _pieces(table: sa.Table, edges: dict[str, list[int]]) -> Iterator[sa.ColumnElement[bool]]:
    """Conditions that take every row once, even one whose owner is lost."""
    rest: sa.ColumnElement[bool] = sa.true()
    for name in [name for name in edges if name in table.c][:1]:
        for edge in edges[name][1:]:
            yield sa.and_(rest, table.c[name] < edge)
            rest = table.c[name] >= edge
    yield rest
