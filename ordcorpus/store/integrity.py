"""Faults in the store's rows. Only PostgreSQL has keys to prevent them, and not on all tables."""

import hashlib
from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import sqlalchemy as sa

from ordcorpus.errors import counted, listing
from ordcorpus.model.arrays import as_numpy
from ordcorpus.store import listings, schema
from ordcorpus.store.database import Database
from ordcorpus.store.parts import Part

_OWNERS = {
    "document_id": schema.documents,
    "importer_id": schema.importers,
    "part_id": schema.parts,
    "source_id": schema.sources,
}


def key_faults(database: Database) -> Iterator[str]:
    for key in (*(owner.c.id for owner in _OWNERS.values()), schema.documents.c.name):
        repeated = sa.select(key).group_by(key).having(sa.func.count() > 1).limit(10)
        if values := database.execute(repeated).scalars().all():
            yield f"{key} is repeated: {listing(map(str, values))}"
    for table in schema.metadata.tables.values():
        for name, owner in _OWNERS.items():
            if name in table.c:
                lost = ~sa.exists().where(owner.c.id == table.c[name])
                select = sa.select(sa.func.count()).select_from(table).where(lost)
                if rows := database.execute(select).scalar_one():
                    yield f"{table.name} has {counted(rows, 'row')} whose {name} names nothing"


def file_faults(database: Database) -> Iterator[str]:
    """The ELAN and Praat files that would not come back as they went in."""
    with_tiers = sa.select(schema.documents.c.source_id).where(schema.documents.c.tiers > 0)
    kept = {*database.execute(with_tiers).scalars(), *listings.transcript_sources(database)}
    for source in listings.stored_sources(database):
        for file in source.files if source.id in kept else ():
            try:
                content = listings.stored_file(database, source, file).content
            except (OSError, pa.ArrowException):
                content = b""
            if hashlib.sha256(content).hexdigest() != file.sha256:
                yield f"the stored copy of {file.path.name} is not the file that was imported"


def size_faults(documents: pa.Table, part: Part) -> Iterator[str]:
    """`documents` is the store's list of all, in order of id."""
    own = documents.take(np.searchsorted(as_numpy(documents["id"]), part.document_ids))
    batch = part.batch
    found = {
        "sentences": batch.rows_per_document("sentences"),
        "tokens": np.diff(batch.document_edges),
        "words": batch.words_per_document(),
        "tiers": batch.rows_per_document("tiers"),
        "annotations": batch.labels_per_document(),
    }
    for name, counts in found.items():
        for row in np.flatnonzero(counts != as_numpy(own[name])):
            document, expected = (own[column][row].as_py() for column in ("name", name))
            yield f"the number of {name} in {document} is {counts[row]:,}, and was {expected:,}"
