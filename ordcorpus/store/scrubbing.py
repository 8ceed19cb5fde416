"""Wiping removed rows from a database's files, where they would lie until the space is reused."""

import os
import shutil
import sys
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from ordcorpus.errors import StoreError, log, message_of
from ordcorpus.messages import command
from ordcorpus.store import schema
from ordcorpus.store.connect import DUCKDB_SETTINGS, transaction
from ordcorpus.store.database import Database
from ordcorpus.store.location import Folder, Location, Server
from ordcorpus.util.paths import ON_WINDOWS
from ordcorpus.util.progress import stage

_TRIES, _PAUSE = 150, 0.2


def last_erasure(database: Database) -> str | None:
    return database.execute(sa.select(schema.corpus.c.erasure)).scalar_one()


def needs_scrubbing(database: Database) -> bool:
    corpus = database.execute(schema.corpus.select()).one()
    return bool(corpus.erasure != corpus.scrubbed)


def scrub(location: Location) -> None:
    """Write the live rows anew, and delete the files that they were in."""
    stage("Erasing")
    try:
        if isinstance(location, Folder):
            _rewrite_duckdb(location)
        else:
            _vacuum(location)
    except (StoreError, OSError) as error:
        raise StoreError(
            "what was removed is out of the corpus, but still in the database's free space: "
            + message_of(error)
            + ". When that is put right, "
            + command("verify")
            + " erases it."
        ) from error


def _rewrite_duckdb(location: Folder) -> None:
    import duckdb

    store = location.store_file.resolve()
    draft = store.with_name(f"{store.name}.scrubbed")
    leftovers = (draft, draft.with_name(f"{draft.name}.wal"))
    settings: dict[str, Any] = {
        **DUCKDB_SETTINGS,
        "enable_external_access": True,
        "memory_limit": "1GB",
    }
    try:
        for path in leftovers:
            path.unlink(missing_ok=True)
        # A process that was killed may have left its last commit in the log alone.
        with transaction(location, write=True):
            pass
        with transaction(location):
            with closing(duckdb.connect(draft, config=settings)) as copy:
                [(name,)] = copy.execute("SELECT current_database()").fetchall()
                copy.execute(f"ATTACH {_literal(store)} AS old (READ_ONLY)")
                copy.execute(f'COPY FROM DATABASE old TO "{name}"')
                copy.execute("UPDATE corpus SET scrubbed = erasure")
                copy.execute("CHECKPOINT")
            _copy_rights(store, draft)
            # While we read, no writer can commit to the old file. But Windows must have it closed.
            if not ON_WINDOWS:
                draft.replace(store)
        if ON_WINDOWS:
            _replace(draft, store)
    except duckdb.Error as error:
        raise StoreError(str(error)) from None
    finally:
        for path in leftovers:
            path.unlink(missing_ok=True)


def _copy_rights(store: Path, draft: Path) -> None:
    """Whoever could write the corpus before, such as the service's account, still must."""
    shutil.copymode(store, draft)
    if sys.platform != "win32":
        status = store.stat()
        for owner in (-1, status.st_uid):
            with suppress(PermissionError):
                os.chown(draft, owner, status.st_gid)


def _literal(path: Path) -> str:
    """ATTACH takes no parameters."""
    return "'" + str(path).replace("'", "''") + "'"


def _replace(draft: Path, store: Path) -> None:
    """Windows refuses it while a reader has the store open."""
    for _ in range(_TRIES):
        try:
            draft.replace(store)
        except PermissionError:
            time.sleep(_PAUSE)
        else:
            return
    draft.replace(store)


def _vacuum(location: Server) -> None:
    import psycopg

    with closing(location.connect()) as connection:
        connection.autocommit = True
        # VACUUM only warns of a table that is another account's.
        connection.add_notice_handler(lambda notice: log.warning("%s", notice.message_primary))
        try:
            [(erasure,)] = connection.execute("SELECT erasure FROM corpus").fetchall()
            # One by one, since waiting with several locks could deadlock with a reader.
            for table in schema.metadata.tables:
                connection.execute(f"VACUUM (FULL, ANALYZE) {table}")
            connection.execute("UPDATE corpus SET scrubbed = %s", [erasure])
        except psycopg.Error as error:
            raise StoreError(str(error)) from None
