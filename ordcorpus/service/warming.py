"""What is done ahead of the requests, so that no user waits for it."""

import asyncio
from contextlib import suppress

from ordcorpus.errors import OrdcorpusError
from ordcorpus.index.manifest import FILE_NAME
from ordcorpus.service.origins import remember
from ordcorpus.service.pages.rehearsal import rehearse
from ordcorpus.service.pool import Pool
from ordcorpus.service.settings import Settings
from ordcorpus.service.worker import Job
from ordcorpus.store.location import Folder

_SECONDS_BETWEEN_LOOKS = 1
_NO_USER = ""


async def warm_up(pool: Pool, settings: Settings) -> None:
    memory = settings.limits.memory
    await pool.warm_up([Job(served, memory, rehearse, ()) for served in settings.corpora.values()])


async def keep_origins(pool: Pool, settings: Settings) -> None:
    """Read them after each change of a corpus in DuckDB, before the next import locks it."""
    seen: dict[str, int] = {}
    folders = [own for own in settings.corpora.values() if isinstance(own.location, Folder)]
    while folders:
        for served in folders:
            # A request that needs them will meet the same error, and report it.
            with suppress(OSError, OrdcorpusError):
                published = (served.location.index_folder / FILE_NAME).stat().st_mtime_ns
                if seen.get(served.name) != published:
                    seen[served.name] = published
                    job = Job(served, settings.limits.memory, remember, (served,))
                    await pool.run(job, _NO_USER, None)
        await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
