"""Parts: runs of whole documents, each with its own entries, read and written in bulk."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from uuid import uuid4

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import sqlalchemy as sa

from ordcorpus.errors import StoreError
from ordcorpus.model.batch import (
    DETAILS,
    DOCUMENTS,
    Batch,
    concatenate,
    distinct_entries,
    with_columns,
)
from ordcorpus.store import schema
from ordcorpus.store.database import Database, among
from ordcorpus.store.fields import with_typed_values
from ordcorpus.util.arrays import NO_INTS, Ints, as_numpy, edges_of, flat

_ENTRY_COLUMNS = [name for name in schema.entries.columns.keys() if name not in ("part_id", "id")]  # noqa: SIM118
_INDEXED_DETAILS = ("sentences", "structures", "structure_attributes", "tiers", "annotations")
_ALL = sa.true()
# A timed token or an annotation takes about this many times as long to load and index as a token
# of text, and correcting one file costs that for its whole part.
_RECORDING_WEIGHT = 12


@dataclass(frozen=True)
class Part:
    """A part as stored. Row `i` of the batch's documents has the id `document_ids[i]`."""

    version: str
    batch: Batch
    document_ids: Ints


def document_weight() -> sa.ColumnElement[int]:
    """What a document costs, in tokens of text."""
    columns = schema.documents.c
    return sa.case((columns.tiers > 0, _RECORDING_WEIGHT), else_=1) * (
        columns.tokens + columns.annotations
    )


def part_versions(database: Database) -> dict[int, str]:
    rows = database.execute(sa.select(schema.parts).order_by(schema.parts.c.id))
    return {row.id: row.version for row in rows}


def load_part(database: Database, part_id: int, version: str) -> Part:
    """What a segment is built from."""
    return _load_part(database, part_id, version)[0]


def load_sources(database: Database, source_ids: Collection[int]) -> Iterator[Part]:
    """The tokens and the files' own fields of these sources' documents, a part at a time."""
    wanted = among(schema.documents.c.source_id, source_ids)
    holders = sa.select(schema.documents.c.part_id).where(wanted).distinct()
    for part_id in sorted(database.execute(holders).scalars()):
        yield _load_part(database, part_id, "", wanted, ["sentences", "document_fields"])[0]


def _load_part(
    database: Database,
    part_id: int,
    version: str,
    wanted: sa.ColumnElement[bool] = _ALL,
    detail_names: Sequence[str] = _INDEXED_DETAILS,
) -> tuple[Part, Ints]:
    """A part, and the stored id of each of its entries."""
    in_part = sa.and_(schema.documents.c.part_id == part_id, wanted)
    documents = database.fetch(
        sa.select(*schema.documents.c["id", *DOCUMENTS.names]).where(in_part).order_by("id")
    )
    document_ids = as_numpy(documents["id"])
    details = {}
    for name in detail_names:
        table = schema.detail_table(name)
        order = ["document_id", "number" if "number" in table.c else "structure"]
        columns = dict.fromkeys([*DETAILS[name].names, *order])
        owned = table.c.document_id.in_(sa.select(schema.documents.c.id).where(in_part))
        rows = database.fetch(sa.select(*table.c[*columns]).where(owned))
        rows = rows.sort_by([(key, "ascending") for key in order]).select(DETAILS[name].names)
        owners = np.searchsorted(document_ids, as_numpy(rows["document_id"])).astype(np.int32)
        details[name] = with_columns(rows, document_id=owners)
    entries, entry_ids = _load_entries(database, part_id)
    batch = Batch(documents.select(DOCUMENTS.names), entries, details)
    rows_of_ids = np.full(max(entry_ids.max(initial=0), batch.stream.max(initial=0)) + 1, -1)
    rows_of_ids[entry_ids] = np.arange(len(entry_ids))
    batch = batch.renumbered(entries, rows_of_ids)
    if batch.stream.min(initial=0) < 0:
        raise StoreError(f"the store is damaged: part {part_id} has lost some of its entries")
    return Part(version, batch, document_ids), entry_ids


def _load_entries(database: Database, part_id: int) -> tuple[pa.Table, Ints]:
    table, extra = schema.entries, schema.entry_attributes
    entries = database.fetch(
        sa.select(*table.c["id", *_ENTRY_COLUMNS]).where(table.c.part_id == part_id).order_by("id")
    )
    values = database.fetch(sa.select(extra).where(extra.c.part_id == part_id))
    for name in sorted(values["name"].unique().to_pylist()):
        of_attribute = values.filter(pc.equal(values["name"], name))
        column = of_attribute["value"].take(
            pc.index_in(entries["id"], flat(of_attribute["entry_id"]))
        )
        entries = entries.append_column(name, column)
    return entries.drop_columns("id"), as_numpy(entries["id"])


