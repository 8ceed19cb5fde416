"""The arguments of a call: one value or several, and options by name."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import TypeVar

from ordcorpus.errors import UsageError, suggestion
from ordcorpus.util.paths import user_path

StrPath = str | os.PathLike[str]
Paths = StrPath | Iterable[StrPath]

_One = TypeVar("_One", bound=StrPath)


def listed(given: _One | Iterable[_One]) -> list[_One]:
    return [given] if isinstance(given, str | os.PathLike) else list(given)


def paths_in(*groups: Paths) -> list[Path]:
    return [user_path(path) for group in groups for path in listed(group)]


def refuse_unknown_options(given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            raise UsageError(f'unknown option "{name}". {suggestion(name, known)}')
