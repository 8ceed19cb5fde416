"""The folder that an export fills, and the report on it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import pyarrow as pa

from ordcorpus.errors import UsageError, counted, message_of
from ordcorpus.messages import join_messages, option
from ordcorpus.model.sources import home_of
from ordcorpus.results.atomic_files import replacing
from ordcorpus.results.result import Result
from ordcorpus.results.wording import by_text
from ordcorpus.store.location import STORE_FILE, Location
from ordcorpus.util.arrays import strings

ExportStatus = Literal[
    "written", "cut", "replaced", "unchanged", "skipped", "refused", "to change", "edited"
]


class Destination:
    def __init__(
        self,
        folder: Path,
        location: Location | None,
        sources: Iterable[Path],
        *,
        replace: bool,
        option: str = "replace",
    ) -> None:
        """Without a corpus there is no `location`. `option` is the name that `replace` goes by."""
        self._option = option
        self.folder, self._location = folder, location
        self._sources, self._replace = list(filter(home_of, sources)), replace
        self._rows: list[tuple[str, ExportStatus, str, str | None]] = []
        real = folder.resolve()
        is_in_index = location and real.is_relative_to(location.index_folder.resolve())
        if (real / STORE_FILE).exists() or is_in_index:
            raise UsageError(f"{folder} holds a corpus's own files; export to another folder")
        if real.exists() and not real.is_dir():
            raise UsageError(f"{folder} is a file; name a folder to export to")

    @cached_property
    def _source_identities(self) -> set[tuple[int, int]]:
        """The sources' devices and inodes, since links and letter case give one file many names."""
        identities = set()
        for path in self._sources:
            with suppress(OSError):
                identities.add(_identity(path))
        return identities

    def is_source(self, path: Path) -> bool:
        return _identity(path) in self._source_identities

    def outcome(self, name: str, data: bytes) -> tuple[ExportStatus, str]:
        """What writing this file would come to, and the cause if it would be refused."""
        path = self.folder / name
        if not (path.exists() or path.is_symlink()):
            return "written", ""
        if path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data:
            return "unchanged", ""
        if path.is_symlink() or not path.is_file():
            return "refused", "a link or a folder has this name; export to another folder"
        if self.is_source(path) and not self._location:
            return "refused", "this is one of the source files; choose another name or folder"
        if self.is_source(path):
            return "refused", "this is a source file of the corpus; export to another folder"
        if path.suffix == ".wav":
            return "refused", "other audio has this name, and is never replaced; move it away"
        if not self._replace:
            cause = (
                "a different file has this name; " + option(self._option, True) + " overwrites it"
            )
            return "refused", cause
        return "replaced", ""

    def write(self, name: str, data: bytes) -> tuple[ExportStatus, str]:
        try:
            status, cause = self.outcome(name, data)
            if status in ("written", "replaced"):
                (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
                with replacing(self.folder / name) as file:
                    file.write(data)
        except (UsageError, OSError) as error:
            return "refused", message_of(error)
        return status, cause

    def deliver(
        self, name: str, data: bytes, document: str | None = None, messages: Sequence[str] = ()
    ) -> None:
        """Write a file, and give it a row in the report."""
        status, cause = self.write(name, data)
        self.report(self.folder / name, status, cause or join_messages("; ", messages), document)

    def report(self, path: Path, status: ExportStatus, message: str, document: str | None) -> None:
        self._rows.append((str(path).encode(errors="replace").decode(), status, message, document))

    def result(
        self,
        provenance: Mapping[str, Any],
        notes: Sequence[str],
        tables: Mapping[str, pa.Table],
        *,
        verb: str = "export",
    ) -> Result:
        totals = Counter(row[1] for row in self._rows)
        summary = ", ".join(f"{counted(number, 'file')} {name}" for name, number in totals.items())
        # Refusals come first, so that no view that is cut short hides them.
        rows = sorted(self._rows, key=lambda row: row[1] != "refused")
        names = ("file", "status", "message", "document")
        return Result(
            pa.table({name: strings([row[i] for row in rows]) for i, name in enumerate(names)}),
            tables=tables,
            provenance=provenance,
            notes=(*notes, f"{summary or f'Nothing to {verb}'}."),
            ok="refused" not in totals,
            location=self._location,
            messages=by_text(message for _, _, message, _ in rows),
        )


def _identity(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_dev, status.st_ino
