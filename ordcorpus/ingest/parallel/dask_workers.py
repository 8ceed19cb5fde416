"""A Dask cluster in place of an import's own worker processes.

Jobs name files and hold text. None holds the corpus's location, so none can leak its password.
"""

import pickle
import socket
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

from ordcorpus.errors import SourceError, StoreError, log
from ordcorpus.formats.io.compression import file_size, open_file
from ordcorpus.ingest.readers.reading import Source
from ordcorpus.messages import advise
from ordcorpus.util.parallel import Job, Outcome, mapped_ahead

SourceGroup = dict[int, Source]


class DaskWorkers:
    def __init__(self, client: Any, scratch: Path | None) -> None:
        self._client = client
        self.scratch = scratch
        """A folder on shared storage for what workers have read. A dry run has none."""
        if not client.nthreads():
            log.warning("Waiting for a worker to join the cluster")
            client.wait_for_workers(1)
        self.threads: int = max(sum(client.nthreads().values()), 1)

    def map(self, work: Callable[[Job], Outcome], jobs: Iterable[Job]) -> Iterator[Outcome]:
        from distributed import KilledWorker

        # As bytes, since Dask would search every job and outcome for tasks and arrays.
        tasks = (pickle.dumps((work, job), pickle.HIGHEST_PROTOCOL) for job in jobs)
        pool = self._client.get_executor(pure=False)
        try:
            yield from map(
                pickle.loads, mapped_ahead(pool, _run, tasks, 2 * self.threads, cancel=True)
            )
        except KilledWorker:
            raise StoreError(
                "workers died again and again on the same files; give each thread 2 GB of memory"
            ) from None

    def read(
        self, work: Callable[[SourceGroup], Outcome], groups: Iterable[SourceGroup]
    ) -> Iterator[Outcome]:
        """`map`, for work that opens the sources' files."""
        return self.map(partial(_with_files_in_sight, work), groups)


def _run(task: bytes) -> bytes:
    work, job = pickle.loads(task)
    return pickle.dumps(work(job), pickle.HIGHEST_PROTOCOL)


def _with_files_in_sight(work: Callable[[SourceGroup], Outcome], group: SourceGroup) -> Outcome:
    """The caller has just read these files, so a failure is the set-up's, and not theirs."""
    for file in (file for source in group.values() for file in source.files if not file.packed):
        try:
            with open_file(file.path):
                size = file_size(file.path)
        except OSError as error:
            raise out_of_sight(file.path, error.strerror) from None
        except SourceError as error:
            raise out_of_sight(file.path, error.cause) from None
        if size != file.size:
            raise out_of_sight(file.path, f"it has {size:,} bytes there, and {file.size:,} here")
    return work(group)


def out_of_sight(path: Path, cause: str | None) -> StoreError:
    return StoreError(
        f"a worker on {socket.gethostname()} cannot use {path}: {cause}. Nothing was imported. "
        + advise(
            "The files and the index (see {index:open}) must lie on shared storage, under the "
            "same path on every machine."
        )
    )
