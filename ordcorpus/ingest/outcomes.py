"""The report of an import or a removal: a row for each file."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import pyarrow as pa

from ordcorpus.errors import counted, listing
from ordcorpus.ingest.identity.arrivals import Arrival, ImportStatus
from ordcorpus.merging import Clash
from ordcorpus.messages import join_messages
from ordcorpus.results.result import Result
from ordcorpus.results.wording import by_text
from ordcorpus.store.location import Location
from ordcorpus.util.arrays import strings

_FAILURES = ("refused", "held back")
_MANY = 5
_CLASHES = pa.schema(
    {
        "file": pa.string(),
        "tier": pa.string(),
        "start": pa.float64(),
        "end": pa.float64(),
        **dict.fromkeys(("before", "in_corpus", "in_file", "cause"), pa.string()),
    }
)


def clash_table(clashes: Iterable[tuple[Path, Clash]]) -> pa.Table:
    rows = [dict(zip(_CLASHES.names, (path.name, *clash), strict=True)) for path, clash in clashes]
    return pa.Table.from_pylist(rows, _CLASHES)


class Outcomes:
    def __init__(self, location: Location, *, dry_run: bool = False) -> None:
        self._location, self._dry_run = location, dry_run
        self._rows: list[tuple[str, ImportStatus, str]] = []
        self._shared: dict[str, list[Path]] = {}
        self._here = str(Path.cwd().resolve()).removesuffix(os.sep) + os.sep

    def add(self, path: Path, status: ImportStatus, message: str) -> None:
        self._rows.append((self._shown(path), status, message))

    def refuse(self, causes: Mapping[Path, str]) -> None:
        for path, cause in causes.items():
            self.add(path, "refused", cause)

    def add_arrivals(self, arrivals: Iterable[Arrival]) -> None:
        """A note that holds for many files is given once, under the table."""
        arrivals = list(arrivals)
        holders: dict[str, list[Path]] = defaultdict(list)
        for arrival in (a for a in arrivals if a.status not in _FAILURES):
            # What starts with a number is a count, which is the file's own even if others share it.
            for note in (note for note in arrival.notes if not note[:1].isdigit()):
                holders[note].append(arrival.path)
        self._shared |= {note: paths for note, paths in holders.items() if len(paths) >= _MANY}
        for arrival in arrivals:
            given_once = () if arrival.status in _FAILURES else self._shared
            notes = (note for note in arrival.notes if note not in given_once)
            self.add(arrival.path, arrival.status or "unchanged", join_messages("; ", notes))

    def _shown(self, path: Path) -> str:
        return str(path).removeprefix(self._here).encode(errors="replace").decode()

    def _shared_notes(self) -> list[str]:
        notes = []
        for note, paths in self._shared.items():
            which = counted(len(paths), "file")
            if len(paths) == len(self._rows):
                which = f"All {which}"
            else:
                which += f" ({listing((path.name for path in paths), most=3)})"
            notes.append(f"{which}: " + note + ".")
        return notes

    def _shared_table(self) -> dict[str, pa.Table]:
        files = strings([self._shown(path) for paths in self._shared.values() for path in paths])
        notes = strings([note for note, paths in self._shared.items() for _ in paths])
        return {"notes": pa.table({"file": files, "message": notes})} if self._shared else {}

    def result(
        self, notes: Sequence[str] = (), tables: dict[str, pa.Table] | None = None
    ) -> Result:
        totals = Counter(status for _, status, _ in self._rows)
        summary = ", ".join(f"{counted(number, 'file')} {name}" for name, number in totals.items())
        if self._dry_run:
            summary = f"Dry run: nothing was changed. A real import would give: {summary}"
        # What needs attention comes first, so that no view that is cut short hides it.
        rows = sorted(self._rows, key=lambda row: (row[1] not in _FAILURES, row[1] != "missing"))
        names = ("file", "status", "message")
        table = pa.table({name: strings([row[i] for row in rows]) for i, name in enumerate(names)})
        return Result(
            table,
            tables=(tables or {}) | self._shared_table(),
            notes=(*self._shared_notes(), *notes, f"{summary or 'No files'}."),
            ok=totals.keys().isdisjoint(_FAILURES),
            location=self._location,
            messages=by_text([*(message for _, _, message in rows), *self._shared]),
        )
