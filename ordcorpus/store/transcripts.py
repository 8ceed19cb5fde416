"""Which sources are stored byte for byte."""

import sqlalchemy as sa

from ordcorpus.store import schema
from ordcorpus.store.database import Database


def transcript_sources(database: Database) -> set[int]:
    """The ids of the sources that are ELAN or Praat files."""
    files = schema.files.c
    select = sa.select(files.source_id).where(files.content.is_not(None))
    return set(database.execute(select).scalars())
