"""Paths as users give them, on Windows, macOS and Linux."""

import os
import re
import sys
from pathlib import Path

ON_WINDOWS = sys.platform == "win32"

_UNFIT_FOR_WINDOWS = re.compile(
    r'[\x00-\x1f<>:"/\\|?*]|[. ]\Z|^(con|prn|aux|nul|conin\$|conout\$|(com|lpt)[0-9¹²³]) *(\.|\Z)',
    re.IGNORECASE,
)


def user_path(given: str | os.PathLike[str]) -> Path:
    """With a leading ~ as the home folder, which Windows shells leave to the program.

    Unlike `Path.expanduser`, it does not take Excel's lock file for somebody's home.

    >>> user_path("~/a.csv") == Path.home() / "a.csv", user_path("~$a.xlsx").name
    (True, '~$a.xlsx')
    """
    path = Path(given)
    return path.expanduser() if path.parts[:1] == ("~",) else path


def is_unfit_for_windows(name: str) -> bool:
    """Whether Windows would refuse a file's name, change it, or take it for a device.

    >>> [is_unfit_for_windows(name) for name in ("AUX.csv", "date:year.csv", "auxiliaries.csv")]
    [True, True, False]
    """
    return bool(_UNFIT_FOR_WINDOWS.search(name))
