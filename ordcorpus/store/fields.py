"""Metadata of documents and speakers."""

import pyarrow as pa
import sqlalchemy as sa

from ordcorpus.model.arrays import encode
from ordcorpus.model.batch import with_columns
from ordcorpus.model.values import as_date, as_number
from ordcorpus.store import schema
from ordcorpus.store.database import Database

DocumentValues = dict[tuple[int, str], str]
"""(document id, field) to value. An empty value clears the field."""

SpeakerValues = dict[tuple[str, str, str], str]
"""(speaker, pattern of document names, field) to value. An empty value clears the field."""


def with_typed_values(rows: pa.Table) -> pa.Table:
    """Add `number` and `date`, so that SQL can compare values without casting."""
    distinct, numbers = encode(rows["value"])
    values = distinct.to_pylist()
    return with_columns(
        rows,
        number=pa.array(map(as_number, values), pa.float64()).take(numbers),
        date=pa.array(map(as_date, values), pa.date32()).take(numbers),
    )


def document_fields(database: Database) -> pa.Table:
    return database.fetch(sa.select(*schema.document_fields.c["document_id", "field", "value"]))


def sheet_values_by_name(database: Database, document_ids: list[int]) -> dict[tuple[str, str], str]:
    """What sheets said of these documents, by (document name, field)."""
    fields, documents = schema.document_fields.c, schema.documents.c
    select = sa.select(documents.name, fields.field, fields.value).where(
        documents.id == fields.document_id, fields.from_sheet, documents.id.in_(document_ids)
    )
    return {(row.name, row.field): row.value for row in database.execute(select)}


def set_document_fields(database: Database, values: DocumentValues) -> None:
    """Store a sheet's values. They override a file's own, which an empty cell leaves alone."""
    _set(database, schema.document_fields, ("document_id", "field"), values)


def speaker_fields(database: Database) -> pa.Table:
    columns = schema.speaker_fields.c["speaker", "documents", "field", "value"]
    return database.fetch(sa.select(*columns))


def set_speaker_fields(database: Database, values: SpeakerValues) -> None:
    _set(database, schema.speaker_fields, ("speaker", "documents", "field"), values)


def _set(
    database: Database,
    table: sa.Table,
    key: tuple[str, ...],
    values: DocumentValues | SpeakerValues,
) -> None:
    # Rewriting the fields concerned in bulk is far quicker than a statement for each value.
    fields = {row[-1] for row in values}
    if not fields:
        return
    concerned = table.c.field.in_(fields)
    rows = {
        tuple(row[name] for name in key): dict(row)
        for row in database.execute(sa.select(table).where(concerned)).mappings()
    }
    for row_key, value in values.items():
        if value:
            rows[row_key] = dict(
                zip(key, row_key, strict=True),
                value=value,
                number=as_number(value),
                date=as_date(value),
                from_sheet=True,
            )
        elif rows.get(row_key, {}).get("from_sheet", True):
            rows.pop(row_key, None)
    database.execute(table.delete().where(concerned))
    database.insert(table, list(rows.values()))
