"""The service's accounts, in a SQLite file of their own. Secrets arrive here already hashed."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from ordcorpus.errors import StoreError, UsageError, suggestion
from ordcorpus.util.paths import output_path

_APPLICATION = int.from_bytes(b"ordc")
_STEPS = [
    (
        "CREATE TABLE account (name TEXT PRIMARY KEY, password_hash TEXT NOT NULL)",
        """CREATE TABLE role (
            account TEXT NOT NULL REFERENCES account ON DELETE CASCADE,
            corpus TEXT NOT NULL,
            role TEXT NOT NULL,
            PRIMARY KEY (account, corpus))""",
        """CREATE TABLE credential (
            digest TEXT PRIMARY KEY,
            account TEXT NOT NULL REFERENCES account ON DELETE CASCADE,
            kind TEXT NOT NULL,
            label TEXT,
            expires REAL,
            UNIQUE (account, label))""",
    ),
]
"""A file's version is the number of steps that it has taken. Add steps, and never change one."""


class Account(NamedTuple):
    name: str
    roles: dict[str, str]
    """By corpus."""
    tokens: list[str]
    """Their labels."""


class AccountFile:
    """Opened for each operation, so a running service sees every change at once."""

    def __init__(self, path: Path, *, create: bool = False) -> None:
        self._path = output_path(path).absolute()
        if not self._path.exists():
            if not create:
                raise UsageError(f"there are no accounts at {path}; ordcorpus user add makes them")
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.touch(mode=0o600)
        with self._transaction() as database:
            database.execute("BEGIN IMMEDIATE")
            [(application,)] = database.execute("PRAGMA application_id")
            [(version,)] = database.execute("PRAGMA user_version")
            [(tables,)] = database.execute("SELECT count(*) FROM sqlite_master")
            if application != _APPLICATION and tables:
                raise UsageError(f"{path} is another program's database, not a file of accounts")
            if version > len(_STEPS):
                raise StoreError(f"{path} was written by a newer ordcorpus; upgrade this one")
            for number, statements in enumerate(_STEPS[version:], version + 1):
                for statement in statements:
                    database.execute(statement)
                database.execute(f"PRAGMA application_id = {_APPLICATION}")
                database.execute(f"PRAGMA user_version = {number}")

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path, timeout=30)) as database, database:
                database.execute("PRAGMA foreign_keys = ON")
                yield database
        except sqlite3.Error as error:
            raise StoreError(f"cannot use {self._path} for accounts: {error}") from None

    @contextmanager
    def _changing(self, name: str) -> Iterator[sqlite3.Connection]:
        with self._transaction() as database:
            names = [
                known for (known,) in database.execute("SELECT name FROM account ORDER BY name")
            ]
            if name not in names:
                raise UsageError(f'there is no user "{name}". {suggestion(name, names)}')
            yield database

    def add(self, name: str, password_hash: str) -> None:
        with self._transaction() as database:
            statement = "INSERT OR IGNORE INTO account VALUES (?, ?)"
            if not database.execute(statement, (name, password_hash)).rowcount:
                raise UsageError(f'there is a user "{name}" already')

    def remove(self, name: str) -> None:
        with self._changing(name) as database:
            database.execute("DELETE FROM account WHERE name = ?", (name,))

    def password_hash(self, name: str) -> str | None:
        with self._transaction() as database:
            rows = database.execute("SELECT password_hash FROM account WHERE name = ?", (name,))
            return next((hashed for (hashed,) in rows), None)

    def set_password_hash(self, name: str, password_hash: str) -> None:
        """Whoever logged in with the old password is logged out, and an invitation ends."""
        with self._changing(name) as database:
            statement = "UPDATE account SET password_hash = ? WHERE name = ?"
            database.execute(statement, (password_hash, name))
            statement = "DELETE FROM credential WHERE account = ? AND kind != 'token'"
            database.execute(statement, (name,))

    def set_role(self, name: str, corpus: str, role: str | None) -> None:
        with self._changing(name) as database:
            database.execute("DELETE FROM role WHERE account = ? AND corpus = ?", (name, corpus))
            if role:
                database.execute("INSERT INTO role VALUES (?, ?, ?)", (name, corpus, role))

    def add_token(self, name: str, label: str, digest: str) -> None:
        with self._changing(name) as database:
            statement = "INSERT OR IGNORE INTO credential VALUES (?, ?, 'token', ?, NULL)"
            if not database.execute(statement, (digest, name, label)).rowcount:
                raise UsageError(f'{name} has a token "{label}" already; choose another label')

    def remove_token(self, name: str, label: str) -> None:
        with self._changing(name) as database:
            statement = "DELETE FROM credential WHERE account = ? AND label = ?"
            if not database.execute(statement, (name, label)).rowcount:
                labels = _account(database, name).tokens
                raise UsageError(f'{name} has no token "{label}". {suggestion(label, labels)}')

    def add_session(self, name: str, digest: str, now: float, expires: float) -> None:
        with self._changing(name) as database:
            database.execute("DELETE FROM credential WHERE expires <= ?", (now,))
            statement = "INSERT INTO credential VALUES (?, ?, 'session', NULL, ?)"
            database.execute(statement, (digest, name, expires))

    def set_invitation(self, name: str, digest: str, expires: float) -> None:
        with self._changing(name) as database:
            statement = "DELETE FROM credential WHERE account = ? AND kind = 'invitation'"
            database.execute(statement, (name,))
            statement = "INSERT INTO credential VALUES (?, ?, 'invitation', NULL, ?)"
            database.execute(statement, (digest, name, expires))

    def has_invitation(self, name: str, now: float) -> bool:
        query = "SELECT 1 FROM credential WHERE account = ? AND kind = 'invitation' AND expires > ?"
        with self._transaction() as database:
            return bool(database.execute(query, (name, now)).fetchone())

    def remove_session(self, digest: str) -> None:
        with self._transaction() as database:
            statement = "DELETE FROM credential WHERE digest = ? AND kind = 'session'"
            database.execute(statement, (digest,))

    def holder(self, kind: str, digest: str, now: float) -> Account | None:
        """Whose "token", "session" or "invitation" this is."""
        with self._transaction() as database:
            row = database.execute(
                "SELECT account FROM credential "
                "WHERE digest = ? AND kind = ? AND (expires IS NULL OR expires > ?)",
                (digest, kind, now),
            ).fetchone()
            return _account(database, row[0]) if row else None

    def accounts(self) -> list[Account]:
        with self._transaction() as database:
            names = database.execute("SELECT name FROM account ORDER BY name").fetchall()
            return [_account(database, name) for (name,) in names]


def _account(database: sqlite3.Connection, name: str) -> Account:
    roles = database.execute("SELECT corpus, role FROM role WHERE account = ? ORDER BY 1", (name,))
    labels = database.execute(
        "SELECT label FROM credential WHERE account = ? AND kind = 'token' ORDER BY 1", (name,)
    )
    return Account(name, dict(roles), [label for (label,) in labels])
