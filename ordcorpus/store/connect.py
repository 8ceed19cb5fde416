"""Opening the store for one operation: locks, migrations and errors."""

import ctypes
import locale
import os
import shutil
import threading
import time
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from uuid import uuid4

import sqlalchemy as sa

from ordcorpus import version
from ordcorpus.errors import StoreError, log
from ordcorpus.store import added_files, schema
from ordcorpus.store.database import Database, DuckDB, PostgreSQL
from ordcorpus.store.location import STORE_FILE, Folder, Location, Server, cache_folder, no_corpus
from ordcorpus.util.bundled import bundled_folder

DUCKDB_SETTINGS = {
    # A read-only connection could otherwise still read and write the user's files.
    "enable_external_access": False,
    "autoinstall_known_extensions": False,
    "autoload_known_extensions": False,
}
# Past the threshold, a commit goes straight into the file, and not through the log first.
_WRITING_SETTINGS = {"memory_limit": "512MB", "checkpoint_threshold": "1MB"}
# DuckDB's own words, which are never translated.
_LOCKED = ("Could not set lock", "already open in", "different configuration")
_WINDOWS_SHARING_VIOLATION = 32
_TURN_FILE, _SECONDS_FOR_A_TURN = ".turn", 15
# COPY spells dates and fractions by these settings, which a server or a role may have changed.
_EXACT_TEXT = "SET LOCAL DateStyle = ISO; SET LOCAL extra_float_digits = 3"
_WRITERS_LOCK = int.from_bytes(b"ordc")
# Alembic keeps the running migration in the globals of its modules `context` and `op`.
_MIGRATING = threading.Lock()


@contextmanager
def transaction(location: Location, *, write: bool = False) -> Iterator[Database]:
    """Run one transaction, waiting if the store is locked. Writing makes or migrates the tables."""
    if not write and location.stamp() is None:
        raise no_corpus(location)
    with _plain_errors(location):
        if isinstance(location, Folder):
            _follow_added_files(location)
        if not write:
            with _connect(location, write=False) as database:
                if _stored_format(database) == version.STORED_FORMAT:
                    yield database
                    return
            if isinstance(location, Folder) and not _is_writable(location):
                with transaction(_cached_copy(location)) as database:
                    yield database
                return
        with _connect(location, write=True) as database:
            if (stored := _stored_format(database)) != version.STORED_FORMAT:
                _migrate(database, stored, location)
            if write:
                yield database
                return
    with transaction(location) as database:
        yield database


def _follow_added_files(location: Folder) -> None:
    if (former := added_files.former_place(location)) and _is_writable(location):
        with _connect(location, write=True) as database:
            added_files.repoint(database, former, location)
        added_files.remember_place(location)


def _is_writable(location: Folder) -> bool:
    return all(os.access(path, os.W_OK) for path in (location.path, location.store_file))


def _cached_copy(location: Folder) -> Folder:
    """A store that is read-only is migrated in the user's cache."""
    cache = cache_folder(str(location.path))
    copy = Folder(cache / f"store-{zlib.crc32(str(location.stamp()).encode()):x}", cache)
    if not copy.store_file.exists():
        try:
            cache.mkdir(parents=True, exist_ok=True, mode=0o700)
            for outdated in cache.glob("store-*"):
                shutil.rmtree(outdated, ignore_errors=True)
            with TemporaryDirectory(dir=cache) as folder:
                (draft := Path(folder, "draft")).mkdir()
                for file in location.path.glob(f"{STORE_FILE}*"):
                    shutil.copyfile(file, draft / file.name)
                draft.rename(copy.path)
        except OSError as error:
            if not copy.store_file.exists():
                cause = f"it is read-only, and cannot be upgraded in {cache}: {error.strerror}"
                raise StoreError(f"{location.name}: {cause}") from None
    return copy


def discard_if_blank(location: Location) -> None:
    """Delete a store that has no tables.

    On DuckDB, a first transaction that is rolled back leaves a file without tables.
    """
    if isinstance(location, Folder) and location.stamp() is not None:
        import duckdb

        with suppress(duckdb.Error, OSError):
            with duckdb.connect(location.store_file, config=dict(DUCKDB_SETTINGS)) as store:
                tables = store.execute("SHOW ALL TABLES").fetchall()
            if not tables:
                location.store_file.unlink()


def read_revision(database: Database) -> str:
    return database.execute(sa.select(schema.corpus.c.revision)).scalar_one()


def new_revision(database: Database) -> None:
    """Revisions are random, since a counter would repeat after a restore from backup."""
    database.execute(schema.corpus.update().values(revision=uuid4().hex))


@contextmanager
def _plain_errors(location: Location) -> Iterator[None]:
    if isinstance(location, Folder):
        from duckdb import Error as DriverError
    else:
        from psycopg import Error as DriverError  # type: ignore[assignment]
    try:
        yield
    except (sa.exc.DBAPIError, DriverError) as error:
        raise StoreError(f"{location.name}: {getattr(error, 'orig', error)}") from error


