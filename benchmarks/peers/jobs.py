"""The work that engines are given, and what an engine must offer."""

import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Protocol

PAGE_LINES = 50
CONTEXT = 7
WINDOW = 5
LEAST_FREQUENCY = 5
"""Of a collocate, a pair, an n-gram or a word in a list."""

Kind = Literal["search", "page", "collocates", "circumcollocates", "ngrams", "frequencies"]
Work = Callable[[], str]
"""Does a job once, and sums up what it found in words that all engines should agree on."""


@dataclass(frozen=True)
class Job:
    kind: Kind
    query: str = ""
    """In the engine's own dialect."""
    genre: str | None = None
    """The subcorpus, which is set up before the clock starts."""
    length: int = 1
    """Of n-grams."""
    every_span: bool = False
    """Ask ordcorpus for all matching spans, as Manatee gives them."""


@dataclass(frozen=True)
class Attempt:
    """One way in which a peer can do a task, and the same work for ordcorpus."""

    peer: str
    job: Job
    ours: Job


@dataclass(frozen=True)
class Task:
    group: str
    name: str
    ours: Job
    attempts: tuple[Attempt, ...]
    """The likely fastest first, since a good time lets the others be stopped sooner."""


class Engine(Protocol):
    name: str

    def __init__(self, folder: Path) -> None: ...

    def prepared(self, job: Job) -> Work: ...


class Peer(Engine, Protocol):
    needs: str

    @staticmethod
    def version() -> str | None:
        """The engine's version, or None if it is not installed."""

    @staticmethod
    def build_commands(vertical: Path, folder: Path) -> list[list[str]]:
        """Set up an empty folder, and give the commands that index a file in it."""


def hits_answer(hits: int) -> str:
    return f"{hits:,} hits"


def page_answer(matches: list[str]) -> str:
    """A checksum of each match's first word, since CQP's `MU` marks no more."""
    firsts = " ".join(match.split()[0] for match in matches)
    return f"{len(matches)} lines, checksum {zlib.crc32(firsts.encode()):08x}"


def list_answer(rows: int, tokens: int) -> str:
    return f"{rows:,} rows, {tokens:,} in all"


def top_answer(frequencies: Iterable[int]) -> str:
    top = sorted(frequencies, reverse=True)[:PAGE_LINES]
    return list_answer(len(top), sum(top))
