"""Arrays over a segment's types or a vocabulary's values, which query after query needs."""

from collections.abc import Callable, Hashable
from typing import Any

from numpy.typing import NDArray

_MOST_BYTES = 64_000_000


class TableCache:
    """Once it is full, it keeps what it has: a pass over many segments would oust everything."""

    def __init__(self) -> None:
        self._tables: dict[Hashable, NDArray[Any]] = {}
        self._room = _MOST_BYTES

    def __contains__(self, key: Hashable) -> bool:
        return key in self._tables

    def has_room(self, size: int) -> bool:
        return size <= self._room

    def get(self, key: Hashable, make: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        """The table, which is read-only."""
        if (table := self._tables.get(key)) is None:
            table = make()
            table.flags.writeable = False
            if self.has_room(table.nbytes):
                self._tables[key], self._room = table, self._room - table.nbytes
        return table
