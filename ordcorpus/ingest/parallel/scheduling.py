"""Who reads which sources: small ones in groups, and large ones in blocks or whole."""

import pickle
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import IO
from uuid import uuid4

from ordcorpus.errors import SourceError, StoreError
from ordcorpus.formats.io.compression import is_packed, open_content
from ordcorpus.formats.tagged.lines import in_threads
from ordcorpus.ingest.parallel.dask_workers import DaskWorkers, SourceGroup, out_of_sight
from ordcorpus.ingest.parallel.workers import Workers
from ordcorpus.ingest.readers.reading import (
    ReadResult,
    Sizes,
    Source,
    SourceReport,
    read_group,
    read_large,
)
from ordcorpus.ingest.readers.texts import Mappers
from ordcorpus.model.batch import Batch
from ordcorpus.util.progress import Advance

_USUAL_RATIO = 5


def read_sources(
    sources: list[Source], sizes: Sizes, workers: Workers | DaskWorkers, advance: Advance
) -> Iterator[ReadResult]:
    """Read every source, in one order whoever works. `advance` hears of the bytes that are done."""
    large = {number: source for number, source in enumerate(sources) if _is_large(source, sizes)}
    small = {number: source for number, source in enumerate(sources) if number not in large}
    mappers, read = Mappers(workers.map, in_threads), workers.map
    whole: SourceGroup = {}
    spooled: Iterator[tuple[SourceReport, int, Path]] = iter(())
    if isinstance(workers, DaskWorkers):
        mappers, read = Mappers(workers.map, workers.map), workers.read  # type: ignore[assignment]
        if workers.scratch:
            whole = _for_one_worker_each(large, workers.threads)
            groups = [{number: source} for number, source in whole.items()]
            spooled = workers.read(partial(_spool_whole, sizes, workers.scratch), groups)

    for delivery in read(partial(read_group, sizes), list(_groups(small, sizes))):
        yield delivery
        advance(sum(sources[number].size for number in delivery.reports))
    # Half of a large file's share of the bar is for reading, and half for storing.
    for number, source in large.items():
        if number in whole:
            report, count, path = next(spooled)
            with _opened(path, "rb") as spool:
                yield ReadResult({number: report}, _unspooled(spool, count, source.size, advance))
            path.unlink()
        else:
            with tempfile.TemporaryFile() as spool:
                report, count = read_large(
                    number, source, sizes, mappers, lambda size: advance(size / 2), spool
                )
                spool.seek(0)
                yield ReadResult(
                    {number: report}, _unspooled(spool, count, source.size / 2, advance)
                )


def _is_large(source: Source, sizes: Sizes) -> bool:
    """Whether a file may outgrow a block or a document."""
    most = min(sizes.block_bytes, sizes.document_tokens)
    if source.importer.is_tiered:
        return False
    if source.size > most or not is_packed(source.files[0].path):
        return source.size > most
    # Groups are made up by the size on disk, so a tightly packed file is read by itself.
    most = min(most, _USUAL_RATIO * source.size)
    try:
        with open_content(source.files[0].path) as content:
            return len(content.read(most + 1)) > most
    except (SourceError, OSError):
        return False


def _groups(sources: SourceGroup, sizes: Sizes) -> Iterator[SourceGroup]:
    """Groups large enough to spread fixed costs, and small enough to keep all workers busy."""
    left = sum(source.size for source in sources.values())
    group: SourceGroup = {}
    size = 0
    for number, source in sources.items():
        # They shrink towards the end, so that the workers finish together.
        most = min(max(left // 4, sizes.block_bytes // 8), sizes.block_bytes)
        if group and size + source.size > most:
            yield group
            group, size, left = {}, 0, left - size
        group[number] = source
        size += source.size
    if group:
        yield group


def _for_one_worker_each(large: SourceGroup, threads: int) -> SourceGroup:
    """The files that are no more than a worker's share. The others are spread in blocks.

    Blocks leave much of the work on a token-a-line file to the caller, so two workers beat them.
    """
    total = sum(source.size for source in large.values())
    return {
        number: source
        for number, source in large.items()
        if source.size * (2 if source.importer.reader.has_token_lines else threads) <= total
    }


def _spool_whole(sizes: Sizes, scratch: Path, group: SourceGroup) -> tuple[SourceReport, int, Path]:
    """On a worker. Each attempt has its own file, in case one that was given up goes on."""
    [(number, source)] = group.items()
    path = scratch / uuid4().hex

    def stop_if_abandoned(_: int) -> None:
        if not path.exists():
            raise StoreError("the import has stopped")

    with _opened(path, "wb") as spool:
        mappers = Mappers(map, in_threads)
        return *read_large(number, source, sizes, mappers, stop_if_abandoned, spool), path


def _opened(path: Path, mode: str) -> IO[bytes]:
    try:
        return path.open(mode)
    except OSError as error:
        raise out_of_sight(path.parent.parent, error.strerror) from None


def _unspooled(spool: IO[bytes], count: int, share: float, advance: Advance) -> Iterator[Batch]:
    for _ in range(count):
        yield pickle.load(spool)
        advance(share / count)
    advance(0 if count else share)
