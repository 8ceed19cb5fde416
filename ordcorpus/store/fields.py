"""Metadata of documents and speakers: the sheets, their cells, and the values in force."""

from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Literal, NamedTuple

import pyarrow as pa
import sqlalchemy as sa

from ordcorpus.model.batch import with_columns
from ordcorpus.model.values import as_date, as_number
from ordcorpus.store import schema
from ordcorpus.store.database import Database, among
from ordcorpus.util.arrays import encode, strings

SheetKind = Literal["document", "speaker", "codes"]


class StoredSheet(NamedTuple):
    """Format 0001 did not record which sheet gave a value.

    So each kind of its values belongs to a sheet without a path, and its sheets have no kind.
    """

    id: int
    path: Path | None
    kind: SheetKind | None


class DocumentCell(NamedTuple):
    sheet_id: int
    permanent_id: int
    key: str
    """What the row called its document."""
    field: str
    value: str | None
    """An empty cell overrules what earlier sheets say."""


class SpeakerCell(NamedTuple):
    sheet_id: int
    speaker: str
    documents: str
    """A pattern of the documents' names."""
    key: str
    """The pattern as the row has it, which differs once its document is renamed."""
    field: str
    value: str | None


def with_typed_values(rows: pa.Table) -> pa.Table:
    """Add `number` and `date`, so that SQL can compare values without casting."""
    distinct, numbers = encode(rows["value"].fill_null(""))
    values = distinct.to_pylist()
    return with_columns(
        rows,
        number=pa.array(map(as_number, values), pa.float64()).take(numbers),
        date=pa.array([as_date(v.partition(" ")[0]) for v in values], pa.date32()).take(numbers),
    )


def document_fields(database: Database) -> pa.Table:
    return database.fetch(sa.select(*schema.document_fields.c["document_id", "field", "value"]))


def speaker_fields(database: Database) -> pa.Table:
    columns = schema.speaker_fields.c["speaker", "documents", "field", "value"]
    return database.fetch(sa.select(*columns))


def file_speaker_fields(database: Database) -> pa.Table:
    return database.fetch(sa.select(schema.file_speaker_fields))


def speakers_described_by_files(database: Database) -> set[tuple[str, str]]:
    """Each code, with its document's name."""
    fields, documents = schema.file_speaker_fields.c, schema.documents.c
    select = sa.select(fields.speaker, documents.name).where(documents.id == fields.document_id)
    return {(speaker, name) for speaker, name in database.rows(select.distinct())}


def described_documents(database: Database) -> set[str]:
    """The names of those that have a value from a sheet."""
    fields, documents = schema.document_fields.c, schema.documents.c
    select = sa.select(documents.name).where(documents.id == fields.document_id, fields.from_sheet)
    return {name for (name,) in database.rows(select.distinct())}


def sheets(database: Database) -> list[StoredSheet]:
    """The stored metadata sheets, in the order of their last import."""
    rows = database.rows(schema.sheets.select().order_by("id"))
    return [StoredSheet(id_, path and Path(path), kind) for id_, path, kind in rows]


def document_cells(database: Database, sheet_id: int) -> list[DocumentCell]:
    columns = schema.document_cells.c
    select = sa.select(*columns[*DocumentCell._fields]).where(columns.sheet_id == sheet_id)
    return list(map(DocumentCell._make, database.rows(select)))


def cells_of_documents(database: Database, permanent_ids: Collection[int]) -> list[DocumentCell]:
    if not permanent_ids:
        return []
    columns = schema.document_cells.c
    select = sa.select(*columns[*DocumentCell._fields])
    rows = database.rows(select.where(among(columns.permanent_id, permanent_ids)))
    return list(map(DocumentCell._make, rows))


def speaker_cells(database: Database) -> list[SpeakerCell]:
    select = sa.select(*schema.speaker_cells.c[*SpeakerCell._fields])
    return list(map(SpeakerCell._make, database.rows(select)))


def field_names(database: Database, sheet: StoredSheet) -> set[str]:
    cells = (schema.document_cells if sheet.kind == "document" else schema.speaker_cells).c
    select = sa.select(cells.field).where(cells.sheet_id == sheet.id).distinct()
    return {field for (field,) in database.rows(select)}


def add_sheet(database: Database, path: Path, kind: SheetKind) -> int:
    sheet_id = database.next_id(schema.sheets.c.id)
    database.insert(schema.sheets, [{"id": sheet_id, "path": str(path), "kind": kind}])
    return sheet_id


def delete_sheets(database: Database, sheet_ids: Collection[int]) -> None:
    for table in (schema.document_cells, schema.speaker_cells, schema.codes):
        database.delete(table.c.sheet_id, sheet_ids)
    database.delete(schema.sheets.c.id, sheet_ids)


def add_document_cells(database: Database, cells: Collection[DocumentCell]) -> None:
    _insert(database, schema.document_cells, cells)


def clear_document_cells(database: Database, permanent_id: int, values: Mapping[str, str]) -> None:
    """Empty those of a document's cells that have these values, by field."""
    cells = schema.document_cells
    for field, value in values.items():
        rows = (
            cells.c.permanent_id == permanent_id,
            cells.c.field == field,
            cells.c.value == value,
        )
        database.execute(cells.update().where(*rows).values(value=None, number=None, date=None))


def set_speaker_cells(database: Database, cells: Collection[SpeakerCell]) -> None:
    """Replace the speaker cells of all sheets: in bulk, far quicker than a statement for each."""
    database.execute(schema.speaker_cells.delete())
    _insert(database, schema.speaker_cells, cells)


def rename_in_speaker_cells(database: Database, new_names: Mapping[str, str]) -> None:
    """A speaker's row that names one document follows it."""
    folded = {old.casefold(): new for old, new in new_names.items()}
    cells = speaker_cells(database)
    if any(cell.documents.casefold() in folded for cell in cells):
        renamed = [
            cell._replace(documents=folded.get(cell.documents.casefold(), cell.documents))
            for cell in cells
        ]
        set_speaker_cells(database, renamed)


def _insert(database: Database, table: sa.Table, cells: Collection[tuple[object, ...]]) -> None:
    if cells:
        *keys, values = zip(*cells, strict=True)
        names = [column.name for column in table.columns][: len(keys) + 1]
        rows = pa.table([*map(pa.array, keys), strings(values)], names)
        database.insert(table, with_typed_values(rows))
