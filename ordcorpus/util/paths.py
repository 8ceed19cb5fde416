"""Paths as users give them, on Windows, macOS and Linux."""

import os
import re
import sys
from pathlib import Path, PureWindowsPath

from ordcorpus.errors import UsageError

ON_WINDOWS = sys.platform == "win32"

_UNFIT_FOR_WINDOWS = re.compile(
    r'[\x00-\x1f<>:"/\\|?*]|[. ]\Z|^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|\Z)',
    re.IGNORECASE,
)


def user_path(given: str | os.PathLike[str]) -> Path:
    """The path with a leading ~ expanded, which Windows shells leave to the program.

    Unlike `Path.expanduser`, it does not take Excel's lock file for somebody's home.

    >>> user_path("~/a.csv") == Path.home() / "a.csv", user_path("~$a.xlsx").name
    (True, '~$a.xlsx')
    """
    path = Path(given)
    return path.expanduser() if path.parts[:1] == ("~",) else path


def output_path(given: str | os.PathLike[str]) -> Path:
    """`user_path`, for a file or a folder that is to be written."""
    refuse_unfit_path(given)
    return user_path(given)


def refuse_unfit_path(given: str | os.PathLike[str]) -> None:
    """Windows would send nul.csv nowhere, hide ab:c.csv in a file ab, and save c:d.csv as d.csv."""
    if not ON_WINDOWS:
        return
    path = PureWindowsPath(given)
    names = path.parts[1:] if path.anchor else path.parts
    if names and path.drive and not path.root:
        raise UsageError(
            f"Windows does not let a file be called {path}; choose another name or, for the "
            f"drive {path.drive}, write {PureWindowsPath(path.drive, '/', *names)}"
        )
    if unfit := [name for name in names if name != ".." and is_unfit_for_windows(name)]:
        raise UsageError(f"Windows does not let a file be called {unfit[0]}; choose another name")


def is_unfit_for_windows(name: str) -> bool:
    """Whether Windows would refuse a file's name, change it, or take it for a device.

    >>> [is_unfit_for_windows(name) for name in ("AUX.csv", "date:year.csv", "auxiliaries.csv")]
    [True, True, False]
    """
    return bool(_UNFIT_FOR_WINDOWS.search(name))
