"""What is served, to whom, and within which limits."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote, urlsplit

from ordcorpus.errors import UsageError, suggestion
from ordcorpus.messages import advise, option
from ordcorpus.store.location import STORE_FILE, Folder, Location, Server, locate, no_corpus
from ordcorpus.util.paths import user_path
from ordcorpus.util.resources import USUAL_MEMORY

CORPUS_SUFFIX = ".ordc"
_NAMED = re.compile(r"([\w.-]+)=(.+)")


@dataclass(frozen=True)
class Limits:
    seconds: float = 120
    memory: int = USUAL_MEMORY
    """In bytes, for a query's working tables."""
    upload: int = 50_000_000
    """In bytes, for a request's whole body."""
    addition: int = 10_000_000_000
    """The same, where an administrator adds files: recordings are large."""


@dataclass(frozen=True)
class _NamedFolder(Folder):
    public_name: str

    @property
    def name(self) -> str:
        return self.public_name


@dataclass(frozen=True)
class ServedCorpus:
    """A corpus under its public name, which provenance and messages give instead of its place."""

    name: str
    location: Location
    media: Path | None = None
    shelf: Path | None = None
    """A file in which the workers share what they have read from a store in DuckDB."""

    @classmethod
    def at(cls, target: str) -> "ServedCorpus":
        """`target` is a folder or a URL, perhaps after NAME=."""
        named = None if Path(target).is_dir() else _NAMED.fullmatch(target)
        location = locate(named[2] if named else target)
        if location.stamp() is None:
            raise no_corpus(location)
        if isinstance(location, Server):
            name = named[1] if named else unquote(urlsplit(location.name).path[1:])
            if not re.fullmatch(r"[^/]+", name):
                raise UsageError(f"give {location.name} a name: NAME=URL")
            return cls(name, replace(location, name=name))
        name = named[1] if named else location.path.resolve().name.removesuffix(CORPUS_SUFFIX)
        return cls(name, _NamedFolder(location.path, location.index_folder, name))


@dataclass(frozen=True)
class ServiceSettings:
    """There is either one user, who has the `token`, or a file of `accounts`."""

    corpora: Mapping[str, ServedCorpus]
    token: str | None = field(default=None, repr=False)
    accounts: Path | None = None
    limits: Limits = Limits()
    folder: Path | None = None
    """Where new corpora are made. Without one, none can be."""


def corpora_in(folder: Path) -> list[str]:
    stores = sorted(folder.glob(f"*{CORPUS_SUFFIX}/{STORE_FILE}"))
    return [str(store.parent) for store in stores]


def served_corpora(targets: Sequence[str], media: Sequence[str] = ()) -> dict[str, ServedCorpus]:
    """`media` has folders, each after NAME= unless there is only one corpus."""
    corpora: dict[str, ServedCorpus] = {}
    for served in map(ServedCorpus.at, targets):
        if corpora.setdefault(served.name, served) is not served:
            raise UsageError(f'two corpora are called "{served.name}"; rename one: NAME=CORPUS')
    for given in media:
        named = None if Path(given).is_dir() else _NAMED.fullmatch(given)
        if not named and len(corpora) != 1:
            raise UsageError(
                advise("say whose recordings these are: {media}", media=f"NAME={given}")
            )
        name, text = named.groups() if named else (*corpora, given)
        if name not in corpora:
            raise UsageError(
                option("media") + f': there is no corpus "{name}". {suggestion(name, corpora)}'
            )
        if not (folder := user_path(text).resolve()).is_dir():
            raise UsageError(option("media") + f": there is no folder {folder}")
        if corpora[name].media:
            raise UsageError(option("media") + f": {name} can have only one folder")
        corpora[name] = replace(corpora[name], media=folder)
    return corpora
