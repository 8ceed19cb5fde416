"""The report of an import or a removal: a row for each file."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

import pyarrow as pa

from ordcorpus.errors import counted
from ordcorpus.ingest.planning import Source, Status
from ordcorpus.model.arrays import strings
from ordcorpus.results.result import Result
from ordcorpus.store.location import Location


class Outcomes:
    def __init__(self, location: Location, *, dry_run: bool = False) -> None:
        self._location, self._dry_run = location, dry_run
        self._rows: list[tuple[str, Status, str]] = []
        self._here = Path.cwd().resolve()

    def add(self, path: Path, status: Status, message: str) -> None:
        shown = path.relative_to(self._here) if path.is_relative_to(self._here) else path
        self._rows.append((str(shown).encode(errors="replace").decode(), status, message))

    def refuse(self, causes: Mapping[Path, str]) -> None:
        for path, cause in causes.items():
            self.add(path, "refused", cause)

    def add_source(self, source: Source, refused: Mapping[Path, str]) -> None:
        for file in source.files:
            if file.path in refused:
                kept = "; the stored version is kept" if source.replaces else ""
                self.add(file.path, "refused", refused[file.path] + kept)
            else:
                self.add(file.path, source.status, "; ".join(source.notes))

    def result(
        self, notes: Sequence[str] = (), tables: dict[str, pa.Table] | None = None
    ) -> Result:
        totals = Counter(status for _, status, _ in self._rows)
        summary = ", ".join(f"{counted(number, 'file')} {name}" for name, number in totals.items())
        if self._dry_run:
            summary = f"Dry run: nothing was changed. A real import would give: {summary}"
        # Refusals come first, so that no view that is cut short hides them.
        rows = sorted(self._rows, key=lambda row: row[1] != "refused")
        names = ("file", "status", "message")
        table = pa.table({name: strings([row[i] for row in rows]) for i, name in enumerate(names)})
        return Result(
            table,
            tables=tables or {},
            notes=(*notes, f"{summary}."),
            ok="refused" not in totals,
            location=self._location,
        )
