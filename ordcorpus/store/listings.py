"""What the store holds: sources, documents and speakers."""

from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from ordcorpus.model.document import Media
from ordcorpus.model.sources import SourceFile, StoredSource
from ordcorpus.store import schema
from ordcorpus.store.database import Database


def stored_sources(database: Database) -> list[StoredSource]:
    files: dict[int, list[SourceFile]] = defaultdict(list)
    columns = schema.files.c["source_id", "path", "sha256", "size"]
    # PostgreSQL would sort by its locale.
    for row in sorted(database.execute(sa.select(*columns)), key=lambda row: row.path):
        files[row.source_id].append(SourceFile(Path(row.path), row.sha256, row.size))
    owned: dict[int, dict[str, int]] = defaultdict(dict)
    columns = schema.documents.c["source_id", "name", "id"]
    for row in database.execute(sa.select(*columns).order_by("id")):
        owned[row.source_id][row.name] = row.id
    return [
        StoredSource(row.id, row.name, row.importer_id, row.whole, files[row.id], owned[row.id])
        for row in database.execute(sa.select(schema.sources).order_by("id"))
    ]


def stored_file(database: Database, source: StoredSource, file: SourceFile) -> SourceFile:
    """An ELAN or Praat file with its bytes, as they were imported."""
    pieces = schema.file_pieces.c
    select = sa.select(pieces.bytes).where(
        pieces.source_id == source.id, pieces.sha256 == file.sha256
    )
    return replace(file, packed=b"".join(database.execute(select.order_by("number")).scalars()))


def transcript_sources(database: Database) -> set[int]:
    """The ids of the sources that are ELAN or Praat files."""
    return set(database.execute(sa.select(schema.file_pieces.c.source_id).distinct()).scalars())


def media_links(database: Database) -> dict[int, list[Media]]:
    """The links to recordings, by their documents' ids."""
    links: dict[int, list[Media]] = defaultdict(list)
    for row in database.execute(sa.select(schema.media)):
        links[row.document_id].append(Media(*list(row)[1:]))
    return links


def sheet_paths(database: Database) -> list[Path]:
    return list(map(Path, database.execute(sa.select(schema.sheets.c.path)).scalars()))


def importer_definitions(database: Database) -> dict[str, str]:
    return {row.id: row.definition for row in database.execute(sa.select(schema.importers))}


def documents(database: Database) -> pa.Table:
    names = ("id", "name", "language", "tiers", "annotations", "sentences", "tokens", "words")
    return database.fetch(sa.select(*schema.documents.c[names]))


def speakers(database: Database) -> pa.Table:
    return database.fetch(sa.select(schema.speakers))


def has_heads(database: Database) -> bool:
    parsed = sa.select(sa.literal(1)).where(schema.sentences.c.heads.is_not(None))
    return database.execute(parsed.limit(1)).first() is not None


def heads(database: Database, document_ids: list[int], first: int, last: int) -> pa.Table:
    """The heads in these documents' sentences that start from token `first` to `last`."""
    columns = schema.sentences.c
    return database.fetch(
        sa.select(*columns["document_id", "first_token", "heads"]).where(
            columns.document_id.in_(document_ids),
            columns.first_token.between(first, last),
            columns.heads.is_not(None),
        )
    )


def structure_counts(database: Database) -> pa.Table:
    """How many `structures` each `document_id` has, if it has any."""
    owner = schema.structures.c.document_id
    columns: list[Any] = [owner, sa.func.count().label("structures")]
    return database.fetch(sa.select(*columns).group_by(owner))
