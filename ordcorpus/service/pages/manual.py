"""The manual, which is built from the installed pages and code when it is first asked for."""

import asyncio
import subprocess
import sys
from pathlib import Path

from fastapi import APIRouter, Request, Response
from fastapi.responses import FileResponse

import ordcorpus
from ordcorpus.errors import log
from ordcorpus.service.api.errors import Refusal
from ordcorpus.service.auth.access import CurrentUser

_SECONDS_TO_BUILD = 300
# Windows takes a file's type from its registry, where .js is often plain text.
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".json": "application/json",
    ".png": "image/png",
    ".svg": "image/svg+xml",
}

router = APIRouter()


class Manual:
    """It lasts as long as the service, so it never describes another version."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._building = asyncio.Lock()
        self._files: dict[str, Path] = {}

    async def files(self) -> dict[str, Path]:
        """By their addresses. Only these are served, whatever path a request names."""
        async with self._building:
            if not self._files:
                self._files = await asyncio.to_thread(self._build)
        return self._files

    def _build(self) -> dict[str, Path]:
        # In a process of its own, so that the service does not keep the builder in memory. It
        # starts beside this package, so that it imports nothing from the user's folder.
        build = subprocess.run(
            [sys.executable, "-X", "utf8", "-m", "ordcorpus.manual", self._folder],
            cwd=Path(ordcorpus.__file__).parents[1],
            capture_output=True,
            timeout=_SECONDS_TO_BUILD,
        )
        if build.returncode:
            log.error("%s", build.stderr.decode(errors="replace"))
            raise Refusal(500, "The manual could not be built. The service's log says why.")
        files = (path for path in self._folder.rglob("*") if path.suffix in _MEDIA_TYPES)
        return {path.relative_to(self._folder).as_posix(): path for path in files}


@router.get("/manual/{page:path}")
async def manual_file(request: Request, user: CurrentUser, page: str) -> Response:
    files = await request.app.state.manual.files()
    if not (path := files.get(page or "index.html")):
        raise Refusal(404, "The manual has no such page.")
    return FileResponse(path, media_type=_MEDIA_TYPES[path.suffix])