@contextmanager
def _connect(location: Location, *, write: bool) -> Iterator[Database]:
    if isinstance(location, Folder):
        with _open_duckdb(location, write) as connection, connection.begin():
            yield DuckDB(connection)
    else:
        with _open_postgresql(location, write) as connection, connection.begin():
            connection.exec_driver_sql(_EXACT_TEXT)
            if write:
                _refuse_other_encoding(connection, location)
                _take_turn(connection, location)
            yield PostgreSQL(connection)


def _open_duckdb(location: Folder, write: bool) -> sa.Connection:
    if write and not location.store_file.exists():
        _make_file(location.store_file)
    settings = DUCKDB_SETTINGS | (_WRITING_SETTINGS if write else {})
    engine = sa.create_engine(
        sa.URL.create("duckdb", database=str(location.store_file)),
        poolclass=sa.NullPool,
        connect_args={"read_only": not write, "config": settings},
    )
    turn = location.path / _TURN_FILE
    if not turn.exists() and (connection := _unless_locked(engine, location)):
        return connection
    with _next_in_turn(turn):
        for attempt in count():
            if connection := _unless_locked(engine, location):
                return connection
            if attempt == 10:
                log.warning("Waiting for another program to close %s", location.store_file)
            time.sleep(0.1)
    raise AssertionError


@contextmanager
def _next_in_turn(path: Path) -> Iterator[None]:
    """Keep newcomers behind whoever waits, or overlapping readers would never let a writer in.

    They wait only so long, since the one in front may be waiting for their own program.
    """
    from filelock import FileLock

    with ExitStack() as stack:
        # The time has run out, or the folder is read-only.
        with suppress(OSError):
            stack.enter_context(FileLock(path, timeout=_SECONDS_FOR_A_TURN))
        yield


def _unless_locked(engine: sa.Engine, location: Folder) -> sa.Connection | None:
    try:
        return engine.connect()
    except sa.exc.DBAPIError as error:
        if not _says_locked(str(error)):
            raise
    except UnicodeDecodeError as error:
        # Older releases of DuckDB pass on what Windows says in the system's code page.
        if not _says_locked(error.object.decode(locale.getencoding(), "replace")):
            raise StoreError(f"cannot open {location.store_file}") from error
    return None


def _says_locked(message: str) -> bool:
    """DuckDB drops the number of a Windows error, so Windows is asked how it words this one."""
    windows_wording = getattr(ctypes, "FormatError", None)
    if windows_wording and windows_wording(_WINDOWS_SHARING_VIOLATION) in message:
        return True
    return any(sign in message for sign in _LOCKED)


def _make_file(path: Path) -> None:
    """Whole or not at all, since DuckDB can never open a file that it began and did not finish."""
    import duckdb

    draft = path.with_name(f"{path.name}.{uuid4().hex}")
    try:
        duckdb.connect(draft, config=dict(DUCKDB_SETTINGS)).close()
        if not path.exists():
            draft.rename(path)
    finally:
        draft.unlink(missing_ok=True)


def _open_postgresql(location: Server, write: bool) -> sa.Connection:
    # A reader needs one snapshot; a writer must see what the writer before it committed.
    return sa.create_engine(
        "postgresql+psycopg://",
        creator=location.connect,
        poolclass=sa.NullPool,
        isolation_level="READ COMMITTED" if write else "REPEATABLE READ",
    ).connect()


def _refuse_other_encoding(connection: sa.Connection, location: Server) -> None:
    """The server would convert all text, and may give back other characters than it was given."""
    encoding = connection.scalar(sa.select(sa.func.current_setting("server_encoding")))
    if encoding != "UTF8":
        raise StoreError(
            f"{location.name} keeps its text as {encoding}, and a corpus needs UTF8. Make another "
            "database: CREATE DATABASE name ENCODING 'UTF8' LOCALE 'C' TEMPLATE template0"
        )


def _take_turn(connection: sa.Connection, location: Server) -> None:
    """One lock serves the database, as accounts with schemas of their own may share a corpus."""
    key = sa.literal(_WRITERS_LOCK, sa.BigInteger)
    if not connection.scalar(sa.select(sa.func.pg_try_advisory_xact_lock(key))):
        log.warning("Waiting for another import into %s to finish", location.name)
        connection.execute(sa.select(sa.func.pg_advisory_xact_lock(key)))


def _stored_format(database: Database) -> str | None:
    if not sa.inspect(database.connection).has_table("alembic_version"):
        return None
    return database.execute(sa.text("SELECT version_num FROM alembic_version")).scalar()


def _migrate(database: Database, stored: str | None, location: Location) -> None:
    from alembic import command
    from alembic.config import Config
    from alembic.script import ScriptDirectory

    config = Config(attributes={"connection": database.connection})
    config.set_main_option("script_location", str(bundled_folder("migrations")).replace("%", "%%"))
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    if stored is not None and stored not in known:
        raise StoreError(
            f"{location.name} is stored in format {stored}, which this ordcorpus does not know. "
            "If a newer release wrote it, upgrade ordcorpus."
        )
    with _MIGRATING:
        command.upgrade(config, version.STORED_FORMAT)
