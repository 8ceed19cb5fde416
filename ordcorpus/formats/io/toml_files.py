"""The files that define importers and studies. A fault in one is an error of usage."""

import re
import tomllib
from dataclasses import MISSING, fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar, cast

from ordcorpus.errors import SourceError, UsageError
from ordcorpus.formats.io.decoding import TextFile, unix_lines

LARGEST_DEFINITION = 1 << 20

_Defined = TypeVar("_Defined")
_CAUSES = {
    "unexpected_keyword_argument": "no such key",
    "missing": "this key is missing",
    "tuple_type": 'write a list in square brackets, such as ["one", "two"]',
}
# tomllib takes time and memory in the square of a dotted key's length.
_ENDLESS_KEY = re.compile(r"(?m)^[ \t\[]*+(?:[^.=#\n]*+\.){1000}")


def read_definition(path: Path) -> str:
    try:
        return unix_lines(TextFile(path).read(LARGEST_DEFINITION))
    except SourceError as error:
        raise UsageError(error.message) from None


def read_toml(path: Path, called: str) -> dict[str, Any]:
    text = read_definition(path)
    too_deep = "its keys or lists are nested too deep"
    try:
        if not _ENDLESS_KEY.search(text):
            return tomllib.loads(text)
        cause = too_deep
    except RecursionError:
        cause = too_deep
    except ValueError as error:
        cause = f"{error}{_advice(str(error), text)}"
    raise UsageError(f"{called}: not valid TOML: {cause}")


def _advice(error: str, text: str) -> str:
    place = re.search(r"at line (\d+)", error)
    line = text.split("\n")[int(place[1]) - 1] if place else ""
    if re.search("[“”„«»‘’\u00a0\u3000]", line):
        return ". Type straight quotes and plain spaces"
    return ". Put a path or a pattern with \\ in 'single quotes'" if "\\" in line else ""


@cache
def _validator(kind: Any) -> Any:
    from pydantic import TypeAdapter

    return TypeAdapter(kind)


def validated(kind: type[_Defined], keys: dict[str, Any], lead: str) -> _Defined:
    """A dataclass from a definition. An error is `lead`, the key, and the cause."""
    from pydantic import ValidationError

    try:
        defined: _Defined = _validator(cast("Any", kind)).validate_python(keys)
    except ValidationError as error:
        first = error.errors()[0]
        key = ".".join(str(part + 1 if isinstance(part, int) else part) for part in first["loc"])
        raise UsageError(f"{lead}{key}: {_CAUSES.get(first['type'], first['msg'])}") from None
    return defined


def without_defaults(defined: Any) -> Any:
    """A dataclass as plain data, with only the keys that differ from their defaults."""
    if isinstance(defined, tuple):
        return list(map(without_defaults, defined))
    if not is_dataclass(defined):
        return defined
    keys = {}
    for key in fields(defined):
        default = key.default if key.default_factory is MISSING else key.default_factory()
        if (value := getattr(defined, key.name)) != default:
            keys[key.name] = without_defaults(value)
    return keys
