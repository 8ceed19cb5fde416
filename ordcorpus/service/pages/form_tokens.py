"""Each form that imports has a ticket, so that a reloaded page imports nothing again."""

import hashlib
import json
import secrets
from collections.abc import Mapping, Sequence
from pathlib import Path


class FormTokens:
    def __init__(self) -> None:
        self._start = secrets.token_hex(8)
        self._spent: set[bytes] = set()

    def issue(self) -> str:
        return self._start + secrets.token_hex(8)

    def spend(self, user: str, fields: Mapping[str, str], files: Sequence[Path]) -> bool:
        """Whether this form is sent for the first time.

        After going back a page, its ticket may be used with other files or another answer. Of a
        form from before the service started, nobody knows whether it was sent.
        """
        if not fields.get("ticket", self._start).startswith(self._start):
            return False
        sent = [path.name for path in files]
        # A browser that reloads may send other bytes, so they count only where no ticket does.
        if "ticket" not in fields:
            sent += [hashlib.sha256(path.read_bytes()).hexdigest() for path in files]
        digest = hashlib.sha256(json.dumps([user, dict(fields), sent]).encode()).digest()
        is_first = digest not in self._spent
        self._spent.add(digest)
        return is_first
