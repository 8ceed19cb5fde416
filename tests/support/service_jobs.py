"""Jobs for the service's workers, which import this module and so should find little in it."""

import os
import tempfile
from pathlib import Path

from tests.support.waiting import until


def wait(corpus, folder):
    """Leaves a note with its process id, and runs until the test leaves one called "go"."""
    _, litter = tempfile.mkstemp()
    Path(folder, "draft" + str(os.getpid())).write_text(litter)
    Path(folder, "draft" + str(os.getpid())).replace(Path(folder, f"{os.getpid()}.pid"))
    until(Path(folder, "go").exists)
    return "finished"


def hoard(corpus, folder):
    held = b"x" * 200_000_000
    return wait(corpus, folder), len(held)


def die(corpus, folder):
    os._exit(1)


def fail(corpus, folder):
    raise OSError(f"cannot open {folder}")
