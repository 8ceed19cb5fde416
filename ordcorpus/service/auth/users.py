"""Who may use the service: one user with a token, or a group with accounts."""

import hashlib
import re
import secrets
import time
import unicodedata
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from pathlib import Path

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from ordcorpus.errors import UsageError, suggestion
from ordcorpus.store.accounts import Account, AccountFile

SESSION_SECONDS = 14 * 24 * 3600
INVITATION_DAYS = 7
_SHORTEST_PASSWORD = 10


class Role(IntEnum):
    """Each includes those before it."""

    READ = 1
    LISTEN = 2
    ANNOTATE = 3
    ADMINISTER = 4

    def __str__(self) -> str:
        return self.name.lower()

    @classmethod
    def named(cls, name: str) -> "Role":
        if name.upper() not in cls.__members__:
            raise UsageError(f'unknown role "{name}". {suggestion(name, map(str, cls))}')
        return cls[name.upper()]


@dataclass(frozen=True)
class User:
    name: str
    roles: Mapping[str, Role]
    """By the corpus's name."""

    def may(self, role: Role, corpus: str) -> bool:
        return self.roles.get(corpus, 0) >= role


def new_secret() -> str:
    return secrets.token_hex(20)


def _digest(secret: str) -> str:
    """A secret is random and long, so a quick hash keeps it as well as a slow one would."""
    return hashlib.sha256(secret.encode()).hexdigest()


def user_name(typed: str) -> str:
    return unicodedata.normalize("NFKC", typed).strip().casefold()


class SingleUser:
    """The one user, who administers every corpus."""

    def __init__(self, token: str, corpora: Collection[str]) -> None:
        self._token, self._session = token, _digest(f"session {token}")
        self._corpora = corpora

    @property
    def _user(self) -> User:
        return User("owner", dict.fromkeys(list(self._corpora), Role.ADMINISTER))

    def with_token(self, token: str) -> User | None:
        return self._user if secrets.compare_digest(token.encode(), self._token.encode()) else None

    def with_session(self, session: str) -> User | None:
        is_same = secrets.compare_digest(session.encode(), self._session.encode())
        return self._user if is_same else None

    def log_in(self, name: str, password: str) -> str | None:
        """A session, if the password is the token."""
        return self._session if self.with_token(password.strip()) else None

    def log_out(self, session: str) -> None:
        """The session lasts as long as the token, so only the browser forgets it."""


class AccountUsers:
    def __init__(self, path: Path, *, create: bool = False) -> None:
        self._file, self._hasher = AccountFile(path, create=create), PasswordHasher()

    def add(self, name: str, password: str) -> None:
        if not re.fullmatch(r"\w[\w.@-]{0,63}", user_name(name)):
            raise UsageError(f'a name is up to 64 letters, digits and . @ - _, not "{name}"')
        self._file.add(user_name(name), self._hashed(password))

    def remove(self, name: str) -> None:
        self._file.remove(user_name(name))

    def set_password(self, name: str, password: str) -> None:
        self._file.set_password_hash(user_name(name), self._hashed(password))

    def set_role(self, name: str, corpus: str, role: Role | None) -> None:
        self._file.set_role(user_name(name), corpus, str(role) if role else None)

    def new_token(self, name: str, label: str) -> str:
        self._file.add_token(user_name(name), label, _digest(token := new_secret()))
        return token

    def revoke_token(self, name: str, label: str) -> None:
        self._file.remove_token(user_name(name), label)

    def new_invitation(self, name: str) -> str:
        """A secret with which the user can set a password, once. It ends any earlier one."""
        expires = time.time() + INVITATION_DAYS * 24 * 3600
        self._file.set_invitation(user_name(name), _digest(secret := new_secret()), expires)
        return secret

    def is_invited(self, name: str) -> bool:
        return self._file.has_invitation(user_name(name), time.time())

    def with_invitation(self, secret: str) -> User | None:
        return _user(self._file.holder("invitation", _digest(secret), time.time()))

    def accounts(self) -> list[Account]:
        return self._file.accounts()

    def with_token(self, token: str) -> User | None:
        return _user(self._file.holder("token", _digest(token), time.time()))

    def with_session(self, session: str) -> User | None:
        return _user(self._file.holder("session", _digest(session), time.time()))

    def log_in(self, name: str, password: str) -> str | None:
        """A session, if the password is right. An unknown name takes as long as a known one."""
        known = self._file.password_hash(name := user_name(name))
        try:
            self._hasher.verify(known or self._decoy, unicodedata.normalize("NFKC", password))
        except VerificationError:
            return None
        now, session = time.time(), new_secret()
        self._file.add_session(name, _digest(session), now, now + SESSION_SECONDS)
        return session

    def log_out(self, session: str) -> None:
        self._file.remove_session(_digest(session))

    @cached_property
    def _decoy(self) -> str:
        return self._hasher.hash(new_secret())

    def _hashed(self, password: str) -> str:
        if len(password) < _SHORTEST_PASSWORD:
            raise UsageError(f"a password needs at least {_SHORTEST_PASSWORD} characters")
        return self._hasher.hash(unicodedata.normalize("NFKC", password))


def _user(account: Account | None) -> User | None:
    if account is None:
        return None
    return User(account.name, {corpus: Role.named(role) for corpus, role in account.roles.items()})
