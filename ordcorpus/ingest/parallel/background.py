"""Who works beside an import: the thread that hashes its files, and those who read them."""

from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Event
from typing import Any

from ordcorpus.errors import SourceError
from ordcorpus.formats.io.compression import size_on_disk
from ordcorpus.index.manifest import SCRATCH
from ordcorpus.ingest.discovery import DiscoveredFiles
from ordcorpus.ingest.identity.arrivals import fingerprint
from ordcorpus.ingest.parallel.dask_workers import DaskWorkers
from ordcorpus.ingest.parallel.workers import Workers
from ordcorpus.ingest.readers.reading import Sizes, reason_for
from ordcorpus.model.sources import SourceFile
from ordcorpus.store.location import Location
from ordcorpus.util.progress import stage


class Readers:
    """The worker processes or the cluster, which start when there is first enough to read."""

    def __init__(
        self, stack: ExitStack, location: Location, sizes: Sizes, client: Any, *, is_dry_run: bool
    ) -> None:
        self._location, self._sizes = location, sizes
        self._client, self._is_dry_run = client, is_dry_run
        self._stack = stack.enter_context(ExitStack())
        self._started: Workers | DaskWorkers | None = None

    def for_bytes(self, size: int) -> Workers | DaskWorkers:
        if self._started is None and self._client:
            scratch = None
            if not self._is_dry_run:
                folder = TemporaryDirectory(
                    prefix=SCRATCH, dir=self._location.index_folder, ignore_cleanup_errors=True
                )
                scratch = Path(self._stack.enter_context(folder))
            self._started = DaskWorkers(self._client, scratch)
        elif self._started is None and size >= self._sizes.parallel_from_bytes:
            self._started = self._stack.enter_context(closing(Workers(parallel=True)))
        return self._started or Workers(parallel=False)

    def warm_up(self, discovered: DiscoveredFiles) -> None:
        sizes = {path: size_on_disk(path) or 0 for path in discovered.importers}
        is_for_workers = any(
            size <= self._sizes.block_bytes or not discovered.importers[path].reader.has_token_lines
            for path, size in sizes.items()
        )
        if is_for_workers and not self._client:
            workers = self.for_bytes(sum(sizes.values()))
            assert isinstance(workers, Workers)
            workers.warm_up("ordcorpus.ingest.readers.reading")

    def close(self) -> None:
        self._stack.close()


@contextmanager
def fingerprinting(discovered: DiscoveredFiles) -> Iterator[Future[list[SourceFile]]]:
    """Fingerprint the files in a thread, which stops when the import does."""
    total = sum(size_on_disk(path) or 0 for path in discovered.importers)
    advance, stopped = stage("Looking at the files", total), Event()

    def on_read(size: int) -> None:
        if stopped.is_set():
            raise CancelledError
        advance(size)

    with ThreadPoolExecutor(1) as thread:
        try:
            yield thread.submit(_fingerprinted, discovered, on_read)
        finally:
            stopped.set()


def _fingerprinted(discovered: DiscoveredFiles, on_read: Callable[[int], None]) -> list[SourceFile]:
    files = []
    for path in discovered.importers:
        try:
            files.append(fingerprint(path, on_read))
        except (SourceError, OSError) as error:
            discovered.refused[path] = reason_for(error)
    return files
