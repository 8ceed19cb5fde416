"""Arguments for which Python users may give one value or several."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import TypeVar

from ordcorpus.model.paths import user_path

StrPath = str | os.PathLike[str]
Paths = StrPath | Iterable[StrPath]

_One = TypeVar("_One", bound=StrPath)


def listed(given: _One | Iterable[_One]) -> list[_One]:
    return [given] if isinstance(given, str | os.PathLike) else list(given)


def paths_in(*groups: Paths) -> list[Path]:
    return [user_path(path) for group in groups for path in listed(group)]
