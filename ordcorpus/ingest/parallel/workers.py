"""Worker processes for an import. They are started only when the work is worth it."""

import signal
import threading
from collections.abc import Callable, Iterable, Iterator
from importlib import import_module
from typing import Any

from ordcorpus.util.interruption import uninterrupted
from ordcorpus.util.parallel import Job, Outcome, mapped_ahead
from ordcorpus.util.tuning import tune_interpreter

# More would outrun the one process that stores their work, and each holds a dictionary.
_MOST_WORKERS = 4
_FEEDER, _SECONDS_FOR_THE_FEEDER = "QueueFeederThread", 0.5
# Each job needs as much memory as the last, so glibc should keep it and not fault it in anew.
_ENVIRONMENT = {
    "MALLOC_MMAP_THRESHOLD_": str(32 << 20),
    "MALLOC_TRIM_THRESHOLD_": str(256 << 20),
    "OPENBLAS_NUM_THREADS": "1",
}


class Workers:
    def __init__(self, *, parallel: bool) -> None:
        self._parallel = parallel
        self._pool: Any = None
        self._count = 0
        self._others: set[threading.Thread] = set()

    def map(self, work: Callable[[Job], Outcome], jobs: Iterable[Job]) -> Iterator[Outcome]:
        if not self._parallel or jobs == []:
            return map(work, jobs)
        self._start()
        return mapped_ahead(self._pool, work, jobs, 2 * self._count)

    def warm_up(self, module: str) -> None:
        """Have the workers start and load a module now, while the caller is busy otherwise."""
        if self._parallel:
            self._start()
            for _ in range(self._count):
                self._pool.submit(_load, module)

    def _start(self) -> None:
        # Unlike multiprocessing, loky needs no main guard in the user's script.
        import loky

        if self._pool is None:
            self._count, self._others = (
                min(loky.cpu_count(), _MOST_WORKERS),
                {*threading.enumerate()},
            )
            # Ctrl-C reaches the workers too, but it is for the caller to stop them.
            with uninterrupted():
                self._pool = loky.ProcessPoolExecutor(
                    self._count, initializer=_prepare_worker, env=_ENVIRONMENT
                )
                # The first job starts the processes.
                self._pool.submit(int)

    def close(self) -> None:
        if self._pool:
            feeders = [t for t in {*threading.enumerate()} - self._others if t.name == _FEEDER]
            self._pool.shutdown(kill_workers=True)
            self._pool = None
            # It frees the queue's semaphores. If Python exits meanwhile, loky warns of a leak.
            for feeder in feeders:
                feeder.join(_SECONDS_FOR_THE_FEEDER)


def _prepare_worker() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tune_interpreter()


def _load(module: str) -> None:
    import_module(module)
