"""Running jobs ahead of their consumer."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import count, takewhile
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterable[Any]]
"""Like `map`, but it may spread the work."""

_SECONDS_FOR_LAST_JOBS = 10


def mapped_ahead(
    pool: "Executor",
    work: Callable[[Job], Outcome],
    jobs: Iterable[Job],
    ahead: int,
    *,
    cancel: bool = False,
) -> Iterator[Outcome]:
    """Like `pool.map`, but only `ahead` jobs ahead of the caller, so that memory stays bounded.

    With `cancel`, the jobs that wait are dropped if the caller stops early, and those that have
    begun get a while to finish.
    """
    from concurrent.futures import wait

    running: deque[Future[Outcome]] = deque()
    try:
        for job in jobs:
            running.append(pool.submit(work, job))
            if len(running) > ahead:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        if cancel and (begun := [future for future in running if not future.cancel()]):
            wait(begun, _SECONDS_FOR_LAST_JOBS)


def mapped_in_threads(
    work: Callable[[Job], Outcome], jobs: Iterable[Job], threads: int, ahead: int
) -> Iterator[Outcome]:
    from concurrent.futures import ThreadPoolExecutor

    pool, is_dropped = ThreadPoolExecutor(threads), False
    try:
        yield from mapped_ahead(pool, work, jobs, ahead, cancel=True)
    except GeneratorExit:
        # The garbage collector may close this anywhere, even under the lock that joining needs.
        is_dropped = True
        raise
    finally:
        pool.shutdown(wait=not is_dropped)


def one_ahead(items: Iterator[Outcome]) -> Iterator[Outcome]:
    """The same items, none of them None. A thread makes the next while the caller has one."""
    made: Iterator[Any] = mapped_in_threads(lambda _: next(items, None), count(), 1, 1)
    return takewhile(lambda item: item is not None, made)
