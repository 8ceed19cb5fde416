"""Where a corpus lives. Every query passes through here, so SQLAlchemy is not loaded."""

import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ordcorpus.errors import StoreError, UsageError
from ordcorpus.util.arguments import StrPath
from ordcorpus.util.paths import output_path, user_path

if TYPE_CHECKING:
    import psycopg

STORE_FILE = "store.duckdb"
_URL = re.compile(r"postgres(ql)?(\+\w+)?://", re.IGNORECASE)


@dataclass(frozen=True)
class Folder:
    """A corpus in a folder, with DuckDB as its store."""

    path: Path
    index_folder: Path

    @property
    def name(self) -> str:
        return str(self.path)

    @property
    def store_file(self) -> Path:
        return self.path / STORE_FILE

    @property
    def files_folder(self) -> Path:
        """Where the files lie that were added in the browser."""
        return self.path / "files"

    def stamp(self, revision: str | None = None) -> str | None:
        """Something cheap that changes when the store does; None if there is no corpus."""
        store, log = self._stamped_files
        if not store.is_file():
            return None
        stats = [store.stat(), *([log.stat()] if log.exists() else [])]
        return " ".join(f"{stat.st_size}@{stat.st_mtime_ns}" for stat in stats)

    @cached_property
    def _stamped_files(self) -> tuple[Path, Path]:
        return self.store_file, self.path / f"{STORE_FILE}.wal"

    def prepare(self) -> list[Path]:
        """Make the folder for a new corpus, but never among the user's own files.

        Gives the corpus's folders that were not there before.
        """
        if "?" in str(self.path.relative_to(self.path.anchor)):
            raise UsageError(f"{self.path}: DuckDB cannot keep a corpus under a path with ? in it")
        missing = [folder for folder in (self.index_folder, self.path) if not folder.exists()]
        allowed = ("index", STORE_FILE, ".", "desktop.ini", "Thumbs.db")
        if self.path.is_file() or (
            self.path.is_dir()
            and not self.store_file.exists()
            and any(not entry.name.startswith(allowed) for entry in self.path.iterdir())
        ):
            raise UsageError(
                f"{self.path} exists and is not a corpus. "
                "A corpus needs a new folder, which import takes first: import my.ordc FILES..."
            )
        try:
            self.path.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise StoreError(f"cannot make the folder {self.path}: {error.strerror}") from None
        return missing


@dataclass(frozen=True)
class Server:
    """A corpus in a PostgreSQL database. `name` is its URL without the password."""

    url: str = field(repr=False)
    name: str
    index_folder: Path

    @property
    def files_folder(self) -> Path:
        """Unlike the index it cannot be made again, so it is no part of the cache."""
        from platformdirs import user_data_path

        return user_data_path("ordcorpus", appauthor=False) / cache_folder(self.name).name

    def connect(self) -> "psycopg.Connection[Any]":
        import psycopg

        try:
            return psycopg.connect(self.url, client_encoding="utf8")
        except psycopg.ProgrammingError:
            # libpq's message would quote the URL, password and all.
            raise UsageError(f"{self.name} is not a valid PostgreSQL URL") from None
        except psycopg.Error as error:
            raise StoreError(f"cannot connect to {self.name}: {error}") from None

    @contextmanager
    def session(self) -> Iterator["psycopg.Connection[Any]"]:
        connection = self.connect()
        try:
            connection.read_only = True
            yield connection
        finally:
            connection.close()

    def stamp(self, revision: str | None = None) -> str | None:
        """The store's revision, unless the caller has just read it; None if there is no corpus."""
        import psycopg

        if revision:
            return revision
        with self.session() as connection:
            try:
                row = connection.execute("SELECT revision FROM corpus").fetchone()
            except psycopg.errors.UndefinedTable:
                return None
            except psycopg.Error as error:
                raise StoreError(f"cannot read {self.name}: {error}") from None
        return row[0] if row else None

    def prepare(self) -> list[Path]:
        """The database must exist already; its tables are made on the first write."""
        return [] if self.index_folder.exists() else [self.index_folder]


Location = Folder | Server


def locate(target: StrPath, index_folder: StrPath | None = None) -> Location:
    """Tell a folder from a PostgreSQL URL, and place its index."""
    text = os.fspath(target)
    if not (scheme := _URL.match(text)):
        if "://" in text:
            raise UsageError("a corpus is a folder, or a URL that starts with postgresql://")
        path = output_path(text).absolute()
        return Folder(
            path, output_path(index_folder).absolute() if index_folder else path / "index"
        )
    address = text[scheme.end() :]
    public = re.sub(r"^([^:/@]*):.*@", r"\1@", address)
    if (
        public.count("@") < address.count("@")
        or "/" in address.rpartition("@")[0].partition("?")[0]
    ):
        raise UsageError("in a URL's password, write @ as %40 and / as %2F")
    name = "postgresql://" + re.sub(r"(?<=[?&])(ssl)?password=[^&]*&?", "", public).rstrip("?&")
    index = cache_folder(name) if index_folder is None else output_path(index_folder).absolute()
    return Server(f"postgresql://{address}", name, index)


def names_a_corpus(name: StrPath) -> bool:
    """Rather than a file, or a folder of files."""
    return "://" in str(name) or (Path(name) / STORE_FILE).is_file()


def cache_folder(owner: str) -> Path:
    """A folder in the user's cache, for a corpus that has none of its own to write to."""
    from platformdirs import user_cache_path

    cache = os.environ.get("ORDCORPUS_CACHE") or user_cache_path("ordcorpus", appauthor=False)
    digest = hashlib.sha256(owner.encode(errors="replace")).hexdigest()
    return user_path(cache).absolute() / digest[:16]


def no_corpus(location: Location) -> UsageError:
    return UsageError(
        f"there is no corpus at {location.name}. Importing files makes one: "
        "ordcorpus import CORPUS FILES..., or ordcorpus.open(..., create=True)"
    )
