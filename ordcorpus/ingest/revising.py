"""A new state of a stored ELAN or Praat file: taken as it is, merged, or held back."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal

from ordcorpus.errors import counted, listing
from ordcorpus.ingest.arrivals import Arrival
from ordcorpus.ingest.matching import Answers
from ordcorpus.merging import Clash, Snapshot, changes, distance, is_equivalent, loss, merge
from ordcorpus.model.sources import SourceFile
from ordcorpus.store.history import Contents

_PREFERENCES: dict[str | None, Literal["stored", "incoming"]] = {
    "file": "incoming",
    "corpus": "stored",
}
_CLASHES_IN_A_MESSAGE = 3


class Revision:
    """One file of a transcript, as the files that arrive for it change it in turn."""

    def __init__(
        self,
        current: SourceFile,
        contents: Contents,
        version_of: Callable[[str], int | None],
        encoding: str | None,
        answers: Answers,
    ) -> None:
        self.current, self._contents, self._version_of = current, contents, version_of
        self._encoding, self._answers = encoding, answers
        self.superseded: list[SourceFile] = []
        """The files that were current, or that were merged in, the oldest first."""
        self.clashes: list[tuple[Path, Clash]] = []

    def take(self, arrival: Arrival, incoming: SourceFile, *, is_correction: bool) -> None:
        """Settle the arrival. `is_correction` says that it is known to keep most of the file."""
        if incoming.sha256 == self.current.sha256:
            return arrival.settle("unchanged")
        theirs, ours = self._snapshot(incoming.content, incoming.path), self._stored(self.current)
        if self._answers.replace:
            return self._paste_over(arrival, incoming, ours, theirs)
        last = arrival.last_import
        if last and last.base is None:
            return arrival.settle(
                "skipped",
                "the corpus has a correction of it, which was uploaded to the service; "
                "export that, or discard it with --replace",
            )
        sha256, base = self._base(last.base if last else None, ours, theirs)
        if not last and is_equivalent(base, theirs):
            self.superseded += [] if arrival.is_upload else [incoming]
            return arrival.settle("unchanged", "" if base is ours else self._is_old(sha256))
        if not is_correction and (lost := loss(base, theirs)):
            return arrival.settle("held back", f"{lost}; if that is right, give --replace")
        if base is ours:
            return self._advance(arrival, incoming, incoming)
        return self._merge(arrival, incoming, base, ours, theirs)

    def _paste_over(
        self, arrival: Arrival, incoming: SourceFile, ours: Snapshot, theirs: Snapshot
    ) -> None:
        """For a whole folder, --replace is not meant for a file that has been emptied."""
        is_empty = not any(change.kind == "added" for change in changes(None, theirs))
        if is_empty and not arrival.is_named and (lost := loss(ours, theirs)):
            return arrival.settle("held back", f"{lost}; if that is right, name the file itself")
        return self._advance(arrival, incoming, incoming)

    def _merge(
        self,
        arrival: Arrival,
        incoming: SourceFile,
        base: Snapshot,
        ours: Snapshot,
        theirs: Snapshot,
    ) -> None:
        merged = merge(base, ours, theirs)
        if merged.clashes and (last := arrival.last_import):
            # The file on disk may have been overwritten with a later version, and edited from that.
            _, nearest = self._nearest(ours, theirs, after=last.base)
            if distance(nearest, theirs) < distance(base, theirs):
                base, merged = nearest, merge(nearest, ours, theirs)
        if merged.clashes and self._answers.prefer:
            merged = merge(base, ours, theirs, _PREFERENCES[self._answers.prefer])
            clashes = _clashes(len(merged.clashes))
            arrival.notes.append(f"the {self._answers.prefer}'s side was taken in {clashes}")
        self.clashes += [(arrival.path, clash) for clash in merged.clashes]
        if merged.content is None:
            shown = listing(map(_described, merged.clashes), _CLASHES_IN_A_MESSAGE)
            return arrival.settle(
                "held back",
                f"{_clashes(len(merged.clashes))} with a change made meanwhile: {shown}; "
                "give --prefer file or --prefer corpus, and the rest is merged",
            )
        if merged.content == ours.content:
            self.superseded.append(incoming)
            note = "" if merged.clashes else "the corpus has its changes already"
            return arrival.settle("unchanged", note)
        if kept := len(changes(base, ours)):
            arrival.notes.append(f"merged with {counted(kept, 'change')} made meanwhile")
        return self._advance(arrival, incoming, SourceFile.holding(incoming.path, merged.content))

    def _advance(self, arrival: Arrival, incoming: SourceFile, result: SourceFile) -> None:
        self.superseded += [self.current, incoming]
        self.current = result
        arrival.settle("replaced" if result.sha256 == incoming.sha256 else "merged")

    def _base(self, known: str | None, ours: Snapshot, theirs: Snapshot) -> tuple[str, Snapshot]:
        """The stored file that one was made from: the `known` one, or else the nearest."""
        if known == self.current.sha256:
            return known, ours
        if known:
            return known, self._snapshot(self._contents.of(known), self.current.path)
        return self._nearest(ours, theirs)

    def _nearest(
        self, ours: Snapshot, theirs: Snapshot, after: str | None = None
    ) -> tuple[str, Snapshot]:
        """Of two that are as near the older is taken, as the newer would undo a change unasked."""
        order = {sha256: rank for rank, sha256 in enumerate(self._contents.earlier)}
        order |= {file.sha256: len(order) + rank for rank, file in enumerate(self.superseded)}
        best = (
            (distance(ours, theirs), len(order) + len(self.superseded)),
            self.current.sha256,
            ours,
        )
        for sha256, content in self._earlier() if best[0][0] != (0, 0) else ():
            if order[sha256] <= order.get(after or "", -1):
                continue
            snapshot = self._snapshot(content, self.current.path)
            if (score := (distance(snapshot, theirs), order[sha256])) < best[0]:
                best = score, sha256, snapshot
        return best[1:]

    def _earlier(self) -> Iterator[tuple[str, bytes]]:
        yield from ((file.sha256, file.content) for file in self.superseded)
        yield from self._contents.every(self.current.extension)

    def _is_old(self, sha256: str) -> str:
        if (version := self._version_of(sha256)) is None:
            return "it was merged in before"
        return f"it is version {version}, and the corpus has a later one; restore goes back to it"

    def _stored(self, file: SourceFile) -> Snapshot:
        return self._snapshot(file.content, file.path)

    def _snapshot(self, content: bytes, path: Path) -> Snapshot:
        return Snapshot(content, path, self._encoding)


def _clashes(count: int) -> str:
    return "1 clash" if count == 1 else f"{count:,} clashes"


def _described(clash: Clash) -> str:
    place = f"{clash.tier} at {clash.start:g} s" if clash.start is not None else clash.tier
    sides = (
        f'"{side}"' if side is not None else "nothing" for side in (clash.stored, clash.incoming)
    )
    shown = "the corpus has {} and the file {}".format(*sides)
    return f"on {place} {shown}" if place else clash.cause
