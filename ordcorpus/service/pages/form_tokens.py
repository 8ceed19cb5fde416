"""Each form that imports has a ticket, so that a reloaded page imports nothing again."""

import asyncio
import hashlib
import json
import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ordcorpus.service.corrections import ChangeReport


@dataclass
class Sending:
    """All the times that one form was sent. They take turns, so a double click imports once."""

    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    change: ChangeReport | None = None


class FormTokens:
    def __init__(self) -> None:
        self._start = secrets.token_hex(8)
        self._sent: dict[bytes, Sending] = {}

    def issue(self) -> str:
        return self._start + secrets.token_hex(8)

    def sending(
        self, user: str, fields: Mapping[str, str], files: Sequence[Path]
    ) -> Sending | None:
        """None for a form from before the service started: nobody knows whether that was sent.

        After going back a page, its ticket may be used with other files or another answer.
        """
        if not fields.get("ticket", self._start).startswith(self._start):
            return None
        sent = [path.name for path in files]
        # A browser that reloads may send other bytes, so they count only where no ticket does.
        if "ticket" not in fields:
            sent += [hashlib.sha256(path.read_bytes()).hexdigest() for path in files]
        digest = hashlib.sha256(json.dumps([user, dict(fields), sent]).encode()).digest()
        return self._sent.setdefault(digest, Sending())
