"""Files that a user drops in: they wait, are previewed, and are imported in the background.

Imported ones lie in the corpus's own folder of files, so that they are matched, merged and played
like the files of any folder.
"""

import asyncio
import json
import os
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

from ordcorpus.errors import OrdcorpusError, UsageError
from ordcorpus.service.auth.access import RequestContext
from ordcorpus.service.batches import AdditionReport, Batch, Choices, held_back, imported, previewed
from ordcorpus.service.changes import logged
from ordcorpus.service.uploads import uploads_in


@dataclass
class Addition:
    """One user's files for one corpus."""

    folder: Path
    task: asyncio.Task[None] | None = None
    is_preview: bool = True
    report: AdditionReport | None = None
    error: OrdcorpusError | None = None
    form: list[tuple[str, str]] = field(default_factory=list)
    """The choices, as the page sent them."""

    @property
    def waiting(self) -> Path:
        return uploads_in(self.folder)

    @property
    def files(self) -> list[str]:
        """Their paths in the waiting folder. Those from a zip file have folders."""
        paths = filter(Path.is_file, self.waiting.rglob("*"))
        return sorted(path.relative_to(self.waiting).as_posix() for path in paths)

    @property
    def is_running(self) -> bool:
        return bool(self.task and not self.task.done())

    def progress(self) -> tuple[str, float | None]:
        """The stage, and the share of it that is done."""
        with suppress(OSError, ValueError):
            stage, share = json.loads((self.folder / "progress").read_bytes())
            return stage, share
        return "Starting", None

    def discard(self, names: Collection[str]) -> None:
        for name in set(self.files) & set(names):
            (self.waiting / name).unlink()
        self.report = self.error = None


class Additions:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._of: dict[tuple[str, str], Addition] = {}
        self._turns: dict[str, asyncio.Lock] = {}

    def of(self, request_context: RequestContext) -> Addition:
        key = request_context.name, request_context.user.name
        if key not in self._of:
            (folder := self._folder / str(len(self._of))).mkdir(parents=True)
            self._of[key] = Addition(folder)
        return self._of[key]

    def start(self, request_context: RequestContext, choices: Choices, *, is_preview: bool) -> None:
        addition = self.of(request_context)
        if not addition.files:
            raise UsageError("choose the files to import first")
        addition.is_preview, addition.report, addition.error = is_preview, None, None
        (addition.folder / "progress").unlink(missing_ok=True)
        addition.task = asyncio.create_task(self._run(request_context, addition, choices))

    async def _run(
        self, request_context: RequestContext, addition: Addition, choices: Choices
    ) -> None:
        served, user = request_context.served, request_context.user.name
        run = request_context.change_at_length
        batch = Batch(addition.waiting, addition.files, choices, user, addition.folder / "progress")
        async with self._turns.setdefault(served.name, asyncio.Lock()):
            try:
                if addition.is_preview:
                    addition.report = await run(previewed, served, batch)
                elif not choices.answers.replace and (held := await run(held_back, served, batch)):
                    addition.is_preview, addition.report = True, held
                else:
                    addition.report = await _imported_in_place(request_context, addition, batch)
            except OrdcorpusError as error:
                addition.error = error
            except OSError as error:
                addition.error = UsageError(f"the files cannot be kept: {error.strerror}")


async def _imported_in_place(
    request_context: RequestContext, addition: Addition, batch: Batch
) -> AdditionReport:
    served, home = request_context.served, request_context.served.location.files_folder
    with _in_place(addition, home) as staying:
        with logged(request_context, "add", files=batch.names) as entry:
            batch = batch._replace(folder=home)
            report = await request_context.change_at_length(imported, served, batch)
            entry["outcome"] = ", ".join(sorted({row["status"] for row in report.rows}))
        staying.update(set(batch.names) - report.failed)
    # Not what was passed over, nor sheets: the store has their rows, and erases one on removal.
    read = {row["file"] for row in report.rows if batch.kind_of(row["file"]) == "texts"}
    for name in staying - read:
        (home / name).unlink()
    # Workers tell by its time that there are new recordings, in whichever folder inside it.
    os.utime(home)
    return report


@contextmanager
def _in_place(addition: Addition, home: Path) -> Iterator[set[str]]:
    """Put the files where they will lie. All but those that the block names go back to waiting."""
    staying, moved, displaced = set[str](), [], addition.folder / "displaced"
    try:
        for name in addition.files:
            _move(name, home, displaced)
            moved.append(name)
            _move(name, addition.waiting, home)
        yield staying
    finally:
        for name in set(moved) - staying:
            _move(name, home, addition.waiting)
            _move(name, displaced, home)
        shutil.rmtree(displaced, ignore_errors=True)


def _move(name: str, source: Path, target: Path) -> None:
    if (source / name).is_file():
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.move(source / name, target / name)
