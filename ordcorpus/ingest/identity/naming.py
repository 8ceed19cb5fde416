"""The names of sources and documents. A source is named after its file, and follows a renaming."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations, count
from pathlib import Path

from ordcorpus.formats.io.compression import unpacked
from ordcorpus.model.values import composed

_SERIAL = re.compile(r"#\d+")
_OLDER_WORDS = r"old|orig|original|draft|backups?|bak|стар\w{2,3}|черновик|旧"
_OLDER = re.compile(rf"(?<![^\W_])({_OLDER_WORDS})(?![^\W_])")
_VERSION = re.compile(
    rf"(?<=\w)([\W_]+((v|ver|version|rev)\d+|final|new|fixed|corrected|испр|{_OLDER_WORDS}))+$"
)
_MOST_NAME_PARTS = 12


def source_names(path: Path) -> Iterator[str]:
    """The names that a file may give its source, the shortest first.

    >>> list(source_names(Path("/all/ann/u1.txt.gz")))
    ['u1', 'ann/u1', 'ann/u1.txt', 'all/ann/u1']
    """
    path = unpacked(path)
    yield composed(path.stem)
    if len(path.parts) > 1:
        yield composed(f"{path.parent.name}/{path.stem}")
        yield composed(f"{path.parent.name}/{path.name}")
    for depth in range(2, len(path.parts) - 1):
        yield composed("/".join([*path.parent.parts[-depth:], path.stem]))


def free_name(candidates: Iterable[str], taken: set[str]) -> str:
    """Take the first free name, numbering the last candidate if none is."""
    name = ""
    for name in candidates:
        if name not in taken:
            break
    else:
        name = next(f"{name}~{n}" for n in count(2) if f"{name}~{n}" not in taken)
    taken.add(name)
    return name


def numbered(ids: Sequence[str | None], source_name: str) -> list[str]:
    """Documents have their own ids, or else their source's name. Namesakes are numbered.

    >>> numbered([None, "x", None], "a")
    ['a#1', 'x', 'a#2']
    """
    wanted = [name or source_name for name in ids]
    if len(set(wanted)) == len(wanted):
        return wanted
    serials = {name: count(1) for name, total in Counter(wanted).items() if total > 1}
    return [f"{name}#{next(serials[name])}" if name in serials else name for name in wanted]


def local_name(name: str, source_name: str) -> str:
    """What is left of a document's name without its source's.

    >>> [local_name(name, "a") for name in ("a", "a#2", "a/x", "x", "ab")]
    ['', '#2', 'x', 'x', 'ab']
    """
    return (
        name.removeprefix(source_name).removeprefix("/") if is_derived(name, source_name) else name
    )


def is_derived(name: str, source_name: str) -> bool:
    """Whether a document is named after its source."""
    rest = name.removeprefix(source_name)
    return rest != name and (rest[:1] in ("", "/") or bool(_SERIAL.fullmatch(rest)))


def stems_within(path: Path) -> list[str]:
    """The names that a file's may have been made from, the longest first.

    >>> stems_within(Path("S01-02_fixed.eaf"))
    ['s01-02_fixed', '02_fixed', 's01-02', 'fixed', 's01', '02']
    """
    stem = composed(path.stem).casefold()
    words = [match.span() for match in re.finditer(r"[^\W_]+", stem)][:_MOST_NAME_PARTS]
    spans = [*words, *((start, end) for (start, _), (_, end) in combinations(words, 2))]
    stems = dict.fromkeys([stem, *(stem[start:end] for start, end in spans)])
    return sorted(stems, key=len, reverse=True)


def without_version(stem: str) -> str:
    """
    >>> [without_version(stem) for stem in ("talk_v2", "talk final", "talk_2")]
    ['talk', 'talk', 'talk_2']
    """
    return _VERSION.sub("", stem)


def says_it_is_older(path: Path) -> bool:
    """Whether a file's name, or its folder's, has a word such as old or backup."""
    return _OLDER.search(f"{path.parent.name} {path.stem}".casefold()) is not None
