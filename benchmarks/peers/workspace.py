"""One vertical file, and what each engine has made of it."""

import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path

import ordcorpus
from benchmarks.measuring import seconds_and_peak_bytes
from benchmarks.peers.jobs import Peer
from benchmarks.peers.ours import import_command
from benchmarks.peers.timing import KeptTimings, Timing
from benchmarks.verticals import Text, read_vertical

_SAMPLE_BYTES = 60_000_000


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


@dataclass(frozen=True)
class Workspace:
    vertical: Path
    peers: Sequence[type[Peer]]
    reuse_timings: bool = False

    @cached_property
    def folder(self) -> Path:
        (folder := self.vertical.with_suffix("")).mkdir(exist_ok=True)
        return folder

    @property
    def corpus(self) -> Path:
        return self.folder / "corpus.ordc"

    @cached_property
    def kept(self) -> KeptTimings:
        return KeptTimings(self.folder / "peer-timings.json", reuse=self.reuse_timings)

    @cached_property
    def sample(self) -> Text:
        return read_vertical(self.vertical, _SAMPLE_BYTES)

    @cached_property
    def tokens(self) -> int:
        return ordcorpus.open(self.our_corpus()).info().provenance["tokens"]

    def import_ours(self) -> tuple[float, int]:
        """The seconds and the peak of memory."""
        self._clear(self.corpus)
        measured = seconds_and_peak_bytes(import_command(self.corpus, self.vertical))
        _marker(self.corpus).touch()
        return measured

    def import_theirs(self, peer: type[Peer]) -> Timing:
        return self.kept.get(f"{peer.name} import", partial(self._build, peer))

    def our_corpus(self) -> Path:
        if not _marker(self.corpus).exists():
            self.import_ours()
        return self.corpus

    def their_corpus(self, peer: type[Peer]) -> Path:
        if not _marker(folder := self._folder_of(peer)).exists():
            built = self._build(peer)
            self.kept.get(f"{peer.name} import", lambda: built)
        return folder

    def _folder_of(self, peer: type[Peer]) -> Path:
        return self.folder / peer.name.lower()

    def _build(self, peer: type[Peer]) -> Timing:
        self._clear(folder := self._folder_of(peer))
        folder.mkdir()
        commands = peer.build_commands(self.vertical, folder)
        seconds = sum(seconds_and_peak_bytes(command)[0] for command in commands)
        _marker(folder).touch()
        return Timing(seconds, "built")

    def _clear(self, folder: Path) -> None:
        say(f"Building {folder}")
        _marker(folder).unlink(missing_ok=True)
        shutil.rmtree(folder, ignore_errors=True)
        warm(self.vertical)


def _marker(folder: Path) -> Path:
    """The file that marks a finished build, the only kind that may be used again."""
    return folder.with_suffix(".built")


def warm(path: Path) -> None:
    """Bring a file, or a folder's files, into the system's cache."""
    for member in (path, *path.rglob("*")):
        if member.is_file():
            with member.open("rb") as file:
                while file.read(1 << 22):
                    pass
