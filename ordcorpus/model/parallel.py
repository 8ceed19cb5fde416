"""Running jobs ahead of their consumer."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")


def mapped_ahead(
    pool: "Executor", work: Callable[[Job], Outcome], jobs: Iterable[Job], ahead: int
) -> Iterator[Outcome]:
    """Like `pool.map`, but only `ahead` jobs ahead of the caller, so that memory stays bounded."""
    running: deque[Future[Outcome]] = deque()
    for job in jobs:
        running.append(pool.submit(work, job))
        if len(running) > ahead:
            yield running.popleft().result()
    while running:
        yield running.popleft().result()
