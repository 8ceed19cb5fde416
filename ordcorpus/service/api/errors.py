"""What a client is told when there is no answer. It never learns where the server keeps things."""

import re
import sys
import tempfile
from collections.abc import Mapping
from pathlib import Path

from ordcorpus.errors import OrdcorpusError
from ordcorpus.messages import edited
from ordcorpus.service.settings import ServedCorpus
from ordcorpus.store.location import Folder


class Refusal(OrdcorpusError):
    """A request that gets this HTTP status instead of an answer."""

    def __init__(self, status: int, message: str, headers: Mapping[str, str] | None = None) -> None:
        super().__init__(status, message, headers)
        self.status, self._text, self.headers = status, message, dict(headers or {})


def indented(text: str) -> str:
    """Indent later lines for the log, where a user's text must not pass for a line of its own."""
    return "\n  ".join(text.splitlines())


def without_places(text: str, served: ServedCorpus, *others: Path) -> str:
    """Cut the server's own paths in a message down to the names of their files."""
    location = served.location
    folders = [location.index_folder, served.media, Path(tempfile.gettempdir()), Path(sys.prefix)]
    folders += [Path(__file__).parents[3], location.path if isinstance(location, Folder) else None]
    folders += [location.files_folder, *others]
    known = {
        str(spelling) for folder in folders if folder for spelling in (folder, folder.resolve())
    }
    starts = "|".join(map(re.escape, sorted((k for k in known if len(k) > 3), key=len)[::-1]))
    folder_names = re.compile(rf"(?:{starts})(?:[^\s\"']*[\\/]|\b)")
    return edited(text, lambda plain: folder_names.sub("", plain))
