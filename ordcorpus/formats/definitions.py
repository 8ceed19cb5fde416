"""The files that define importers and studies. A fault in one is an error of usage."""

import tomllib
from pathlib import Path
from typing import Any

from ordcorpus.errors import SourceError, UsageError
from ordcorpus.formats.decoding import TextFile


def read_definition(path: Path) -> str:
    try:
        return TextFile(path).read()
    except SourceError as error:
        raise UsageError(str(error)) from None


def read_toml(path: Path, called: str) -> dict[str, Any]:
    try:
        return tomllib.loads(read_definition(path))
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{called}: not valid TOML: {error}") from None
