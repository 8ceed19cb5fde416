"""Faults in the store's rows. Only PostgreSQL has keys to prevent them, and not on all tables."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import pyarrow as pa
import sqlalchemy as sa

from ordcorpus.errors import counted, listing
from ordcorpus.store import listings, schema
from ordcorpus.store.database import Database
from ordcorpus.store.history import Contents
from ordcorpus.store.partitions import Partition
from ordcorpus.util.arrays import as_numpy

_OWNERS = {
    "document_id": schema.documents.c.id,
    "importer_id": schema.importers.c.id,
    "part_id": schema.parts.c.id,
    "permanent_id": schema.documents.c.permanent_id,
    "sheet_id": schema.sheets.c.id,
    "source_id": schema.sources.c.id,
}
_DAMAGE = (OSError, LookupError, ValueError, pa.ArrowException)


def key_faults(database: Database) -> Iterator[str]:
    for key in (*_OWNERS.values(), schema.documents.c.name):
        repeated = sa.select(key).group_by(key).having(sa.func.count() > 1).limit(10)
        if values := database.execute(repeated).scalars().all():
            yield f"{key} is repeated: {listing(map(str, values))}"
    for table in schema.metadata.tables.values():
        for name, owner in _OWNERS.items():
            if name in table.c and table is not owner.table:
                lost = ~sa.exists().where(owner == table.c[name])
                select = sa.select(sa.func.count()).select_from(table).where(lost)
                if rows := database.execute(select).scalar_one():
                    yield f"{table.name} has {counted(rows, 'row')} whose {name} names nothing"


def file_faults(database: Database) -> Iterator[str]:
    """The transcripts that would not come back as they went in."""
    with_tiers = sa.select(schema.documents.c.source_id).where(schema.documents.c.tiers > 0)
    kept = {*database.execute(with_tiers).scalars(), *listings.transcript_sources(database)}
    for source in listings.stored_sources(database):
        if source.id not in kept:
            continue
        files, sound = listings.files_of(database, source), set()
        for file in files:
            with suppress(*_DAMAGE):
                sound.add(hashlib.sha256(file.content).hexdigest())
            if file.sha256 not in sound:
                yield f"the stored copy of {file.path.name} is not the file that was imported"
        with suppress(*_DAMAGE):
            for _, content in Contents(database, source, files).every():
                sound.add(hashlib.sha256(content).hexdigest())
        if any(file.sha256 not in sound for file in source.earlier):
            yield f"an earlier version of {source.name} is not as it was imported"


def size_faults(documents: pa.Table, partition: Partition) -> Iterator[str]:
    """`documents` is the store's list of all, in order of id."""
    listed = documents.take(np.searchsorted(as_numpy(documents["id"]), partition.document_ids))
    batch = partition.batch
    sizes = {
        "sentences": batch.rows_per_document("sentences"),
        "tokens": np.diff(batch.document_edges),
        "words": batch.words_per_document(),
        "tiers": batch.rows_per_document("tiers"),
        "annotations": batch.labels_per_document(),
    }
    for name, counts in sizes.items():
        for row in np.flatnonzero(counts != as_numpy(listed[name])):
            document, expected = (listed[column][row].as_py() for column in ("name", name))
            yield f"the number of {name} in {document} is {counts[row]:,}, and was {expected:,}"
