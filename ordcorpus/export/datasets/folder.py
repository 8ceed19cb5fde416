"""A dataset's files, which appear together with their manifest or not at all."""

import hashlib
import json
import os
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from ordcorpus.errors import UsageError, counted
from ordcorpus.export.destination import Destination, ExportStatus
from ordcorpus.messages import advise

MANIFEST = "manifest.json"

_DRAFTS = ".export-"
_LITTER = ("desktop.ini", "thumbs.db")
_ELSEWHERE = "export to a new folder"


class DatasetFolder:
    """Files are drafted in a hidden subfolder. An earlier dataset's all go when they move in.

    With `alone`, the folder may hold nothing else.
    """

    def __init__(
        self, destination: Destination, facts: Mapping[str, Any], *, replace: bool, alone: bool
    ) -> None:
        self._destination, self._path = destination, destination.folder
        self._facts = json.loads(json.dumps(facts, default=str))
        self._drafts = self._path / f"{_DRAFTS}{os.getpid()}"
        self._files: dict[str, dict[str, Any]] = {}
        self._listed: dict[str, str] = {}
        self._older = self._earlier_files(replace)
        if alone and (stranger := self._first_stranger()):
            raise UsageError(
                f"{self._path} holds {stranger}, which would pass for a part of this dataset; "
                f"{_ELSEWHERE}"
            )

    @contextmanager
    def drafting(self) -> Iterator[None]:
        was_there = self._path.exists()
        try:
            yield
        finally:
            shutil.rmtree(self._drafts, ignore_errors=True)
            if not was_there:
                with suppress(OSError):
                    self._path.rmdir()

    @contextmanager
    def writing(
        self, name: str, rows: int | None = None, noun: str = "row", *, listed: bool = True
    ) -> Iterator[IO[bytes]]:
        """A new file. One that is not `listed` in the report is in the manifest all the same."""
        if name not in self._older and os.path.lexists(self._path / name):
            raise UsageError(f"{self._path / name} is no part of an earlier dataset; {_ELSEWHERE}")
        draft = self._drafts / name
        draft.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            yield file
        self._files[name] = {"bytes": draft.stat().st_size, "sha256": _checksum(draft)}
        if rows is not None:
            self._files[name]["rows"] = rows
        if listed:
            self._listed[name] = "" if rows is None else counted(rows, noun)

    def publish(self, findings: Mapping[str, Any]) -> None:
        """Add the manifest, with what only the export could tell, and move everything in."""
        manifest = {**self._facts, **findings, "files": dict(self._files)}
        with self.writing(MANIFEST) as file:
            file.write(json.dumps(manifest, ensure_ascii=False, indent=2).encode() + b"\n")
        for name in self._older:
            try:
                # Windows would refuse halfway, with the old files and the new mixed.
                (self._path / name).open("r+b").close()
            except PermissionError:
                raise UsageError(
                    f"cannot replace {self._path / name}; is it read-only, or open in Excel?"
                ) from None
        for name in self._older.keys() - self._files.keys():
            (self._path / name).unlink()
            if (parent := (self._path / name).parent) != self._path:
                with suppress(OSError):
                    parent.rmdir()
        for name in self._files:
            (self._path / name).parent.mkdir(exist_ok=True)
            (self._drafts / name).replace(self._path / name)
        for name, message in self._listed.items():
            status: ExportStatus = "replaced" if name in self._older else "written"
            if self._older.get(name) == self._files[name]["sha256"]:
                status = "unchanged"
            self._destination.report(self._path / name, status, message, None)

    def _first_stranger(self) -> str | None:
        """Hidden files pass, but not the drafts of an export that was killed."""
        for path in self._path.rglob("*"):
            name = path.relative_to(self._path).as_posix()
            is_hidden = path.name.lower() in _LITTER or "/." in f"/{name}"
            if name.startswith(_DRAFTS) or not (is_hidden or name in self._older or path.is_dir()):
                return name
        return None

    def _earlier_files(self, replace: bool) -> dict[str, str]:
        """The checksums of the files that an earlier export left here, all of which may go."""
        path = self._path / MANIFEST
        if not path.exists():
            return {}
        try:
            manifest = json.loads(path.read_bytes())
            older = {name: about["sha256"] for name, about in manifest["files"].items()}
            older = older if manifest["ordcorpus"] else {}
        except (ValueError, KeyError, TypeError, AttributeError):
            raise UsageError(f"{path} is no manifest of a dataset; {_ELSEWHERE}") from None
        if not replace and any(manifest.get(key) != value for key, value in self._facts.items()):
            raise UsageError(
                f"{self._path} holds another dataset; {_ELSEWHERE}, "
                + advise("or replace it with {replace}", replace=True)
            )
        inside = self._path.resolve()
        older = {
            name: checksum for name, checksum in older.items() if (self._path / name).is_file()
        }
        for name, checksum in older.items():
            file = self._path / name
            if not file.resolve().is_relative_to(inside) or _checksum(file) != checksum:
                raise UsageError(f"{file} has changed since its export; move it, or {_ELSEWHERE}")
            if self._destination.is_source(file):
                raise UsageError(f"{file} is a source file of the corpus; {_ELSEWHERE}")
        return older | {MANIFEST: _checksum(path)}


def _checksum(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
