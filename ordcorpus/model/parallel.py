"""Running jobs ahead of their consumer."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]
"""Like `map`, but it may spread the work."""


def mapped_ahead(
    pool: "Executor",
    work: Callable[[Job], Outcome],
    jobs: Iterable[Job],
    ahead: int,
    *,
    cancel: bool = False,
) -> Iterator[Outcome]:
    """Like `pool.map`, but only `ahead` jobs ahead of the caller, so that memory stays bounded.

    With `cancel`, the jobs that wait are dropped if the caller stops early.
    """
    running: deque[Future[Outcome]] = deque()
    try:
        for job in jobs:
            running.append(pool.submit(work, job))
            if len(running) > ahead:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        for future in running if cancel else ():
            future.cancel()


def one_ahead(items: Iterator[Outcome]) -> Iterator[Outcome]:
    """The same items, none of them None. A thread makes the next while the caller has one."""
    from concurrent.futures import ThreadPoolExecutor

    with ThreadPoolExecutor(1) as thread:
        coming = thread.submit(next, items, None)
        while (item := coming.result()) is not None:
            coming = thread.submit(next, items, None)
            yield item
