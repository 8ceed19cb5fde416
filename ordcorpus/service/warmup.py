"""What is done ahead of the requests, so that no user waits for it."""

import asyncio
from contextlib import suppress

from ordcorpus.errors import OrdcorpusError
from ordcorpus.index.manifest import FILE_NAME
from ordcorpus.service.auth.access import Service
from ordcorpus.service.origins import renew_shelf
from ordcorpus.service.pages.warmup import rehearse
from ordcorpus.service.workers.worker import Job

_SECONDS_BETWEEN_LOOKS = 1
_NO_USER = ""


async def warm_up(service: Service) -> None:
    memory, corpora = service.settings.limits.memory, service.corpora.values()
    await service.pool.warm_up([Job(served, memory, rehearse, ()) for served in corpora])


async def keep_origins(service: Service, *, ahead: bool) -> None:
    """Renew a shelf after each change of its corpus, before the next import locks it.

    Unless it works `ahead`, it leaves making the shelf to the first request that needs it.
    """
    seen: dict[str, int] = {}
    while True:
        shelves = {served: served.shelf for served in service.corpora.values() if served.shelf}
        for served, shelf in shelves.items():
            # A request that needs them will meet the same error, and report it.
            with suppress(OSError, OrdcorpusError):
                published = (served.location.index_folder / FILE_NAME).stat().st_mtime_ns
                if seen.get(served.name) != published and (ahead or shelf.exists()):
                    seen[served.name] = published
                    job = Job(served, service.settings.limits.memory, renew_shelf, (served,))
                    if not await service.pool.run(job, _NO_USER, None):
                        del seen[served.name]
        await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
