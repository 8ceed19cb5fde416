"""What is done ahead of the requests, so that no user waits for it."""

import asyncio
from contextlib import suppress

from ordcorpus.errors import OrdcorpusError
from ordcorpus.index.manifest import FILE_NAME
from ordcorpus.service.origins import renew_shelf
from ordcorpus.service.pages.warmup import rehearse
from ordcorpus.service.settings import ServiceSettings
from ordcorpus.service.workers.pool import Pool
from ordcorpus.service.workers.worker import Job

_SECONDS_BETWEEN_LOOKS = 1
_NO_USER = ""


async def warm_up(pool: Pool, settings: ServiceSettings) -> None:
    memory = settings.limits.memory
    await pool.warm_up([Job(served, memory, rehearse, ()) for served in settings.corpora.values()])


async def keep_origins(pool: Pool, settings: ServiceSettings, *, ahead: bool) -> None:
    """Renew a shelf after each change of its corpus, before the next import locks it.

    Unless it works `ahead`, it leaves making the shelf to the first request that needs it.
    """
    seen: dict[str, int] = {}
    shelves = {served: served.shelf for served in settings.corpora.values() if served.shelf}
    while shelves:
        for served, shelf in shelves.items():
            # A request that needs them will meet the same error, and report it.
            with suppress(OSError, OrdcorpusError):
                published = (served.location.index_folder / FILE_NAME).stat().st_mtime_ns
                if seen.get(served.name) != published and (ahead or shelf.exists()):
                    seen[served.name] = published
                    job = Job(served, settings.limits.memory, renew_shelf, (served,))
                    if not await pool.run(job, _NO_USER, None):
                        del seen[served.name]
        await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
