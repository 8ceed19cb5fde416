"""Where a source's files lie on disk, once the arriving ones are matched."""

from collections.abc import Collection
from dataclasses import replace
from itertools import permutations
from pathlib import Path

from ordcorpus.formats.io.compression import size_on_disk
from ordcorpus.ingest.identity.arrivals import Arrival
from ordcorpus.ingest.planning.plans import ImportPlan
from ordcorpus.model.sources import LastImport, SourceFile, StoredSource, home_of


class PathTracker:
    def __init__(self) -> None:
        self._given: dict[Path, Arrival] = {}
        self._followed: set[tuple[StoredSource | None, Path | None]] = set()

    def expect(self, arrivals: Collection[Arrival]) -> None:
        self._given = {arrival.path: arrival for arrival in arrivals}
        self._followed = {(arrival.stored, arrival.former) for arrival in arrivals}

    def note(self, plan: ImportPlan, arrival: Arrival, file: SourceFile, seen: LastImport) -> None:
        """Remember a path on disk, and make it the file's own if the file has moved there."""
        if arrival.is_upload:
            return
        is_new = arrival.path not in plan.imported or arrival.former != arrival.path
        if arrival.former and not self._is_given_for(plan, arrival.former):
            plan.imported.pop(arrival.former, None)
        plan.imported[arrival.path] = seen
        if file.path == arrival.path:
            return
        is_current = seen.base == file.sha256
        is_followed = (plan.old, file.path) in self._followed
        has_left = file.path == arrival.former or (
            not is_followed and self._is_absent(plan, file.path)
        )
        is_moved_copy = is_new and is_current and arrival.status == "unchanged"
        is_same_name = file.path.name == arrival.path.name
        if (has_left and (is_current or arrival.is_transcript)) or (
            is_moved_copy and is_same_name and file.path not in self._given
        ):
            plan.files = [replace(f, path=arrival.path) if f is file else f for f in plan.files]
            if arrival.status == "unchanged":
                arrival.status = "moved"
            arrival.notes.append(_origin(file.path, arrival.path))
        elif is_new and arrival.status in ("unchanged", "replaced", "merged"):
            arrival.notes.append(f"a copy of {file.path}")

    def keep_together(self, plan: ImportPlan) -> None:
        """The half of a pair that was uploaded or deleted goes where the other half has moved."""
        assert plan.old
        before = {file.path for file in plan.old.files}
        for moved, other in permutations(plan.files, 2):
            beside = moved.path.with_suffix(other.path.suffix)
            if moved.path in before or other.path not in before or beside in self._given:
                continue
            if self._is_absent(plan, other.path):
                plan.files = [replace(f, path=beside) if f is other else f for f in plan.files]
                if last := plan.imported.pop(other.path, None):
                    plan.imported[beside] = last

    def _is_absent(self, plan: ImportPlan, path: Path) -> bool:
        """Whether none of a source's files lies at this path."""
        if path in self._given:
            return not self._is_given_for(plan, path)
        return path not in plan.imported or size_on_disk(path) is None

    def _is_given_for(self, plan: ImportPlan, path: Path) -> bool:
        return path in self._given and plan.is_for(self._given[path])


def _origin(old: Path, new: Path) -> str:
    if home_of(old) is None:
        return "it was first uploaded"
    if old.name == new.name:
        return f"from {old.parent}"
    return f"renamed from {old.name if old.parent == new.parent else old}"
