"""Files that are written whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from ordcorpus.errors import UsageError


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A draft that takes the file's place when done, so a failure leaves the older one alone."""
    direct = path.exists() and not path.is_file()
    target = path if direct else path.resolve()
    draft = target if direct else target.with_name(f".{os.getpid()}.{target.name[-100:]}")
    try:
        if older := target.is_file():
            # Renaming would get round the protection of a read-only file.
            target.open("r+b").close()
        with draft.open("wb") as file:
            if older:
                with suppress(OSError):
                    shutil.copymode(target, draft)
            yield file
        if not direct:
            draft.replace(target)
    except BrokenPipeError:
        raise
    except OSError as error:
        advice = (
            "; is it read-only, or open in another program?"
            if isinstance(error, PermissionError)
            else ""
        )
        raise UsageError(f"cannot write {path}: {error.strerror}{advice}") from None
    finally:
        if not direct and draft.exists():
            draft.unlink()
