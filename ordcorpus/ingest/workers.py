"""Worker processes for an import. They are started only when the work is worth it."""

import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

# More would outrun the one process that stores their work, and each holds a dictionary.
_MOST_WORKERS = 4


class Workers:
    def __init__(self, *, parallel: bool) -> None:
        self._pool: Any = None
        self._count = 1
        if parallel:
            # Unlike multiprocessing, loky needs no main guard in the user's script.
            import loky

            self._count = min(loky.cpu_count(), _MOST_WORKERS)
            if self._count > 1:
                self._pool = loky.ProcessPoolExecutor(self._count, initializer=without_pandas)

    def map(self, work: Callable[[Job], Outcome], jobs: Iterable[Job]) -> Iterator[Outcome]:
        """Like `map`, and only a few jobs ahead of the caller, so that memory stays bounded."""
        if self._pool is None:
            yield from map(work, jobs)
            return
        running: deque[Any] = deque()
        for job in jobs:
            running.append(self._pool.submit(work, job))
            if len(running) > 2 * self._count:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(kill_workers=True)


def without_pandas() -> None:
    """Keep pyarrow from loading pandas, which it would do unasked, in a process of our own."""
    sys.modules.setdefault("pandas", None)  # type: ignore[arg-type]
