"""Metadata of documents and speakers."""

import pyarrow as pa
import sqlalchemy as sa

from ordcorpus.model.arrays import encode, strings
from ordcorpus.model.batch import with_columns
from ordcorpus.model.values import as_date, as_number, code_resolver
from ordcorpus.store import schema
from ordcorpus.store.database import Database, chunked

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
        date=pa.array([as_date(v.partition(" ")[0]) for v in values], pa.date32()).take(numbers),
    )


def document_fields(database: Database) -> pa.Table:
    return database.fetch(sa.select(*schema.document_fields.c["document_id", "field", "value"]))


def sheet_values_by_name(database: Database, document_ids: list[int]) -> dict[tuple[str, str], str]:
    """What sheets said of these documents, by (document name, field)."""
    fields, documents = schema.document_fields.c, schema.documents.c
    select = sa.select(documents.name, fields.field, fields.value).where(
        documents.id == fields.document_id, fields.from_sheet
    )
    return {
        (row.name, row.field): row.value
        for ids in chunked(document_ids)
        for row in database.execute(select.where(documents.id.in_(ids)))
    }


def set_document_fields(database: Database, values: DocumentValues) -> None:
    """Store a sheet's values. They override a file's own, which an empty cell leaves alone."""
    _set(database, schema.document_fields, ("document_id", "field"), values)


def speaker_fields(database: Database) -> pa.Table:
    columns = schema.speaker_fields.c["speaker", "documents", "field", "value"]
    return database.fetch(sa.select(*columns))


def set_speaker_fields(database: Database, values: SpeakerValues) -> None:
    if not values:
        return
    # A row stored before its speaker's recording came may spell the code another way.
    heard = database.fetch(sa.select(schema.speakers.c.speaker).distinct())
    code = code_resolver(heard["speaker"].to_pylist())
    columns = (column.to_pylist() for column in speaker_fields(database).columns[:3])
    given = {(speaker, pattern.casefold(), field) for speaker, pattern, field in values}
    outdated = {
        (speaker, pattern, field): ""
        for speaker, pattern, field in zip(*columns, strict=True)
        if (code(speaker), pattern.casefold(), field) in given
    }
    _set(database, schema.speaker_fields, ("speaker", "documents", "field"), outdated | values)


def _set(
    database: Database,
    table: sa.Table,
    key: tuple[str, ...],
    values: DocumentValues | SpeakerValues,
) -> None:
    """Rewrite the table in bulk, which is far quicker than a statement for each value."""
    if not values:
        return
    stored = database.fetch(sa.select(table))
    keys = zip(*(stored[name].to_pylist() for name in key), strict=True)
    has_own = "from_sheet" in stored.column_names
    from_sheet = stored["from_sheet"].to_pylist() if has_own else [True] * len(stored)
    kept = [
        row not in values or not (values[row] or is_sheets)
        for row, is_sheets in zip(keys, from_sheet, strict=True)
    ]
    filled = {row: value for row, value in values.items() if value}
    columns = {name: [row[number] for row in filled] for number, name in enumerate(key)}
    new = with_typed_values(pa.table({**columns, "value": strings(list(filled.values()))}))
    new = with_columns(new, from_sheet=pa.repeat(True, len(new)))
    database.execute(table.delete())
    database.insert(table, stored.filter(pa.array(kept, pa.bool_())))
    database.insert(table, new.select(stored.column_names).cast(stored.schema))
