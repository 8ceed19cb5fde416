"""What the store holds: sources, documents and speakers."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

import pyarrow as pa
import sqlalchemy as sa

from ordcorpus.model.document import Media
from ordcorpus.model.sources import (
    EarlierFile,
    LastImport,
    SourceFile,
    StoredDocument,
    StoredSource,
)
from ordcorpus.store import schema
from ordcorpus.store.database import Database, among


def stored_sources(database: Database) -> list[StoredSource]:
    paths = cache(Path)
    files: dict[int, list[SourceFile]] = defaultdict(list)
    # PostgreSQL would sort by its locale.
    for source_id, path, sha256, size in sorted(database.rows(schema.files.select())):
        files[source_id].append(SourceFile(paths(path), sha256, size))
    imported: dict[int, dict[Path, LastImport]] = defaultdict(dict)
    for source_id, path, sha256, base in database.rows(schema.imported_paths.select()):
        imported[source_id][paths(path)] = LastImport(sha256, base)
    earlier: dict[int, list[EarlierFile]] = defaultdict(list)
    for source_id, _, *facts in database.rows(schema.earlier_files.select().order_by("number")):
        earlier[source_id].append(EarlierFile(*facts))
    held: dict[int, dict[str, StoredDocument]] = defaultdict(dict)
    columns = schema.documents.c["source_id", "name", "id", "permanent_id", "words"]
    for source_id, name, *facts in database.rows(sa.select(*columns).order_by("id")):
        held[source_id][name] = StoredDocument(*facts)
    return [
        StoredSource(
            id_, name, importer, whole, options, files[id_], held[id_], imported[id_], earlier[id_]
        )
        for id_, name, importer, whole, options in database.rows(
            schema.sources.select().order_by("id")
        )
    ]


def stored_files(
    database: Database, sources: Iterable[StoredSource]
) -> dict[StoredSource, list[SourceFile]]:
    """The files of transcripts with their bytes, as they are now."""
    by_id, pieces = {source.id: source for source in sources}, schema.file_pieces
    packed: dict[tuple[int, str], list[bytes]] = defaultdict(list)
    if by_id:
        select = pieces.select().where(among(pieces.c.source_id, by_id)).order_by("number")
        for row in database.execute(select):
            packed[row.source_id, row.sha256].append(row.bytes)
    return {
        source: [replace(f, packed=b"".join(packed[source.id, f.sha256])) for f in source.files]
        for source in by_id.values()
    }


def files_of(database: Database, source: StoredSource) -> list[SourceFile]:
    return stored_files(database, [source])[source]


def timed_labels(database: Database, source_ids: Iterable[int]) -> pa.Table:
    """These sources' annotations, each with its `source_id`, its `file` and its tier's `name`."""
    documents, tiers, annotations = schema.documents.c, schema.tiers.c, schema.annotations.c
    return database.fetch(
        sa.select(
            documents.source_id,
            *tiers["file", "name"],
            *annotations["start_time", "end_time", "value"],
        )
        .where(documents.id == tiers.document_id, documents.id == annotations.document_id)
        .where(tiers.number == annotations.tier, among(documents.source_id, source_ids))
    )


def transcript_sources(database: Database) -> set[int]:
    """The ids of the sources that are transcripts."""
    return set(database.execute(sa.select(schema.file_pieces.c.source_id).distinct()).scalars())


def recording_places(
    database: Database, sources: Iterable[StoredSource]
) -> dict[str, tuple[Path, list[Media]]]:
    """For each document of speech, the file from which its recording is sought, and its links.

    A table may hold many recordings, so each counts as a file of its own beside the table.
    """
    transcripts, links = transcript_sources(database), media_links(database)
    tiered = {id_ for (id_,) in database.rows(sa.select(schema.tiers.c.document_id).distinct())}
    places = {}
    for source in sources:
        for name, document in source.documents.items():
            if source.id in transcripts or document.id in tiered:
                path = min(source.files, key=lambda file: file.extension).path
                if source.id not in transcripts:
                    path = path.with_name(re.sub(r"[/\\:]", "_", name) + path.suffix)
                places[name] = path, links[document.id]
    return places


def media_links(
    database: Database, document_ids: Iterable[int] | None = None
) -> dict[int, list[Media]]:
    """The links to recordings, by their documents' ids."""
    links: dict[int, list[Media]] = defaultdict(list)
    select = schema.media.select()
    if document_ids is not None:
        select = select.where(among(schema.media.c.document_id, document_ids))
    for row in database.execute(select):
        links[row.document_id].append(Media(*list(row)[1:]))
    return links


def tombstones(database: Database) -> set[str]:
    return {digest for (digest,) in database.rows(schema.tombstones.select())}


def sketches(database: Database, source_ids: Iterable[int]) -> dict[tuple[int, str], list[int]]:
    """The stored MinHash sketches, by source and the file's hash."""
    select = schema.sketches.select().where(among(schema.sketches.c.source_id, source_ids))
    return {(source_id, sha256): hashes for source_id, sha256, hashes in database.rows(select)}


def importer_definitions(database: Database) -> dict[str, str]:
    return {row.id: row.definition for row in database.execute(sa.select(schema.importers))}


def importer_encoding(database: Database, source: StoredSource) -> str | None:
    return json.loads(importer_definitions(database)[source.importer_id]).get("encoding")


def documents(database: Database) -> pa.Table:
    names = ("id", "name", "language", "tiers", "annotations", "sentences", "tokens", "words")
    return database.fetch(sa.select(*schema.documents.c[*names, "tagging"]))


def speakers(database: Database) -> pa.Table:
    return database.fetch(sa.select(schema.speakers))


def participants(database: Database, document_ids: Iterable[int]) -> list[tuple[str, str]]:
    """Each (document, person) that a tier of these documents names, even if they say nothing."""
    tiers, documents = schema.tiers.c, schema.documents.c
    select = sa.select(documents.name, tiers.participant, tiers.speaker).where(
        documents.id == tiers.document_id, among(documents.id, document_ids)
    )
    return [
        (name, who) for name, *people in database.rows(select.distinct()) for who in people if who
    ]


def structure_counts(database: Database) -> pa.Table:
    """How many `structures` each `document_id` has, if it has any."""
    owner = schema.structures.c.document_id
    columns: list[Any] = [owner, sa.func.count().label("structures")]
    return database.fetch(sa.select(*columns).group_by(owner))
