"""Changing which sources and documents a store holds."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from ordcorpus.model.batch import Batch
from ordcorpus.model.sources import SourceFile, StoredSource
from ordcorpus.store import fields, schema
from ordcorpus.store.connect import new_revision
from ordcorpus.store.database import Database, chunked
from ordcorpus.store.listings import documents, importer_definitions, sheet_paths
from ordcorpus.store.parts import Part, PartWriter

# DuckDB holds 122,880 rows in memory at a time, however long they are.
_PIECE_BYTES = 1000
_MOST_WAITING_PIECES = 50_000


class Writer:
    """Gathers changes and makes them in bulk, inside the caller's transaction."""

    def __init__(
        self, database: Database, part_tokens: int, on_part: Callable[[Part], None]
    ) -> None:
        self.database = database
        self._parts = PartWriter(database, part_tokens, on_part)
        self._importers = set(importer_definitions(database))
        self._next_source = database.next_id(schema.sources.c.id)
        self._changed = False
        self._sources: list[dict[str, Any]] = []
        self._files: list[dict[str, Any]] = []
        self._pieces: list[dict[str, Any]] = []
        self._leaving: list[StoredSource] = []
        self._inherited: dict[tuple[str, str], str] = {}

    def add_source(
        self, name: str, importer_id: str, definition: str, files: Sequence[SourceFile]
    ) -> int:
        self._changed = True
        if importer_id not in self._importers:
            self._importers.add(importer_id)
            self.database.insert(schema.importers, [{"id": importer_id, "definition": definition}])
        source_id, self._next_source = self._next_source, self._next_source + 1
        self._sources.append(
            {"id": source_id, "name": name, "importer_id": importer_id, "whole": True}
        )
        for file in files:
            self._files.append({**vars(file), "source_id": source_id, "path": str(file.path)})
        for sha256, packed in {file.sha256: file.packed or b"" for file in files}.items():
            owner = {"source_id": source_id, "sha256": sha256}
            self._pieces += [
                {**owner, "number": number, "bytes": packed[start : start + _PIECE_BYTES]}
                for number, start in enumerate(range(0, len(packed), _PIECE_BYTES))
            ]
        if len(self._pieces) > _MOST_WAITING_PIECES:
            self._write_sources()
        return source_id

    def add_documents(self, batch: Batch) -> None:
        self._parts.append(batch, self._write_sources)

    def move_file(self, source: StoredSource, old: Path, new: Path) -> None:
        files = schema.files
        row = sa.and_(files.c.source_id == source.id, files.c.path == str(old))
        self.database.execute(files.update().where(row).values(path=str(new)))

    def retire(self, source: StoredSource) -> None:
        """Drop a source that is being replaced. Namesakes inherit what sheets said of it."""
        self._changed = True
        self._leaving.append(source)

    def remove(self, source: StoredSource, names: Sequence[str]) -> None:
        """Drop some of a source's documents, and the source with its last one."""
        self._changed = True
        self._parts.delete([source.documents[name] for name in names])
        if set(names) == set(source.documents):
            self._delete_sources([source.id])
        else:
            sources = schema.sources
            self.database.execute(
                sources.update().where(sources.c.id == source.id).values(whole=False)
            )

    def finish_documents(self) -> None:
        self._write_sources()
        self._parts.finish()
        self.set_document_fields(self._inherited)

    def set_document_fields(self, values: Mapping[tuple[str, str], str]) -> None:
        """Store a sheet's values, given by (document name, field)."""
        if not values:
            return
        self._changed = True
        stored = documents(self.database)
        ids = dict(zip(stored["name"].to_pylist(), stored["id"].to_pylist(), strict=True))
        by_id = {
            (ids[name], field): value for (name, field), value in values.items() if name in ids
        }
        fields.set_document_fields(self.database, by_id)

    def note_sheet(self, path: Path) -> None:
        """Remember a sheet, so that no result is ever saved over it."""
        if path not in sheet_paths(self.database):
            self.database.insert(schema.sheets, [{"path": str(path)}])

    def set_speaker_fields(self, values: fields.SpeakerValues) -> None:
        self._changed |= bool(values)
        fields.set_speaker_fields(self.database, values)

    def close(self) -> None:
        if self._changed:
            importers = schema.importers
            unused = importers.c.id.not_in(sa.select(schema.sources.c.importer_id))
            self.database.execute(importers.delete().where(unused))
            new_revision(self.database)

    def _write_sources(self) -> None:
        leaving = [id_ for source in self._leaving for id_ in source.documents.values()]
        self._inherited |= fields.sheet_values_by_name(self.database, leaving)
        self._parts.delete(leaving)
        self._delete_sources([source.id for source in self._leaving])
        self.database.insert(schema.sources, self._sources)
        self.database.insert(schema.files, self._files)
        self.database.insert(schema.file_pieces, self._pieces)
        self._leaving, self._sources, self._files, self._pieces = [], [], [], []

    def _delete_sources(self, source_ids: list[int]) -> None:
        for ids in chunked(source_ids):
            for key in (
                schema.file_pieces.c.source_id,
                schema.files.c.source_id,
                schema.sources.c.id,
            ):
                self.database.execute(key.table.delete().where(key.in_(ids)))