class PartWriter:
    """Adds documents to the last part and deletes them from any.

    `on_part` gets every part that changed, once, in its final state.
    """

    def __init__(
        self, database: Database, part_tokens: int, on_part: Callable[[Part], None]
    ) -> None:
        self._database, self._part_tokens, self._on_part = database, part_tokens, on_part
        self._next_document = database.next_id(schema.documents.c.id)
        self._next_part = database.next_id(schema.parts.c.id)
        self._waiting: list[Batch] = []
        self._changed: set[int] = set()
        last = self._next_part - 1
        self._joining: int | None = last or None
        size = sa.select(sa.func.sum(document_weight())).where(schema.documents.c.part_id == last)
        self._size = int(database.execute(size).scalar() or 0)

    def append(self, batch: Batch, before_insert: Callable[[], None]) -> None:
        """Queue documents. Their sources' rows must be stored once `before_insert` has run."""
        weights = np.where(batch.rows_per_document("tiers") > 0, _RECORDING_WEIGHT, 1)
        size = int(
            weights @ (np.diff(batch.document_edges) + batch.rows_per_document("annotations"))
        )
        if self._size and self._size + size > self._part_tokens:
            before_insert()
            self._flush()
            self._joining, self._size = None, 0
        self._waiting.append(batch)
        self._size += size

    def delete(self, document_ids: Collection[int]) -> None:
        if not document_ids:
            return
        documents = schema.documents.c
        holders = sa.select(documents.part_id).where(among(documents.id, document_ids)).distinct()
        self._changed.update(self._database.execute(holders).scalars())
        for name in DETAILS:
            self._database.delete(schema.detail_table(name).c.document_id, document_ids)
        self._database.delete(documents.id, document_ids)

    def finish(self) -> None:
        self._flush()
        parts = schema.parts
        for part_id in sorted(self._changed):
            part, entry_ids = _load_part(self._database, part_id, uuid4().hex)
            # The words of a removed recording must not linger in the lexicon.
            unused = np.bincount(part.batch.stream, minlength=len(entry_ids)) == 0
            self._delete_entries(part_id, entry_ids[unused].tolist())
            if len(part.document_ids):
                update = parts.update().where(parts.c.id == part_id).values(version=part.version)
                self._database.execute(update)
                self._on_part(part)
            else:
                self._database.execute(parts.delete().where(parts.c.id == part_id))
        self._changed.clear()

    def _flush(self) -> None:
        if not self._waiting:
            return
        batch = concatenate(self._waiting)
        self._waiting = []
        document_ids = self._next_document + np.arange(len(batch.documents), dtype=np.int32)
        self._next_document += len(document_ids)
        if self._joining is not None:
            part_id = self._joining
            self._changed.add(part_id)
            batch = self._join_entries(part_id, batch)
        else:
            part_id, version = self._next_part, uuid4().hex
            self._next_part += 1
            self._on_part(Part(version, batch, document_ids))
            self._database.insert(schema.parts, [{"id": part_id, "version": version}])
            self._insert_entries(part_id, batch.entries, np.arange(len(batch.entries)))
        self._insert_documents(part_id, batch, document_ids)

    def _join_entries(self, part_id: int, batch: Batch) -> Batch:
        """Store the entries that a part lacks, and give the batch the part's entry ids."""
        stored, stored_ids = _load_entries(self._database, part_id)
        entries, rows = distinct_entries(stored, batch.entries)
        ids = np.full(len(entries), -1)
        ids[rows[: len(stored)]] = stored_ids
        new = np.flatnonzero(ids < 0)
        ids[new] = stored_ids.max(initial=-1) + 1 + np.arange(len(new))
        self._insert_entries(part_id, entries.take(new), ids[new])
        by_id = np.zeros(ids.max(initial=-1) + 1, np.int64)
        by_id[ids] = np.arange(len(ids))
        return batch.renumbered(
            entries.take(by_id if len(ids) else NO_INTS), ids[rows[len(stored) :]]
        )

    def _insert_entries(self, part_id: int, entries: pa.Table, ids: Ints) -> None:
        keys = {"part_id": np.full(len(ids), part_id, np.int32)}
        named = [name for name in entries.column_names if name in _ENTRY_COLUMNS]
        self._database.insert(schema.entries, with_columns(entries.select(named), id=ids, **keys))
        for name in sorted(set(entries.column_names) - set(named)):
            rows = pa.table(
                {**keys, "entry_id": ids, "name": pa.repeat(name, len(ids)), "value": entries[name]}
            )
            self._database.insert(schema.entry_attributes, rows.filter(entries[name].is_valid()))

    def _delete_entries(self, part_id: int, entry_ids: list[int]) -> None:
        for key in (schema.entry_attributes.c.entry_id, schema.entries.c.id) if entry_ids else ():
            rows = sa.and_(key.table.c.part_id == part_id, among(key, entry_ids))
            self._database.execute(key.table.delete().where(rows))

    def _insert_documents(self, part_id: int, batch: Batch, ids: Ints) -> None:
        sentence_counts = batch.rows_per_document("sentences")
        documents = with_columns(
            batch.documents,
            id=ids,
            part_id=np.full(len(ids), part_id),
            tiers=batch.rows_per_document("tiers"),
            annotations=batch.labels_per_document(),
            sentences=sentence_counts,
            tokens=np.diff(batch.document_edges),
            words=batch.words_per_document(),
        )
        self._database.insert(schema.documents, documents)
        for name, rows in batch.details.items():
            owners = as_numpy(rows["document_id"])
            if name == "sentences":
                rows = with_columns(
                    rows,
                    number=np.arange(len(rows)) - edges_of(sentence_counts)[owners],
                    first_token=batch.sentence_edges[:-1] - batch.document_edges[owners],
                )
            elif name == "document_fields":
                rows = with_typed_values(rows)
            table = schema.detail_table(name)
            self._database.insert(table, with_columns(rows, document_id=ids[owners]))
