"""A new state of a stored transcript: taken as it is, merged, or held back."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Literal

from ordcorpus.errors import counted, listing
from ordcorpus.ingest.identity.arrivals import Arrival
from ordcorpus.ingest.identity.matching import Answers
from ordcorpus.ingest.readers.snapshots import snapshot_of
from ordcorpus.merging import Clash, Snapshot, changes, distance, is_equivalent, loss, merge
from ordcorpus.messages import advise, give, passage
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

    def take(
        self,
        arrival: Arrival,
        incoming: SourceFile,
        *,
        is_correction: bool,
        doubt: Callable[[], str | None],
    ) -> None:
        """Settle the arrival. Unless it `is_correction`, `doubt` may say why it is none."""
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
                + advise("export that, or discard it with {replace}", replace=True),
            )
        nearest = [] if last else self._by_distance(ours, theirs)
        sha256 = (last and last.base) or nearest[0]
        base = self._version(sha256, ours)
        if not last and is_equivalent(base, theirs):
            self.superseded += [] if arrival.is_upload else [incoming]
            return arrival.settle("unchanged", "" if base is ours else self._is_old(sha256))
        if not is_correction and (lost := loss(base, theirs) or doubt()):
            return arrival.settle("held back", f"{lost}; if that is right, " + give("replace"))
        if older := self._next_older(nearest):
            rival = self._version(older, ours)
            undone, is_doubtful = _undone(rival, base, theirs)
            if is_doubtful and self._answers.prefer is None:
                self.clashes += [(arrival.path, clash) for clash in undone]
                return self._hold_back(arrival, undone)
            if is_doubtful and self._answers.prefer == "corpus":
                base = rival
            elif undone:
                arrival.notes.append(f"it undoes {counted(len(undone), 'earlier change')}")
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
            nearest = self._version(self._by_distance(ours, theirs, after=last.base)[0], ours)
            if distance(nearest, theirs) < distance(base, theirs):
                base, merged = nearest, merge(nearest, ours, theirs)
        if merged.clashes and self._answers.prefer:
            merged = merge(base, ours, theirs, _PREFERENCES[self._answers.prefer])
            clashes = _clashes(len(merged.clashes))
            arrival.notes.append(f"the {self._answers.prefer}'s side was taken in {clashes}")
        self.clashes += [(arrival.path, clash) for clash in merged.clashes]
        if merged.content is None:
            return self._hold_back(arrival, merged.clashes)
        if merged.content == ours.content:
            self.superseded.append(incoming)
            note = "" if merged.clashes else "the corpus has its changes already"
            return arrival.settle("unchanged", note)
        if merged.clashes:
            # The changes that lost a clash are gone.
            kept = len(changes(theirs, self._snapshot(merged.content, incoming.path)))
        else:
            kept = len(changes(base, ours))
        if kept:
            arrival.notes.append(f"merged with {counted(kept, 'change')} made meanwhile")
        return self._advance(arrival, incoming, SourceFile.holding(incoming.path, merged.content))

    def _hold_back(self, arrival: Arrival, clashes: list[Clash]) -> None:
        shown = listing(map(_described, clashes), _CLASHES_IN_A_MESSAGE)
        outcome = (
            "that side is taken whole" if clashes[0].is_of_whole_files else "the rest is merged"
        )
        arrival.settle(
            "held back",
            f"{_clashes(len(clashes))} with a change made meanwhile"
            + passage("clashes", f": {shown}")
            + "; "
            + give("prefer", "file")
            + advise(" or {prefer}, and ", prefer="corpus")
            + outcome,
        )

    def _advance(self, arrival: Arrival, incoming: SourceFile, result: SourceFile) -> None:
        self.superseded += [self.current, incoming]
        self.current = result
        arrival.settle("replaced" if result.sha256 == incoming.sha256 else "merged")

    def _version(self, sha256: str, ours: Snapshot) -> Snapshot:
        if sha256 == self.current.sha256:
            return ours
        file = next((file for file in self.superseded if file.sha256 == sha256), None)
        return self._snapshot(file.content if file else self._contents.of(sha256), ours.path)

    def _ages(self) -> dict[str, int]:
        """The place of each stored file in the order of their arrival."""
        hashes = [*self._contents.earlier, *(f.sha256 for f in (*self.superseded, self.current))]
        return {sha256: place for place, sha256 in enumerate(hashes)}

    def _by_distance(self, ours: Snapshot, theirs: Snapshot, after: str | None = None) -> list[str]:
        """The versions' hashes, nearest first.

        Of two that are as near the older comes first, as the newer would undo a change.
        """
        ages, distances = self._ages(), {self.current.sha256: distance(ours, theirs)}
        for sha256, content in self._earlier() if distances[self.current.sha256] != (0, 0) else ():
            if sha256 not in distances and ages[sha256] > ages.get(after or "", -1):
                distances[sha256] = distance(self._snapshot(content, ours.path), theirs)
        return sorted(distances, key=lambda sha256: (distances[sha256], ages[sha256]))

    def _next_older(self, nearest: list[str]) -> str | None:
        ages = self._ages()
        return next((sha256 for sha256 in nearest if ages[sha256] < ages[nearest[0]]), None)

    def _earlier(self) -> Iterator[tuple[str, bytes]]:
        yield from ((file.sha256, file.content) for file in self.superseded)
        yield from self._contents.every(self.current.extension)

    def _is_old(self, sha256: str) -> str:
        if (version := self._version_of(sha256)) is None:
            return "it was merged in before"
        advice = passage("restoring", "; restore goes back to it")
        return f"it is version {version}, and the corpus has a later one" + advice

    def _stored(self, file: SourceFile) -> Snapshot:
        return self._snapshot(file.content, file.path)

    def _snapshot(self, content: bytes, path: Path) -> Snapshot:
        return snapshot_of(content, path, self._encoding)


def _undone(older: Snapshot, newer: Snapshot, file: Snapshot) -> tuple[list[Clash], bool]:
    """The changes from `older` to `newer` that a file lacks, and whether it may predate them.

    Two people who fix the same typos make a file that is nearer to the other's than to its real
    base. Nobody puts the same boundary in the same place by chance.
    """
    back, onward = set(changes(newer, older)), changes(newer, file)
    undone = [change for change in onward if change in back]
    is_chance = all(change.kind == "label" for change in back.difference(onward))
    cause = "the file either undoes this change, or was made before it"
    clashes = [
        Clash(*change[:3], change.after, change.before, change.after, cause) for change in undone
    ]
    return clashes, is_chance and bool(undone)


def _clashes(count: int) -> str:
    return "1 clash" if count == 1 else f"{count:,} clashes"


def _described(clash: Clash) -> str:
    place = f"{clash.tier} at {clash.start:g} s" if clash.start is not None else clash.tier
    sides = (
        f'"{side}"' if side is not None else "nothing" for side in (clash.stored, clash.incoming)
    )
    shown = "the corpus has {} and the file {}".format(*sides)
    return f"on {place} {shown}" if place else clash.cause
