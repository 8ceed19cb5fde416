"""Files that clients send."""

import asyncio
import shutil
import zipfile
import zlib
from pathlib import Path

from starlette.datastructures import UploadFile

from ordcorpus.errors import SourceError, UsageError
from ordcorpus.formats.io.archives import members
from ordcorpus.model.values import composed
from ordcorpus.util.paths import is_unfit_for_windows

_LONGEST_NAME = 200


def uploads_in(folder: Path) -> Path:
    """Where `saved` puts them, apart from a request's other files."""
    return folder / "upload"


async def saved(upload: UploadFile, folder: Path, *, may_replace: bool = False) -> Path:
    """Put an upload in a folder under its own name, without the folders that came with it."""
    name = composed(upload.filename or "").replace("\\", "/").rpartition("/")[2]
    if not name:
        raise UsageError("choose a file to upload")
    if len(name.encode(errors="replace")) > _LONGEST_NAME or is_unfit_for_windows(name):
        raise UsageError(f"a file cannot be called {name[:_LONGEST_NAME]!r}; rename it")
    path = uploads_in(folder) / name
    if path.exists() and not may_replace:
        raise UsageError(f"two files are called {name}")
    path.parent.mkdir(exist_ok=True)
    with path.open("wb") as file:
        await asyncio.to_thread(shutil.copyfileobj, upload.file, file)
    return path


def unpack(archive: Path) -> None:
    """Put a folder in an uploaded zip file's place, since recordings are played only from files."""
    folder = archive.with_name(archive.stem.strip(". ") or "_")
    try:
        for path, member in members(archive).items():
            inner = path.relative_to(archive)
            if not any(part.startswith((".", "__MACOSX")) for part in inner.parts):
                (target := folder / composed(str(inner))).parent.mkdir(parents=True, exist_ok=True)
                with member.open(path) as packed, target.open("wb") as file:
                    shutil.copyfileobj(packed, file)
    except (OSError, EOFError, zipfile.BadZipFile, zlib.error, SourceError) as error:
        shutil.rmtree(folder, ignore_errors=True)
        cause = error.cause if isinstance(error, SourceError) else getattr(error, "strerror", error)
        raise UsageError(f"{archive.name} cannot be unpacked: {cause}") from None
    finally:
        archive.unlink()
